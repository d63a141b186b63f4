// Package kube names the objects that the operator writes.
package kube

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a kind of object that the operator writes.
type Kind string

// The kinds.
const (
	CRD                Kind = "CustomResourceDefinition"
	Namespace          Kind = "Namespace"
	ServiceAccount     Kind = "ServiceAccount"
	ClusterRole        Kind = "ClusterRole"
	ClusterRoleBinding Kind = "ClusterRoleBinding"
	Role               Kind = "Role"
	RoleBinding        Kind = "RoleBinding"
	NetworkPolicy      Kind = "NetworkPolicy"
	Deployment         Kind = "Deployment"
	Secret             Kind = "Secret"
	ConfigMap          Kind = "ConfigMap"
	// These are never made.
	Lease      Kind = "Lease"
	Pod        Kind = "Pod"
	ReplicaSet Kind = "ReplicaSet"
)

const rbacGroup = "rbac.authorization.k8s.io"

var resources = map[Kind]schema.GroupResource{
	CRD:                {Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
	Namespace:          {Resource: "namespaces"},
	ServiceAccount:     {Resource: "serviceaccounts"},
	ClusterRole:        {Group: rbacGroup, Resource: "clusterroles"},
	ClusterRoleBinding: {Group: rbacGroup, Resource: "clusterrolebindings"},
	Role:               {Group: rbacGroup, Resource: "roles"},
	RoleBinding:        {Group: rbacGroup, Resource: "rolebindings"},
	NetworkPolicy:      {Group: "networking.k8s.io", Resource: "networkpolicies"},
	Deployment:         {Group: "apps", Resource: "deployments"},
	Secret:             {Resource: "secrets"},
	ConfigMap:          {Resource: "configmaps"},
	Lease:              {Group: "coordination.k8s.io", Resource: "leases"},
	Pod:                {Resource: "pods"},
	ReplicaSet:         {Group: "apps", Resource: "replicasets"},
}

// Resource returns the API resource that serves the kind.
func (k Kind) Resource() schema.GroupVersionResource {
	return resources[k].WithVersion("v1")
}

// KindOf is the inverse of Resource. It returns "" for a resource that the operator does not write.
func KindOf(resource schema.GroupResource) Kind {
	for kind, candidate := range resources {
		if candidate == resource {
			return kind
		}
	}
	return ""
}

// Ref names an object.
type Ref struct {
	Kind            Kind
	Namespace, Name string
}

// RefOf returns an object's name.
func RefOf(obj *unstructured.Unstructured) Ref {
	return Ref{Kind: Kind(obj.GetKind()), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return string(r.Kind) + " " + r.Name
	}
	return string(r.Kind) + " " + r.Namespace + "/" + r.Name
}
