package facts

import (
	"context"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// Fleet is what a hub knows of its clusters.
type Fleet struct {
	Server string
	// Now is the hub's time when the heartbeats were read.
	Now time.Time
	// Clusters has what the hub knows of each, by name.
	Clusters map[string]*Hub
	// Unseen says what could not be read.
	Unseen []string
}

// FleetQuery chooses clusters by name or by label selector. Either may be empty.
type FleetQuery struct {
	Name, Selector string
	// Progress is told how many objects of a resource have been read.
	Progress func(resource string, count int)
}

// Fleet reads a hub with one list for each of five resources, and keeps little of each object.
func (c *Cluster) Fleet(ctx context.Context, q FleetQuery) (*Fleet, error) {
	f := &Fleet{Server: c.server, Clusters: map[string]*Hub{}}
	chosen, csrs := metav1.ListOptions{LabelSelector: q.Selector}, clusterv1.ClusterNameLabelKey
	if q.Name != "" {
		chosen.FieldSelector, csrs = fields.OneTermEqualSelector("metadata.name", q.Name).String(), csrs+"="+q.Name
	}
	err := each(ctx, c.reader, managedClusters, "", chosen, counted(q, "clusters", func(cluster *clusterv1.ManagedCluster) {
		f.Clusters[cluster.Name] = &Hub{ManagedCluster: Read[*clusterv1.ManagedCluster]{Value: trimCluster(cluster)}}
	}))
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s is no hub: it has no ManagedClusters", c.server)
	} else if err != nil {
		return nil, fmt.Errorf("listing the ManagedClusters: %w", err)
	}
	if len(f.Clusters) == 0 {
		return f, nil
	}

	errLeases := each(ctx, c.reader, leases, q.Name, metav1.ListOptions{FieldSelector: "metadata.name=" + names.HeartbeatLease},
		counted(q, "heartbeats", func(lease *coordinationv1.Lease) {
			f.of(lease.Namespace).Lease.Value = &coordinationv1.Lease{Spec: lease.Spec}
		}))
	f.Now = c.reader.now()
	errCSRs := each(ctx, c.reader, certificateRequests, "", metav1.ListOptions{LabelSelector: csrs + ",!" + names.AddonLabel},
		counted(q, "CSRs", func(csr *certificatesv1.CertificateSigningRequest) {
			if newest := &f.of(csr.Labels[clusterv1.ClusterNameLabelKey]).CSR.Value; *newest == nil || (*newest).CreationTimestamp.Before(&csr.CreationTimestamp) {
				csr.ObjectMeta, csr.Spec = trimMeta(csr.ObjectMeta), certificatesv1.CertificateSigningRequestSpec{}
				*newest = csr
			}
		}))
	errWorks := each(ctx, c.reader, manifestWorks, q.Name, metav1.ListOptions{}, counted(q, "works", func(work *Conditioned) {
		works := &f.of(work.Namespace).Works.Value
		*works = append(*works, work.trimmed(workv1.WorkApplied))
	}))
	var errAddons error
	for _, resource := range addonVersions {
		errAddons = each(ctx, c.reader, resource, q.Name, metav1.ListOptions{}, counted(q, "add-ons", func(addon *Conditioned) {
			addons := &f.of(addon.Namespace).Addons.Value
			*addons = append(*addons, addon.trimmed("Available"))
		}))
		if !apierrors.IsNotFound(errAddons) {
			break
		}
		errAddons = nil
	}

	for _, h := range f.Clusters {
		h.Lease.Err, h.CSR.Err, h.Works.Err, h.Addons.Err = errLeases, errCSRs, errWorks, errAddons
	}
	for i, err := range []error{errLeases, errCSRs, errWorks, errAddons} {
		if err != nil {
			f.Unseen = append(f.Unseen, fmt.Sprintf("%s: %v", []string{"heartbeats", "CSRs", "works", "add-ons"}[i], err))
		}
	}
	return f, ctx.Err()
}

// of returns a Hub that is not kept for a cluster that was not chosen.
func (f *Fleet) of(cluster string) *Hub {
	if h := f.Clusters[cluster]; h != nil {
		return h
	}
	return &Hub{}
}

func counted[T any](q FleetQuery, resource string, visit func(*T)) func(*T) {
	count := 0
	return func(item *T) {
		count++
		visit(item)
		q.Progress(resource, count)
	}
}

func trimMeta(m metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: m.Name, Generation: m.Generation, CreationTimestamp: m.CreationTimestamp, DeletionTimestamp: m.DeletionTimestamp}
}

func trimCluster(c *clusterv1.ManagedCluster) *clusterv1.ManagedCluster {
	trimmed := &clusterv1.ManagedCluster{ObjectMeta: trimMeta(c.ObjectMeta)}
	trimmed.Spec.HubAcceptsClient, trimmed.Spec.LeaseDurationSeconds = c.Spec.HubAcceptsClient, c.Spec.LeaseDurationSeconds
	trimmed.Status.Conditions, trimmed.Status.Version = c.Status.Conditions, c.Status.Version
	for _, claim := range c.Status.ClusterClaims {
		if claim.Name == names.VersionClaim {
			trimmed.Status.ClusterClaims = append(trimmed.Status.ClusterClaims, claim)
		}
	}
	return trimmed
}

// trimmed keeps the condition that says whether it is healthy, those that tell of trouble, and the first few manifests that fail.
func (c *Conditioned) trimmed(healthy string) Conditioned {
	const mostManifests = 3
	keep := func(all []metav1.Condition, wanted func(metav1.Condition) bool) (kept []metav1.Condition) {
		for _, c := range all {
			if wanted(c) {
				c.Message = fmt.Sprintf("%.800s", c.Message)
				kept = append(kept, c)
			}
		}
		return kept
	}
	t := Conditioned{ObjectMeta: trimMeta(c.ObjectMeta)}
	t.Status.Conditions = keep(c.Status.Conditions, func(c metav1.Condition) bool {
		return c.Type == healthy || c.Status == metav1.ConditionTrue && slices.Contains([]string{"Degraded", names.ConditionDrifted}, c.Type)
	})
	for _, m := range c.Status.ResourceStatus.Manifests {
		m.Conditions = keep(m.Conditions, func(c metav1.Condition) bool { return c.Type == healthy && c.Status == metav1.ConditionFalse })
		if kept := &t.Status.ResourceStatus.Manifests; len(m.Conditions) > 0 && len(*kept) < mostManifests {
			*kept = append(*kept, m)
		}
	}
	return t
}
