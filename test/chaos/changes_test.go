package chaos

import (
	"context"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/test/harness"
)

// trialTime is how long new pods have to reach the hub.
const trialTime = "15s"

// muteImage is in our own repository, or the operator would allow for the reference implementation's election.
const muteImage = harness.ProductRepository + ":mute"

// badImage gives the work agent an image that is ready and does nothing. With no help but what meanwhile
// does, the works must arrive again. Only then is the Klusterlet corrected.
func (w *world) badImage(ctx context.Context, meanwhile func()) {
	k := klusterlet()
	w.Eventually(w.Managed.Holds(k, "RevisionConfirmed", metav1.ConditionTrue)).WithContext(ctx).WithTimeout(*limitFlag).Should(Succeed())
	const images = `{"spec":{"imagePullSpec":%q,"workImagePullSpec":%q}}`
	good := k.Spec
	w.patch(ctx, k, images, muteImage, muteImage)
	w.hold(0, 8*time.Second)
	meanwhile()
	w.awaitApplied(ctx, "RolledBack")
	w.awaitDelivery(ctx)
	w.patch(ctx, k, images, good.ImagePullSpec, good.WorkImagePullSpec)
}

// badAlias sends the hub's address to one where nothing listens.
func (w *world) badAlias(ctx context.Context) {
	const alias = `{"spec":{"hubApiServerHostAlias":%s}}`
	w.patch(ctx, klusterlet(), alias, `{"hostname":"127.0.0.1","ip":"127.0.0.2"}`)
	w.awaitApplied(ctx, "ChangeHeld")
	w.awaitDelivery(ctx)
	w.patch(ctx, klusterlet(), alias, "null")
}

func (w *world) awaitApplied(ctx context.Context, reason string) {
	w.Eventually(func() (metav1.Condition, error) { return w.Managed.Condition(ctx, klusterlet(), "Applied") }).Should(HaveField("Reason", reason))
}

// awaitDelivery waits for a change of the works to arrive.
func (w *world) awaitDelivery(ctx context.Context) {
	before, err := w.delivered(ctx)
	w.Expect(err).NotTo(HaveOccurred())
	w.Eventually(func() (map[string]string, error) { return w.delivered(ctx) }).ShouldNot(Equal(before))
}
