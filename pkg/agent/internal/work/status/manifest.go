// Package status builds a ManifestWork's status. It makes no request.
package status

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
	"example.com/klusterlet/pkg/internal/work/rules"
)

const (
	feedbackSynced   = "StatusFeedbackSynced"
	unbound          = "IncompleteResourceMeta"
	recalledComplete = "The object was seen to be complete"
)

// Entry is one manifest's status, as of one generation of its work.
type Entry struct {
	*workv1.ManifestCondition
	Generation int64
}

// Carry returns a status for each manifest, starting from its previous one wherever that stood.
func Carry(previous []workv1.ManifestCondition, manifests []workv1.ManifestResourceMeta) []workv1.ManifestCondition {
	type identity struct{ group, kind, namespace, name string }
	byIdentity := map[identity]*workv1.ManifestCondition{}
	for i := range slices.Backward(previous) {
		m := previous[i].ResourceMeta
		byIdentity[identity{m.Group, m.Kind, m.Namespace, m.Name}] = &previous[i]
	}
	entries := make([]workv1.ManifestCondition, len(manifests))
	for i, m := range manifests {
		id := identity{m.Group, m.Kind, m.Namespace, m.Name}
		if old := byIdentity[id]; old != nil {
			old.DeepCopyInto(&entries[i])
			delete(byIdentity, id)
		}
		entries[i].ResourceMeta = m
		if entries[i].Conditions == nil {
			entries[i].Conditions = []metav1.Condition{} // The hub's schema requires the list.
		}
	}
	return entries
}

// IsApplied reports whether the manifest was applied as of this generation.
func (e Entry) IsApplied() bool {
	c := meta.FindStatusCondition(e.Conditions, workv1.ManifestApplied)
	return c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == e.Generation
}

// isPending reports whether the manifest has yet to have its turn in this generation.
func (e Entry) isPending() bool {
	c := meta.FindStatusCondition(e.Conditions, workv1.ManifestApplied)
	return c == nil || c.ObservedGeneration != e.Generation
}

// Repeat reports of the manifest what is reported of an identical one.
func (e Entry) Repeat(first Entry) {
	repeated := first.DeepCopy()
	e.Conditions, e.StatusFeedbacks = repeated.Conditions, repeated.StatusFeedbacks
}

// IsObserved reports whether the object was looked for.
func (e Entry) IsObserved() bool {
	c := meta.FindStatusCondition(e.Conditions, workv1.ManifestAvailable)
	return c != nil && c.Reason != unbound
}

// IsComplete reports whether a rule has found the object complete.
func (e Entry) IsComplete() bool {
	return meta.IsStatusConditionTrue(e.Conditions, workv1.ManifestComplete)
}

// Applied reports the outcome of applying. Notes go into the message.
func (e Entry) Applied(err error, notes ...string) {
	c := metav1.Condition{
		Type: workv1.ManifestApplied, ObservedGeneration: e.Generation,
		Status: metav1.ConditionTrue, Reason: workv1.AppliedManifestComplete, Message: "Apply manifest complete",
	}
	if selector := (*ignore.Error)(nil); errors.As(err, &selector) {
		c.Status, c.Reason, c.Message = metav1.ConditionFalse, workv1.AppliedManifestSSAIgnoreFieldError, "Failed to process ignoreFields: "+err.Error()
	} else if err != nil {
		c.Status, c.Reason, c.Message = metav1.ConditionFalse, workv1.AppliedManifestFailed, "Failed to apply manifest: "+err.Error()
	}
	if errors.Is(err, plan.ErrOwnerConflict) {
		c.Reason = reasonOwnerConflict
	}
	c.Message = strings.Join(append([]string{c.Message}, notes...), ". ")
	if old := meta.FindStatusCondition(e.Conditions, c.Type); old != nil && old.ObservedGeneration != e.Generation {
		old.LastTransitionTime = now()
	}
	set(&e.Conditions, c)
}

// Withheld reports that a complete work does not apply the manifest. What was said of an earlier
// generation stands.
func (e Entry) Withheld() {
	if meta.FindStatusCondition(e.Conditions, workv1.ManifestApplied) == nil {
		e.Applied(errors.New("the work is complete, and takes no more changes"))
	}
}

// Unbound reports that the manifest names no object that could be looked for.
func (e Entry) Unbound() {
	e.available(metav1.ConditionUnknown, unbound, "Resource meta is incomplete")
}

// Unreadable reports a failed read. The last feedback and rule conditions stand.
func (e Entry) Unreadable(err error) {
	e.available(metav1.ConditionUnknown, "FetchingResourceFailed", "Failed to fetch resource: "+err.Error())
}

// Vanished reports that an object under a Complete rule is gone for good, and whether it was seen to finish.
func (e Entry) Vanished(finished bool) {
	switch {
	case e.IsComplete():
	case finished:
		e.rule(metav1.Condition{
			Type: workv1.ManifestComplete, Status: metav1.ConditionTrue, Reason: workv1.ConditionRuleEvaluated,
			Message: "The object was complete before it was deleted",
		})
	default:
		e.rule(metav1.Condition{
			Type: workv1.ManifestComplete, Status: metav1.ConditionUnknown, Reason: workv1.ConditionRuleEvaluated,
			Message: "The object was deleted before it was seen to finish, and is not created again until its manifest changes",
		})
	}
}

