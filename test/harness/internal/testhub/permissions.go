package testhub

import (
	certificatesv1 "k8s.io/api/certificates/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

const (
	rolePrefix    = "open-cluster-management:managedcluster:"
	registerGroup = "register.open-cluster-management.io"
)

func clusterRules(cluster string, accepted bool) []rbacv1.PolicyRule {
	rule := func(group, resource string, names []string, verbs ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names, Verbs: verbs}
	}
	own := []string{cluster}
	if !accepted {
		return []rbacv1.PolicyRule{rule(clusterv1.GroupName, "managedclusters", own, "get", "list", "watch")}
	}
	return []rbacv1.PolicyRule{
		rule(certificatesv1.GroupName, "certificatesigningrequests", nil, "create", "get", "list", "watch"),
		rule(registerGroup, "managedclusters/clientcertificates", nil, "renew"),
		rule(clusterv1.GroupName, "managedclusters", own, "get", "list", "update", "watch"),
		rule(clusterv1.GroupName, "managedclusters/status", own, "patch", "update"),
	}
}

func clusterRole(cluster string) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: rolePrefix + cluster}}
}

func clusterRoleBinding(cluster string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: rolePrefix + cluster}, RoleRef: roleRef(cluster), Subjects: agents(cluster)}
}

func roleBinding(cluster, role string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: rolePrefix + cluster + ":" + role},
		RoleRef:    roleRef(role),
		Subjects:   agents(cluster),
	}
}

func roleRef(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: rolePrefix + name}
}

func agents(cluster string) []rbacv1.Subject {
	return []rbacv1.Subject{
		{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: subjectPrefix + cluster},
		{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "open-cluster-management:" + cluster},
	}
}
