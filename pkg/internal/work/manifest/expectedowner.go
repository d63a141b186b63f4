package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/object"
)

// OwnerRule is the expectedOwner of one manifestConfig. It is stored as JSON: add fields, and never rename or reuse one.
type OwnerRule struct {
	ResourceIdentifier workv1.ResourceIdentifier `json:"resourceIdentifier"`
	ExpectedOwner      object.ExpectedOwner      `json:"expectedOwner"`
}

// ExpectedOwners are a work's OwnerRules, in spec order.
type ExpectedOwners []OwnerRule

// Find returns the expectedOwner of the first rule that selects id, or nil. It returns nil and an error if that rule is invalid.
func (owners ExpectedOwners) Find(id object.ID) (*object.ExpectedOwner, error) {
	index := slices.IndexFunc(owners, func(rule OwnerRule) bool { return selectsObject(rule.ResourceIdentifier, id) })
	if index < 0 {
		return nil, nil
	}
	if err := owners[index].validate(); err != nil {
		return nil, err
	}
	return new(owners[index].ExpectedOwner), nil
}

// validate repeats the CRD's validation, which gRPC sources and the plugin's input bypass. It also
// rejects the partial wildcards that the CRD accepts and the API does not support.
func (r OwnerRule) validate() error {
	id, owner := r.ResourceIdentifier, r.ExpectedOwner
	switch {
	case strings.Contains(id.Namespace+id.Name, "*"):
		return fmt.Errorf("expectedOwner does not support wildcards, but its resourceIdentifier has namespace %q and name %q", id.Namespace, id.Name)
	case len(content.IsLabelKey(owner.AnnotationKey)) > 0:
		return fmt.Errorf("expectedOwner.annotationKey %q is not a valid annotation key", owner.AnnotationKey)
	case owner.Value == "":
		return errors.New("expectedOwner.value is empty")
	case owner.AdoptionPolicy == object.AdoptionPolicyNone:
		return nil
	case owner.AdoptionPolicy != object.AdoptIfUnannotated:
		return fmt.Errorf("expectedOwner.adoptionPolicy must be None or AdoptIfUnannotated, but is %q", owner.AdoptionPolicy)
	case !isNamespace(object.ID{Group: id.Group, Resource: id.Resource}):
		return fmt.Errorf("expectedOwner.adoptionPolicy AdoptIfUnannotated is valid only for namespaces, but the resource is %q", id.Resource)
	}
	return nil
}

// BindExpectedOwner sets m.ExpectedOwner from owners, after Bind. It sets m.Err if the rule is invalid,
// or if applying the manifest would change or remove the annotation.
func (m *Manifest) BindExpectedOwner(owners ExpectedOwners) {
	if len(owners) == 0 || m.Err != nil {
		return
	}
	expected, err := owners.Find(m.Ref.ID())
	if err == nil && expected != nil {
		err = m.validateOwnerAnnotation(expected)
		m.ExpectedOwner, m.ObserveHash = expected, object.HashJSON(m.ObserveHash, expected)
	}
	if err != nil {
		m.Err = fmt.Errorf("%w: %w", ErrMalformed, err)
	}
}

func (m *Manifest) validateOwnerAnnotation(expected *object.ExpectedOwner) error {
	desired, err := object.Decode(m.Raw)
	if err != nil {
		return err
	}
	_, removes := desired.GetAnnotations()[expected.AnnotationKey+"-"]
	if removes || expected.IsAnnotated(desired) && !expected.Matches(desired) {
		return fmt.Errorf("it changes or removes annotation %s, for which expectedOwner.value is %q", expected.AnnotationKey, expected.Value)
	}
	return nil
}
