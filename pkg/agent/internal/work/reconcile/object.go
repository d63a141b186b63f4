package reconcile

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// objectReconciler is one reconcile of one manifest's object.
type objectReconciler struct {
	scope        *scope
	manifest     *manifest.Manifest
	tracked      *trackedObject
	entry        status.Entry
	workComplete bool

	live plan.Live
	// readErr is why the object's state is not known.
	readErr error
	wrote   bool
	// attempted is true once the manifest has been written or rejected.
	attempted bool
}

func (o *objectReconciler) reconcile(ctx context.Context, trigger plan.Trigger) {
	s, m, state := o.scope, o.manifest, &o.tracked.state
	unlock := s.env.cluster.locks.Lock(m.Ref.ID())
	defer unlock()

	o.takeEvent(ctx)
	last, err := o.converge(ctx)
	klog.FromContext(ctx).V(4).Info("Reconciled a manifest", "object", m.Ref.String(), "trigger", trigger, "action", last.Verb, "reason", last.Reason)
	state.Reconciled(m)
	switch {
	case o.readErr != nil:
		state.FailRead(m, o.readErr, s.repairPolicy(), time.Now(), rand.Float64())
		o.reportFailure(ctx)
		o.entry.Unreadable(o.readErr)
		return
	case err != nil && last.Verb == plan.DryRun:
		// The difference may be no more than a default, so the manifest stands applied.
		state.FailRead(m, err, s.repairPolicy(), time.Now(), rand.Float64())
	case err != nil:
		state.Fail(m, err, s.repairPolicy(), time.Now(), rand.Float64())
		o.reportFailure(ctx)
	case last.Reason != plan.RetryNotDue:
		state.Failure = nil
		s.memory.failures.Clear(m.Ref.String())
	}

	o.tracked.see(o.live.Object, o.live.Owner)
	o.observe(ctx, o.live.Object)
	if o.live.Object != nil {
		o.tracked.noteOutline(m, o.live.Object, o.live.Owner)
	}
}

// converge asks the planner and carries out its answer, until that is final. It starts over when
// the object was not as the decision took it to be.
func (o *objectReconciler) converge(ctx context.Context) (action plan.Action, err error) {
	for races := 0; o.readErr == nil; {
		action = plan.ForManifest(o.input())
		err = o.carryOut(ctx, action)
		o.attempted = o.attempted || action.Applies() || action.Verb == plan.Fail
		if err == nil {
			if action.Final() {
				break
			}
			continue
		}

		raced, unread := object.Raced(err, o.manifest.Ref), !o.live.Read
		if raced || unread {
			o.read(ctx)
		}
		wronglyMissing := unread && o.live.Object != nil && plan.Classify(err) != plan.Transient
		if !raced && !wronglyMissing {
			break
		}
		races++
		if races == maxRaces {
			return action, errors.Join(plan.ErrBusy, err)
		}
	}
	return action, err
}

func (o *objectReconciler) input() plan.Input {
	return plan.Input{
		Manifest: o.manifest, State: o.tracked.state, Live: o.live, Permissions: o.tracked.permissions(),
		Complete: o.entry.IsComplete(), WorkComplete: o.workComplete, FromCopy: o.scope.fromCopy(), Policy: o.scope.repairPolicy(), Now: time.Now(),
	}
}

func (o *objectReconciler) carryOut(ctx context.Context, action plan.Action) error {
	m, applier, live := o.manifest, o.scope.applier(), o.live.Object
	o.tracked.state = action.State
	o.recordEvents(ctx, action.Events...)
	switch action.Verb {
	case plan.None:
		o.explain(ctx, action)
	case plan.Fail:
		return action.Err
	case plan.Read:
		o.read(ctx)
	case plan.DryRun:
		repaired, err := applier.TryRepair(ctx, m, live)
		if err != nil {
			return err
		}
		o.tracked.state.SeeDryRun(action.Difference, desired.Edits(m, live, repaired, action.Difference))
	case plan.Adopt, plan.Orphan:
		written, err := applier.SetOwners(ctx, m.Ref, live, action.Owners, desired.Keys{Annotations: action.Annotations})
		if err != nil {
			return errors.Join(action.Err, err)
		}
		o.live.Object, o.live.OwnersWritten = written, true
		return action.Err
	case plan.Create, plan.Update, plan.Repair, plan.Recreate:
		if err := o.write(ctx, action); err != nil {
			return o.carryOut(ctx, plan.AfterRefusal(o.input(), action, err))
		}
	}
	return nil
}

