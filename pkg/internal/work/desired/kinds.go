package desired

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// kind is how the Update strategy treats one kind. The zero value suits most of Kubernetes' own.
type kind struct {
	// These are for values that no manifest has. Any program may fill in what is open. Anyone may
	// set what is delegated. What is bound stays even if the object's last author set it.
	open, delegated, bound prefixes
	// emptyDemands are where an empty value is no placeholder.
	emptyDemands prefixes
	// clusterChoice is the path of a label or annotation that is the cluster's to change.
	clusterChoice []string
	// allocated are the values that the server itself carries over an update.
	allocated prefixes
	// sealed objects refuse most changes, so what the server added to them cannot be worked out afresh.
	sealed bool
	// recreation says whether an object may be deleted and made anew when an immutable field changes.
	recreation Recreation
	// normalize changes the manifest into what the server would store.
	normalize func(want *object.Object) error
	// adjust corrects the result of the merge.
	adjust func(v versions, out *object.Object)
}

// Recreation is when an object may be deleted and made anew.
type Recreation int

// The settings.
const (
	IfAnnotated Recreation = iota
	Always
	// Never is for what holds other objects or data.
	Never
)

// RecreationOf returns the setting for a manifest's kind.
func RecreationOf(m *manifest.Manifest) Recreation { return kindOf(m).recreation }

// TakesClaims reports whether deleting an object would delete PersistentVolumeClaims.
func TakesClaims(live *object.Object) bool {
	return live.GetKind() == "StatefulSet" && valueAt(live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
}

func kindOf(m *manifest.Manifest) kind {
	switch m.Kind.GroupKind().String() {
	case "Namespace":
		return kind{recreation: Never, allocated: prefixes{"spec"}}
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return kind{recreation: Never}
	case "PersistentVolume":
		return kind{recreation: Never, sealed: true, bound: prefixes{"spec.claimRef"}}
	case "PersistentVolumeClaim":
		return kind{recreation: Never, sealed: true, bound: prefixes{"spec.volumeName", "spec.storageClassName"}, emptyDemands: prefixes{"spec.storageClassName"}}
	case "Pod":
		return kind{sealed: true, bound: prefixes{"spec.nodeName"}}
	case "Job.batch":
		return kind{sealed: true}
	case "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController":
		return kind{delegated: prefixes{"spec.replicas"}}
	case "ServiceAccount":
		return kind{delegated: prefixes{"secrets", "imagePullSecrets"}, adjust: adjustServiceAccount}
	case "ConfigMap":
		return kind{open: prefixes{"data.ca-bundle.crt", "data.service-ca.crt"}}
	case "Secret":
		return kind{recreation: Always, open: prefixes{"data"}, normalize: normalizeSecret}
	case "Service":
		return kind{normalize: hashSpec[corev1.ServiceSpec], adjust: adjustService, allocated: prefixes{
			"spec.clusterIP", "spec.clusterIPs", "spec.ipFamilies", "spec.ipFamilyPolicy", "spec.healthCheckNodePort", nodePort,
		}}
	case "ClusterRole.rbac.authorization.k8s.io":
		return kind{adjust: adjustClusterRole}
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return kind{normalize: normalizeBinding}
	case "StorageClass.storage.k8s.io":
		return kind{recreation: Always, clusterChoice: []string{"metadata", "annotations", "storageclass.kubernetes.io/is-default-class"}}
	case "CSIDriver.storage.k8s.io":
		return kind{recreation: Always, normalize: hashSpec[storagev1.CSIDriverSpec], clusterChoice: []string{"metadata", "labels", "security.openshift.io/csi-ephemeral-volume-profile"}}
	case "Endpoints", "EndpointSlice.discovery.k8s.io", "Lease.coordination.k8s.io",
		"MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return kind{open: everything}
	}
	if group := m.Kind.Group; strings.Contains(group, ".") && !slices.Contains(builtInGroups, strings.TrimSuffix(group, ".k8s.io")) {
		// Only a custom resource's own controller knows what is its to fill in.
		return kind{open: everything}
	}
	return kind{}
}

// builtInGroups are Kubernetes' own that end in .k8s.io. Others that do, such as the Gateway API's, are custom.
var builtInGroups = []string{
	"admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery", "events", "flowcontrol.apiserver",
	"internal.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling", "storage", "storagemigration",
}

// prefixes are dotted paths. Each stands for all that is beneath it too.
type prefixes []string

var everything = prefixes{""}

func (p prefixes) cover(path string) bool {
	return slices.ContainsFunc(p, func(prefix string) bool { return prefix == "" || path == prefix || strings.HasPrefix(path, prefix+".") })
}

func valueAt(obj *object.Object, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	return value
}

func adjustClusterRole(v versions, out *object.Object) {
	if v.want.Object["aggregationRule"] != nil {
		out.Object["rules"] = v.live.Object["rules"]
	}
}

// adjustServiceAccount keeps the pull secret that OpenShift appends to the manifest's.
func adjustServiceAccount(v versions, out *object.Object) {
	const field = "imagePullSecrets"
	secrets, _ := out.Object[field].([]any)
	live, _ := v.live.Object[field].([]any)
	for _, entry := range live {
		fields, _ := entry.(map[string]any)
		name, _ := fields["name"].(string)
		if strings.HasPrefix(name, v.live.GetName()+"-dockercfg-") && !slices.ContainsFunc(secrets, func(s any) bool { return merge.Equal(s, entry) }) {
			secrets = append(slices.Clip(secrets), entry)
			out.Object[field] = secrets
		}
	}
}
