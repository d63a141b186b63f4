package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/pods"
)

// expectedAgents leaves out a separate work agent that cannot run before the cluster has joined.
func (e *examiner) expectedAgents() []facts.Workload {
	if len(e.Agents) > 1 && !e.Certified() {
		return e.Agents[:1]
	}
	return e.Agents
}

func (e *examiner) agents() verdict {
	var details []string
	var warning verdict
	for i, w := range e.expectedAgents() {
		if w.Deployment.Value == nil && w.Deployment.Err == nil {
			if e.operator().Status == report.Fail {
				return blocked("the operator")
			}
			v := fail(report.Cluster, "there is no Deployment %s/%s", w.Namespace, w.Name).fix(e.here(), "read the operator's log", e.logs(&e.Operator))
			v.passable = i > 0
			return v
		}
		v := e.pods(&w)
		switch v.Status {
		case report.Fail:
			// The reference implementation's agent cannot start without a good bootstrap secret.
			if i == 0 && slices.ContainsFunc(w.Pods.Value, startsOrCrashes) && e.bootstrap().Status == report.Fail {
				return blocked("a bootstrap secret")
			}
			v.passable = slices.ContainsFunc(e.Agents[0].Pods.Value, pods.Ready)
			return v
		case report.Warn:
			warning = v
		}
		details = append(details, v.Detail)
	}
	if warning.Status != "" {
		return warning
	}
	return ok(report.Cluster, "%s", strings.Join(details, "; "))
}

func startsOrCrashes(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return !c.Ready && (c.LastTerminationState.Terminated != nil || c.State.Waiting != nil && c.State.Waiting.Reason == "ContainerCreating")
	})
}

// pods judges a Deployment that exists.
func (e *examiner) pods(w *facts.Workload) verdict {
	name := w.Namespace + "/" + w.Name
	if err := cmp.Or(w.Deployment.Err, w.Pods.Err); err != nil {
		return unread("the pods of "+name, err)
	}
	want := ptr.Deref(w.Deployment.Value.Spec.Replicas, 1)
	if want == 0 && w == &e.Operator {
		return fail(report.Cluster, "Deployment %s is scaled to zero", name).
			fix(e.here(), "scale it up", e.command("-n %s scale deployment %s --replicas=1", w.Namespace, w.Name))
	}
	live := slices.DeleteFunc(slices.Clone(w.Pods.Value), pods.Ended)
	slices.SortStableFunc(live, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range live {
		if pods.Ready(pod) {
			continue
		}
		v := e.podProblem(w, &pod)
		// With a ready pod of the same template this is lost redundancy; without, a stuck rollout or an outage.
		const template = appsv1.DefaultDeploymentUniqueLabelKey
		if slices.ContainsFunc(live, func(p corev1.Pod) bool { return pods.Ready(p) && p.Labels[template] == pod.Labels[template] }) {
			v.Status = report.Warn
		}
		return v
	}
	for _, c := range w.Deployment.Value.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			return fail(report.Cluster, "Deployment %s cannot create a pod: %s", name, c.Message).
				fix(e.here(), "lift the quota or policy that refuses it", e.command("describe namespace %s", w.Namespace))
		}
	}
	switch {
	case want == 0 && e.unaccepted():
		return ok(report.Cluster, "%s waits for the hub", w.Name)
	case len(live) == 0:
		return fail(report.Cluster, "Deployment %s has no pods", name).
			fix(e.here(), "see its events", e.command("-n %s describe deployment %s", w.Namespace, w.Name))
	}
	return ok(report.Cluster, "%s: %d of %d ready", w.Name, len(live), want)
}

