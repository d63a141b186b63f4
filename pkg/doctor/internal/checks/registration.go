package checks

import (
	"cmp"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

func (e *examiner) phase() agentstate.Phase {
	if e.Registration == nil {
		return ""
	}
	return e.Registration.Phase
}

// managedCluster returns the ManagedCluster, and whether the workstation could look for it.
func (e *examiner) managedCluster() (cluster *clusterv1.ManagedCluster, seen bool) {
	if e.Hub == nil {
		return nil, false
	}
	return e.Hub.ManagedCluster.Value, e.Hub.ManagedCluster.Err == nil
}

func (e *examiner) csr() verdict {
	if e.Certified() {
		return ok(report.Cluster, "")
	}
	csr, source := e.pendingCSR()
	if csr == nil {
		v := fail(report.Cluster, "the agent has no certificate, and no request for one is known")
		if e.Registration != nil && e.Registration.Message != "" {
			v.Detail = e.Registration.Message
		}
		if probe := e.probe(); e.connection.source == "" && probe != nil {
			v = v.note("From this machine, %s.", probe.Failure.Cause)
		}
		return v.fix(e.here(), "give the agent a moment, then read its log", e.logs(&e.Agents[0]))
	}
	switch csr.Status {
	case agentstate.CSRApproved:
		if e.Driver() == operatorv1.GRPCAuthType {
			return fail(source, "CSR %s is approved, but the hub has not signed it", csr.Name).
				fix(report.OnHub, "add grpc to the ClusterManager's registrationDrivers", "kubectl edit clustermanager cluster-manager")
		}
		return fail(source, "CSR %s is approved, but the hub has not signed it", csr.Name).
			fix(report.OnHub, "check that kube-controller-manager signs for kubernetes.io/kube-apiserver-client; EKS does not", shell("kubectl describe csr %s", csr.Name))
	case agentstate.CSRDenied, agentstate.CSRFailed:
		return fail(source, "CSR %s is %s", csr.Name, csr.Status).
			fix(report.OnHub, "see why, and delete it so that the agent asks again", shell("kubectl get csr %s -o jsonpath={.status.conditions}", csr.Name), shell("kubectl delete csr %s", csr.Name))
	}
	v := fail(source, "CSR %s has waited %s for approval", csr.Name, e.since(csr.Created.Time))
	approve := shell("kubectl certificate approve %s", csr.Name)
	if cluster, _ := e.managedCluster(); cluster != nil && cluster.Spec.HubAcceptsClient {
		return v.fix(report.OnHub, "approve it", approve)
	}
	return v.fix(report.OnHub, "approve it, and accept the cluster", approve, e.acceptCommand())
}

func (e *examiner) acceptCommand() string {
	return remote.AcceptCommand(quote(cmp.Or(e.ClusterName, "CLUSTER")))
}

func (e *examiner) usesRole() bool { return e.Driver() == operatorv1.AwsIrsaAuthType }

func (e *examiner) usesCertificate() bool { return !e.usesRole() }

// role is what csr is to the other drivers.
func (e *examiner) role() verdict {
	switch {
	case e.Certified() && e.phase() != agentstate.PhaseAwaitingAcceptance:
		return ok(report.Cluster, "")
	case e.Registration == nil || e.Registration.Message == "":
		return fail(report.Cluster, "the agent has no role on the hub yet").fix(report.OnHub, "accept the cluster", e.acceptCommand())
	}
	cause, fix, _ := strings.Cut(e.Registration.Message, "; fix: ")
	return fail(report.Cluster, "%s", cause).fix(report.OnHub, cmp.Or(fix, "wait"), shell("kubectl describe managedcluster %s", e.ClusterName))
}

func (e *examiner) pendingCSR() (*agentstate.CSR, report.Source) {
	if e.Registration != nil {
		return e.Registration.PendingCSR, report.Cluster
	}
	// An issued request is from an earlier join, or its certificate is about to be stored.
	if e.Hub == nil || e.Hub.CSR.Value == nil || len(e.Hub.CSR.Value.Status.Certificate) > 0 {
		return nil, ""
	}
	request := e.Hub.CSR.Value
	csr := &agentstate.CSR{Name: request.Name, Created: request.CreationTimestamp, Status: agentstate.CSRPending}
	for _, c := range request.Status.Conditions {
		if csr.Status == agentstate.CSRPending || c.Type != certificatesv1.CertificateApproved {
			csr.Status = string(c.Type)
		}
	}
	return csr, report.Workstation
}

func (e *examiner) unaccepted() bool { return e.acceptance().Status == report.Fail }

func (e *examiner) acceptance() verdict {
	cluster, seen := e.managedCluster()
	name, phase := e.ClusterName, e.phase()
	source := report.Cluster
	if seen {
		source = report.Workstation
	}
	switch {
	case phase == agentstate.PhaseDetached:
		return fail(report.Cluster, "ManagedCluster %s was deleted on the hub, which detached this cluster", name).
			fix(e.here(), "to join again, store a new bootstrap kubeconfig; to stay detached, delete the Klusterlet", e.replaceSecret(e.Bootstrap.Name))
	case seen && cluster == nil && e.Registration == nil:
		return fail(source, "the hub has no ManagedCluster %s", name).fix(e.here(), "make the agent join again",
			e.command("-n %s delete secret %s", e.Namespace, names.HubSecret), e.replacePods(&e.Agents[0]))
	case seen && cluster == nil:
		return fail(source, "the hub has no ManagedCluster %s", name).fix(e.here(), "wait: the agent registers again by itself", e.logs(&e.Agents[0]))
	case seen && cluster.DeletionTimestamp != nil:
		return fail(source, "ManagedCluster %s is being deleted", name).fix(report.OnHub, "see what the deletion waits for", shell("kubectl describe managedcluster %s", name))
	case seen && cluster.Spec.HubAcceptsClient && !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted):
		return fail(source, "ManagedCluster %s has hubAcceptsClient, but the hub has not acted on it", name).
			fix(report.OnHub, "check that the hub's registration controller runs", hubPodsCommand)
	case seen && cluster.Spec.HubAcceptsClient, !seen && phase == agentstate.PhaseJoined:
		return ok(source, "")
	case phase == agentstate.PhaseDenied, seen && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined):
		return fail(source, "the hub no longer accepts %s: its hubAcceptsClient is false", name).fix(report.OnHub, "accept it again", e.acceptCommand())
	case seen, phase == agentstate.PhaseAwaitingAcceptance:
		return fail(source, "the hub has not accepted %s yet", name).fix(report.OnHub, "accept it", e.acceptCommand())
	case e.connection.failure != nil && e.connection.failure.Step == remote.StepPermission:
		return fail(e.connection.source, "the hub refuses the agent's certificate, as it does while it does not accept %s", name).
			note("%s", e.connection.failure.Cause).fix(report.OnHub, "accept it", e.acceptCommand())
	case e.connection.source == "":
		return skip("%s", e.connection.unknown)
	}
	return ok(e.connection.source, "")
}

