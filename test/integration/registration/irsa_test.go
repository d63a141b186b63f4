package registration_test

import (
	"crypto/md5"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

// useRole makes the site an EKS cluster of that name, and returns the roles of its pods and of its hub.
func (s *site) useRole(eksName string) (pod, hub string) {
	s.klusterlet.Spec.RegistrationConfiguration.RegistrationDriver = operatorv1.RegistrationDriver{AuthType: "awsirsa", AwsIrsa: &operatorv1.AwsIrsa{
		HubClusterArn: harness.HubARN, ManagedClusterArn: "arn:aws:eks:eu-west-1:222222222222:cluster/" + eksName,
	}}
	s.secrets = append(s.secrets, harness.AWSSecretPrefix, "k8s-aws-v1.")
	suffix := md5.Sum([]byte("111111111111#the-hub#222222222222#" + eksName))
	return fmt.Sprintf("arn:aws:iam::222222222222:role/ocm-managed-cluster-%x", suffix), fmt.Sprintf("arn:aws:iam::111111111111:role/ocm-hub-%x", suffix)
}

func (s *site) joinByRole() {
	s.setBootstrap(s.bootstrap(hubB, harness.ManualApprove).Kubeconfig)
	s.install()
	s.Eventually(s.state).Should(says("AwaitingAcceptance", "hubAcceptsClient"))
	s.must(hubB.SetAccepted(s.ctx, s.name, true))
}

func (s *site) storedCommand() []string {
	config, err := clientcmd.Load(s.hubSecret()["kubeconfig"])
	s.must(err)
	if exec := config.AuthInfos["default-auth"].Exec; exec != nil {
		return append([]string{exec.Command}, exec.Args...)
	}
	return nil
}

func TestIRSA(t *testing.T) {
	t.Parallel()
	overKube(t, "role", "waits while IAM spreads its role, serves with both agents, and gets new keys after a 401", func(s *site) {
		s.klusterlet.Spec.DeployOption.Mode = operatorv1.InstallModeDefault
		_, role := s.useRole(s.name)
		hubB.AWS.Refuse(role, "AccessDenied")
		s.joinByRole()
		s.Eventually(s.state).Should(says("AwaitingAcceptance", "AWS may take", "STS refuses role "+role))
		hubB.AWS.Refuse(role, "")
		s.expectJoined(hubB)
		s.deliver(hubB, "work")
		s.Expect(s.csrs(hubB)).To(BeEmpty())
		s.Expect(s.pod().Spec.InitContainers).To(BeEmpty())
		s.Expect(s.storedCommand()).To(HaveExactElements(
			"/awscli/dist/aws", "--region", "us-west-2", "eks", "get-token", "--cluster-name", "the-hub", "--output", "json", "--role", role))

		s.setLease(hubB, 1)
		calls := hubB.AWS.Calls(role)
		s.expectBeats(hubB)
		s.expectBeats(hubB)
		s.Expect(hubB.AWS.Calls(role)).To(Equal(calls))
		hubB.AWS.Revoke(role)
		s.Eventually(hubB.AWS.Calls).WithArguments(role).Should(BeNumerically(">", calls))
		s.expectBeats(hubB)
		s.deliver(hubB, "later")

		s.must(hubB.SetAccepted(s.ctx, s.name, false))
		s.Eventually(s.state).Should(HaveField("Message", ContainSubstring("hubAcceptsClient")))
		s.must(hubB.SetAccepted(s.ctx, s.name, true))
		s.Eventually(s.state).Should(says("Joined"))
		s.deliver(hubB, "again")
	})

	overKube(t, "no-role", "names the step that fails, and reads a replaced token file", func(s *site) {
		pod, _ := s.useRole(s.name)
		hubB.AWS.Refuse(pod, "InvalidIdentityToken")
		s.joinByRole()
		atAWS := HaveField("Hubs", ConsistOf(HaveField("LastError.Step", "AWS")))
		s.Eventually(s.state).Should(And(atAWS, says("Bootstrapping", "STS refuses the pod's web identity for role "+pod)))
		file := s.pod().Path("/web-identity")
		s.must(os.Rename(file, file+".away"))
		s.Eventually(s.state).Should(And(atAWS, says("Bootstrapping", "cannot be read")))
		hubB.AWS.Refuse(pod, "")
		s.must(os.Rename(file+".away", file))
		s.expectJoined(hubB)
	})

	overKube(t, "to-role", "moves a joined cluster from csr to a role, to a corrected one, and back", func(s *site) {
		s.join(hubB)
		s.deliver(hubB, "kept")
		_, role := s.useRole("mistyped")
		hubB.AWS.Refuse(role, "AccessDenied")
		s.roll()
		s.Eventually(s.state).Should(says("Joined", "Role "+role+" does not work"))
		s.deliver(hubB, "meanwhile")
		hubB.AWS.Refuse(role, "")
		s.Eventually(s.storedCommand).Should(ContainElement(role))
		s.Expect(s.hubSecret()).NotTo(HaveKey("tls.key"))

		// The new pods cannot assume the old role, and the bootstrap credential may not edit the ManagedCluster.
		_, role = s.useRole(s.name)
		s.roll()
		suffix := role[len(role)-32:]
		s.Eventually(s.state).Should(HaveField("Message", And(ContainSubstring("kubectl annotate"), ContainSubstring(suffix))))
		s.must(hubB.Client.Patch(s.ctx, s.object(), mergePatch(`{"metadata":{"annotations":{%q:%q,%q:%q}}}`,
			"agent.open-cluster-management.io/managed-cluster-iam-role-suffix", suffix,
			"agent.open-cluster-management.io/managed-cluster-arn", "arn:aws:eks:eu-west-1:222222222222:cluster/"+s.name)))
		s.Eventually(s.storedCommand).Should(ContainElement(role))
		s.deliver(hubB, "corrected")

		s.klusterlet.Spec.RegistrationConfiguration.RegistrationDriver = operatorv1.RegistrationDriver{}
		s.roll()
		s.Eventually(s.hubSecret).Should(HaveKey("tls.crt"))
		s.deliver(hubB, "back")
		s.Expect(s.delivered("kept")).To(Succeed())
	})
}
