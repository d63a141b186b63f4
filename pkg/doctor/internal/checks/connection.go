package checks

import (
	"cmp"
	"fmt"
	"net"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

// connection is how far the agent gets with its hub.
type connection struct {
	// source is empty if nobody can tell, and unknown then says why.
	source  report.Source
	unknown string
	failure *remote.Failure
}

// onRoute reports whether a step depends on where the connection starts.
func onRoute(f *remote.Failure) bool {
	return f != nil && f.Step != remote.StepAuthentication && f.Step != remote.StepPermission && f.Step != remote.StepAWS
}

// judgeConnection prefers the cluster's word, since the workstation's network is not the agent's.
func (e *examiner) judgeConnection() connection {
	inside, known := e.insideFailure()
	probe := e.probe()
	switch {
	case probe == nil && !known:
		return connection{unknown: "the cluster has not reported on it"}
	case probe == nil:
	case !known && onRoute(probe.Failure):
		return connection{unknown: "the cluster has not reported on it, and this machine does not reach the hub"}
	case !known:
		return connection{source: report.Workstation, failure: probe.Failure}
	case e.Registration != nil || probe.Failure == nil:
	case inside == nil && !onRoute(probe.Failure):
		// The operator looks only now and then, and a refused credential is refused everywhere.
		return connection{source: report.Workstation, failure: probe.Failure}
	case inside != nil && inside.Step == probe.Failure.Step:
		// The same finding, in better words than a condition of the reference implementation.
		inside = probe.Failure
	}
	return connection{source: report.Cluster, failure: inside}
}

func (e *examiner) step(step remote.Step) verdict {
	c := e.connection
	switch {
	case c.source == "":
		return skip("%s", c.unknown)
	case step == remote.StepServer && e.Hub != nil && e.Hub.NotOCM:
		return e.changeKubeconfig(fail(report.Workstation, "%s is a Kubernetes cluster, but no hub: it serves no ManagedClusters", e.HubServer()),
			"use a bootstrap kubeconfig of the hub")
	case step == remote.StepPermission && e.Klusterlet != nil && e.Certified() && e.unaccepted():
		return skip("the hub grants them when it accepts the cluster")
	case c.failure != nil && (c.failure.Step == step || c.failure.Step == remote.StepKubeconfig):
		return e.failedStep(c.failure, c.source)
	}
	proxy := e.proxy()
	switch step {
	case remote.StepDNS, remote.StepTCP:
		return e.passedRoute(step, proxy)
	case remote.StepProxy:
		if proxy == "" {
			return skip("no proxy is set")
		}
		return ok(c.source, "%s", proxy)
	case remote.StepTLS:
		if k := e.kubeconfig(); k != nil && k.Insecure {
			return skip("the kubeconfig sets insecure-skip-tls-verify")
		}
	case remote.StepServer:
		if probe := e.probe(); probe != nil && onRoute(probe.Failure) {
			return ok(c.source, "though not to this machine, which fails at the %s step", probe.Failure.Step)
		}
	case remote.StepAuthentication:
		return ok(c.source, "%s", e.credentialSummary())
	}
	return ok(c.source, "")
}

func (e *examiner) passedRoute(step remote.Step, proxy string) verdict {
	host := e.hubHost()
	switch {
	case proxy != "":
		return skip("left to the proxy")
	case step == remote.StepTCP:
	case net.ParseIP(host) != nil:
		return skip("it is an IP address")
	case e.Dial.Alias(host) != "":
		return ok(e.connection.source, "by its alias, to %s", e.Dial.Alias(host))
	}
	return ok(e.connection.source, "")
}

// proxy names the proxy on the route of whoever made the connection, or is "".
func (e *examiner) proxy() string {
	k := e.kubeconfig()
	switch {
	case k == nil:
		return ""
	case k.ProxyURL != "" || e.connection.source == report.Workstation:
		return k.Proxy(e.Dial)
	case e.Klusterlet.Annotations[names.HTTPSProxy] != "":
		return k.Proxy(remote.DialOptions{Proxy: remote.ProxySetting(e.Klusterlet.Annotations[names.HTTPSProxy], e.Klusterlet.Annotations[names.NoProxy])})
	}
	return ""
}

func (e *examiner) failedStep(f *remote.Failure, source report.Source) verdict {
	v := fail(source, "%s", f.Cause)
	if onRoute(f) && e.Klusterlet == nil && f.Step != remote.StepTLS && f.Step != remote.StepServer {
		v = v.note("This was tried from this machine. The cluster's network may differ.")
	} else if probe := e.probe(); onRoute(f) && probe != nil && !onRoute(probe.Failure) {
		v = v.note("This machine does reach the hub, so look at the cluster's own network.")
	}
	if f.Step == remote.StepTCP && e.Klusterlet != nil && e.loopback() {
		v = v.note("Note that %s.", loopbackNote)
	}
	fix := cmp.Or(f.Fix, "correct the bootstrap kubeconfig, or the cluster's route to the hub")
	alias := e.Dial.Alias(e.hubHost())
	switch {
	case f.Step == remote.StepAWS:
		return v.fix(e.here(), fix, e.command("-n %s describe serviceaccounts", e.Namespace))
	case f.Step == remote.StepAuthentication && e.usesRole() && strings.Contains(f.Cause, ":role/"):
		return v.fix(report.OnHub, fix, shell("kubectl describe managedcluster %s", e.ClusterName))
	case f.Step == remote.StepServer && e.Driver() == operatorv1.GRPCAuthType:
		return v.fix(report.OnHub, fix, hubPodsCommand)
	case f.Step == remote.StepServer:
		return v.fix(report.OnHub, fix, "kubectl get --raw '/readyz?verbose'")
	case f.Step == remote.StepPermission && e.Certified():
		return v.fix(report.OnHub, "check that the hub's registration controller runs: it grants these", hubPodsCommand)
	case f.Step == remote.StepPermission:
		return v.fix(report.OnHub, "grant the bootstrap role to the kubeconfig's user",
			shell("kubectl create clusterrolebinding bootstrap-%s --clusterrole=open-cluster-management:bootstrap --user=%s",
				cmp.Or(e.ClusterName, "klusterlet"), e.bootstrapUser()))
	case f.Step == remote.StepDNS && e.Klusterlet == nil:
		return v.fix(report.OnWorkstation, "correct the server's name, or give its address here and as the chart's klusterlet.hubApiServerHostAlias",
			shell("kubectl klusterlet doctor --bootstrap-kubeconfig %s --host-alias %s=IP", e.Bootstrap.Name, e.hubHost()))
	case f.Step == remote.StepTCP && e.Klusterlet == nil && alias != "":
		fix = "check the alias's address in --host-alias, that the server is up, and that no firewall is in the way"
	case e.Klusterlet != nil && e.hubHost() != "" && (f.Step == remote.StepDNS && alias == "" || f.Step == remote.StepTCP && alias != ""):
		patch := fmt.Sprintf(`{"spec":{"hubApiServerHostAlias":{"hostname":%q,"ip":"IP"}}}`, e.hubHost())
		return v.fix(e.here(), fix, e.command("patch klusterlet %s --type merge -p %s", e.Klusterlet.Name, patch))
	}
	return e.changeKubeconfig(v, fix)
}

const hubPodsCommand = "kubectl -n open-cluster-management-hub get pods"

func (e *examiner) changeKubeconfig(v verdict, fix string) verdict {
	if e.Klusterlet == nil {
		return v.fix(report.OnWorkstation, fix)
	}
	return v.fix(e.here(), fix, e.replaceSecret(e.Bootstrap.Name))
}

// bootstrapUser is who the hub takes the bootstrap credential for, or a word to replace.
func (e *examiner) bootstrapUser() string {
	if k := e.Bootstrap.Kubeconfig; k != nil {
		return cmp.Or(k.User(), "USER")
	}
	return "USER"
}

// agentState shows what a connected agent works around: a failed standby hub, or a change that it refused.
func (e *examiner) agentState() verdict {
	r := e.Registration
	if r == nil {
		return verdict{}
	}
	var problems []string
	if r.Message != "" {
		problems = append(problems, r.Message)
	}
	if c := e.condition(names.ConditionWatchDegraded); c.Message != "" {
		problems = append(problems, c.Message)
	}
	problems = append(problems, e.listUnsupportedFlags()...)
	for _, h := range r.Hubs {
		// A secret that cannot be loaded has its own check, and the message tells of the current hub.
		if h.LastError != nil && h.Server != "" && (h.Server != r.Server || r.Message == "") {
			problems = append(problems, fmt.Sprintf("secret %s, for %s: %s", h.Secret, e.since(h.LastError.Since.Time), h.LastError.Message))
		}
	}
	if len(problems) == 0 {
		return ok(report.Cluster, "")
	}
	return warn(report.Cluster, "%s", problems[0]).list(problems[1:]).fix(e.here(), "see the agent's own account", e.command("describe klusterlet %s", e.Klusterlet.Name))
}

// listUnsupportedFlags returns what the agents have reported of such flags. Only the hub's condition has that of both agents.
func (e *examiner) listUnsupportedFlags() (messages []string) {
	if e.Hub == nil || e.Hub.ManagedCluster.Value == nil {
		return nil
	}
	if degraded := meta.FindStatusCondition(e.Hub.ManagedCluster.Value.Status.Conditions, names.ConditionKlusterletDegraded); degraded != nil {
		for line := range strings.SplitSeq(degraded.Message, "\n") {
			if message, found := strings.CutPrefix(line, agentstate.UnsupportedFlag+": "); found {
				messages = append(messages, message)
			}
		}
	}
	return messages
}
