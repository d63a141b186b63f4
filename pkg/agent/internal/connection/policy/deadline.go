package policy

import (
	"slices"
	"time"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/task"
)

const (
	// A hub that rejects the credential or lacks the cluster may be starting up, and does the same to
	// its whole fleet. So a bootstrap waits for patience and a share of spread.
	patience, spread = 3 * time.Second, 12 * time.Second
	// heartbeatGrace keeps a lease that the hub is about to create from counting as a failure.
	heartbeatGrace = 5 * time.Second
	// coolDown is how long a failed hub is skipped while there is another to try.
	coolDown = 30 * time.Minute
	// probation is how long a hub that has never taken the bootstrap credential is tried.
	probation = 5 * time.Second
)

// nextDeadline returns when time alone may next change a decision. Each time that Decide compares
// with Facts.Now must be listed here.
func nextDeadline(f *Facts, s *State) time.Time {
	times := []time.Time{
		f.Session.HeartbeatFailingSince.Add(heartbeatGrace),
		f.Bootstrap.FailingSince.Add(probation),
		f.Bootstrap.FailingSince.Add(f.Timeout),
		s.Loss.Since.Add(bootstrapWait(f, s.Loss.Count-2)),
	}
	if s.Health.down() {
		times = append(times, s.Health.Since.Add(bootstrapWait(f, s.Unproven-1)), s.Health.DownSince.Add(f.Timeout), localExpiry(f, s))
	}
	for _, failed := range s.Memory.Failed {
		for _, d := range []time.Duration{coolDown, pause(f, failed)} {
			times = append(times, failed.At.Add(-d), failed.At.Add(d))
		}
	}
	return task.Earliest(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(f.Now) })...)
}

// bootstrapWait doubles with each credential that did not help, which bounds the requests.
func bootstrapWait(f *Facts, doublings int) time.Duration {
	first := patience + time.Duration(f.Jitter*float64(spread))
	if f.several() {
		// A bootstrap must have its turn before the hub counts as unreachable.
		first = min(first, f.Timeout/2)
	}
	return task.Backoff{First: first, Max: 256 * first}.Delay(doublings)
}

// pause is the wait after a hub's failure, when all hubs have failed.
func pause(f *Facts, failed agentstate.CoolDown) time.Duration {
	longest := task.Backoff{First: 2 * time.Second, Max: time.Minute}.Delay(failed.Count - 1)
	return time.Duration((0.5 + f.Jitter/2) * float64(longest))
}

// localExpiry is when the credential expires by this machine's clock, or zero for never.
func localExpiry(f *Facts, s *State) time.Time {
	if s.Credential.Expiry.IsZero() {
		return time.Time{}
	}
	return s.Credential.Expiry.Add(f.Session.ClockOffset)
}
