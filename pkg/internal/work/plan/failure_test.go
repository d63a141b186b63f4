package plan

import (
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/ignore"
	"example.com/klusterlet/pkg/internal/work/manifest"
)

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no"))

func TestFailuresBackOffByClass(t *testing.T) {
	for _, c := range []struct {
		err            error
		class          Class
		first, longest time.Duration
	}{
		{io.EOF, Transient, FirstRetry, LongestRetry},
		{apierrors.NewTooManyRequests("", 1), Transient, FirstRetry, LongestRetry},
		{errors.Join(ErrBusy, apierrors.NewConflict(schema.GroupResource{}, "a", io.EOF)), Transient, FirstRetry, LongestRetry},
		{fmt.Errorf("%w: %w", ErrDenied, errForbidden), Denied, time.Minute, time.Minute},
		{errForbidden, Forbidden, 2 * FirstRetry, policy.Delay},
		{apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, "ns"), Homeless, 2 * FirstRetry, policy.Delay},
		{errInvalid, Rejected, 10 * time.Second, policy.Delay},
		{manifest.ErrMalformed, Rejected, 10 * time.Second, policy.Delay},
		{&manifest.UnservedError{}, Rejected, 10 * time.Second, policy.Delay},
		{&ignore.Error{Err: io.EOF}, Rejected, 10 * time.Second, policy.Delay},
	} {
		in := settled(t, configMap, "")
		var waits []time.Duration
		for range 100 {
			in.State.Fail(in.Manifest, c.err, policy, start, 0)
			waits = append(waits, in.State.Deadline().Sub(start))
		}
		if class := in.State.Failure.Class; class != c.class || waits[0] != c.first || waits[99] != c.longest {
			t.Errorf("%v: class %d waits %s to %s", c.err, class, waits[0], waits[99])
		}
	}
}

func TestAFailedReadLeavesAnAppliedManifestApplied(t *testing.T) {
	applied, changed := settled(t, configMap, ""), settled(t, configMap, "")
	newManifest(&changed)
	for _, in := range []*Input{&applied, &changed} {
		in.State.FailRead(in.Manifest, io.EOF, policy, start, 0)
	}
	if applied.State.Failure.Unapplied || !changed.State.Failure.Unapplied {
		t.Errorf("got %+v and %+v", applied.State.Failure, changed.State.Failure)
	}
}

func TestAProbeKeepsTheBackOff(t *testing.T) {
	r := Retry{Failures: 20}
	r.Probe(start)
	tries, last := 0, time.Duration(0)
	for ; r.At.Sub(start) < time.Minute; tries++ {
		last = r.At.Sub(start)
		r.Fail(task.Backoff{First: FirstRetry, Max: 5 * time.Minute}, r.At, 0)
	}
	if tries != 3 || last < AuthorizerLag {
		t.Errorf("%d tries in a minute, the last after %s; want 3 that outlast the authorizer's lag", tries, last)
	}
}
