package policy

import (
	"errors"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/remote"
)

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func bootstrap(name string) source.Snapshot {
	return source.Snapshot{Name: name, Digest: "1", Kubeconfig: &remote.Kubeconfig{Server: "https://" + name, ClusterName: "hub"}}
}

// situation is the two arguments of Decide.
type situation struct {
	Facts
	State
}

// joined is an agent that hub a accepts, with a bootstrap kubeconfig for each name.
func joined(names ...string) situation {
	identity := auth.Identity{Cluster: "edge", Agent: "one"}
	f := situation{
		Facts{Now: now, Jitter: 0.5, Identity: identity, Timeout: 10 * time.Minute},
		State{
			Memory:     agentstate.Memory{AcceptedBy: "https://a", Secret: "a"},
			Credential: &auth.Credential{Identity: identity, Kubeconfig: bootstrap("a").Kubeconfig, Expiry: now.Add(time.Hour)},
			Health:     Health{Acceptance: Accepted, Since: now.Add(-time.Hour)},
		},
	}
	for _, name := range names {
		f.Sources = append(f.Sources, bootstrap(name))
	}
	return f
}

// noNews makes the facts those that the state came from.
func (f *situation) noNews() {
	if !f.Loss.Lost {
		f.Secret = f.Credential
	}
	f.Loss.Digests = ""
	for _, b := range f.Sources {
		f.Loss.Digests += b.Digest
	}
	f.Session.Acceptance, f.Session.WatchFailure = f.Health.Acceptance, f.Health.Failure
}

func (f *situation) failing(step remote.Step, d time.Duration) {
	f.Health.Failure, f.Health.Since, f.Health.DownSince = &remote.Failure{Step: step}, now.Add(-d), now.Add(-d)
	if step == remote.StepPermission {
		f.Health.Acceptance = Missing
	}
}

func (f *situation) failed(name string, ago time.Duration, count int) {
	if f.Memory.Failed == nil {
		f.Memory.Failed = map[string]agentstate.CoolDown{}
	}
	f.Memory.Failed[name] = agentstate.CoolDown{Digest: "1", At: metav1.NewTime(now.Add(-ago)), Count: count}
}

func waitingAt(name, status string) Bootstrap {
	return Bootstrap{Source: name, Digest: "1", Acceptance: Pending, Request: &auth.Request{Name: "edge-1", Refused: status == "Denied"}}
}

func failingAt(name string, d time.Duration) Bootstrap {
	return Bootstrap{Source: name, Digest: "1", Failure: &remote.Failure{Step: remote.StepTCP}, FailingSince: now.Add(-d)}
}

// summary lists what a plan runs.
func summary(p Plan) string {
	var words []string
	for i, on := range []bool{p.Serve, p.Register, p.Work, p.SettingsCheck != nil} {
		if on {
			words = append(words, []string{"serve", "register", "work", "try"}[i])
		}
	}
	if p.Reason != "" {
		words = append(words, string(p.Reason)+"@"+p.Target.Name)
	}
	return strings.Join(words, " ")
}

type example struct {
	name string
	edit func(*situation)
	want string
}

func check(t *testing.T, names []string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			f := joined(names...)
			e.edit(&f)
			f.noNews()
			p := Decide(f.State, f.Facts)
			if got := summary(p); got != e.want {
				t.Errorf("plan is %q, want %q", got, e.want)
			}
			checkDeadlines(t, f)
		})
	}
}

const all = "serve register work"

