package policy

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
)

// issued is a new credential for the agent of joined.
func issued(hub string) *auth.Credential {
	c := *joined().Credential
	c.Kubeconfig, c.Proof = bootstrap(hub).Kubeconfig, map[string][]byte{"proof": []byte("next")}
	return &c
}

func TestNews(t *testing.T) {
	none := func(*situation) {}
	rejected := func(f *situation) {
		f.failing(remote.StepAuthentication, time.Minute)
		f.Unproven, f.Retried = 1, []string{"1"}
	}
	forbidden := func(f *situation) { f.failing(remote.StepPermission, time.Hour) }
	outage := func(f *situation) {
		f.Session.Acceptance, f.Session.WatchFailure = Accepted, &remote.Failure{Step: remote.StepTCP}
	}
	lostTwice := func(ago time.Duration) func(*situation) {
		return func(f *situation) { f.Loss = Loss{Count: 2, Since: now.Add(-ago)} }
	}
	deleted := func(f *situation) { f.Secret = nil }
	heartbeatFailing := func(d time.Duration) func(*situation) {
		return func(f *situation) {
			f.Session.HeartbeatFailure, f.Session.HeartbeatFailingSince = &remote.Failure{Step: remote.StepServer}, now.Add(-d)
		}
	}
	failingOver := func(f *situation) {
		f.failing(remote.StepTCP, time.Hour)
		f.failed("a", time.Minute, 1)
		f.failed("b", time.Minute, 1)
		f.Bootstrap = Bootstrap{Source: "c", Digest: "1"}
	}
	type fields map[string]any
	for name, e := range map[string]struct {
		before, news func(*situation)
		want         fields
	}{
		"a renewal keeps the session": {none, func(f *situation) { f.Secret = issued("a") },
			fields{"State.Credential": issued("a"), "NewSession": false, "State.Unproven": 0, "Work": true}},
		"a new credential starts afresh": {rejected, func(f *situation) { f.Secret = issued("a") },
			fields{"Reason": Reason(""), "State.Unproven": 2, "State.Retried": BeEmpty(), "State.Health.DownSince": now.Add(-time.Minute)}},
		"new settings are no new credential": {rejected, func(f *situation) {
			f.Secret = f.Credential.Via(&remote.Kubeconfig{Server: "https://a", ProxyURL: "http://proxy"})
		}, fields{"State.Credential.Kubeconfig.ProxyURL": "http://proxy", "State.Unproven": 1, "State.Retried": HaveLen(1)}},
		"another server has yet to accept": {none, func(f *situation) { f.Secret = issued("b") },
			fields{"NewSession": true, "Serve": true, "Register": false, "Work": false, "State.Memory.Secret": "b"}},
		"another cluster's credential": {none, func(f *situation) {
			f.Secret = issued("a")
			f.Secret.Identity.Cluster = "clone"
		}, fields{"State.Credential": joined().Credential, "Reason": SecretLost}},
		"a credential without expiry": {func(f *situation) {
			f.failing(remote.StepTCP, time.Minute)
			f.Credential.Expiry = time.Time{}
		}, none, fields{"Reason": Reason(""), "State.Report.CertificateExpiry": BeNil()}},

		"a third loss waits":                   {lostTwice(time.Minute), deleted, fields{"State.Loss.Count": 3, "Reason": Reason("")}},
		"an hour of peace forgives the losses": {lostTwice(2 * time.Hour), deleted, fields{"State.Loss.Count": 1, "Reason": SecretLost}},
		"an edit forgives the losses": {lostTwice(time.Minute), func(f *situation) { f.Secret, f.Sources[0].Digest = nil, "2" },
			fields{"State.Loss.Count": 1, "Reason": SecretLost}},

		"a heartbeat in its grace":   {none, heartbeatFailing(4 * time.Second), fields{"State.Report.Phase": agentstate.PhaseJoined}},
		"a heartbeat past its grace": {none, heartbeatFailing(5 * time.Second), fields{"State.Report.Phase": agentstate.PhaseUnreachable, "State.Health.DownSince": now}},
		"an outage after a refusal":  {forbidden, outage, fields{"Register": false, "State.Health.DownSince": now.Add(-time.Hour)}},
		"an outage after the wait for a first acceptance": {func(f *situation) {
			forbidden(f)
			f.Memory.AcceptedBy = ""
		}, outage, fields{"State.Health.DownSince": now}},
		"a deletion that was seen": {none, func(f *situation) { f.Session.DeletedUID = "uid" }, fields{"Release": true, "Register": false}},

		"new settings for a healthy hub": {none, func(f *situation) { f.Sources[1].Kubeconfig.ProxyURL = "http://proxy" },
			fields{"SettingsCheck.AllowForbidden": false, "SettingsCheck.Backoff.Max": 5 * time.Minute}},
		"new settings for a failing hub": {rejected, func(f *situation) { f.Sources[1].Kubeconfig.ProxyURL = "http://proxy" },
			fields{"SettingsCheck.AllowForbidden": true, "SettingsCheck.Backoff.Max": 20 * time.Second}},

		"its own hub recovers": {failingOver, func(f *situation) { f.Bootstrap.Recovery = Recovery{Source: "a", Digest: "1"} },
			fields{"NewSession": true, "NewBootstrap": true, "Reason": Reason(""), "State.Retried": BeEmpty()}},
		"an earlier hub recovers": {failingOver, func(f *situation) { f.Bootstrap.Recovery = Recovery{Source: "b", Digest: "1", ByBootstrap: true} },
			fields{"NewSession": false, "NewBootstrap": true, "Target.Name": "b", "State.Retried": ConsistOf("1")}},
	} {
		t.Run(name, func(t *testing.T) {
			f := joined("b", "a", "c")
			e.before(&f)
			f.noNews()
			e.news(&f)
			var want []types.GomegaMatcher
			for field, value := range e.want {
				want = append(want, HaveField(field, value))
			}
			NewWithT(t).Expect(Decide(f.State, f.Facts)).To(And(want...))
			checkDeadlines(t, f)
		})
	}
}

