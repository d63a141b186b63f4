package upgrade_test

import (
	"context"
	_ "embed"
	"strings"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness"
)

//go:embed testdata/works.yaml
var worksYAML string

// canary names the one ConfigMap of a delivery that the spec deletes, and so does not expect to stay as it is.
const canary = "canary"

// works returns a delivery: a work of many kinds in the namespace of that name, and one of Jobs.
func works(name string) (app, jobs *workv1.ManifestWork) {
	app, jobs = harness.NewWork(clusterName, ""), harness.NewWork(clusterName, "")
	first, second, _ := strings.Cut(strings.ReplaceAll(worksYAML, "shop", name), "\n---\n")
	Expect(yaml.Unmarshal([]byte(first), app)).To(Succeed())
	Expect(yaml.Unmarshal([]byte(second), jobs)).To(Succeed())
	app.Spec.Workload.Manifests = append(app.Spec.Workload.Manifests, harness.Manifests(harness.NewConfigMap(name, canary, "one"))...)
	return app, jobs
}

// deliver returns once a new delivery has settled, and has had the changes that a version must leave alone.
func (c *cluster) deliver(ctx context.Context, pods agentPods, name string) {
	mark := c.Managed.MarkAudit()
	app, jobs := works(name)
	Expect(c.Hub.Client.Create(ctx, app)).To(Succeed())
	Expect(c.Hub.Client.Create(ctx, jobs)).To(Succeed())
	c.delivered = append(c.delivered, name)
	c.awaitWorks(ctx, pods)
	c.expectCanaryFrom(ctx, pods.work, name, mark)

	Eventually(ctx, func() ([]appsv1.DeploymentCondition, error) {
		web := &appsv1.Deployment{}
		err := c.Managed.Client.Get(ctx, harness.Key(name, "web"), web)
		return web.Status.Conditions, err
	}).Should(ContainElement(HaveField("Reason", "NewReplicaSetAvailable")))

	edit := client.RawPatch(types.MergePatchType, []byte(`{"data":{"theirs":"edited"}}`))
	Expect(c.Managed.Client.Patch(ctx, harness.NewConfigMap(name, "ignoring", ""), edit)).To(Succeed())
	edit = client.RawPatch(types.MergePatchType, []byte(`{"data":{"value":"edited"}}`))
	Expect(c.Managed.Client.Patch(ctx, harness.NewConfigMap(name, "create-only", ""), edit)).To(Succeed())
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name + "-cleaned-up"}}
	Expect(c.Managed.Client.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
}

// awaitWorks waits until the pod itself has been through every work. The conditions may be an earlier pod's.
func (c *cluster) awaitWorks(ctx context.Context, pods agentPods) {
	for _, state := range []string{"applied", "complete"} {
		Eventually(ctx, pods.work.Sample).WithArguments(`klusterlet_works{state="` + state + `"}`).Should(BeEquivalentTo(len(c.delivered)))
	}
	for _, name := range c.delivered {
		app, jobs := works(name)
		Eventually(ctx, c.Hub.Holds(app, workv1.WorkApplied, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, c.Hub.Holds(app, workv1.WorkAvailable, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, c.Hub.Holds(jobs, workv1.WorkComplete, metav1.ConditionTrue)).Should(Succeed())
	}
}

// expectRepair deletes an object that an earlier version delivered.
func (c *cluster) expectRepair(ctx context.Context, pods agentPods, name string) {
	mark := c.Managed.MarkAudit()
	Expect(c.Managed.Client.Delete(ctx, harness.NewConfigMap(name, canary, ""))).To(Succeed())
	c.expectCanaryFrom(ctx, pods.work, name, mark)
}

func (c *cluster) expectCanaryFrom(ctx context.Context, pod *harness.LocalPod, name string, since harness.AuditMark) {
	Eventually(ctx, func() ([]harness.Request, error) {
		return c.Managed.Requests(since, func(r harness.Request) bool {
			return r.ObjectRef.Namespace == name && r.ObjectRef.Name == canary && r.ResponseStatus.Code == 201
		})
	}).Should(ConsistOf(WithTransform(harness.Request.Sender, Equal(pod.Name))))
}
