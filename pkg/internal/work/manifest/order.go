package manifest

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rank orders resources so that each comes after what it depends on. Deletion runs backwards.
func Rank(resource string) int {
	switch resource {
	case "priorityclasses", "namespaces", "customresourcedefinitions", "storageclasses", "persistentvolumes", "podsecuritypolicies":
		return 0
	case "clusterroles", "clusterrolebindings", "roles", "rolebindings":
		return 1
	case "networkpolicies", "resourcequotas", "limitranges", "poddisruptionbudgets", "serviceaccounts":
		return 2
	case "secrets", "configmaps", "persistentvolumeclaims":
		return 3
	case "services":
		return 4
	case "daemonsets", "pods", "replicationcontrollers", "replicasets", "deployments", "horizontalpodautoscalers",
		"statefulsets", "jobs", "cronjobs":
		return 5
	case "apiservices", "mutatingwebhookconfigurations", "validatingwebhookconfigurations",
		"validatingadmissionpolicies", "validatingadmissionpolicybindings":
		return 6
	default:
		return 7
	}
}

// InApplyOrder returns the manifests by rank, and within a rank in spec order.
func InApplyOrder(manifests []*Manifest) []*Manifest {
	rank := func(m *Manifest) int {
		if m.Ref.Resource == "" {
			// A kind that is not served yet goes after any CustomResourceDefinition that may bring it.
			return Rank("")
		}
		return Rank(m.Ref.Resource)
	}
	return slices.SortedStableFunc(slices.Values(manifests), func(a, b *Manifest) int { return cmp.Compare(rank(a), rank(b)) })
}

func guessResource(kind string) string {
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return plural.Resource
}
