package watch

import (
	"context"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
)

// Either is a Client for a resource with two versions, of which a server may lack one, or fail to
// convert to it. Each list chooses anew, which follows an upgrade of the server.
type Either struct {
	Preferred, Fallback Collection
	fellBack            atomic.Bool
}

// FellBack reports whether Fallback is in use.
func (e *Either) FellBack() bool { return e.fellBack.Load() }

// List implements Client.
func (e *Either) List(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
	list, err := e.Preferred.list(ctx, o)
	if err == nil {
		e.fellBack.Store(false)
	}
	if !unserved(err) {
		return list, err
	}
	list, errFallback := e.Fallback.list(ctx, o)
	if errFallback == nil {
		e.fellBack.Store(true)
	} else if apierrors.IsNotFound(errFallback) {
		return nil, err
	}
	return list, errFallback
}

// Watch implements Client.
func (e *Either) Watch(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	if e.FellBack() {
		return e.Fallback.watch(ctx, o)
	}
	events, err := e.Preferred.watch(ctx, o)
	// A list of nothing needs no conversion, but a watch needs the cache of all namespaces.
	if unserved(err) {
		if events, errFallback := e.Fallback.watch(ctx, o); errFallback == nil {
			e.fellBack.Store(true)
			return events, nil
		}
	}
	return events, err
}

// unserved reports whether another version may work. A cache that cannot be filled answers 429.
func unserved(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsInternalError(err) || apierrors.IsTooManyRequests(err)
}