func (e *examiner) podProblem(w *facts.Workload, pod *corev1.Pod) verdict {
	name := pod.Namespace + "/" + pod.Name
	describe := e.command("-n %s describe pod %s", pod.Namespace, pod.Name)
	setting, edit := "the chart's images.*", e.command("-n %s edit deployment %s", w.Namespace, w.Name)
	placement := "the chart's nodeSelector, tolerations and resources"
	if w != &e.Operator {
		setting, edit = "the Klusterlet's image", e.command("edit klusterlet %s", e.Klusterlet.Name)
		placement = "the Klusterlet's spec.nodePlacement and spec.resourceRequirement"
	}
	problem := pods.ProblemOf(pod)
	v := fail(report.Cluster, "pod %s %s", name, problem.Text)
	switch problem.Cause {
	case pods.Unschedulable:
		return v.fix(e.here(), "make "+placement+" fit a node", edit)
	case pods.ImagePull:
		return v.fix(e.here(), "correct "+setting+", make the image reachable from the node, or give the chart images.imageCredentials", edit)
	case pods.OutOfMemory:
		return v.fix(e.here(), "raise its memory limit", edit)
	case pods.Crash:
		if words := cmp.Or(problem.LastLine, w.LastLog[pod.Name]); words != "" {
			v = v.note("Its last words: %s", words)
		}
		return v.fix(e.here(), "read its log", e.command("-n %s logs %s --previous", pod.Namespace, pod.Name))
	case pods.CannotStart:
		return v.fix(e.here(), "see its events", describe)
	case pods.None:
	}
	return fail(report.Cluster, "pod %s is not ready after %s", name, e.since(pod.CreationTimestamp.Time)).
		fix(e.here(), "give it a moment, then see its events", describe)
}

func (e *examiner) leader() verdict {
	var first verdict
	for i, w := range e.expectedAgents() {
		if i > 0 && !slices.ContainsFunc(w.Pods.Value, pods.Ready) {
			continue
		}
		v := e.lease(&w)
		if v.Status != report.OK {
			v.passable = i > 0
			return v
		}
		if i == 0 {
			first = v
		}
	}
	return first
}

func (e *examiner) lease(w *facts.Workload) verdict {
	if w.Lease.Err != nil {
		return unread("the lease of "+w.Name, w.Lease.Err)
	}
	if w.Unelected() {
		return skip("leader election is off")
	}
	holder, _ := w.Holder()
	expiry := w.Expiry()
	if holder == "" || expiry.IsZero() {
		return fail(report.Cluster, "no pod of %s/%s has taken the leader's lease", w.Namespace, w.Name).
			fix(e.here(), "give it a moment, then read its log", e.logs(w))
	}
	lease := w.Lease.Value
	renewed := lease.Spec.RenewTime.Time
	held := fmt.Sprintf("lease %s/%s is held by %s", lease.Namespace, lease.Name, holder)
	// A holder is named after its host, which is cut to 63 characters and is not always a pod.
	gone := w.Pods.Value != nil && strings.HasPrefix(holder, w.Name+"-") &&
		!slices.ContainsFunc(w.Pods.Value, func(p corev1.Pod) bool { return strings.HasPrefix(p.Name, holder) })
	switch {
	case gone:
		return e.leaseOfGonePod(w, held)
	case e.Now.After(expiry):
		return fail(report.Cluster, "%s, which last renewed it %s ago", held, e.since(renewed)).
			fix(e.here(), "read the log, and replace the pods if they hang", e.logs(w), e.replacePods(w))
	}
	return ok(report.Cluster, "renewed %s ago", e.since(renewed))
}

// leaseOfGonePod never advises new pods: a candidate counts a lease's duration from its own start.
func (e *examiner) leaseOfGonePod(w *facts.Workload, held string) verdict {
	lease := w.Lease.Value
	first := e.Now
	for _, pod := range w.Pods.Value {
		for _, c := range pod.Status.ContainerStatuses {
			if running := c.State.Running; running != nil && running.StartedAt.Time.Before(first) {
				first = running.StartedAt.Time
			}
		}
	}
	latest := w.Expiry().Add(max(0, first.Sub(lease.Spec.RenewTime.Time)))
	v := fail(report.Cluster, "%s, a pod that is gone", held)
	vacate := e.command("-n %s patch lease %s --type merge -p %s", lease.Namespace, lease.Name, `{"spec":{"holderIdentity":""}}`)
	if e.Now.After(latest) {
		return v.fix(e.here(), "read the log of the pods that should have taken over", e.logs(w))
	}
	return v.fix(e.here(), fmt.Sprintf("wait: another takes over within 15 s, or if it is of an earlier release or the reference implementation, in about %s. "+
		"To end the wait, empty the holder", e.until(latest)), vacate)
}

func (e *examiner) operator() verdict {
	w := &e.Operator
	if w.Deployment.Value == nil && w.Deployment.Err == nil {
		return fail(report.Cluster, "no namespace has a Deployment named klusterlet").
			fix(e.here(), "apply the operator again, the way it was installed; with Helm", e.helm+helmReapply)
	}
	v := e.pods(w)
	if v.Status != report.OK {
		return v
	}
	if lease := e.lease(w); lease.Status == report.Fail {
		return lease
	}
	return v
}
