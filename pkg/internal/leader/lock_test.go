package leader

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func storedLease(holder string, renewed time.Time) *coordinationv1.Lease {
	lease := claim(&coordinationv1.Lease{}, holder, time.Minute, renewed)
	lease.ResourceVersion = "1"
	return lease
}

func TestMayTake(t *testing.T) {
	// The holder's clock is years behind, which must not count.
	then := time.Unix(1, 0)
	held, renewed, missing := storedLease("other", then), storedLease("other", then.Add(time.Microsecond)), &coordinationv1.Lease{}
	touched := held.DeepCopy()
	touched.ResourceVersion = "2"
	for name, c := range map[string]struct {
		first, then *coordinationv1.Lease
		after       time.Duration
		want        bool
	}{
		"there never was one":         {missing, missing, 0, true},
		"it was released":             {held, storedLease("", then), 0, true},
		"it is our own":               {missing, storedLease("us", then), 0, true},
		"it is first seen":            {missing, held, time.Hour, false},
		"it has yet to run out":       {held, held, time.Minute - 1, false},
		"it has run out":              {held, held, time.Minute, true},
		"it was only touched":         {held, touched, time.Minute, true},
		"it was renewed unseen":       {held, renewed, time.Hour, false},
		"it was deleted":              {held, missing, time.Minute - 1, false},
		"it was deleted, and ran out": {held, missing, time.Minute, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e := &election{identity: "us"}
				e.mayTake(c.first)
				time.Sleep(c.after)
				if got := e.mayTake(c.then); got != c.want {
					t.Errorf("got %t, want %t", got, c.want)
				}
			})
		})
	}
}

func TestClaimCountsOnlyANewHolder(t *testing.T) {
	then, now := time.Unix(1, 0), time.Unix(2, 0)
	for name, c := range map[string]struct {
		lease       *coordinationv1.Lease
		acquired    time.Time
		transitions int32
	}{
		"the first":  {&coordinationv1.Lease{}, now, 0},
		"a renewal":  {storedLease("us", then), then, 0},
		"a takeover": {storedLease("other", then), now, 1},
	} {
		got := claim(c.lease, "us", time.Hour, now)
		if renewalOf(got) != (renewal{"us", time.Hour, now.UnixMicro()}) || got.ResourceVersion != c.lease.ResourceVersion ||
			!got.Spec.AcquireTime.Equal(&metav1.MicroTime{Time: c.acquired}) || *got.Spec.LeaseTransitions != c.transitions {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestClaimNeverStoresAShorterDuration(t *testing.T) {
	for duration, expected := range map[time.Duration]int32{500 * time.Millisecond: 1, 3900 * time.Millisecond: 4, 270 * time.Second: 270, math.MaxInt64: math.MaxInt32} {
		if actual := *claim(&coordinationv1.Lease{}, "us", duration, time.Now()).Spec.LeaseDurationSeconds; actual != expected {
			t.Errorf("duration %s: stored %d seconds, expected %d", duration, actual, expected)
		}
	}
}

// client-go's leader keeps running for Retry + RenewDeadline after its last renewal.
func TestCandidateWaitsUntilAClientGoLeaderHasStopped(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	for name, c := range map[string]struct {
		timings       Timings
		storedSeconds int32
		expected      time.Duration
	}{
		"default timings":           {DefaultTimings(), 137, 137 * s},
		"library-go's single node":  {Timings{270 * s, 240 * s, 60 * s}, 270, 300 * s},
		"truncated lease duration":  {Timings{900 * ms, 500 * ms, 100 * ms}, 0, 600 * ms},
		"holder with other timings": {Timings{270 * s, 240 * s, 60 * s}, 137, 137 * s},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, lease := &election{identity: "us", timings: c.timings, vacant: make(chan struct{}, 1)}, storedLease("other", time.Now())
				lease.Spec.LeaseDurationSeconds = &c.storedSeconds
				start, isFreeAtStart := time.Now(), e.mayTake(lease)
				<-e.vacant
				if actual := time.Since(start); isFreeAtStart || actual != c.expected || !e.mayTake(lease) {
					t.Errorf("the lease expired after %s, expected %s", actual, c.expected)
				}
			})
		})
	}
}
