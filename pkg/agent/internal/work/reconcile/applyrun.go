package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/executor"
	"example.com/klusterlet/pkg/agent/internal/work/status"
	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
	"example.com/klusterlet/pkg/internal/work/rules"
)

// applyRun goes through a work's manifests in order, and builds the status that results.
type applyRun struct {
	scope     *scope
	manifests []*manifest.Manifest
	resolver  resolver
	reviewer  *executor.Reviewer
	// edited is true if the spec is not the one last applied.
	edited bool
	// workComplete forbids changes, and withheld is true if that kept one from being applied.
	workComplete, withheld bool

	entries []workv1.ManifestCondition
	// retrying are the ordinals of the manifests that failed for a reason that may pass.
	retrying []int
	// wroteDefinition is true once a CustomResourceDefinition has been written.
	wroteDefinition bool
	progress        progress
	telemetry       *applyTelemetry
}

func newApplyRun(ctx context.Context, s *scope, known *workv1.ManifestWorkStatus) *applyRun {
	cluster, options := s.env.cluster, s.env.options
	r := &applyRun{
		scope: s, manifests: manifest.Parse(&s.work.Spec), edited: s.specHash != s.memory.appliedSpec, workComplete: status.Complete(known.Conditions),
		reviewer: &executor.Reviewer{
			Client: cluster.Reviews, Executor: s.work.Spec.Executor, Cache: options.CacheReviews, RolesChanged: s.memory.rolesChanged, Began: time.Now(),
		},
	}
	r.progress = progress{last: time.Now()}
	r.resolver = resolver{
		mapper: cluster.Kinds, unserved: &s.memory.kinds, work: s.work, manifests: r.manifests,
		expectedOwners: s.env.getExpectedOwners(s.work), longestRetry: options.Repair.Delay,
	}
	r.resolver.resolve(ctx, r.edited)
	r.carry(known.ResourceStatus.Manifests)
	return r
}

func (r *applyRun) carry(previous []workv1.ManifestCondition) {
	metas := make([]workv1.ManifestResourceMeta, len(r.manifests))
	for i, m := range r.manifests {
		metas[i] = m.Meta()
	}
	r.entries = status.Carry(previous, metas)
}

func (r *applyRun) entry(m *manifest.Manifest) status.Entry {
	return status.Entry{ManifestCondition: &r.entries[m.Ordinal], Generation: r.scope.work.Generation}
}

// recordIntent lists the objects on the AppliedManifestWork, so that a crash cannot leak one.
func (r *applyRun) recordIntent(ctx context.Context) error {
	s := r.scope
	if err := s.takeOver(ctx); err != nil {
		return err
	}
	if s.appliedWork.Object == nil && len(s.predecessors) == 0 {
		s.copy = &workcopy.Stored{} // None outlives its AppliedManifestWork.
	}
	if err := s.appliedWork.RecordIntent(ctx, s.work, r.manifests, s.env.mark(s.specHash)); err != nil {
		return err
	}
	s.memory.binding.appliedWork, s.memory.tookOver = s.appliedWork.Owner().UID, true
	return nil
}

// apply goes through the manifests again if the work turns out to be no longer complete.
func (r *applyRun) apply(ctx context.Context) error {
	if err := r.applyAll(ctx); err != nil || !r.workComplete || status.Complete(r.conditions()) {
		return err
	}
	r.workComplete, r.withheld = false, false
	r.scope.memory.observeAll()
	return r.applyAll(ctx)
}

func (r *applyRun) applyAll(ctx context.Context) error {
	done := map[*manifest.Manifest]bool{}
	r.telemetry = startTelemetry(r)
	err := r.applyBound(ctx, done)
	if err == nil && r.wroteDefinition {
		r.wroteDefinition = false
		err = r.applyNewKinds(ctx, done)
	}
	if errors.Is(err, errReplaced) {
		return err
	}

	err = errors.Join(err, ctx.Err())
	for _, m := range r.manifests {
		switch {
		case m.Err != nil:
			r.reportUnbound(ctx, m)
		case m.Repeats == nil && !done[m]:
			r.entry(m).Applied(err)
		}
	}
	r.fillRepeats()
	r.telemetry.recordResult()
	return err
}

