package parity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"example.com/klusterlet/test/harness"
)

// findCRDGaps compares agentCRDs and the chart's CRDs with those that the reference chart and operator created in cluster.
func findCRDGaps(ctx context.Context, cluster *harness.Cluster, agentCRDs []*unstructured.Unstructured) (gaps []string) {
	GinkgoHelper()
	chartText, err := cluster.Helm(ctx, "show", "crds", harness.ChartDir())
	Expect(err).NotTo(HaveOccurred())
	chartCRDs, err := harness.DecodeYAML(chartText)
	Expect(err).NotTo(HaveOccurred())
	productSchemas := map[string]*apiextensionsv1.JSONSchemaProps{}
	for _, object := range slices.Concat(chartCRDs, agentCRDs) {
		var crd apiextensionsv1.CustomResourceDefinition
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd)).To(Succeed())
		maps.Copy(productSchemas, getServedSchemas(crd))
	}

	var referenceCRDs apiextensionsv1.CustomResourceDefinitionList
	Expect(cluster.Client.List(ctx, &referenceCRDs)).To(Succeed())
	Expect(referenceCRDs.Items).To(ContainElements(HaveField("Spec.Names.Kind", "Klusterlet"), HaveField("Spec.Names.Kind", "AppliedManifestWork")))
	for _, crd := range referenceCRDs.Items {
		for name, schema := range getServedSchemas(crd) {
			gaps = append(gaps, findSchemaGaps("CRD "+name+" ", schema, productSchemas[name])...)
		}
	}
	slices.Sort(gaps)
	return gaps
}

// getServedSchemas returns crd's schemas by NAME/VERSION.
func getServedSchemas(crd apiextensionsv1.CustomResourceDefinition) map[string]*apiextensionsv1.JSONSchemaProps {
	schemas := map[string]*apiextensionsv1.JSONSchemaProps{}
	for _, version := range crd.Spec.Versions {
		if version.Served {
			schemas[crd.Name+"/"+version.Name] = version.Schema.OpenAPIV3Schema
		}
	}
	return schemas
}

// findSchemaGaps lists the properties, types, enum values and defaults of reference that product lacks.
// It does not compare other validation keywords.
func findSchemaGaps(path string, reference, product *apiextensionsv1.JSONSchemaProps) (gaps []string) {
	switch {
	case reference == nil:
		return nil
	case product == nil:
		return []string{path}
	case reference.Type != product.Type:
		return []string{fmt.Sprintf("%s: type %s", path, reference.Type)}
	}
	for _, value := range reference.Enum {
		if len(product.Enum) > 0 && !slices.ContainsFunc(product.Enum, func(other apiextensionsv1.JSON) bool { return slices.Equal(other.Raw, value.Raw) }) {
			gaps = append(gaps, fmt.Sprintf("%s: enum value %s", path, value.Raw))
		}
	}
	if reference.Default != nil && (product.Default == nil || !slices.Equal(reference.Default.Raw, product.Default.Raw)) {
		gaps = append(gaps, fmt.Sprintf("%s: default %s", path, reference.Default.Raw))
	}
	if ptr.Deref(reference.XPreserveUnknownFields, false) && !ptr.Deref(product.XPreserveUnknownFields, false) {
		gaps = append(gaps, path+": x-kubernetes-preserve-unknown-fields")
	}
	productChildren := getChildSchemas(product)
	for suffix, child := range getChildSchemas(reference) {
		gaps = append(gaps, findSchemaGaps(path+suffix, child, productChildren[suffix])...)
	}
	return gaps
}

// getChildSchemas returns the schemas of the properties, list items and map values, by path suffix.
func getChildSchemas(schema *apiextensionsv1.JSONSchemaProps) map[string]*apiextensionsv1.JSONSchemaProps {
	children := map[string]*apiextensionsv1.JSONSchemaProps{}
	for name, property := range schema.Properties {
		children["."+name] = &property
	}
	if schema.Items != nil {
		children["[]"] = schema.Items.Schema
	}
	if schema.AdditionalProperties != nil {
		children[".*"] = schema.AdditionalProperties.Schema
	}
	return children
}
