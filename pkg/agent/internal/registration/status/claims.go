package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

const (
	hostingClusterClaim = "hosting-cluster.open-cluster-management.io"
	spokeOnlyLabel      = "open-cluster-management.io/spoke-only"
	// maxClaimValue is the hub's limit. One value beyond it would make the hub refuse the whole status.
	maxClaimValue = 1024
)

// ClaimOptions say which claims to report.
type ClaimOptions struct {
	ClusterClaims, ClusterProperties bool
	MaxCustom                        int
	ReservedSuffixes                 []string
	// HostingCluster is the value of the hosting-cluster claim, if that is to be reported. It is the
	// claim's only source: the reference implementation leaves a ClusterClaim with an obsolete value behind.
	HostingCluster string
	// Version is that of names.VersionClaim, if that is to be reported.
	Version string
}

type claims struct {
	ClaimOptions
	// kinds is in rising order of precedence.
	kinds   []*watch.Cache[string]
	repeats logging.Repeats
}

func newClaims(client dynamic.Interface, o ClaimOptions, changed func()) *claims {
	c := &claims{ClaimOptions: o}
	served := func(group, version, resource string) watch.Collection {
		return watch.Select(client.Resource(schema.GroupVersionResource{Group: group, Version: version, Resource: resource}), watch.Selector{Labels: "!" + spokeOnlyLabel})
	}
	follow := func(resource string, collection watch.Collection) {
		kind := watch.NewCache(collection,
			func(claim *unstructured.Unstructured) string {
				value, _, _ := unstructured.NestedString(claim.Object, "spec", "value")
				return value
			}, watch.Options[string]{Subject: resource, Refused: watch.Patiently, OnChange: changed})
		c.kinds = append(c.kinds, kind)
	}
	if o.ClusterClaims {
		follow("ClusterClaims", served(clusterv1alpha1.GroupName, "v1alpha1", "clusterclaims"))
	}
	if o.ClusterProperties {
		// The CRD may be the About API's own, with either version or both.
		const group, resource = "about.k8s.io", "clusterproperties"
		follow("ClusterProperties", watch.Select(&watch.Either{Preferred: served(group, "v1alpha1", resource), Fallback: served(group, "v1beta1", resource)}, watch.Selector{}))
	}
	return c
}

func (c *claims) run(ctx context.Context) {
	for _, kind := range c.kinds {
		defer task.Start(ctx, kind.Run)()
	}
	<-ctx.Done()
}

// set leaves the claims as they are while a kind has not been read, unless it is not installed.
func (c *claims) set(ctx context.Context, status *clusterv1.ManagedClusterStatus) {
	if len(c.kinds) == 0 && c.HostingCluster == "" {
		removeClaim(status, hostingClusterClaim)
		return
	}
	values := map[string]string{}
	for _, kind := range c.kinds {
		state := kind.Status()
		if !state.Synced && !apierrors.IsNotFound(state.Err) {
			return
		}
		for key, value := range kind.All {
			values[key.Name] = value
		}
	}
	chosen, leftOut := c.choose(values)
	status.ClusterClaims = chosen
	if len(leftOut) == 0 {
		c.repeats.Clear("")
		return
	}
	c.repeats.Error(ctx, "", fmt.Errorf("%.1000s", strings.Join(leftOut, ", ")), "Some claims are not reported",
		"maxCustomClaims", c.MaxCustom, "maxValueLength", maxClaimValue)
}

// setVersion comes after set, and does not depend on the cluster.
func (o ClaimOptions) setVersion(status *clusterv1.ManagedClusterStatus) {
	removeClaim(status, names.VersionClaim)
	if o.Version != "" {
		status.ClusterClaims = append(status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: names.VersionClaim, Value: o.Version})
	}
}

func removeClaim(status *clusterv1.ManagedClusterStatus, name string) {
	status.ClusterClaims = slices.DeleteFunc(status.ClusterClaims, func(c clusterv1.ManagedClusterClaim) bool { return c.Name == name })
}

// choose returns the reserved claims, then as many others as allowed, and the names of the rest.
func (o ClaimOptions) choose(values map[string]string) (chosen []clusterv1.ManagedClusterClaim, leftOut []string) {
	delete(values, hostingClusterClaim)
	if o.HostingCluster != "" {
		values[hostingClusterClaim] = o.HostingCluster
	}
	var custom []clusterv1.ManagedClusterClaim
	for _, name := range slices.Sorted(maps.Keys(values)) {
		claim := clusterv1.ManagedClusterClaim{Name: name, Value: values[name]}
		switch {
		case claim.Value == "" || utf8.RuneCountInString(claim.Value) > maxClaimValue:
			leftOut = append(leftOut, name)
		case o.reserved(name):
			chosen = append(chosen, claim)
		case len(custom) < o.MaxCustom:
			custom = append(custom, claim)
		default:
			leftOut = append(leftOut, name)
		}
	}
	return append(chosen, custom...), leftOut
}

func (o ClaimOptions) reserved(name string) bool {
	return slices.Contains(clusterv1alpha1.ReservedClusterClaimNames[:], name) ||
		slices.ContainsFunc(o.ReservedSuffixes, func(suffix string) bool { return suffix != "" && strings.HasSuffix(name, suffix) })
}
