package harness

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// NewWork is a ManifestWork for a cluster. Typed objects need not have their kind set.
func NewWork(cluster, name string, objects ...runtime.Object) *workv1.ManifestWork {
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name}}
	work.Spec.Workload.Manifests = Manifests(objects...)
	return work
}

// Manifests wraps objects for a ManifestWork. It panics on a type that Scheme does not know.
func Manifests(objects ...runtime.Object) []workv1.Manifest {
	manifests := make([]workv1.Manifest, len(objects))
	for i, object := range objects {
		kind, err := apiutil.GVKForObject(object, Scheme())
		utilruntime.Must(err)
		object = object.DeepCopyObject()
		object.GetObjectKind().SetGroupVersionKind(kind)
		manifests[i].Raw, err = json.Marshal(object)
		utilruntime.Must(err)
	}
	return manifests
}

// NewConfigMap is a ConfigMap with one key, "value".
func NewConfigMap(namespace, name, value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string]string{"value": value}}
}
