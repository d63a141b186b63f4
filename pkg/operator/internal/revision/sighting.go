package revision

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/pods"
)

// The reference implementation looks at a lease only every one to 2.2 retry periods, and then has to start.
const (
	referenceJitter = 2.2
	referenceStart  = 45 * time.Second
)

// Sighting is all that was read about one of the running revision's Deployments.
type Sighting struct {
	Agent  names.Agent
	Record *Record
	// Ours is as in Agent, and Retry is the election's period.
	Ours  bool
	Retry time.Duration
	// Replaced is as in Agent. Idle is true at zero replicas, and Refusal says why no pod can be made.
	Replaced, Idle bool
	Refusal        string
	// Available is true if the Deployment counts an available pod.
	Available bool
	// Pods are the revision's own. Without the permission to list them, they are at most the one that Holder names.
	Pods []corev1.Pod
	// Holder is that of the agent's lease, and the states are as stored, whoever wrote them.
	Holder       string
	Registration *agentstate.Registration
	Work         *agentstate.Work
	// Heartbeat and NeedsApproval stand in for the state that the reference implementation does not keep.
	Heartbeat     time.Time
	NeedsApproval bool
	// Unchecked is true if the operator cannot read the hub's lease with the agents' credential, or has no route to it.
	Unchecked bool
}

// Judge sums up the sighting.
func (s Sighting) Judge() Agent {
	a := Agent{Deployment: "Deployment " + s.Agent.Deployment, Replaced: s.Replaced, Ours: s.Ours, Stuck: s.Refusal != "" && len(s.Pods) == 0, Problem: s.Refusal}
	if !s.Ours {
		a.Election = (time.Duration(referenceJitter*float64(s.Retry)) + referenceStart).Truncate(time.Second)
	}
	for _, pod := range s.Pods {
		problem := pods.ProblemOf(&pod).Describe(pod.Name)
		if problem == "" && pod.Status.Phase == corev1.PodRunning && !pods.Ready(pod) {
			problem = "pod " + pod.Name + " is not ready"
		}
		a.Stuck, a.Problem = a.Stuck || problem != "", cmp.Or(a.Problem, problem)
		for _, c := range pod.Status.ContainerStatuses {
			// A Deployment that the change has left alone keeps its pods, and their past.
			if trial := s.Record.Trial; trial != nil && c.RestartCount > a.Restarts && !pod.CreationTimestamp.Add(time.Second).Before(trial.Began.Time) {
				a.Restarts, a.LastExit = c.RestartCount, cmp.Or(pods.LastExit(c).Describe(pod.Name), "pod "+pod.Name+" has restarted")
				a.Rebooted = pods.Rebooted(c)
			}
		}
	}
	contact, why := s.contact()
	a.Contact, a.Problem = contact, cmp.Or(a.Problem, why)
	return a
}

// leads reports whether a pod of this revision holds the lease, and is alive.
func (s Sighting) leads() bool {
	if s.Ours && agentstate.IsReference(s.Holder) {
		return false // The lease is that of a pod which has been replaced.
	}
	host, _, _ := strings.Cut(s.Holder, "_")
	// Earlier releases and the reference implementation go by the host's name, which need not be the pod's.
	anyPod := s.Replaced && s.Holder != "" && !strings.HasPrefix(host, s.Agent.Deployment+"-")
	return anyPod && s.Available || slices.ContainsFunc(s.Pods, func(pod corev1.Pod) bool { return pods.Ready(pod) && pod.Name == host })
}

func (s Sighting) contact() (_ Contact, why string) {
	switch {
	case s.Idle:
		return Waiting, ""
	case !s.leads():
		return NoContact, "no new pod has become the leader"
	case !agentstate.IsReference(s.Holder):
		return s.reported()
	case !s.Agent.Registers, s.Unchecked:
		// Nothing that the operator can read shows more than that it leads.
		return Reached, ""
	case s.NeedsApproval:
		return Waiting, ""
	}
	var since time.Time
	if trial := s.Record.Trial; trial != nil {
		since = trial.Replaced.Time
	} else {
		since = s.Record.Rollback.At.Time
	}
	if since.IsZero() || !s.Heartbeat.After(since) {
		return NoContact, "the hub has had no heartbeat from it"
	}
	return Reached, ""
}

// reported goes by the state that the leader has written. Of an earlier release's, only the phase tells.
func (s Sighting) reported() (_ Contact, why string) {
	const silent = "its leader has not reported"
	if r := s.Registration; s.Agent.Registers {
		if r == nil || !agentstate.Counts(r.Writer, s.Holder) {
			return NoContact, silent
		}
		switch cmp.Or(r.Contact, r.Phase.Contact()) {
		case agentstate.ContactWaiting:
			return Waiting, ""
		case agentstate.ContactNone:
			return NoContact, r.Message
		}
	}
	if w := s.Work; s.Agent.Works {
		if w == nil || !agentstate.Counts(w.Writer, s.Holder) {
			return NoContact, silent
		}
		if w.Contact == agentstate.ContactNone {
			return NoContact, "it has not got the hub's works"
		}
	}
	return Reached, ""
}
