package workcopy

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/test/stored"
)

func loadStoredCopy(t *testing.T, work string) *Copy {
	t.Helper()
	g := NewWithT(t)
	secret, applied := stored.Load[corev1.Secret](t, "v2/work-copy-"+work), stored.Load[workv1.AppliedManifestWork](t, "v2/applied-work-"+work)
	g.Expect(Client{AgentID: applied.Spec.AgentID}.Ref(work).Name).To(Equal(secret.Name))
	data, err := json.Marshal(secret)
	g.Expect(err).NotTo(HaveOccurred())
	decoded, err := decode(data)
	g.Expect(err).NotTo(HaveOccurred())
	return decoded.Copy
}

func TestStoredCopiesRestoreTheirWorks(t *testing.T) {
	for name, complete := range map[string]bool{"shop": false, "shop-jobs": true, "refused": false} {
		g := NewWithT(t)
		storedCopy, work := loadStoredCopy(t, name), stored.Load[workv1.ManifestWork](t, "v2/work-"+name)
		restored, err := storedCopy.Restore(inventory.Read(stored.Load[workv1.AppliedManifestWork](t, "v2/applied-work-"+name)))
		g.Expect(restored, err).To(And(HaveField("UID", work.UID), HaveField("Generation", work.Generation)), name)
		expectedSpec, err := json.Marshal(work.Spec)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(restored.Spec)).To(MatchJSON(expectedSpec), name)
		g.Expect(storedCopy.Complete).To(Equal(complete), name)
	}
}

func TestStoredCopiesKnowWhatEachObjectWasLastGiven(t *testing.T) {
	g := NewWithT(t)
	g.Expect(loadStoredCopy(t, "shop").Last(object.ID{Resource: "services", Namespace: "shop", Name: "web"})).To(HaveField("Kind.Kind", "Service"))
	g.Expect(loadStoredCopy(t, "refused").Last(object.ID{Resource: "configmaps", Namespace: "default", Name: "immutable"})).
		To(HaveField("Raw", ContainSubstring(`"value":"one"`)))
}
