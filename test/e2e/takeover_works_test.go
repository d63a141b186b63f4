//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// A delivery is a work with one Deployment, and what that Deployment was when it had settled.
type delivery struct {
	strategy workv1.UpdateStrategy
	work     *workv1.ManifestWork
	manifest *appsv1.Deployment
	settled  *appsv1.Deployment
}

// deliverEachStrategy delivers one Deployment with each update strategy. Where the strategy lets the
// cluster keep a change of its own, it makes one, which a careless agent would undo.
func deliverEachStrategy(ctx context.Context, cluster, batch string) []*delivery {
	GinkgoHelper()
	strategies := map[string]workv1.UpdateStrategy{
		"update": {Type: workv1.UpdateStrategyTypeUpdate},
		"create": {Type: workv1.UpdateStrategyTypeCreateOnly},
		"read":   {Type: workv1.UpdateStrategyTypeReadOnly},
		"apply":  {Type: workv1.UpdateStrategyTypeServerSideApply},
		"ignore": {Type: workv1.UpdateStrategyTypeServerSideApply, ServerSideApply: &workv1.ServerSideApplyConfig{
			Force:        true,
			IgnoreFields: []workv1.IgnoreField{{Condition: workv1.IgnoreFieldsConditionOnSpokeChange, JSONPaths: []string{".spec.minReadySeconds"}}},
		}},
	}
	var deliveries []*delivery
	for suffix, strategy := range strategies {
		name := strings.Join([]string{cluster, batch, suffix}, "-")
		d := &delivery{strategy: strategy, manifest: sleeperDeployment(name)}
		d.manifest.Spec.MinReadySeconds = 1
		if suffix != "update" {
			d.manifest.Spec.Replicas = new(int32(0))
		}
		if strategy.Type == workv1.UpdateStrategyTypeReadOnly {
			Expect(lab.Managed.Client.Create(ctx, d.manifest.DeepCopy())).To(Succeed())
			DeferCleanup(func(ctx SpecContext) error { return lab.Managed.Client.Delete(ctx, d.manifest) })
		}
		d.work = harness.NewWork(cluster, name, d.manifest)
		d.work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{{
			ResourceIdentifier: workv1.ResourceIdentifier{Group: "apps", Resource: "deployments", Namespace: d.manifest.Namespace, Name: name},
			UpdateStrategy:     &strategy,
		}}
		Expect(lab.Hub.Client.Create(ctx, d.work)).To(Succeed())
		deliveries = append(deliveries, d)
	}
	for _, d := range deliveries {
		Eventually(ctx, lab.Hub.Holds(d.work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
		if !d.followsHub() || d.strategy.ServerSideApply != nil {
			local := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"minReadySeconds":2}}`))
			Expect(lab.Managed.Client.Patch(ctx, d.manifest.DeepCopy(), local)).To(Succeed())
		}
		Eventually(ctx, func(g Gomega) {
			var err error
			d.settled, err = d.live(ctx)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(d.settled.Status).To(And(HaveField("ObservedGeneration", d.settled.Generation), HaveField("ReadyReplicas", *d.settled.Spec.Replicas)))
		}).Should(Succeed())
	}
	return deliveries
}

func (d *delivery) followsHub() bool {
	return d.strategy.Type == workv1.UpdateStrategyTypeUpdate || d.strategy.Type == workv1.UpdateStrategyTypeServerSideApply
}

func (d *delivery) live(ctx context.Context) (*appsv1.Deployment, error) {
	live := &appsv1.Deployment{}
	return live, lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(d.manifest), live)
}

// send changes the work's manifests and waits until the agent has applied them.
func (d *delivery) send(ctx context.Context, manifests []workv1.Manifest) {
	GinkgoHelper()
	patch := client.MergeFrom(d.work.DeepCopy())
	d.work.Spec.Workload.Manifests = manifests
	Expect(lab.Hub.Client.Patch(ctx, d.work, patch)).To(Succeed())
	Eventually(ctx, lab.Hub.Holds(d.work, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
}

// expectUnchanged first makes the running agent apply each work, by adding an object to it. Without
// that, an agent that has not yet looked would pass.
func expectUnchanged(ctx context.Context, deliveries []*delivery) {
	GinkgoHelper()
	for _, d := range deliveries {
		marker := harness.NewConfigMap(d.manifest.Namespace, d.work.Name, fmt.Sprint(d.work.Generation))
		d.send(ctx, harness.Manifests(d.manifest, marker))
		Expect(d.live(ctx)).To(And(
			HaveField("UID", d.settled.UID),
			HaveField("Generation", d.settled.Generation),
			HaveField("OwnerReferences", d.settled.OwnerReferences)), d.work.Name)
	}
}

// expectOwned edits and then deletes the works, and expects what each strategy promises.
func expectOwned(ctx context.Context, deliveries []*delivery) {
	GinkgoHelper()
	for _, d := range deliveries {
		d.manifest.Spec.RevisionHistoryLimit = new(int32(3))
		d.send(ctx, harness.Manifests(d.manifest))
		want := d.settled
		if d.followsHub() {
			want = d.manifest
		}
		Expect(d.live(ctx)).To(HaveField("Spec.RevisionHistoryLimit", want.Spec.RevisionHistoryLimit), d.work.Name)
		Expect(lab.Hub.Client.Delete(ctx, d.work)).To(Succeed())
	}
	for _, d := range deliveries {
		Eventually(ctx, lab.Hub.Client.Get).WithArguments(client.ObjectKeyFromObject(d.work), d.work).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		_, err := d.live(ctx)
		if d.strategy.Type == workv1.UpdateStrategyTypeReadOnly {
			Expect(err).NotTo(HaveOccurred())
		} else {
			Expect(err).To(MatchError(apierrors.IsNotFound, "IsNotFound"), d.work.Name)
		}
	}
}
