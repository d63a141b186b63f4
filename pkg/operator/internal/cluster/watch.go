package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// Selection is what one watch covers. Namespace, Name and Label may each be empty.
type Selection struct {
	Kind                   kube.Kind
	Namespace, Name, Label string
}

const addonNamespaceLabel = "addon.open-cluster-management.io/namespace"

// AddonNamespaces selects the namespaces that ask for copies of the pull secret and the TLS profile.
var AddonNamespaces = Selection{Kind: kube.Namespace, Label: addonNamespaceLabel + "=true"}

// Seen is what a watch keeps of an object. It must not be changed.
type Seen struct {
	ResourceVersion string
	Terminating     bool
	// Owner is the Klusterlet that the labels name, and NamespaceOf the value of names.NamespaceLabel.
	Owner, NamespaceOf string
	// ForAddons is true of a namespace that AddonNamespaces selects.
	ForAddons bool
	// Secret or ConfigMap is set for those kinds.
	Secret    *corev1.Secret
	ConfigMap *corev1.ConfigMap
}

func see(obj metav1.Object) Seen {
	seen := Seen{
		ResourceVersion: obj.GetResourceVersion(), Terminating: obj.GetDeletionTimestamp() != nil,
		Owner: names.Owner(obj.GetLabels()), NamespaceOf: obj.GetLabels()[names.NamespaceLabel],
		ForAddons: obj.GetLabels()[addonNamespaceLabel] == "true",
	}
	delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	seen.Secret, _ = obj.(*corev1.Secret)
	seen.ConfigMap, _ = obj.(*corev1.ConfigMap)
	return seen
}

type watcher struct {
	cache *watch.Cache[Seen]
	stop  context.CancelFunc
}

// Watch starts those of the watches that are not running. They end with ctx.
func (c *Cluster) Watch(ctx context.Context, selections ...Selection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range selections {
		if c.watches[s] == nil {
			ctx, stop := context.WithCancel(ctx)
			c.watches[s] = &watcher{cache: c.newCache(s), stop: stop}
			go c.watches[s].cache.Run(ctx)
		}
	}
}

func (c *Cluster) newCache(s Selection) *watch.Cache[Seen] {
	var cache *watch.Cache[Seen]
	var objects watch.Collection
	switch selector := (watch.Selector{Name: s.Name, Labels: s.Label}); s.Kind {
	case kube.Secret:
		objects = watch.Select(c.Core.Secrets(s.Namespace), selector)
	case kube.ConfigMap:
		objects = watch.Select(c.Core.ConfigMaps(s.Namespace), selector)
	default:
		objects = watch.Select(c.Metadata.Resource(s.Kind.Resource()).Namespace(s.Namespace), selector)
		objects.PageSize = 500
	}
	objects.ServerCache = s.Namespace == "" && (s.Kind == kube.Secret || s.Kind == kube.ConfigMap)
	failing := false
	cache = watch.NewCache(objects, see, watch.Options[Seen]{
		Subject: s.Kind.Resource().Resource + " " + s.Name + s.Label, Resync: c.resync, Refused: watch.Patiently,
		OnEvent: func(event watch.Event[Seen]) {
			ref := kube.Ref{Kind: s.Kind, Namespace: event.Key.Namespace, Name: event.Key.Name}
			if event.Existed {
				c.changed(ref, event.Old)
			}
			if !event.Deleted {
				c.changed(ref, event.New)
			}
		},
		OnChange: func() {
			err := cache.Status().Err
			if err != nil && !failing {
				c.changed(kube.Ref{Kind: s.Kind}, Seen{})
			}
			failing = err != nil
		},
	})
	return cache
}

// Unwatch ends watches that are running.
func (c *Cluster) Unwatch(selections ...Selection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range selections {
		if w := c.watches[s]; w != nil {
			w.stop()
			delete(c.watches, s)
		}
	}
}

// caches returns the caches of a kind, or for "" all.
func (c *Cluster) caches(kind kube.Kind) (caches []*watch.Cache[Seen]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for s, w := range c.watches {
		if kind == "" || s.Kind == kind {
			caches = append(caches, w.cache)
		}
	}
	return caches
}

// WaitForWatches returns once each watch has its first list, or ctx is done.
func (c *Cluster) WaitForWatches(ctx context.Context) {
	for _, cache := range c.caches("") {
		task.Wait(ctx, task.Forever, cache.Synced())
	}
}

// WatchFailed returns why watches that once worked fail now, and any panic of a watch.
func (c *Cluster) WatchFailed() (err error) {
	for _, cache := range c.caches("") {
		status := cache.Status()
		if errors.Is(status.Err, task.ErrPanic) {
			return status.Err
		}
		if status.Synced {
			err = cmp.Or(err, status.Err)
		}
	}
	return err
}

// Cached returns an object as a watch last saw it.
func (c *Cluster) Cached(ref kube.Ref) (Seen, bool) { return c.lookUp(ref, false) }

// current is Cached, but takes no word from a watch that fails.
func (c *Cluster) current(ref kube.Ref) (Seen, bool) { return c.lookUp(ref, true) }

func (c *Cluster) lookUp(ref kube.Ref, current bool) (Seen, bool) {
	for _, cache := range c.caches(ref.Kind) {
		if seen, found := cache.Get(ref.Namespace, ref.Name); found && (!current || cache.Status().Err == nil) {
			return seen, true
		}
	}
	return Seen{}, false
}

// Find returns the watched objects of a kind that match.
func (c *Cluster) Find(kind kube.Kind, match func(Seen) bool) map[kube.Ref]Seen {
	found := map[kube.Ref]Seen{}
	for _, cache := range c.caches(kind) {
		for key, seen := range cache.All {
			if match(seen) {
				found[kube.Ref{Kind: kind, Namespace: key.Namespace, Name: key.Name}] = seen
			}
		}
	}
	return found
}

// Absent reports whether a watch by name has found that there is no such object.
func (c *Cluster) Absent(ref kube.Ref) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, namespace := range []string{ref.Namespace, ""} {
		if w := c.watches[Selection{Kind: ref.Kind, Namespace: namespace, Name: ref.Name}]; w != nil && w.cache.Status().Synced {
			_, found := w.cache.Get(ref.Namespace, ref.Name)
			return !found && w.cache.Status().Err == nil
		}
	}
	return false
}

// Secret returns a secret, from a watch if one covers it, or nil if there is none.
func (c *Cluster) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	ref := kube.Ref{Kind: kube.Secret, Namespace: namespace, Name: name}
	if seen, found := c.current(ref); found || c.Absent(ref) {
		return seen.Secret, nil
	}
	return c.FreshSecret(ctx, namespace, name)
}

// FreshSecret reads a secret from the server. It returns nil if there is none.
func (c *Cluster) FreshSecret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	secret, err := c.Core.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s/%s: %w", namespace, name, err)
	}
	return secret, nil
}
