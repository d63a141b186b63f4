package registration_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

// renderAsReference removes the KLUSTERLET_* variables, which the reference operator does not set,
// and then calls editWorkAgent for the separate work agent's container.
func (s *site) renderAsReference(editWorkAgent func(*corev1.Container)) {
	s.edit = func(object *unstructured.Unstructured) {
		if object.GetKind() != "Deployment" {
			return
		}
		var deployment appsv1.Deployment
		s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
		container := &deployment.Spec.Template.Spec.Containers[0]
		container.Env = slices.DeleteFunc(container.Env, func(v corev1.EnvVar) bool { return strings.HasPrefix(v.Name, "KLUSTERLET_") })
		if strings.HasSuffix(object.GetName(), "-work-agent") {
			editWorkAgent(container)
		}
		var err error
		object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&deployment)
		s.must(err)
	}
}

func TestReferenceOperatorFlags(t *testing.T) {
	t.Parallel()
	const degraded, hostingClaim = "KlusterletDegraded", "hosting-cluster.open-cluster-management.io"

	sideBySide(t, "claim-flags", "sets labels and the hosting claim, and ignores a ClusterClaim of that name", func(s *site) {
		s.renderAsReference(nil)
		s.args = []string{"--cluster-labels=a=1,b=2", "--report-hosting-cluster=true", "--hosting-cluster-name=host"}
		s.join(hubA)
		claim, err := harness.DecodeYAML("---\n{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: " + hostingClaim + "}, spec: {value: obsolete}}")
		s.must(err)
		s.must(env.Managed.Apply(s.ctx, claim...))
		defer func() { s.must(env.Managed.Client.Delete(s.ctx, claim[0])) }()
		s.Eventually(s.cluster).WithArguments(hubA).Should(And(
			HaveField("Labels", And(HaveKeyWithValue("a", "1"), HaveKeyWithValue("b", "2"))),
			HaveField("Status.ClusterClaims", ConsistOf(clusterv1.ManagedClusterClaim{Name: hostingClaim, Value: "host"})),
			HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", degraded))))))

		s.args = []string{"--hosting-cluster-name=host"}
		s.roll()
		s.Eventually(s.cluster).WithArguments(hubA).Should(HaveField("Status.ClusterClaims", BeEmpty()))
	})

	sideBySide(t, "new-flags", "reports both agents' unsupported flags and gates until they are removed", func(s *site) {
		const value = "confidential-value"
		s.secrets = append(s.secrets, value)
		s.klusterlet.Spec.DeployOption.Mode = operatorv1.InstallModeDefault
		s.args = []string{"--new-token=" + value, "--new-switch", "--feature-gates=NewRegistrationGate=true"}
		s.renderAsReference(func(c *corev1.Container) {
			c.Args = append(c.Args, "--new-password", value, "--feature-gates=NewWorkGate=true")
		})
		s.join(hubA)
		s.deliver(hubA, "work")
		namesAllOptions := And(ContainSubstring("--new-token"), ContainSubstring("--new-switch"), ContainSubstring("NewRegistrationGate"),
			ContainSubstring("--new-password"), ContainSubstring("NewWorkGate"), Not(ContainSubstring(value)))
		s.Eventually(hubA.Condition).WithArguments(s.ctx, s.object(), degraded).Should(
			And(HaveField("Status", metav1.ConditionTrue), HaveField("Reason", "UnsupportedFlag"), HaveField("Message", namesAllOptions)))
		s.Expect(s.logs()).To(namesAllOptions)
		s.Expect(s.cluster(hubA)).To(HaveField("Status.ClusterClaims", BeEmpty()), "a version claim would enrol the cluster in fleet upgrades")

		s.args = nil
		old := s.pod()
		s.apply(env.Managed, "")
		s.Eventually(old.Process().Done()).Should(BeClosed())
		// No successor overwrites the work agent's state, as after a switch to the reference's image.
		s.must(env.Managed.Client.Delete(s.ctx, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: s.name + "-work-agent"}}))
		s.Eventually(s.cluster).WithArguments(hubA).Should(And(
			HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", degraded)))), HaveField("Status.ClusterClaims", BeEmpty())))
	})
}