func (e *examiner) certificate() verdict {
	var expiry time.Time
	// The agents renew with a fifth of the life left, or more.
	margin := 24 * time.Hour
	if k := e.HubSecret.Kubeconfig; k != nil && k.Certificate() != nil {
		cert := k.Certificate()
		expiry, margin = cert.NotAfter, cert.NotAfter.Sub(cert.NotBefore)*15/100
	} else if e.Registration != nil && e.Registration.CertificateExpiry != nil {
		expiry, margin = e.Registration.CertificateExpiry.Time, 0
	}
	var v verdict
	switch {
	case expiry.IsZero():
		return skip("secret %s cannot be read", e.HubSecret.Name)
	case e.Now.After(expiry):
		return fail(report.Cluster, "it expired %s ago", e.since(expiry)).
			fix(e.here(), "store a working bootstrap kubeconfig, with which the agent asks for a new one", e.replaceSecret(e.Bootstrap.Name))
	case expiry.Sub(e.Now) > margin:
		return ok(report.Cluster, "%s left", e.until(expiry))
	default:
		v = warn(report.Cluster, "it expires in %s, and its renewal is overdue", e.until(expiry))
	}
	if csr, _ := e.pendingCSR(); csr != nil && csr.Status == agentstate.CSRPending {
		return v.fix(report.OnHub, "approve the renewal", shell("kubectl certificate approve %s", csr.Name))
	}
	return v.fix(report.OnHub, "see what became of the renewal", shell("kubectl get csr -l %s=%s", clusterv1.ClusterNameLabelKey, e.ClusterName))
}

