package podlab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// NodeName names the lab's one Node.
const NodeName = "node1"

// socket is in the sandbox's own /run.
const socket = "/run/podlab/containerd.sock"

// nodeFiles are the node's configuration, by path in its folder.
var nodeFiles = map[string]string{
	"cni/10-lab.conflist": `{"cniVersion": "0.4.0", "name": "lab", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "dataDir": "$DIR/ipam"}}]}
`,
	// Without restrict_oom_score_adj, pods need CAP_SYS_RESOURCE, which root may lack in a sandbox.
	"containerd.toml": `version = 2
root = "$DIR/containerd"
state = "/run/podlab/containerd"
grpc.address = "` + socket + `"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "` + busyboxImage + `"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "$CNI", conf_dir = "$DIR/cni" }
`,
	// A full disk must neither evict pods nor delete images, which could not be pulled again.
	"kubelet.yaml": `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://` + socket + `
authentication: {x509: {clientCAFile: "$CA"}}
cgroupRoot: /$CGROUP
failSwapOn: false
failCgroupV1: false
oomScoreAdj: 0
resolvConf: ""
podLogsDir: $DIR/logs
volumePluginDir: $DIR/plugins
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
`,
}

// Node is the lab's kubelet, with containerd, kube-proxy and a scheduler.
type Node struct {
	cluster *harness.Cluster
	dir     string
}

func startNode(ctx context.Context, cluster *harness.Cluster) (*Node, error) {
	n := &Node{cluster: cluster, dir: filepath.Join(os.TempDir(), "node")}
	if err := n.configure(); err != nil {
		return nil, err
	}
	containerd, err := n.start("containerd", "--config="+n.path("containerd.toml"))
	if err != nil {
		return nil, err
	}
	if err := containerd.Await(ctx, func(ctx context.Context) error { return ctr(ctx, nil, "version") }); err != nil {
		return nil, err
	}
	if err := n.importBusybox(ctx); err != nil {
		return nil, err
	}

	kubeconfig, name := "--kubeconfig="+cluster.Kubeconfig, "--hostname-override="+NodeName
	if _, err := n.start("kube-scheduler", kubeconfig, "--secure-port=0", "--leader-elect=false"); err != nil {
		return nil, err
	}
	kubelet, err := n.start("kubelet", kubeconfig, name, "--node-ip="+labAddress,
		"--config="+n.path("kubelet.yaml"), "--root-dir="+n.path("kubelet"), "--cert-dir="+n.path("pki"))
	if err != nil {
		return nil, err
	}
	if err := kubelet.Await(ctx, n.schedulable); err != nil {
		return nil, err
	}
	proxy, err := n.start("kube-proxy", kubeconfig, name, "--oom-score-adj=0", "--conntrack-max-per-core=0")
	if err != nil {
		return nil, err
	}
	return n, proxy.Await(ctx, servicesRouted)
}

func (n *Node) path(name string) string { return filepath.Join(n.dir, name) }

func (n *Node) start(program string, args ...string) (*harness.Process, error) {
	return harness.StartProcess(exec.Command(program, args...), n.path(program+".log"))
}

func (n *Node) configure() error {
	values := map[string]string{"DIR": n.dir, "CA": n.cluster.Path("client-ca.crt"), "CGROUP": filepath.Base(os.TempDir())}
	for _, dir := range []string{"/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin"} {
		if _, err := os.Stat(filepath.Join(dir, "bridge")); err == nil {
			values["CNI"] = dir
		}
	}
	if values["CNI"] == "" {
		return errors.New("no CNI plugins in /usr/lib/cni, /usr/libexec/cni or /opt/cni/bin: install containernetworking-plugins")
	}
	for name, text := range nodeFiles {
		if err := os.MkdirAll(filepath.Dir(n.path(name)), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(n.path(name), []byte(os.Expand(text, func(key string) string { return values[key] })), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// schedulable also labels the node, since a kubelet may not give itself a role.
func (n *Node) schedulable(ctx context.Context) error {
	node := &corev1.Node{}
	node.Name = NodeName
	role := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"node-role.kubernetes.io/control-plane":""}}}`))
	if err := n.cluster.Client.Patch(ctx, node, role); err != nil {
		return err
	}
	if len(node.Spec.Taints) > 0 {
		return fmt.Errorf("the node has the taints %v", node.Spec.Taints)
	}
	return nil
}

func servicesRouted(ctx context.Context) error {
	rules, err := exec.CommandContext(ctx, "iptables", "--table", "nat", "--list-rules").Output()
	if err == nil && !strings.Contains(string(rules), "--to-destination "+labAddress) {
		err = fmt.Errorf("no rule leads to the API server at %s", labAddress)
	}
	return err
}

// PID is the main process of a pod's first container.
func (n *Node) PID(pod *corev1.Pod) (int, error) {
	if len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil {
		return 0, fmt.Errorf("pod %s is not running", pod.Name)
	}
	id := strings.TrimPrefix(pod.Status.ContainerStatuses[0].ContainerID, "containerd://")
	pid, err := os.ReadFile(filepath.Join("/run/podlab/containerd/io.containerd.runtime.v2.task/k8s.io", id, "init.pid"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(pid))
}
