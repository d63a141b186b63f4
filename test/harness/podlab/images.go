package podlab

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"example.com/klusterlet/test/harness"
)

const (
	// busyboxImage sleeps unless it is told otherwise, so it is the pause image too.
	busyboxImage = "lab.test/busybox:1"
	// referenceTag is not "latest", which the kubelet would try to pull.
	referenceTag = "test"
)

// ReferenceImage names an image of the reference implementation: registration-operator, registration
// or work. The lab has them if OCM_BIN_DIR is set.
func ReferenceImage(binary string) string {
	return harness.ReferenceRegistry + "/" + binary + ":" + referenceTag
}

// ImportImage loads an image archive into the node.
func (n *Node) ImportImage(ctx context.Context, archive string) error {
	return ctr(ctx, nil, "images", "import", archive)
}

func imageName(archive string) (string, error) {
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	if err != nil {
		return "", err
	}
	if len(manifest) != 1 || len(manifest[0].RepoTags) == 0 {
		return "", fmt.Errorf("%s does not hold one tagged image", archive)
	}
	return manifest[0].RepoTags[0], nil
}

func (n *Node) importBusybox(ctx context.Context) error {
	path, err := exec.LookPath("busybox")
	if err != nil {
		return fmt.Errorf("%w: install busybox-static", err)
	}
	applets, err := exec.CommandContext(ctx, path, "--list").Output()
	if err != nil {
		return err
	}
	var links []string
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			links = append(links, "bin/"+applet)
		}
	}
	return importProgram(ctx, busyboxImage, path, "bin/busybox", links, v1.Config{Cmd: []string{"sleep", "inf"}, Env: []string{"PATH=/bin"}})
}

// Agents that do not work, under our own repository.
const (
	CrashingImage = harness.ProductRepository + ":crashing"
	MuteImage     = harness.ProductRepository + ":mute"
)

// ImportBadImages loads CrashingImage and MuteImage.
func (n *Node) ImportBadImages(ctx context.Context) error {
	busybox, errBusybox := exec.LookPath("busybox")
	mute, errMute := harness.MuteBinary()
	if err := errors.Join(errBusybox, errMute); err != nil {
		return err
	}
	const program = "registration-operator"
	return errors.Join(
		importProgram(ctx, CrashingImage, busybox, program, nil, v1.Config{User: "10001"}), importProgram(ctx, MuteImage, mute, program, nil, v1.Config{User: "10001"}))
}

func (n *Node) importReferenceImages(ctx context.Context) error {
	if harness.ReferenceBinDir() == "" {
		return nil
	}
	var errs []error
	for _, binary := range []string{"registration-operator", "registration", "work"} {
		errs = append(errs, importProgram(ctx, ReferenceImage(binary), filepath.Join(harness.ReferenceBinDir(), binary), binary, nil, v1.Config{User: "10001"}))
	}
	return errors.Join(errs...)
}

// importProgram loads an image that holds one static program at path, and links to it.
func importProgram(ctx context.Context, image, program, path string, links []string, config v1.Config) error {
	layer, err := programLayer(program, path, links)
	if err != nil {
		return err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return err
	}
	built, err := mutate.AppendLayers(base, static.NewLayer(layer, types.DockerUncompressedLayer))
	if err != nil {
		return err
	}
	tag, err := name.NewTag(image)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := tarball.Write(tag, built, &archive); err != nil {
		return err
	}
	return ctr(ctx, &archive, "images", "import", "-")
}

func programLayer(program, path string, links []string) ([]byte, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	var layer bytes.Buffer
	w := tar.NewWriter(&layer)
	errs := []error{w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777})}
	for _, link := range links {
		errs = append(errs, w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: link, Linkname: "/" + path, Mode: 0o777}))
	}
	errs = append(errs, w.WriteHeader(&tar.Header{Name: path, Mode: 0o755, Size: int64(len(content))}))
	_, err = w.Write(content)
	errs = append(errs, err, w.Close())
	return layer.Bytes(), errors.Join(errs...)
}

func ctr(ctx context.Context, stdin io.Reader, args ...string) error {
	cmd := exec.CommandContext(ctx, "ctr", append([]string{"--address", socket, "--namespace", "k8s.io"}, args...)...)
	cmd.Stdin = stdin
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("ctr %s: %w: %s", strings.Join(args, " "), err, output)
	}
	return nil
}
