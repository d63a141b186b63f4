package kube

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// workSource follows the ManifestWorks in a cluster's namespace. Its cache holds only their
// versions: the handler keeps the works.
type workSource struct {
	cluster string
	works   jsonclient.Writer[manifest.WireWork, string]

	// mu makes the calls to handler come one at a time.
	mu      sync.Mutex
	handler hub.WorkHandler
}

// NewWorkSource returns the works of a cluster. Its watch is reopened after silence without a word.
func NewWorkSource(config *rest.Config, clusterName string, silence time.Duration) (hub.WorkSource, error) {
	s := &workSource{cluster: clusterName}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return listProgress{next, s.receiving} })
	client, err := jsonclient.New(config)
	if err != nil {
		return nil, err
	}
	s.works.Client, s.works.Collection = client, object.Collection(workv1.GroupName, "v1", "manifestworks")
	s.works.Collection.Namespace = clusterName
	s.works.Cache = watch.NewCache(client.Collection(s.works.Collection, false),
		func(work metav1.Object) string { return string(work.GetUID()) + work.GetResourceVersion() },
		watch.Options[string]{Subject: "ManifestWorks", Silence: silence, OnEvent: s.workChanged, OnChange: s.statusChanged})
	return s, nil
}

func (s *workSource) Run(ctx context.Context, handler hub.WorkHandler) {
	s.mu.Lock()
	s.handler = handler
	s.mu.Unlock()
	s.works.Cache.Run(ctx)
}

func (s *workSource) receiving() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler.Receiving()
}

func (s *workSource) statusChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler.SetCurrent(s.works.Cache.Status().Current)
}

func (s *workSource) workChanged(e watch.Event[string]) {
	wire := &manifest.WireWork{}
	if e.Object != nil {
		if err := json.Unmarshal(e.Object.(*jsonclient.Raw).JSON, wire); err != nil && !e.Deleted {
			klog.ErrorS(err, "Ignoring a work that cannot be decoded", "work", e.Key.Name)
			return
		}
	}
	work := wire.ToWork()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !e.Deleted:
		s.handler.Put(work)
	case deletedDespiteFinalizer(work):
		work.DeletionTimestamp, work.Finalizers, work.ResourceVersion = new(metav1.Now()), nil, "deleted"
		s.handler.Put(work)
	default:
		s.handler.Remove(e.Key.Name)
	}
}

// deletedDespiteFinalizer reads a deleted work's last state. A server decides that nothing holds an
// object before it removes it, and a finalizer that is added in between comes too late.
func deletedDespiteFinalizer(last *workv1.ManifestWork) bool {
	return last.DeletionTimestamp == nil && hub.Held(last)
}

func (s *workSource) Hold(ctx context.Context, work *workv1.ManifestWork) (*workv1.ManifestWork, error) {
	finalizers := append(slices.Clone(work.Finalizers), workv1.ManifestWorkFinalizer)
	return s.patchWork(ctx, work, jsonclient.Patch{Metadata: jsonclient.MetadataPatch{Finalizers: &finalizers}})
}

func (s *workSource) Release(ctx context.Context, work *workv1.ManifestWork) error {
	if hub.Held(work) {
		return s.works.RemoveFinalizer(ctx, work, workv1.ManifestWorkFinalizer)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, onHub := s.works.Cache.Get(s.cluster, work.Name); !onHub {
		s.handler.Remove(work.Name)
	}
	return nil
}

func (s *workSource) UpdateStatus(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) (*workv1.ManifestWork, error) {
	// An empty list is sent, so that a list can be emptied. The manifests can be a megabyte, and go only if they differ.
	var patch struct {
		Conditions     []metav1.Condition                    `json:"conditions"`
		ResourceStatus map[string][]workv1.ManifestCondition `json:"resourceStatus,omitempty"`
	}
	patch.Conditions = status.Conditions
	if !equality.Semantic.DeepEqual(status.ResourceStatus, work.Status.ResourceStatus) {
		patch.ResourceStatus = map[string][]workv1.ManifestCondition{"manifests": status.ResourceStatus.Manifests}
	}
	return s.patchWork(ctx, work, jsonclient.Patch{Status: patch})
}

func (s *workSource) patchWork(ctx context.Context, work *workv1.ManifestWork, patch jsonclient.Patch) (*workv1.ManifestWork, error) {
	patched, err := s.works.Patch(ctx, work, patch)
	if err != nil {
		return nil, err
	}
	return patched.ToWork(), nil
}

func (s *workSource) Throttled() int { return s.works.Client.Throttled() }

func (s *workSource) Settled(name string) bool {
	return !s.works.Cache.Ahead(watch.Key{Namespace: s.cluster, Name: name})
}

func (s *workSource) ConfirmGone(ctx context.Context, name string) (bool, error) {
	exists, err := s.works.Reread(ctx, name)
	return err == nil && !exists, err
}

func (s *workSource) EvictionHeld(ctx context.Context) (bool, error) {
	data, err := s.works.Client.Get(ctx, object.Collection(clusterv1.GroupName, "v1", "managedclusters").Named(s.cluster))
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	var cluster metav1.PartialObjectMetadata
	if err == nil {
		err = json.Unmarshal(data, &cluster)
	}
	return hub.HoldsEviction(cluster.Annotations), err
}
