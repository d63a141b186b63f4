package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/revision"
	"example.com/klusterlet/pkg/operator/internal/ssar"
)

const (
	recordKey = "v1.json"
	// blindAfter is how long the operator's check must have failed, with the agents connected, for that to be no race.
	blindAfter = 30 * time.Second
)

// chooseRevision decides which revision is to run, stores that, and turns the pass to it. If that is not
// what the Klusterlet asks for, refusal says why.
func (p *pass) chooseRevision(ctx context.Context, valid bool) (refusal, err error) {
	in := revision.Input{Now: time.Now(), Started: p.state.lookingSince(), Settings: p.config.Rollout, Checks: p.state.routes.Results()}
	var hasHubSecret bool
	if valid {
		facts, err := p.gatherFacts(ctx)
		if err != nil {
			return nil, err
		}
		hasHubSecret = !facts.NoHubSecret
		in.Wanted = revision.New(p.k, p.options.Image, render.Templates(p.config, facts), p.config.NetworkPolicies())
		in.Request = in.Wanted.DigestRequest(p.config.Images(), p.config.Labels(facts.SyncLabels), facts.TLS)
	}
	record := *p.state.record
	if record.Running() == nil && valid {
		if found, err := p.foundRunning(ctx, hasHubSecret); err != nil {
			return nil, err
		} else if found != nil {
			record.Adopt(found, in.Now)
		}
	}
	in.Blind = p.blind(record.Running())
	if running := record.Running(); valid && running != nil && running.ID != in.Wanted.ID {
		if in.Successor, err = p.successor(ctx); err != nil {
			return nil, err
		}
	}
	var heartbeat bool
	if record.Observes() {
		if in.Agents, heartbeat, err = p.observe(ctx, &record, in); err != nil {
			return nil, err
		}
	}

	decision := revision.Decide(record, in)
	// The way back is stored before anything is changed.
	if err := p.saveRecord(ctx, &decision.Record); err != nil {
		return nil, err
	}
	if record.Rollback == nil && decision.Record.Rollback != nil {
		metrics().rollbacks.Inc()
	}
	if !decision.Deadline.IsZero() {
		p.dueIn(time.Until(decision.Deadline))
	}
	running := decision.Record.Running()
	if decision.Reason != "" || !valid {
		p.config, p.templates = p.configOf(running), running.Templates
		p.layout = p.config.Layout
	}
	if decision.Record.KeepsWayBack() || decision.Record.Rollback != nil {
		p.freeLeases(ctx)
	}
	if heartbeat {
		decision.Routes = append(decision.Routes, running.Route())
	}
	var target ssar.Target
	if len(decision.Routes) > 0 {
		target = p.checkTarget(ctx, p.config, p.layout)
		if !target.Hub.Exists && record.Good != nil {
			// The secrets have yet to follow the agents to a new namespace.
			good := p.configOf(record.Good)
			target = p.checkTarget(ctx, good, good.Layout)
		}
	}
	p.state.routes.Check(p.state.term, target, decision.Routes, heartbeat)
	if decision.Reason != "" {
		return waiting(decision.Reason, "%s", decision.Message), nil
	}
	return nil, nil
}

// configOf reads a stored revision, which was valid when it was loaded.
func (p *pass) configOf(r *revision.Revision) *render.Config {
	config, _ := render.Validate(r.Klusterlet(p.k), r.OwnImage, p.topology)
	return config
}

// blind compares the operator's own check with the state that the agents of running report. running may be nil.
func (p *pass) blind(running *revision.Revision) *bool {
	registered := meta.FindStatusCondition(p.k.Status.Conditions, names.ConditionHubRegistered)
	check := meta.FindStatusCondition(p.k.Status.Conditions, operatorv1.ConditionHubConnectionDegraded)
	if check != nil && check.Reason == names.ReasonHubNotChecked {
		return new(true)
	}
	// The operator is in the pod network, so its failed check says nothing about agents in the host's.
	if check != nil && check.Status != metav1.ConditionFalse && running != nil && running.UsesHostNetwork() {
		return new(true)
	}
	if registered == nil || check == nil || registered.Status != metav1.ConditionTrue {
		return nil
	}
	lasting := min(time.Since(registered.LastTransitionTime.Time), time.Since(check.LastTransitionTime.Time)) > blindAfter
	return new(check.Status != metav1.ConditionFalse && lasting)
}

