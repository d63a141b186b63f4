// Package irsa signs in to a hub on EKS, which issues no client certificates, with an IAM role that
// the hub makes when it accepts the cluster.
package irsa

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/registration/enroll"
	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// spreadTime is how long IAM and EKS may take to honour a new role.
const spreadTime = 5 * time.Minute

// Driver is an auth.Driver.
type Driver struct {
	// Driver keeps a certificate in use that the cluster had before, until the role works.
	auth.Driver
	Login eks.Login
	// Own has the annotations from which the hub makes the role.
	Own    enroll.Cluster
	Dialer hub.Dialer
}

// Decode implements auth.Driver.
func (d Driver) Decode(data map[string][]byte) (*auth.Credential, error) {
	settings, err := remote.LoadSettings(data)
	if err != nil || settings.EKS.IsZero() {
		return d.Driver.Decode(data)
	}
	identity := auth.Identity{Cluster: string(data[names.KeyClusterName]), Agent: string(data[names.KeyAgentName])}
	return auth.ForRole(identity, settings, settings.EKS), nil
}

// Obtain implements auth.Driver. It saves the role only once that has been seen to work.
func (d Driver) Obtain(ctx context.Context, b auth.Bootstrap) error {
	credential := auth.ForRole(b.Identity, b.Kubeconfig, d.Login)
	var changed task.Signal
	view := b.Hub.WatchCluster(changed.Fire, func(types.UID) {})
	defer task.Start(ctx, view.Run)()

	var acceptedAt time.Time
	for backoff := (task.Backoff{First: time.Second, Max: 30 * time.Second}); ctx.Err() == nil; {
		woken := changed.Next()
		cluster, err := d.annotated(ctx, b.Hub)
		var waiting *auth.Request
		if err == nil {
			waiting = d.obstacle(cluster)
		}
		if err == nil && waiting == nil {
			if acceptedAt.IsZero() {
				acceptedAt = time.Now()
				backoff.Reset()
			}
			failure := d.Dialer.CheckAgent(ctx, credential.Kubeconfig, b.Identity.Cluster)
			if failure == nil {
				b.Save(credential)
				return nil
			}
			if waiting = spreading(failure, time.Since(acceptedAt)); waiting == nil {
				err = failure
			}
		} else if err == nil {
			acceptedAt = time.Time{}
		}
		if ctx.Err() == nil {
			b.Observe(auth.Progress{Request: waiting, Err: err})
		}
		// A person may take days. The poll is for a bootstrap credential that may not watch.
		if waiting != nil && acceptedAt.IsZero() && view.Status().Current {
			task.Wait(ctx, task.Forever, woken)
		} else {
			task.Wait(ctx, backoff.Step(), woken)
		}
	}
	return nil
}

// annotated reads the ManagedCluster, and corrects its annotations if the bootstrap credential may. The stock one may not.
func (d Driver) annotated(ctx context.Context, h hub.Cluster) (*clusterv1.ManagedCluster, error) {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	cluster, err := h.Lookup(ctx)
	if err != nil {
		return nil, err
	}
	corrected := cluster.DeepCopy()
	if !d.Own.SetRequired(corrected) {
		return cluster, nil
	}
	if err = h.UpdateCluster(ctx, corrected); apierrors.IsForbidden(err) {
		return cluster, nil
	}
	return corrected, err
}

// obstacle returns what the hub has yet to do before the role can exist, or nil.
func (d Driver) obstacle(cluster *clusterv1.ManagedCluster) *auth.Request {
	waiting := &auth.Request{}
	accept := "fix: on the hub, " + remote.AcceptCommand(cluster.Name)
	switch accepted := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted); {
	case d.Own.SetRequired(cluster.DeepCopy()):
		waiting.Message = fmt.Sprintf("ManagedCluster %[1]s lacks this cluster's ARN and role suffix, so the hub makes no role for it; fix: on the hub, kubectl annotate --overwrite managedcluster %[1]s", cluster.Name)
		for _, key := range slices.Sorted(maps.Keys(d.Own.Required)) {
			waiting.Message += " " + key + "=" + d.Own.Required[key]
		}
	case !cluster.Spec.HubAcceptsClient && accepted != nil:
		waiting.Message, waiting.Refused = fmt.Sprintf("The hub has denied cluster %s, which deletes its role; %s", cluster.Name, accept), true
	case !cluster.Spec.HubAcceptsClient:
		waiting.Message = fmt.Sprintf("The hub has not accepted cluster %s yet; %s", cluster.Name, accept)
	case hub.AcceptanceError(cluster) != "":
		waiting.Message, waiting.Refused = fmt.Sprintf("The hub failed to accept cluster %s: %s; fix: check the Klusterlet's two ARNs, and the IAM rights of the hub's registration controller", cluster.Name, accepted.Message), true
	case accepted == nil || accepted.Status != metav1.ConditionTrue:
		waiting.Message = fmt.Sprintf("The hub's registration controller has yet to act on the acceptance of cluster %s", cluster.Name)
	default:
		return nil
	}
	return waiting
}

// spreading returns nil unless a failure is what a new role meets for a while.
func spreading(failure *remote.Failure, sinceAccepted time.Duration) *auth.Request {
	if sinceAccepted >= spreadTime || failure.Step != remote.StepAuthentication && failure.Step != remote.StepPermission {
		return nil
	}
	return &auth.Request{Message: fmt.Sprintf("The hub has accepted the cluster, and AWS may take %.0f minutes to honour its role. So far, %s", spreadTime.Minutes(), failure.Cause)}
}