func (r *applyRun) fillRepeats() {
	for _, m := range r.manifests {
		if m.Err == nil && m.Repeats != nil {
			r.entry(m).Repeat(r.entry(m.Repeats))
		}
	}
}

func (r *applyRun) applyBound(ctx context.Context, done map[*manifest.Manifest]bool) error {
	line := slices.DeleteFunc(manifest.InApplyOrder(r.manifests), func(m *manifest.Manifest) bool { return m.Err != nil || m.Repeats != nil })
	all := line
	for ; len(line) > 0 && ctx.Err() == nil; line = line[1:] {
		if gone := r.takeGone(all, done); len(gone) > 0 {
			line = append(gone, line...)
		}
		m := line[0]
		if done[m] {
			continue
		}
		if r.scope.replaced() {
			return errReplaced
		}
		if !r.workComplete && r.progress.due() {
			r.fillRepeats()
			r.progress.report(ctx, r.scope, r.entries)
		}
		o, previousOutcome := r.objectFor(m), r.telemetry.getOutcome(m)
		_, attempted := r.reconcileIfTriggered(ctx, m, o)
		r.scheduleNext(ctx, m, o)
		r.reportApplied(m, o.state)
		r.telemetry.recordResource(m, o, previousOutcome, attempted)
		done[m] = true
	}
	return nil
}

// takeGone returns the manifests whose objects have been deleted, which go first: a pass can take minutes.
// One that has had its turn waits for the next pass, as its deletion may be this one's doing.
func (r *applyRun) takeGone(inOrder []*manifest.Manifest, done map[*manifest.Manifest]bool) (first []*manifest.Manifest) {
	gone, events := r.scope.pending.takeGone()
	for i := 0; i < len(inOrder) && len(gone) > 0; i++ {
		m, key := inOrder[i], watchKey{ref: inOrder[i].Ref}
		if !gone[m.Ref] || done[m] {
			continue
		}
		first = append(first, m)
		if e, found := events[key]; found {
			r.objectFor(m).handleEvent(e, r.scope.memory.binding.appliedWork)
		}
	}
	return first
}

// applyNewKinds applies the manifests whose kinds the work's own definitions bring.
func (r *applyRun) applyNewKinds(ctx context.Context, done map[*manifest.Manifest]bool) error {
	came := r.resolver.awaitKinds(ctx, slices.DeleteFunc(slices.Clone(r.manifests), func(m *manifest.Manifest) bool {
		return m.Ref.Collection() != definitions || !r.entry(m).IsApplied()
	}))
	if !came {
		return nil
	}
	r.carry(r.entries)
	if err := r.recordIntent(ctx); err != nil {
		return err
	}
	return r.applyBound(ctx, done)
}

func (r *applyRun) objectFor(m *manifest.Manifest) *trackedObject {
	s, id, entry := r.scope, m.Ref.ID(), r.entry(m)
	entry.KeepRules(func(t string) bool { return t == workv1.ConditionRuleInvalid || rules.Yields(m.Conditions, m.Kind, t) })
	if s.memory.objects[id] == nil {
		var earlier []inventory.Entry
		for _, predecessor := range s.predecessors {
			earlier = append(earlier, predecessor.Inventory.Entries[id])
		}
		listed := s.appliedWork.Inventory.Entries[id]
		leftOut := len(entry.Conditions) == 0 && status.Truncated(&s.work.Status)
		if (leftOut || s.fromCopy()) && listed.Complete && m.RunsOnce() {
			entry.RecallComplete()
		}
		reported := plan.Reported{Applied: entry.IsApplied() || leftOut && status.Applied(s.work) || s.takenInCopy(m), Complete: entry.IsComplete()}
		s.memory.objects[id] = &trackedObject{ref: m.Ref, state: plan.Recall(m, listed, earlier, reported)}
	}
	s.memory.objects[id].state.Entry.ExpectedOwner = m.ExpectedOwner
	return s.memory.objects[id]
}

