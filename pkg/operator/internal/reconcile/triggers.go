package reconcile

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/operator/internal/addoncopy"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/leases"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// ownedKinds are the kinds that are watched by the owner label.
var ownedKinds = []kube.Kind{
	kube.Deployment, kube.NetworkPolicy, kube.RoleBinding, kube.Role,
	kube.ClusterRoleBinding, kube.ClusterRole, kube.ServiceAccount, kube.Namespace,
}

// summary is what one Klusterlet's pass needs to know of the others, and what starts its own. Status is no part
// of it: an error whose text differs at each try would otherwise start pass after pass, with no back-off.
type summary struct {
	layout              names.Layout
	created             time.Time
	deleting            bool
	uid                 types.UID
	generation          int64
	labels, annotations map[string]string
	finalizers          []string
}

func summarize(ctx context.Context, obj *unstructured.Unstructured) summary {
	s := summary{
		created: obj.GetCreationTimestamp().Time, deleting: obj.GetDeletionTimestamp() != nil, uid: obj.GetUID(),
		generation: obj.GetGeneration(), labels: obj.GetLabels(), annotations: obj.GetAnnotations(), finalizers: obj.GetFinalizers(),
	}
	delete(s.annotations, corev1.LastAppliedConfigAnnotation)
	// One spec must not stop the watch of all. Its own pass meets the same panic, and reports it.
	_ = task.Recover(ctx, func() error {
		k, _ := operatorapi.Decode(obj)
		s.layout = names.LayoutOf(k.Klusterlet)
		return nil
	})
	return s
}

// watches are what all Klusterlets share of the operator's cluster. They turn changes into passes.
type watches struct {
	options     Options
	enqueue     func(klusterlet string)
	leaseClient *typed.Client

	local       *cluster.Cluster
	addons      *addoncopy.Controller
	klusterlets *watch.Cache[summary]
	topology    *topology.Watcher
	// leases is by the lease's name.
	leases map[string]*leases.Holders
	// failing names the watches that keep failing.
	failing atomic.Pointer[string]
}

func newWatches(config *rest.Config, o Options, enqueue func(string)) (*watches, error) {
	w := &watches{options: o, enqueue: enqueue, leases: map[string]*leases.Holders{}}
	var errLocal, errLeases error
	w.local, errLocal = cluster.New(config, o.Resync, w.objectChanged)
	w.leaseClient, errLeases = typed.NewForConfig(config)
	w.addons = addoncopy.New(w.localCopier(), o.pullSecret(), o.tlsProfile())
	return w, errors.Join(errLocal, errLeases)
}

// start returns once every watch has its first list, or ctx is done. Nothing is reconciled before,
// so that a read that fails is never taken for an absence.
func (w *watches) start(ctx context.Context) {
	unreported := ctx
	ctx = watch.WithFailures(ctx, func(failing string) {
		w.failing.Store(&failing)
		w.enqueueWhere(func(summary) bool { return true })
	})
	w.klusterlets = watch.NewCache(watch.Select(w.local.Dynamic.Resource(klusterletResource), watch.Selector{}),
		func(obj *unstructured.Unstructured) summary { return summarize(ctx, obj) },
		watch.Options[summary]{Subject: klusterletResource.Resource, Resync: w.options.Resync, OnEvent: func(event watch.Event[summary]) {
			w.enqueue(event.Key.Name)
			w.enqueueIn(event.Old.layout.AgentNamespace(), event.New.layout.AgentNamespace())
		}})
	go w.klusterlets.Run(ctx)
	for _, kind := range ownedKinds {
		if kind != kube.NetworkPolicy {
			w.local.Watch(ctx, cluster.Selection{Kind: kind, Label: names.OwnerLabel})
		}
	}
	// Secrets are watched by name, which is all that the operator's ClusterRole allows.
	secrets := []string{names.BootstrapHubSecret, names.HubSecret, names.PullSecret, names.ExternalSecret}
	for _, agent := range (names.Layout{}).AllAgents() {
		secrets = append(secrets, agent.ManagedSecret)
		w.leases[agent.Lease] = leases.Watch(ctx, w.leaseClient, agent.Lease, w.options.Resync, func(namespace string) { w.enqueueIn(namespace) })
	}
	for _, name := range secrets {
		w.local.Watch(ctx, cluster.Selection{Kind: kube.Secret, Name: name})
	}
	w.local.Watch(ctx, cluster.AddonNamespaces,
		cluster.Selection{Kind: kube.CRD, Label: names.CRDLabel},
		cluster.Selection{Kind: kube.ConfigMap, Name: tlsprofile.ConfigMap},
		cluster.Selection{Kind: kube.ConfigMap, Label: names.StateLabel})

	reader := topology.Reader{Dynamic: w.local.Dynamic, Metadata: w.local.Metadata, ControlPlane: w.options.ControlPlane}
	w.topology = reader.Watch(ctx, w.options.Resync, w.enqueueLocal)
	w.local.WaitForWatches(ctx)
	task.Wait(ctx, task.Forever, w.klusterlets.Synced())
	for _, holders := range w.leases {
		task.Wait(ctx, task.Forever, holders.Synced())
	}
	// Neither waited for nor reported: the ClusterRoles of the reference implementation do not always allow these.
	w.local.Watch(unreported, cluster.Selection{Kind: kube.NetworkPolicy, Label: names.OwnerLabel}, cluster.Selection{Kind: kube.Pod, Label: names.OwnerLabel})
	if w.options.PullSecret != names.PullSecret {
		w.local.Watch(unreported, cluster.Selection{Kind: kube.Secret, Namespace: w.options.Namespace, Name: w.options.PullSecret})
	}
}

// enqueueLocal is for the Klusterlets that manage this cluster.
func (w *watches) enqueueLocal() {
	w.enqueueWhere(func(s summary) bool { return !s.layout.Hosted })
}

func (w *watches) enqueueIn(namespaces ...string) {
	w.enqueueWhere(func(s summary) bool { return slices.Contains(namespaces, s.layout.AgentNamespace()) })
	// After a rollback, the agents run elsewhere than the spec says.
	for _, namespace := range namespaces {
		if seen, _ := w.local.Cached(kube.Ref{Kind: kube.Namespace, Name: namespace}); seen.NamespaceOf != "" {
			w.enqueue(seen.NamespaceOf)
		}
	}
}

func (w *watches) enqueueWhere(match func(summary) bool) {
	for key, s := range w.klusterlets.All {
		if match(s) {
			w.enqueue(key.Name)
		}
	}
}

func (w *watches) objectChanged(ref kube.Ref, seen cluster.Seen) {
	if seen.Owner != "" {
		w.enqueue(seen.Owner)
	}
	namespace := ref.Namespace
	if ref.Kind == kube.Namespace {
		namespace = ref.Name
		if seen.Terminating {
			w.local.Forget(namespace)
		}
	}
	w.enqueueIn(namespace)
	switch {
	case ref == w.options.pullSecret(), ref == w.options.tlsProfile():
		w.enqueueWhere(func(summary) bool { return true })
	case ref.Kind == kube.CRD, namespace == names.AddonNamespace:
		w.enqueueLocal()
	}
	w.addons.Changed(ref)
}