func TestOneHub(t *testing.T) {
	detached := func(f *situation) {
		f.failing(remote.StepPermission, time.Hour)
		f.Memory.DeletedUID, f.Memory.Detach = "uid", &agentstate.Detach{Server: "https://a", Digests: map[string]string{"a": "1"}}
	}
	moving := func(f *situation) { f.Sources[0].Kubeconfig.Server = "https://b" }
	absent := func(f *situation) {
		f.Sources[0] = source.Snapshot{Name: "a", Failure: remote.Classify(nil, errors.New("gone"))}
	}
	check(t, []string{"a"}, []example{
		{"settled", func(*situation) {}, all},
		{"first start", func(f *situation) { f.Credential, f.Health = nil, Health{} }, "no_certificate@a"},
		{"no bootstrap secret", absent, all},
		{"new token", func(f *situation) { f.Sources[0].Kubeconfig.Token = "new" }, all},
		{"new CA", func(f *situation) { f.Sources[0].Kubeconfig.CAData = []byte("new") }, all + " try"},
		{"new settings that drop the certificate", func(f *situation) {
			f.Sources[0].Kubeconfig.ProxyURL, f.SettingsFailure = "http://proxy", &remote.Failure{Step: remote.StepAuthentication}
		}, all + " try"},
		{"hub rebuilt at its URL", func(f *situation) {
			f.failing(remote.StepTLS, 0)
			f.Sources[0].Kubeconfig.CAData, f.SettingsFailure = []byte("new"), &remote.Failure{Step: remote.StepAuthentication}
		}, all + " try certificate_rejected@a"},
		{"renamed entry", func(f *situation) { f.Sources[0].Kubeconfig.ClusterName = "other" }, all + " entry_renamed@a"},
		{"renamed agent", func(f *situation) { f.Identity.Agent = "two" }, all + " agent_renamed@a"},
		{"lost secret", func(f *situation) { f.Loss.Lost = true }, all + " secret_deleted@a"},
		{"lost secret and new CA", func(f *situation) { f.Loss.Lost, f.Sources[0].Kubeconfig.CAData = true, []byte("new") }, all + " secret_deleted@a"},
		{"other server that fails", func(f *situation) { moving(f); f.Bootstrap = failingAt("a", time.Hour) }, all + " server_changed@a"},
		{"other server that takes the credential", func(f *situation) { moving(f); f.Bootstrap = waitingAt("a", "Pending") }, all + " server_changed@a"},
		{"other server, from a hub that never accepted the cluster", func(f *situation) {
			moving(f)
			f.failing(remote.StepPermission, 0)
			f.Bootstrap, f.Memory.AcceptedBy = waitingAt("a", "Pending"), ""
		}, "server_changed@a"},
		{"other server, after a restart", func(f *situation) { moving(f); f.Memory.PendingServer = "https://b" }, all + " server_changed@a"},
		{"back to the old server", func(f *situation) { f.Memory.PendingServer = "https://b" }, all},
		{"long outage", func(f *situation) { f.failing(remote.StepTCP, 24*time.Hour) }, all},
		{"brief 401", func(f *situation) { f.failing(remote.StepAuthentication, 8*time.Second) }, all},
		{"lasting 401", func(f *situation) { f.failing(remote.StepAuthentication, 9*time.Second) }, all + " certificate_rejected@a"},
		{"lasting 401 with less jitter", func(f *situation) { f.failing(remote.StepAuthentication, 3*time.Second); f.Jitter = 0 }, all + " certificate_rejected@a"},
		{"401 for one new certificate after another", func(f *situation) { f.failing(remote.StepAuthentication, 2*time.Minute); f.Unproven = 5 }, all},
		{"expired", func(f *situation) {
			f.failing(remote.StepAuthentication, 0)
			f.Credential.Expiry = now.Add(-time.Second)
		}, all + " certificate_expired@a"},
		{"expired by a wrong clock", func(f *situation) {
			f.failing(remote.StepTCP, 0)
			f.Now, f.Session.ClockOffset = now.Add(2*time.Hour), 2*time.Hour
		}, all},
		{"expired by a clock that was just set", func(f *situation) { f.Now = now.Add(2 * time.Hour) }, all},
		{"secret lost again and again", func(f *situation) { f.Loss.Lost, f.Loss.Count, f.Loss.Since = true, 5, now.Add(-time.Minute) }, all},
		{"expired by a clock yet to be compared", func(f *situation) { f.Now, f.Health = now.Add(2*time.Hour), Health{} }, "serve work"},
		{"awaiting acceptance", func(f *situation) { f.failing(remote.StepPermission, 0); f.Memory.AcceptedBy = "" }, "serve"},
		{"missing", func(f *situation) { f.failing(remote.StepPermission, time.Minute) }, "serve work cluster_missing@a"},
		{"denied", func(f *situation) { f.Health.Acceptance = Denied }, "serve work"},
		{"seen deleted", func(f *situation) { f.failing(remote.StepPermission, time.Minute); f.Session.DeletedUID = "uid" }, "serve work"},
		{"seen deleted during a move", func(f *situation) {
			moving(f)
			f.Bootstrap, f.Health.Acceptance, f.Session.DeletedUID = failingAt("a", time.Hour), Deleting, "uid"
		}, "serve work server_changed@a"},
		{"detached", detached, "serve work"},
		{"detached, and still seen as it was", func(f *situation) { detached(f); f.Health, f.Session.UID = Health{Acceptance: Accepted}, "uid" }, "serve work"},
		{"detached, and created again", func(f *situation) { detached(f); f.Health, f.Session.UID = Health{Acceptance: Pending}, "new" }, "serve work"},
		{"detached, and accepted again", func(f *situation) { detached(f); f.Health, f.Session.UID = Health{Acceptance: Accepted}, "new" }, all},
		{"detached, and the hub secret deleted", func(f *situation) { detached(f); f.Loss.Lost = true }, "serve work"},
		{"detached, and the bootstrap secret deleted", func(f *situation) { detached(f); absent(f) }, "serve work"},
		{"detached, and the bootstrap secret edited", func(f *situation) {
			detached(f)
			f.Sources[0].Digest, f.Session.DeletedUID = "2", "uid"
		}, "serve work cluster_missing@a"},
	})
}

