package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/record"

	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
)

// reconciler makes the passes over one Klusterlet.
type reconciler struct {
	options Options
	watches *watches
	events  record.EventRecorder
	state   *state
}

// reconcile is a queue.Reconcile.
func (r *reconciler) reconcile(ctx context.Context) (again time.Duration, err error) {
	defer prometheus.NewTimer(metrics().duration).ObserveDuration()
	err = r.withPass(ctx, func(p *pass, obj *unstructured.Unstructured) (err error) {
		again, err = p.run(ctx, obj)
		return err
	})
	if errors.Is(err, task.ErrPanic) {
		// Nothing of the pass can be trusted. The state can, and starting its watches afresh would cut the back-off short.
		err = errors.Join(err, r.withPass(ctx, func(p *pass, obj *unstructured.Unstructured) error { return p.reportPanic(ctx, obj, err) }))
	}
	switch {
	case err == nil && again == 0:
		r.state.release()
	case err != nil && ctx.Err() == nil && !cluster.Raced(err):
		metrics().errors.Inc()
	}
	return again, err
}

// withPass reads the Klusterlet and, unless it is gone, calls run. It returns a panic as an error.
func (r *reconciler) withPass(ctx context.Context, run func(*pass, *unstructured.Unstructured) error) error {
	return task.Recover(ctx, func() error {
		read, cancel := context.WithTimeout(ctx, cluster.Timeout)
		defer cancel()
		local := r.watches.local
		obj, err := local.Dynamic.Resource(klusterletResource).Get(read, r.state.name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading Klusterlet %s: %w", r.state.name, err)
		}
		return run(&pass{options: r.options, watches: r.watches, events: r.events, state: r.state, local: local, managed: local}, obj)
	})
}

// run returns when the Klusterlet is next due, or 0 if nothing is left to do for it.
func (p *pass) run(ctx context.Context, obj *unstructured.Unstructured) (time.Duration, error) {
	var unreadable, invalid, err error
	p.k, unreadable = operatorapi.Decode(obj)
	p.unsupportedFields = operatorapi.FindUnsupportedFields(obj, func() *unstructured.Unstructured {
		crd, _ := p.local.Get(ctx, kube.Ref{Kind: kube.CRD, Name: operatorapi.CRDName}) // Without it, defaulted fields are named too.
		return crd
	})
	p.topology, p.status, p.again = p.watches.topology.Facts(), *p.k.Status.DeepCopy(), p.options.Resync
	p.config, invalid = render.Validate(p.k, p.options.Image, p.topology)
	p.layout = p.config.Layout
	invalid = cmp.Or(unreadable, invalid, p.checkHosting(), p.config.CheckHostPorts(render.Facts{Topology: p.topology, Replicas: p.options.Replicas}))
	if invalid != nil {
		p.layout = p.runningLayout()
	}

	switch {
	case p.k.DeletionTimestamp == nil && p.options.Only != "":
		return 0, nil
	case p.k.DeletionTimestamp == nil:
		p.state.stoppingSince = time.Time{}
		err = p.apply(ctx, invalid)
		if err != nil && p.has(hostedFinalizer) {
			p.keepCredentialsAlive(ctx)
		}
	case p.has(cleanupFinalizer) || p.has(hostedFinalizer):
		p.state.stopChecking()
		err = p.cleanUp(ctx)
		if err == nil {
			return 0, nil
		}
	default:
		return 0, nil
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}

	reportErr := p.report(ctx, err)
	if stopped, ok := errors.AsType[*conditionError](err); ok && stopped.waiting {
		err = nil
	}
	return p.again, cmp.Or(err, reportErr)
}
