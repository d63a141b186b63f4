package plan

import (
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// Interest is what a manifest has to do with an object that a work no longer wants. Of several, the
// greatest counts.
type Interest int

// The interests.
const (
	NoInterest Interest = iota
	// Observes is for a ReadOnly manifest.
	Observes
	// Orphans and Owns are for a manifest that has had its turn, whether or not it could be applied.
	Orphans
	Owns
	// Pending is for a manifest that has yet to be applied.
	Pending
)

// Candidate is a manifest that may name an object.
type Candidate struct {
	// Manifest has no resource if its kind is not known to be served.
	Manifest *manifest.Manifest
	Work     *workv1.ManifestWork
	// Attempted is true once it has had its turn, and is not being retried.
	Attempted bool
	// SameUID is true if its work lists an object with the same UID for it.
	SameUID bool
}

// InterestIn returns what the manifest has to do with an object. Another API group may serve the same
// object, which only the UID can tell.
func (c Candidate) InterestIn(id object.ID) Interest {
	m, config := c.Manifest, c.Manifest.Config
	switch {
	case m.Ref.ID() == id, c.SameUID:
	case !m.MayMean(id), m.Ref.Resource != "" && (c.Attempted || m.Ref.Resource != id.Resource):
		return NoInterest
	default:
		config = manifest.ConfigFor(&c.Work.Spec, id)
	}
	switch {
	case !c.Attempted:
		return Pending
	case config.ReadOnly():
		return Observes
	case config.Owned:
		return Owns
	}
	return Orphans
}
