package registration_test

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apitypes "k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// state is the agent's stored state, spelt out here so that a change of the format fails a spec.
type state struct {
	Phase, Message, Server, ClockOffset string
	Hubs                                []struct {
		Secret    string
		SkipUntil time.Time
		LastError struct{ Step string }
	}
	FailingWatches    string
	PendingCSR        struct{ Name, Status string }
	CertificateExpiry time.Time
}

func (s *site) stateConfigMap() *corev1.ConfigMap {
	cm := &corev1.ConfigMap{}
	s.must(client.IgnoreNotFound(env.Managed.Client.Get(s.ctx, harness.Key(s.namespace, "klusterlet-registration-state"), cm)))
	return cm
}

func (s *site) state() (found state) {
	if text := s.stateConfigMap().Data["v1.json"]; text != "" {
		s.must(json.Unmarshal([]byte(text), &found))
	}
	return found
}

// says matches a state by its phase and parts of its message.
func says(phase string, parts ...string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{HaveField("Phase", phase)}
	for _, part := range parts {
		matchers = append(matchers, HaveField("Message", ContainSubstring(part)))
	}
	return And(matchers...)
}

func beNotFound() types.GomegaMatcher { return MatchError(apierrors.IsNotFound, "IsNotFound") }

func via(server string) harness.ClusterEdit {
	return func(c *clientcmdapi.Cluster) { c.Server = server }
}

func trusting(bundle []byte) harness.ClusterEdit {
	return func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = bundle }
}

func (s *site) kubeconfig(hub *harness.Hub, token string, edits ...harness.ClusterEdit) []byte {
	kubeconfig, err := hub.KubeconfigFor(clientcmdapi.AuthInfo{Token: token}, edits...)
	s.must(err)
	return kubeconfig
}

// clusterIn returns the cluster entry of a secret's kubeconfig.
func (s *site) clusterIn(data map[string][]byte) *clientcmdapi.Cluster {
	config, err := clientcmd.Load(data["kubeconfig"])
	s.must(err)
	return config.Clusters[config.Contexts[config.CurrentContext].Cluster]
}

func (s *site) certificateIn(data map[string][]byte) *x509.Certificate {
	chain, err := cert.ParseCertsPEM(data["tls.crt"])
	s.must(err)
	return chain[0]
}

func (s *site) object() *clusterv1.ManagedCluster {
	return &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
}

func (s *site) cluster(hub *harness.Hub) (*clusterv1.ManagedCluster, error) {
	cluster := s.object()
	return cluster, hub.Client.Get(s.ctx, client.ObjectKeyFromObject(cluster), cluster)
}

// csrs name their requester, also where the gRPC server has asked for it.
func (s *site) csrs(hub *harness.Hub) []certificatesv1.CertificateSigningRequest {
	requests, err := hub.CSRs(s.ctx, s.name)
	s.must(err)
	for i, request := range requests {
		if requester, relayed := request.Annotations["open-cluster-management.io/csr-user"]; relayed {
			requests[i].Spec.Username = requester
		}
	}
	return requests
}

func (s *site) expectCondition(hub *harness.Hub, object client.Object, kind string, status metav1.ConditionStatus) {
	s.Eventually(hub.Holds(object, kind, status)).WithArguments(s.ctx).Should(Succeed())
}

func (s *site) expectJoined(hub *harness.Hub) {
	s.expectCondition(hub, s.object(), clusterv1.ManagedClusterConditionJoined, metav1.ConditionTrue)
	s.expectCondition(hub, s.object(), clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)
	s.Eventually(s.state).Should(says("Joined"))
	s.Eventually(hub.Kube.CoordinationV1().Leases(s.name).Get).WithArguments(s.ctx, "managed-cluster-lease", metav1.GetOptions{}).ShouldNot(BeNil())
}

// setLease asks for a heartbeat every few seconds.
func (s *site) setLease(hub *harness.Hub, seconds int) {
	s.must(hub.Client.Patch(s.ctx, s.object(), client.RawPatch(apitypes.MergePatchType, fmt.Appendf(nil, `{"spec":{"leaseDurationSeconds":%d}}`, seconds))))
}

func (s *site) lastBeat(hub *harness.Hub) time.Time {
	lease, err := hub.Kube.CoordinationV1().Leases(s.name).Get(s.ctx, "managed-cluster-lease", metav1.GetOptions{})
	s.must(err)
	return lease.Spec.RenewTime.Time
}

// expectBeats needs a short lease.
func (s *site) expectBeats(hub *harness.Hub) {
	s.Eventually(s.lastBeat).WithArguments(hub).Should(BeTemporally(">", time.Now()))
}

// expectSilence needs a short lease too.
func (s *site) expectSilence(hub *harness.Hub) {
	s.Consistently(s.lastBeat).WithArguments(hub).Should(Equal(s.lastBeat(hub)))
}

// work returns a work with one ConfigMap. Both have the same name, which no other site uses.
func (s *site) work(name string) *workv1.ManifestWork {
	name = s.name + "-" + name
	return harness.NewWork(s.name, name, harness.NewConfigMap("default", name, "delivered"))
}

func (s *site) delivered(name string) error {
	return env.Managed.Client.Get(s.ctx, harness.Key("default", s.name+"-"+name), &corev1.ConfigMap{})
}

func (s *site) deliver(hub *harness.Hub, name string) {
	work := s.work(name)
	s.must(hub.Client.Create(s.ctx, work))
	s.expectCondition(hub, work, workv1.WorkApplied, metav1.ConditionTrue)
	s.must(s.delivered(name))
}

func (s *site) expectMetric(series string, value int) {
	s.Eventually(s.pod().Sample).WithArguments(s.ctx, series).Should(BeEquivalentTo(value), series)
}

// revoke kills a bootstrap token, and waits until the hub has forgotten it.
func (s *site) revoke(b *harness.Bootstrap) {
	s.must(b.Revoke(s.ctx))
	s.Eventually(s.whoIs).WithArguments(map[string][]byte{"kubeconfig": b.Kubeconfig}).Should(Equal("401"))
}

// whoIs mounts a secret as a pod would, and returns the user that its hub takes it for, or "401".
func (s *site) whoIs(data map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp("", "secret")
	s.must(err)
	defer func() { s.must(os.RemoveAll(dir)) }()
	for key, value := range data {
		s.must(os.WriteFile(filepath.Join(dir, key), value, 0o600))
	}
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "kubeconfig"))
	s.must(err)
	// Given the files, client-go would keep reading them.
	s.must(rest.LoadTLSFiles(config))
	config.CertFile, config.KeyFile, config.CAFile = "", "", ""
	clients, err := kubernetes.NewForConfig(config)
	s.must(err)
	review, err := clients.AuthenticationV1().SelfSubjectReviews().Create(s.ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if apierrors.IsUnauthorized(err) {
		return "401", nil
	}
	return review.Status.UserInfo.Username, err
}
