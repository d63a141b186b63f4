// Package addoncopy is the controller that copies the operator's pull secret and TLS profile to the
// namespaces that ask for them.
package addoncopy

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/queue"
	"example.com/klusterlet/pkg/operator/internal/render"
)

// workers is low, so that a thousand namespaces leave some of the rate limit to the Klusterlets.
const workers = 2

// Controller works on one namespace at a time. It reads what the watches of the Copier's cluster have seen.
type Controller struct {
	copier              cluster.Copier
	pullSecret, profile kube.Ref
	queue               *queue.Queue
}

// New returns a Controller that copies from the given sources.
func New(copier cluster.Copier, pullSecret, profile kube.Ref) *Controller {
	return &Controller{copier: copier, pullSecret: pullSecret, profile: profile, queue: queue.New("namespace")}
}

// Changed must be told of each object that a watch sees change.
func (c *Controller) Changed(ref kube.Ref) {
	switch {
	case ref == c.pullSecret, ref == c.profile:
		for namespace := range c.copier.Target.Find(kube.Namespace, func(seen cluster.Seen) bool { return seen.ForAddons }) {
			c.queue.Add(namespace.Name)
		}
	case ref.Kind == kube.Namespace:
		c.queue.Add(ref.Name)
	case ref.Name == names.PullSecret, ref.Name == c.profile.Name:
		c.queue.Add(ref.Namespace)
	}
}

// Run works until ctx is done. The watches must have their first lists. Copies are looked at again
// after resync, for a source that may be read but not watched. It calls failed for each pass that fails.
func (c *Controller) Run(ctx context.Context, resync time.Duration, failed func()) {
	c.queue.Run(ctx, workers, func(namespace string) queue.Reconcile {
		return func(ctx context.Context) (time.Duration, error) {
			seen, _ := c.copier.Target.Cached(kube.Ref{Kind: kube.Namespace, Name: namespace})
			// The operator's own namespace holds the sources.
			if !seen.ForAddons || seen.Terminating || namespace == c.pullSecret.Namespace {
				return 0, nil
			}
			err := task.Recover(ctx, func() error { return c.supply(ctx, namespace) })
			if err != nil && ctx.Err() == nil && !cluster.Raced(err) {
				failed()
			}
			return resync, err
		}
	})
}

func (c *Controller) supply(ctx context.Context, namespace string) error {
	local := c.copier.Target
	pullSecret, err := PullSecret(ctx, local, c.pullSecret)
	if err != nil {
		return err
	}
	var profile *unstructured.Unstructured
	if seen, found := local.Cached(c.profile); found {
		profile = render.Convert(kube.ConfigMap, &corev1.ConfigMap{Data: seen.ConfigMap.Data, BinaryData: seen.ConfigMap.BinaryData})
	}
	return errors.Join(
		c.copier.Keep(ctx, kube.Ref{Kind: kube.Secret, Namespace: namespace, Name: names.PullSecret}, pullSecret, true),
		c.copier.Keep(ctx, kube.Ref{Kind: kube.ConfigMap, Namespace: namespace, Name: c.profile.Name}, profile, true))
}

// PullSecret returns the content of the operator's pull secret, or nil if it has none.
func PullSecret(ctx context.Context, local *cluster.Cluster, ref kube.Ref) (*unstructured.Unstructured, error) {
	source, err := local.Secret(ctx, ref.Namespace, ref.Name)
	if source == nil {
		return nil, err
	}
	return render.Convert(kube.Secret, &corev1.Secret{Type: source.Type, Data: source.Data}), nil
}
