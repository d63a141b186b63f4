package checks

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/remote"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	server            = "https://hub.example.com:6443"
	token             = "s3cr3t-t0ken"
	day               = 24 * time.Hour
	referenceIdentity = "_0b0c5c2e-6f0e-4d0e-9d53-3f1f0f7f8a11"
)

func ago(d time.Duration) metav1.Time {
	return metav1.NewTime(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(-d))
}

func certificate(left time.Duration) []byte {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{NotBefore: ago(365*day - left).Time, NotAfter: ago(-left).Time}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func lease(holder string, age time.Duration) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "open-cluster-management-agent", Name: "klusterlet-agent-lock"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, RenewTime: new(metav1.NewMicroTime(ago(age).Time)), LeaseDurationSeconds: new(int32(200))},
	}
}

func running(namespace, name string) facts.Workload {
	w := facts.Workload{Namespace: namespace, Name: name}
	w.Deployment.Value = &appsv1.Deployment{}
	w.Deployment.Value.Spec.Template.Spec.Containers = []corev1.Container{{}}
	w.Lease.Value = lease(name+"-1_abc", 20*time.Second)
	w.Pods.Value = []corev1.Pod{{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name + "-1", CreationTimestamp: ago(time.Hour)},
		Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}}
	return w
}

func holding(types ...string) []metav1.Condition {
	var conditions []metav1.Condition
	for _, t := range types {
		conditions = append(conditions, metav1.Condition{Type: t, Status: metav1.ConditionTrue})
	}
	return conditions
}

func healthy() *facts.Facts {
	f := &facts.Facts{
		Now: ago(0).Time, Server: "https://edge1.example.com:6443", Namespace: "open-cluster-management-agent", ClusterName: "edge1",
		Klusterlet: &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}},
		Operator:   running("open-cluster-management", "klusterlet"),
		Agents:     []facts.Workload{running("open-cluster-management-agent", "klusterlet-agent")},
		Registration: &agentstate.Registration{Phase: agentstate.PhaseJoined, Since: ago(3 * time.Hour), Server: server,
			Hubs: []agentstate.Hub{{Secret: "bootstrap-hub-kubeconfig", Server: server}}},
		Work:      &agentstate.Work{},
		Bootstrap: &facts.Credential{Name: "bootstrap-hub-kubeconfig", Kubeconfig: &remote.Kubeconfig{Server: server, Token: token}},
		HubSecret: &facts.Credential{Name: "hub-kubeconfig-secret", Kubeconfig: &remote.Kubeconfig{Server: server, CertData: certificate(200 * day)}, Probed: true},
		Hub:       &facts.Hub{ClockOffset: new(time.Second)},
	}
	f.Bootstraps = []*facts.Credential{f.Bootstrap}
	f.Klusterlet.Spec.DeployOption.Mode = operatorv1.InstallModeSingleton
	f.Klusterlet.Status.Conditions = holding(operatorv1.ConditionKlusterletApplied)
	f.Hub.Lease.Value = lease("", 12*time.Second)
	f.Hub.ManagedCluster.Value = &clusterv1.ManagedCluster{
		Spec:   clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
		Status: clusterv1.ManagedClusterStatus{Conditions: holding(clusterv1.ManagedClusterConditionHubAccepted, clusterv1.ManagedClusterConditionAvailable)},
	}
	return f
}

func joining(f *facts.Facts, phase agentstate.Phase) {
	f.Registration.Phase, f.Work = phase, nil
	f.HubSecret, f.Bootstrap.Probed = &facts.Credential{Missing: true}, true
	f.Hub.ManagedCluster.Value = &clusterv1.ManagedCluster{}
}

func awaitingApproval(f *facts.Facts) {
	joining(f, agentstate.PhaseAwaitingApproval)
	f.Registration.PendingCSR = &agentstate.CSR{Name: "edge1-x7k2p", Created: ago(12 * time.Minute), Status: agentstate.CSRPending}
}

func outOfSight(f *facts.Facts) {
	f.Hub, f.HubSecret.Failure = nil, &remote.Failure{Step: remote.StepDNS, Cause: "no such host"}
}