func (o *objectReconciler) write(ctx context.Context, action plan.Action) (err error) {
	var history desired.History
	if action.Verb == plan.Update || action.Verb == plan.Recreate {
		if history, err = o.scope.historyFor(ctx, o.manifest, o.live, o.tracked.state.Entry.ManifestHash != 0); err != nil {
			return err
		}
	}
	written, err := o.scope.applier().Write(ctx, action, o.manifest, o.live.Object, history)
	if err != nil {
		return err
	}
	o.live.Object, o.live.Read, o.live.OwnersWritten, o.wrote = written, true, false, true
	// The manifest counts as applied only after this, so that a failure here is retried.
	if err := o.carryOut(ctx, plan.AfterWrite(o.input(), action)); err != nil {
		return err
	}
	o.tracked.state = plan.Written(o.input(), action.Reason)
	countRepair(action.Reason)
	if action.Reason == plan.Deleted {
		o.recordEvents(ctx, plan.Event{Type: corev1.EventTypeNormal, Reason: "ObjectRestored", Message: "It was deleted, and has been created again"})
	}
	if action.Verb == plan.Recreate {
		o.recordEvents(ctx, plan.Event{Type: corev1.EventTypeNormal, Reason: "ObjectRecreated", Message: "An immutable field changed, so it has been deleted and created again"})
	}
	return nil
}

// explain says why nothing is done, where users would wonder.
func (o *objectReconciler) explain(ctx context.Context, action plan.Action) {
	switch name := o.manifest.Ref.String(); action.Reason {
	case plan.AlreadyRan:
		o.entry.Vanished(action.State.Entry.Complete)
	case plan.NewerThanCopy:
		o.recordEvents(ctx, plan.Event{
			Type: corev1.EventTypeWarning, Reason: reasonCopyUnusable,
			Message: "A work agent has given it other content than the stored copy has, so it is left as it is until the hub is back",
		})
	case plan.BadSelector:
		o.scope.memory.failures.Error(ctx, "edits of "+name, action.Err, "Not repairing edits", "object", name)
	}
}

// takeEvent saves a read, if the watch has brought the object.
func (o *objectReconciler) takeEvent(ctx context.Context) {
	event := o.tracked.takeEvent()
	if event == nil || event.JSON == nil {
		return
	}
	var live *object.Object
	live, o.readErr = object.Decode(event.JSON)
	o.see(ctx, live)
	if event.Gone() && live != nil {
		// Its last state may be the only sign that it finished.
		o.observe(ctx, live)
		o.live.Object, o.live.JustDeleted = nil, true
	}
}

func (o *objectReconciler) read(ctx context.Context) {
	var live *object.Object
	live, o.readErr = o.scope.applier().Get(ctx, o.manifest.Ref)
	o.see(ctx, live)
}

func (o *objectReconciler) see(ctx context.Context, live *object.Object) {
	o.live.Object, o.live.Read, o.live.OwnersWritten = live, true, false
	if live == nil {
		return
	}
	o.tracked.see(live, o.live.Owner)
	o.recordEvents(ctx, o.tracked.state.SeePause(live)...)
	if o.entry.IsComplete() {
		o.observe(ctx, live) // The rule may have changed its mind.
	}
}

func (o *objectReconciler) observe(ctx context.Context, live *object.Object) {
	hidden := o.tracked.permissions().Read
	before := o.entry.ManifestCondition
	if o.manifest.Watched {
		before = before.DeepCopy()
	}
	o.entry.Observe(ctx, o.manifest, live, hidden, o.scope.env.options.Feedback)
	if o.manifest.Watched && !equality.Semantic.DeepEqual(before, o.entry.ManifestCondition) {
		o.scope.memory.status.prompt = true
	}
	if live != nil && o.tracked.state.Outdated(o.manifest, o.workComplete) {
		o.entry.Outdated()
	}
	if live != nil && hidden == nil {
		o.tracked.state.Entry.Complete = o.entry.IsComplete()
	}
}

func (o *objectReconciler) reportFailure(ctx context.Context) {
	failure := o.tracked.state.Failure
	if apierrors.IsNotFound(failure.Err) {
		// The resource may be gone, or be served in another way than it was.
		o.scope.env.cluster.Kinds.Refresh(ctx, o.manifest.Kind.GroupVersion())
	}
	if failure.Unapplied {
		o.scope.noteFailure(ctx, o.manifest, failure.Err)
	}
}

func (o *objectReconciler) recordEvents(ctx context.Context, events ...plan.Event) {
	m := o.manifest
	for _, e := range events {
		e.Message = fmt.Sprintf("%s of work %s: %s", m.Ref, o.scope.work.Name, e.Message)
		o.scope.env.recordEvent(ctx, &corev1.ObjectReference{
			APIVersion: m.Kind.GroupVersion().String(), Kind: m.Kind.Kind, Namespace: m.Ref.Namespace, Name: m.Ref.Name, UID: o.tracked.state.Entry.UID,
		}, e)
	}
}
