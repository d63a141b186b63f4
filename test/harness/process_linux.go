package harness

import "syscall"

// childAttributes keeps Ctrl-C from children, so that they can be stopped in order,
// and has the kernel end them if this process dies first.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
