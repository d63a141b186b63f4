package reconcile

import (
	"context"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/revision"
)

// justRolled is for how long a new image that another operator has rolled out counts as unproven.
const justRolled = 10 * time.Minute

// foundRunning returns the agents that another operator, or an earlier release, has left working, or nil.
func (p *pass) foundRunning(ctx context.Context, hasHubSecret bool) (*revision.Revision, error) {
	conditions := p.k.Status.Conditions
	registered := meta.FindStatusCondition(conditions, names.ConditionHubRegistered)
	joined := registered != nil && (registered.Status == metav1.ConditionTrue || registered.Reason == string(agentstate.PhaseUnreachable))
	connected := joined || meta.IsStatusConditionFalse(conditions, operatorv1.ConditionHubConnectionDegraded)
	if !connected && !hasHubSecret {
		return nil, nil
	}
	then, templates := operatorapi.Klusterlet{Klusterlet: p.k.DeepCopy(), Extensions: p.k.Extensions}, map[string]corev1.PodTemplateSpec{}
	for _, agent := range p.layout.Agents() {
		live, err := read[appsv1.Deployment](ctx, p.local, p.inAgentNamespace(kube.Deployment, agent.Deployment))
		if live == nil {
			return nil, err
		}
		template, err := p.provenTemplate(ctx, live)
		if template == nil {
			return nil, err
		}
		templates[live.Name] = *template
		render.SetImage(&then.Spec, agent, template.Spec.Containers[0].Image)
	}
	found := revision.New(then, p.options.Image, templates, p.config.NetworkPolicies())
	// An operator's check fails where only the host's network has a route to the hub, so a hub secret must suffice there.
	if !connected && !found.UsesHostNetwork() {
		return nil, nil
	}
	found.Generation = p.k.Status.ObservedGeneration
	return found, nil
}

// provenTemplate returns a Deployment's template, or the one before it if its image is new: in a Helm upgrade
// the last operator may roll that out before it is replaced itself. It returns nil if neither is known to run.
func (p *pass) provenTemplate(ctx context.Context, live *appsv1.Deployment) (*corev1.PodTemplateSpec, error) {
	runs := replaced(live) && live.Status.AvailableReplicas > 0
	recent := slices.ContainsFunc(live.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentProgressing && time.Since(c.LastUpdateTime.Time) < justRolled
	})
	if !runs || recent {
		sets, err := p.local.List(ctx, kube.ReplicaSet, live.Namespace, metav1.FormatLabelSelector(live.Spec.Selector))
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		wanted, _ := strconv.Atoi(live.Annotations[names.DeploymentRevision])
		if live.Status.ObservedGeneration >= live.Generation {
			wanted--
		}
		for ref := range sets {
			set, err := read[appsv1.ReplicaSet](ctx, p.local, ref)
			if err != nil {
				return nil, err
			}
			if set != nil && metav1.IsControlledBy(set, live) && set.Annotations[names.DeploymentRevision] == strconv.Itoa(wanted) &&
				(!runs || set.Spec.Template.Spec.Containers[0].Image != live.Spec.Template.Spec.Containers[0].Image) {
				delete(set.Spec.Template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
				return &set.Spec.Template, nil
			}
		}
	}
	if !runs {
		return nil, nil
	}
	return &live.Spec.Template, nil
}
