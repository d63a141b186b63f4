package main

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// saveWorkCopies writes the stored copies of the delivered works, and of one whose edit the server refuses.
func (c capture) saveWorkCopies(ctx context.Context) {
	hub, managed := c.env.Hub, c.env.Managed
	k := object(klusterlet, "klusterlet")
	c.await(ctx, managed, k)
	copySecret := func(work string) *unstructured.Unstructured {
		sum := sha256.Sum256([]byte(string(k.GetUID()) + "/" + work))
		return object(secret, fmt.Sprintf("%swork-%x", agents, sum[:16]))
	}
	for _, name := range []string{"shop", "shop-jobs"} {
		c.save(ctx, "work-copy-"+name, managed, copySecret(name))
	}

	immutable := harness.NewConfigMap("default", "immutable", "one")
	immutable.Immutable = new(true)
	work, stored := harness.NewWork("edge1", "refused", immutable), copySecret("refused")
	c.must(hub.Client.Create(ctx, work))
	c.Eventually(hub.Holds(work, "Applied", metav1.ConditionTrue)).WithArguments(ctx).Should(gomega.Succeed())
	firstCopy := c.await(ctx, managed, stored)

	patch := client.MergeFrom(work.DeepCopy())
	immutable.Data["value"] = "two"
	work.Spec.Workload.Manifests = harness.Manifests(immutable)
	c.must(hub.Client.Patch(ctx, work, patch))
	c.Eventually(hub.Holds(work, "Applied", metav1.ConditionFalse)).WithArguments(ctx).Should(gomega.Succeed())
	c.Eventually(func() []byte { return c.await(ctx, managed, stored) }).ShouldNot(gomega.Equal(firstCopy))
	c.save(ctx, "work-copy-refused", managed, stored)
	c.save(ctx, "work-refused", hub.Cluster, object(manifestWork, "edge1/refused"))
	c.save(ctx, "applied-work-refused", managed, appliedWork(hub, "refused"))
}
