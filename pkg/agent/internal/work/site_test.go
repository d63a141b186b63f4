package work_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/component-base/featuregate"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	agenthub "example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/hub/grpc"
	"example.com/klusterlet/pkg/agent/internal/hub/kube"
	"example.com/klusterlet/pkg/agent/internal/work"
	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/test/harness"
)

// site is one spec's cluster name, namespace and agent. To its agent, other sites are other hubs.
type site struct {
	// name is that of the cluster on the hub, and of a namespace on the managed cluster.
	name                             string
	server, agentID                  string
	options                          *work.Options
	gates                            featuregate.MutableFeatureGate
	hubKubeconfig, managedKubeconfig []byte
	// qps is the agent's rate limit, and half its burst.
	qps        float32
	hubSilence time.Duration
	// workAnnotations go on each work that put creates.
	workAnnotations map[string]string

	engine *work.Engine
	// connect gives the engine a new source for the site's server.
	connect, stop func()
	// injector stands between the agent and both clusters.
	injector harness.Injector
}

func toHub(r harness.Call) bool { return "https://"+r.URL.Host == hub.Server }

var sites int

func newSite() *site {
	GinkgoHelper()
	sites++
	s := &site{name: fmt.Sprintf("site%d", sites), options: work.NewOptions(), gates: featuregate.NewFeatureGate(), qps: 1000, hubSilence: 80 * time.Second, stop: func() {}}
	s.server, s.agentID, s.managedKubeconfig = "https://"+s.name+".test:6443", s.name, agentKubeconfig
	Expect(s.gates.Add(gates.Work())).To(Succeed())
	Expect(managed.Apply(ctx, s.object(`{apiVersion: v1, kind: Namespace, metadata: {name: NS}}`))).To(Succeed())
	Expect(hub.Client.Create(ctx, &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: s.name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
	})).To(Succeed())

	group := "system:open-cluster-management:" + s.name
	pair, err := hub.ClientCA.IssueClient(group+":agent", group, "system:open-cluster-management:managed-clusters")
	Expect(err).NotTo(HaveOccurred())
	s.hubKubeconfig, err = hub.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key})
	Expect(err).NotTo(HaveOccurred())
	Eventually(func() error { return list(s.hubKubeconfig, "work.open-cluster-management.io", "manifestworks", s.name) }).Should(Succeed())
	DeferCleanup(func() { s.stop() })
	return s
}

func restConfig(kubeconfig []byte) *rest.Config {
	GinkgoHelper()
	cfg, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	return cfg
}

func list(kubeconfig []byte, group, resource, namespace string) error {
	_, err := dynamic.NewForConfigOrDie(restConfig(kubeconfig)).
		Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}).Namespace(namespace).
		List(ctx, metav1.ListOptions{Limit: 1})
	return err
}

// start runs a new agent, which knows nothing of the last one.
func (s *site) start() *site {
	GinkgoHelper()
	s.startWithoutHub().connect()
	return s
}

func (s *site) startWithoutHub() *site {
	GinkgoHelper()
	s.stop()
	config := func(kubeconfig []byte) *rest.Config {
		cfg := restConfig(kubeconfig)
		cfg.QPS, cfg.Burst = s.qps, int(2*s.qps)
		cfg.Wrap(s.injector.Wrap)
		return cfg
	}
	engine, err := work.NewEngine(new(*s.options), work.Config{
		AgentID: s.agentID, Namespace: harness.AgentNamespace, Gates: s.gates,
		Managed: config(s.managedKubeconfig), Management: restConfig(agentKubeconfig),
	})
	Expect(err).NotTo(HaveOccurred())
	s.engine = engine
	s.connect = func() {
		engine.SetHub(&agenthub.Current{Address: s.server, ClusterName: s.name, KubeconfigClusterName: "kubeconfig-entry", Works: s.newSource(config(s.hubKubeconfig))})
	}
	running, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		engine.Run(running)
	}()
	s.stop = sync.OnceFunc(func() {
		cancel()
		Eventually(done).Should(BeClosed())
	})
	return s
}

// newSource uses the transport under test.
func (s *site) newSource(config *rest.Config) agenthub.WorkSource {
	GinkgoHelper()
	works, err := kube.NewWorkSource(config, s.name, s.hubSilence)
	Expect(err).NotTo(HaveOccurred())
	if !harness.OverGRPC() {
		return works
	}
	server, err := remote.LoadGRPC(harness.GRPCSecret(s.hubKubeconfig))
	Expect(err).NotTo(HaveOccurred())
	connection, err := grpc.Dialer{QPS: config.QPS, Burst: config.Burst}.Dial(server, s.name)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(connection.Close)
	works, err = connection.Works()
	Expect(err).NotTo(HaveOccurred())
	return injectedSource{works, &s.injector}
}

// mark forgets the requests so far.
func (s *site) mark() { s.injector.ForgetCalls() }

// sent returns a function, for Eventually, that lists the requests since the mark.
func (s *site) sent(keep func(harness.Call) bool) func() []harness.Call {
	return func() []harness.Call { return s.injector.Calls(keep) }
}

// objectWrite accepts writes, dry runs aside, to delivered objects.
func objectWrite(r harness.Call) bool {
	return r.IsWrite() && !toHub(r) && !ofCopy(r) && !r.URL.Query().Has("dryRun") &&
		!strings.Contains(r.URL.Path, "/appliedmanifestworks") && !strings.Contains(r.URL.Path, "/subjectaccessreviews")
}

func ofCopy(r harness.Call) bool {
	return strings.Contains(r.URL.Path, "/namespaces/"+harness.AgentNamespace+"/secrets/")
}

func notWatch(r harness.Call) bool { return !r.IsWatch() }

// settle waits until the agent has made no request for longer than it spaces its passes.
func (s *site) settle() {
	GinkgoHelper()
	last := -1
	Eventually(func() bool {
		before := last
		last = len(s.sent(notWatch)())
		return last == before
	}).WithPolling(quiet).Should(BeTrue(), "the agent keeps making requests")
}

// recordName is the name of a work's AppliedManifestWork.
func (s *site) recordName(work string) string {
	return fmt.Sprintf("%x-%s", sha256.Sum256([]byte(s.server)), work)
}
