package status

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

const (
	// longestMessage is the limit in the hub's schema.
	longestMessage = 32768
	shortMessage   = 160
	// LargestWork leaves room under etcd's default of 1.5 MiB for the work's own conditions.
	LargestWork = 1300 << 10
	// truncated is the type of the condition that says that manifests are left out.
	truncated = "StatusTruncated"
)

// Fit returns as much of a status as keeps the work within a number of bytes, and the work's size then.
// It cuts down the largest entries, and then leaves out those that say least.
func Fit(work *workv1.ManifestWork, whole *workv1.ManifestWorkStatus, limit int) (*workv1.ManifestWorkStatus, int) {
	entries := slices.Clone(whole.ResourceStatus.Manifests)
	total := size(work.ObjectMeta) + size(work.Spec)
	sizes, order := make([]int, len(entries)), make([]int, len(entries))
	for i := range entries {
		order[i], sizes[i] = i, size(entries[i])
		total += sizes[i]
	}

	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, i := range order {
		if total <= limit {
			break
		}
		entries[i] = shortened(entries[i], work.Generation)
		before := sizes[i]
		sizes[i] = size(entries[i])
		total -= before - sizes[i]
	}

	weight := func(i int) int { return Entry{&entries[i], work.Generation}.weight() }
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a, b)) })
	for len(order) > 0 && total > limit {
		total -= sizes[order[len(order)-1]]
		order = order[:len(order)-1]
	}
	slices.Sort(order)

	fitted := &workv1.ManifestWorkStatus{Conditions: slices.Clone(whole.Conditions)}
	for _, i := range order {
		fitted.ResourceStatus.Manifests = append(fitted.ResourceStatus.Manifests, entries[i])
	}
	if len(order) == len(entries) {
		meta.RemoveStatusCondition(&fitted.Conditions, truncated)
		return fitted, total
	}
	set(&fitted.Conditions, metav1.Condition{
		Type: truncated, Status: metav1.ConditionTrue, Reason: "TooLarge", ObservedGeneration: work.Generation,
		Message: fmt.Sprintf("The status of %d of %d manifests is left out, because the hub cannot store it; those that fail or have rules are listed first. "+
			"The work's own conditions cover all. To see each, split the work", len(entries)-len(order), len(entries)),
	})
	return fitted, total
}

// Truncated reports whether a status leaves manifests out.
func Truncated(status *workv1.ManifestWorkStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, truncated)
}

func shortened(entry workv1.ManifestCondition, generation int64) workv1.ManifestCondition {
	e := Entry{entry.DeepCopy(), generation}
	for i, c := range e.Conditions {
		e.Conditions[i].Message = truncate(c.Message, shortMessage)
	}
	// Short values say more than the entries of manifests without rules, which go in their place.
	if synced := meta.FindStatusCondition(entry.Conditions, feedbackSynced); synced != nil && size(e.StatusFeedbacks) > 4*shortMessage {
		e.feedback(true, nil, errors.New("the values are too large for the hub to store"))
		// The same entry must give the same result, or it would be sent again.
		meta.FindStatusCondition(e.Conditions, feedbackSynced).LastTransitionTime = synced.LastTransitionTime
	}
	return *e.ManifestCondition
}

// weight says how much an entry tells that the work's own conditions do not.
func (e Entry) weight() int {
	switch {
	case meta.IsStatusConditionFalse(e.Conditions, workv1.ManifestApplied):
		return 3
	case len(e.StatusFeedbacks.Values) > 0, slices.ContainsFunc(e.Conditions, fromRule), meta.IsStatusConditionFalse(e.Conditions, feedbackSynced):
		return 2
	case !meta.IsStatusConditionTrue(e.Conditions, workv1.ManifestAvailable):
		return 1
	}
	return 0
}

func size(value any) int {
	data, _ := json.Marshal(value) // API types always encode.
	return len(data)
}
