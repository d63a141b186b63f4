package executor

import (
	"context"
	"errors"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// reviewLife bounds a review, for authorizers whose changes cannot be watched.
const reviewLife = 5 * time.Minute

// Review is what the executor was found to be allowed to do with one manifest.
type Review struct {
	Permissions plan.Permissions
	// Again, unless zero, is when to review once more because the authorizer may have been behind.
	// Until then the Review is not relied on.
	Again time.Time
	// subject hashes what was reviewed.
	subject object.Hash
	expires time.Time
}

// Reviewer makes the reviews of one reconcile of one work.
type Reviewer struct {
	Client *jsonclient.Client
	// Executor is nil if the work has none.
	Executor *workv1.ManifestWorkExecutor
	// Cache lets an earlier permission serve for a write too.
	Cache bool
	// RolesChanged is when a role or binding last did, and Began when the reconcile did.
	RolesChanged, Began time.Time

	grants grants
}

// Due reports whether a review is to be repeated because roles have changed. It goes by the
// reconcile's start, so that none falls due between Reconfirm and the manifest's turn.
func (r *Reviewer) Due(last *Review) bool { return last != nil && task.Due(last.Again, r.Began) }

// Reconfirm lets a permission that is due stand, if rights that the work's manifests share bear it
// out. That spares the manifest a reconcile, and reviews of its own.
func (r *Reviewer) Reconfirm(ctx context.Context, m *manifest.Manifest, last *Review) {
	if !r.Due(last) || last.Permissions.Write != nil || last.subject != subjectOf(m) {
		return
	}
	if r.grants == nil {
		r.grants = grants{}
	}
	covered := r.grants.cover(ctx, r.Client, r.Executor.Subject.ServiceAccount, m)
	if covered {
		last.Again = r.again(r.Began)
	}
}

// Review returns last if that still holds, or else a new Review. It returns nil if there is no executor.
func (r *Reviewer) Review(ctx context.Context, m *manifest.Manifest, last *Review, writing bool) *Review {
	if r.Executor == nil {
		return nil
	}
	now := time.Now()
	valid := last != nil && last.subject == subjectOf(m) && last.Again.IsZero() && now.Before(last.expires)
	if valid && (!writing || r.Cache && last.Permissions.Write == nil) {
		return last
	}
	next := &Review{Permissions: ask(ctx, r.Client, r.Executor, m), Again: r.again(now), subject: subjectOf(m), expires: now.Add(reviewLife)}
	switch err := next.Permissions.Write; {
	case err == nil:
	case !errors.Is(err, plan.ErrDenied):
		next.expires = time.Time{}
	case last == nil:
		// A role that came just before the work is older than our watch of roles.
		next.Again = time.Now().Add(plan.AuthorizerLag)
	}
	return next
}

// again returns when to repeat a review made at t, or zero if the authorizer had caught up by then.
func (r *Reviewer) again(t time.Time) time.Time {
	if settled := r.RolesChanged.Add(plan.AuthorizerLag); t.Before(settled) {
		return settled
	}
	return time.Time{}
}

func subjectOf(m *manifest.Manifest) object.Hash {
	return object.HashJSON(m.ManifestHash, m.ObserveHash)
}
