package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Rebase lays a status that was built without the hub's over that. What has not changed keeps its
// time, so it is not sent again, and what only the hub knew of an object that is gone stands.
func Rebase(offline, onHub *workv1.ManifestWorkStatus) *workv1.ManifestWorkStatus {
	metas := make([]workv1.ManifestResourceMeta, len(offline.ResourceStatus.Manifests))
	for i, entry := range offline.ResourceStatus.Manifests {
		metas[i] = entry.ResourceMeta
	}
	rebased := &workv1.ManifestWorkStatus{Conditions: slices.Clone(onHub.Conditions)}
	if c := meta.FindStatusCondition(offline.Conditions, workv1.WorkComplete); c != nil && c.Status == metav1.ConditionTrue && !Complete(onHub.Conditions) {
		meta.SetStatusCondition(&rebased.Conditions, *c)
	}
	rebased.ResourceStatus.Manifests = Carry(onHub.ResourceStatus.Manifests, metas)
	for i, learnt := range offline.ResourceStatus.Manifests {
		e := Entry{ManifestCondition: &rebased.ResourceStatus.Manifests[i]}
		for _, c := range learnt.Conditions {
			switch {
			case c.Type == workv1.ManifestApplied:
				// It was only presumed. The next pass says how it is.
				continue
			case c.Message == recalledComplete && e.IsComplete():
				continue
			case c.Type == feedbackSynced && !equality.Semantic.DeepEqual(e.StatusFeedbacks, learnt.StatusFeedbacks):
				e.StatusFeedbacks = learnt.StatusFeedbacks
				meta.RemoveStatusCondition(&e.Conditions, c.Type)
			}
			meta.SetStatusCondition(&e.Conditions, c)
		}
	}
	return rebased
}
