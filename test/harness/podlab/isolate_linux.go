package podlab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// kubeletSysctls are machine-wide settings that the kubelet changes unless it finds these values.
var kubeletSysctls = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

// isolateFiles covers the fixed paths that Kubernetes, containerd and CNI write to.
func isolateFiles() error {
	var err error
	mount := func(source, target, kind string, flags uintptr, options string) {
		if err != nil {
			return
		}
		if err = syscall.Mount(source, target, kind, flags, options); err != nil {
			err = fmt.Errorf("mounting %s: %w", target, err)
		}
	}
	// Private cuts the tie to the machine. Shared then joins the lab's mounts to its containers'.
	mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
	mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, "")
	mount("proc", "/proc", "proc", 0, "")
	mount("tmpfs", "/run", "tmpfs", 0, "mode=755")
	mount("tmpfs", "/var/log", "tmpfs", 0, "mode=755")
	if err != nil {
		return err
	}

	const scratch = "/run/podlab"
	// These must keep their content, so writes go to a layer on top.
	for _, dir := range []string{"/var/lib", "/usr/libexec"} {
		upper, work := filepath.Join(scratch, dir, "upper"), filepath.Join(scratch, dir, "work")
		if err := errors.Join(os.MkdirAll(upper, 0o755), os.MkdirAll(work, 0o755)); err != nil {
			return err
		}
		mount("overlay", dir, "overlay", 0, "lowerdir="+dir+",upperdir="+upper+",workdir="+work)
	}
	for name, value := range kubeletSysctls {
		standIn := filepath.Join(scratch, filepath.Base(name))
		if err := os.WriteFile(standIn, []byte(value+"\n"), 0o644); err != nil {
			return err
		}
		mount(standIn, filepath.Join("/proc/sys", name), "", syscall.MS_BIND, "")
	}
	return err
}

// createNetwork gives the namespace its address. The default route, which Services need, leads to a bridge with no ports.
func createNetwork() error {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(`link set lo up
link add lab0 type bridge
address add ` + labAddress + `/24 dev lab0
link set lab0 up
route add default dev lab0
`)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("making the lab's network: %w: %s", err, output)
	}
	return nil
}