func TestDrivers(t *testing.T) {
	role := eks.Login{Region: "us-west-2", Cluster: "hub", Role: "arn:aws:iam::111111111111:role/ocm-hub-a"}
	hasRole := func(f *situation) {
		f.Login, f.Credential = role, auth.ForRole(f.Identity, f.Credential.Kubeconfig, role)
	}
	check(t, []string{"a"}, []example{
		{"a role", hasRole, all},
		{"a role, and a renamed agent", func(f *situation) { hasRole(f); f.Identity.Agent = "two" }, all},
		{"from a certificate to a role", func(f *situation) { f.Login = role }, all + " try"},
		{"a corrected role", func(f *situation) { hasRole(f); f.Login.Role += "b" }, all + " try"},
		{"a role at another hub", func(f *situation) {
			f.Login, f.Sources[0].Kubeconfig.Server = role, "https://b"
		}, all + " server_changed@a"},
		{"a role that is refused", func(f *situation) { hasRole(f); f.failing(remote.StepAuthentication, time.Minute) }, all + " certificate_rejected@a"},
		{"a pod with no AWS credential", func(f *situation) { hasRole(f); f.failing(remote.StepAWS, time.Hour) }, all},
		{"from csr to grpc", func(f *situation) {
			f.Sources[0].Kubeconfig = &remote.Kubeconfig{Server: "a:8090", ClusterName: "hub", API: f.Sources[0].Kubeconfig}
		}, all + " server_changed@a"},
	})
}

