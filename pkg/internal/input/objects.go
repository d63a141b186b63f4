package input

import (
	_ "embed" // For the CRD.
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	kjson "sigs.k8s.io/json"

	"example.com/klusterlet/manifests"
	"example.com/klusterlet/pkg/internal/work/manifest"
)

//go:embed manifestworks.yaml
var workCRD []byte

// kind is one that files are searched for.
type kind[T any] struct {
	name       string
	version    metav1.GroupVersion
	namespaced bool
	// neighbours are the other kinds in its group. Any further one is a typo.
	neighbours []string
	// noKind is advice for an object without one.
	noKind string
	schema func() (*spec.Schema, error)
}

var (
	klusterlet = kind[klusterletDocument]{
		name: "Klusterlet", version: operatorv1.GroupVersion, neighbours: []string{"ClusterManager"}, noKind: "; if these are chart values, give them with --values",
		schema: schemaOf(func() ([]byte, error) { return manifests.FS.ReadFile("crds/klusterlets.yaml") }),
	}
	manifestWork = kind[manifest.WireWork]{
		name: "ManifestWork", version: workv1.GroupVersion, namespaced: true, neighbours: []string{"AppliedManifestWork", "ManifestWorkReplicaSet"},
		schema: schemaOf(func() ([]byte, error) { return workCRD, nil }),
	}
)

// Works is like Klusterlets, for ManifestWorks.
func Works(files []File) ([]*workv1.ManifestWork, error) {
	decoded, err := manifestWork.find(files)
	return manifest.ToWorks(decoded), err
}

func (k kind[T]) find(files []File) ([]*T, error) {
	var all []*T
	for _, file := range files {
		objects, err := documents(file)
		if err != nil {
			return nil, err
		}
		found := finder[T]{kind: k}
		for _, object := range objects {
			if err := found.add(object, 0); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Name, err)
			}
		}
		switch {
		case len(found.objects) > 0:
			all = append(all, found.objects...)
		case len(found.otherKinds) == 0:
			return nil, fmt.Errorf("%s has no objects in it", file.Name)
		default:
			slices.Sort(found.otherKinds)
			return nil, fmt.Errorf("%s has no %s in it, only the kinds %q", file.Name, k.name, slices.Compact(found.otherKinds))
		}
	}
	return all, nil
}

type finder[T any] struct {
	kind       kind[T]
	objects    []*T
	otherKinds []string
}

func (f *finder[T]) add(object json.RawMessage, depth int) error {
	var head metav1.TypeMeta
	if err := kjson.UnmarshalCaseSensitivePreserveInts(object, &head); err != nil {
		return errors.New("it holds something that is not a Kubernetes object with an apiVersion and a kind")
	}
	switch k := f.kind; {
	case head.Kind == "":
		return errors.New("an object has no kind" + k.noKind)
	case head.Kind == "List" || head.Kind == k.name+"List":
		return f.addItems(object, depth)
	case head.Kind == k.name && head.APIVersion == k.version.String():
		decoded, err := k.decode(object)
		f.objects = append(f.objects, decoded)
		return err
	case head.Kind == k.name:
		return fmt.Errorf("a %s's apiVersion must be %s, not %q", k.name, k.version, head.APIVersion)
	case strings.EqualFold(head.Kind, k.name) || strings.HasPrefix(head.APIVersion, k.version.Group+"/") && !slices.Contains(k.neighbours, head.Kind):
		return fmt.Errorf("kind must be %s, not %q", k.name, head.Kind)
	}
	f.otherKinds = append(f.otherKinds, head.Kind)
	return nil
}

func (f *finder[T]) addItems(object json.RawMessage, depth int) error {
	var list struct {
		Items []json.RawMessage `json:"items"`
	}
	// Each level reads all that is inside it again.
	const deepest = 4
	if depth >= deepest {
		return errors.New("its Lists are nested too deeply")
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(object, &list); err != nil {
		return errors.New("the field items of a List is not a list")
	}
	for _, item := range list.Items {
		if err := f.add(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}
