package podlab

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cgroupMounts lists the one hierarchy of cgroup v2, or the many of v1.
func cgroupMounts() []string {
	mounts, _ := os.ReadFile("/proc/self/mounts") // without it the kubelet says what is missing
	var dirs []string
	for line := range strings.Lines(string(mounts)) {
		if f := strings.Fields(line); len(f) > 2 && strings.HasPrefix(f[2], "cgroup") && strings.HasPrefix(f[1], "/sys/fs/cgroup") {
			dirs = append(dirs, f[1])
		}
	}
	return dirs
}

// createCgroup makes the root for the lab's pods, apart from those of any real kubelet.
func createCgroup(name string) error {
	for _, mount := range cgroupMounts() {
		if err := os.MkdirAll(filepath.Join(mount, name), 0o755); err != nil {
			return fmt.Errorf("making the lab's cgroup: %w", err)
		}
	}
	return nil
}

// cgroupsBelow lists a cgroup and its descendants, parents first.
func cgroupsBelow(root string) []string {
	var dirs []string
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return nil
	})
	return dirs
}

// thawCgroup frees a container that runc had frozen when the lab was killed. Under v1 it could not die.
func thawCgroup(name string) {
	for _, dir := range cgroupsBelow(filepath.Join("/sys/fs/cgroup/freezer", name)) {
		_ = os.WriteFile(filepath.Join(dir, "freezer.state"), []byte("THAWED"), 0o644) // it may have gone
	}
}

func removeCgroup(name string) error {
	// A cgroup stays busy for a moment after its last process has died.
	deadline := time.Now().Add(10 * time.Second)
	for {
		var errs []error
		for _, mount := range cgroupMounts() {
			for _, dir := range slices.Backward(cgroupsBelow(filepath.Join(mount, name))) {
				errs = append(errs, os.Remove(dir))
			}
		}
		if err := errors.Join(errs...); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
