package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const neededControllers = "garbagecollector,namespace,serviceaccount,serviceaccount-token,root-ca-cert-publisher," +
	"clusterrole-aggregation,deployment,replicaset,job,ttl-after-finished,pvc-protection,resourcequota"

func (c *Cluster) run(program string, args ...string) (*Process, error) {
	cmd := exec.Command(program, args...)
	// Memory is plentiful on a test machine, and CPU is not.
	cmd.Env = append(os.Environ(), "GOGC=400")
	return StartProcess(cmd, c.Path(program+".log"))
}

func (c *Cluster) startAll(ctx context.Context) (err error) {
	peer := fmt.Sprintf("http://127.0.0.1:%d", c.etcdPeerPort)
	c.etcd, err = c.run("etcd", "--data-dir="+c.Path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+c.etcdURL(), "--advertise-client-urls="+c.etcdURL(),
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}
	if err := c.StartAPIServer(ctx); err != nil {
		return err
	}
	controllers := neededControllers
	if c.options.AllControllers {
		// Hubs sign by themselves, so that specs can choose a certificate's life.
		controllers = "*,-csrsigning"
	}
	c.controllers, err = c.run("kube-controller-manager", "--kubeconfig="+c.Kubeconfig, "--secure-port=0",
		"--leader-elect=false", "--controllers="+controllers, "--kube-api-qps=200", "--kube-api-burst=400",
		"--service-account-private-key-file="+c.Path("service-account.key"), "--root-ca-file="+c.Path("ca.crt"))
	if err != nil {
		return err
	}
	return c.controllers.Await(ctx, func(ctx context.Context) error {
		if _, err := c.Kube.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{}); err != nil {
			return err
		}
		admin, err := c.Kube.RbacV1().ClusterRoles().Get(ctx, "admin", metav1.GetOptions{})
		if err == nil && len(admin.Rules) == 0 {
			err = fmt.Errorf("ClusterRole %s is not aggregated yet", admin.Name)
		}
		return err
	})
}

func (c *Cluster) stopAll() {
	c.controllers.Kill()
	c.StopAPIServer()
	if c.etcd != nil {
		c.etcd.Terminate(10 * time.Second)
	}
}

func (c *Cluster) etcdURL() string { return fmt.Sprintf("http://127.0.0.1:%d", c.etcdPort) }

// StopAPIServer kills the API server. StartAPIServer brings it back on the same port.
func (c *Cluster) StopAPIServer() { c.apiServer.Kill() }

// StartAPIServer starts the API server and waits until it is ready.
func (c *Cluster) StartAPIServer(ctx context.Context) (err error) {
	args := []string{
		"--etcd-servers=" + c.etcdURL(), fmt.Sprint("--secure-port=", c.port),
		"--bind-address=" + c.options.Address, "--advertise-address=" + c.options.Address,
		"--service-cluster-ip-range=10.96.0.0/16", "--authorization-mode=Node,RBAC", "--allow-privileged",
		"--tls-cert-file=" + c.Path("serving.pem"), "--tls-private-key-file=" + c.Path("serving.pem"),
		"--client-ca-file=" + c.Path("client-ca.crt"),
		"--requestheader-client-ca-file=" + c.Path("client-ca.crt"), "--requestheader-allowed-names=front-proxy",
		"--kubelet-client-certificate=" + c.Path("admin.crt"), "--kubelet-client-key=" + c.Path("admin.key"),
		"--kubelet-preferred-address-types=InternalIP",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.Path("service-account.key"),
		"--service-account-signing-key-file=" + c.Path("service-account.key"),
		"--audit-policy-file=" + c.Path("audit-policy.yaml"), "--audit-log-path=" + c.Path("audit.log"),
		"--audit-log-maxsize=100000",
		// OpenShift has this on, and it is stricter than the default about owner references.
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
	}
	if !c.options.AllControllers {
		// A loopback address cannot be an endpoint, and nothing would lift a new node's taint.
		args = append(args, "--endpoint-reconciler-type=none", "--disable-admission-plugins=TaintNodesByCondition")
	}
	if PolicyAPI() != policyGroup+"/v1" {
		args = append(args, "--feature-gates=ValidatingAdmissionPolicy=true", "--runtime-config="+PolicyAPI()+"=true")
	}
	if c.apiServer, err = c.run("kube-apiserver", append(args, c.options.APIServerArgs...)...); err != nil {
		return err
	}
	return c.apiServer.Await(ctx, func(ctx context.Context) error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// Snapshot copies the cluster's data for Restore, replacing any earlier copy. It restarts the control plane.
func (c *Cluster) Snapshot(ctx context.Context) error {
	return c.copyData(ctx, "etcd", "etcd-snapshot")
}

// Restore takes the cluster back to its snapshot, resource versions included.
func (c *Cluster) Restore(ctx context.Context) error { return c.copyData(ctx, "etcd-snapshot", "etcd") }

func (c *Cluster) copyData(ctx context.Context, from, to string) error {
	c.stopAll()
	if err := os.RemoveAll(c.Path(to)); err != nil {
		return err
	}
	if err := os.CopyFS(c.Path(to), os.DirFS(c.Path(from))); err != nil {
		return err
	}
	return c.startAll(ctx)
}
