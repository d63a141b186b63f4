package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
)

// OwnerKind is the kind through which a work owns its objects.
const OwnerKind = "AppliedManifestWork"

// Owner is one AppliedManifestWork.
type Owner struct {
	Name string
	UID  types.UID
}

// IsWork reports whether a reference is to an AppliedManifestWork.
func IsWork(r metav1.OwnerReference) bool {
	return r.Kind == OwnerKind && r.APIVersion == workv1.GroupVersion.String()
}

// Owns reports whether an object has the owner's reference.
func (o Owner) Owns(live *Object) bool {
	return slices.ContainsFunc(live.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == o.UID })
}

// Others returns the names of the other AppliedManifestWorks that own an object.
func (o Owner) Others(live *Object) []string {
	var names []string
	for _, r := range live.GetOwnerReferences() {
		if IsWork(r) && r.Name != o.Name {
			names = append(names, r.Name)
		}
	}
	return names
}

// Set returns references with the owner's, or without. That is matched by name, so that one left by
// an earlier AppliedManifestWork of that name does not dangle.
func (o Owner) Set(references []metav1.OwnerReference, owned bool) []metav1.OwnerReference {
	own := metav1.OwnerReference{APIVersion: workv1.GroupVersion.String(), Kind: OwnerKind, Name: o.Name, UID: o.UID}
	var out []metav1.OwnerReference
	for _, r := range references {
		if !IsWork(r) || r.Name != o.Name {
			out = append(out, r)
		} else if owned {
			out, owned = append(out, own), false
		}
	}
	if owned {
		out = append(out, own)
	}
	return out
}

// SameOwners reports whether an object has just these references.
func SameOwners(references []metav1.OwnerReference, live *Object) bool {
	return equality.Semantic.DeepEqual(references, live.GetOwnerReferences())
}
