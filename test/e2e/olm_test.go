//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/crds"
	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness"
)

var _ = Describe("The OLM bundle", func() {
	var (
		csvText string
		csv     *operatorsv1alpha1.ClusterServiceVersion
	)
	bundleFile := func(name string) string {
		text, err := os.ReadFile(harness.RepoPath("deploy", "olm", "manifests", name))
		Expect(err).NotTo(HaveOccurred())
		return string(text)
	}
	create := func(ctx context.Context, objects ...client.Object) {
		for _, object := range objects {
			Expect(lab.Managed.Client.Create(ctx, object)).To(Succeed())
		}
	}
	restricted := func(name string) *corev1.Namespace {
		return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}}
	}

	// joinWithExample follows the CSV's description, with the Klusterlet that a console would offer.
	joinWithExample := func(ctx context.Context, name string) {
		bootstrap, err := lab.Hub.NewBootstrap(ctx, harness.AutoApprove)
		Expect(err).NotTo(HaveOccurred())
		var examples []*operatorv1.Klusterlet
		Expect(yaml.UnmarshalStrict([]byte(csv.Annotations["alm-examples"]), &examples)).To(Succeed())
		klusterlet := examples[0]
		klusterlet.Spec.ClusterName = name
		create(ctx, restricted(harness.AgentNamespace), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: harness.AgentNamespace, Name: "bootstrap-hub-kubeconfig"},
			Data:       map[string][]byte{"kubeconfig": bootstrap.Kubeconfig},
		}, klusterlet)

		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
		Eventually(ctx, lab.Hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)).Should(Succeed())
		Eventually(ctx, lab.Managed.Holds(klusterlet, operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse)).Should(Succeed())
		Eventually(ctx, lab.Pods).WithArguments(harness.AgentNamespace, "klusterlet-agent").
			Should(ContainElement(HaveField("Spec.Containers", ConsistOf(HaveField("Image", lab.Image)))))
	}

	// This much is the work of OLM's catalog operator: the CRD, the account and its permissions.
	BeforeEach(func(ctx SpecContext) {
		csv, csvText = &operatorsv1alpha1.ClusterServiceVersion{}, bundleFile("klusterlet.clusterserviceversion.yaml")
		Expect(yaml.UnmarshalStrict([]byte(csvText), csv)).To(Succeed())
		csvText = strings.ReplaceAll(csvText, csv.Annotations["containerImage"], lab.Image)
		Expect(yaml.UnmarshalStrict([]byte(csvText), csv)).To(Succeed())

		Expect(lab.Managed.ApplyYAML(ctx, bundleFile("klusterlets.crd.yaml"))).To(Succeed())
		create(ctx, restricted(harness.OperatorNamespace))
		for _, permissions := range csv.Spec.InstallStrategy.StrategySpec.ClusterPermissions {
			named := metav1.ObjectMeta{Name: permissions.ServiceAccountName}
			create(ctx,
				&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: harness.OperatorNamespace, Name: named.Name}},
				&rbacv1.ClusterRole{ObjectMeta: named, Rules: permissions.Rules},
				&rbacv1.ClusterRoleBinding{
					ObjectMeta: named,
					RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: named.Name},
					Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: harness.OperatorNamespace, Name: named.Name}},
				})
		}
	})

	It("joins a hub with the CSV's Deployment, permissions and example", func(ctx SpecContext) {
		for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
			create(ctx, &appsv1.Deployment{
				ObjectMeta: metav1.ObjectMeta{Namespace: harness.OperatorNamespace, Name: deployment.Name, Labels: deployment.Label},
				Spec:       deployment.Spec,
			})
		}
		joinWithExample(ctx, "bundle")
	})

	It("is installed by OLM, whose CRD the operator leaves alone", func(ctx SpecContext) {
		if os.Getenv("OLM_BIN") == "" {
			Skip("OLM_BIN is not set")
		}
		// An operator that is not under OLM would put this version annotation right.
		crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: csv.Spec.CustomResourceDefinitions.Owned[0].Name}}
		Expect(lab.Managed.Client.Patch(ctx, crd, client.RawPatch(types.MergePatchType,
			[]byte(`{"metadata":{"annotations":{"operator.open-cluster-management.io/version":"0.0.1"}}}`)))).To(Succeed())

		startOLM(ctx)
		objects, err := harness.DecodeYAML("apiVersion: operators.coreos.com/v1\nkind: OperatorGroup\nmetadata: {name: all}\n---\n" + csvText)
		Expect(err).NotTo(HaveOccurred())
		for _, object := range objects {
			object.SetNamespace(harness.OperatorNamespace)
			create(ctx, object)
			DeferCleanup(func(ctx SpecContext) {
				Expect(lab.Managed.Client.Delete(ctx, object)).To(Succeed())
				Eventually(ctx, lab.Managed.Client.Get).WithArguments(client.ObjectKeyFromObject(object), object).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
			})
		}
		installed := objects[1]
		Eventually(ctx, func(ctx context.Context) (any, error) {
			err := lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(installed), installed)
			return installed.Object["status"], err
		}).Should(And(Not(BeNil()), HaveKeyWithValue("phase", "Succeeded")))

		joinWithExample(ctx, "olm")
		Expect(lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(crd), crd)).To(Succeed())
		Expect(crd.Annotations).To(HaveKeyWithValue("operator.open-cluster-management.io/version", "0.0.1"))
	})
})

// startOLM runs OLM's `olm` operator against the managed cluster until the spec ends.
func startOLM(ctx context.Context) {
	for _, crd := range []*apiextensionsv1.CustomResourceDefinition{
		crds.CatalogSource(), crds.ClusterServiceVersion(), crds.InstallPlan(), crds.OLMConfig(),
		crds.Operator(), crds.OperatorCondition(), crds.OperatorGroup(), crds.Subscription(),
	} {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
		Expect(err).NotTo(HaveOccurred())
		object := &unstructured.Unstructured{Object: fields}
		object.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		delete(fields, "status")
		Expect(lab.Managed.Apply(ctx, object)).To(Succeed())
	}
	Expect(lab.Managed.ApplyYAML(ctx, "{apiVersion: v1, kind: Namespace, metadata: {name: olm}}")).To(Succeed())

	cmd := exec.Command(os.Getenv("OLM_BIN"), "--namespace", "olm", "--writeStatusName", "", "--writePackageServerStatusName", "")
	cmd.Env = append(os.Environ(), "KUBECONFIG="+lab.Managed.Kubeconfig)
	olm, err := harness.StartProcess(cmd, filepath.Join(GinkgoT().TempDir(), "olm.log"))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		olm.Kill()
		GinkgoWriter.Println(olm.Logs())
	})
}
