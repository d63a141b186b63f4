package budget

import (
	"cmp"
	"context"
	"fmt"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/record"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
)

// Limit returns a connection whose writes draw on the Budget. The heartbeat does not, so that nothing delays it.
func (b *Budget) Limit(c hub.Connection) hub.Connection { return connection{c, b} }

type connection struct {
	hub.Connection
	budget *Budget
}

func (c connection) Ensure(ctx context.Context, wanted *clusterv1.ManagedCluster) (*clusterv1.ManagedCluster, bool, error) {
	if err := c.budget.spend(ctx, ""); err != nil {
		return nil, false, err
	}
	return c.Connection.Ensure(ctx, wanted)
}

func (c connection) UpdateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	if err := c.budget.spend(ctx, "ManagedCluster"); err != nil {
		return err
	}
	return c.Connection.UpdateCluster(ctx, cluster)
}

func (c connection) UpdateClusterStatus(ctx context.Context, cluster *clusterv1.ManagedCluster, status *clusterv1.ManagedClusterStatus) (bool, error) {
	if equality.Semantic.DeepEqual(&cluster.Status, status) {
		return false, nil
	}
	if err := c.budget.spend(ctx, "ManagedCluster"); err != nil {
		return false, err
	}
	return c.Connection.UpdateClusterStatus(ctx, cluster, status)
}

func (c connection) UpdateAddOnStatus(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, status *addonv1beta1.ManagedClusterAddOnStatus) (bool, error) {
	if equality.Semantic.DeepEqual(&addOn.Status, status) {
		return false, nil
	}
	if err := c.budget.spend(ctx, fmt.Sprintf("ManagedClusterAddOn %s (%s)", addOn.Name, addOn.UID)); err != nil {
		return false, err
	}
	return c.Connection.UpdateAddOnStatus(ctx, addOn, status)
}

func (c connection) RequestToken(ctx context.Context, account string, expirationSeconds int64) (string, error) {
	if err := c.budget.spend(ctx, "ServiceAccount "+account); err != nil {
		return "", err
	}
	return c.Connection.RequestToken(ctx, account, expirationSeconds)
}

func (c connection) CreateCSR(ctx context.Context, request *certificatesv1.CertificateSigningRequest) error {
	if err := c.budget.spend(ctx, "CSR "+request.GenerateName); err != nil {
		return err
	}
	return c.Connection.CreateCSR(ctx, request)
}

func (c connection) Events(ctx context.Context) record.EventSink {
	return sink{c.Connection.Events(ctx), func() error { return c.budget.spend(ctx, "Events") }}
}

type sink struct {
	record.EventSink
	spend func() error
}

func (s sink) Create(event *corev1.Event) (*corev1.Event, error) {
	if err := s.spend(); err != nil {
		return nil, err
	}
	return s.EventSink.Create(event)
}

func (s sink) Patch(event *corev1.Event, patch []byte) (*corev1.Event, error) {
	if err := s.spend(); err != nil {
		return nil, err
	}
	return s.EventSink.Patch(event, patch)
}

func (c connection) Works() (hub.WorkSource, error) {
	source, err := c.Connection.Works()
	return works{source, c.budget}, err
}

type works struct {
	hub.WorkSource
	budget *Budget
}

// nameOf gives each edit of a work an allowance of its own, since the hub has asked for those writes.
func nameOf(work *workv1.ManifestWork) string {
	return fmt.Sprintf("ManifestWork %s (%s), generation %d", work.Name, work.UID, work.Generation)
}

func (w works) Hold(ctx context.Context, work *workv1.ManifestWork) (*workv1.ManifestWork, error) {
	if err := w.budget.spend(ctx, nameOf(work)); err != nil {
		return nil, err
	}
	return w.WorkSource.Hold(ctx, work)
}

func (w works) Release(ctx context.Context, work *workv1.ManifestWork) error {
	if err := w.budget.spend(ctx, nameOf(work)); err != nil {
		return err
	}
	return w.WorkSource.Release(ctx, work)
}

func (w works) UpdateStatus(ctx context.Context, work *workv1.ManifestWork, status *workv1.ManifestWorkStatus) (*workv1.ManifestWork, error) {
	// The work agent paces all other reports itself, by time and by bytes.
	object := nameOf(work)
	if equality.Semantic.DeepEqual(meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied), meta.FindStatusCondition(status.Conditions, workv1.WorkApplied)) {
		object = ""
	}
	if err := w.budget.spend(ctx, object); err != nil {
		return nil, err
	}
	return w.WorkSource.UpdateStatus(ctx, work, status)
}

func (w works) Throttled() int { return cmp.Or(int(w.budget.waiting.Load()), w.WorkSource.Throttled()) }
