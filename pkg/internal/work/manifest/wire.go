package manifest

import (
	"cmp"
	"encoding/json"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/object"
)

// ExpectedOwnersAnnotation holds a work's ExpectedOwners as JSON, because workv1.ManifestWorkSpec has no field
// for them. It never leaves the process, and decoding overwrites any value that a hub sends.
const ExpectedOwnersAnnotation = "expected-owners"

// WireWork is a ManifestWork as it is serialized, including the fields that the API module lacks.
// Decode every work into it: workv1.ManifestWork would silently drop those fields.
type WireWork struct {
	workv1.ManifestWork
	Spec WireSpec `json:"spec"`
}

// WireSpec is the spec of a WireWork.
type WireSpec struct {
	workv1.ManifestWorkSpec
	ManifestConfigs []WireConfig `json:"manifestConfigs,omitempty"`
}

// WireConfig is an element of spec.manifestConfigs.
type WireConfig struct {
	workv1.ManifestConfigOption
	ExpectedOwner *object.ExpectedOwner `json:"expectedOwner,omitempty"`
}

// ToWork converts w to the API module's type. The result shares memory with w.
func (w *WireWork) ToWork() *workv1.ManifestWork {
	work := w.ManifestWork
	work.Spec = w.Spec.ManifestWorkSpec
	SetConfigs(&work, w.Spec.ManifestConfigs)
	return &work
}

// ToWorks calls ToWork on each element of decoded.
func ToWorks(decoded []*WireWork) (works []*workv1.ManifestWork) {
	for _, wire := range decoded {
		works = append(works, wire.ToWork())
	}
	return works
}

// SetConfigs sets the manifestConfigs and the ExpectedOwners of work.
func SetConfigs(work *workv1.ManifestWork, configs []WireConfig) {
	var owners ExpectedOwners
	work.Spec.ManifestConfigs = nil
	for _, config := range configs {
		work.Spec.ManifestConfigs = append(work.Spec.ManifestConfigs, config.ManifestConfigOption)
		if config.ExpectedOwner != nil {
			owner := *config.ExpectedOwner
			// A gRPC source does not apply the CRD's default.
			owner.AdoptionPolicy = cmp.Or(owner.AdoptionPolicy, object.AdoptionPolicyNone)
			owners = append(owners, OwnerRule{ResourceIdentifier: config.ResourceIdentifier, ExpectedOwner: owner})
		}
	}
	SetExpectedOwners(work, owners)
}

// GetExpectedOwners returns the ExpectedOwners of work, which may be nil.
func GetExpectedOwners(work *workv1.ManifestWork) (owners ExpectedOwners) {
	if work != nil && metav1.HasAnnotation(work.ObjectMeta, ExpectedOwnersAnnotation) {
		_ = json.Unmarshal([]byte(work.Annotations[ExpectedOwnersAnnotation]), &owners) // Only SetExpectedOwners writes it.
	}
	return owners
}

// SetExpectedOwners replaces the ExpectedOwners of work. It does not modify the previous annotation map, which may be shared.
func SetExpectedOwners(work *workv1.ManifestWork, owners ExpectedOwners) {
	work.Annotations = maps.Clone(work.Annotations)
	delete(work.Annotations, ExpectedOwnersAnnotation)
	if len(owners) > 0 {
		data, _ := json.Marshal(owners) // Strings always encode.
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, ExpectedOwnersAnnotation, string(data))
	}
}
