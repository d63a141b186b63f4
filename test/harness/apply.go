package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Apply applies objects in order, server-side and by force. It waits until each CRD among them is served.
func (c *Cluster) Apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		config := client.ApplyConfigurationFromUnstructured(object.DeepCopy())
		if err := c.Client.Apply(ctx, config, client.FieldOwner("harness"), client.ForceOwnership); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		if object.GetKind() == "CustomResourceDefinition" {
			if err := c.awaitServed(ctx, object); err != nil {
				return fmt.Errorf("waiting for CRD %s: %w", object.GetName(), err)
			}
		}
	}
	return nil
}

// ApplyYAML applies the documents of a YAML text.
func (c *Cluster) ApplyYAML(ctx context.Context, text string) error {
	objects, err := DecodeYAML(text)
	if err != nil {
		return err
	}
	return c.Apply(ctx, objects...)
}

// DecodeYAML returns the objects in a YAML text of one or more documents.
func DecodeYAML(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(document.Raw); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}

// APIModuleCRD reads a CRD of the OCM API module, such as ("work/v1", "manifestworks").
func APIModuleCRD(folder, plural string) (*unstructured.Unstructured, error) {
	dir, err := apiModuleDir()
	if err != nil {
		return nil, err
	}
	return crdIn(filepath.Join(dir, folder), plural)
}

// crdIn takes the latest of the folders that a pattern matches.
func crdIn(folders, plural string) (*unstructured.Unstructured, error) {
	files, _ := filepath.Glob(filepath.Join(folders, "*_"+plural+".crd.yaml"))
	if len(files) == 0 {
		return nil, fmt.Errorf("found no CRD for %s in %s", plural, folders)
	}
	return readCRD(files[len(files)-1])
}

func readCRD(path string) (*unstructured.Unstructured, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	objects, err := DecodeYAML(string(text))
	if err != nil {
		return nil, err
	}
	unstructured.RemoveNestedField(objects[0].Object, "status")
	return objects[0], nil
}

// awaitServed asks the client's own mapper, since discovery lags behind the Established condition.
func (c *Cluster) awaitServed(ctx context.Context, object *unstructured.Unstructured) error {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		for _, version := range crd.Spec.Versions {
			list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{
				APIVersion: crd.Spec.Group + "/" + version.Name, Kind: crd.Spec.Names.Kind + "List",
			}}
			if version.Served && c.Client.List(ctx, list, client.Limit(1)) != nil {
				return false, nil
			}
		}
		return true, nil
	})
}
