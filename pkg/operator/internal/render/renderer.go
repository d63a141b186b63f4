package render

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/operator/internal/kube"
)

type renderer struct {
	*Config
	facts Facts
}

func (r renderer) meta(namespace, name string, extraLabels map[string]string) metav1.ObjectMeta {
	labels := r.Labels(r.facts.SyncLabels)
	maps.Copy(labels, extraLabels)
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels}
}

func (r renderer) namespace(name string, extraLabels map[string]string) *unstructured.Unstructured {
	namespace := &corev1.Namespace{ObjectMeta: r.meta("", name, extraLabels)}
	namespace.Annotations = map[string]string{"workload.openshift.io/allowed": "management"}
	obj := Convert(kube.Namespace, namespace)
	delete(obj.Object, "spec")
	return obj
}
