package main

import (
	"bytes"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"
)

// blob is a document of a file-based catalog. Schema says which of the other fields it has.
type blob struct {
	Schema         string                           `json:"schema"`
	Name           string                           `json:"name"`
	Package        string                           `json:"package,omitempty"`
	DefaultChannel string                           `json:"defaultChannel,omitempty"`
	Entries        []channelEntry                   `json:"entries,omitempty"`
	Image          string                           `json:"image,omitempty"`
	Properties     []property                       `json:"properties,omitempty"`
	RelatedImages  []operatorsv1alpha1.RelatedImage `json:"relatedImages,omitempty"`
}

type channelEntry struct {
	Name      string `json:"name"`
	SkipRange string `json:"skipRange"`
}

type property struct {
	Type  string            `json:"type"`
	Value map[string]string `json:"value"`
}

// olmCatalog returns the package's whole entry in a file-based catalog. It names this release alone: a catalog
// finds its channel's head by replaces and skips, so an older bundle beside it would be a second head.
func olmCatalog(chart *rendered, version, bundleImage string) (tree, error) {
	csv, err := newCSV(chart, version)
	if err != nil {
		return nil, err
	}
	crd := csv.Spec.CustomResourceDefinitions.Owned[0]
	var documents [][]byte
	for _, document := range []blob{
		{Schema: "olm.package", Name: name, DefaultChannel: channel},
		{Schema: "olm.channel", Name: channel, Package: name, Entries: []channelEntry{{csv.Name, csv.Annotations["olm.skipRange"]}}},
		{
			Schema: "olm.bundle", Name: csv.Name, Package: name, Image: bundleImage,
			Properties: []property{
				{"olm.package", map[string]string{"packageName": name, "version": version}},
				{"olm.gvk", map[string]string{"group": operatorv1.GroupName, "version": crd.Version, "kind": crd.Kind}},
			},
			RelatedImages: append(csv.Spec.RelatedImages, operatorsv1alpha1.RelatedImage{Name: "bundle", Image: bundleImage}),
		},
	} {
		encoded, err := yaml.Marshal(document)
		if err != nil {
			return nil, err
		}
		documents = append(documents, encoded)
	}
	// A separator at the start would make the file's comment a document without a schema, which opm refuses.
	return tree{name + "/catalog.yaml": bytes.Join(documents, []byte("---\n"))}, nil
}
