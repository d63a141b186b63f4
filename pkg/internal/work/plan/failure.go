package plan

import (
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

const (
	// FirstRetry starts the back-off of failures that pass by themselves.
	FirstRetry = 100 * time.Millisecond
	// LongestRetry ends it.
	LongestRetry = 30 * time.Second
	// AuthorizerLag is how long the API server's authorizer may trail a change that we saw.
	AuthorizerLag = time.Second
)

var (
	// ErrDenied marks an executor's refusal, as opposed to a review that could not be made.
	ErrDenied = errors.New("not allowed to apply the resource")
	// ErrBusy marks a write that lost too many races in a row.
	ErrBusy = errors.New("the object keeps changing")
)

// Class says what could cure a failure, and so how it is retried.
type Class int

// The classes.
const (
	// Rejected takes an edit of the manifest, or of whatever rejects it.
	Rejected Class = iota
	Transient
	// Denied and Forbidden take a grant: to the work's executor, and to the agent.
	Denied
	Forbidden
	// Homeless takes a namespace or a CustomResourceDefinition.
	Homeless
	// OwnerMismatch requires a change of the object, which the watch reports. It is not retried on a timer.
	OwnerMismatch
)

// Classify returns an error's Class.
func Classify(err error) Class {
	var unserved *manifest.UnservedError
	var selector *ignore.Error
	switch {
	case errors.Is(err, ErrDenied):
		return Denied
	case errors.Is(err, ErrOwnerConflict):
		return OwnerMismatch
	case errors.Is(err, ErrBusy):
		return Transient
	case errors.Is(err, manifest.ErrMalformed), errors.As(err, &unserved), errors.As(err, &selector):
		return Rejected
	case object.Transient(err):
		return Transient
	case apierrors.IsNotFound(err), apierrors.IsMethodNotSupported(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return Homeless
	case apierrors.IsForbidden(err):
		return Forbidden
	}
	return Rejected
}

// backoff is slow where no watch would tell of a cure, and none is likely.
func (c Class) backoff(longest time.Duration) task.Backoff {
	switch c {
	case Denied:
		return task.Backoff{First: time.Minute, Max: time.Minute}
	case Transient:
		return task.Backoff{First: FirstRetry, Max: LongestRetry}
	case Forbidden, Homeless:
		return task.Backoff{First: 2 * FirstRetry, Max: longest}
	}
	return task.Backoff{First: 10 * time.Second, Max: longest}
}

// Failure is a reconcile of one object that failed, and will be retried.
type Failure struct {
	Err   error
	Class Class
	// Unapplied is false if the manifest stands applied, and only reading the object failed.
	Unapplied bool
	Retry     Retry
	// tried is the manifest's ApplyHash at the time.
	tried object.Hash
}

// Fail notes that applying a manifest failed. jitter is from [0, 1).
func (s *State) Fail(m *manifest.Manifest, err error, policy RepairPolicy, now time.Time, jitter float64) {
	next := Failure{Err: err, Class: Classify(err), Unapplied: true, tried: m.ApplyHash}
	if next.Class == OwnerMismatch {
		s.Failure = &next
		return
	}
	if s.Failure != nil && s.Failure.tried == m.ApplyHash {
		next.Retry = s.Failure.Retry
	}
	next.Retry.Fail(next.Class.backoff(policy.Delay), now, jitter)
	s.Failure = &next
}

// FailRead notes that the object could not be read. A manifest that stood applied still does.
func (s *State) FailRead(m *manifest.Manifest, err error, policy RepairPolicy, now time.Time, jitter float64) {
	unapplied := !m.ReadOnly() && (!s.Applied(m) || s.ApplyErr() != nil)
	s.Fail(m, err, policy, now, jitter)
	s.Failure.Unapplied, s.LastSeen.Known = unapplied, false
}

// blocks reports whether a failure still keeps the write from being tried. A denial never does,
// since the executor's permissions are an input of their own. Nor does an OwnerMismatch.
func (f *Failure) blocks(now time.Time) bool {
	return f != nil && f.Class != Denied && f.Class != OwnerMismatch && !task.Due(f.Retry.At, now)
}

// Retry says when to try again. The zero value has no try pending.
type Retry struct {
	At       time.Time
	Failures int
	// probes is how many of the next pauses are short, and not counted.
	probes int
}

// Fail schedules the next try. jitter is from [0, 1).
func (r *Retry) Fail(backoff task.Backoff, now time.Time, jitter float64) {
	pause := backoff.Delay(r.Failures)
	if r.probes > 0 {
		pause = min(pause, AuthorizerLag/time.Duration(r.probes))
		r.probes--
	} else {
		r.Failures++
	}
	r.At = now.Add(pause + time.Duration(jitter*float64(pause/10)))
}

// Reset starts over, because the cause may be gone. A new kind takes a moment to reach all of the
// API server, so it takes a few quick tries.
func (r *Retry) Reset(now time.Time) { *r = Retry{At: now} }

// Probe tries now and twice more, for as long as a grant may take to arrive, and then goes on as
// before. It is for a change that most likely has nothing to do with the cause.
func (r *Retry) Probe(now time.Time) { r.At, r.probes = now, 2 }
