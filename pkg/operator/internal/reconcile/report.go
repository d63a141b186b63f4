package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/internal/pods"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// maxMessage is well under the 32 KiB at which the API server refuses the whole status.
const maxMessage = 8 << 10

// report sets every condition. It runs however the pass ended.
func (p *pass) report(ctx context.Context, outcome error) error {
	p.status.ObservedGeneration = p.k.Generation
	stopped, failed := errors.AsType[*conditionError](outcome)
	switch {
	case cluster.Raced(outcome):
		// The next pass is moments away, and this is no news.
		return nil
	case errors.Is(outcome, task.ErrPanic):
		return nil // A watch's panic is left to reportPanic too.
	case failed:
		p.set(status.New(operatorv1.ConditionKlusterletApplied, false, stopped.reason, stopped.Error()))
	default:
		notes := slices.Concat([]string{"All objects are applied"}, p.notes, p.config.Ignored)
		p.set(status.New(operatorv1.ConditionKlusterletApplied, true, operatorv1.ReasonKlusterletApplied, strings.Join(notes, "; ")))
	}
	p.set(status.FeatureGates(p.config.UnknownGates))
	p.set(status.ValidFields(p.unsupportedFields))

	if record := p.state.record; record != nil && record.Running() != nil {
		p.set(status.Revision(record))
	}

	deployments := p.deployments(ctx)
	p.set(status.Available(deployments))
	p.set(status.DesiredDegraded(operatorv1.ConditionRegistrationDesiredDegraded, deployments[0]))
	p.set(status.DesiredDegraded(operatorv1.ConditionWorkDesiredDegraded, deployments[len(deployments)-1]))
	// A namespace that was refused holds another Klusterlet's secrets and state.
	var errShare error
	if p.k.DeletionTimestamp == nil && p.checkNamespace() == nil {
		p.reportAgents(ctx)
		errShare = p.shareProblems(ctx, deployments)
	}
	return cmp.Or(p.writeStatus(ctx), errShare, deployments[0].Err, deployments[len(deployments)-1].Err)
}

// reportPanic changes only Applied, and does not look at the spec, which may be the cause.
func (p *pass) reportPanic(ctx context.Context, obj *unstructured.Unstructured, cause error) error {
	delete(obj.Object, "spec")
	p.k, _ = operatorapi.Decode(obj)
	p.status = *p.k.Status.DeepCopy()
	p.status.ObservedGeneration = p.k.Generation
	p.set(status.New(operatorv1.ConditionKlusterletApplied, false, names.ReasonInternalError, cause.Error()))
	return p.writeStatus(ctx)
}

// writeStatus is the one place where status is written.
func (p *pass) writeStatus(ctx context.Context) error {
	p.state.counted.set(metrics().klusterlets, stateLabel(p.k.Klusterlet, p.status.Conditions))
	p.state.refused.set(metrics().refused, refusalLabel(p.status.Conditions))
	if equality.Semantic.DeepEqual(p.status, p.k.Status) {
		return nil
	}
	if err := p.patch(ctx, klusterletPatch{Status: new(statusPatch(p.status))}, "status"); err != nil {
		return err
	}
	p.announceConditions(ctx)
	return nil
}

// deployments reads the agents' Deployments: registration first, work last.
func (p *pass) deployments(ctx context.Context) []status.Deployment {
	var deployments []status.Deployment
	for _, agent := range p.layout.Agents() {
		d := status.Deployment{Ref: p.inAgentNamespace(kube.Deployment, agent.Deployment)}
		d.Live, d.Err = read[appsv1.Deployment](ctx, p.local, d.Ref)
		if d.Live != nil && d.Missing() > 0 {
			// It only adds detail.
			current, _ := p.currentPods(ctx, d.Live, "")
			for _, pod := range current {
				d.Problem = cmp.Or(d.Problem, pods.ProblemOf(&pod).Describe(pod.Name))
			}
		}
		deployments = append(deployments, d)
	}
	return deployments
}

// announceConditions logs and records an event for each condition whose status or reason has changed.
func (p *pass) announceConditions(ctx context.Context) {
	for _, now := range p.status.Conditions {
		before := meta.FindStatusCondition(p.k.Status.Conditions, now.Type)
		// Applied has few reasons for many causes, and carries the notes.
		if before != nil && before.Status == now.Status && before.Reason == now.Reason &&
			(now.Type != operatorv1.ConditionKlusterletApplied || before.Message == now.Message) {
			continue
		}
		klog.FromContext(ctx).Info("A condition changed", "type", now.Type, "status", now.Status, "reason", now.Reason, "message", now.Message)
		eventType := corev1.EventTypeWarning
		// Pods that are missing at first sight have not had the time to start.
		underWay := slices.Contains([]string{names.ReasonAgentsMoving, names.ReasonChecking, names.ReasonOnTrial}, now.Reason)
		if status.Good(now) || underWay || before == nil && now.Type != operatorv1.ConditionKlusterletApplied {
			eventType = corev1.EventTypeNormal
		}
		p.event(eventType, now.Reason, "%s is %s: %s", now.Type, now.Status, now.Message)
	}
}
