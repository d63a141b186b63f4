package manifest

import (
	"strings"

	"example.com/klusterlet/pkg/internal/work/object"
)

// Mentions returns hashes by which the manifest can be found, before its kind is resolved: those
// that NameMention and ContentsMention give for an object that it may name, or be in or of.
func (m *Manifest) Mentions() []object.Hash {
	return []object.Hash{
		NameMention(m.Ref.ID()), NameMention(object.ID{Name: m.Ref.Name}), mention("in", m.Ref.Namespace), mention("of", m.Kind.Group),
	}
}

// NameMention finds the manifests that may name an object.
func NameMention(id object.ID) object.Hash { return mention("named", id.Namespace, id.Name) }

// ContentsMention finds the manifests whose objects may go when this one does. It is zero unless
// that is a Namespace or a CustomResourceDefinition.
func ContentsMention(id object.ID) object.Hash {
	switch _, group, _ := strings.Cut(id.Name, "."); {
	case isNamespace(id):
		return mention("in", id.Name)
	case isDefinition(id):
		return mention("of", group)
	}
	return 0
}

// Within reports whether the manifest's object is in a Namespace, or of a CustomResourceDefinition.
func (m *Manifest) Within(id object.ID) bool {
	resource := m.Ref.Resource
	if resource == "" {
		resource = guessResource(m.Kind.Kind)
	}
	return isNamespace(id) && m.Ref.Namespace == id.Name || isDefinition(id) && resource+"."+m.Kind.Group == id.Name
}

func isNamespace(id object.ID) bool { return id.Group == "" && id.Resource == "namespaces" }

func isDefinition(id object.ID) bool {
	return id.Group == "apiextensions.k8s.io" && id.Resource == "customresourcedefinitions"
}

func mention(parts ...string) object.Hash { return object.HashOf([]byte(strings.Join(parts, "/"))) }
