package status

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Summary is what a reconcile knows beyond its entries.
type Summary struct {
	Generation int64
	// WasComplete is true if the work was complete before the reconcile.
	WasComplete bool
	// Withheld is true if, for that reason, some of this generation was not applied.
	Withheld bool
}

// Summarize returns the work's conditions. Those that are not the agent's are kept.
func Summarize(previous []metav1.Condition, entries []workv1.ManifestCondition, s Summary) []metav1.Condition {
	unapplied := 0
	tallies := map[string]*tally{workv1.WorkAvailable: {}}
	for i := range entries {
		if !(Entry{&entries[i], s.Generation}).IsApplied() {
			unapplied++
		}
		for _, c := range entries[i].Conditions {
			if c.Type == workv1.ManifestAvailable || fromRule(c) {
				if tallies[c.Type] == nil {
					tallies[c.Type] = &tally{}
				}
				tallies[c.Type].add(c, s.Generation)
			}
		}
	}

	conditions := slices.DeleteFunc(slices.Clone(previous), func(c metav1.Condition) bool { return fromRule(c) && tallies[c.Type] == nil })
	report := func(c metav1.Condition) {
		c.ObservedGeneration = s.Generation
		set(&conditions, c)
	}
	switch {
	case s.Withheld:
	case unapplied > 0:
		report(metav1.Condition{Type: workv1.WorkApplied, Status: metav1.ConditionFalse, Reason: "AppliedManifestWorkFailed", Message: "Failed to apply manifest work"})
	default:
		report(metav1.Condition{Type: workv1.WorkApplied, Status: metav1.ConditionTrue, Reason: "AppliedManifestWorkComplete", Message: "Apply manifest work complete"})
	}
	for _, conditionType := range slices.Sorted(maps.Keys(tallies)) {
		c := tallies[conditionType].condition(conditionType)
		if c.Type == workv1.WorkComplete && c.Status == metav1.ConditionTrue && unapplied > 0 && !s.WasComplete {
			// A complete work applies nothing more, so these would never come to be.
			c.Status, c.Message = metav1.ConditionFalse, fmt.Sprintf("%d of %d manifests are not applied", unapplied, len(entries))
		}
		report(c)
	}
	summarizeDrift(&conditions, entries)
	return conditions
}

// Progress returns the work's conditions while some of its manifests have yet to have their turn, or
// nil if none has.
func Progress(work *workv1.ManifestWork, entries []workv1.ManifestCondition) []metav1.Condition {
	pending, failed := 0, 0
	for i := range entries {
		if e := (Entry{&entries[i], work.Generation}); e.isPending() {
			pending++
		} else if !e.IsApplied() {
			failed++
		}
	}
	if pending == 0 {
		return nil
	}
	progress := fmt.Sprintf("%d of %d manifests are yet to be applied", pending, len(entries))
	if failed > 0 {
		return Failed(work, fmt.Errorf("%d manifests have failed, and %s", failed, progress))
	}
	return with(work.Status.Conditions, metav1.Condition{
		Type: workv1.WorkApplied, Status: metav1.ConditionUnknown, Reason: "Applying", Message: progress, ObservedGeneration: work.Generation,
	})
}

// Pruned returns conditions that say what keeps a dropped object from being pruned. With no such
// obstacle, they say nothing of pruning.
func Pruned(conditions []metav1.Condition, generation int64, reason, obstacle string) []metav1.Condition {
	const pruned = "Pruned"
	if obstacle == "" {
		return slices.DeleteFunc(slices.Clone(conditions), func(c metav1.Condition) bool { return c.Type == pruned })
	}
	return with(conditions, metav1.Condition{Type: pruned, Status: metav1.ConditionFalse, Reason: reason, Message: obstacle, ObservedGeneration: generation})
}

func with(conditions []metav1.Condition, c metav1.Condition) []metav1.Condition {
	conditions = slices.Clone(conditions)
	set(&conditions, c)
	return conditions
}

// Deleting returns the work's conditions with Deleting set. waiting says for what, if anything.
func Deleting(work *workv1.ManifestWork, waiting string) []metav1.Condition {
	c := metav1.Condition{
		Type: workv1.WorkDeleting, Status: metav1.ConditionTrue, Reason: "WorkDeleting",
		Message: "ManifestWork is being deleted", ObservedGeneration: work.Generation,
	}
	if waiting != "" {
		c.Message += ": " + waiting
	}
	conditions := with(Pruned(work.Status.Conditions, 0, "", ""), c)
	setDrifted(&conditions, "", "")
	return conditions
}

// Failed returns the work's conditions with Applied false, for a cause that is no one manifest's.
func Failed(work *workv1.ManifestWork, cause error) []metav1.Condition {
	return with(work.Status.Conditions, metav1.Condition{
		Type: workv1.WorkApplied, Status: metav1.ConditionFalse, Reason: "AppliedManifestWorkFailed",
		Message: "Failed to apply manifest work: " + cause.Error(), ObservedGeneration: work.Generation,
	})
}

// Applied reports whether a work's status says that all of this generation is applied.
func Applied(work *workv1.ManifestWork) bool {
	c := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied)
	return c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == work.Generation
}

// Complete reports whether the conditions say that the work is complete.
func Complete(conditions []metav1.Condition) bool {
	return meta.IsStatusConditionTrue(conditions, workv1.WorkComplete)
}

type tally struct {
	yes, no, unknown int
	message          string
}

func (t *tally) add(c metav1.Condition, generation int64) {
	// What a rule said of an earlier generation says nothing of this one, but completion is final.
	if fromRule(c) && c.ObservedGeneration != generation && c.Type != workv1.ManifestComplete {
		c.Status, c.Message = metav1.ConditionUnknown, ""
	}
	switch c.Status {
	case metav1.ConditionTrue:
		t.yes++
	case metav1.ConditionFalse:
		t.no++
	default:
		t.unknown++
	}
	t.message = c.Message
}

func (t *tally) condition(conditionType string) metav1.Condition {
	total := t.yes + t.no + t.unknown
	c := metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: "ConditionRulesAggregated", Message: t.message}
	switch progressing := conditionType == workv1.WorkProgressing; {
	case progressing && t.yes > 0:
	case t.no > 0 && (!progressing || t.unknown == 0):
		c.Status = metav1.ConditionFalse
	case t.unknown > 0 || total == 0:
		c.Status = metav1.ConditionUnknown
	}
	switch {
	case conditionType != workv1.WorkAvailable:
		if total > 1 || c.Message == "" {
			c.Message = fmt.Sprintf("Aggregated from %d manifest conditions", total)
		}
	case c.Status == metav1.ConditionFalse:
		c.Reason, c.Message = "ResourcesNotAvailable", fmt.Sprintf("%d of %d resources are not available", t.no, total)
	case c.Status == metav1.ConditionUnknown:
		c.Reason, c.Message = "ResourcesStatusUnknown", fmt.Sprintf("%d of %d resources have unknown status", t.unknown, total)
	default:
		c.Reason, c.Message = "ResourcesAvailable", "All resources are available"
	}
	return c
}
