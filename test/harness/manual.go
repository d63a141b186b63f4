package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Reader follows the pages in docs/, so that specs run their commands as they are written.
type Reader struct {
	// Dir is the working directory. It has a copy of the checkout's charts/ and deploy/.
	Dir string
	// Env holds the variables that the pages ask the reader to set, as NAME=value.
	Env []string
}

// NewReader prepares an empty folder for a reader whose `helm` is the given program.
func NewReader(dir, helm string) (*Reader, error) {
	for _, folder := range []string{"charts", "deploy"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(RepoPath(folder))); err != nil {
			return nil, err
		}
	}
	program, err := exec.LookPath(helm)
	if err != nil {
		return nil, err
	}
	if err := os.Symlink(program, filepath.Join(dir, "helm")); err != nil {
		return nil, err
	}
	return &Reader{Dir: dir, Env: []string{"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH")}}, nil
}

var shellBlock = regexp.MustCompile("(?s)\n```sh\n(.*?\n)```")

// Follow runs the shell blocks under a second-level heading of a page, against the cluster.
func (r *Reader) Follow(ctx context.Context, cluster *Cluster, page, heading string) (string, error) {
	text, err := os.ReadFile(RepoPath("docs", page))
	if err != nil {
		return "", err
	}
	_, section, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var script string
	for _, block := range shellBlock.FindAllStringSubmatch(section, -1) {
		script += block[1]
	}
	if script == "" {
		return "", fmt.Errorf("docs/%s has no commands under %q", page, heading)
	}
	return r.Run(ctx, cluster, script)
}

// Run runs shell commands against the cluster, up to the first that fails, and returns all that they print.
func (r *Reader) Run(ctx context.Context, cluster *Cluster, script string) (string, error) {
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir = r.Dir
	cmd.Env = append(append(os.Environ(), r.Env...), "KUBECONFIG="+cluster.Kubeconfig, "KUBECACHEDIR="+filepath.Join(r.Dir, "cache"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", strings.TrimSpace(script), err, out)
	}
	return string(out), nil
}
