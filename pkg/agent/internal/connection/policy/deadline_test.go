package policy

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// checkDeadlines follows a situation from deadline to deadline, with no news but that each bootstrap
// fails. Before a deadline, deciding again must give the same plan, its report included.
func checkDeadlines(t *testing.T, f situation) {
	t.Helper()
	atOnce := 0
	for range 50 {
		p := Decide(f.State, f.Facts)
		end := p.Deadline
		if end.IsZero() {
			end = f.Now.Add(1000 * time.Hour)
		}
		atOnce++
		if wait := end.Sub(f.Now); wait > 0 {
			atOnce = 0
			for _, d := range []time.Duration{0, 1, wait / 100, wait / 2, wait - 1} {
				early := f.Facts
				early.Now = f.Now.Add(min(d, wait-1))
				if diff := cmp.Diff(p, Decide(p.State, early), cmp.AllowUnexported(task.Backoff{})); diff != "" {
					t.Fatalf("at %s the plan changes, before its deadline %s:\n%s", early.Now, p.Deadline, diff)
				}
			}
		}
		if atOnce > 5 {
			t.Fatalf("the state never settles: %+v", p.State)
		}
		if p.Deadline.IsZero() {
			return
		}
		f.act(p)
		f.Now = p.Deadline
	}
}

// act leaves the facts as the supervisor would.
func (f *situation) act(p Plan) {
	f.State = p.State
	if !p.Serve || p.NewSession {
		f.Session = Session{}
	}
	if p.Reason == "" {
		f.Bootstrap = Bootstrap{}
	} else if p.NewBootstrap || !f.Bootstrap.uses(p.Target) {
		f.Bootstrap = Bootstrap{Source: p.Target.Name, Digest: p.Target.Digest, Failure: &remote.Failure{Step: remote.StepTCP}, FailingSince: f.Now}
	}
}

// settle decides until the state stays as it is.
func (f *situation) settle() Plan {
	for {
		p := Decide(f.State, f.Facts)
		if !p.Deadline.Equal(f.Now) {
			return p
		}
		f.act(p)
	}
}

func TestDeadline(t *testing.T) {
	for name, e := range map[string]struct {
		edit func(*situation)
		want time.Time
	}{
		"settled": {edit: func(*situation) {}},
		"failing heartbeat": {func(f *situation) {
			f.Session.HeartbeatFailure, f.Session.HeartbeatFailingSince = &remote.Failure{Step: remote.StepServer}, now.Add(-time.Second)
		}, now.Add(4 * time.Second)},
		"brief 401":                   {func(f *situation) { f.failing(remote.StepAuthentication, time.Second) }, now.Add(8 * time.Second)},
		"outage":                      {func(f *situation) { f.failing(remote.StepTCP, time.Minute) }, now.Add(9 * time.Minute)},
		"cool-down":                   {func(f *situation) { f.failed("b", time.Minute, 1) }, now.Add(29 * time.Minute)},
		"cool-down, by a wrong clock": {func(f *situation) { f.failed("b", -time.Hour, 1) }, now.Add(30 * time.Minute)},
	} {
		t.Run(name, func(t *testing.T) {
			f := joined("a", "b")
			e.edit(&f)
			f.noNews()
			checkDeadlines(t, f)
			if got := f.settle().Deadline; !got.Equal(e.want) {
				t.Errorf("the deadline is %s, want %s", got, e.want)
			}
		})
	}
}

func TestABootstrapThatGoesOnFailsOnce(t *testing.T) {
	for name, edit := range map[string]func(*situation){
		"the hub's own secret leads to a server that denies the cluster": func(f *situation) {
			f.Sources[0].Kubeconfig = bootstrap("new").Kubeconfig
			f.Memory.PendingServer, f.Health, f.Bootstrap = "https://new", Health{}, waitingAt("a", "Pending")
			f.Bootstrap.Acceptance = Denied
		},
		"the other hub failed before the clock was set back": func(f *situation) {
			f.Credential, f.Memory, f.Health, f.Bootstrap = nil, agentstate.Memory{}, Health{}, failingAt("a", time.Minute)
			f.failed("b", -10*time.Minute, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := joined("a", "b")
			edit(&f)
			f.noNews()
			for range 10 {
				f.act(Decide(f.State, f.Facts))
			}
			if p := Decide(f.State, f.Facts); p.Deadline.Equal(f.Now) || p.State.Memory.Failed["a"].Count != 1 {
				t.Errorf("the deadline is %s, after %+v", p.Deadline, p.State.Memory.Failed)
			}
		})
	}
}
