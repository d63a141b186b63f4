package harness

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// LocalPod is a pod that a LocalNode runs.
type LocalPod struct {
	// Pod is the object as it was when the node took it on.
	*corev1.Pod

	cluster   *Cluster
	dir       string
	port      atomic.Int32
	process   atomic.Pointer[Process]
	restarts  atomic.Int32
	deleted   chan struct{}
	terminate func()
	lingering atomic.Bool
	awsEnv    []string
	// lastExit belongs to the goroutine that runs the pod.
	lastExit *corev1.ContainerStateTerminated
}

func newLocalPod(cluster *Cluster, pod *corev1.Pod, dir string) *LocalPod {
	p := &LocalPod{Pod: pod, cluster: cluster, dir: dir, deleted: make(chan struct{})}
	p.terminate = sync.OnceFunc(func() { close(p.deleted) })
	if pod.DeletionTimestamp != nil {
		p.terminate()
	}
	return p
}

// Linger keeps the container running after the pod's deletion, as a busy kubelet does, until release.
func (p *LocalPod) Linger() (release func()) {
	p.lingering.Store(true)
	return p.terminate
}

// Process is the container's latest process, or nil before the first.
func (p *LocalPod) Process() *Process { return p.process.Load() }

// Restarts counts how often the process was started again.
func (p *LocalPod) Restarts() int { return int(p.restarts.Load()) }

// Logs is the output of all the pod's processes.
func (p *LocalPod) Logs() string { return readLog(p.logPath()) }

// Path is where a path in the container is on this machine.
func (p *LocalPod) Path(inContainer string) string { return filepath.Join(p.dir, "root", inContainer) }

func (p *LocalPod) logPath() string { return filepath.Join(p.dir, "container.log") }

// Get fetches a path, such as /metrics, from the pod's HTTPS port. Any status but 200 is an error.
func (p *LocalPod) Get(ctx context.Context, path string) (string, error) {
	body, _, err := p.get(ctx, path)
	return body, err
}

// Clock is the time of day as the pod's process sees it.
func (p *LocalPod) Clock(ctx context.Context) (time.Time, error) {
	_, header, err := p.get(ctx, "/healthz")
	if err != nil {
		return time.Time{}, err
	}
	return http.ParseTime(header.Get("Date"))
}

func (p *LocalPod) get(ctx context.Context, path string) (string, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("https://127.0.0.1:%d%s", p.port.Load(), path), nil)
	if err != nil {
		return "", nil, err
	}
	// The certificate is self-signed, and the kubelet does not check it either.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport, Timeout: time.Minute}).Do(request)
	if err != nil {
		return "", nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return string(body), response.Header, err
}

// run is the pod's life. nodeCtx ends when the node stops, which kills the process at once.
func (p *LocalPod) run(nodeCtx context.Context) {
	ctx, cancel := context.WithCancel(nodeCtx)
	var background sync.WaitGroup
	background.Go(func() {
		select {
		case <-p.deleted:
			cancel()
		case <-ctx.Done():
		}
	})
	if p.await(ctx, "ImagePullBackOff", p.pullImage) && p.await(ctx, "ContainerCreating", p.setUp) {
		background.Go(func() {
			// A secret that has gone keeps its last content, as under the kubelet.
			wait.UntilWithContext(ctx, func(ctx context.Context) { _ = p.syncVolumes(ctx) }, time.Second)
		})
		p.runContainer(ctx)
	}
	background.Wait()
	cancel()

	if process := p.Process(); process != nil {
		defer context.AfterFunc(nodeCtx, process.Kill)()
		process.Terminate(time.Duration(ptr.Deref(p.Spec.TerminationGracePeriodSeconds, 30)) * time.Second)
	}
	persist(nodeCtx, func(ctx context.Context) error {
		err := p.cluster.Client.Delete(ctx, p.DeepCopy(), client.GracePeriodSeconds(0), client.Preconditions{UID: &p.UID})
		if apierrors.IsConflict(err) {
			return nil // Another pod has the name by now.
		}
		return client.IgnoreNotFound(err)
	})
}

// await repeats a step until it works, and meanwhile shows its error as the reason why the container waits.
func (p *LocalPod) await(ctx context.Context, reason string, step func(context.Context) error) bool {
	var shown string
	return persist(ctx, func(ctx context.Context) error {
		err := step(ctx)
		if err != nil && err.Error() != shown {
			shown = err.Error()
			p.report(ctx, corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: shown}}, false)
		}
		return err
	})
}

// runContainer starts the process, and restarts it as the pod's policy says, until ctx is done.
func (p *LocalPod) runContainer(ctx context.Context) {
	var backOff time.Duration
	for p.await(ctx, "CreateContainerError", p.startContainer) {
		process, started := p.Process(), metav1.Now()
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}}
		p.report(ctx, corev1.PodRunning, running, false)
		if process.Await(ctx, p.probe) == nil {
			p.report(ctx, corev1.PodRunning, running, true)
			backOff = 0
		}
		select {
		case <-ctx.Done():
			return
		case <-process.Done():
		}
		exit := &corev1.ContainerStateTerminated{ExitCode: int32(process.ExitCode()), Reason: "Error", StartedAt: started, FinishedAt: metav1.Now()}
		phase := corev1.PodFailed
		if exit.ExitCode == 0 {
			exit.Reason, phase = "Completed", corev1.PodSucceeded
		} else if p.Spec.Containers[0].TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
			exit.Message = tail(p.Logs(), 10)
		}
		if policy := p.Spec.RestartPolicy; policy == corev1.RestartPolicyNever || (policy == corev1.RestartPolicyOnFailure && exit.ExitCode == 0) {
			p.report(ctx, phase, corev1.ContainerState{Terminated: exit}, false)
			return
		}
		p.lastExit = exit
		p.report(ctx, corev1.PodRunning, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}, false)
		select {
		case <-ctx.Done():
			return
		case <-time.After(backOff):
		}
		backOff = min(2*backOff+time.Second, 15*time.Second)
		p.restarts.Add(1)
	}
}

func (p *LocalPod) probe(ctx context.Context) error {
	probe := p.Spec.Containers[0].ReadinessProbe
	if probe == nil || probe.HTTPGet == nil {
		return nil
	}
	_, err := p.Get(ctx, probe.HTTPGet.Path)
	return err
}

func (p *LocalPod) report(ctx context.Context, phase corev1.PodPhase, state corev1.ContainerState, ready bool) {
	persist(ctx, func(ctx context.Context) error {
		pod := &corev1.Pod{}
		if err := p.cluster.Client.Get(ctx, client.ObjectKeyFromObject(p.Pod), pod); err != nil || pod.UID != p.UID {
			return client.IgnoreNotFound(err)
		}
		readiness := corev1.ConditionFalse
		if ready {
			readiness = corev1.ConditionTrue
		}
		pod.Status.Phase = phase
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
			{Type: corev1.PodReady, Status: readiness, LastTransitionTime: metav1.Now()},
		}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image, State: state, Ready: ready,
			RestartCount: p.restarts.Load(), LastTerminationState: corev1.ContainerState{Terminated: p.lastExit},
		}}
		return p.cluster.Client.Status().Update(ctx, pod)
	})
}

// persist repeats step until it works, and reports false if ctx ended first.
func persist(ctx context.Context, step func(context.Context) error) bool {
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		return ctx.Err() == nil && step(ctx) == nil, nil
	})
	return !errors.Is(err, context.Canceled)
}
