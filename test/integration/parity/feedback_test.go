package parity

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const feedbackSynced = "StatusFeedbackSynced"

// findFeedbackGaps requests WellKnownStatus for the same objects from both work agents.
func findFeedbackGaps(ctx context.Context, env *harness.Env) (gaps []string) {
	GinkgoHelper()
	objects := createFeedbackObjects(ctx, env.Managed)
	referenceFeedback, productFeedback := readFeedback(ctx, env.Hub, referenceCluster, objects), readFeedback(ctx, env.Hub, productCluster, objects)
	Expect(referenceFeedback).To(ContainElement(ContainSubstring("ReadyReplicas")), "the reference agent reported no value for the Deployment")
	for _, entry := range referenceFeedback {
		if !slices.Contains(productFeedback, entry) {
			gaps = append(gaps, entry)
		}
	}
	return gaps
}

// createFeedbackObjects creates the objects in testdata/objects.yaml, with their status.
func createFeedbackObjects(ctx context.Context, cluster *harness.Cluster) []*unstructured.Unstructured {
	GinkgoHelper()
	Expect(cluster.Apply(ctx, readObjects("testdata/policy.yaml")...)).To(Succeed())
	objects := readObjects("testdata/objects.yaml")
	for _, object := range objects {
		object.SetNamespace("default")
		Expect(cluster.Client.Create(ctx, object.DeepCopy())).To(Succeed())
		status, err := json.Marshal(map[string]any{"status": object.Object["status"]})
		Expect(err).NotTo(HaveOccurred())
		patchStatus := func(fieldManager string, options ...client.SubResourcePatchOption) error {
			return cluster.Client.Status().Patch(ctx, object.DeepCopy(), client.RawPatch(types.MergePatchType, status), append(options, client.FieldOwner(fieldManager))...)
		}
		// The policy takes effect asynchronously.
		Eventually(ctx, func() error { return patchStatus("controller", client.DryRunAll) }).Should(MatchError(ContainSubstring("ValidatingAdmissionPolicy")))
		Expect(patchStatus("parity")).To(Succeed())
	}
	return objects
}

func readObjects(path string) []*unstructured.Unstructured {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	objects, err := harness.DecodeYAML(string(text))
	Expect(err).NotTo(HaveOccurred())
	return objects
}

// readFeedback returns an entry for each object whose kind has well-known status in cluster's agent, and for each value.
func readFeedback(ctx context.Context, hub *harness.Hub, cluster string, objects []*unstructured.Unstructured) (entries []string) {
	GinkgoHelper()
	work := harness.NewWork(cluster, "feedback")
	for _, object := range objects {
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, harness.Manifests(object)...)
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		work.Spec.ManifestConfigs = append(work.Spec.ManifestConfigs, workv1.ManifestConfigOption{
			ResourceIdentifier: workv1.ResourceIdentifier{Group: resource.Group, Resource: resource.Resource, Namespace: object.GetNamespace(), Name: object.GetName()},
			UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly},
			FeedbackRules:      []workv1.FeedbackRule{{Type: workv1.WellKnownStatusType}},
		})
	}
	Expect(hub.Client.Create(ctx, work)).To(Succeed())
	Eventually(ctx, func() ([]workv1.ManifestCondition, error) {
		err := hub.Client.Get(ctx, client.ObjectKeyFromObject(work), work)
		return work.Status.ResourceStatus.Manifests, err
	}).Should(And(HaveLen(len(objects)), HaveEach(HaveField("Conditions", ContainElement(HaveField("Type", feedbackSynced))))))

	for _, manifest := range work.Status.ResourceStatus.Manifests {
		prefix := fmt.Sprintf("well-known feedback of %s %s", manifest.ResourceMeta.Kind, manifest.ResourceMeta.Name)
		if meta.IsStatusConditionTrue(manifest.Conditions, feedbackSynced) {
			entries = append(entries, prefix)
		}
		for _, feedback := range manifest.StatusFeedbacks.Values {
			value, err := json.Marshal(feedback.Value)
			Expect(err).NotTo(HaveOccurred())
			entries = append(entries, fmt.Sprintf("%s: %s %s", prefix, feedback.Name, value))
		}
	}
	return entries
}