// RecallComplete stands in for a condition that only the hub has, or that was left out of its status.
func (e Entry) RecallComplete() {
	e.rule(metav1.Condition{Type: workv1.ManifestComplete, Status: metav1.ConditionTrue, Reason: workv1.ConditionRuleEvaluated, Message: recalledComplete})
}

// Outdated reports that the object's completion does not count, because it has not taken the manifest.
func (e Entry) Outdated() {
	if e.IsComplete() {
		e.rule(metav1.Condition{
			Type: workv1.ManifestComplete, Status: metav1.ConditionFalse, Reason: workv1.ConditionRuleEvaluated,
			Message: "The object has finished, but was not made from this manifest",
		})
	}
}

// Observe reports on an object by its manifest's rules. hidden, unless nil, is why the work's executor
// may not read it. If there is no object, the last feedback and rule conditions stand.
func (e Entry) Observe(ctx context.Context, m *manifest.Manifest, live *object.Object, hidden error, options rules.FeedbackOptions) {
	hasFeedback := len(m.Feedback) > 0
	switch {
	case live == nil:
		e.available(metav1.ConditionFalse, "ResourceNotAvailable", "Resource is not available")
		if hidden != nil && hasFeedback {
			e.feedback(true, nil, hidden)
		}
	case hidden != nil:
		e.found(e.unknownRules(m, hidden))
		e.feedback(hasFeedback, nil, hidden)
	default:
		e.found(rules.Conditions(ctx, live, m.Conditions))
		values, err := rules.Feedback(live, m.Feedback, options)
		e.feedback(hasFeedback, values, err)
	}
}

// found reports an existing object, and what its condition rules say. A rule may redefine Available.
func (e Entry) found(ruled []metav1.Condition) {
	if meta.FindStatusCondition(ruled, workv1.ManifestAvailable) == nil {
		e.available(metav1.ConditionTrue, "ResourceAvailable", "Resource is available")
	}
	e.KeepRules(func(conditionType string) bool { return meta.FindStatusCondition(ruled, conditionType) != nil })
	for _, c := range ruled {
		e.rule(c)
	}
}

// unknownRules returns the conditions of rules that may not be evaluated. That the object was complete
// is kept, since it would otherwise run again.
func (e Entry) unknownRules(m *manifest.Manifest, why error) (ruled []metav1.Condition) {
	for _, rule := range m.Conditions {
		switch t := rule.Condition; {
		case !rules.Yields(m.Conditions, m.Kind, t) || !rules.ValidType(t):
		case t == workv1.ManifestComplete && e.IsComplete():
			ruled = append(ruled, *meta.FindStatusCondition(e.Conditions, t))
		default:
			ruled = append(ruled, metav1.Condition{Type: t, Status: metav1.ConditionUnknown, Reason: workv1.ConditionRuleInternalError, Message: why.Error()})
		}
	}
	return ruled
}

// feedback reports the values of the feedback rules, if there are rules.
func (e Entry) feedback(hasRules bool, values []workv1.FeedbackValue, err error) {
	c := metav1.Condition{Type: feedbackSynced, Status: metav1.ConditionTrue, Reason: feedbackSynced}
	if !hasRules {
		c.Reason = "NoStatusFeedbackSynced"
	} else if err != nil {
		c.Status, c.Reason, c.Message = metav1.ConditionFalse, "StatusFeedbackSyncFailed", "Sync status feedback failed with error "+err.Error()
	}
	if old := meta.FindStatusCondition(e.Conditions, c.Type); old != nil && !equality.Semantic.DeepEqual(e.StatusFeedbacks.Values, values) {
		old.LastTransitionTime = now()
	}
	e.StatusFeedbacks.Values = values
	set(&e.Conditions, c)
}

// KeepRules removes the rule conditions that keep does not approve.
func (e Entry) KeepRules(keep func(conditionType string) bool) {
	e.Conditions = slices.DeleteFunc(e.Conditions, func(c metav1.Condition) bool { return fromRule(c) && !keep(c.Type) })
}

// Reaffirm moves the rule conditions to this generation, which changed neither the object nor its rules.
func (e Entry) Reaffirm() {
	for i, c := range e.Conditions {
		if fromRule(c) {
			e.Conditions[i].ObservedGeneration = e.Generation
		}
	}
}

func (e Entry) available(status metav1.ConditionStatus, reason, message string) {
	set(&e.Conditions, metav1.Condition{Type: workv1.ManifestAvailable, Status: status, Reason: reason, Message: message})
}

func (e Entry) rule(c metav1.Condition) {
	c.ObservedGeneration = e.Generation
	set(&e.Conditions, c)
}

func fromRule(c metav1.Condition) bool { return strings.HasPrefix(c.Reason, "ConditionRule") }

func set(conditions *[]metav1.Condition, c metav1.Condition) {
	c.Message, c.LastTransitionTime = truncate(c.Message, longestMessage), now()
	meta.SetStatusCondition(conditions, c)
}

// now has the precision that the hub stores, so that a status equals itself when it comes back.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

func truncate(s string, limit int) string {
	if len(s) > limit {
		s = s[:limit-3] + "..."
	}
	return strings.ToValidUTF8(s, "")
}
