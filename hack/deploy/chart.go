package main

import (
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const (
	name      = "klusterlet"
	namespace = "open-cluster-management"
)

// rendered is the chart with its default values.
type rendered struct {
	image string
	// The texts keep the chart's comments, which give each permission's reason.
	crdText, rbacText, deploymentText string

	deployment appsv1.Deployment
	role       rbacv1.ClusterRole
	// sample names no image, so that it runs whichever the operator does.
	sample unstructured.Unstructured
}

func renderChart(image string) (*rendered, error) {
	chart, err := loader.Load("charts/klusterlet")
	if err != nil {
		return nil, err
	}
	overrides := map[string]any{"images": map[string]any{"overrides": map[string]any{"operatorImage": image}}}
	values, err := chartutil.ToRenderValues(chart, overrides, chartutil.ReleaseOptions{Name: name, Namespace: namespace, IsInstall: true}, nil)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(chart, values)
	if err != nil {
		return nil, err
	}
	text := func(template string) string { return strings.TrimSpace(files[name+"/templates/"+template]) + "\n" }

	r := &rendered{
		image:          image,
		crdText:        string(chart.CRDObjects()[0].File.Data),
		rbacText:       text("operator-rbac.yaml"),
		deploymentText: text("operator.yaml"),
	}
	if err := errors.Join(
		decode(r.deploymentText, "Deployment", &r.deployment),
		decode(r.rbacText, "ClusterRole", &r.role),
		decode(text("klusterlet.yaml"), "Klusterlet", &r.sample),
	); err != nil {
		return nil, err
	}
	r.sample.SetAnnotations(nil)
	for _, field := range []string{"imagePullSpec", "registrationImagePullSpec", "workImagePullSpec"} {
		unstructured.RemoveNestedField(r.sample.Object, "spec", field)
	}
	return r, nil
}

// decode reads the document of the given kind.
func decode[T any](documents, kind string, into *T) error {
	for document := range strings.SplitSeq(documents, "\n---\n") {
		var typeMeta metav1.TypeMeta
		if err := yaml.Unmarshal([]byte(document), &typeMeta); err != nil {
			return err
		}
		if typeMeta.Kind == kind {
			return yaml.UnmarshalStrict([]byte(document), into)
		}
	}
	return fmt.Errorf("the chart no longer renders a %s where this program expects it", kind)
}
