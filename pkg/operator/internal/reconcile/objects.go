package reconcile

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/addoncopy"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

// applyOne applies an object and lists it in the status.
func (p *pass) applyOne(ctx context.Context, target *cluster.Cluster, obj *unstructured.Unstructured, o cluster.Options) (cluster.Result, error) {
	ref := kube.RefOf(obj)
	result, err := target.Apply(ctx, obj, o)
	if err != nil {
		return result, err
	}
	// A first install would be thirty events that say nothing.
	known := slices.Contains(p.k.Status.RelatedResources, related(ref))
	if result.Change != cluster.Unchanged && (result.Change != cluster.Created || known || ref.Kind == kube.Deployment) {
		p.announce(ctx, string(result.Change), ref)
	}
	if listed(obj) && !slices.Contains(p.status.RelatedResources, related(ref)) {
		p.status.RelatedResources = append(p.status.RelatedResources, related(ref))
	}
	return result, nil
}

func (p *pass) announce(ctx context.Context, change string, ref kube.Ref) {
	klog.FromContext(ctx).Info(change+" an object", "object", ref.String())
	p.event(corev1.EventTypeNormal, string(ref.Kind)+change, "%s %s", change, ref)
}

// listed reports whether an object belongs in status.relatedResources, as the reference implementation has it.
func listed(obj *unstructured.Unstructured) bool {
	kind := kube.RefOf(obj).Kind
	return kind != kube.Namespace && kind != kube.Secret && obj.Object["aggregationRule"] == nil
}

func related(ref kube.Ref) operatorv1.RelatedResourceMeta {
	resource := ref.Kind.Resource()
	return operatorv1.RelatedResourceMeta{
		Group: resource.Group, Version: resource.Version, Resource: resource.Resource, Namespace: ref.Namespace, Name: ref.Name,
	}
}

func holds(objects []*unstructured.Unstructured, ref kube.Ref) bool {
	return slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool { return kube.RefOf(obj) == ref })
}

func (w *watches) localCopier() cluster.Copier {
	return cluster.Copier{Target: w.local, Mark: "operator", Serves: func(name string) bool {
		_, found := w.klusterlets.Get("", name)
		return found
	}}
}

func (p *pass) managedCopier() cluster.Copier {
	if !p.layout.Hosted {
		return p.watches.localCopier()
	}
	return cluster.Copier{Target: p.managed, Mark: "hosted/" + p.k.Name, Serves: func(name string) bool { return name == p.k.Name }}
}

func (p *pass) copyPullSecret(ctx context.Context, by cluster.Copier, ref kube.Ref) error {
	if ref == p.options.pullSecret() {
		return nil // it is the source
	}
	source, err := addoncopy.PullSecret(ctx, p.local, p.options.pullSecret())
	if err != nil {
		return err
	}
	if source != nil {
		source.SetLabels(p.config.Labels(p.options.SyncLabels))
	}
	return by.Keep(ctx, ref, source, ref == addonPullSecret)
}

// ours reports whether an object that has one of our names is not another Klusterlet's.
func (p *pass) ours(obj metav1.Object) bool {
	owner := names.Owner(obj.GetLabels())
	return owner == "" || owner == p.k.Name
}

func sorted(found map[kube.Ref]cluster.Seen) []kube.Ref {
	return slices.SortedFunc(maps.Keys(found), func(a, b kube.Ref) int { return strings.Compare(a.String(), b.String()) })
}

func join(refs []kube.Ref) string {
	texts := make([]string, len(refs))
	for i, ref := range refs {
		texts[i] = ref.String()
	}
	return strings.Join(texts, " and ")
}
