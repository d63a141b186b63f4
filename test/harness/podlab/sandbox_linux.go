package podlab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// envStage tells a re-executed binary what it is.
	envStage   = "KLUSTERLET_LAB_STAGE"
	stageInit  = "init"
	stageTests = "tests"
	// labPrefix starts the name of a lab's folder, which is also the name of its cgroup.
	labPrefix = "klusterlet-lab-"
)

// Main calls run inside a sandbox and returns its exit code. Call it first thing in TestMain or main.
//
// The binary runs three times. The first process stays outside, to tidy up. The second is init in new
// network, mount and PID namespaces: when it ends, however that happens, the kernel removes every
// process, mount and interface of the lab. The third calls run.
func Main(run func() int) int {
	var code int
	var err error
	switch stage := os.Getenv(envStage); {
	case stage == stageTests || existingCluster():
		return run()
	case stage == stageInit:
		code, err = runInit()
	default:
		code, err = supervise()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "podlab:", err)
		return max(code, 1)
	}
	return code
}

func supervise() (code int, err error) {
	if os.Geteuid() != 0 {
		return 1, fmt.Errorf("real pods need root: use sudo, or set %s=1 to use the cluster that KUBECONFIG names", EnvExistingCluster)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)

	sweep()
	dir, err := os.MkdirTemp("", labPrefix)
	if err != nil {
		return 1, err
	}
	owner := ownerLock(dir)
	defer func() { err = errors.Join(err, removeLab(dir), owner.Close()) }()
	if err := errors.Join(owner.Lock(), createCgroup(filepath.Base(dir))); err != nil {
		return 1, err
	}

	// The death signal follows the thread that started the child, not the process.
	runtime.LockOSThread()
	cmd := reexec(stageInit, "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		Pdeathsig:  syscall.SIGKILL,
		Setsid:     true,
	}
	if err := cmd.Start(); err != nil {
		return 1, fmt.Errorf("making the lab's namespaces: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // ProcessState has the result.
	}()
	for {
		select {
		case <-signals:
			_ = cmd.Process.Kill() // fails only if it has ended
		case <-time.After(5 * time.Second):
			thawCgroup(filepath.Base(dir))
		case <-ended:
			if code := cmd.ProcessState.ExitCode(); code >= 0 {
				return code, nil
			}
			return 130, errors.New("interrupted")
		}
	}
}

// runInit furnishes the namespaces, starts the tests, and reaps orphans until the tests end.
func runInit() (int, error) {
	if os.Getpid() != 1 {
		return 1, fmt.Errorf("%s is set outside a lab", envStage)
	}
	if err := errors.Join(isolateFiles(), createNetwork()); err != nil {
		return 1, err
	}
	cmd := reexec(stageTests)
	if err := cmd.Start(); err != nil {
		return 1, err
	}
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 1, err
		case pid == cmd.Process.Pid && status.Signaled():
			return 1, fmt.Errorf("the tests ended with signal %s", status.Signal())
		case pid == cmd.Process.Pid:
			return status.ExitStatus(), nil
		}
	}
}

func reexec(stage string, env ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Args[0] = os.Args[0]
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	for _, variable := range os.Environ() {
		// No proxy can be reached from inside.
		if name, _, _ := strings.Cut(variable, "="); !strings.HasSuffix(strings.ToLower(name), "_proxy") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(append(cmd.Env, envStage+"="+stage), env...)
	return cmd
}

func ownerLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, "owner.lock"))
}

// sweep removes the files and empty cgroups of labs whose first process was killed outright.
func sweep() {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), labPrefix+"*", "owner.lock")) // the pattern is valid
	for _, path := range locks {
		owner := ownerLock(filepath.Dir(path))
		if abandoned, _ := owner.TryLock(); abandoned {
			_ = removeLab(filepath.Dir(path)) // left for the next run
		}
		_ = owner.Close()
	}
}

func removeLab(dir string) error {
	if err := removeCgroup(filepath.Base(dir)); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
