package plan

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/klusterlet/pkg/internal/work/object"
)

func TestAfterRefusal(t *testing.T) {
	refusal := apierrors.NewInvalid(schema.GroupKind{}, "a", field.ErrorList{field.Invalid(field.NewPath("type"), "", "field is immutable")})
	byWebhook := fmt.Errorf("admission webhook denied the request: %w", refusal)
	const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: ns}}`
	conflict := apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("changed"))
	update := Action{Verb: Update, Reason: ManifestChanged}
	for name, c := range map[string]struct {
		manifest, owner      string
		immutable, annotated bool
		err                  error
		want                 Verb
	}{
		"a Secret is made anew":                 {secret, "hub-app", true, false, refusal, Recreate},
		"but not to get round admission":        {secret, "hub-app", true, false, byWebhook, Fail},
		"a ConfigMap is not":                    {configMap, "hub-app", true, false, refusal, Fail},
		"unless the work allows it":             {configMap, "hub-app", true, true, refusal, Recreate},
		"and only for an immutable field":       {configMap, "hub-app", false, true, refusal, Fail},
		"a claim never is":                      {claim, "hub-app", true, true, refusal, Fail},
		"another work's object is inherited":    {configMap, "hub-other", false, false, errInvalid, Adopt},
		"but not in a race, which starts again": {configMap, "hub-other", false, false, conflict, Fail},
	} {
		in, err := settled(t, c.manifest, ""), c.err
		in.Manifest.Recreate = c.annotated
		ownedBy(in.Live.Object, c.owner)
		if c.immutable {
			err = &ImmutableError{Manifest: in.Manifest, Refusal: err}
		}
		if got := AfterRefusal(in, update, err); got.Verb != c.want || errors.Is(got.Err, err) == (c.want == Recreate) {
			t.Errorf("%s: got %s with %v", name, got.Verb, got.Err)
		}
	}
}

func TestForcesOnlyAConflictWithItsOwnUpdates(t *testing.T) {
	const ownUpdate, ownApply, rival = `conflict with "work-agent" using v1`, `conflict with "work-agent-red"`, `conflict with "rival" using v1`
	for name, c := range map[string]struct {
		conflicts []string
		forced    bool
		want      Verb
	}{
		"from before the strategy changed": {[]string{ownUpdate, ownUpdate}, false, Repair},
		"but only once":                    {[]string{ownUpdate}, true, Fail},
		"not beside someone else's":        {[]string{ownUpdate, rival}, false, Fail},
		"nor with another work's apply":    {[]string{ownApply}, false, Fail},
	} {
		var causes []metav1.StatusCause
		for _, message := range c.conflicts {
			causes = append(causes, metav1.StatusCause{Type: metav1.CauseTypeFieldManagerConflict, Message: message})
		}
		err := fmt.Errorf("wrapped: %w", apierrors.NewApplyConflict(causes, "conflict"))
		got := AfterRefusal(settled(t, configMap, strategy("{type: ServerSideApply}")), Action{Verb: Repair, Reason: Edited, Force: c.forced}, err)
		if got.Verb != c.want || got.Reason != Edited || got.Force != (c.want == Repair) || errors.Is(got.Err, err) != (c.want == Fail) {
			t.Errorf("%s: got %s for %s, force %t, with %v", name, got.Verb, got.Reason, got.Force, got.Err)
		}
	}
}

func TestAfterWrite(t *testing.T) {
	serverSide := strategy("{type: ServerSideApply}")
	own, other := ours.Set(nil, true), owner("hub-other").Set(nil, true)
	earlier := object.Owner{Name: ours.Name, UID: "earlier"}.Set(nil, true)
	for name, c := range map[string]struct {
		spec         string
		left, owners []metav1.OwnerReference
		want         Verb
	}{
		"an apply left the right owners":   {serverSide, slices.Concat(other, own), nil, None},
		"it left one of an earlier life":   {serverSide, slices.Concat(earlier, own), own, Adopt},
		"it left the owner of an orphan":   {serverSide + ", " + orphanAll, slices.Concat(other, own), other, Orphan},
		"a server dropped an update's own": {"", nil, nil, None},
	} {
		in := settled(t, configMap, c.spec)
		in.Live.Object.SetOwnerReferences(c.left)
		got := AfterWrite(in, Action{Verb: Update, Reason: ManifestChanged})
		if got.Verb != c.want || !slices.Equal(got.Owners, c.owners) || !got.State.Applied(in.Manifest) {
			t.Errorf("%s: got %s with owners %v", name, got.Verb, got.Owners)
		}
	}
}