func TestSeveralHubs(t *testing.T) {
	denied := func(f *situation) { f.Health.Acceptance = Denied }
	allFailed := func(f *situation, ago time.Duration, count int) {
		denied(f)
		f.failed("b", ago, count)
		f.failed("c", ago+time.Second, count)
	}
	interrupted := func(f *situation, d time.Duration) {
		f.failing(remote.StepAuthentication, time.Hour)
		f.Bootstrap = failingAt("a", d)
		f.Bootstrap.Request = waitingAt("a", "Pending").Request
	}
	check(t, []string{"b", "a", "c"}, []example{
		{"no failback", func(*situation) {}, all},
		{"first start", func(f *situation) { f.Credential, f.Health = nil, Health{} }, "no_certificate@b"},
		{"denied", denied, "serve work failover@b"},
		{"short outage", func(f *situation) { f.failing(remote.StepTCP, 9*time.Minute) }, all},
		{"long outage", func(f *situation) { f.failing(remote.StepTCP, 10*time.Minute) }, all + " failover@b"},
		{"recovered in time", func(f *situation) { f.failed("a", time.Second, 1); f.Bootstrap = failingAt("b", time.Second) }, all},
		{"awaiting first acceptance", func(f *situation) { f.failing(remote.StepPermission, time.Hour); f.Memory.AcceptedBy = "" }, "serve cluster_missing@a"},
		{"expired, with a CSR waiting", func(f *situation) {
			f.failing(remote.StepAuthentication, time.Hour)
			f.Bootstrap = waitingAt("a", "Pending")
		}, all + " certificate_rejected@a"},
		{"expired, with a CSR waiting through a short outage", func(f *situation) { interrupted(f, time.Second) }, all + " certificate_rejected@a"},
		{"expired, with a CSR waiting through a long outage", func(f *situation) { interrupted(f, 10*time.Minute) }, all + " failover@b"},
		{"expired, with a dead token", func(f *situation) {
			f.failing(remote.StepAuthentication, time.Hour)
			f.Bootstrap = failingAt("a", time.Hour)
		}, all + " failover@b"},
		{"401, with a timeout as short as the wait for a bootstrap", func(f *situation) {
			f.failing(remote.StepAuthentication, 5*time.Second)
			f.Timeout = 9 * time.Second
		}, all + " certificate_rejected@a"},
		{"its secret deleted", func(f *situation) { f.Sources[1] = source.Snapshot{Name: "a"} }, all},
		{"its server mistyped", func(f *situation) {
			f.Sources[1].Kubeconfig.Server, f.Bootstrap = "https://typo", failingAt("a", time.Hour)
		}, all + " server_changed@a"},
		{"back while the next has yet to approve", func(f *situation) {
			f.failed("a", time.Minute, 1)
			f.Health, f.Memory.PendingServer, f.Bootstrap = Health{}, "https://b", waitingAt("b", "Pending")
			f.Bootstrap.Recovery.Source = "a"
		}, "serve work"},
		{"an earlier one is back", func(f *situation) {
			denied(f)
			f.failed("b", time.Second, 1)
			f.Bootstrap = Bootstrap{Source: "c", Digest: "1", Recovery: Recovery{Source: "b"}}
		}, "serve work failover@b"},
		{"taken off the list", func(f *situation) { f.Sources = append(f.Sources[:1], f.Sources[2]) }, all + " failover@b"},
		{"seen deleted", func(f *situation) { f.failing(remote.StepPermission, time.Hour); f.Session.DeletedUID = "uid" }, "serve work"},
		{"next is cooling down", func(f *situation) { denied(f); f.failed("b", time.Minute, 1) }, "serve work failover@c"},
		{"next has cooled down", func(f *situation) { denied(f); f.failed("b", coolDown, 1) }, "serve work failover@b"},
		{"next was edited", func(f *situation) { denied(f); f.failed("b", time.Minute, 1); f.Sources[0].Digest = "2" }, "serve work failover@b"},
		{"next is on probation", func(f *situation) { denied(f); f.Bootstrap = failingAt("b", time.Second) }, "serve work failover@b"},
		{"next does not answer", func(f *situation) { denied(f); f.Bootstrap = failingAt("b", probation) }, "serve work failover@c"},
		{"next has denied the cluster", func(f *situation) { denied(f); f.Bootstrap = Bootstrap{Source: "b", Digest: "1", Acceptance: Denied} }, "serve work failover@c"},
		{"next denies the CSR", func(f *situation) { denied(f); f.Bootstrap = waitingAt("b", "Denied") }, "serve work failover@c"},
		{"next takes the credential", func(f *situation) { denied(f); f.Bootstrap = waitingAt("b", "Pending") }, "failover@b"},
		{"chosen, after a restart", func(f *situation) { f.Health, f.Memory.PendingServer = Health{}, "https://c" }, "failover@c"},
		{"chosen, in a short outage", func(f *situation) {
			f.Health, f.Memory.PendingServer, f.Bootstrap = Health{}, "https://b", failingAt("b", time.Minute)
		}, "failover@b"},
		{"chosen, in a long outage", func(f *situation) {
			f.failed("a", 10*time.Minute, 1)
			f.Health, f.Memory.PendingServer, f.Bootstrap = Health{}, "https://b", failingAt("b", 10*time.Minute)
		}, "serve work failover@c"},
		{"all failed just now", func(f *situation) { allFailed(f, time.Second, 1) }, "serve work"},
		{"all failed a pause ago", func(f *situation) { allFailed(f, 2*time.Second, 1) }, "serve work failover@c"},
		{"all failed often", func(f *situation) { allFailed(f, 40*time.Second, 100) }, "serve work"},
		{"all failed often, the longest pause ago", func(f *situation) { allFailed(f, time.Minute, 100) }, "serve work failover@c"},
	})
}
