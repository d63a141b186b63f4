package object

// AdoptionPolicy selects how an existing object without the owner annotation is handled.
type AdoptionPolicy string

// These are the values of expectedOwner.adoptionPolicy.
const (
	AdoptionPolicyNone AdoptionPolicy = "None"
	AdoptIfUnannotated AdoptionPolicy = "AdoptIfUnannotated"
)

// ExpectedOwner is the API's expectedOwner, for which the API module has no type yet: the annotation
// that an object must have before a work may write, own or delete it.
type ExpectedOwner struct {
	AnnotationKey  string         `json:"annotationKey"`
	Value          string         `json:"value"`
	AdoptionPolicy AdoptionPolicy `json:"adoptionPolicy,omitempty"`
}

// Matches reports whether live has the annotation with the expected value. A nil ExpectedOwner matches every object.
func (e *ExpectedOwner) Matches(live *Object) bool {
	return e == nil || live.GetAnnotations()[e.AnnotationKey] == e.Value
}

// IsAnnotated reports whether live has the annotation with any value, including an empty one.
func (e *ExpectedOwner) IsAnnotated(live *Object) bool {
	_, found := live.GetAnnotations()[e.AnnotationKey]
	return found
}

// AllowsAdoption reports whether the policy allows the annotation to be added to live.
func (e *ExpectedOwner) AllowsAdoption(live *Object) bool {
	return e.AdoptionPolicy == AdoptIfUnannotated && !e.IsAnnotated(live)
}
