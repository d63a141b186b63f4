package reconcile

import (
	"fmt"
	"iter"

	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/agent/internal/work/appliedwork"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// otherWorks answers what the hub's works want of an object. It makes no request.
type otherWorks struct {
	env *environment
	// except is a work to leave out, if any.
	except string
}

// candidates yields the manifests with a mention for which match is true, bound if their kind is known.
func (o otherWorks) candidates(mention object.Hash, match func(*manifest.Manifest) bool) iter.Seq[plan.Candidate] {
	return func(yield func(plan.Candidate) bool) {
		for found := range o.env.works.Mentioning(mention, o.except) {
			expectedOwners := o.env.getExpectedOwners(found.Work)
			for _, m := range manifest.Parse(&found.Work.Spec) {
				if m.Err != nil || !match(m) {
					continue
				}
				if resource, known := o.env.cluster.Kinds.Known(m.Kind); known {
					m.Bind(resource.GroupVersionResource, resource.Namespaced, found.Work)
					m.BindExpectedOwner(expectedOwners)
				}
				if !yield(plan.Candidate{Manifest: m, Work: found.Work, Attempted: found.Attempted(m.Ordinal)}) {
					return
				}
			}
		}
	}
}

func (o otherWorks) naming(id object.ID) iter.Seq[plan.Candidate] {
	return o.candidates(manifest.NameMention(id), func(m *manifest.Manifest) bool {
		return m.Ref.Name == id.Name && (id.Namespace == "" || m.Ref.Namespace == id.Namespace)
	})
}

// manifestsFor yields the manifests that write to an object, or will.
func (o otherWorks) manifestsFor(id object.ID) iter.Seq[*manifest.Manifest] {
	return func(yield func(*manifest.Manifest) bool) {
		for c := range o.naming(id) {
			c.Attempted = true
			if c.InterestIn(id) > plan.Observes && !yield(c.Manifest) {
				return
			}
		}
	}
}

// interestIn returns the greatest interest in an object, and the AppliedManifestWork of the work that has it.
// live is the object, or nil if it has not been read.
func (o otherWorks) interestIn(id object.ID, uid types.UID, live *object.Object) (greatest plan.Interest, heir object.Owner) {
	for c := range o.naming(id) {
		applied := o.appliedWork(c.Work.Name)
		c.SameUID = uid != "" && applied.Inventory.Entries[c.Manifest.Ref.ID()].UID == uid
		interest, mayInherit := plan.RestrictInterest(c.InterestIn(id), o.env.findCandidateOwner(c, id), live)
		if interest > greatest {
			greatest, heir = interest, object.Owner{}
			if mayInherit {
				heir = applied.Owner()
			}
		}
		if greatest >= plan.Owns && heir.Name != "" {
			break
		}
	}
	return greatest, heir
}

// neededBy describes a wanted object that is in a Namespace, or of a CustomResourceDefinition.
func (o otherWorks) neededBy(id object.ID) string {
	for c := range o.candidates(manifest.ContentsMention(id), func(*manifest.Manifest) bool { return true }) {
		if m := c.Manifest; m.Within(id) && !m.ReadOnly() {
			return fmt.Sprintf("%s %s of work %s", m.Kind.Kind, m.Ref.Name, c.Work.Name)
		}
	}
	return ""
}

func (o otherWorks) appliedWork(work string) *appliedwork.AppliedWork {
	// One that cannot be unpacked counts as missing. Its own reconcile reports that.
	applied, _ := o.env.cluster.AppliedWorks.Open(o.env.agent.AppliedName(work), o.env.agent)
	return applied
}
