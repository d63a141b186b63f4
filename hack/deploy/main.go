// Command deploy renders the chart into plain manifests, an OLM bundle and its catalog entry, so that the operator's
// Deployment and permissions are written only once.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A tree maps the paths of generated files to their contents.
type tree map[string][]byte

const header = "# Generated from charts/klusterlet by \"make generate\". Do not edit.\n"

func main() {
	version := flag.String("version", "", "the operator's semantic `version`")
	image := flag.String("image", "", "the operator's `image`, by tag or digest")
	bundleImage := flag.String("bundle-image", "", "the `image` that the bundle will be built as")
	out := flag.String("out", "deploy", "the `folder` whose manifests/, olm/ and catalog/ are replaced")
	flag.Parse()
	if err := run(strings.TrimPrefix(*version, "v"), *image, *bundleImage, *out); err != nil {
		fmt.Fprintln(os.Stderr, "deploy:", err)
		os.Exit(1)
	}
}

func run(version, image, bundleImage, out string) error {
	if version == "" || image == "" || bundleImage == "" {
		return errors.New("give -version, -image and -bundle-image")
	}
	chart, err := renderChart(image)
	if err != nil {
		return err
	}
	manifests, err := plainManifests(chart)
	if err != nil {
		return err
	}
	bundle, err := olmBundle(chart, version)
	if err != nil {
		return err
	}
	catalog, err := olmCatalog(chart, version, bundleImage)
	if err != nil {
		return err
	}
	return errors.Join(catalog.replace(filepath.Join(out, "catalog")), manifests.replace(filepath.Join(out, "manifests")), bundle.replace(filepath.Join(out, "olm")))
}

func (t tree) replace(folder string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	for name, content := range t {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, append([]byte(header), content...), 0o644); err != nil {
			return err
		}
	}
	return nil
}
