package reconcile

import (
	"encoding/json"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/manifest"
)

// These are the values of outcome in the apply logs and counters.
const (
	outcomeApplied  = "applied"
	outcomeFailed   = "failed"
	outcomeReadOnly = "read_only"
	outcomePartial  = "partial"
)

// applyTelemetry emits the apply logs and counters of one pass over a work's manifests. The keys and
// values are those of the reference implementation. A nil *applyTelemetry emits nothing.
type applyTelemetry struct {
	run *applyRun
	// isFirstApply is true if this is the first pass over the work's generation.
	isFirstApply bool
}

// startTelemetry logs the start of a generation's first apply. It returns nil if both gates are off, or
// if the work is complete and therefore applies nothing.
func startTelemetry(run *applyRun) *applyTelemetry {
	s := run.scope
	if options := s.env.options; options.ApplyLog == nil && !options.CountApplies || run.workComplete {
		return nil
	}
	// The hub's status covers restarts, and loggedGeneration covers status writes that failed.
	applied := meta.FindStatusCondition(s.work.Status.Conditions, workv1.WorkApplied)
	reported := applied != nil && applied.Status != metav1.ConditionUnknown && applied.ObservedGeneration >= s.work.Generation
	t := &applyTelemetry{run: run, isFirstApply: !reported && s.memory.loggedGeneration < s.work.Generation && len(run.manifests) > 0}
	if t.isFirstApply {
		s.memory.loggedGeneration = s.work.Generation
		t.writeLog("manifestwork apply", "mw_spoke_apply", map[string]any{"resource_count": len(run.manifests)})
	}
	return t
}

// getOutcome returns the outcome that the status entry of m currently records, or "" if it has none.
func (t *applyTelemetry) getOutcome(m *manifest.Manifest) string {
	if t == nil {
		return ""
	}
	switch applied := meta.FindStatusCondition(t.run.entry(m).Conditions, workv1.ManifestApplied); {
	case applied == nil:
		return ""
	case m.ReadOnly():
		return outcomeReadOnly
	case applied.Status == metav1.ConditionTrue:
		return outcomeApplied
	}
	return outcomeFailed
}

// recordResource records the outcome of m. previousOutcome is the result of getOutcome before m was
// reconciled, and attempted is true if that reconcile tried to apply m.
func (t *applyTelemetry) recordResource(m *manifest.Manifest, o *trackedObject, previousOutcome string, attempted bool) {
	if t == nil {
		return
	}
	outcome := t.getOutcome(m)
	changed := previousOutcome != "" && previousOutcome != outcome
	if t.run.scope.env.options.CountApplies && (t.isFirstApply || attempted || changed) {
		resourceApplies.WithLabelValues(outcome).Inc()
	}
	if !t.isFirstApply && !changed {
		return
	}
	flow, fields := "mw_resource_spoke_apply", map[string]any{
		"applied_kind": m.Kind.Kind, "applied_name": m.Ref.Name, "applied_namespace": m.Ref.Namespace, "applied_resource_version": "", "outcome": outcome,
	}
	if o.state.ApplyErr() == nil && o.state.LastSeen.Exists {
		fields["applied_resource_version"] = o.state.LastSeen.ResourceVersion
	}
	if !t.isFirstApply {
		flow, fields["prev_outcome"] = "mw_resource_spoke_sync", previousOutcome
	}
	t.writeLog("manifestwork resource applied", flow, fields)
}

// recordResult records the end of a generation's first apply.
func (t *applyTelemetry) recordResult() {
	if t == nil || !t.isFirstApply {
		return
	}
	counts, workOutcome, countApplies := map[string]int{}, outcomeApplied, t.run.scope.env.options.CountApplies
	for _, m := range t.run.manifests {
		counts[t.getOutcome(m)]++
		if !t.run.entry(m).IsApplied() {
			workOutcome = outcomeFailed
		}
		if m.Err != nil && countApplies {
			resourceApplies.WithLabelValues(outcomeFailed).Inc() // An unbound manifest does not reach recordResource.
		}
	}
	if countApplies {
		workApplies.WithLabelValues(workOutcome).Inc()
	}
	t.writeLog("manifestwork apply", "mw_spoke_apply_result", map[string]any{
		"resource_count": len(t.run.manifests), "outcome": summarizeOutcome(counts[outcomeApplied], counts[outcomeFailed]),
		"applied_count": counts[outcomeApplied], "failed_count": counts[outcomeFailed], "read_only_count": counts[outcomeReadOnly],
	})
}

func summarizeOutcome(appliedCount, failedCount int) string {
	switch {
	case appliedCount > 0 && failedCount > 0:
		return outcomePartial
	case appliedCount > 0:
		return outcomeApplied
	case failedCount > 0:
		return outcomeFailed
	}
	return outcomeReadOnly
}

// writeLog writes fields and the keys common to all flows as one JSON line, in one call of Write.
func (t *applyTelemetry) writeLog(message, flow string, fields map[string]any) {
	s, now := t.run.scope, time.Now().UTC()
	if s.env.options.ApplyLog == nil {
		return
	}
	maps.Copy(fields, map[string]any{
		"msg": message, "flow": flow, "generation": s.work.Generation, "labels": s.work.Labels,
		"mw_name": s.work.Name, "mw_namespace": s.env.agent.ClusterName, "hub_cluster_name": s.env.options.GetHubClusterName(),
		"ts": float64(now.UnixMicro()) / 1000, "ts_utc": now.Format("2006-01-02T15:04:05.000Z07:00"), "ts_epoch_ms": now.UnixMilli(),
	})
	_ = json.NewEncoder(s.env.options.ApplyLog).Encode(fields) // A failed log write must not fail the apply.
}
