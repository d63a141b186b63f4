package facts

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/textfile"
)

var (
	managedClusters     = schema.GroupVersion(clusterv1.GroupVersion).WithResource("managedclusters")
	certificateRequests = certificatesv1.SchemeGroupVersion.WithResource("certificatesigningrequests")
	manifestWorks       = schema.GroupVersionResource{Group: "work.open-cluster-management.io", Version: "v1", Resource: "manifestworks"}
	// addonVersions has the stored version first, which needs no conversion webhook.
	addonVersions = []schema.GroupVersionResource{
		{Group: "addon.open-cluster-management.io", Version: "v1alpha1", Resource: "managedclusteraddons"},
		{Group: "addon.open-cluster-management.io", Version: "v1beta1", Resource: "managedclusteraddons"},
	}
)

var errNoAccess = errors.New("the hub shows this only to an accepted cluster")

// GatherFile tries a bootstrap kubeconfig file from the workstation, with no managed cluster.
func GatherFile(ctx context.Context, path string, dial remote.DialOptions) *Facts {
	c := &Credential{Name: path}
	f := &Facts{Bootstraps: []*Credential{c}, Bootstrap: c, Dial: dial}
	// A pipe can be read only once, so the file is opened again only for what it refers to.
	raw, err := textfile.ReadFile(path)
	if err == nil {
		c.Kubeconfig, c.Invalid = remote.Load(map[string][]byte{names.KeyKubeconfig: raw})
	}
	if err != nil || errors.Is(c.Invalid, remote.ErrFileReference) {
		c.Kubeconfig, c.Invalid = remote.LoadFile(path)
		c.NeedsFiles = c.Invalid == nil
	}
	f.visitHub(ctx, time.Now)
	f.Now = time.Now()
	return f
}

// visitHub tries the agent's own credential, and the bootstrap one only if that gets nowhere: a dead
// bootstrap token is normal after a join, and not worth a 401 in the hub's audit log.
func (f *Facts) visitHub(ctx context.Context, now func() time.Time) {
	if f.Certified() && f.HubSecret.isRole() {
		return
	}
	if f.Certified() && f.HubSecret.Kubeconfig != nil {
		f.HubSecret.Probed, f.HubSecret.Failure = true, remote.Check(ctx, f.HubSecret.Kubeconfig, f.Dial, remote.AgentAccess(f.ClusterName))
		failure := f.HubSecret.Failure
		if failure == nil || failure.Step == remote.StepPermission {
			f.Hub = f.readHub(ctx, f.HubSecret, now)
			if f.Hub != nil && f.Hub.ManagedCluster.Err == nil {
				return
			}
		} else if failure.Step != remote.StepAuthentication {
			return
		}
	}
	if f.Bootstrap.Kubeconfig == nil || f.Bootstrap.Kubeconfig.Server != f.HubServer() {
		return
	}
	f.Bootstrap.Probed, f.Bootstrap.Failure = true, remote.CheckBootstrap(ctx, f.Bootstrap.Kubeconfig, f.Dial, f.ClusterName)
	if failure := f.Bootstrap.Failure; failure == nil || failure.Step == remote.StepPermission && f.Hub == nil {
		f.Hub = f.readHub(ctx, f.Bootstrap, now)
	}
}

func (f *Facts) readHub(ctx context.Context, c *Credential, now func() time.Time) *Hub {
	cfg, err := c.Kubeconfig.RESTConfig(f.Dial)
	if err != nil {
		return nil
	}
	r, err := newReader(cfg)
	if err != nil {
		return nil
	}
	defer r.close()

	h := &Hub{}
	h.ManagedCluster.Err, h.CSR.Err, h.Lease.Err, h.Addons.Err, h.Works.Err = errNoAccess, errNoAccess, errNoAccess, errNoAccess, errNoAccess
	var reads sync.WaitGroup
	reads.Go(func() { h.NotOCM = lacksManagedClusters(ctx, r) })
	if f.ClusterName != "" {
		reads.Go(func() {
			h.ManagedCluster = get[clusterv1.ManagedCluster](ctx, r, managedClusters, "", f.ClusterName)
		})
		reads.Go(func() { h.CSR = newestCSR(ctx, r, f.ClusterName) })
	}
	if c == f.HubSecret {
		reads.Go(func() { h.Lease = get[coordinationv1.Lease](ctx, r, leases, f.ClusterName, names.HeartbeatLease) })
		reads.Go(func() { h.Addons = addons(ctx, r, f.ClusterName) })
		reads.Go(func() { h.Works = list[Conditioned](ctx, r, manifestWorks, f.ClusterName, metav1.ListOptions{}) })
	}
	reads.Wait()
	if r.ahead.Load() != nil {
		h.ClockOffset = new(now().Sub(r.now()))
	}
	return h
}

func lacksManagedClusters(ctx context.Context, r *reader) bool {
	var served metav1.APIResourceList
	err := r.core.RESTClient().Get().AbsPath("/apis", clusterv1.GroupVersion.String()).Timeout(r.timeout).Do(ctx).Into(&served)
	return apierrors.IsNotFound(err) ||
		err == nil && !slices.ContainsFunc(served.APIResources, func(a metav1.APIResource) bool { return a.Name == "managedclusters" })
}

func newestCSR(ctx context.Context, r *reader, cluster string) Read[*certificatesv1.CertificateSigningRequest] {
	all := list[certificatesv1.CertificateSigningRequest](ctx, r, certificateRequests, "",
		metav1.ListOptions{LabelSelector: clusterv1.ClusterNameLabelKey + "=" + cluster + ",!" + names.AddonLabel})
	newest := Read[*certificatesv1.CertificateSigningRequest]{Err: all.Err}
	for i, csr := range all.Value {
		if newest.Value == nil || newest.Value.CreationTimestamp.Before(&csr.CreationTimestamp) {
			newest.Value = &all.Value[i]
		}
	}
	return newest
}

func addons(ctx context.Context, r *reader, cluster string) Read[[]Conditioned] {
	for _, resource := range addonVersions {
		if all := list[Conditioned](ctx, r, resource, cluster, metav1.ListOptions{}); !apierrors.IsNotFound(all.Err) {
			return all
		}
	}
	return Read[[]Conditioned]{}
}
