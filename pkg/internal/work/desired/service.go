package desired

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// The server fills in what an update of a Service omits from the old one. This file is about the
// cases in which that is not what a create would give.

const nodePort, familyPolicy = "spec.ports.nodePort", "ipFamilyPolicy"

func isService(m *manifest.Manifest) bool { return m.Kind.GroupKind().String() == "Service" }

func portsOf(service *object.Object) (ports []map[string]any) {
	list, _ := valueAt(service, "spec", "ports").([]any)
	for _, entry := range list {
		if port, ok := entry.(map[string]any); ok {
			ports = append(ports, port)
		}
	}
	return ports
}

// keepsNodePort reports whether to repeat an allocated node port. The server would find it only by
// the port's name, and a port needs a new name when it stops being the only one.
func keepsNodePort(want *object.Object, allocated any) bool {
	kind := valueAt(want, "spec", "type")
	return (kind == string(corev1.ServiceTypeNodePort) || kind == string(corev1.ServiceTypeLoadBalancer)) &&
		!slices.ContainsFunc(portsOf(want), func(port map[string]any) bool { return merge.Equal(port["nodePort"], allocated) })
}

func ownerOfSpec(live *object.Object, name string) merge.Party {
	return merge.OwnersOf(live.GetManagedFields(), nil).Field("spec").Field(name).Party
}

func adjustService(v versions, out *object.Object) {
	if ownerOfSpec(v.live, familyPolicy) != merge.Server {
		defaultFamilyPolicy(out, v.live)
	}
}

// defaultFamilyPolicy spells out the default in a body that drops another policy.
func defaultFamilyPolicy(body, live *object.Object) {
	const single = string(corev1.IPFamilyPolicySingleStack)
	spec, isMap := body.Object["spec"].(map[string]any)
	if isMap && spec[familyPolicy] == nil && valueAt(live, "spec", familyPolicy) != single && spec["type"] != string(corev1.ServiceTypeExternalName) {
		spec = maps.Clone(spec)
		spec[familyPolicy] = single
		body.Object["spec"] = spec
	}
}

// Ignored returns a refusal for a change that the server would accept, and not make.
func Ignored(m *manifest.Manifest, live *object.Object, history History) error {
	headless := func(service *object.Object) bool {
		return valueAt(service, "spec", "clusterIP") == corev1.ClusterIPNone
	}
	if !isService(m) || !headless(live) {
		return nil
	}
	want, err := m.Object()
	if err != nil {
		return err
	}
	asked := !merge.Empty(valueAt(want, "spec", "clusterIP")) || !merge.Empty(valueAt(want, "spec", "clusterIPs"))
	// A server-side apply need not describe all of an object.
	partial := m.ServerSide() && ownerOfSpec(live, "clusterIP") != merge.Agent && !headless(history.lastOr(want))
	if asked || partial || valueAt(want, "spec", "type") == string(corev1.ServiceTypeExternalName) {
		return nil
	}
	return apierrors.NewInvalid(m.Kind.GroupKind(), m.Ref.Name, field.ErrorList{
		field.Forbidden(field.NewPath("spec", "clusterIP"), "a headless Service cannot be given an address"),
	})
}

// release takes out of a Service the addresses and ports that the live one holds.
func release(service, live *object.Object) {
	spec, _ := service.Object["spec"].(map[string]any)
	for _, name := range []string{"clusterIP", "clusterIPs", "healthCheckNodePort"} {
		if merge.Equal(spec[name], valueAt(live, "spec", name)) && spec["clusterIP"] != corev1.ClusterIPNone {
			delete(spec, name)
		}
	}
	for _, port := range portsOf(service) {
		if slices.ContainsFunc(portsOf(live), func(held map[string]any) bool { return merge.Equal(held["nodePort"], port["nodePort"]) }) {
			delete(port, "nodePort")
		}
	}
}
