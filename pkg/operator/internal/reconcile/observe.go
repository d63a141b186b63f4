package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/pods"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/revision"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// observe gathers what is seen of the running revision's agents. It also reports whether their contact
// with the hub has to be read from the hub, since they keep no state.
func (p *pass) observe(ctx context.Context, record *revision.Record, in revision.Input) (agents []revision.Agent, heartbeat bool, err error) {
	running := record.Running()
	config := p.configOf(running)
	namespace := config.Layout.AgentNamespace()
	for _, agent := range config.Layout.Agents() {
		sighting := revision.Sighting{
			Agent: agent, Record: record, Ours: config.RunsOurs(agent), Retry: config.Timings(p.topology).Retry,
			Holder: p.watches.leases[agent.Lease].In(namespace), Heartbeat: in.Checks[running.Route()].Heartbeat,
			Unchecked:    config.Driver != operatorv1.CSRAuthType || ptr.Deref(in.Blind, record.Blind),
			Registration: storedState[agentstate.Registration](p, namespace, names.RegistrationState),
			Work:         storedState[agentstate.Work](p, namespace, names.WorkState),
		}
		if err := p.sightPods(ctx, &sighting, namespace); err != nil {
			return nil, false, err
		}
		if agent.Registers && agentstate.IsReference(sighting.Holder) && !sighting.Unchecked {
			heartbeat = true
			sighting.NeedsApproval, err = p.needsApproval(ctx, config)
		}
		agents = append(agents, sighting.Judge())
	}
	return agents, heartbeat, err
}

func (p *pass) sightPods(ctx context.Context, s *revision.Sighting, namespace string) error {
	live, err := read[appsv1.Deployment](ctx, p.local, kube.Ref{Kind: kube.Deployment, Namespace: namespace, Name: s.Agent.Deployment})
	switch {
	case err != nil:
		return err
	case live == nil:
		// After a change of mode or namespace, the old agents are stopped before the new ones are made.
		old, err := p.agentDeployments(ctx)
		s.Replaced = !slices.ContainsFunc(old, func(ref kube.Ref) bool {
			_, wanted := s.Record.Running().Templates[ref.Name]
			return !wanted || ref.Namespace != namespace
		})
		s.Refusal = "it could not be made"
		return err
	case live.Annotations[names.RevisionAnnotation] != s.Record.Running().ID:
		return nil
	}
	s.Replaced, s.Idle, s.Refusal = replaced(live), ptr.Deref(live.Spec.Replicas, 1) == 0, status.ReplicaFailure(live)
	s.Available = live.Status.AvailableReplicas > 0
	s.Pods, err = p.currentPods(ctx, live, s.Holder)
	return err
}

// needsApproval reports whether the stored credential is missing, or for another name than the agents'.
func (p *pass) needsApproval(ctx context.Context, config *render.Config) (bool, error) {
	secret, err := p.local.Secret(ctx, config.Layout.AgentNamespace(), names.HubSecret)
	if secret == nil {
		return true, err
	}
	cluster, agent := string(secret.Data[names.KeyClusterName]), string(secret.Data[names.KeyAgentName])
	return len(secret.Data[corev1.TLSCertKey]) == 0 || cluster != cmp.Or(config.ClusterName(), cluster) || config.Layout.Singleton && agent != string(p.k.UID), nil
}

// replaced reports whether a Deployment's pods of earlier templates have all been told to stop.
func replaced(d *appsv1.Deployment) bool {
	return d.Status.ObservedGeneration >= d.Generation && d.Status.Replicas == d.Status.UpdatedReplicas
}

// currentPods returns the pods of a Deployment's present template. The reference implementation's ClusterRole
// allows no list, and then the lease's holder is the only one that can be found.
func (p *pass) currentPods(ctx context.Context, d *appsv1.Deployment, holder string) ([]corev1.Pod, error) {
	if d.Status.ObservedGeneration < d.Generation {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.Timeout)
	defer cancel()
	list, err := p.local.Core.Pods(d.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(d.Spec.Selector)})
	if apierrors.IsForbidden(err) {
		// Nor is there a watch to tell of them.
		p.dueIn(3 * lookAgain)
		list, err = &corev1.PodList{}, nil
		if name, _, _ := strings.Cut(holder, "_"); strings.HasPrefix(name, d.Name) {
			var pod *corev1.Pod
			if pod, err = read[corev1.Pod](ctx, p.local, kube.Ref{Kind: kube.Pod, Namespace: d.Namespace, Name: name}); pod != nil {
				list.Items = []corev1.Pod{*pod}
			}
		}
	}
	if err != nil {
		return nil, err
	}

	var current []corev1.Pod
	revisions := map[string]string{}
	for _, pod := range slices.DeleteFunc(list.Items, pods.Ended) {
		owner := ptr.Deref(metav1.GetControllerOf(&pod), metav1.OwnerReference{}).Name
		// Once the old pods have stopped, there is no need to ask whose a pod is.
		if _, known := revisions[owner]; !known && owner != "" && !replaced(d) {
			set, err := read[metav1.PartialObjectMetadata](ctx, p.local, kube.Ref{Kind: kube.ReplicaSet, Namespace: d.Namespace, Name: owner})
			if err != nil && !apierrors.IsForbidden(err) {
				return nil, err
			}
			revisions[owner] = ptr.Deref(set, metav1.PartialObjectMetadata{}).Annotations[names.DeploymentRevision]
		}
		if replaced(d) || revisions[owner] == d.Annotations[names.DeploymentRevision] {
			current = append(current, pod)
		}
	}
	slices.SortFunc(current, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return current, nil
}

// read returns a typed object from the server, or nil if there is none.
func read[T any](ctx context.Context, from *cluster.Cluster, ref kube.Ref) (*T, error) {
	live, err := from.Get(ctx, ref)
	if live == nil {
		return nil, err
	}
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, typed); err != nil {
		return nil, err
	}
	return typed, nil
}
