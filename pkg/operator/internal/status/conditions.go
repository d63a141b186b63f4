// Package status turns what the operator has seen into a Klusterlet's conditions. It is pure.
package status

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/version"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/revision"
)

// Deployment is an agent's Deployment, or why it could not be read.
type Deployment struct {
	Ref kube.Ref
	// Live is nil if there is none, or with Err.
	Live *appsv1.Deployment
	Err  error
	// Problem says why one of its pods does not run, if that is known.
	Problem string
}

func (d Deployment) unread() string {
	if d.Err != nil {
		return d.Err.Error()
	}
	return d.Ref.String() + " does not exist; the Applied condition says why"
}

func (d Deployment) wanted() int32 {
	if d.Live.Spec.Replicas == nil {
		return 1
	}
	return *d.Live.Spec.Replicas
}

// Ready reports whether the Deployment has an available pod, or wants none.
func (d Deployment) Ready() bool {
	return d.Live != nil && (d.Live.Status.AvailableReplicas > 0 || d.wanted() == 0)
}

// Missing counts the pods that the Deployment lacks.
func (d Deployment) Missing() int32 {
	return max(d.Live.Status.UnavailableReplicas, d.wanted()-d.Live.Status.AvailableReplicas)
}

// ReplicaFailure returns why a Deployment's pods are refused, or "".
func ReplicaFailure(d *appsv1.Deployment) string {
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			return c.Message
		}
	}
	return ""
}

// advice says why pods are missing, or how to find out.
func (d Deployment) advice() string {
	if cause := cmp.Or(ReplicaFailure(d.Live), d.Problem); cause != "" {
		return cause
	}
	if d.wanted() == 0 {
		return "it starts once the cluster has a hub credential"
	}
	return fmt.Sprintf("see kubectl -n %s describe pods -l %s", d.Ref.Namespace, metav1.FormatLabelSelector(d.Live.Spec.Selector))
}

// New returns a condition that is True or False.
func New(conditionType string, holds bool, reason, message string) metav1.Condition {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message}
}

// Available is True when each Deployment has an available pod.
func Available(deployments []Deployment) metav1.Condition {
	var available []string
	for _, d := range deployments {
		switch {
		case d.Live == nil:
			return New(operatorv1.ConditionKlusterletAvailable, false, operatorv1.ReasonKlusterletGetDeploymentFailed, d.unread())
		case d.Live.Status.AvailableReplicas == 0:
			return New(operatorv1.ConditionKlusterletAvailable, false, operatorv1.ReasonKlusterletNoAvailablePods,
				fmt.Sprintf("%s has no available pod; %s", d.Ref, d.advice()))
		}
		available = append(available, d.Ref.String())
	}
	return New(operatorv1.ConditionKlusterletAvailable, true, operatorv1.ReasonKlusterletAvailable,
		"A pod is available in "+strings.Join(available, " and "))
}

// DesiredDegraded is True while a Deployment lacks pods. It is False at zero replicas, because
// `clusteradm join --wait` waits for that before anyone approves the CSR.
func DesiredDegraded(conditionType string, d Deployment) metav1.Condition {
	if d.Live == nil {
		return New(conditionType, true, operatorv1.ReasonKlusterletGetDeploymentFailed, d.unread())
	}
	if missing := d.Missing(); missing > 0 {
		return New(conditionType, true, operatorv1.ReasonKlusterletUnavailablePods,
			fmt.Sprintf("%s lacks %d of its pods; %s", d.Ref, missing, d.advice()))
	}
	return New(conditionType, false, operatorv1.ReasonKlusterletDeploymentsFunctional, d.Ref.String()+" has all the pods that it wants")
}

// FeatureGates is False when the Klusterlet names gates that do not exist.
func FeatureGates(unknown []string) metav1.Condition {
	if len(unknown) == 0 {
		return New(names.ConditionValidFeatureGates, true, "FeatureGatesAllValid", "All feature gates are known")
	}
	return New(names.ConditionValidFeatureGates, false, "InvalidFeatureGatesExisting",
		"Unknown feature gates are ignored: "+strings.Join(unknown, ", "))
}

// ValidFields is False when the Klusterlet's spec has fields that this version does not implement.
func ValidFields(unsupported []string) metav1.Condition {
	if len(unsupported) == 0 {
		return New(names.ConditionValidFields, true, "AllFieldsSupported", "All fields of the spec are known")
	}
	return New(names.ConditionValidFields, false, agentstate.UnsupportedField, fmt.Sprintf(
		"Version %s of the operator does not implement these fields, and ignores them: %s; fix: upgrade it, or remove the fields", version.Version, strings.Join(unsupported, ", ")))
}

// Revision is True once the running revision has been seen to work. Its message lists the last few.
func Revision(record *revision.Record) metav1.Condition {
	c := New(names.ConditionRevisionConfirmed, true, "Confirmed", fmt.Sprintf("Revision %s has been seen to work", record.Running().ID))
	if record.Trial != nil {
		c.Status, c.Reason = metav1.ConditionUnknown, names.ReasonOnTrial
		c.Message = fmt.Sprintf("Revision %s is confirmed once its pods have reached the hub, and stay up", record.Running().ID)
	}
	for _, entry := range record.History {
		c.Message += "\n" + entry.String()
	}
	return c
}

