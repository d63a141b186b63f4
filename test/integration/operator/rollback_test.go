package operator

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// trialTime is what specs give new pods to reach the hub. They must then stay up for a third of it.
const trialTime = "15s"

func (k klusterlet) annotate(name, value string) klusterlet {
	metav1.SetMetaDataAnnotation(&k.ObjectMeta, setting+name, value)
	return k
}

func (k klusterlet) confirmed(ctx context.Context) {
	GinkgoHelper()
	k.applied(ctx).await(ctx, "RevisionConfirmed", metav1.ConditionTrue, "Confirmed")
}

func (k klusterlet) rolledBack(ctx context.Context, texts ...string) {
	GinkgoHelper()
	k.await(ctx, "Applied", metav1.ConditionFalse, "RolledBack", texts...)
}

// rollOutOperator gives the operator's Deployment an image, waits until it counts no other pods, and returns the last image.
func rollOutOperator(ctx context.Context, image string) (last string) {
	GinkgoHelper()
	deployment := must(read(local, &appsv1.Deployment{ObjectMeta: named(harness.OperatorNamespace, "klusterlet")})(ctx))
	patch, container := client.MergeFrom(deployment.DeepCopy()), &deployment.Spec.Template.Spec.Containers[0]
	last, container.Image = container.Image, image
	Expect(local.Client.Patch(ctx, deployment, patch)).To(Succeed())
	Eventually(ctx, read(local, deployment)).Should(HaveField("Status", And(
		HaveField("ObservedGeneration", deployment.Generation), HaveField("Replicas", int32(1)), HaveField("UpdatedReplicas", int32(1)))))
	return last
}

