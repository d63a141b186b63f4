// Package manifest reads a ManifestWork's spec: what each manifest names, how it is configured, and
// in which order the manifests go.
package manifest

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/rules"
)

// ErrMalformed marks a manifest that no cluster would take.
var ErrMalformed = errors.New("malformed manifest")

// UnservedError says that the cluster does not serve a manifest's kind.
type UnservedError struct{ Kind schema.GroupVersionKind }

func (e *UnservedError) Error() string {
	return fmt.Sprintf("the cluster does not serve kind %q in %s: correct the manifest, or install the CustomResourceDefinition",
		e.Kind.Kind, e.Kind.GroupVersion())
}

// Manifest is one entry of a work.
type Manifest struct {
	Ordinal int
	Kind    schema.GroupVersionKind
	// Ref has only a namespace and a name until Bind.
	Ref object.Ref
	Raw []byte
	// Err says why the manifest cannot be applied at all.
	Err error
	// Repeats is an earlier manifest of the work that is the very same, and is applied for both.
	Repeats *Manifest

	// The rest is set by Bind.
	Config
	// Recreate is true if the work is annotated to allow that.
	Recreate bool
	// ManifestHash covers the manifest, and ApplyHash adds its strategy: a change of that calls for a write.
	ManifestHash, ApplyHash object.Hash
	// ObserveHash covers ownership, rules and executor: a change of that calls for another look.
	ObserveHash object.Hash

	// ExpectedOwner is set by BindExpectedOwner, which adds it to ObserveHash. It is nil if there is none to enforce.
	ExpectedOwner *object.ExpectedOwner
}

// Parse reads what each manifest names, in spec order.
func Parse(spec *workv1.ManifestWorkSpec) []*Manifest {
	manifests := make([]*Manifest, len(spec.Workload.Manifests))
	for i, raw := range spec.Workload.Manifests {
		m := &Manifest{Ordinal: i, Raw: raw.Raw}
		if err := m.identify(); err != nil {
			m.Err = fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		manifests[i] = m
	}
	return manifests
}

func (m *Manifest) identify() error {
	var head struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
			// These are decoded to catch values that are not strings, which would be dropped unseen.
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	err := json.Unmarshal(m.Raw, &head)
	m.Kind = schema.FromAPIVersionAndKind(head.APIVersion, head.Kind)
	m.Ref.Namespace, m.Ref.Name = head.Metadata.Namespace, head.Metadata.Name
	switch {
	case err != nil:
		return err
	case head.Kind == "":
		return errors.New("kind is missing")
	case len(validation.IsDNS1123Label(m.Kind.Version)) > 0, m.Kind.Group != "" && len(validation.IsDNS1123Subdomain(m.Kind.Group)) > 0:
		return fmt.Errorf("apiVersion %q is not valid", head.APIVersion)
	case m.Ref.Name == "":
		return errors.New("metadata.name is missing")
	case !pathSegment(m.Ref.Name):
		return fmt.Errorf("metadata.name %q is not valid", m.Ref.Name)
	case !pathSegment(m.Ref.Namespace):
		return fmt.Errorf("metadata.namespace %q is not valid", m.Ref.Namespace)
	}
	return nil
}

func pathSegment(s string) bool { return s != "." && s != ".." && !strings.ContainsAny(s, "/%") }

// Bind gives the manifest its resource, and with that its configuration.
func (m *Manifest) Bind(resource schema.GroupVersionResource, namespaced bool, work *workv1.ManifestWork) {
	m.Ref.GroupVersionResource, m.Err = resource, nil
	if !namespaced {
		m.Ref.Namespace = ""
	} else if m.Ref.Namespace == "" {
		m.Err = fmt.Errorf("%w: metadata.namespace is missing, and a %s needs one", ErrMalformed, m.Kind.Kind)
	}
	m.Config, m.Recreate = ConfigFor(&work.Spec, m.Ref.ID()), work.Annotations[names.Recreate] == "true"
	m.ManifestHash = object.HashOf(m.Raw)
	if m.IsSecret() {
		// Whoever may read the inventory could test guesses against a plain digest. The work's UID is
		// known only to those who may read the Secret in the work, or in its stored copy.
		keyed := hmac.New(sha256.New, []byte(work.UID))
		keyed.Write(m.Raw)
		m.ManifestHash = object.HashOf(keyed.Sum(nil))
	}
	m.ApplyHash = object.HashJSON(m.ManifestHash, m.Strategy)
	m.ObserveHash = object.HashJSON(m.Owned, m.Recreate, m.Feedback, m.Conditions, work.Spec.Executor)
}

// IsSecret reports whether the manifest is a Secret's.
func (m *Manifest) IsSecret() bool { return m.Kind.GroupKind() == schema.GroupKind{Kind: "Secret"} }

// Object decodes the manifest afresh, without its UID. It adds the annotation of m.ExpectedOwner, so that
// an object that the work creates matches.
func (m *Manifest) Object() (*object.Object, error) {
	obj, err := object.Decode(m.Raw)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	obj.SetUID("")
	if expected := m.ExpectedOwner; expected != nil {
		annotations := map[string]string{expected.AnnotationKey: expected.Value}
		maps.Copy(annotations, obj.GetAnnotations())
		obj.SetAnnotations(annotations)
	}
	return obj, nil
}

// RunsOnce reports whether a rule can find the object complete, after which it is not made again.
func (m *Manifest) RunsOnce() bool {
	return rules.Yields(m.Conditions, m.Kind, workv1.ManifestComplete)
}

// Meta is the manifest's identity in the work's status.
func (m *Manifest) Meta() workv1.ManifestResourceMeta {
	return workv1.ManifestResourceMeta{
		Ordinal: int32(m.Ordinal), Group: m.Kind.Group, Version: m.Kind.Version, Kind: m.Kind.Kind,
		Resource: m.Ref.Resource, Namespace: m.Ref.Namespace, Name: m.Ref.Name,
	}
}

// MayMean reports whether a manifest that could not be bound may be meant for an object. A typo in
// the kind or the apiVersion, or a failed discovery, must not prune what the manifest made before.
func (m *Manifest) MayMean(id object.ID) bool {
	return m.Ref.Name == id.Name &&
		(m.Ref.Namespace == id.Namespace || m.Ref.Namespace == "" || id.Namespace == "") &&
		(m.Kind.Group == id.Group || guessResource(m.Kind.Kind) == id.Resource)
}
