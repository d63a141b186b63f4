package watch

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"math"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	apiwatch "k8s.io/apimachinery/pkg/watch"

	"example.com/klusterlet/pkg/internal/task"
)

// Client is the part of a typed, dynamic or metadata client that lists and watches.
type Client[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
}

// Selector narrows a resource by name and by label selector. Either may be empty.
type Selector struct{ Name, Labels string }

// Collection is the objects of one resource that a Selector matches.
type Collection struct {
	// PageSize bounds how many whole objects are in memory at a time.
	PageSize int64
	// Timeout bounds the request for a page, with its wait for the rate limit.
	Timeout time.Duration
	// ServerCache has lists served from the API server's cache, which may lag and may ignore PageSize.
	// Before Kubernetes 1.31 any other list reads the whole resource from etcd, whatever it selects.
	ServerCache bool
	list        func(context.Context, metav1.ListOptions) (runtime.Object, error)
	watch       func(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
	// tokenExpired records that a continue token of the last list expired, and needsUnpagedList that the watch
	// from that list's resource version then got a 410. Copies of a Collection share both.
	tokenExpired, needsUnpagedList *atomic.Bool
}

const (
	// unlimitedPageSize requests all objects in one response. Unlike 0 it is sent as the limit parameter, which identifies a list request.
	unlimitedPageSize = math.MaxInt32
	// unpagedListTimeout bounds such a request. It is the API server's default compaction interval.
	unpagedListTimeout = 5 * time.Minute
)

// Select returns a Collection.
func Select[L runtime.Object](client Client[L], selector Selector) Collection {
	narrow := func(o metav1.ListOptions) metav1.ListOptions {
		o.LabelSelector = selector.Labels
		if selector.Name != "" {
			o.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, selector.Name).String()
		}
		return o
	}
	return Collection{
		PageSize: 50, Timeout: task.RequestTimeout, tokenExpired: new(atomic.Bool), needsUnpagedList: new(atomic.Bool),
		list: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, narrow(o))
		},
		watch: func(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
			return client.Watch(ctx, narrow(o))
		},
	}
}

func (c Collection) page(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
	timeout := c.Timeout
	if o.Limit == unlimitedPageSize {
		timeout, o.TimeoutSeconds = max(timeout, unpagedListTimeout), new(int64(unpagedListTimeout.Seconds()))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return c.list(ctx, o)
}

// firstPage takes the word of the server's cache unless that is behind notBefore.
func (c Collection) firstPage(ctx context.Context, limit int64, notBefore string) (runtime.Object, error) {
	if c.ServerCache {
		page, err := c.page(ctx, metav1.ListOptions{Limit: limit, ResourceVersion: "0"})
		if err != nil {
			return nil, err
		}
		if version, err := meta.NewAccessor().ResourceVersion(page); err != nil || !Older(version, notBefore) {
			return page, err
		}
	}
	return c.page(ctx, metav1.ListOptions{Limit: limit})
}

// Version returns the current resource version, at the cost of a page of one object.
func (c Collection) Version(ctx context.Context) (string, error) {
	page, err := c.firstPage(ctx, 1, "")
	if err != nil {
		return "", err
	}
	return meta.NewAccessor().ResourceVersion(page)
}

// Allowed returns nil if the collection can be both listed and watched.
func (c Collection) Allowed(ctx context.Context) error {
	version, err := c.Version(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	opened, err := c.watch(ctx, metav1.ListOptions{ResourceVersion: version})
	if err == nil {
		opened.Stop()
	}
	return err
}

// Each visits each object once, page by page, and returns the resource version of the first page. If a continue
// token expires, later pages are newer than that version, so a watch from it still misses no change.
func (c Collection) Each(ctx context.Context, visit func(metav1.Object)) (string, error) {
	return c.each(ctx, "", visit)
}

func (c Collection) each(ctx context.Context, notBefore string, visit func(metav1.Object)) (version string, err error) {
	limit := c.PageSize
	c.tokenExpired.Store(false)
	if c.needsUnpagedList.Swap(false) {
		// The resource version of the last paged list was compacted before its watch started. An unpaged list takes less time.
		limit = unlimitedPageSize
	}
	// visited holds hashes of keys, so that a large collection costs little memory. Only a restarted list has duplicates.
	visited, seed, isRestarted := sets.New[uint64](), maphash.MakeSeed(), false
	page, err := c.firstPage(ctx, limit, notBefore)
	for err == nil {
		var list metav1.ListInterface
		list, err = meta.ListAccessor(page)
		if err != nil {
			return "", err
		}
		version = cmp.Or(version, list.GetResourceVersion())
		err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			object := item.(metav1.Object)
			if hash := maphash.Comparable(seed, keyOf(object)); !isRestarted || !visited.Has(hash) {
				visited.Insert(hash)
				visit(object)
			}
			return nil
		})
		if err != nil || list.GetContinue() == "" {
			return version, err
		}
		if page, err = c.getNextPage(ctx, list.GetContinue()); isExpired(err) {
			// As in client-go's pager, the fallback is a list in one response.
			isRestarted = true
			page, err = c.page(ctx, metav1.ListOptions{Limit: unlimitedPageSize})
		}
	}
	return "", err
}

// getNextPage returns the page for a continue token. If token has expired and the 410 response has another,
// it continues with that one at the current resource version, which keeps the page size.
func (c Collection) getNextPage(ctx context.Context, token string) (runtime.Object, error) {
	page, err := c.page(ctx, metav1.ListOptions{Limit: c.PageSize, Continue: token})
	if !isExpired(err) {
		return page, err
	}
	c.tokenExpired.Store(true)
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Continue != "" {
		return c.page(ctx, metav1.ListOptions{Limit: c.PageSize, Continue: status.ErrStatus.Continue})
	}
	return nil, err
}

func isExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// Older reports whether resource version a is known to precede b. An aggregated API server may use
// versions that are not numbers, and of those nothing is known.
func Older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
