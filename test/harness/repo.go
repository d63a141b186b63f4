package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// RepoPath joins elem to the root of the checkout that the working directory is in.
func RepoPath(elem ...string) string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// ChartDir is our Helm chart.
func ChartDir() string { return RepoPath("charts", "klusterlet") }

// ReferenceBinDir holds the reference implementation's binaries. It is empty if they were not given.
func ReferenceBinDir() string { return os.Getenv("OCM_BIN_DIR") }

// ReferenceChartDir is the reference implementation's chart. It is empty if that was not given.
func ReferenceChartDir() string { return os.Getenv("OCM_CHART_DIR") }

// ProductBinary is the in-cluster binary: KLUSTERLET_BIN, or else a fresh build.
var ProductBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("KLUSTERLET_BIN"); path != "" {
		return path, nil
	}
	path := RepoPath("bin", "test", "klusterlet")
	_, err := output(context.Background(), "go", "build", "-C", RepoPath(), "-o", path, "./cmd/klusterlet")
	return path, err
})

var apiModuleDir = sync.OnceValues(func() (string, error) {
	dir, err := output(context.Background(), "go", "list", "-C", RepoPath(), "-m", "-f", "{{.Dir}}", "open-cluster-management.io/api")
	return strings.TrimSpace(dir), err
})

// output runs a program to its end. An error carries what the program said.
func output(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", program, err, exit.Stderr)
	}
	return string(out), err
}
