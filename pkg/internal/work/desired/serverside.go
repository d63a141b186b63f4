package desired

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// prepared is a manifest made ready for server-side apply.
type prepared struct {
	ignored []workv1.IgnoreField
	// full creates the object. reduced, without the fields ignored OnSpokePresent, updates it.
	full, reduced *object.Object
	// hash is empty unless fields are ignored.
	hash string
}

func prepareApply(m *manifest.Manifest) (*prepared, error) {
	full, err := decoded(m)
	if err != nil {
		return nil, err
	}
	dropNullTimestamps(full.Object)
	p := &prepared{full: full, reduced: full, ignored: m.ApplyConfig().IgnoreFields}
	if len(p.ignored) > 0 {
		p.reduced = &object.Object{}
		if p.reduced.Object, err = ignore.Remove(full.Object, p.ignored, workv1.IgnoreFieldsConditionOnSpokePresent); err != nil {
			return nil, err
		}
		hashed := ignore.Hashed(full.Object, p.ignored)
		if hashed == nil {
			hashed = p.reduced.Object
		}
		p.hash = configHash(hashed)
		annotate(p.full, workv1.ManifestConfigSpecHashAnnotationKey, p.hash)
		annotate(p.reduced, workv1.ManifestConfigSpecHashAnnotationKey, p.hash)
	}
	dropServerMetadata(p.full, m)
	dropServerMetadata(p.reduced, m)
	return p, nil
}

// configHash is the reference implementation's: any other would apply again at a takeover.
func configHash(obj map[string]any) string {
	return fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, "&{%v}", obj)))
}

func dropNullTimestamps(fields map[string]any) {
	if metadata, ok := fields["metadata"].(map[string]any); ok && metadata["creationTimestamp"] == nil {
		delete(metadata, "creationTimestamp")
	}
	for _, value := range fields {
		children, isList := value.([]any)
		if !isList {
			children = []any{value}
		}
		for _, child := range children {
			if child, ok := child.(map[string]any); ok {
				dropNullTimestamps(child)
			}
		}
	}
}

// body is what to apply to live, which may be nil. OnSpokeChange ignores the fields of both conditions.
func (p *prepared) body(live *object.Object, ignored workv1.IgnoreFieldsCondition) (*object.Object, error) {
	if live == nil {
		return p.full, nil
	}
	reduced := p.reduced.Object
	if ignored == workv1.IgnoreFieldsConditionOnSpokeChange {
		var err error
		if reduced, err = ignore.Remove(reduced, p.ignored, ignored); err != nil {
			return nil, err
		}
	}
	body := &object.Object{Object: merge.Graft(p.full.Object, reduced, live.Object, merge.OwnersOf(live.GetManagedFields(), nil))}
	body.SetResourceVersion(live.GetResourceVersion())
	return body, nil
}

// createOnlyResourceVersion makes a server-side apply fail with a conflict if the object exists. No object has
// this version, which is that of an empty etcd, and the server ignores the precondition when it creates one.
const createOnlyResourceVersion = "1"

// ForApply returns the body of a server-side apply to live, which may be nil.
//
// It has the owner in it, so that no crash can leave a new object without one. Works share a field
// manager, so the references of other works must be repeated, or they would be removed.
func ForApply(m *manifest.Manifest, live *object.Object, owner object.Owner, ignored workv1.IgnoreFieldsCondition) (*object.Object, error) {
	p, err := prepareApply(m)
	if err != nil {
		return nil, err
	}
	body, err := p.body(live, ignored)
	if err != nil {
		return nil, err
	}
	if m.IsSecret() && len(p.ignored) == 0 {
		ownStringData(body, live)
	}
	if live == nil && m.ExpectedOwner != nil {
		body.SetResourceVersion(createOnlyResourceVersion)
	}
	references := slices.DeleteFunc(body.GetOwnerReferences(), object.IsWork)
	if live != nil {
		if isService(m) && ownerOfSpec(live, familyPolicy) == merge.Agent {
			defaultFamilyPolicy(body, live)
		}
		notWork := func(r metav1.OwnerReference) bool { return !object.IsWork(r) }
		references = append(references, slices.DeleteFunc(live.GetOwnerReferences(), notWork)...)
	}
	body.SetOwnerReferences(owner.Set(references, m.Owned))
	return body, nil
}

// ownStringData moves stringData into data, since the server records no owner for what it converts,
// and so would never remove a dropped key. A key that another manager owns would conflict, and is left.
func ownStringData(body, live *object.Object) {
	var owners merge.Owners
	if live != nil {
		owners = merge.OwnersOf(live.GetManagedFields(), nil).Field("data")
	}
	texts, _ := body.Object["stringData"].(map[string]any)
	for key, value := range texts {
		if text, _ := value.(string); owners.Field(key).Party <= merge.Agent {
			if unstructured.SetNestedField(body.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) == nil {
				delete(texts, key)
			}
		}
	}
	if len(texts) == 0 {
		delete(body.Object, "stringData")
	}
}

// Delivered reports whether the strategy has nothing to deliver to an existing object.
func Delivered(m *manifest.Manifest, live *object.Object) (bool, error) {
	if !m.ServerSide() {
		return m.Strategy.Type == workv1.UpdateStrategyTypeCreateOnly, nil
	}
	p, err := prepareApply(m)
	return err == nil && p.hash != "" && p.hash == live.GetAnnotations()[workv1.ManifestConfigSpecHashAnnotationKey], err
}
