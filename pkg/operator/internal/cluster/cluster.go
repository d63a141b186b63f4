// Package cluster reads, writes and watches the operator's objects on one cluster.
//
// Watches only say that an object has changed. A write is always decided on a fresh read.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// Timeout bounds one step, such as applying one object, so that a silent server is named soon.
const Timeout = 15 * time.Second

// Cluster is safe for concurrent use.
type Cluster struct {
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Core     *typed.Client

	http    *http.Client
	changed func(kube.Ref, Seen)
	resync  time.Duration

	settled sync.Map // of settled, by kube.Ref

	mu      sync.Mutex
	watches map[Selection]*watcher
}

// New makes the clients, which share one connection and one rate limit. changed is told of
// every change that a watch sees, with the object as it was and again as it is, and with only the kind
// of a watch that begins to fail. Each watch is checked against a list once in each resync.
func New(config *rest.Config, resync time.Duration, changed func(kube.Ref, Seen)) (*Cluster, error) {
	config = rest.CopyConfig(config)
	if config.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, max(config.Burst, 1))
	}
	c := &Cluster{changed: changed, resync: resync, watches: map[Selection]*watcher{}}
	var err error
	c.http, err = rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	var errDynamic, errMetadata, errCore error
	c.Dynamic, errDynamic = dynamic.NewForConfigAndClient(config, c.http)
	c.Metadata, errMetadata = metadata.NewForConfigAndClient(config, c.http)
	config.ContentType = runtime.ContentTypeProtobuf
	c.Core, errCore = typed.NewForConfigAndClient(config, c.http)
	return c, errors.Join(errDynamic, errMetadata, errCore)
}

// Close ends the connection, once the watches that have been cancelled let go of it.
func (c *Cluster) Close() {
	time.AfterFunc(time.Second, func() { utilnet.CloseIdleConnectionsFor(c.http.Transport) })
}

func (c *Cluster) resource(ref kube.Ref) dynamic.ResourceInterface {
	return c.Dynamic.Resource(ref.Kind.Resource()).Namespace(ref.Namespace)
}

// Get reads an object from the server. It returns nil if there is none.
func (c *Cluster) Get(ctx context.Context, ref kube.Ref) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	obj, err := c.resource(ref).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	return obj, nil
}

// List reads from the server the objects of a kind that a label selector matches, in one namespace or for "" in all.
func (c *Cluster) List(ctx context.Context, kind kube.Kind, namespace, selector string) (map[kube.Ref]Seen, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	list, err := c.Metadata.Resource(kind.Resource()).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", kind.Resource().Resource, err)
	}
	found := map[kube.Ref]Seen{}
	for i := range list.Items {
		item := &list.Items[i]
		found[kube.Ref{Kind: kind, Namespace: item.Namespace, Name: item.Name}] = see(item)
	}
	return found, nil
}

// Edit updates an object, if it exists and edit changes it.
func (c *Cluster) Edit(ctx context.Context, ref kube.Ref, edit func(*unstructured.Unstructured)) error {
	obj, err := c.Get(ctx, ref)
	if obj == nil {
		return err
	}
	before := obj.DeepCopy()
	edit(obj)
	if reflect.DeepEqual(before, obj) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if _, err := c.resource(ref).Update(ctx, obj, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("updating %s: %w", ref, err)
	}
	return nil
}

// Delete deletes an object, if it exists and ours says so of it. It reports whether it did.
//
// A Deployment stays, marked as deleted, until its pods are gone.
func (c *Cluster) Delete(ctx context.Context, ref kube.Ref, ours func(metav1.Object) bool) (bool, error) {
	c.settled.Delete(ref)
	obj, err := c.Get(ctx, ref)
	if obj == nil || obj.GetDeletionTimestamp() != nil || !ours(obj) {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if err := c.delete(ctx, obj); err != nil {
		return false, fmt.Errorf("deleting %s: %w", ref, err)
	}
	return true, nil
}

// DeleteSecrets deletes the Secrets in a namespace that a label selector matches.
func (c *Cluster) DeleteSecrets(ctx context.Context, namespace, selector string) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return c.Core.Secrets(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: selector})
}

func (c *Cluster) delete(ctx context.Context, obj *unstructured.Unstructured) error {
	ref := kube.RefOf(obj)
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(obj.GetUID()))}
	// One that its controller has never seen has no pods to wait for.
	if seen, _, _ := unstructured.NestedInt64(obj.Object, "status", "observedGeneration"); ref.Kind == kube.Deployment && seen > 0 {
		options.PropagationPolicy = new(metav1.DeletePropagationForeground)
	}
	if err := c.resource(ref).Delete(ctx, ref.Name, options); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
