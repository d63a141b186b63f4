// Command crds copies the CRDs that we ship from the API module. Fields that were merged after the
// module's last release are added by the JSON patch of the same file name in hack/crds/patches.
// Run it from the repository's root.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"
)

const (
	module = "open-cluster-management.io/api"
	header = "# Generated from " + module + " by `make generate`. Do not edit.\n"
)

// defaultImage matches where the API's field descriptions name the reference implementation's images.
var defaultImage = regexp.MustCompile(`\S+/(registration-operator|registration|work):latest`)

var copies = []struct{ from, to string }{
	{"operator/v1/*_klusterlets.crd.yaml", "charts/klusterlet/crds/klusterlets.yaml"},
	{"operator/v1/*_klusterlets.crd.yaml", "manifests/crds/klusterlets.yaml"},
	{"work/v1/*_manifestworks.crd.yaml", "pkg/internal/input/manifestworks.yaml"},
	{"work/v1/*_appliedmanifestworks.crd.yaml", "manifests/crds/appliedmanifestworks.yaml"},
	{"cluster/v1alpha1/*_clusterclaims.crd.yaml", "manifests/crds/clusterclaims.yaml"},
}

// klusterletColumns are what `kubectl get klusterlet` shows. The API's CRD has none.
const klusterletColumns = `  - additionalPrinterColumns:
    - {name: Cluster, type: string, jsonPath: .spec.clusterName}
    - {name: Mode, type: string, jsonPath: .spec.deployOption.mode}
    - {name: Applied, type: string, jsonPath: '.status.conditions[?(@.type=="Applied")].status'}
    - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
    - {name: Hub, type: string, jsonPath: '.status.conditions[?(@.type=="HubRegistered")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    name: v1
`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "crds:", err)
		os.Exit(1)
	}
}

func run() error {
	if out, err := exec.Command("go", "mod", "download", module).CombinedOutput(); err != nil {
		return fmt.Errorf("downloading %s: %w: %s", module, err, out)
	}
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return fmt.Errorf("finding %s: %w", module, err)
	}
	for _, c := range copies {
		if err := copyCRD(filepath.Join(strings.TrimSpace(string(dir)), c.from), c.to); err != nil {
			return err
		}
	}
	return nil
}

func copyCRD(pattern, to string) error {
	matches, err := filepath.Glob(pattern)
	if err != nil || len(matches) != 1 {
		return fmt.Errorf("expected one file matching %s, found %d", pattern, len(matches))
	}
	source, err := os.ReadFile(matches[0])
	if err != nil {
		return err
	}
	source = defaultImage.ReplaceAll(source, []byte("The operator's own image"))
	if strings.Contains(pattern, "klusterlets") {
		const version = "  - name: v1\n"
		if bytes.Count(source, []byte("\n"+version)) != 1 {
			return fmt.Errorf("%s does not have one version v1 to add the columns to", matches[0])
		}
		source = bytes.Replace(source, []byte("\n"+version), []byte("\n"+klusterletColumns), 1)
	}
	if source, err = applyPatch(source, filepath.Join("hack", "crds", "patches", filepath.Base(to))); err != nil {
		return err
	}
	var crd struct {
		APIVersion string         `json:"apiVersion"`
		Kind       string         `json:"kind"`
		Metadata   map[string]any `json:"metadata"`
		Spec       map[string]any `json:"spec"`
	}
	// The source has an empty status, which GitOps tools would report as drift for ever.
	if err := yaml.Unmarshal(source, &crd); err != nil {
		return fmt.Errorf("%s: %w", matches[0], err)
	}
	// So would they this field, which the server drops when it is false.
	delete(crd.Spec, "preserveUnknownFields")
	out, err := yaml.Marshal(crd)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, append([]byte(header), out...), 0o644)
}

// applyPatch returns crd with the operations in patchFile applied, or unchanged if that file does not exist.
func applyPatch(crd []byte, patchFile string) ([]byte, error) {
	text, err := os.ReadFile(patchFile)
	if errors.Is(err, os.ErrNotExist) {
		return crd, nil
	}
	var patch jsonpatch.Patch
	if err := errors.Join(err, yaml.Unmarshal(text, &patch)); err != nil {
		return nil, fmt.Errorf("%s: %w", patchFile, err)
	}
	if crd, err = yaml.YAMLToJSON(crd); err != nil {
		return nil, err
	}
	if crd, err = patch.Apply(crd); err != nil {
		return nil, fmt.Errorf("%s: %w", patchFile, err)
	}
	return crd, nil
}