var _ = DescribeTableSubtree("A change of a Klusterlet", Ordered, func(name string, mode operatorv1.InstallMode) {
	var (
		k          klusterlet
		uplink     *harness.Proxy
		managed    *harness.Cluster
		deliveries int
	)
	singleton := mode == operatorv1.InstallModeSingleton || mode == operatorv1.InstallModeSingletonHosted
	serves := func(ctx context.Context) {
		GinkgoHelper()
		deliveries++
		deliver(ctx, managed, name, fmt.Sprint(name, deliveries))
	}
	// In the split modes only the work agent's image is changed, since both agents count.
	setImage := func(ctx context.Context, image string) {
		GinkgoHelper()
		k.edit(ctx, func() { k.Spec.ImagePullSpec, k.Spec.WorkImagePullSpec = image, image })
	}
	// The operator allows for the reference implementation's election with any image that it does not know.
	ours := func(bad, tag string) string {
		local.LoadImage(harness.ProductRepository+":"+tag, bad)
		return harness.ProductRepository + ":" + tag
	}

	BeforeAll(func(ctx SpecContext) {
		Expect(local.LoadBadImages()).To(Succeed())
		k = newKlusterlet(name, mode).annotate("rollback-timeout", trialTime)
		uplink, managed = k.joinThrough(ctx)
		k.confirmed(ctx)
	})

	It("is undone if its pods are ready and never reach the hub, by an operator that has restarted", func(ctx SpecContext) {
		image := ours(must(harness.MuteBinary()), "mute")
		setImage(ctx, image)
		k.await(ctx, "RevisionConfirmed", metav1.ConditionUnknown, "OnTrial")
		restartOperator(ctx)
		k.rolledBack(ctx, "image "+image, "did not reach the hub within 15s", "retry-rollout")
		serves(ctx)
		Expect(k.Spec.ImagePullSpec).To(Equal(image))
		k.await(ctx, "RevisionConfirmed", metav1.ConditionTrue, "Confirmed", "rolled back at", "the first installation")
		Eventually(ctx, k.events).Should(ContainElement(HavePrefix("Warning RolledBack")))
		Expect(operatorPod(ctx).Sample(ctx, `klusterlet_operator_refused_changes{outcome="rolled_back"}`)).To(Equal(1.0))
		setImage(ctx, "")
		k.confirmed(ctx)
	})

	if mode == operatorv1.InstallModeSingleton {
		It("is undone if its pods keep crashing, and is tried again when asked", func(ctx SpecContext) {
			setImage(ctx, harness.CrashingImage)
			k.rolledBack(ctx, "kept crashing", "code 127", "applet not found")
			local.LoadImage(harness.CrashingImage, must(harness.ProductBinary()))
			k.edit(ctx, func() { k.annotate("retry-rollout", "1") })
			k.confirmed(ctx)
			setImage(ctx, "")
			k.confirmed(ctx)
		})

		It("waits for an operator's new image even while the old operator is being stopped", func(ctx SpecContext) {
			image, pods := ours(must(harness.MuteBinary()), "mute"), env.Node.Pods(k.namespace(), "")
			DeferCleanup(func(ctx SpecContext) {
				operatorPod(ctx)
				k.confirmed(ctx)
			})
			DeferCleanup(operatorPod(ctx).Linger())
			last := rollOutOperator(ctx, image)
			DeferCleanup(func(ctx SpecContext) { rollOutOperator(ctx, last) })
			DeferCleanup(func(ctx SpecContext) { setImage(ctx, "") })

			setImage(ctx, image)
			k.await(ctx, "Applied", metav1.ConditionFalse, "CheckingChange", "once the operator runs it")
			Expect(env.Node.Pods(k.namespace(), "")).To(Equal(pods))
		})

		It("is held while its proxy does not work, and goes ahead once that does", func(ctx SpecContext) {
			proxy := must(env.Hub.StartHTTPProxy(nil))
			DeferCleanup(proxy.Stop)
			Expect(proxy.SetMode(harness.Refuse)).To(Succeed())
			pods := env.Node.Pods(k.namespace(), "")
			k.edit(ctx, func() { k.annotate("https-proxy", proxy.URL()) })
			k.await(ctx, "Applied", metav1.ConditionFalse, "ChangeHeld", "https-proxy", "Proxy step")
			serves(ctx)
			Expect(env.Node.Pods(k.namespace(), "")).To(Equal(pods))
			k.await(ctx, hubDegraded, metav1.ConditionFalse, "HubConnectionFunctional")

			Expect(proxy.SetMode(harness.Forward)).To(Succeed())
			k.applied(ctx)
			k.edit(ctx, func() { k.annotate("https-proxy", uplink.URL()) })
			k.confirmed(ctx)
		})

		It("wins if the hub was down meanwhile", func(ctx SpecContext) {
			Expect(uplink.SetMode(harness.Refuse)).To(Succeed())
			k.edit(ctx, func() { k.annotate("log-level", "1") })
			k.applied(ctx)
			Consistently(ctx, local.Holds(k.Klusterlet, "Applied", metav1.ConditionTrue), "20s", "1s").Should(Succeed())
			Expect(uplink.SetMode(harness.Forward)).To(Succeed())
			k.confirmed(ctx)
		})

		It("keeps the old namespace until it is confirmed, and goes back there", func(ctx SpecContext) {
			old := k.namespace()
			k.edit(ctx, func() {
				k.Spec.Namespace, k.Spec.NodePlacement.NodeSelector = old+"-moved", map[string]string{"absent": "true"}
			})
			k.await(ctx, "Available", metav1.ConditionFalse, "NoAvailablePods", "cannot be scheduled")
			Expect(stays(local, &corev1.ServiceAccount{ObjectMeta: named(old, name+"-work-sa")})(ctx)).To(BeTrue())
			k.rolledBack(ctx, "spec.namespace", "cannot be scheduled")
			serves(ctx)
			Expect(env.Node.Pods(old, "")).To(HaveLen(1))
			k.await(ctx, "HubRegistered", metav1.ConditionTrue, "Joined")

			k.edit(ctx, func() { k.Spec.NodePlacement.NodeSelector = nil })
			k.confirmed(ctx)
			Eventually(ctx, stays(local, namespace(old))).Should(BeFalse())
			Expect(csrs(name)(ctx)).To(HaveLen(1))
		})
	}

	if !singleton && mode != operatorv1.InstallModeHosted {
		It("names an image that cannot be pulled, and is not undone if it was forced", func(ctx SpecContext) {
			k.edit(ctx, func() { k.annotate("force-rollout", "1").Spec.RegistrationImagePullSpec = harness.MissingImage })
			k.await(ctx, "RegistrationDesiredDegraded", metav1.ConditionTrue, "UnavailablePods", "cannot pull the image "+harness.MissingImage)
			k.await(ctx, "RevisionConfirmed", metav1.ConditionUnknown, "OnTrial")
			stored := must(read(local, &corev1.ConfigMap{ObjectMeta: named(harness.OperatorNamespace, name+"-revisions")})(ctx))
			Expect(stored.Data).To(HaveKeyWithValue("v1.json", ContainSubstring(`"forced":true`)))
			serves(ctx)
		})
	}
},
	Entry("in Singleton mode", "change-singleton", operatorv1.InstallModeSingleton),
	Entry("in Default mode", "change-default", operatorv1.InstallModeDefault),
	Entry("in Hosted mode", "change-hosted", operatorv1.InstallModeHosted),
	Entry("in SingletonHosted mode", "change-singleton-hosted", operatorv1.InstallModeSingletonHosted),
)
