package chaos

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// lull is long enough to show that retries have ended, but not that nothing polls.
const lull = 5 * time.Second

// marks are places in the audit logs of all clusters.
type marks map[*harness.Cluster]harness.AuditMark

func (w *world) mark() marks {
	m := marks{w.Managed: w.Managed.MarkAudit()}
	for _, hub := range w.Hubs {
		m[hub.Cluster] = hub.MarkAudit()
	}
	return m
}

// writes returns what the product has tried to change since the marks.
func (w *world) writes(since marks) []harness.Request {
	return w.requests(since, func(r harness.Request) bool {
		return r.IsWrite() && !strings.HasSuffix(r.ObjectRef.Resource, "reviews")
	})
}

// requests returns those of the product's requests since the marks that keep accepts, in order.
func (w *world) requests(since marks, keep func(harness.Request) bool) []harness.Request {
	var all []harness.Request
	for cluster, mark := range since {
		requests, err := cluster.Requests(mark, func(r harness.Request) bool {
			return strings.Contains(r.User.Username, "open-cluster-management") && keep(r)
		})
		w.Expect(err).NotTo(HaveOccurred())
		all = append(all, requests...)
	}
	slices.SortFunc(all, func(a, b harness.Request) int { return a.Received.Compare(b.Received) })
	return all
}

// converged checks that the cluster has exactly what is wanted, and that hub and Klusterlet say so.
func (w *world) converged(ctx context.Context, g Gomega) {
	g.Expect(w.publish(ctx)).To(Succeed())
	g.Expect(w.delivered(ctx)).To(BeComparableTo(w.model.wanted.delivered()))
	wanted := slices.Collect(maps.Keys(w.model.wanted))

	var onHub workv1.ManifestWorkList
	g.Expect(w.hub().Client.List(ctx, &onHub, client.InNamespace(clusterName))).To(Succeed())
	var names []string
	for _, work := range onHub.Items {
		names = append(names, work.Name)
		for _, kind := range []string{workv1.WorkApplied, workv1.WorkAvailable} {
			g.Expect(meta.FindStatusCondition(work.Status.Conditions, kind)).To(And(
				Not(BeNil()), HaveField("Status", metav1.ConditionTrue), HaveField("ObservedGeneration", work.Generation)), "%s of %s", kind, work.Name)
		}
	}
	g.Expect(names).To(ConsistOf(wanted), "works on the hub")

	var applied workv1.AppliedManifestWorkList
	g.Expect(w.Managed.Client.List(ctx, &applied)).To(Succeed())
	names = nil
	for _, work := range applied.Items {
		names = append(names, work.Spec.ManifestWorkName)
	}
	g.Expect(names).To(ConsistOf(wanted), "AppliedManifestWorks")

	var copies corev1.SecretList
	g.Expect(w.Managed.Client.List(ctx, &copies, client.HasLabels{"klusterlet.open-cluster-management.io/work-copy"})).To(Succeed())
	stored := len(copies.Items) // A failure would print whole secrets.
	g.Expect(stored).To(Equal(len(wanted)), "stored copies")

	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: clusterName}}
	g.Expect(w.hub().Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)(ctx)).To(Succeed())
	g.Expect(w.Managed.Holds(klusterlet(), "HubConnectionDegraded", metav1.ConditionFalse)(ctx)).To(Succeed())
	g.Expect(w.Managed.Holds(klusterlet(), "Applied", metav1.ConditionTrue)(ctx)).To(Succeed())
	g.Expect(w.Managed.Holds(klusterlet(), "RevisionConfirmed", metav1.ConditionTrue)(ctx)).To(Succeed())
	g.Expect(w.Managed.Holds(klusterlet(), "WorkDesiredDegraded", metav1.ConditionFalse)(ctx)).To(Succeed())
}

// expectNothingLost fails if an object that was wanted all along was deleted, even if it is back.
func (w *world) expectNothingLost(ctx context.Context, writes []harness.Request) {
	for _, r := range writes {
		if bundle := bundleName.FindString(r.ObjectRef.Name); r.Verb == "delete" && bundle != "" {
			w.Expect(w.model.withdrawn.Has(bundle)).To(BeTrue(), "a wanted object was deleted: %s", r)
		}
	}
	objects, err := w.objects(ctx)
	w.Expect(err).NotTo(HaveOccurred())
	for _, o := range objects {
		if uid, known := w.model.uids[keyOf(o)]; known {
			w.Expect(o.GetUID()).To(Equal(uid), "%s was recreated", keyOf(o))
		}
		w.model.uids[keyOf(o)] = o.GetUID()
	}
}

// expectFewCSRs allows the rotations that were due, and two more for the fault.
func (w *world) expectFewCSRs(writes []harness.Request, lasted time.Duration) {
	created := slices.DeleteFunc(slices.Clone(writes), func(r harness.Request) bool {
		return r.ObjectRef.Resource != "certificatesigningrequests" || r.ResponseStatus.Code != 201
	})
	w.Expect(len(created)).To(BeNumerically("<=", 3+int(lasted/(*lifeFlag/2))), "CSRs in %s", lasted)
}

// expectLull waits for a time in which the only requests are for leases.
func (w *world) expectLull() {
	w.Eventually(func() []harness.Request {
		since := w.mark()
		time.Sleep(lull)
		return w.requests(since, func(r harness.Request) bool {
			// The gRPC server has each heartbeat reviewed.
			return r.ObjectRef.Resource != "leases" && (r.User.Username != harness.GRPCUser || r.ObjectRef.Resource != "subjectaccessreviews")
		})
	}).Should(BeEmpty(), "the recovery should come to an end")
}

// expectNoExits fails if a process ended by itself, which would also hide what it had leaked.
func (w *world) expectNoExits() {
	restarts := 0
	for _, pod := range w.Node.AllPods() {
		restarts += pod.Restarts()
	}
	w.Expect(restarts).To(Equal(w.kills), "container restarts, against kills")
}

// level is what a process holds when it has nothing to do.
type level struct{ goroutines, heap float64 }

func levelOf(ctx context.Context, g Gomega, pod *harness.LocalPod) (l level) {
	_, err := pod.Get(ctx, "/debug/pprof/heap?gc=1")
	g.Expect(err).NotTo(HaveOccurred())
	l.goroutines, err = pod.Sample(ctx, "go_goroutines")
	g.Expect(err).NotTo(HaveOccurred())
	l.heap, err = pod.Sample(ctx, "go_memstats_heap_alloc_bytes")
	g.Expect(err).NotTo(HaveOccurred())
	return l
}

// expectLevel waits for every pod of a role to be back at a leader's first level. The margins are for
// HTTP/1.1, which takes goroutines and buffers for each watch and idle connection.
func (w *world) expectLevel(ctx context.Context, r role, first level) {
	w.Eventually(func(g Gomega) {
		for _, pod := range w.Node.Pods(r.namespace, r.app) {
			now := levelOf(ctx, g, pod)
			g.Expect(now.goroutines).To(BeNumerically("<=", first.goroutines+30), "goroutines of %s", pod.Name)
			g.Expect(now.heap).To(BeNumerically("<=", first.heap+(4<<20)), "heap of %s", pod.Name)
		}
	}).WithPolling(2 * time.Second).Should(Succeed())
}
