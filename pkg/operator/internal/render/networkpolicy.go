package render

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"example.com/klusterlet/pkg/operator/internal/kube"
)

func (r renderer) networkPolicies() []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	// The policy that opens ports goes first, so that running agents are never cut off.
	for i, name := range []string{"allow-dns-and-api", "klusterlet", "klusterlet-agent", "default-deny-all"} {
		policy := template[networkingv1.NetworkPolicy]("networkpolicies/" + name)
		policy.ObjectMeta = r.meta(r.Layout.AgentNamespace(), name, nil)
		if i == 0 {
			openPorts(&policy.Spec.Egress[len(policy.Spec.Egress)-1], r.facts.EgressPorts)
		}
		objects = append(objects, Convert(kube.NetworkPolicy, policy))
	}
	return objects
}

func openPorts(rule *networkingv1.NetworkPolicyEgressRule, ports []int32) {
	closed := sets.New(ports...)
	for _, open := range rule.Ports {
		closed.Delete(open.Port.IntVal)
	}
	for _, port := range sets.List(closed) {
		rule.Ports = append(rule.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
}
