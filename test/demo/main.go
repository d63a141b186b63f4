// Command demo joins a managed cluster to a hub on loopback and delivers a work. `make demo` runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

const (
	clusterName = "edge1"
	greeting    = "Hello from the hub"
	stepTimeout = 3 * time.Minute
)

const thingsToTry = `
Both clusters stay up until you press Ctrl-C. In another terminal:

  export PATH=%s:%s:$PATH
  export HUB=%s
  export KUBECONFIG=%s

1. Edit the Klusterlet, and watch the one agent become two:
     kubectl patch klusterlet klusterlet --type merge -p '{"spec":{"deployOption":{"mode":"Default"}}}'
     kubectl -n open-cluster-management-agent get pods --watch

2. Delete what the hub delivered, and see that it is back:
     kubectl delete configmap hello --wait=false; sleep 1; kubectl get configmap hello

3. Have the hub turn the cluster away, and ask what is wrong:
     kubectl --kubeconfig $HUB patch managedcluster edge1 --type merge -p '{"spec":{"hubAcceptsClient":false}}'
     kubectl klusterlet doctor

The pods are local processes here. Their logs are in %s.
`

func main() {
	once := flag.Bool("once", false, "check the result, clean up and exit")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *once)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, once bool) (err error) {
	var env *harness.Env
	err = step("Start a hub and a managed cluster", func() (err error) {
		env, err = harness.Start(ctx)
		return err
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, step("Stop both clusters and remove their files", env.Stop)) }()

	if err := joinAndDeliver(ctx, env); err != nil {
		return fmt.Errorf("%w\n%s", err, env.Node.RecentLogs(time.Time{}))
	}
	if once {
		return nil
	}
	kubectl, err := exec.LookPath("kubectl")
	if err != nil {
		return err
	}
	fmt.Printf(thingsToTry, harness.RepoPath("bin"), filepath.Dir(kubectl), env.Hub.Kubeconfig, env.Managed.Kubeconfig, env.Managed.Path("pods"))
	<-ctx.Done()
	fmt.Println()
	return nil
}

func joinAndDeliver(ctx context.Context, env *harness.Env) error {
	hub, managed := env.Hub, env.Managed
	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: clusterName}}
	work := harness.NewWork(clusterName, "hello", harness.NewConfigMap("default", "hello", greeting))

	steps := []struct {
		title string
		run   func(context.Context) error
	}{
		{"Install the chart with Helm", func(ctx context.Context) error {
			bootstrap, err := hub.NewBootstrap(ctx, harness.AutoApprove)
			if err != nil {
				return err
			}
			return managed.InstallChart(ctx, clusterName, bootstrap.Kubeconfig)
		}},
		{"The operator renders the agent", until(managed.Holds(klusterlet, operatorv1.ConditionKlusterletApplied, metav1.ConditionTrue))},
		{"The agent joins the hub as " + clusterName, until(hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue))},
		{"The operator confirms the hub connection", until(managed.Holds(klusterlet, operatorv1.ConditionHubConnectionDegraded, metav1.ConditionFalse))},
		{"Create a ManifestWork on the hub", func(ctx context.Context) error { return hub.Client.Create(ctx, work) }},
		{"The agent reports the work Available", until(hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue))},
		{"Its ConfigMap is on the managed cluster", func(ctx context.Context) error {
			delivered, err := managed.Kube.CoreV1().ConfigMaps("default").Get(ctx, "hello", metav1.GetOptions{})
			if err == nil && delivered.Data["value"] != greeting {
				err = fmt.Errorf("it holds %q, not %q", delivered.Data["value"], greeting)
			}
			return err
		}},
	}
	for _, s := range steps {
		if err := step(s.title, func() error { return s.run(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// step prints the title, runs, and prints how long that took.
func step(title string, run func() error) error {
	fmt.Printf("%-45s", title)
	started := time.Now()
	if err := run(); err != nil {
		fmt.Println("failed")
		return err
	}
	fmt.Printf("%5.1f s\n", time.Since(started).Seconds())
	return nil
}

// until repeats a check until it passes. On a time-out it returns the check's last complaint.
func until(check func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		var last error
		err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, stepTimeout, true, func(context.Context) (bool, error) {
			last = check(ctx)
			return last == nil, nil
		})
		return errors.Join(last, err)
	}
}
