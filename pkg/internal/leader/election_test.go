package leader_test

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/transport"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/test/harness"
)

func TestLeadsAfterItsWinningWriteLostItsReply(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	cluster, err := harness.StartCluster(t.Context(), harness.ClusterOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Stop()
	var lost atomic.Bool
	config := rest.CopyConfig(cluster.Config)
	var injector harness.Injector
	config.Wrap(injector.Wrap)
	// The first write goes through, and is reported as a broken connection.
	injector.Intercept(func(call harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		if err != nil || !call.IsWrite() || lost.Swap(true) {
			return response, err
		}
		_ = response.Body.Close()
		return nil, io.ErrUnexpectedEOF
	})

	// The next regular try is beyond the end of the test.
	timings := leader.Timings{Lease: time.Hour, RenewDeadline: 40 * time.Minute, Retry: 10 * time.Minute}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var led bool
	err = leader.Run(ctx, config, types.NamespacedName{Namespace: "kube-system", Name: "test-lock"}, timings, func(context.Context, string, transport.WrapperFunc) error {
		led = true
		return nil
	})
	if err != nil || !led || !lost.Load() {
		t.Errorf("led: %t, a reply was lost: %t, error: %v", led, lost.Load(), err)
	}
}

// The reference implementation and earlier releases elect by client-go, and share the Lease during a rollout.
func TestTakesTurnsWithClientGo(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	cluster, err := harness.StartCluster(t.Context(), harness.ClusterOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Stop()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	name := types.NamespacedName{Namespace: "kube-system", Name: "test-lock"}
	timings := leader.Timings{Lease: 6 * time.Second, RenewDeadline: 5 * time.Second, Retry: 300 * time.Millisecond}
	terms := make(chan string, 8)
	ours := func(ctx context.Context) {
		if err := leader.Run(ctx, cluster.Config, name, timings, func(ctx context.Context, _ string, _ transport.WrapperFunc) error {
			terms <- "ours"
			<-ctx.Done()
			return nil
		}); err != nil {
			t.Error(err)
		}
	}
	// It does not release the Lease, which therefore has to expire.
	theirs := func(ctx context.Context) {
		leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
				Client:    cluster.Kube.CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: "theirs"},
			},
			LeaseDuration: timings.Lease, RenewDeadline: timings.RenewDeadline, RetryPeriod: timings.Retry,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { terms <- "theirs" }, OnStoppedLeading: func() {}},
		})
	}
	await := func(want string, within time.Duration) {
		t.Helper()
		var got string
		select {
		case got = <-terms:
		case <-time.After(within):
		}
		if got != want {
			t.Errorf("within %s, the term of %q began, want %q", within, got, want)
		}
	}

	stopTheirs := task.Start(ctx, theirs)
	await("theirs", time.Minute)
	stopOurs := task.Start(ctx, ours)
	await("", timings.Lease+time.Second)
	stopTheirs()
	await("ours", time.Minute)
	defer task.Start(ctx, theirs)()
	await("", timings.Lease+time.Second)
	stopOurs()
	await("theirs", time.Minute)

	lease, err := cluster.Kube.CoordinationV1().Leases(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil || *lease.Spec.LeaseTransitions != 2 {
		t.Errorf("want 2 transitions, got %v and the error %v", lease.Spec, err)
	}
}
