package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/retry"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const (
	// noImage keeps the node from running pods, for specs that need no agent.
	noImage = "example.test/absent:1"

	ownerLabel      = "open-cluster-management.io/created-by-klusterlet"
	setting         = "klusterlet.open-cluster-management.io/"
	addonNamespace  = "open-cluster-management-agent-addon"
	bootstrapSecret = "bootstrap-hub-kubeconfig"
	hubSecret       = "hub-kubeconfig-secret"
	externalSecret  = "external-managed-kubeconfig"
	pullSecret      = "open-cluster-management-image-pull-credentials"
	hubDegraded     = "HubConnectionDegraded"
	operatorUser    = "system:serviceaccount:open-cluster-management:klusterlet"
)

// klusterlet is a Klusterlet whose cluster and namespace are named after it.
type klusterlet struct{ *operatorv1.Klusterlet }

// newKlusterlet names no image, so it gets the operator's.
func newKlusterlet(name string, mode operatorv1.InstallMode) klusterlet {
	return klusterlet{&operatorv1.Klusterlet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: operatorv1.KlusterletSpec{
			ClusterName: name, Namespace: "open-cluster-management-" + name, DeployOption: operatorv1.KlusterletDeployOption{Mode: mode},
			RegistrationConfiguration: &operatorv1.RegistrationConfiguration{},
		},
	}}
}

func (k klusterlet) withoutAgents() klusterlet {
	k.Spec.ImagePullSpec, k.Spec.RegistrationImagePullSpec, k.Spec.WorkImagePullSpec = noImage, noImage, noImage
	return k
}

func (k klusterlet) withGate(name string) klusterlet {
	config := k.Spec.RegistrationConfiguration
	config.FeatureGates = append(config.FeatureGates, operatorv1.FeatureGate{Feature: name, Mode: operatorv1.FeatureGateModeTypeEnable})
	return k
}

// namespace is where the agents run.
func (k klusterlet) namespace() string {
	if strings.HasSuffix(string(k.Spec.DeployOption.Mode), "Hosted") {
		return k.Name
	}
	return k.Spec.Namespace
}

// create also sees to it that the Klusterlet can be deleted, at the end of the spec.
func (k klusterlet) create(ctx context.Context) klusterlet {
	GinkgoHelper()
	Expect(local.Client.Create(ctx, k.Klusterlet)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) { k.delete(ctx) })
	return k
}

func (k klusterlet) delete(ctx context.Context) {
	GinkgoHelper()
	Expect(client.IgnoreNotFound(local.Client.Delete(ctx, k.Klusterlet))).To(Succeed())
	Eventually(ctx, exists(local, k.DeepCopy())).Should(BeFalse())
}

func (k klusterlet) edit(ctx context.Context, change func()) {
	GinkgoHelper()
	edit(ctx, local, k.Klusterlet, change)
}

// await waits for a condition of the current generation, with a message that holds all the texts.
func (k klusterlet) await(ctx context.Context, conditionType string, status metav1.ConditionStatus, reason string, texts ...string) (found metav1.Condition) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		var err error
		found, err = local.Condition(ctx, k.Klusterlet, conditionType)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(found).To(And(HaveField("Status", status), HaveField("Reason", reason), HaveField("ObservedGeneration", k.Generation)), found.Message)
		for _, text := range texts {
			g.Expect(found.Message).To(ContainSubstring(text))
		}
	}).Should(Succeed())
	return found
}

func (k klusterlet) applied(ctx context.Context) klusterlet {
	GinkgoHelper()
	k.await(ctx, "Applied", metav1.ConditionTrue, "KlusterletApplied")
	return k
}

func (k klusterlet) refused(ctx context.Context, texts ...string) {
	GinkgoHelper()
	k.await(ctx, "Applied", metav1.ConditionFalse, "KlusterletApplyFailed", texts...)
}

func (k klusterlet) joined(ctx context.Context) {
	GinkgoHelper()
	k.await(ctx, hubDegraded, metav1.ConditionFalse, "HubConnectionFunctional")
	k.await(ctx, "Available", metav1.ConditionTrue, "KlusterletAvailable")
}

// putSecret creates or replaces a kubeconfig secret beside the agents, and their namespace if need be.
func (k klusterlet) putSecret(ctx context.Context, name string, kubeconfig []byte) {
	GinkgoHelper()
	Expect(client.IgnoreAlreadyExists(local.Client.Create(ctx, namespace(k.namespace())))).To(Succeed())
	s := secret(k.namespace(), name)
	s.Data = map[string][]byte{"kubeconfig": kubeconfig}
	if err := local.Client.Create(ctx, s); apierrors.IsAlreadyExists(err) {
		edit(ctx, local, s, func() { s.Data = map[string][]byte{"kubeconfig": kubeconfig} })
	} else {
		Expect(err).NotTo(HaveOccurred())
	}
}