// Problems returns what the hub is to be told of a Klusterlet's conditions and its work agent.
func Problems(conditions []metav1.Condition, work Deployment) (problems []agentstate.Problem) {
	for _, c := range conditions {
		reason := c.Reason
		switch {
		case Good(c), reason == names.ReasonAgentsMoving:
			continue
		case c.Type == names.ConditionBootstrapDegraded, reason == names.ReasonHeld, reason == names.ReasonRolledBack:
		case c.Type == names.ConditionValidFields, c.Type == names.ConditionValidFeatureGates:
			reason = agentstate.UnsupportedField
		case c.Type == operatorv1.ConditionKlusterletApplied:
			reason = agentstate.ApplyFailed
		case c.Type == operatorv1.ConditionWorkDesiredDegraded && !work.Ready():
			reason = agentstate.WorkAgentDown
		default:
			continue
		}
		problems = append(problems, agentstate.Problem{Reason: reason, Message: c.Message})
	}
	return problems
}

// Good reports whether a condition is in the state that users want.
func Good(c metav1.Condition) bool {
	if strings.HasSuffix(c.Type, "Degraded") || c.Type == names.ConditionWorkEvictionPending || c.Type == names.ConditionRunningFromCopies {
		return c.Status != metav1.ConditionTrue
	}
	return c.Status == metav1.ConditionTrue
}

var validReason = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,63}$`) })

// Registration is True while the agent has joined a hub. Its reason is the agent's phase.
func Registration(state *agentstate.Registration) metav1.Condition {
	// The API server would refuse the whole status over a bad reason.
	reason := string(state.Phase)
	if !validReason().MatchString(reason) {
		reason = "Unknown"
	}

	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if state.Message != "" {
		add("%s", state.Message)
	}
	if state.Server != "" {
		add("Hub: %s, as cluster %s", state.Server, state.ClusterName)
	}
	if csr := state.PendingCSR; csr != nil {
		add("CSR %s, made at %s: %s", csr.Name, stamp(csr.Created), csr.Status)
	}
	if state.CertificateExpiry != nil {
		add("The certificate is valid until %s", stamp(*state.CertificateExpiry))
	}
	if state.ClockOffset != nil {
		add("This cluster's clock differs from the hub's by %s", state.ClockOffset.Duration)
	}
	for _, hub := range state.Hubs {
		if failure := hub.LastError; failure != nil && !strings.Contains(state.Message, failure.Message) {
			line := fmt.Sprintf("Secret %s (%s) has failed at the %s step since %s: %s", hub.Secret, hub.Server, failure.Step, stamp(failure.Since), failure.Message)
			if failure.Fix != "" {
				line += "; fix: " + failure.Fix
			}
			add("%s", line)
		}
		if hub.SkipUntil != nil {
			add("Secret %s is skipped until %s", hub.Secret, stamp(*hub.SkipUntil))
		}
	}
	return New(names.ConditionHubRegistered, state.Phase == agentstate.PhaseJoined, reason, strings.Join(lines, "\n"))
}

// Eviction is True while delivered objects are due to be deleted because no hub asks for them.
func Eviction(state *agentstate.Work) metav1.Condition {
	if state.PendingEvictions == 0 {
		return New(names.ConditionWorkEvictionPending, false, "NoEvictionPending", "No delivered work is due to be deleted")
	}
	summary := fmt.Sprintf("The hub does not have %d of the works that were delivered here", state.PendingEvictions)
	if state.EvictionHeld {
		return New(names.ConditionWorkEvictionPending, true, "EvictionHeld", summary+". An annotation on the ManagedCluster keeps their objects")
	}
	var deadlines []string
	for _, eviction := range state.Evictions {
		deadlines = append(deadlines, eviction.Work+" at "+stamp(eviction.Deadline))
	}
	return New(names.ConditionWorkEvictionPending, true, "EvictionScheduled",
		summary+". Unless it delivers them again, their objects will be deleted, first: "+strings.Join(deadlines, ", "))
}

// Copies is True while the works are kept in repair without the hub.
func Copies(state *agentstate.Work) metav1.Condition {
	offline := state.Offline
	if offline == nil {
		return New(names.ConditionRunningFromCopies, false, "NoCopyInUse", "No work is run from its stored copy")
	}
	reason, message := "WorksNotCurrent", fmt.Sprintf(
		"The hub's works have not been known since %s. Kept in repair as last applied, with nothing pruned: %d", stamp(offline.Since), offline.Works)
	if offline.Unusable > 0 {
		reason = "CopiesUnusable"
		message += fmt.Sprintf(". Not repaired, for want of a stored copy: %d (%s)", offline.Unusable, strings.Join(offline.Causes, "; "))
	}
	return New(names.ConditionRunningFromCopies, true, reason, message)
}

// Watches is True while the operator or an agent cannot follow something that it depends on. Each may be nil.
func Watches(operator *string, registration *agentstate.Registration, work *agentstate.Work) metav1.Condition {
	failing := []string{*cmp.Or(operator, new("")), cmp.Or(registration, &agentstate.Registration{}).FailingWatches, cmp.Or(work, &agentstate.Work{}).FailingWatches}
	message := strings.Join(slices.DeleteFunc(failing, func(text string) bool { return text == "" }), ". ")
	return New(names.ConditionWatchDegraded, message != "", agentstate.WatchFailing, message)
}

// NoLeader stands in for such a condition while the pod that wrote the state does not lead.
func NoLeader(conditionType string, deployment kube.Ref) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionUnknown, Reason: names.ReasonNoLeader,
		Message: fmt.Sprintf("The pod of %s that reported last no longer holds the lease, and no leader has reported since", deployment)}
}

func stamp(t metav1.Time) string {
	return t.UTC().Format(time.RFC3339)
}
