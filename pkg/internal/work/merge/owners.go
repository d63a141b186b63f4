package merge

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Party is who set a value, by the object's managedFields.
type Party int

// The parties, in rising order of their claim to a value that several own.
const (
	// Server stands for allocation and admission, for which no manager is recorded.
	Server Party = iota
	// Agent is any work agent. The server records its defaults as the writer's.
	Agent
	// Author delivered the object before the work did.
	Author
	// Person is kubectl or a web console.
	Person
	// Program is any other manager.
	Program
	// Controller writes the object's status, or set the value through a subresource.
	Controller
	parties
)

// Owners says who owns one value of an object, and the values beneath it.
type Owners struct {
	Party Party
	// InAtomic is true of a part of a value that is owned as one piece.
	InAtomic bool
	// granular is true of a map that is never owned as one piece, though it is recorded so while empty.
	granular bool
	members  [parties]bool
	beneath  [parties]*fieldpath.Set
}

// OwnersOf sorts an object's field managers into parties. A manager is an Author if it owns a path
// for which authored is true. That may be nil.
func OwnersOf(managed []metav1.ManagedFieldsEntry, authored func(Path) bool) Owners {
	var o Owners
	for _, entry := range managed {
		fields := fieldsOf(entry)
		writesStatus := func(e metav1.ManagedFieldsEntry) bool { return e.Manager == entry.Manager && e.Subresource == "status" }
		// These are the names that kubectl gives itself, and that the server gives a browser.
		person := strings.HasPrefix(entry.Manager, "kubectl") || entry.Manager == "Mozilla"
		p := Program
		switch {
		case IsAgent(entry.Manager):
			p = Agent
		case entry.Subresource != "", !person && slices.ContainsFunc(managed, writesStatus):
			p = Controller
		case authored != nil && slices.ContainsFunc(slices.Collect(pathsIn(fields)), authored):
			p = Author
		case person:
			p = Person
		}
		if o.beneath[p] != nil {
			fields = fields.Union(o.beneath[p])
		}
		o.beneath[p] = fields
	}
	return o
}

// Owned reports whether one of some managers owns one of some paths. Subresources do not count.
func Owned(managed []metav1.ManagedFieldsEntry, approves func(manager string) bool, matches func(Path) bool) bool {
	return slices.ContainsFunc(managed, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && approves(entry.Manager) && slices.ContainsFunc(slices.Collect(pathsIn(fieldsOf(entry))), matches)
	})
}

// IsAgent reports whether a field manager is a work agent's.
func IsAgent(manager string) bool { return strings.HasPrefix(manager, workv1.DefaultFieldManager) }

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := fieldpath.NewSet()
	if entry.FieldsV1 != nil {
		// The server has validated the format. What fails to parse counts as not owned.
		data, _ := entry.FieldsV1.MarshalJSON()
		_ = fields.FromJSON(bytes.NewReader(data))
	}
	return fields
}

// whole reports whether nothing beneath the value has an owner of its own.
func (o Owners) whole() bool { return o.beneath == [parties]*fieldpath.Set{} }

// Field returns the owners of a map's field.
func (o Owners) Field(name string) Owners {
	if o.granular && o.whole() {
		return Owners{}
	}
	child := o.step(fieldpath.FieldNameElement(name))
	child.granular = !child.InAtomic && (name == "resources" || name == "securityContext" || name == "metadata")
	return child
}

func (o Owners) step(element fieldpath.PathElement) (child Owners) {
	if o.whole() {
		return Owners{Party: o.Party, InAtomic: o.Party != Server}
	}
	for p, set := range o.beneath {
		if set == nil {
			continue
		}
		if set.Members.Has(element) {
			child.Party, child.members[p] = Party(p), true
		}
		child.beneath[p], _ = set.Children.Get(element)
	}
	return child
}

// list returns the fields that identify a list's entries. A list that has none counts as one piece,
// whose owners are returned too.
func (o Owners) list() (keys []string, owners Owners) {
	highest := o.Party
	for p, set := range o.beneath {
		if set == nil {
			continue
		}
		highest = max(highest, Party(p))
		for _, element := range slices.AppendSeq(slices.Collect(set.Members.All()), set.Children.All()) {
			if element.Key != nil {
				for _, field := range *element.Key {
					keys = append(keys, field.Name)
				}
			}
		}
	}
	if keys == nil {
		return nil, Owners{Party: highest, InAtomic: o.InAtomic}
	}
	slices.Sort(keys)
	return slices.Compact(keys), o
}

// has reports whether a party owns the value, or some of it.
func (o Owners) has(p Party) bool { return o.members[p] || o.beneath[p] != nil }
