package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
)

// memberChecks judge a cluster by what its hub knows.
func memberChecks() []group {
	return []group{
		{"registration", []check{
			{id: "csr", title: "client certificate is issued", gives: "a client certificate", judge: (*examiner).memberCSR},
			{id: "acceptance", title: "hub accepts the cluster", gives: "acceptance", judge: (*examiner).memberAcceptance},
			{id: "heartbeat", title: "heartbeat is fresh", needs: []string{"csr", "acceptance"}, gives: "a heartbeat", judge: (*examiner).memberHeartbeat},
			{id: "available", title: "cluster is available", needs: []string{"heartbeat"}, judge: (*examiner).memberAvailable},
			{id: "agent-state", title: "agent reports no other problem", needs: []string{"csr", "acceptance"}, judge: (*examiner).memberProblems},
		}},
		{"workloads", []check{
			{id: "works", title: "works are applied", needs: []string{"csr", "acceptance"}, judge: (*examiner).works},
			{id: "addons", title: "add-ons are available", needs: []string{"heartbeat"}, judge: (*examiner).addons},
			{id: "drift", title: "objects are as their works say", needs: []string{"heartbeat"}, judge: (*examiner).memberDrift},
		}},
	}
}

func memberExaminer(f *facts.Fleet, name string, kubectlFlags []string) *examiner {
	e := newExaminer(&facts.Facts{Now: f.Now, ClusterName: name, Hub: f.Clusters[name]}, kubectlFlags)
	e.isHub = true
	return e
}

// Member judges one cluster of a fleet. The flags make kubectl talk to the hub.
func Member(f *facts.Fleet, name string, kubectlFlags []string) *report.Report {
	return memberExaminer(f, name, kubectlFlags).run(memberChecks(), &report.Report{ClusterName: name, Hub: f.Server})
}

// Fleet judges all its clusters, and puts the worst first.
func Fleet(f *facts.Fleet) *report.Fleet {
	r, cleaner := &report.Fleet{Clusters: []report.Row{}}, &examiner{Facts: &facts.Facts{}}
	r.Hub = cleaner.clean(f.Server)
	for _, unseen := range f.Unseen {
		r.Unseen = append(r.Unseen, cleaner.clean(unseen))
	}
	for name := range f.Clusters {
		r.Add(memberExaminer(f, name, nil).row(Member(f, name, nil)))
	}
	r.Sort()
	return r
}

func (e *examiner) row(checked *report.Report) report.Row {
	h, cluster := e.Hub, e.Hub.ManagedCluster.Value
	row := report.Row{
		Name: e.clean(cluster.Name), Status: checked.Status, Version: e.clean(e.version()), Kubernetes: e.clean(cluster.Status.Version.Kubernetes),
		Available: e.clean(string(e.clusterCondition(clusterv1.ManagedClusterConditionAvailable).Status)),
		Works:     count(h.Works, nil), WorksFailing: count(h.Works, e.workProblem), WorksDrifted: count(h.Works, workDrift),
		AddonsDown: count(h.Addons, addonProblem),
	}
	if e.wentBack() {
		row.WorksDrifted = count(h.Works, func(*facts.Conditioned) string { return "" })
	}
	if beat := e.lastHeartbeat(); !beat.IsZero() {
		row.Heartbeat, row.HeartbeatAge = &metav1.Time{Time: beat}, e.since(beat)
	} else if h.Lease.Err != nil {
		row.HeartbeatAge = "?"
	}
	if first := checked.First(checked.Status); checked.Status != report.OK {
		row.Rank = slices.IndexFunc(checked.Checks, func(c report.Result) bool { return c.ID == first.ID })
		row.Cause = e.clean(cmp.Or(first.Brief, map[string]string{"works": "works are failing", "addons": "add-ons are down", "drift": "objects have drifted"}[first.ID]))
		row.Detail = first.Detail
		if first.Brief == "" && len(first.Notes) > 0 {
			row.Detail = first.Notes[0]
		}
	}
	return row
}

// count counts the objects with a problem, or all. It returns nil if they could not be read.
func count(objects facts.Read[[]facts.Conditioned], problem func(*facts.Conditioned) string) *int {
	if objects.Err != nil {
		return nil
	}
	n := 0
	for i := range objects.Value {
		if problem == nil || problem(&objects.Value[i]) != "" {
			n++
		}
	}
	return &n
}

func (v verdict) inBrief(format string, args ...any) verdict {
	v.Brief = fmt.Sprintf(format, args...)
	return v
}

func (e *examiner) clusterCondition(conditionType string) metav1.Condition {
	if c := meta.FindStatusCondition(e.Hub.ManagedCluster.Value.Status.Conditions, conditionType); c != nil {
		return *c
	}
	return metav1.Condition{}
}

func (e *examiner) everJoined() bool {
	return e.clusterCondition(clusterv1.ManagedClusterConditionJoined).Status == metav1.ConditionTrue
}

// version is empty unless our agent reports one.
func (e *examiner) version() string {
	for _, claim := range e.Hub.ManagedCluster.Value.Status.ClusterClaims {
		if claim.Name == names.VersionClaim {
			return claim.Value
		}
	}
	return ""
}

// lastHeartbeat is zero before the join, since the hub itself stamps a new lease.
func (e *examiner) lastHeartbeat() time.Time {
	if lease := e.Hub.Lease.Value; lease != nil && lease.Spec.RenewTime != nil && e.everJoined() {
		return lease.Spec.RenewTime.Time
	}
	return time.Time{}
}

