package cluster

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/version"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

const (
	// appliedLabels and appliedAnnotations list the keys that we set, to tell them from other people's.
	appliedLabels      = names.Prefix + "applied-labels"
	appliedAnnotations = names.Prefix + "applied-annotations"
	// labelledBy is the Options.Mark of a shared object's first user.
	labelledBy  = names.Prefix + "labelled-by"
	restartedAt = "kubectl.kubernetes.io/restartedAt"
)

func hash(content any) string {
	data, _ := json.Marshal(content) // unstructured content always encodes
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// fresh returns want as it is to be created.
func fresh(want *unstructured.Unstructured, o Options) *unstructured.Unstructured {
	blank := &unstructured.Unstructured{}
	blank.SetGroupVersionKind(want.GroupVersionKind())
	blank.SetNamespace(want.GetNamespace())
	blank.SetName(want.GetName())
	return merge(blank, want, o)
}

// merge returns live with our part of it as wanted. It changes neither.
func merge(live, want *unstructured.Unstructured, o Options) *unstructured.Unstructured {
	kind := kube.RefOf(want).Kind
	merged := live.DeepCopy()
	if kind == kube.CRD {
		liveSpec, _ := live.Object["spec"].(map[string]any)
		desiredSpec, _ := want.Object["spec"].(map[string]any)
		liveIsNewer := newer(live, want)
		merged.Object["spec"] = mergeCRDSpec(liveSpec, desiredSpec, liveIsNewer)
		if liveIsNewer {
			return merged
		}
	}
	first := o.Shared && o.Mark != "" && firstUser(live, want, o.Mark)
	if first && live.GetAnnotations()[labelledBy] == "" {
		labels := merged.GetLabels()
		maps.DeleteFunc(labels, func(key, value string) bool {
			copied, found := o.Unlisted[key]
			return found && copied == value
		})
		merged.SetLabels(labels)
	}
	mergeMetadata(merged, want, o.Shared && !first)
	if first {
		annotate(merged, labelledBy, o.Mark)
	}
	for _, key := range o.RemoveAnnotations {
		annotate(merged, key, "")
	}
	if owners := want.GetOwnerReferences(); len(owners) > 0 {
		merged.SetOwnerReferences(owners)
	}
	take := func(fields ...string) {
		for _, field := range fields {
			if value := want.Object[field]; value != nil {
				merged.Object[field] = runtime.DeepCopyJSONValue(value)
			} else {
				delete(merged.Object, field)
			}
		}
	}

	switch kind {
	case kube.CRD:
		annotate(merged, names.VersionAnnotation, want.GetAnnotations()[names.VersionAnnotation])
	case kube.ServiceAccount:
		// OpenShift and users add pull secrets of their own.
		have, _ := merged.Object["imagePullSecrets"].([]any)
		wanted, _ := want.Object["imagePullSecrets"].([]any)
		for _, secret := range wanted {
			if !slices.ContainsFunc(have, func(other any) bool { return reflect.DeepEqual(secret, other) }) {
				have = append(have, secret)
				merged.Object["imagePullSecrets"] = have
			}
		}
	case kube.ClusterRole, kube.Role:
		// Kubernetes fills in the rules of an aggregating role.
		take("aggregationRule")
		if want.Object["aggregationRule"] == nil {
			take("rules")
		}
	case kube.ClusterRoleBinding, kube.RoleBinding:
		take("roleRef", "subjects")
	case kube.NetworkPolicy:
		take("spec")
	case kube.Secret, kube.ConfigMap:
		take("type", "data", "binaryData")
	case kube.Deployment:
		// The server adds defaults to a spec, so it is compared by hash and generation instead. Ours never
		// equals the reference implementation's hash, so after a rollback that rewrites the Deployment.
		wanted := hash(want.Object["spec"])
		if live.GetAnnotations()[names.SpecHashAnnotation] == wanted && live.GetGeneration() == o.Generation {
			break
		}
		take("spec")
		annotate(merged, names.SpecHashAnnotation, wanted)
		// Undoing `kubectl rollout restart` would cancel it, or roll the pods a second time.
		path := []string{"spec", "template", "metadata", "annotations", restartedAt}
		if at, found, _ := unstructured.NestedString(live.Object, path...); found {
			_ = unstructured.SetNestedField(merged.Object, at, path...)
		}
	case kube.Namespace, kube.Pod, kube.ReplicaSet:
	}
	return merged
}

func firstUser(live, want *unstructured.Unstructured, mark string) bool {
	owner := names.Owner(want.GetLabels())
	return cmp.Or(names.Owner(live.GetLabels()), owner) == owner && cmp.Or(live.GetAnnotations()[labelledBy], mark) == mark
}

// newer reports whether an operator with a later API has written a CRD.
func newer(live, want *unstructured.Unstructured) bool {
	theirs, err := version.ParseGeneric(live.GetAnnotations()[names.VersionAnnotation])
	return err == nil && theirs.GreaterThan(version.MustParseGeneric(want.GetAnnotations()[names.VersionAnnotation]))
}

func mergeMetadata(merged, want *unstructured.Unstructured, shared bool) {
	annotations := merged.GetAnnotations()
	mergeKeys := func(have, wanted map[string]string, listedIn string) map[string]string {
		result := map[string]string{}
		if shared {
			maps.Copy(result, wanted)
			maps.Copy(result, have)
		} else {
			maps.Copy(result, have)
			for key := range strings.SplitSeq(annotations[listedIn], ",") {
				delete(result, key)
			}
			maps.Copy(result, wanted)
		}
		if len(result) == 0 {
			return nil
		}
		return result
	}
	merged.SetLabels(mergeKeys(merged.GetLabels(), want.GetLabels(), appliedLabels))
	merged.SetAnnotations(mergeKeys(annotations, want.GetAnnotations(), appliedAnnotations))
	if shared {
		return
	}
	labels := want.GetLabels()
	delete(labels, names.OwnerLabel) // always wanted, so it need not be listed
	annotate(merged, appliedLabels, strings.Join(slices.Sorted(maps.Keys(labels)), ","))
	annotate(merged, appliedAnnotations, strings.Join(slices.Sorted(maps.Keys(want.GetAnnotations())), ","))
}

// annotate sets an annotation, or removes it for an empty value.
func annotate(obj *unstructured.Unstructured, key, value string) {
	annotations := map[string]string{}
	maps.Copy(annotations, obj.GetAnnotations())
	annotations[key] = value
	if value == "" {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	obj.SetAnnotations(annotations)
}

// needsReplacing reports whether an update would change a field that cannot change.
func needsReplacing(live, merged *unstructured.Unstructured) bool {
	fixed := [][]string{{"roleRef"}, {"spec", "selector"}, {"type"}}
	if live.Object["immutable"] == true {
		fixed = append(fixed, []string{"data"}, []string{"binaryData"})
	}
	return slices.ContainsFunc(fixed, func(path []string) bool {
		before, _, _ := unstructured.NestedFieldNoCopy(live.Object, path...)
		after, _, _ := unstructured.NestedFieldNoCopy(merged.Object, path...)
		return !reflect.DeepEqual(before, after)
	})
}
