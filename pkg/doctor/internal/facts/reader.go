package facts

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/kubeflags"
)

const (
	defaultTimeout = 10 * time.Second
	// pageSize is small because a ManifestWork can be half a megabyte.
	pageSize = 100
)

// reader reads one cluster, and learns that cluster's time from its answers.
type reader struct {
	dynamic   dynamic.Interface
	core      corev1client.CoreV1Interface
	transport http.RoundTripper
	timeout   time.Duration
	// ahead is how far the cluster's clock is ahead of ours, to about a second.
	ahead atomic.Pointer[time.Duration]
}

func newReader(cfg *rest.Config) (*reader, error) {
	cfg = kubeflags.Prepared(cfg)
	r := &reader{timeout: defaultTimeout}
	if cfg.Timeout > 0 {
		r.timeout = cfg.Timeout
	}
	var err error
	if r.transport, err = rest.TransportFor(cfg); err != nil {
		return nil, err
	}
	client := &http.Client{Transport: r}
	if r.dynamic, err = dynamic.NewForConfigAndClient(cfg, client); err != nil {
		return nil, err
	}
	r.core, err = corev1client.NewForConfigAndClient(cfg, client)
	return r, err
}

func (r *reader) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		// The header is cut to whole seconds.
		r.ahead.Store(new(time.Until(date.Add(time.Second / 2))))
	}
	return resp, nil
}

func (r *reader) now() time.Time {
	if ahead := r.ahead.Load(); ahead != nil {
		return time.Now().Add(*ahead)
	}
	return time.Now()
}

func (r *reader) close() { utilnet.CloseIdleConnectionsFor(r.transport) }

func get[T any](ctx context.Context, r *reader, resource schema.GroupVersionResource, namespace, name string) Read[*T] {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	object, err := r.dynamic.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Read[*T]{}
	}
	value := new(T)
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, value)
	}
	if err != nil {
		return Read[*T]{Err: err}
	}
	return Read[*T]{Value: value}
}

func list[T any](ctx context.Context, r *reader, resource schema.GroupVersionResource, namespace string, options metav1.ListOptions) Read[[]T] {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	var values []T
	for options.Limit = pageSize; ; {
		page, err := r.dynamic.Resource(resource).Namespace(namespace).List(ctx, options)
		if err != nil {
			return Read[[]T]{Err: err}
		}
		for _, object := range page.Items {
			var value T
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &value); err != nil {
				return Read[[]T]{Err: err}
			}
			values = append(values, value)
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return Read[[]T]{Value: values}
		}
	}
}