func (e *examiner) memberCSR() verdict {
	csr := e.Hub.CSR.Value
	switch {
	case e.Hub.CSR.Err != nil:
		return skip("cannot read the CSRs: %v", e.Hub.CSR.Err)
	case csr == nil && !e.everJoined():
		return skip("the hub has no request from it")
	case csr == nil, len(csr.Status.Certificate) > 0:
		return ok("", "")
	}
	// One that is still available has a certificate, and asks for the next.
	found := fail
	if e.clusterCondition(clusterv1.ManagedClusterConditionAvailable).Status == metav1.ConditionTrue {
		found = warn
	}
	if len(csr.Status.Conditions) == 0 {
		return found("", "CSR %s has waited %s for approval", csr.Name, e.since(csr.CreationTimestamp.Time)).inBrief("CSR awaits approval").
			fix(report.OnHub, "approve it, if it is this cluster's", e.onHub("certificate approve %s", csr.Name))
	}
	if last := csr.Status.Conditions[len(csr.Status.Conditions)-1]; last.Type != certificatesv1.CertificateApproved {
		return found("", "CSR %s is %s: %s", csr.Name, last.Type, last.Message).inBrief("CSR is %s", strings.ToLower(string(last.Type))).
			fix(report.OnHub, "delete it, and the agent asks again", e.onHub("delete csr %s", csr.Name))
	}
	return found("", "CSR %s is approved, and has not been signed", csr.Name).inBrief("CSR is not signed").
		fix(report.OnHub, "see that kube-controller-manager runs, and signs client certificates", e.onHub("describe csr %s", csr.Name))
}

func (e *examiner) memberAcceptance() verdict {
	switch cluster := e.Hub.ManagedCluster.Value; {
	case cluster.DeletionTimestamp != nil:
		return fail("", "the ManagedCluster has been in deletion for %s", e.since(cluster.DeletionTimestamp.Time)).inBrief("being deleted").
			fix(report.OnHub, "see what holds it", e.onHub("-n %s get manifestworks,managedclusteraddons", cluster.Name))
	case !cluster.Spec.HubAcceptsClient:
		return fail("", "hubAcceptsClient is false").inBrief("not accepted").
			fix(report.OnHub, "accept it", e.onHub("patch managedcluster %s --type merge -p %s", cluster.Name, `{"spec":{"hubAcceptsClient":true}}`))
	}
	return ok("", "")
}

func (e *examiner) memberHeartbeat() verdict {
	const askTheSite = "the cause is at the site or on the way there: there, run kubectl klusterlet doctor"
	beat := e.lastHeartbeat()
	period := time.Duration(cmp.Or(e.Hub.ManagedCluster.Value.Spec.LeaseDurationSeconds, 60)) * time.Second
	switch {
	case !e.everJoined():
		return fail("", "its agent has never reported").inBrief("never joined").fix(report.OnManaged, askTheSite)
	case e.Hub.Lease.Err != nil:
		return skip("cannot read the leases: %v", e.Hub.Lease.Err)
	case beat.IsZero():
		return skip("the hub has no lease for it")
	case e.Now.Sub(beat) <= 2*period+time.Second:
		return ok("", "%s ago", e.since(beat))
	}
	found := warn
	if e.Now.Sub(beat) > 5*period {
		found = fail
	}
	return found("", "silent for %s, since %s", e.since(beat), beat.UTC().Format(time.RFC3339)).inBrief("silent for %s", e.since(beat)).fix(report.OnManaged, askTheSite)
}

func (e *examiner) memberAvailable() verdict {
	available := e.clusterCondition(clusterv1.ManagedClusterConditionAvailable)
	if available.Status == metav1.ConditionTrue {
		return ok("", "")
	}
	brief := "availability is unknown"
	if available.Status == metav1.ConditionFalse {
		brief = "its API server fails"
	} else if e.clusterCondition(clusterv1.ManagedClusterConditionClockSynced).Status == metav1.ConditionFalse {
		brief = agentstate.InBrief(agentstate.ClockOffset)
	}
	return fail("", "%s: %s", brief, available.Message).inBrief("%s", brief).fix(report.OnHub, "see its conditions", e.onHub("describe managedcluster %s", e.ClusterName))
}

const notOurs = "it reports no version: its agent is the reference implementation, or has report-to-hub off"

// memberProblems goes by the claim too, since the reference implementation leaves our last condition in place.
func (e *examiner) memberProblems() verdict {
	c := e.clusterCondition(names.ConditionKlusterletDegraded)
	switch {
	case e.version() == "" || c.Type == "":
		return skip(notOurs)
	case c.Status != metav1.ConditionTrue:
		return ok("", "version %s", e.version())
	}
	lines := strings.Split(c.Message, "\n")
	return warn("", "%s", lines[0]).inBrief("%s", agentstate.InBrief(c.Reason)).list(lines[1:])
}

// wentBack is true where the reference implementation has dropped our claim, and left our conditions as they were.
func (e *examiner) wentBack() bool {
	return e.version() == "" && e.clusterCondition(names.ConditionKlusterletDegraded).Type != ""
}

func (e *examiner) memberDrift() verdict {
	if v := e.drift(); !e.wentBack() && (v.Status != report.OK || e.version() != "") {
		return v
	}
	return skip(notOurs)
}