// reconcileIfTriggered returns the object as it has left it, if it has seen one, and whether it tried to apply m.
func (r *applyRun) reconcileIfTriggered(ctx context.Context, m *manifest.Manifest, o *trackedObject) (live *object.Object, attempted bool) {
	s, entry := r.scope, r.entry(m)
	if s.work.Spec.Executor != nil {
		s.watches.await(ctx, roles...)
	}
	if r.edited && o.state.Failure != nil {
		o.state.Failure.Retry.Reset(time.Now())
	}
	r.reviewer.Reconfirm(ctx, m, o.review)
	changes := plan.Changes{Event: o.event != nil, SpecEdited: r.edited, Unreported: !entry.IsObserved(), ReviewDue: r.reviewer.Due(o.review)}
	trigger := plan.TriggerFor(m, o.state, changes, s.repairPolicy(), time.Now())
	if trigger == plan.NoTrigger {
		if o.state.LastSeen.Known && o.state.LastSeen.Exists {
			entry.Reaffirm()
		}
		return nil, false
	}

	o.ref, o.state.RemovingSince = m.Ref, nil
	s.watches.follow(ctx, m.Ref)
	o.review = r.reviewer.Review(ctx, m, o.review, o.state.MayWrite(m))
	reconciler := &objectReconciler{scope: s, manifest: m, tracked: o, entry: entry, workComplete: r.workComplete, live: s.unread()}
	reconciler.reconcile(ctx, trigger)
	r.wroteDefinition = r.wroteDefinition || reconciler.wrote && m.Ref.Collection() == definitions
	return reconciler.live.Object, reconciler.attempted
}

// scheduleNext sees to it that the work is reconciled when the object needs it.
func (r *applyRun) scheduleNext(ctx context.Context, m *manifest.Manifest, o *trackedObject) {
	s := r.scope
	s.reconcileAt(o.state.Deadline())
	if o.review != nil {
		s.memory.nextReview = task.Earliest(s.memory.nextReview, o.review.Again)
	}
	if failure := o.state.Failure; failure != nil {
		s.watches.await(ctx, retryTriggers(failure.Class)...)
		if failure.Class == plan.Transient {
			r.retrying = append(r.retrying, m.Ordinal)
		}
	}
}

func (r *applyRun) reportApplied(m *manifest.Manifest, state plan.State) {
	r.entry(m).Drifted(state.Drift.Report())
	if state.Withheld(m, r.workComplete) {
		r.withheld = true
		r.entry(m).Withheld()
		return
	}
	var notes []string
	if state.Drift != nil && state.Drift.Conflict != "" {
		notes = append(notes, state.Drift.Conflict)
	}
	r.entry(m).Applied(state.ApplyErr(), append(notes, ignore.BadPaths(m.ApplyConfig().IgnoreFields)...)...)
}

// reportUnbound reports a manifest that cannot be applied at all.
func (r *applyRun) reportUnbound(ctx context.Context, m *manifest.Manifest) {
	s, entry := r.scope, r.entry(m)
	if r.edited || entry.IsApplied() {
		s.noteFailure(ctx, m, m.Err)
	}
	entry.Applied(m.Err)
	entry.Unbound()
	entry.Drifted("", "")
	if !isUnserved(m) {
		return
	}
	s.watches.await(ctx, definitions)
	s.reconcileAt(s.memory.kinds.retry.At)
	if plan.Classify(m.Err) == plan.Transient {
		r.retrying = append(r.retrying, m.Ordinal)
	}
}

func (r *applyRun) conditions() []metav1.Condition {
	work := r.scope.work
	return status.Summarize(work.Status.Conditions, r.entries, status.Summary{Generation: work.Generation, WasComplete: r.workComplete, Withheld: r.withheld})
}

// finish returns the whole status.
func (r *applyRun) finish() *workv1.ManifestWorkStatus {
	conditions := r.conditions()
	if !r.scope.env.options.CheckExpectedOwner {
		conditions = status.RemoveClaimSupport(conditions)
	}
	return &workv1.ManifestWorkStatus{Conditions: conditions, ResourceStatus: workv1.ManifestResourceStatus{Manifests: r.entries}}
}
