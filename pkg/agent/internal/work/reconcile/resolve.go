package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/kinds"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// establishTime is how long a reconcile waits for a kind that it has just defined.
const establishTime = 10 * time.Second

// unservedKinds is what a work remembers of its kinds that the cluster does not serve.
type unservedKinds struct {
	groups []string
	// retry times the next look for them, so that a busy sibling causes no discovery.
	retry           plan.Retry
	discoveryFailed bool
}

// handleChange reports whether a change may have brought one of the kinds.
func (u *unservedKinds) handleChange(change object.Ref, now time.Time) bool {
	if change.Collection() != definitions || !slices.ContainsFunc(u.groups, func(group string) bool { return defines(change, group) }) {
		return false
	}
	u.retry.Reset(now)
	return true
}

// resolver binds a work's manifests to their resources.
type resolver struct {
	mapper         *kinds.Mapper
	unserved       *unservedKinds
	work           *workv1.ManifestWork
	manifests      []*manifest.Manifest
	expectedOwners manifest.ExpectedOwners
	// longestRetry bounds the wait between two looks for a kind.
	longestRetry time.Duration
}

// resolve sets each manifest's resource, or its Err. An edit makes it look for all kinds anew.
func (r resolver) resolve(ctx context.Context, edited bool) {
	u := r.unserved
	if edited {
		u.retry = plan.Retry{}
	}
	due := u.retry.At.IsZero() || task.Due(u.retry.At, time.Now())
	r.bind(ctx, due || u.discoveryFailed)

	u.groups, u.discoveryFailed = nil, false
	for _, m := range r.manifests {
		if isUnserved(m) {
			u.groups = append(u.groups, m.Kind.Group)
			u.discoveryFailed = u.discoveryFailed || plan.Classify(m.Err) == plan.Transient
		}
	}
	backoff := task.Backoff{First: plan.FirstRetry, Max: r.longestRetry}
	if u.discoveryFailed {
		backoff.Max = plan.LongestRetry
	}
	if len(u.groups) == 0 {
		u.retry = plan.Retry{}
	} else if due {
		u.retry.Fail(backoff, time.Now(), rand.Float64())
	}
}

func (r resolver) bind(ctx context.Context, discover bool) {
	failed := map[schema.GroupVersionKind]error{}
	first := map[object.ID]*manifest.Manifest{}
	for _, m := range r.manifests {
		if errors.Is(m.Err, manifest.ErrMalformed) {
			continue
		}
		resource, known := r.mapper.Known(m.Kind)
		switch {
		case known, failed[m.Kind] != nil:
		case discover:
			resource, failed[m.Kind] = r.mapper.Resolve(ctx, m.Kind)
		default:
			failed[m.Kind] = &manifest.UnservedError{Kind: m.Kind}
		}
		m.Err = failed[m.Kind]
		if m.Err != nil {
			continue
		}
		m.Bind(resource.GroupVersionResource, resource.Namespaced, r.work)
		m.BindExpectedOwner(r.expectedOwners)
		switch earlier := first[m.Ref.ID()]; {
		case earlier == nil:
			first[m.Ref.ID()] = m
		case bytes.Equal(earlier.Raw, m.Raw):
			m.Repeats = earlier
		default:
			m.Err = fmt.Errorf("%w: it names the same object as manifest %d, and differs from it", manifest.ErrMalformed, earlier.Ordinal)
		}
	}
}

func isUnserved(m *manifest.Manifest) bool {
	return m.Err != nil && !errors.Is(m.Err, manifest.ErrMalformed)
}

// awaitKinds waits for the kinds that some of the work's own definitions bring, and reports whether any came.
func (r resolver) awaitKinds(ctx context.Context, applied []*manifest.Manifest) (came bool) {
	var defined []schema.GroupVersionKind
	for _, definition := range applied {
		defined = append(defined, kindsDefinedBy(definition.Raw)...)
	}
	waiting, cancel := context.WithTimeout(ctx, establishTime)
	defer cancel()
	for _, m := range r.manifests {
		if isUnserved(m) && slices.Contains(defined, m.Kind) {
			err := wait.PollUntilContextCancel(waiting, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
				_, err := r.mapper.Resolve(ctx, m.Kind)
				return err == nil, nil
			})
			came = came || err == nil
		}
	}
	if came {
		r.resolve(ctx, false)
	}
	return came
}

func kindsDefinedBy(definition []byte) []schema.GroupVersionKind {
	var crd struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	_ = json.Unmarshal(definition, &crd) // What does not decode defines nothing.
	var served []schema.GroupVersionKind
	for _, v := range crd.Spec.Versions {
		if v.Served {
			served = append(served, schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: crd.Spec.Names.Kind})
		}
	}
	return served
}
