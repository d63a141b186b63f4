package registration_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/klusterlet/pkg/operator"
	"example.com/klusterlet/test/harness"
)

const (
	bootstrapSecret = "bootstrap-hub-kubeconfig"
	hubSecret       = "hub-kubeconfig-secret"
)

// site is one Klusterlet's agents, in a namespace of their own, and one cluster name on the hubs.
type site struct {
	Gomega
	t               *testing.T
	ctx             context.Context
	name, namespace string

	// Edit these before install. args are added to the pod that registers, and edit sees each object.
	klusterlet *operatorv1.Klusterlet
	args       []string
	edit       func(*unstructured.Unstructured)

	kills   int
	secrets []string
}

func newSite(t *testing.T, g Gomega, name string) *site {
	s := &site{Gomega: g, t: t, ctx: t.Context(), name: name, namespace: "open-cluster-management-" + name}
	s.klusterlet = &operatorv1.Klusterlet{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID("uid-" + name)},
		Spec: operatorv1.KlusterletSpec{
			ClusterName: name, Namespace: s.namespace,
			DeployOption:              operatorv1.KlusterletDeployOption{Mode: operatorv1.InstallModeSingleton},
			RegistrationConfiguration: &operatorv1.RegistrationConfiguration{},
		},
	}
	if harness.OverGRPC() {
		s.setDriver("grpc")
	}
	return s
}

func (s *site) must(err error) { s.Expect(err).NotTo(HaveOccurred()) }

// install applies what the operator renders, and waits for the agent to run.
func (s *site) install() {
	s.apply(env.Managed, "")
	s.pod()
}

func (s *site) apply(to *harness.Cluster, part operator.Cluster) {
	objects, err := operator.Render(s.klusterlet, operator.RenderOptions{Nodes: 1, ControlPlaneNodes: 1, Cluster: part})
	s.must(err)
	for _, object := range objects {
		if object.GetKind() == "Deployment" && !strings.HasSuffix(object.GetName(), "-work-agent") {
			s.addArgs(object)
		}
		if s.edit != nil {
			s.edit(object)
		}
	}
	s.must(to.Apply(s.ctx, objects...))
}

func (s *site) addArgs(object *unstructured.Unstructured) {
	var deployment appsv1.Deployment
	s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
	container := &deployment.Spec.Template.Spec.Containers[0]
	container.Args = append(container.Args, s.args...)
	var err error
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&deployment)
	s.must(err)
}

// uninstall deletes the Deployments, and waits for their processes to end.
func (s *site) uninstall() {
	s.must(env.Managed.Client.DeleteAllOf(s.ctx, &appsv1.Deployment{}, client.InNamespace(s.namespace)))
	s.Eventually(func() []*harness.LocalPod { return env.Node.Pods(s.namespace, "") }).Should(BeEmpty())
}

// pod is the one that registers.
func (s *site) pod() (pod *harness.LocalPod) {
	s.Eventually(func(g Gomega) {
		pods := slices.Concat(env.Node.Pods(s.namespace, "klusterlet-agent"), env.Node.Pods(s.namespace, "klusterlet-registration-agent"))
		g.Expect(pods).To(HaveLen(1))
		pod = pods[0]
	}).Should(Succeed())
	return pod
}

// kill ends the agent's process, and waits until the next has taken the lease.
func (s *site) kill() {
	pod := s.pod()
	process := pod.Process()
	s.kills++
	s.must(process.Signal(syscall.SIGKILL))
	<-process.Done()
	s.Eventually(pod.Sample).WithArguments(s.ctx, "klusterlet_leader").Should(BeEquivalentTo(1))
}

func (s *site) allPods() []*harness.LocalPod {
	return slices.DeleteFunc(env.Node.AllPods(), func(pod *harness.LocalPod) bool { return pod.Namespace != s.namespace })
}

func (s *site) logs() string {
	var text strings.Builder
	for _, pod := range s.allPods() {
		fmt.Fprintf(&text, "--- %s\n%s\n", pod.Name, pod.Logs())
	}
	return text.String()
}

// expectNoAccidents ends every test: no process exited by itself, and no credential was told.
func (s *site) expectNoAccidents() {
	restarts := 0
	for _, pod := range s.allPods() {
		restarts += pod.Restarts()
	}
	s.Expect(restarts).To(Equal(s.kills), "restarts")
	s.Expect(s.pod().Get(s.ctx, "/healthz")).NotTo(BeEmpty())
	told := s.logs() + fmt.Sprint(s.stateConfigMap().Data)
	for _, secret := range append(s.secrets, "PRIVATE KEY") {
		s.Expect(told).NotTo(ContainSubstring(secret))
	}
}

func (s *site) close() {
	if s.t.Failed() {
		s.t.Log(s.logs())
	}
	// A failure here only leaves an idle process for the end of the suite.
	_ = env.Managed.Client.DeleteAllOf(s.ctx, &appsv1.Deployment{}, client.InNamespace(s.namespace))
}

func (s *site) ensureNamespace(in *harness.Cluster, name string) {
	s.must(client.IgnoreAlreadyExists(in.Client.Create(s.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})))
}

func (s *site) setSecret(name string, data map[string][]byte) {
	s.ensureNamespace(env.Managed, s.namespace)
	s.must(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}}
		_, err := controllerutil.CreateOrUpdate(s.ctx, env.Managed.Client, secret, func() error {
			secret.Data = data
			return nil
		})
		return err
	}))
}

func (s *site) setBootstrap(kubeconfig []byte) {
	s.setSecret(bootstrapSecret, harness.BootstrapSecret(kubeconfig))
}

func (s *site) deleteSecret(name string) {
	s.must(env.Managed.Kube.CoreV1().Secrets(s.namespace).Delete(s.ctx, name, metav1.DeleteOptions{}))
}

// secretIn returns a function for Eventually.
func (s *site) secretIn(in *harness.Cluster, namespace, name string) func() (map[string][]byte, error) {
	return func() (map[string][]byte, error) {
		secret, err := in.Kube.CoreV1().Secrets(namespace).Get(s.ctx, name, metav1.GetOptions{})
		return secret.Data, err
	}
}

func (s *site) hubSecret() map[string][]byte {
	data, err := s.secretIn(env.Managed, s.namespace, hubSecret)()
	s.must(err)
	return data
}

func (s *site) bootstrap(hub *harness.Hub, approval harness.Approval, edits ...harness.ClusterEdit) *harness.Bootstrap {
	b, err := hub.NewBootstrap(s.ctx, approval, edits...)
	s.must(err)
	s.secrets = append(s.secrets, b.Token)
	return b
}

// join installs with a bootstrap credential that needs no approval, and waits until the cluster is in.
func (s *site) join(hub *harness.Hub, edits ...harness.ClusterEdit) *harness.Bootstrap {
	b := s.bootstrap(hub, harness.AutoApprove, edits...)
	s.setBootstrap(b.Kubeconfig)
	s.install()
	s.expectJoined(hub)
	return b
}
