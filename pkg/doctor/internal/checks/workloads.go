package checks

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/names"
)

// What the hub delivers can be broken on a cluster that is well connected, so these checks only warn.

func (e *examiner) addons() verdict {
	if e.Hub == nil {
		return skip(hubOutOfSight)
	}
	return e.delivered(e.Hub.Addons, "managedclusteraddon", addonProblem)
}

func addonProblem(addon *facts.Conditioned) string {
	available := meta.FindStatusCondition(addon.Status.Conditions, "Available")
	switch {
	case available == nil:
		return "nothing has reported its health"
	case available.Status != metav1.ConditionTrue:
		return fmt.Sprintf("Available=%s: %s", available.Status, available.Message)
	}
	return degraded(addon.Status.Conditions)
}

func (e *examiner) works() verdict {
	if e.Hub == nil {
		return skip(hubOutOfSight)
	}
	return e.delivered(e.Hub.Works, "manifestwork", e.workProblem)
}

func (e *examiner) workProblem(work *facts.Conditioned) string {
	applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied)
	switch {
	case work.DeletionTimestamp != nil:
		return "in deletion for " + e.since(work.DeletionTimestamp.Time)
	case applied == nil:
		return "not applied " + e.since(work.CreationTimestamp.Time) + " after it was made"
	case applied.ObservedGeneration != 0 && applied.ObservedGeneration < work.Generation:
		return "its last edit has not been applied"
	case applied.Status == metav1.ConditionTrue:
		return degraded(work.Status.Conditions)
	}
	var failures []string
	for _, m := range work.Status.ResourceStatus.Manifests {
		if c := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied); c != nil && c.Status == metav1.ConditionFalse {
			failures = append(failures, fmt.Sprintf("%s %s: %s", m.ResourceMeta.Kind, m.ResourceMeta.Name, c.Message))
		}
	}
	return cmp.Or(strings.Join(failures, "; "), applied.Message)
}

func (e *examiner) drift() verdict {
	if e.Hub == nil {
		return skip(hubOutOfSight)
	}
	return e.delivered(e.Hub.Works, "manifestwork", workDrift)
}

func workDrift(work *facts.Conditioned) string {
	if c := meta.FindStatusCondition(work.Status.Conditions, names.ConditionDrifted); c != nil && c.Status == metav1.ConditionTrue {
		return cmp.Or(c.Message, c.Reason)
	}
	return ""
}

func degraded(conditions []metav1.Condition) string {
	if c := meta.FindStatusCondition(conditions, "Degraded"); c != nil && c.Status == metav1.ConditionTrue {
		return "Degraded: " + c.Message
	}
	return ""
}

// delivered judges objects in the cluster's namespace on the hub. problem returns "" for a healthy one.
func (e *examiner) delivered(objects facts.Read[[]facts.Conditioned], resource string, problem func(*facts.Conditioned) string) verdict {
	if objects.Err != nil {
		return skip("cannot read them: %v", objects.Err)
	}
	var names, problems []string
	for _, object := range objects.Value {
		if text := problem(&object); text != "" {
			names, problems = append(names, object.Name), append(problems, object.Name+": "+text)
		}
	}
	switch {
	case len(objects.Value) == 0:
		return ok(report.Workstation, "there are none")
	case len(problems) == 0:
		return ok(report.Workstation, "%d of %[1]d", len(objects.Value))
	}
	return warn(report.Workstation, "not so for %d of %d", len(problems), len(objects.Value)).list(problems).
		fix(report.OnHub, "see the whole status", e.onHub("-n %s describe %s %s", e.ClusterName, resource, names[0]))
}

func (e *examiner) copies() verdict {
	switch {
	case e.Work == nil:
		return skip("the work agent keeps no record of that")
	case e.Work.Offline == nil:
		return ok(report.Cluster, "")
	}
	offline := e.Work.Offline
	text := fmt.Sprintf("the site has run from its copies for %s, since %s; works kept in repair: %d",
		e.since(offline.Since.Time), offline.Since.UTC().Format(time.RFC3339), offline.Works)
	if offline.Unusable > 0 {
		text += fmt.Sprintf("; not repaired, for want of a copy: %d", offline.Unusable)
	}
	return warn(report.Cluster, "%s", text).list(offline.Causes)
}

func (e *examiner) evictions() verdict {
	w := e.Work
	switch {
	case w == nil:
		return skip("the work agent keeps no record of them")
	case w.PendingEvictions == 0:
		return ok(report.Cluster, "")
	}
	var lines []string
	for _, eviction := range w.Evictions {
		if w.EvictionHeld {
			lines = append(lines, eviction.Work)
		} else {
			lines = append(lines, fmt.Sprintf("%s, in %s", eviction.Work, e.until(eviction.Deadline.Time)))
		}
	}
	if w.EvictionHeld {
		return warn(report.Cluster, "works that the hub no longer delivers: %d; their eviction is on hold", w.PendingEvictions).list(lines).
			fix(report.OnHub, "deliver them again, or let them go", shell("kubectl annotate managedcluster %s %s-", e.ClusterName, names.HoldEviction))
	}
	return warn(report.Cluster, "works that the hub no longer delivers: %d; their objects will be deleted", w.PendingEvictions).list(lines).
		fix(report.OnHub, "deliver them again, or stop the clock", shell("kubectl annotate managedcluster %s %s=true", e.ClusterName, names.HoldEviction))
}
