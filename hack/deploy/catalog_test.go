package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
	"sigs.k8s.io/yaml"
)

func TestCatalogHasOneHeadThatUpgradesEveryEarlierVersion(t *testing.T) {
	g, out := NewWithT(t), t.TempDir()
	t.Chdir("../..")
	g.Expect(run("1.2.3", pinnedImage, bundleImage, out)).To(Succeed())
	bundle, err := manifests.GetBundleFromDir(filepath.Join(out, "olm"))
	g.Expect(err).NotTo(HaveOccurred())
	text, err := os.ReadFile(filepath.Join(out, "catalog", "klusterlet", "catalog.yaml"))
	g.Expect(err).NotTo(HaveOccurred())

	bySchema := map[string]blob{}
	for _, document := range strings.Split(string(text), "---\n") {
		var b blob
		g.Expect(yaml.UnmarshalStrict([]byte(document), &b)).To(Succeed())
		g.Expect(b.Schema).NotTo(BeEmpty())
		g.Expect(bySchema).NotTo(HaveKey(b.Schema))
		bySchema[b.Schema] = b
	}
	g.Expect(bySchema["olm.package"]).To(And(HaveField("Name", bundle.Package), HaveField("DefaultChannel", bundle.DefaultChannel)))
	g.Expect(bySchema["olm.bundle"]).To(And(HaveField("Name", bundle.CSV.Name), HaveField("Package", bundle.Package), HaveField("Image", bundleImage),
		HaveField("Properties", ContainElement(property{"olm.package", map[string]string{"packageName": bundle.Package, "version": "1.2.3"}}))))
	head := bySchema["olm.channel"]
	g.Expect(head).To(And(HaveField("Name", bundle.DefaultChannel), HaveField("Package", bundle.Package), HaveField("Entries", ConsistOf(HaveField("Name", bundle.CSV.Name)))))

	upgrades, err := semver.ParseRange(head.Entries[0].SkipRange)
	g.Expect(err).NotTo(HaveOccurred())
	for version, want := range map[string]bool{"0.1.0": true, "1.2.3-rc.1": true, "1.2.3": false, "2.0.0": false} {
		g.Expect(upgrades(semver.MustParse(version))).To(Equal(want), version)
	}
}
