package leader

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"
)

// The flags that set Timings.
const (
	LeaseFlag         = "leader-election-lease-duration"
	RenewDeadlineFlag = "leader-election-renew-deadline"
	RetryFlag         = "leader-election-retry-period"
)

// Timings pace an election.
type Timings struct {
	// Lease is how long candidates wait after the last renewal that they saw.
	Lease time.Duration
	// RenewDeadline is how long after its last renewal a leader may write.
	RenewDeadline time.Duration
	// Retry is the time between renewals.
	Retry time.Duration
}

// DefaultTimings are the defaults of OpenShift's library-go, and of the reference implementation.
func DefaultTimings() Timings {
	return Timings{Lease: 137 * time.Second, RenewDeadline: 107 * time.Second, Retry: 26 * time.Second}
}

// SingleNodeTimings keep the lease through a two-minute restart of the only API server,
// and still let it expire before the hub's five minutes of grace end.
func SingleNodeTimings() Timings {
	return Timings{Lease: 200 * time.Second, RenewDeadline: 135 * time.Second, Retry: 60 * time.Second}
}

// Validate accepts the same timings as client-go. They exclude two leaders, because the fence closes
// RenewDeadline after a renewal was sent, and candidates wait at least Lease after they observe it.
func (t Timings) Validate() error {
	switch {
	case t.Lease <= 0 || t.RenewDeadline <= 0 || t.Retry <= 0:
		return fmt.Errorf("the lease duration (%s), renew deadline (%s) and retry period (%s) must be above zero",
			t.Lease, t.RenewDeadline, t.Retry)
	case t.RenewDeadline >= t.Lease:
		return fmt.Errorf("the renew deadline (%s) must be under the lease duration (%s), or two pods could lead at once",
			t.RenewDeadline, t.Lease)
	case t.RenewDeadline <= time.Duration(jitter*float64(t.Retry)):
		return fmt.Errorf("the renew deadline (%s) must be more than %.1f times the retry period (%s)",
			t.RenewDeadline, jitter, t.Retry)
	}
	return nil
}

// getTakeoverDelay returns how long a candidate waits after a renewal whose Lease has storedDuration. A holder
// that uses client-go writes for up to Retry + RenewDeadline after a renewal, which may exceed storedDuration.
// A Lease stores neither, so t applies to a holder whose storedDuration is t.Lease in whole seconds.
func (t Timings) getTakeoverDelay(storedDuration time.Duration) time.Duration {
	if (storedDuration - t.Lease).Abs() >= time.Second {
		return storedDuration
	}
	return max(storedDuration, t.Retry+t.RenewDeadline)
}

// Options are the election's flags.
type Options struct {
	Timings
	// Elect is --leader-elect, and Disable the reference implementation's flag for the opposite.
	Elect, Disable bool
}

// NewOptions returns the defaults.
func NewOptions() Options {
	return Options{Timings: DefaultTimings(), Elect: true}
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(fs *pflag.FlagSet) {
	fs.BoolVar(&o.Elect, "leader-elect", o.Elect, "Work only while holding the lease. Without it, old and new pods both write during a rollout.")
	fs.BoolVar(&o.Disable, "disable-leader-election", o.Disable, "The same as --leader-elect=false.")
	fs.DurationVar(&o.Lease, LeaseFlag, o.Lease, "How long candidates wait for a leader that has stopped renewing.")
	fs.DurationVar(&o.RenewDeadline, RenewDeadlineFlag, o.RenewDeadline, "How long after its last renewal a leader may write.")
	fs.DurationVar(&o.Retry, RetryFlag, o.Retry, "The time between renewals of the lease.")
}

// Enabled reports whether there is to be an election.
func (o *Options) Enabled() bool {
	return o.Elect && !o.Disable
}
