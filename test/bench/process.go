package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// process is the id of a pod's process, which is read through /proc.
type process int

func (p process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// binarySize is in MB.
func (p process) binarySize() (float64, error) {
	info, err := os.Stat(p.path("exe"))
	if err != nil {
		return 0, err
	}
	return float64(info.Size()) / 1e6, nil
}

// memory reads a field of the process's status, such as VmRSS, in MiB.
func (p process) memory(field string) (float64, error) {
	status, err := os.ReadFile(p.path("status"))
	if err != nil {
		return 0, err
	}
	var kib float64
	_, rest, _ := strings.Cut(string(status), field+":")
	_, err = fmt.Sscan(rest, &kib)
	return kib / 1024, err
}

// cpu sums the threads' time on a processor. The ticks in stat are too coarse for a process at rest.
func (p process) cpu() (time.Duration, error) {
	threads, _ := filepath.Glob(p.path("task/*/schedstat")) // the pattern is valid
	if len(threads) == 0 {
		return 0, fmt.Errorf("process %d has no schedstat", p)
	}
	var total time.Duration
	for _, thread := range threads {
		text, readErr := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(text), " ")
		nanoseconds, err := strconv.ParseInt(first, 10, 64)
		if err := errors.Join(readErr, err); err != nil {
			return 0, err
		}
		total += time.Duration(nanoseconds)
	}
	return total, nil
}

func (p process) kill() error {
	found, err := os.FindProcess(int(p))
	if err != nil {
		return err
	}
	return found.Kill()
}
