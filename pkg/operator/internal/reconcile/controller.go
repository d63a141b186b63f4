// Package reconcile keeps each Klusterlet's objects and status as its spec asks.
//
// The watches say which Klusterlet is due. Each has one reconciler, which holds what must outlive a
// pass. A pass reads the Klusterlet, applies or cleans up, and reports.
package reconcile

import (
	"context"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/events"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/queue"
	"example.com/klusterlet/pkg/operator/internal/render"
)

// Run reconciles until ctx is done, and returns once it has stopped writing.
// fence wraps the transports to managed clusters.
func Run(ctx context.Context, config *rest.Config, fence transport.WrapperFunc, o Options) error {
	// Events and leases have clients of their own, so that they take nothing from the rate limit.
	eventClient, err := typed.NewForConfig(config)
	if err != nil {
		return err
	}
	recorder := events.NewRecorder(ctx, events.NewSink(ctx, eventClient, ""), "klusterlet-operator")
	due := queue.New("klusterlet")
	w, err := newWatches(config, o, func(name string) {
		if o.Only == "" || name == o.Only {
			due.Add(name)
		}
	})
	if err != nil {
		return err
	}
	if !o.UnderOLM && o.Only == "" {
		updateKlusterletCRD(ctx, w.local)
	}
	publishStates()
	// A process that no longer leads has nothing to say of the Klusterlets.
	defer metrics().klusterlets.Reset()
	defer metrics().refused.Reset()

	w.start(ctx)
	if o.Only == "" {
		defer task.Start(ctx, func(ctx context.Context) { w.addons.Run(ctx, o.Resync, metrics().errors.Inc) })()
	}
	started := time.Now()
	managedBase := &rest.Config{QPS: config.QPS, Burst: config.Burst, UserAgent: config.UserAgent, WrapTransport: fence}
	// Passes are not limited in number, so that no number of silent clusters can hold up another.
	due.Run(ctx, -1, func(name string) queue.Reconcile {
		state := &state{name: name, term: ctx, local: w.local, managedBase: managedBase, resync: o.Resync, enqueue: func() { due.Add(name) }}
		state.started, state.routes.Changed = started, state.enqueue
		return (&reconciler{options: o, watches: w, events: recorder, state: state}).reconcile
	})
	return nil
}

// updateKlusterletCRD does what Helm will not: it never upgrades a chart's crds folder.
// The operator works with an older schema too, so a failure does not stop it.
func updateKlusterletCRD(ctx context.Context, local *cluster.Cluster) {
	crd := render.KlusterletCRD()
	result, err := local.Apply(ctx, crd, cluster.Options{Shared: true})
	switch {
	case err != nil && ctx.Err() == nil:
		klog.FromContext(ctx).Error(err, "The Klusterlet CRD was not brought up to date, so newer fields may be dropped")
	case result.Change != cluster.Unchanged:
		klog.FromContext(ctx).Info(string(result.Change)+" an object", "object", kube.RefOf(crd).String())
	}
}
