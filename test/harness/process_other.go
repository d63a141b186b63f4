//go:build !linux

package harness

import "syscall"

// childAttributes leaves children in our process group: Ctrl-C is all that ends them with us here.
func childAttributes() *syscall.SysProcAttr { return nil }
