package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/operator/internal/cluster"
)

// The reference implementation's finalizers, so that either operator can finish what the other began.
const (
	cleanupFinalizer = "operator.open-cluster-management.io/klusterlet-cleanup"
	hostedFinalizer  = "operator.open-cluster-management.io/klusterlet-hosted-cleanup"
)

var klusterletResource = schema.GroupVersion(operatorv1.GroupVersion).WithResource("klusterlets")

// klusterletPatch is a JSON merge patch. Its UID and resource version make it fail if the Klusterlet
// has changed since it was read.
type klusterletPatch struct {
	Metadata struct {
		UID             types.UID         `json:"uid"`
		ResourceVersion string            `json:"resourceVersion"`
		Finalizers      *[]string         `json:"finalizers,omitempty"`
		Annotations     map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Status *statusPatch `json:"status,omitempty"`
}

// statusPatch omits nothing, so that a list can be emptied.
type statusPatch struct {
	ObservedGeneration int64                            `json:"observedGeneration"`
	Conditions         []metav1.Condition               `json:"conditions"`
	Generations        []operatorv1.GenerationStatus    `json:"generations"`
	RelatedResources   []operatorv1.RelatedResourceMeta `json:"relatedResources"`
}

func (p *pass) patch(ctx context.Context, patch klusterletPatch, subresource ...string) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.Timeout)
	defer cancel()
	patch.Metadata.UID, patch.Metadata.ResourceVersion = p.k.UID, p.k.ResourceVersion
	data, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	obj, err := p.local.Dynamic.Resource(klusterletResource).Patch(ctx, p.k.Name, types.MergePatchType, data, metav1.PatchOptions{}, subresource...)
	if err != nil {
		return fmt.Errorf("updating Klusterlet %s: %w", p.k.Name, err)
	}
	p.k.ResourceVersion, p.k.Finalizers, p.k.Annotations = obj.GetResourceVersion(), obj.GetFinalizers(), obj.GetAnnotations()
	return nil
}

func (p *pass) has(finalizer string) bool {
	return slices.Contains(p.k.Finalizers, finalizer)
}

func (p *pass) addFinalizer(ctx context.Context, finalizer string) error {
	if p.has(finalizer) {
		return nil
	}
	var patch klusterletPatch
	patch.Metadata.Finalizers = new(append(slices.Clone(p.k.Finalizers), finalizer))
	return p.patch(ctx, patch)
}

func (p *pass) removeFinalizers(ctx context.Context) error {
	var patch klusterletPatch
	patch.Metadata.Finalizers = new(slices.DeleteFunc(slices.Clone(p.k.Finalizers), func(finalizer string) bool {
		return finalizer == cleanupFinalizer || finalizer == hostedFinalizer
	}))
	return p.patch(ctx, patch)
}

func (p *pass) stamp(ctx context.Context, annotation string, at time.Time) error {
	var patch klusterletPatch
	patch.Metadata.Annotations = map[string]string{annotation: at.UTC().Format(time.RFC3339)}
	return p.patch(ctx, patch)
}
