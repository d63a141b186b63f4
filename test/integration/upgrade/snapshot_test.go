package upgrade_test

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// objectID names an object on the managed cluster.
type objectID struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

// snapshot is what a change of version must leave as it is.
type snapshot struct {
	// resourceVersions has the credentials and the delivered objects. That of a Job that was cleaned up is empty.
	resourceVersions map[objectID]string
	// appliedWorks own the delivered objects.
	appliedWorks map[string]types.UID
	hub, managed harness.AuditMark
}

func (c *cluster) snapshot(ctx context.Context) snapshot {
	secret := schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
	ids := []objectID{{secret, harness.AgentNamespace, "hub-kubeconfig-secret"}, {secret, "default", addOnName + "-hub-kubeconfig"}}
	for _, name := range c.delivered {
		app, jobs := works(name)
		for _, manifest := range slices.Concat(app.Spec.Workload.Manifests, jobs.Spec.Workload.Manifests) {
			object := &unstructured.Unstructured{}
			Expect(object.UnmarshalJSON(manifest.Raw)).To(Succeed())
			if object.GetName() != canary {
				ids = append(ids, objectID{object.GroupVersionKind(), object.GetNamespace(), object.GetName()})
			}
		}
	}

	s := snapshot{resourceVersions: map[objectID]string{}, appliedWorks: c.appliedWorks(ctx), hub: c.Hub.MarkAudit(), managed: c.Managed.MarkAudit()}
	for _, id := range ids {
		s.resourceVersions[id] = c.resourceVersion(ctx, id)
		missing := s.resourceVersions[id] == ""
		Expect(missing).To(Equal(strings.HasSuffix(id.Name, "-cleaned-up")), "whether %v is missing", id)
	}
	Expect(s.appliedWorks).To(HaveLen(2 * len(c.delivered)))
	return s
}

// has reports whether a request is about one of the snapshot's objects.
func (s snapshot) has(r harness.Request) bool {
	for id := range s.resourceVersions {
		resource, _ := meta.UnsafeGuessKindToResource(id.Kind)
		// The log gives a Namespace itself as its namespace.
		if r.ObjectRef.Resource == resource.Resource && r.ObjectRef.Name == id.Name && (id.Namespace == "" || r.ObjectRef.Namespace == id.Namespace) {
			return true
		}
	}
	return false
}

func (c *cluster) expectUntouched(ctx context.Context, before snapshot) {
	Expect(c.Hub.Requests(before.hub, func(r harness.Request) bool {
		return r.IsWrite() && r.ObjectRef.Resource == "certificatesigningrequests"
	})).To(BeEmpty(), "new CSRs")
	Expect(c.Hub.CSRs(ctx, clusterName)).To(HaveLen(1))

	// A write that changes nothing keeps the resource version, and shows only in the audit log.
	Expect(c.Managed.Requests(before.managed, func(r harness.Request) bool {
		return r.IsWrite() && !strings.Contains(r.RequestURI, "dryRun=") && before.has(r)
	})).To(BeEmpty(), "writes to credentials and delivered objects")
	for id, resourceVersion := range before.resourceVersions {
		Expect(c.resourceVersion(ctx, id)).To(Equal(resourceVersion), "the resource version of %v", id)
	}

	now := c.appliedWorks(ctx)
	for name, uid := range before.appliedWorks {
		Expect(now).To(HaveKeyWithValue(name, uid))
	}
}

func (c *cluster) resourceVersion(ctx context.Context, id objectID) string {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(id.Kind)
	Expect(client.IgnoreNotFound(c.Managed.Client.Get(ctx, harness.Key(id.Namespace, id.Name), object))).To(Succeed())
	return object.GetResourceVersion()
}

func (c *cluster) appliedWorks(ctx context.Context) map[string]types.UID {
	list := &workv1.AppliedManifestWorkList{}
	Expect(c.Managed.Client.List(ctx, list)).To(Succeed())
	uids := map[string]types.UID{}
	for _, applied := range list.Items {
		Expect(applied.Status.EvictionStartTime).To(BeNil(), "the eviction of %s", applied.Spec.ManifestWorkName)
		uids[applied.Name] = applied.UID
	}
	return uids
}