func (k klusterlet) withBootstrap(ctx context.Context, approval harness.Approval) klusterlet {
	GinkgoHelper()
	k.putSecret(ctx, bootstrapSecret, newBootstrap(ctx, approval).Kubeconfig)
	return k
}

// deployment reads the Deployment with the given suffix: agent, registration-agent or work-agent.
func (k klusterlet) deployment(suffix string) func(context.Context) (*appsv1.Deployment, error) {
	return read(local, &appsv1.Deployment{ObjectMeta: named(k.namespace(), k.Name+"-"+suffix)})
}

func (k klusterlet) events(ctx context.Context) ([]string, error) {
	var list corev1.EventList
	err := local.Client.List(ctx, &list, client.MatchingFields{"involvedObject.uid": string(k.UID)})
	var texts []string
	for _, event := range list.Items {
		texts = append(texts, fmt.Sprintf("%s %s: %s", event.Type, event.Reason, event.Message))
	}
	return texts, err
}

// whole waits until nothing is left to make. The add-on namespace may still be going with an earlier spec's Klusterlet.
func (k klusterlet) whole(ctx context.Context) {
	GinkgoHelper()
	Eventually(ctx, func() (metav1.Condition, error) { return local.Condition(ctx, k.Klusterlet, "Applied") }).
		Should(HaveField("Message", "All objects are applied"))
}

// settle returns once a pass has run that began after the call. It edits a field that has no effect on its own.
func (k klusterlet) settle(ctx context.Context) {
	GinkgoHelper()
	k.edit(ctx, func() {
		k.Spec.DeployOption.Hosted = &operatorv1.KlusterletHostedConfiguration{ManagementClusterName: fmt.Sprint("unused-", k.Generation)}
	})
	Eventually(ctx, read(local, k.Klusterlet)).Should(HaveField("Status.ObservedGeneration", k.Generation))
}

func newBootstrap(ctx context.Context, approval harness.Approval, edits ...harness.ClusterEdit) *harness.Bootstrap {
	GinkgoHelper()
	bootstrap, err := env.Hub.NewBootstrap(ctx, approval, edits...)
	Expect(err).NotTo(HaveOccurred())
	return bootstrap
}

func server(url string) harness.ClusterEdit {
	return func(c *clientcmdapi.Cluster) { c.Server = url }
}

// adminKubeconfig is a cluster's administrator, with all data inline.
func adminKubeconfig(c *harness.Cluster, edits ...harness.ClusterEdit) []byte {
	GinkgoHelper()
	pair := must(c.ClientCA.IssueClient("hosting-admin", "hosting-admins"))
	Expect(c.ApplyYAML(context.Background(), `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: hosting-admins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: hosting-admins}]`)).To(Succeed())
	return must(c.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key}, edits...))
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: named("", name)}
}

func secret(namespace, name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named(namespace, name)}
}

// read returns a function, for Eventually, that reads a fresh copy of the object with obj's name.
func read[T any, P interface {
	*T
	client.Object
}](c *harness.Cluster, obj P) func(context.Context) (P, error) {
	return func(ctx context.Context) (P, error) {
		fresh := P(new(T))
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(obj), fresh)
		return fresh, err
	}
}

func exists(c *harness.Cluster, obj client.Object) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		return err == nil, client.IgnoreNotFound(err)
	}
}

// stays is false for an object that is gone or on its way out.
func stays(c *harness.Cluster, obj client.Object) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		found, err := exists(c, obj)(ctx)
		return found && obj.GetDeletionTimestamp() == nil, err
	}
}

// edit reads the object into obj, calls change and updates it.
func edit[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c *harness.Cluster, obj P, change func()) {
	GinkgoHelper()
	Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		fresh, err := read(c, obj)(ctx)
		if err != nil {
			return err
		}
		*obj = *fresh
		change()
		return c.Client.Update(ctx, obj)
	})).To(Succeed())
}

// create makes an object for the length of the spec.
func create(ctx context.Context, c *harness.Cluster, obj client.Object) {
	GinkgoHelper()
	Expect(c.Client.Create(ctx, obj)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) { Expect(client.IgnoreNotFound(c.Client.Delete(ctx, obj))).To(Succeed()) })
}

func haveArgs(args ...string) types.GomegaMatcher {
	return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Args", ContainElements(args))))
}

func haveReplicas(count int32) types.GomegaMatcher {
	return HaveField("Spec.Replicas", HaveValue(Equal(count)))
}

// operatorWrites lists what the operator has written since a mark, but for its lease and the given resources.
func operatorWrites(since harness.AuditMark, except ...string) []harness.Request {
	GinkgoHelper()
	return must(local.Requests(since, func(r harness.Request) bool {
		return r.User.Username == operatorUser && r.IsWrite() && r.ObjectRef.Resource != "leases" && !slices.Contains(except, r.ObjectRef.Resource)
	}))
}
