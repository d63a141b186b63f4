package upgrade_test

import (
	"context"
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

// releases are the commits that users run. Add each new one, and remove none.
var releases = []string{
	"97afe1dc6e29607237b785167b9bfc7e9f42b248",
	"feb0698422a3ffd74268ba69648cc1c3fa211b83",
}

// repository is not the harness's own, for which the node would run the working tree whatever the tag.
const repository = "localhost/upgrade"

// version is a chart, and the binary of the image that it is given.
type version struct{ chart, image, binary string }

func workingTree() version {
	GinkgoHelper()
	binary, err := harness.ProductBinary()
	Expect(err).NotTo(HaveOccurred())
	return version{chart: harness.ChartDir(), image: repository + ":working-tree", binary: binary}
}

// buildRelease builds a commit of this repository in a temporary folder.
func buildRelease(ctx context.Context, commit string) version {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	archive, binary := filepath.Join(dir, "source.tar"), filepath.Join(dir, "klusterlet")
	Expect(run(exec.CommandContext(ctx, "git", "-C", harness.RepoPath(), "archive", "--output", archive, commit))).
		To(Succeed(), "This spec needs commit %s. In a shallow clone, run: git fetch --unshallow", commit)
	Expect(run(exec.CommandContext(ctx, "tar", "-C", dir, "-xf", archive))).To(Succeed())

	// With the settings of the binary under test, the build cache already has the dependencies.
	tested, err := buildinfo.ReadFile(workingTree().binary)
	Expect(err).NotTo(HaveOccurred())
	build := exec.CommandContext(ctx, "go", "build", "-C", dir, "-buildvcs=false", "-o", binary)
	for _, setting := range tested.Settings {
		switch setting.Key {
		case "-race", "-trimpath":
			build.Args = append(build.Args, setting.Key+"="+setting.Value)
		case "CGO_ENABLED":
			build.Env = append(os.Environ(), setting.Key+"="+setting.Value)
		}
	}
	build.Args = append(build.Args, "./cmd/klusterlet")
	Expect(run(build)).To(Succeed())
	return version{chart: filepath.Join(dir, "charts", "klusterlet"), image: repository + ":" + commit, binary: binary}
}

// run sends the program's output to the spec's report.
func run(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = GinkgoWriter, GinkgoWriter
	return cmd.Run()
}
