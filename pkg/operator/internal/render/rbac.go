package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-base/featuregate"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

func (r renderer) accounts(namespace string) []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for _, agent := range r.Layout.Agents() {
		account := &corev1.ServiceAccount{
			ObjectMeta:       r.meta(namespace, agent.Account, nil),
			ImagePullSecrets: []corev1.LocalObjectReference{{Name: names.PullSecret}},
		}
		if r.aws != nil && !r.aws.podIdentity {
			account.Annotations = map[string]string{roleAnnotation: r.aws.roleARN}
		}
		objects = append(objects, Convert(kube.ServiceAccount, account))
	}
	return objects
}

func (r renderer) managedRBAC() []*unstructured.Unstructured {
	prefix := "open-cluster-management:" + r.Layout.Name
	registration := subject(r.Layout.Namespace, r.Layout.Registration())
	work := subject(r.Layout.Namespace, r.Layout.Work())

	objects := []*unstructured.Unstructured{
		r.clusterRole("work-execution", prefix+"-work:execution"),
		r.binding("", prefix+"-work:execution-admin", kube.ClusterRole, "admin", work),
	}
	for _, role := range []struct {
		file, name string
		subject    rbacv1.Subject
		needed     bool
	}{
		{"registration", prefix + "-registration:agent", registration, true},
		{"addon-management", prefix + "-registration:addon-management", registration, r.enabled(feature.AddonManagement)},
		{"work", prefix + "-work:agent", work, true},
		{"work-aggregate", r.Layout.AggregateRole(), work, true},
	} {
		if role.needed {
			objects = append(objects, r.clusterRole(role.file, role.name), r.binding("", role.name, kube.ClusterRole, role.name, role.subject))
		}
	}
	return objects
}

func (r renderer) managementRBAC() (objects []*unstructured.Unstructured) {
	prefix := "open-cluster-management:management:" + r.Layout.Name
	namespace := r.Layout.AgentNamespace()
	addons, clientCA := prefix+"-registration:addon-management", prefix+":extension-apiserver"

	if r.enabled(feature.AddonManagement) && !r.confinesAddOns() {
		objects = append(objects, r.clusterRole("addon-management", addons),
			r.binding("", addons, kube.ClusterRole, addons, subject(namespace, r.Layout.Registration())))
	}
	// Our agents need nothing in kube-system, where some platforms refuse all writes.
	if !r.onlyOurs() {
		objects = append(objects, r.role("extension-apiserver", metav1.NamespaceSystem, clientCA))
	}
	for _, role := range []struct {
		file, name string
		agent      names.Agent
	}{
		{"registration-namespace", prefix + "-registration:agent", r.Layout.Registration()},
		{"work-namespace", prefix + "-work:agent", r.Layout.Work()},
	} {
		account := subject(namespace, role.agent)
		objects = append(objects, r.role(role.file, namespace, role.name), r.binding(namespace, role.name, kube.Role, role.name, account))
		if !r.onlyOurs() {
			objects = append(objects, r.binding(metav1.NamespaceSystem, role.name, kube.Role, clientCA, account))
		}
	}
	return objects
}

// onlyOurs is false in Possible, which has no images.
func (r renderer) onlyOurs() bool {
	return r.ownImage != "" && !slices.ContainsFunc(r.Layout.Agents(), func(agent names.Agent) bool { return !r.RunsOurs(agent) })
}

// writesHostingClaim is true of the reference implementation's agent, which keeps that claim as a ClusterClaim object.
func (r renderer) writesHostingClaim() bool {
	return r.spec.DeployOption.ReportHostingCluster == operatorv1.ReportHostingClusterModeEnable && !r.RunsOurs(r.Layout.Registration())
}

func (r renderer) confinesAddOns() bool { return r.Layout.Hosted && r.settings.confineHostedAddOns }

// unused reports whether a rule serves only a feature gate that is off.
func (r renderer) unused(rule rbacv1.PolicyRule) bool {
	gate, gated := map[string]featuregate.Feature{"clusterclaims": feature.ClusterClaim, "clusterproperties": feature.ClusterProperty}[rule.Resources[0]]
	return gated && !r.enabled(gate) && r.onlyOurs()
}

// CopyRemoval returns the Role and RoleBinding that let an account delete the works' stored copies in a namespace.
func CopyRemoval(layout names.Layout, namespace string, account types.NamespacedName) []*unstructured.Unstructured {
	r, name := renderer{Config: &Config{Layout: layout}}, "open-cluster-management:"+layout.Name+":copy-removal"
	operator := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}
	return []*unstructured.Unstructured{r.role("copy-removal", namespace, name), r.binding(namespace, name, kube.Role, name, operator)}
}

func subject(namespace string, agent names.Agent) rbacv1.Subject {
	return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: agent.Account}
}

func (r renderer) clusterRole(file, name string) *unstructured.Unstructured {
	role := template[rbacv1.ClusterRole]("roles/" + file)
	role.ObjectMeta = r.meta("", name, role.Labels)
	role.Rules = slices.DeleteFunc(role.Rules, r.unused)
	if file == "registration" && r.writesHostingClaim() {
		role.Rules = append(role.Rules, template[rbacv1.ClusterRole]("roles/hosting-claim").Rules...)
	}
	obj := Convert(kube.ClusterRole, role)
	if role.AggregationRule != nil {
		delete(obj.Object, "rules")
	}
	return obj
}

func (r renderer) role(file, namespace, name string) *unstructured.Unstructured {
	role := template[rbacv1.Role]("roles/" + file)
	role.ObjectMeta = r.meta(namespace, name, nil)
	return Convert(kube.Role, role)
}

// binding returns a RoleBinding, or without a namespace a ClusterRoleBinding.
func (r renderer) binding(namespace, name string, roleKind kube.Kind, roleName string, to rbacv1.Subject) *unstructured.Unstructured {
	meta, subjects := r.meta(namespace, name, nil), []rbacv1.Subject{to}
	role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: string(roleKind), Name: roleName}
	if namespace == "" {
		return Convert(kube.ClusterRoleBinding, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects})
	}
	return Convert(kube.RoleBinding, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects})
}