// gracePeriods is how many heartbeats a hub lets pass, and how far it lets a clock be off.
const gracePeriods = 5

func (e *examiner) heartbeatPeriod() time.Duration {
	if cluster, _ := e.managedCluster(); cluster != nil && cluster.Spec.LeaseDurationSeconds > 0 {
		return time.Duration(cluster.Spec.LeaseDurationSeconds) * time.Second
	}
	return time.Minute
}

func (e *examiner) clock() verdict {
	const fix = "set the nodes' clocks by NTP, here and on the hub"
	var offset time.Duration
	source := report.Cluster
	switch {
	case e.Registration != nil && e.Registration.ClockOffset != nil:
		offset = e.Registration.ClockOffset.Duration
	case e.Hub != nil && e.Hub.ClockOffset != nil:
		offset, source = *e.Hub.ClockOffset, report.Workstation
	case e.phase() != agentstate.PhaseJoined:
		return skip(hubOutOfSight)
	}
	direction := "ahead of"
	if offset < 0 {
		direction = "behind"
	}
	// Dates in HTTP have whole seconds, and take time to arrive.
	const noise = 30 * time.Second
	if offset.Abs() < noise {
		if cluster, _ := e.managedCluster(); cluster != nil && meta.IsStatusConditionFalse(cluster.Status.Conditions, clusterv1.ManagedClusterConditionClockSynced) {
			return warn(report.Workstation, "the API servers agree, but the hub found the clock of the agent's node to be off").fix(e.here(), fix)
		}
		return ok(source, "")
	}
	v := warn(source, "this cluster's clock is %s %s the hub's", human(offset.Abs()), direction).fix(e.here(), fix)
	if offset.Abs() >= gracePeriods*e.heartbeatPeriod() {
		v.Status = report.Fail
	}
	return v
}

const hubOutOfSight = "this machine cannot read the hub"

// heartbeatSeen reports whether the hub's lease proves that the agent is connected.
func (e *examiner) heartbeatSeen() bool {
	return e.Hub != nil && e.Hub.Lease.Value != nil && e.heartbeat().Status == report.OK
}

func (e *examiner) heartbeat() verdict {
	cluster, _ := e.managedCluster()
	if cluster == nil || e.Hub.Lease.Err != nil {
		if e.phase() == agentstate.PhaseJoined {
			return ok(report.Cluster, "the agent has been connected for %s", e.since(e.Registration.Since.Time))
		}
		if e.Hub == nil {
			return skip(hubOutOfSight)
		}
		unread, err := "the cluster's lease", e.Hub.Lease.Err
		if err == nil {
			unread, err = "ManagedCluster "+e.ClusterName, e.Hub.ManagedCluster.Err
		}
		return fail(report.Workstation, "cannot read %s: %v", unread, err).
			fix(report.OnHub, "give it a moment, then check that the hub's registration controller runs", hubPodsCommand)
	}
	lease := e.Hub.Lease.Value
	if lease == nil || lease.Spec.RenewTime == nil {
		return fail(report.Workstation, "the hub has not created the lease %s/%s", e.ClusterName, names.HeartbeatLease).
			fix(report.OnHub, "check that the hub's registration controller runs", hubPodsCommand)
	}
	renewed := lease.Spec.RenewTime.Time
	available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
	var v verdict
	switch age := e.Now.Sub(renewed); {
	case age > gracePeriods*e.heartbeatPeriod():
		v = fail(report.Workstation, "the agent last renewed its lease on the hub %s ago", human(age))
	case available == nil:
		v = fail(report.Workstation, "the agent has not reported to the hub yet")
	case available.Status != metav1.ConditionTrue:
		v = fail(report.Workstation, "the hub shows Available=%s: %s", available.Status, available.Message)
	case age > 2*e.heartbeatPeriod()+5*time.Second:
		v = warn(report.Workstation, "the agent last renewed its lease on the hub %s ago", human(age))
	default:
		return ok(report.Workstation, "%s ago", human(age))
	}
	return v.fix(e.here(), "read the agent's log", e.logs(&e.Agents[0]))
}