func reference(f *facts.Facts, reason, message string) {
	f.Registration, f.Work = nil, nil
	f.Operator.Lease.Value = lease("klusterlet-1"+referenceIdentity, time.Second)
	f.Agents[0].Lease.Value = lease("klusterlet-agent-1"+referenceIdentity, time.Second)
	degraded := metav1.Condition{Type: operatorv1.ConditionHubConnectionDegraded, Status: metav1.ConditionTrue, Reason: reason, Message: message}
	if reason == "" {
		degraded.Status = metav1.ConditionFalse
	}
	f.Klusterlet.Status.Conditions = append(f.Klusterlet.Status.Conditions, degraded)
}

// detailed has our operator say that the hub secret of the reference's agent fails at the TCP step, and lets
// a case edit the two conditions. Their messages have nothing in common.
func detailed(edit func(degraded, detail *metav1.Condition)) func(*facts.Facts) {
	return func(f *facts.Facts) {
		reference(f, "BootstrapSecretFunctional,HubKubeConfigError", "the check fails")
		f.Operator = running("open-cluster-management", "klusterlet")
		outOfSight(f)
		conditions := &f.Klusterlet.Status.Conditions
		detail := metav1.Condition{Type: "HubSecretDegraded", Status: metav1.ConditionTrue, Reason: "TCP", Message: "connection refused"}
		edit(&(*conditions)[len(*conditions)-1], &detail)
		*conditions = append(*conditions, detail)
	}
}

func crashing(exit corev1.ContainerStateTerminated) corev1.PodStatus {
	return corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{RestartCount: 4, LastTerminationState: corev1.ContainerState{Terminated: &exit}}}}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); -update rewrites it:\n%s", path, diff)
	}
}

func TestOutput(t *testing.T) {
	for name, change := range map[string]func(*facts.Facts){
		"healthy":           func(*facts.Facts) {},
		"awaiting-approval": awaitingApproval,
		"hub-out-of-sight":  outOfSight,
		"no-dns-in-cluster": func(f *facts.Facts) {
			joining(f, agentstate.PhaseBootstrapping)
			f.Registration.Hubs[0].LastError = &agentstate.Failure{Step: "DNS", Message: "the name hub.example.com does not resolve", Fix: "give its address"}
		},
		"failing-watch": func(f *facts.Facts) {
			f.Klusterlet.Status.Conditions = append(f.Klusterlet.Status.Conditions,
				metav1.Condition{Type: "WatchDegraded", Status: metav1.ConditionTrue, Reason: "WatchFailing", Message: "Cannot watch ManagedClusterAddOns: conversion webhook failed"})
		},
		"no-web-identity": func(f *facts.Facts) {
			joining(f, agentstate.PhaseBootstrapping)
			f.Klusterlet.Spec.RegistrationConfiguration = &operatorv1.RegistrationConfiguration{RegistrationDriver: operatorv1.RegistrationDriver{AuthType: "awsirsa"}}
			f.Registration.Hubs[0].LastError = &agentstate.Failure{Step: "AWS", Message: "the pod has no web identity token", Fix: "annotate its ServiceAccount"}
		},
		"reference-with-grpc": func(f *facts.Facts) {
			reference(f, "", "")
			f.Hub, f.Klusterlet.Spec.RegistrationConfiguration = nil, &operatorv1.RegistrationConfiguration{RegistrationDriver: operatorv1.RegistrationDriver{AuthType: "grpc"}}
		},
	} {
		f := healthy()
		change(f)
		golden(t, name+".txt", report.Style{}.Text(Cluster(f, []string{"--context", "my edge"})))
	}

	f := healthy()
	awaitingApproval(f)
	r := Cluster(f, nil)
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "awaiting-approval.json", string(text)+"\n")
	if coloured := (report.Style{Colour: true}).Text(r); !strings.Contains(coloured, "\x1b[1;31mFAIL\x1b[0m") {
		t.Errorf("no colour in %q", coloured)
	}
}