func TestPreferredHubs(t *testing.T) {
	for name, e := range map[string]struct {
		edit func(*situation)
		want string
	}{
		"its own hub, then the earlier one": {func(*situation) {}, "a: 1 bootstrap first repeat; b: 0 bootstrap first"},
		"with new settings":                 {func(f *situation) { f.Sources[1].Kubeconfig.ProxyURL = "http://proxy" }, "a: 2 bootstrap first repeat; b: 0 bootstrap first"},
		"after their second chance":         {func(f *situation) { f.Retried = []string{"1"} }, "a: 1 first repeat"},
		"after a denial":                    {func(f *situation) { f.Health = Health{Acceptance: Denied} }, "a: 1 repeat; b: 0 bootstrap first"},
		"once the target has the request":   {func(f *situation) { f.Bootstrap = waitingAt("c", "Pending") }, "a: 1 bootstrap first repeat"},
		"while leaving a hub that deleted the cluster": {func(f *situation) {
			f.failed("a", time.Minute, 1)
			f.Session.DeletedUID = "uid"
		}, "b: 0 bootstrap first"},
	} {
		f := joined("b", "a", "c")
		f.failing(remote.StepTCP, time.Hour)
		fail(&f.Facts, &f.State, &f.Sources[0], HubUnreachable)
		e.edit(&f)
		f.noNews()
		var got []string
		for _, probe := range Decide(f.State, f.Facts).PreferredHubs {
			text := fmt.Sprintf("%s: %d", probe.Source.Name, len(probe.Credentials))
			for i, on := range []bool{probe.Bootstrap, probe.First, probe.Repeat} {
				if on {
					text += []string{" bootstrap", " first", " repeat"}[i]
				}
			}
			got = append(got, text)
		}
		if got := strings.Join(got, "; "); got != e.want {
			t.Errorf("%s: the probes are %q, want %q", name, got, e.want)
		}
	}
}
