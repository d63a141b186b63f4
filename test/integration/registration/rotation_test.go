package registration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/test/harness"
)

func TestRotation(t *testing.T) {
	t.Parallel()
	// A fifth of it must do for a renewal, and on a busy machine the shared hub takes 8 s just to sign.
	const life = 2 * time.Minute
	// joinBriefly has the certificate issued last, so that a slow acceptance does not use up its life.
	joinBriefly := func(s *site) {
		hubA.SetCertificateLife(s.name, life)
		hubA.HoldSigning(s.name, true)
		s.setBootstrap(s.bootstrap(hubA, harness.AutoApprove).Kubeconfig)
		s.install()
		s.expectCondition(hubA, s.object(), clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue)
		hubA.HoldSigning(s.name, false)
		s.expectJoined(hubA)
	}
	// keepsWorking delivers works until the first certificate has expired.
	keepsWorking := func(s *site) {
		hubA.SetCertificateLife(s.name, 0)
		mark, first := hubA.MarkAudit(), s.certificateIn(s.hubSecret())
		s.setLease(hubA, 1)
		for i := 0; time.Now().Before(first.NotAfter.Add(2 * time.Second)); i++ {
			s.deliver(hubA, fmt.Sprint("work-", i))
			s.expectBeats(hubA)
		}
		s.expectCondition(hubA, s.object(), "ClusterCertificateRotated", metav1.ConditionTrue)
		s.Expect(s.csrs(hubA)).To(ConsistOf(HaveField("Spec.Username", HavePrefix("system:serviceaccount:")), And(
			HaveField("Spec.Username", first.Subject.CommonName),
			HaveField("CreationTimestamp.Time", BeTemporally(">=", first.NotAfter.Add(-life/4-2*time.Second))))))
		s.expectMetric(`klusterlet_rebootstraps_total{reason="certificate_expired"}`, 0)
		pod := s.pod().Name
		refused, err := hubA.Requests(mark, func(r harness.Request) bool {
			return r.ResponseStatus.Code == 401 && (r.ObjectRef.Namespace == s.name || r.Sender() == pod)
		})
		s.must(err)
		s.Expect(refused).To(BeEmpty())
	}

	sideBySide(t, "rotated", "renews in the last quarter of a certificate's life, losing no heartbeat or work", func(s *site) {
		joinBriefly(s)
		keepsWorking(s)
	})

	overKube(t, "new-signer", "does not take a rotated signer for another hub, whose add-ons would need new certificates", func(s *site) {
		joinBriefly(s)
		hubA.SetCertificateLife(s.name, 0)
		s.must(hubA.EnableAddon(s.ctx, s.name, "viewer", s.namespace))
		s.expectCondition(hubA, s.viewer(), "ClusterCertificateRotated", metav1.ConditionTrue)
		s.must(hubA.RotateSigner(s.name))
		s.Eventually(s.hubSecret).WithTimeout(life).Should(WithTransform(s.certificateIn, HaveField("Issuer.CommonName", "rotated-signer")))
		s.Consistently(s.addOnCSRs).Should(Equal(1))
		s.kill()
		s.expectBeats(hubA)
		s.Consistently(s.addOnCSRs).Should(Equal(1))
	})

	for name, mayRead := range map[string]bool{"follows-api": true, "follows-file": false} {
		sideBySide(t, name, fmt.Sprintf("is followed by the separate work agent, as is a new hub (it may read the secret: %t)", mayRead), func(s *site) {
			s.klusterlet.Spec.DeployOption.Mode = operatorv1.InstallModeDefault
			s.edit = func(object *unstructured.Unstructured) {
				// The reference implementation's operator grants the work agent no secret.
				if !mayRead && object.GetKind() == "Role" && strings.HasSuffix(object.GetName(), "-work:agent") {
					rules := object.Object["rules"].([]any)
					kept := slices.DeleteFunc(slices.Clone(rules), func(rule any) bool { return strings.Contains(fmt.Sprint(rule), hubSecret) })
					s.Expect(kept).To(HaveLen(len(rules) - 1))
					object.Object["rules"] = kept
				}
			}
			joinBriefly(s)
			keepsWorking(s)
			s.setBootstrap(s.bootstrap(hubB, harness.AutoApprove).Kubeconfig)
			s.expectJoined(hubB)
			s.deliver(hubB, "moved")
		})
	}
}