func TestHelmFixKeepsTheValuesAndTheContext(t *testing.T) {
	f := healthy()
	f.Operator = facts.Workload{}
	const want = "helm --kube-context 'my edge' upgrade klusterlet CHART -n open-cluster-management --reset-then-reuse-values\n"
	if text := (report.Style{}).Text(Cluster(f, []string{"--context", "my edge"})); !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

// TestVerdicts covers what a test cluster cannot be made to do, or not in seconds.
func TestVerdicts(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*facts.Facts)
		// want lists all problems, and says a part of the first.
		want, says string
	}{
		"a site that runs from its copies": {func(f *facts.Facts) {
			f.Work.Offline = &agentstate.Offline{Since: ago(2 * time.Hour), Works: 3}
		}, "warn copies", "for 120m, since 2025-12-31T22:00:00Z"},
		"a clock that is a little off": {func(f *facts.Facts) { f.Hub.ClockOffset = new(2 * time.Minute) }, "warn clock", "2m ahead of the hub's"},
		"a clock that is far off, which also makes the heartbeat look late": {func(f *facts.Facts) {
			f.Registration.ClockOffset, f.Hub.Lease.Value = &metav1.Duration{Duration: -time.Hour}, lease("", time.Hour)
		}, "fail clock", "60m behind"},
		"a late heartbeat":    {func(f *facts.Facts) { f.Hub.Lease.Value = lease("", 3*time.Minute) }, "warn heartbeat", "3m ago"},
		"a stopped heartbeat": {func(f *facts.Facts) { f.Hub.Lease.Value = lease("", 6*time.Minute) }, "fail heartbeat", "6m ago"},
		"a ManagedCluster that cannot be read, beside a lease that can": {func(f *facts.Facts) {
			f.Registration, f.Hub.ManagedCluster = nil, facts.Read[*clusterv1.ManagedCluster]{Err: errors.New("timed out")}
		}, "fail heartbeat", "cannot read ManagedCluster edge1: timed out"},
		"an overdue renewal": {func(f *facts.Facts) {
			f.HubSecret.Kubeconfig.CertData = certificate(9 * day)
			f.Registration.PendingCSR = &agentstate.CSR{Name: "edge1-new", Status: agentstate.CSRPending}
		}, "warn certificate", "kubectl certificate approve edge1-new"},
		"an expired certificate":       {func(f *facts.Facts) { f.HubSecret.Kubeconfig.CertData = certificate(-3 * day) }, "fail certificate", "expired 3d ago"},
		"a hub without its controller": {func(f *facts.Facts) { f.Hub.ManagedCluster.Value.Status.Conditions = nil }, "fail acceptance", "the hub has not acted"},
		"a pod out of memory": {func(f *facts.Facts) {
			f.Agents[0].Pods.Value[0].Status = crashing(corev1.ContainerStateTerminated{Reason: "OOMKilled"})
		}, "fail agents", "out of memory"},
		"one replica of several down": {func(f *facts.Facts) {
			f.Agents[0].Pods.Value = append(f.Agents[0].Pods.Value, corev1.Pod{Status: crashing(corev1.ContainerStateTerminated{ExitCode: 1})})
		}, "warn agents", "crash loop"},
		"an evicted pod that was replaced": {func(f *facts.Facts) {
			f.Agents[0].Pods.Value = append(f.Agents[0].Pods.Value, corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}})
		}, "", ""},
		"a quota": {func(f *facts.Facts) {
			f.Agents[0].Pods.Value = nil
			f.Agents[0].Deployment.Value.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota"}}
		}, "fail agents", "exceeded quota"},
		"a lease that a dead pod holds, which a candidate counts from its own start": {func(f *facts.Facts) {
			f.Agents[0].Lease.Value = lease("klusterlet-agent-0_abc", time.Hour)
			running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: ago(80 * time.Second)}}
			f.Agents[0].Pods.Value[0].Status.ContainerStatuses = []corev1.ContainerStatus{{Ready: true, State: running}}
		}, "fail leader", "in about 2m"},
		"a change that is held": {func(f *facts.Facts) {
			f.Klusterlet.Status.Conditions[0] = metav1.Condition{Type: "Applied", Status: metav1.ConditionFalse, Reason: "ChangeHeld"}
		}, "fail klusterlet", "force-rollout="},
		"a change that was undone": {func(f *facts.Facts) {
			f.Klusterlet.Status.Conditions = []metav1.Condition{
				{Type: "Applied", Status: metav1.ConditionFalse, Reason: "RolledBack"}, {Type: "RevisionConfirmed", Message: "Revision a\nb, rolled back"},
			}
		}, "fail klusterlet", "b, rolled back"},
		"no operator, and an edit that waits for it": {func(f *facts.Facts) {
			f.Operator, f.Klusterlet.Generation = facts.Workload{}, 2
		}, "fail operator", "no namespace has a Deployment"},
		"a hosted Klusterlet without its kubeconfig": {func(f *facts.Facts) {
			f.Klusterlet.Spec.DeployOption.Mode, f.Agents[0] = operatorv1.InstallModeSingletonHosted, facts.Workload{}
			f.Klusterlet.Status.Conditions = []metav1.Condition{{Type: operatorv1.ConditionReadyToApply, Status: metav1.ConditionFalse}}
		}, "fail klusterlet", "on the hosting cluster"},
		"a bootstrap secret deleted after the join": {func(f *facts.Facts) { *f.Bootstrap = facts.Credential{Missing: true} }, "warn bootstrap", "only to join again"},
		"a standby hub that is down": {func(f *facts.Facts) {
			f.Registration.Hubs = append(f.Registration.Hubs, agentstate.Hub{Secret: "standby", Server: "https://standby.example.com",
				LastError: &agentstate.Failure{Message: "connection refused", Since: ago(time.Hour)}})
		}, "warn agent-state", "secret standby, for 60m: connection refused"},
		"the reference, with a hub that only it reaches": {func(f *facts.Facts) { reference(f, "", ""); outOfSight(f) }, "", ""},
		"the reference, wrong about an alias": {func(f *facts.Facts) {
			reference(f, "BootstrapSecretError,HubKubeConfigError", "lookup hub: no such host\nlookup hub: no such host")
			outOfSight(f)
			f.Dial.Aliases = map[string]string{"hub.example.com": "192.0.2.1"}
		}, "", ""},
		"the reference, cut off as this machine is": {func(f *facts.Facts) {
			reference(f, "BootstrapSecretError,HubKubeConfigError", "Unauthorized\nFailed to create &SelfSubjectAccessReview{a{b}} with secret: x509: unknown authority")
			outOfSight(f)
		}, "fail tls", "Failed to create an access review with secret: x509"},
		"the reference's agent under our operator": {func(f *facts.Facts) {
			reference(f, "BootstrapSecretError,HubKubeConfigError", "connection refused; fix: open the port\nwords that would mislead: x509: Unauthorized")
			f.Operator = running("open-cluster-management", "klusterlet")
			f.Klusterlet.Status.Conditions = append(f.Klusterlet.Status.Conditions,
				metav1.Condition{Type: "BootstrapSecretDegraded", Status: metav1.ConditionTrue, Reason: "Authentication", Message: "Unauthorized"},
				metav1.Condition{Type: "HubSecretDegraded", Status: metav1.ConditionTrue, Reason: "TCP", Message: "connection refused; fix: open the port"})
			outOfSight(f)
		}, "fail tcp", "connection refused; fix: open the port\n"},
		"the first release's agent, which names no step": {func(f *facts.Facts) {
			f.Registration.Phase, f.Registration.Message = agentstate.PhaseUnreachable, "The hub does not answer"
			f.Hub, f.HubSecret.Failure = nil, &remote.Failure{Step: remote.StepAuthentication, Cause: "401 Unauthorized"}
		}, "fail authentication", "401 Unauthorized"},
		"the first release's operator, and a detail from before the rollback": {func(f *facts.Facts) {
			reference(f, "BootstrapSecretError,HubKubeConfigError", "the credential is refused")
			f.Operator = running("open-cluster-management", "klusterlet")
			f.Klusterlet.Status.Conditions = append(f.Klusterlet.Status.Conditions,
				metav1.Condition{Type: "HubSecretDegraded", Status: metav1.ConditionTrue, Reason: "TCP", Message: "connection refused"})
			f.Hub, f.HubSecret.Failure = nil, &remote.Failure{Step: remote.StepAuthentication, Cause: "401 Unauthorized"}
		}, "fail authentication", "401 Unauthorized"},
		"a detail that came later in the same outage": {detailed(func(degraded, detail *metav1.Condition) {
			degraded.LastTransitionTime, detail.LastTransitionTime = ago(time.Hour), ago(time.Minute)
		}), "fail tcp", "connection refused"},
		"a detail from an earlier outage": {detailed(func(degraded, detail *metav1.Condition) {
			degraded.LastTransitionTime, detail.LastTransitionTime = ago(time.Minute), ago(time.Hour)
		}), "", "the cluster has not reported on it"},
		"a detail from an earlier generation": {detailed(func(degraded, detail *metav1.Condition) {
			degraded.ObservedGeneration, detail.ObservedGeneration = 2, 1
		}), "", "the cluster has not reported on it"},
		"a detail that does not fit the reason": {detailed(func(degraded, _ *metav1.Condition) {
			degraded.Reason = "BootstrapSecretFunctional,HubKubeConfigUnauthorized"
		}), "fail acceptance", "the check fails"},
		"the first release's operator, refused a permission": {func(f *facts.Facts) {
			reference(f, "BootstrapSecretFunctional,HubKubeConfigUnauthorized", "may not get leases")
			f.Operator = running("open-cluster-management", "klusterlet")
			outOfSight(f)
		}, "fail acceptance", "may not get leases"},
		"a bootstrap secret deleted after the join, and a dead leader": {func(f *facts.Facts) {
			*f.Bootstrap, f.Registration, f.Work = facts.Credential{Missing: true}, nil, nil
			f.Agents[0].Lease.Value = lease("klusterlet-agent-0_abc", time.Hour)
		}, "fail leader, warn bootstrap", "only to join again"},
		"a hub that no bootstrap secret names any more": {func(f *facts.Facts) {
			f.Registration.Phase, f.Registration.Hubs, f.Registration.Message = agentstate.PhaseUnreachable, nil, "it failed at the TLS step: words that would mislead"
			f.Registration.LastError = &agentstate.Failure{Step: "TCP", Message: "connection refused", Fix: "open the port"}
			outOfSight(f)
		}, "fail tcp", "connection refused\n        fix, on the managed cluster: open the port\n"},
		"settings that the agent has refused, said once": {func(f *facts.Facts) {
			f.Registration.Message = "The settings do not work"
			f.Registration.Hubs[0].LastError = &agentstate.Failure{Message: "no such proxy"}
		}, "warn agent-state", "The settings do not work\n        fix"},
		"the reference, with an exec plugin": {func(f *facts.Facts) {
			reference(f, "", "")
			f.Bootstrap.Kubeconfig, f.Bootstrap.Invalid = nil, remote.ErrExecPlugin
		}, "warn takeover, skip bootstrap", "would refuse secret"},
		"the reference, with a gate that only it has": {func(f *facts.Facts) {
			reference(f, "", "")
			f.Klusterlet.Spec.WorkConfiguration = &operatorv1.WorkAgentConfiguration{FeatureGates: []operatorv1.FeatureGate{{Feature: "Future"}}}
		}, "fail takeover", `would ignore "Future" in spec.workConfiguration.featureGates`},
		"a flag that the agent ignores": {func(f *facts.Facts) {
			meta.SetStatusCondition(&f.Hub.ManagedCluster.Value.Status.Conditions, metav1.Condition{
				Type: "KlusterletDegraded", Status: metav1.ConditionTrue, Reason: "UnsupportedFlag", Message: "UnsupportedFlag: it ignores flag --future",
			})
		}, "warn agent-state", "it ignores flag --future"},
		"a hostile CSR name": {func(f *facts.Facts) {
			awaitingApproval(f)
			f.Registration.PendingCSR.Name = "x'; reboot\n"
		}, "fail csr", `approve 'x'\''; reboot '`},
		"credentials in a pod's last words": {func(f *facts.Facts) {
			f.Agents[0].Pods.Value[0].Status = crashing(corev1.ContainerStateTerminated{
				Message: "\x1b[2J" + token + " http://edge:s3cr3t@proxy Bearer s3cr3t eyJa.s3cr3t.c",
			})
		}, "fail agents", "[redacted] http://[redacted]@proxy Bearer [redacted] [redacted]"},
		"pods that the user may not list": {func(f *facts.Facts) { f.Agents[0].Pods.Err = errors.New("forbidden") }, "warn agents", "cannot read the pods"},
	} {
		t.Run(name, func(t *testing.T) {
			f := healthy()
			tc.change(f)
			r := Cluster(f, nil)
			var problems []string
			for _, c := range r.Checks {
				if line := string(c.Status) + " " + c.ID; c.Status == report.Fail || c.Status == report.Warn || slices.Contains(strings.Split(tc.want, ", "), line) {
					problems = append(problems, line)
				}
			}
			text := report.Style{}.Text(r)
			if strings.Join(problems, ", ") != tc.want || !strings.Contains(text, tc.says) || strings.Contains(text, "s3cr3t") || strings.Contains(text, "\x1b") {
				t.Errorf("want %q, saying %q; got:\n%s", tc.want, tc.says, text)
			}
		})
	}
}
