package apply

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// foreseeApply stands in, among dry runs, for a server-side apply that follows a change of managedFields. The
// server keeps no dry run for the next, so the merge is made here, and the server defaults and judges the result.
func (a Applier) foreseeApply(ctx context.Context, action plan.Action, m *manifest.Manifest, live *object.Object, managed []metav1.ManagedFieldsEntry) (*object.Object, error) {
	body, err := desired.ForApply(m, live, a.Owner, workv1.IgnoreFieldsConditionOnSpokePresent)
	if err != nil {
		return nil, err
	}
	// Transfer puts the applying manager last.
	others, manager := managed[:len(managed)-1], managed[len(managed)-1].Manager
	if !m.ApplyConfig().Force && !action.Force {
		data, err := a.Client.Apply(ctx, m.Ref, body, jsonclient.WriteOptions{FieldManager: manager})
		remains := func(c metav1.StatusCause) bool {
			return merge.Owned(others, func(string) bool { return true }, func(path merge.Path) bool { return path.String() == c.Field })
		}
		if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) && slices.ContainsFunc(object.Details(err).Causes, remains) {
			return reply(m.Ref, data, err)
		}
	}
	merged := desired.AfterApply(body, live, managed)
	merged.SetOwnerReferences(a.Owner.Set(live.GetOwnerReferences(), m.Owned))
	data, err := a.Client.Update(ctx, m.Ref, merged, jsonclient.WriteOptions{})
	return reply(m.Ref, data, err)
}
