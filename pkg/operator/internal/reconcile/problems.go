package reconcile

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/status"
)

// shareProblems leaves with our registration agent what the hub is to hear: the operator writes nothing there,
// and the agent may not read Klusterlets. There is no ConfigMap while all is well.
func (p *pass) shareProblems(ctx context.Context, deployments []status.Deployment) error {
	ref, problems := p.inAgentNamespace(kube.ConfigMap, names.OperatorState), status.Problems(p.status.Conditions, deployments[len(deployments)-1])
	agent := storedState[agentstate.Registration](p, ref.Namespace, names.RegistrationState)
	if len(problems) == 0 || agent == nil || !agent.HasCredential() {
		if _, found := p.local.Cached(ref); !found {
			return nil
		}
		_, err := p.local.Delete(ctx, ref, p.ours)
		return err
	}
	shared := &corev1.ConfigMap{ObjectMeta: p.stateMeta(ref), Data: agentstate.Operator{Problems: problems}.Data()}
	_, err := p.local.Apply(ctx, render.Convert(kube.ConfigMap, shared), cluster.Options{})
	return err
}

// stateMeta is for a ConfigMap that the operator watches, and that goes with the Klusterlet under any operator.
func (p *pass) stateMeta(ref kube.Ref) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: ref.Namespace, Name: ref.Name, Labels: map[string]string{names.OwnerLabel: p.k.Name, names.StateLabel: "true"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: operatorv1.GroupVersion.String(), Kind: "Klusterlet", Name: p.k.Name, UID: p.k.UID}},
	}
}
