package leader

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"github.com/openshift/library-go/pkg/config/leaderelection"
	clientelection "k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

func TestValidate(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		timings Timings
		want    string
	}{
		"default":                       {timings: DefaultTimings()},
		"single node":                   {timings: SingleNodeTimings()},
		"library-go's single node":      {timings: Timings{270 * s, 240 * s, 60 * s}},
		"deadline equals the lease":     {Timings{10 * s, 10 * s, 2 * s}, "two pods could lead"},
		"fits only in a part of second": {timings: Timings{3900 * time.Millisecond, 3500 * time.Millisecond, s}},
		"maximum deadline":              {Timings{10 * s, math.MaxInt64, s}, "two pods could lead"},
		"no time for a second try":      {Timings{60 * s, 12 * s, 10 * s}, "1.2 times"},
		"negative":                      {Timings{60 * s, 30 * s, -s}, "above zero"},
		"zero":                          {want: "above zero"},
	} {
		t.Run(name, func(t *testing.T) {
			err := c.timings.Validate()
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

// The numbers are copied because library-go would add megabytes to the binary.
func TestDefaultsAreLibraryGos(t *testing.T) {
	theirs := leaderelection.LeaderElectionDefaulting(configv1.LeaderElection{}, "namespace", "name")
	want := Timings{theirs.LeaseDuration.Duration, theirs.RenewDeadline.Duration, theirs.RetryPeriod.Duration}
	if got := DefaultTimings(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValidateAgreesWithClientGo(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	durations := []time.Duration{-s, 0, 1, 2, 100 * ms, 500 * ms, s, 1200 * ms, 1200*ms + 1, 1900 * ms, 60 * s, 240 * s, 270 * s, math.MaxInt64 / 2}
	for _, lease := range durations {
		for _, renewDeadline := range durations {
			for _, retry := range durations {
				_, expected := clientelection.NewLeaderElector(clientelection.LeaderElectionConfig{
					LeaseDuration: lease, RenewDeadline: renewDeadline, RetryPeriod: retry,
					Lock:      &resourcelock.LeaseLock{LockConfig: resourcelock.ResourceLockConfig{Identity: "candidate"}},
					Callbacks: clientelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
				})
				timings := Timings{lease, renewDeadline, retry}
				if actual := timings.Validate(); (actual == nil) != (expected == nil) {
					t.Fatalf("%v: got %v, client-go returns %v", timings, actual, expected)
				}
			}
		}
	}
}
