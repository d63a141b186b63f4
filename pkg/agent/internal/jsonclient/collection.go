package jsonclient

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Collection lists and watches ref's collection as *Raw objects. With metadataLists, the objects of
// a list have nothing but their metadata.
func (c *Client) Collection(ref object.Ref, metadataLists bool) watch.Collection {
	return selected(collection{c, ref.Collection(), metadataLists}, watch.Selector{})
}

// Select is Collection, for the whole objects that a selector matches.
func (c *Client) Select(ref object.Ref, selector watch.Selector) watch.Collection {
	return selected(collection{c, ref.Collection(), false}, selector)
}

func selected(c collection, selector watch.Selector) watch.Collection {
	all := watch.Select(c, selector)
	// The client bounds each request itself, from when the rate limit lets it go.
	all.PageSize, all.Timeout = 100, task.Forever
	if c.metadataLists {
		all.PageSize = 500
	}
	return all
}

type collection struct {
	client        *Client
	ref           object.Ref
	metadataLists bool
}

func (c collection) request(o metav1.ListOptions) *rest.Request {
	return c.client.rest.Get().AbsPath(c.ref.Path()...).SpecificallyVersionedParams(&o, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func (c collection) List(ctx context.Context, o metav1.ListOptions) (*metav1.List, error) {
	req := c.request(o)
	// A list of one only asks for the resource version.
	if c.metadataLists || o.Limit == 1 {
		req.SetHeader("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json")
	}
	timeout := task.RequestTimeout
	if o.TimeoutSeconds != nil {
		timeout = time.Duration(*o.TimeoutSeconds) * time.Second
	}
	data, err := c.client.doWithTimeout(ctx, req, timeout)
	if err != nil {
		return nil, err
	}
	list := &metav1.List{}
	err = json.Unmarshal(data, list)
	for i := 0; i < len(list.Items) && err == nil; i++ {
		list.Items[i].Object, err = NewRaw(list.Items[i].Raw)
		list.Items[i].Raw = nil
	}
	return list, err
}

// Watch does not count against the rate limit, as in client-go.
func (c collection) Watch(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) {
	o.Watch = true
	body, err := c.request(o).Throttle(nil).Stream(ctx)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return apiwatch.NewStreamWatcher(eventDecoder{body, json.NewDecoder(body)}, reporter), nil
}

type eventDecoder struct {
	body    io.Closer
	decoder *json.Decoder
}

func (d eventDecoder) Close() { d.body.Close() }

func (d eventDecoder) Decode() (apiwatch.EventType, runtime.Object, error) {
	var event metav1.WatchEvent
	if err := d.decoder.Decode(&event); err != nil {
		return "", nil, err
	}
	if apiwatch.EventType(event.Type) == apiwatch.Error {
		status := &metav1.Status{}
		return apiwatch.Error, status, json.Unmarshal(event.Object.Raw, status)
	}
	raw, err := NewRaw(event.Object.Raw)
	return apiwatch.EventType(event.Type), raw, err
}
