package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// startTimeout bounds every wait for something to come up. It is long because CI machines are small.
const startTimeout = 4 * time.Minute

// Process is a child process with its output in a file.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	done    chan struct{}
}

// StartProcess starts cmd and appends its output to the file at logPath.
func StartProcess(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = childAttributes()
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%w: run the tests through make, or add .tools/bin to PATH after `make tools`", err)
	} else if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, logPath: logPath, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ExitCode has the outcome.
		close(p.done)
	}()
	return p, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to the process.
func (p *Process) Signal(signal syscall.Signal) error { return p.cmd.Process.Signal(signal) }

// Done is closed once the process has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exited reports whether the process has exited.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// ExitCode waits for the process. As in a container, death by a signal is 128 plus its number.
func (p *Process) ExitCode() int {
	<-p.done
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Terminate sends SIGTERM, then SIGKILL after the grace period, and waits for the exit.
func (p *Process) Terminate(grace time.Duration) {
	_ = p.Signal(syscall.SIGTERM) // It may be gone already.
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

// Kill sends SIGKILL and waits for the exit. A nil process is left alone.
func (p *Process) Kill() {
	if p != nil {
		_ = p.Signal(syscall.SIGKILL) // It may be gone already.
		<-p.done
	}
}

// Logs is all that was written to the process's log file.
func (p *Process) Logs() string { return readLog(p.logPath) }

// Await polls until ready returns nil. It gives up early, with the log's end, if the process exits.
func (p *Process) Await(ctx context.Context, ready func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		if p.Exited() {
			return false, fmt.Errorf("exit code %d", p.ExitCode())
		}
		last = ready(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("%s did not come up: %w\n%s", p.cmd.Path, errors.Join(err, last), tail(p.Logs(), 15))
	}
	return nil
}

func readLog(path string) string {
	data, _ := os.ReadFile(path) // No file is no output.
	return string(data)
}

func tail(text string, lines int) string {
	all := strings.SplitAfter(text, "\n")
	return strings.Join(all[max(0, len(all)-lines-1):], "")
}
