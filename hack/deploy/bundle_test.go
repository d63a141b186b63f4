package main

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	"github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
)

const pinnedImage = "registry.example.com/klusterlet@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

const bundleImage = "registry.example.com/klusterlet-bundle:1.2.3-rc.1"

// bundles returns the committed bundle and one as a release makes it.
func bundles(t *testing.T) []*manifests.Bundle {
	g := NewWithT(t)
	out := t.TempDir()
	t.Chdir("../..")
	g.Expect(run("1.2.3-rc.1", pinnedImage, bundleImage, out)).To(Succeed())
	var all []*manifests.Bundle
	for _, dir := range []string{"deploy", out} {
		bundle, err := manifests.GetBundleFromDir(filepath.Join(dir, "olm"))
		g.Expect(err).NotTo(HaveOccurred())
		all = append(all, bundle)
	}
	return all
}

func TestBundlePassesTheValidators(t *testing.T) {
	// Those that are left out are deprecated, or pull images.
	validators := append(interfaces.Validators{
		validation.OperatorHubV2Validator, validation.StandardCapabilitiesValidator, validation.StandardCategoriesValidator,
		validation.ObjectValidator, validation.AlphaDeprecatedAPIsValidator, validation.GoodPracticesValidator,
	}, validation.DefaultBundleValidators...)
	for _, bundle := range bundles(t) {
		results := validators.Validate(bundle.ObjectsToValidate()...)
		NewWithT(t).Expect(results).NotTo(BeEmpty())
		for _, result := range results {
			for _, finding := range append(result.Errors, result.Warnings...) {
				// One warning is expected: the operator installs the agents' CRDs, as each Klusterlet needs them.
				if finding.Level != errors.LevelWarn || !strings.Contains(finding.Detail, "permissions to create CRD") {
					t.Errorf("%s: %v", bundle.Name, finding)
				}
			}
		}
	}
}

func TestBundleIsStamped(t *testing.T) {
	g := NewWithT(t)
	bundle := bundles(t)[1]
	g.Expect(bundle.Package).To(Equal("klusterlet"))
	g.Expect(bundle.CSV.Name).To(Equal("klusterlet.v1.2.3-rc.1"))
	g.Expect(bundle.CSV.Spec.RelatedImages).To(ConsistOf(HaveField("Image", pinnedImage)))
	g.Expect(bundle.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers).To(ConsistOf(And(
		HaveField("Image", pinnedImage), HaveField("Env", ContainElement(HaveField("Value", pinnedImage))))))
	g.Expect(bundle.CSV.Annotations["alm-examples"]).To(And(ContainSubstring("clusterName"), Not(ContainSubstring("PullSpec"))))

	g.Expect(run("latest", pinnedImage, bundleImage, t.TempDir())).To(MatchError(ContainSubstring(`version "latest" is not semantic`)))
}

func TestDescriptorsNameFieldsOfTheCRD(t *testing.T) {
	g := NewWithT(t)
	bundle := bundles(t)[0]
	owned := bundle.CSV.Spec.CustomResourceDefinitions.Owned[0]
	var paths []string
	for _, descriptor := range owned.SpecDescriptors {
		paths = append(paths, "spec."+descriptor.Path)
	}
	for _, descriptor := range owned.StatusDescriptors {
		paths = append(paths, "status."+descriptor.Path)
	}
	g.Expect(paths).NotTo(BeEmpty())
	for _, path := range paths {
		schema := *bundle.V1CRDs[0].Spec.Versions[0].Schema.OpenAPIV3Schema
		for field := range strings.SplitSeq(path, ".") {
			g.Expect(schema.Properties).To(HaveKey(field), path)
			schema = schema.Properties[field]
		}
	}
}
