package desired

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/work/merge"
)

// restartedAt is set by kubectl rollout restart. Undoing that would restart the pods once more.
const restartedAt = "spec.template.metadata.annotations.kubectl.kubernetes.io/restartedAt"

// keeps decides on a live value that no manifest has, or that stands in place of an unchanged one.
func (u *Update) keeps(v merge.Value) bool {
	if keep, settled := u.settled[v.Path.String()]; settled {
		return keep
	}
	path := merge.Dotted(v.Path)
	var filled bool
	switch {
	case !merge.Empty(v.Wanted):
		return u.yields(v, path)
	case v.Wanted != nil && u.kind.emptyDemands.cover(path):
		return false
	case v.Party == merge.Agent:
		presumedDefault := v.Wanted == nil && u.trustsAgent
		return presumedDefault || u.fixedAtCreation(path)
	case u.shippedEmpty() && (prefixes{"data", "binaryData"}).cover(path):
		// Often no owner is recorded: none is of stringData's values, nor in an object that was made without a field.
		filled = true
	case v.Party == merge.Server:
		return u.keepsServers(v, path)
	default:
		filled = u.filledIn(v, path)
	}
	if filled {
		u.Filled = append(u.Filled, v.Path)
	}
	return filled
}

// yields reports whether a value that the manifest asks for gives way to the live one.
func (u *Update) yields(v merge.Value, path string) bool {
	if isCABundle(path) {
		return v.Party >= merge.Program
	}
	return v.Party <= merge.Agent && u.fixedAtCreation(path)
}

// fixedAtCreation reports whether a value is as admission left it when it was made from this very
// manifest, and can never change.
func (u *Update) fixedAtCreation(path string) bool {
	return u.live.GetKind() == "Pod" && u.kind.sealed && !u.adopts && !strings.HasSuffix(path, ".image") && path != "spec.activeDeadlineSeconds"
}

func (u *Update) keepsServers(v merge.Value, path string) bool {
	switch {
	case u.repair, u.kind.sealed, len(u.live.GetManagedFields()) == 0 && u.kind.delegated.cover(path):
		return true
	case u.kind.allocated.cover(path):
		return path == nodePort && keepsNodePort(u.want, merge.At(u.live.Object, v.Path))
	}
	u.Added = append(u.Added, v.Path)
	return false
}

// filledIn reports whether someone else's value is left to them.
func (u *Update) filledIn(v merge.Value, path string) bool {
	k := u.kind
	switch {
	case v.Party == merge.Controller, k.bound.cover(path):
		return true
	case v.Party == merge.Author:
		return false
	case k.delegated.cover(path), isCABundle(path), path == restartedAt:
		return true
	}
	inTemplate := strings.Contains(path, ".metadata.labels") || strings.Contains(path, ".metadata.annotations")
	return v.Party == merge.Program && (k.open.cover(path) || inTemplate || v.Wanted == "")
}

// shippedEmpty reports whether the manifest is that of a Secret or ConfigMap for others to fill.
func (u *Update) shippedEmpty() bool {
	kind := u.want.GroupVersionKind().GroupKind().String()
	return (kind == "Secret" || kind == "ConfigMap") && merge.Empty(u.want.Object["data"]) && merge.Empty(u.want.Object["binaryData"])
}

// keepClusterChoice lets the cluster's value of a label or annotation stand, until the manifest's changes.
// On adoption it has changed, if the value is from whoever delivered the object before.
func (u *Update) keepClusterChoice() {
	path := u.kind.clusterChoice
	if path == nil {
		return
	}
	chosen := !u.adopts || u.owners.Field(path[0]).Field(path[1]).Field(path[2]).Party >= merge.Person
	if value := valueAt(u.live, path...); value != nil && chosen && valueAt(u.last, path...) == valueAt(u.want, path...) {
		_ = unstructured.SetNestedField(u.Body.Object, value, path...) // Both steps are maps of our own.
	}
}
