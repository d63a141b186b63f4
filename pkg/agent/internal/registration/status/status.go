// Package status reports the managed cluster's health, size and claims in its ManagedCluster.
package status

import (
	"context"
	"errors"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/registration/enroll"
	"example.com/klusterlet/pkg/internal/events"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

// Config is what Run works with.
type Config struct {
	HealthCheckPeriod time.Duration
	Claims            ClaimOptions
	Own               enroll.Cluster
	Managed           *typed.Client
	ManagedDynamic    dynamic.Interface
	// Problems is nil unless they are to be reported.
	Problems *Problems

	Hub    hub.Cluster
	Server string
	// Inputs returns what others know. Changed fires when that changes, and Run fires it for its own news.
	Inputs  func() Inputs
	Changed *task.Signal
}

// Inputs are what the status depends on, beside the managed cluster.
type Inputs struct {
	// Cluster is nil if the hub has none.
	Cluster *clusterv1.ManagedCluster
	// Beating means that the last heartbeat arrived.
	Beating bool
	// Credential is the credential driver's condition, if its Type is set.
	Credential metav1.Condition
}

// reporter is the one writer of the ManagedCluster.
type reporter struct {
	hub      hub.Cluster
	own      enroll.Cluster
	recorder record.EventRecorder

	health     *health
	nodes      *watch.Cache[nodeResources]
	claims     *claims
	namespaces *namespaces
	problems   *Problems
	damper     damper
	// reported are the resources that Nodes have had, as opposed to those that others write.
	reported sets.Set[clusterv1.ResourceName]
	// written is the resourceVersion that the last write replaced.
	written string
}

// Run reports until ctx is done.
func Run(ctx context.Context, c Config) {
	r := &reporter{
		hub: c.Hub, own: c.Own, recorder: events.NewRecorder(ctx, c.Hub.Events(ctx), "klusterlet-agent"),
		health: &health{client: c.Managed.RESTClient(), period: c.HealthCheckPeriod, changed: c.Changed.Fire},
		nodes: watch.NewCache(watch.Select(c.Managed.Nodes(), watch.Selector{}), reduceNode,
			watch.Options[nodeResources]{Subject: "Nodes", Refused: watch.Patiently, OnChange: c.Changed.Fire}),
		claims:     newClaims(c.ManagedDynamic, c.Claims, c.Changed.Fire),
		namespaces: newNamespaces(c.Managed.Namespaces(), c.Server, c.Changed.Fire),
		problems:   c.Problems,
		reported:   sets.New[clusterv1.ResourceName](),
	}
	defer task.Start(ctx, r.health.run, r.nodes.Run, r.claims.run, r.namespaces.labelled.Run, func(ctx context.Context) { c.Problems.relay(ctx, c.Changed.Fire) })()

	// Nodes that come and go by the hundred must not become a write each.
	pace := flowcontrol.NewTokenBucketRateLimiter(2, 10)
	task.Reconcile(ctx, c.Changed, "Cannot report the cluster's status", func(ctx context.Context) (time.Duration, error) {
		if err := pace.Wait(ctx); err != nil {
			return 0, err
		}
		return r.sync(ctx, c.Inputs())
	})
}

func (r *reporter) sync(ctx context.Context, in Inputs) (again time.Duration, err error) {
	cluster, health := in.Cluster, r.health.last()
	if cluster == nil || cluster.ResourceVersion == r.written || health == nil {
		return task.Forever, nil
	}
	status := cluster.Status.DeepCopy()
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: clusterv1.ManagedClusterConditionJoined, Status: metav1.ConditionTrue, Reason: "ManagedClusterJoined", Message: "Managed cluster joined",
	})
	if mayReportAvailability(status.Conditions, in.Beating) {
		meta.SetStatusCondition(&status.Conditions, health.condition())
	}
	if in.Credential.Type != "" {
		meta.SetStatusCondition(&status.Conditions, in.Credential)
	}
	if again = task.Forever; r.problems != nil {
		again = r.damper.set(&status.Conditions, r.problems.condition(in.Credential), time.Now())
	}
	if r.problems == nil || r.problems.OnlyReason != "" && meta.IsStatusConditionFalse(status.Conditions, names.ConditionKlusterletDegraded) {
		meta.RemoveStatusCondition(&status.Conditions, names.ConditionKlusterletDegraded)
	}

	var namespacesErr error
	if health.problem == "" {
		if health.version != "" {
			status.Version.Kubernetes = health.version
		}
		if r.nodes.Status().Synced {
			setResources(status, maps.Collect(r.nodes.All), r.reported)
		}
		r.claims.set(ctx, status)
		namespacesErr = r.namespaces.apply(ctx, status.ManagedNamespaces)
	}
	r.claims.setVersion(status)

	wrote, err := r.hub.UpdateClusterStatus(ctx, cluster, status)
	if wrote {
		r.written = cluster.ResourceVersion
		r.recordAvailability(ctx, cluster, status)
	} else if err == nil {
		err = r.updateURLs(ctx, cluster.DeepCopy())
	}
	return again, errors.Join(err, namespacesErr)
}

func (r *reporter) updateURLs(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	changed := r.own.SetURLs(cluster)
	if !changed {
		return nil
	}
	return task.Bounded(ctx, func(ctx context.Context) error { return r.hub.UpdateCluster(ctx, cluster) })
}

// mayReportAvailability keeps the agent from fighting a hub that has set Available to Unknown and
// would do so again, because it gets no heartbeat or does not believe the time in it.
func mayReportAvailability(conditions []metav1.Condition, beating bool) bool {
	if !meta.IsStatusConditionPresentAndEqual(conditions, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionUnknown) {
		return true
	}
	return beating && !meta.IsStatusConditionFalse(conditions, clusterv1.ManagedClusterConditionClockSynced)
}

// recordAvailability records a change of availability as an event on the hub.
func (r *reporter) recordAvailability(ctx context.Context, cluster *clusterv1.ManagedCluster, status *clusterv1.ManagedClusterStatus) {
	now := meta.FindStatusCondition(status.Conditions, clusterv1.ManagedClusterConditionAvailable)
	if meta.IsStatusConditionPresentAndEqual(cluster.Status.Conditions, now.Type, now.Status) {
		return
	}
	kind, reason := corev1.EventTypeNormal, "Available"
	if now.Status != metav1.ConditionTrue {
		kind, reason = corev1.EventTypeWarning, "Unavailable"
	}
	klog.FromContext(ctx).Info("Reported the cluster's availability", "available", now.Status, "message", now.Message)
	// An event must be in the namespace of its object, and the agent may write only in the cluster's.
	r.recorder.Event(&corev1.ObjectReference{
		APIVersion: clusterv1.GroupVersion.String(), Kind: "ManagedCluster", Namespace: cluster.Name, Name: cluster.Name, UID: cluster.UID,
	}, kind, reason, now.Message)
}
