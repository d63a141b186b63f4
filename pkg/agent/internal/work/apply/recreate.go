package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// carryingManager owns others' labels and annotations after a recreate, so that they are not taken for a work's.
const carryingManager = "klusterlet-recreate"

// deletionLag is how long to wait for an object to go, and for a quota to notice: about ten seconds.
// After that, the next reconcile creates it like any that is missing.
var deletionLag = wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.5, Steps: 12}

var errTerminating = errors.New("an immutable field has changed, and the old object is terminating")

var overQuota = regexp.MustCompile(`exceeded quota: .*, requested: (.*), used: (.*), limited: (.*)$`)

// explain tells a change that the server refuses from a manifest that it would refuse anyway.
func (a Applier) explain(ctx context.Context, m *manifest.Manifest, live *object.Object, history desired.History, refusal error) error {
	if m.ServerSide() && apierrors.HasStatusCause(refusal, metav1.CauseTypeTypeInvalid) && strings.Contains(refusal.Error(), `"null"`) {
		// A server-side apply that takes the last field out of a map can leave a null. To recreate the object for that would be dire.
		return fmt.Errorf("%w; if the manifest has dropped that field, give it a value again", refusal)
	}
	if err := a.tryCreate(ctx, m, live); apierrors.IsInvalid(err) || err != nil && object.Transient(err) {
		return err
	}
	u, err := desired.NewUpdate(m, live, history)
	if err != nil {
		return err
	}
	return &plan.ImmutableError{Manifest: m, Refusal: refusal, Filled: len(u.Filled) > 0, TakesClaims: desired.TakesClaims(live)}
}

// tryCreate asks, by a dry run, whether the object could be created once live is gone.
func (a Applier) tryCreate(ctx context.Context, m *manifest.Manifest, live *object.Object) error {
	body, err := desired.ForTrial(m, live)
	if err != nil {
		return err
	}
	a.dryRun = true
	_, err = a.create(ctx, m, body)
	// The server validates, then counts the quota, and only then looks for the name.
	if apierrors.IsAlreadyExists(err) || quotaJustFull(err, m.Ref) {
		return nil
	}
	return err
}

// quotaJustFull reports a refusal by a quota on the number of such objects, in which one fewer makes room.
func quotaJustFull(err error, ref object.Ref) bool {
	if !apierrors.IsForbidden(err) {
		return false
	}
	quota := overQuota.FindStringSubmatch(err.Error())
	counts := regexp.MustCompile(`^((count/)?` + regexp.QuoteMeta(ref.GroupResource().String()) + `=1,?)+$`)
	return quota != nil && counts.MatchString(quota[1]) && quota[2] == quota[3]
}

// recreate replaces an object whose immutable fields must change.
func (a Applier) recreate(ctx context.Context, m *manifest.Manifest, live *object.Object, history desired.History) (*object.Object, error) {
	others, err := desired.OthersKeys(m, live, history)
	if err != nil {
		return nil, err
	}
	if err := a.tryCreate(ctx, m, live); err != nil {
		return nil, fmt.Errorf("an immutable field has changed, but the object could not be created again: %w", err)
	}
	if live.GetDeletionTimestamp() != nil {
		return nil, stillTerminating(live)
	}
	terminating, err := a.Delete(ctx, m.Ref, live.GetUID(), live.GetResourceVersion())
	if err != nil {
		return nil, err
	}
	if a.Client.DryRun {
		// The name is still taken.
		return desired.ForCreate(m, a.Owner.Set(nil, m.Owned))
	}

	var created *object.Object
	lagging := func(err error) bool { return errors.Is(err, errTerminating) || quotaJustFull(err, m.Ref) }
	err = retry.OnError(deletionLag, lagging, func() (err error) {
		if terminating != nil {
			if terminating, err = a.Get(ctx, m.Ref); err != nil || terminating != nil {
				return cmp.Or(err, stillTerminating(live))
			}
		}
		created, err = a.write(ctx, plan.Action{Verb: plan.Create}, m, nil, history)
		return err
	})
	if err != nil {
		return nil, err
	}
	owners := a.Owner.Set(live.GetOwnerReferences(), m.Owned)
	if others.Empty() && object.SameOwners(owners, created) {
		return created, nil
	}
	// No resource version: a controller may have written to the new object already.
	patch := jsonclient.MetadataPatch{UID: created.GetUID(), OwnerReferences: &owners, Labels: others.Labels, Annotations: others.Annotations}
	data, err := a.Client.Patch(ctx, m.Ref, jsonclient.Patch{Metadata: patch}, jsonclient.WriteOptions{FieldManager: carryingManager})
	return reply(m.Ref, data, err)
}

func stillTerminating(live *object.Object) error {
	return fmt.Errorf("%w, with the finalizers %q", errTerminating, live.GetFinalizers())
}
