// Package kinds maps kinds to resources. It reads only the API groups that it is asked about, so
// that a broken aggregated API hurts only its own users.
package kinds

import (
	"context"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
)

// Resource is where a kind is served.
type Resource struct {
	schema.GroupVersionResource
	Namespaced bool
}

// Mapper remembers what discovery said.
type Mapper struct {
	client   *jsonclient.Client
	fetching task.Locks[schema.GroupVersion]

	mu     sync.Mutex
	served map[schema.GroupVersion]map[string]Resource
}

// NewMapper makes an empty mapper.
func NewMapper(client *jsonclient.Client) *Mapper {
	return &Mapper{client: client, served: map[schema.GroupVersion]map[string]Resource{}}
}

// Resolve finds a kind's resource. It asks the server whenever it does not know the kind.
func (m *Mapper) Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	if r, ok := m.Known(kind); ok {
		return r, nil
	}
	defer m.fetching.Lock(kind.GroupVersion())()
	if r, ok := m.Known(kind); ok {
		return r, nil
	}
	served, err := m.fetch(ctx, kind.GroupVersion())
	if err != nil {
		return Resource{}, err
	}
	if r, ok := served[kind.Kind]; ok {
		return r, nil
	}
	return Resource{}, &manifest.UnservedError{Kind: kind}
}

// Known finds a kind's resource without asking the server.
func (m *Mapper) Known(kind schema.GroupVersionKind) (Resource, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, ok := m.served[kind.GroupVersion()][kind.Kind]
	return r, ok
}

// Refresh reads a group version again that the server seems to have changed. If that fails, what
// was known stands.
func (m *Mapper) Refresh(ctx context.Context, gv schema.GroupVersion) { _, _ = m.fetch(ctx, gv) }

// ServedVersion returns a version in which the server now has a resource, or "" if there is none.
func (m *Mapper) ServedVersion(ctx context.Context, resource schema.GroupResource) (string, error) {
	group := metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{Version: "v1"}}}
	if resource.Group != "" {
		// The list of all groups is read, because only a successful reply proves an absence.
		var all metav1.APIGroupList
		if err := m.client.Discover(ctx, "/apis", &all); err != nil {
			return "", err
		}
		group.Versions = nil
		for _, g := range all.Groups {
			if g.Name == resource.Group {
				group = g
			}
		}
	}
	for _, v := range group.Versions {
		served, err := m.fetch(ctx, schema.GroupVersion{Group: resource.Group, Version: v.Version})
		if err != nil {
			return "", err
		}
		for _, r := range served {
			if r.Resource == resource.Resource {
				return v.Version, nil
			}
		}
	}
	return "", nil
}

func (m *Mapper) fetch(ctx context.Context, gv schema.GroupVersion) (map[string]Resource, error) {
	path := "/apis/" + gv.String()
	if gv.Group == "" {
		path = "/api/" + gv.Version
	}
	var list metav1.APIResourceList
	if err := m.client.Discover(ctx, path, &list); err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("discovering %s: %w", gv, err)
	}
	served := map[string]Resource{}
	for _, r := range list.APIResources {
		if _, taken := served[r.Kind]; !taken && !strings.Contains(r.Name, "/") {
			served[r.Kind] = Resource{gv.WithResource(r.Name), r.Namespaced}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.served[gv] = served
	return served, nil
}
