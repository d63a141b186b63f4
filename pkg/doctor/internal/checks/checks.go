// Package checks judges facts. It needs no client and no clock.
package checks

import (
	"slices"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/remote"
)

// check is one line of the report.
type check struct {
	id, title string
	// needs are the checks without which this one would only repeat their failure. Those name what
	// they give, for the reason of the skip.
	needs []string
	gives string
	judge func(*examiner) verdict
	// only, if set, says whether the check is in the report.
	only func(*examiner) bool
}

type group struct {
	name   string
	checks []check
}

func clusterChecks() []group {
	return []group{
		{"installation", []check{
			{id: "cluster", title: "cluster answers", gives: "the cluster", judge: (*examiner).cluster},
			{id: "crd", title: "Klusterlet CRD is installed", needs: []string{"cluster"}, gives: "the CRD", judge: (*examiner).crd},
			{id: "operator", title: "operator runs", needs: []string{"crd"}, judge: (*examiner).operator},
			{id: "klusterlet", title: "Klusterlet is applied", needs: []string{"crd"}, gives: "an applied Klusterlet", judge: (*examiner).klusterlet},
			{id: "agents", title: "agent pods run", needs: []string{"klusterlet"}, gives: "a running agent", judge: (*examiner).agents},
			{id: "leader", title: "an agent leads", needs: []string{"agents"}, gives: "a leading agent", judge: (*examiner).leader},
			{id: "takeover", title: "nothing blocks a takeover from the reference implementation", judge: (*examiner).takeover},
		}},
		{"connection", slices.Concat([]check{
			{id: "bootstrap", title: "bootstrap secret is usable", needs: []string{"klusterlet"}, gives: "a bootstrap secret", judge: (*examiner).bootstrap},
			{id: "aws", title: "agent's pod has an AWS credential", needs: []string{"leader"}, gives: "an AWS credential", judge: at(remote.StepAWS), only: (*examiner).usesRole},
		}, connectionChecks("bootstrap", "leader", "aws"))},
		{"registration", []check{
			{id: "csr", title: "client certificate is issued", needs: []string{"permissions"}, gives: "a client certificate", judge: (*examiner).csr, only: (*examiner).usesCertificate},
			{id: "role", title: "hub has made the cluster's IAM role", needs: []string{"permissions"}, gives: "the role", judge: (*examiner).role, only: (*examiner).usesRole},
			{id: "acceptance", title: "hub accepts the cluster", needs: []string{"csr", "role"}, gives: "acceptance", judge: (*examiner).acceptance},
			{id: "certificate", title: "client certificate is not about to expire", needs: []string{"csr"}, judge: (*examiner).certificate, only: (*examiner).usesCertificate},
			{id: "clock", title: "clock agrees with the hub's", needs: []string{"authentication"}, gives: "the right time", judge: (*examiner).clock},
			{id: "heartbeat", title: "heartbeat is fresh", needs: []string{"acceptance", "clock"}, judge: (*examiner).heartbeat},
			{id: "agent-state", title: "agent reports no other problem", needs: []string{"acceptance"}, judge: (*examiner).agentState},
		}},
		{"workloads", []check{
			{id: "addons", title: "add-ons are available", needs: []string{"acceptance"}, judge: (*examiner).addons},
			{id: "works", title: "works are applied", needs: []string{"acceptance"}, judge: (*examiner).works},
			{id: "copies", title: "works come from the hub, not from stored copies", needs: []string{"leader"}, judge: (*examiner).copies},
			{id: "evictions", title: "no work is about to be evicted", needs: []string{"leader"}, judge: (*examiner).evictions},
		}},
	}
}

func fileChecks() []group {
	return []group{{"connection", slices.Concat(
		[]check{{id: "bootstrap", title: "bootstrap kubeconfig is usable", gives: "a kubeconfig", judge: (*examiner).file}},
		connectionChecks("bootstrap"),
	)}}
}

func at(step remote.Step) func(*examiner) verdict {
	return func(e *examiner) verdict { return e.step(step) }
}

func connectionChecks(needs ...string) []check {
	return []check{
		{id: "dns", title: "hub's name resolves", needs: needs, gives: "the hub's address", judge: at(remote.StepDNS)},
		{id: "tcp", title: "hub's port is open", needs: []string{"dns"}, gives: "a connection", judge: at(remote.StepTCP)},
		{id: "proxy", title: "proxy lets the connection through", needs: []string{"tcp"}, gives: "a connection", judge: at(remote.StepProxy)},
		{id: "tls", title: "hub's certificate is trusted", needs: []string{"proxy"}, gives: "a trusted connection", judge: at(remote.StepTLS)},
		{id: "api", title: "hub's API answers", needs: []string{"tls"}, gives: "the hub's API", judge: at(remote.StepServer)},
		{id: "authentication", title: "hub knows the credential", needs: []string{"api"}, gives: "a working credential", judge: at(remote.StepAuthentication)},
		{id: "permissions", title: "credential has its permissions", needs: []string{"authentication"}, gives: "permissions", judge: at(remote.StepPermission)},
	}
}

// Cluster judges a cluster. The flags, such as a --context, make kubectl talk to it.
func Cluster(f *facts.Facts, kubectlFlags []string) *report.Report {
	e := newExaminer(f, kubectlFlags)
	if f.Klusterlet == nil {
		return e.run(clusterChecks(), &report.Report{})
	}
	e.connection = e.judgeConnection()
	return e.run(clusterChecks(), &report.Report{Klusterlet: f.Klusterlet.Name, ClusterName: f.ClusterName, Hub: f.HubServer()})
}

func newExaminer(f *facts.Facts, kubectlFlags []string) *examiner {
	e := &examiner{Facts: f, kubectl: "kubectl", helm: "helm"}
	for _, flag := range kubectlFlags {
		e.kubectl += " " + quote(flag)
		if flag == "--context" {
			flag = "--kube-context"
		}
		e.helm += " " + quote(flag)
	}
	return e
}

// File judges a bootstrap kubeconfig file.
func File(f *facts.Facts) *report.Report {
	e := &examiner{Facts: f, connection: connection{failure: f.Bootstrap.Failure, source: report.Workstation}}
	return e.run(fileChecks(), &report.Report{Hub: f.HubServer()})
}

func (e *examiner) run(groups []group, r *report.Report) *report.Report {
	// lacking holds, for each check that failed or was skipped for it, what is missing.
	lacking := map[string]string{}
	for _, g := range groups {
		for _, c := range g.checks {
			if c.only != nil && !c.only(e) {
				continue
			}
			var v verdict
			if i := slices.IndexFunc(c.needs, func(id string) bool { return lacking[id] != "" }); i >= 0 {
				v = blocked(lacking[c.needs[i]])
			} else {
				v = c.judge(e)
			}
			lacking[c.id] = v.lacks
			if v.Status == report.Fail && !v.passable {
				lacking[c.id] = c.gives
			}
			if v.Status != "" {
				v.ID, v.Group, v.Title = c.id, g.name, c.title
				if e.isHub {
					v.Source = ""
				}
				r.Add(e.printable(v.Result))
			}
		}
	}
	r.ClusterName, r.Hub = e.clean(r.ClusterName), e.clean(r.Hub)
	return r
}