// successor returns the image that the operator's own Deployment is being rolled out to, or "".
func (p *pass) successor(ctx context.Context) (string, error) {
	own, err := read[appsv1.Deployment](ctx, p.local, kube.Ref{Kind: kube.Deployment, Namespace: p.options.Namespace, Name: names.OperatorDeployment})
	if own == nil {
		return "", err
	}
	if replaced(own) {
		// A Deployment stops counting a pod at its deletion, which is before the process hears of it.
		if deleted, err := p.ownPodDeleted(ctx); !deleted {
			return "", err
		}
	}
	// It is not watched.
	p.dueIn(lookAgain)
	return own.Spec.Template.Spec.Containers[0].Image, nil
}

// ownPodDeleted is false of an operator that is no pod of its Deployment, or may not read its pod.
func (p *pass) ownPodDeleted(ctx context.Context) (bool, error) {
	if !strings.HasPrefix(p.options.Pod, names.OperatorDeployment+"-") {
		return false, nil
	}
	pod, err := read[metav1.PartialObjectMetadata](ctx, p.local, kube.Ref{Kind: kube.Pod, Namespace: p.options.Namespace, Name: p.options.Pod})
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	return err == nil && (pod == nil || pod.DeletionTimestamp != nil), err
}

// withRevision gives the rendered Deployments the running revision's ID, and its templates if they are stored ones.
func (p *pass) withRevision(deployments []*unstructured.Unstructured) {
	for _, deployment := range deployments {
		if template, stored := p.templates[deployment.GetName()]; stored {
			render.SetTemplate(deployment, template)
		}
		annotations := map[string]string{names.RevisionAnnotation: p.state.record.Running().ID}
		maps.Copy(annotations, deployment.GetAnnotations())
		deployment.SetAnnotations(annotations)
	}
}

// recordRef is in the operator's namespace, which no change of the Klusterlet takes away.
func (p *pass) recordRef() kube.Ref {
	return kube.Ref{Kind: kube.ConfigMap, Namespace: p.options.Namespace, Name: p.k.Name + "-revisions"}
}

// loadRecord reads the record once in a term, as nobody else writes it. One that cannot be used counts as missing.
func (p *pass) loadRecord(ctx context.Context) error {
	if p.state.record != nil && p.state.record.Klusterlet == p.k.UID {
		return nil
	}
	stored, err := read[corev1.ConfigMap](ctx, p.local, p.recordRef())
	if err != nil {
		return err
	}
	p.state.record = &revision.Record{Klusterlet: p.k.UID}
	if stored == nil {
		return nil
	}
	record, err := revision.Decode([]byte(stored.Data[recordKey]))
	for _, r := range []*revision.Revision{record.Good, record.Running()} {
		if r != nil && err == nil {
			_, err = render.Validate(r.Klusterlet(p.k), r.OwnImage, p.topology)
		}
	}
	switch {
	case err != nil:
		klog.FromContext(ctx).Error(err, "Ignoring the stored revisions", "object", p.recordRef().String())
	case record.Klusterlet == p.k.UID:
		p.state.record = &record
	}
	return nil
}

func (p *pass) saveRecord(ctx context.Context, record *revision.Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	stored := &corev1.ConfigMap{ObjectMeta: p.stateMeta(p.recordRef()), Data: map[string]string{recordKey: string(data)}}
	if _, err := p.local.Apply(ctx, render.Convert(kube.ConfigMap, stored), cluster.Options{}); err != nil {
		return fmt.Errorf("storing the agents' revisions: %w", err)
	}
	p.state.record = record
	return nil
}
