package addon

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/internal/agentstate"
)

// lacksCredential says why an add-on does not get all its secrets, or returns "".
func (m *manager) lacksCredential(status *addonv1beta1.ManagedClusterAddOnStatus, secrets []place) string {
	for _, conditionType := range []string{csr.NotRotated("").Type, contested.Type} {
		if c := meta.FindStatusCondition(status.Conditions, conditionType); c != nil && c.Status == metav1.ConditionFalse && len(secrets) > 0 {
			return c.Message
		}
	}
	for _, at := range secrets {
		if _, found := m.caches.secrets[at.hosting].Get(at.namespace, at.name); !found {
			return "secret " + at.key() + " has not been issued: the hub has yet to grant its request"
		}
	}
	return ""
}

func problemsOf(causes map[string]string) (problems []agentstate.Problem) {
	for _, name := range slices.Sorted(maps.Keys(causes)) {
		problems = append(problems, agentstate.Problem{Reason: agentstate.AddOnsNotRegistered, Message: "Add-on " + name + ": " + causes[name]})
	}
	return problems
}
