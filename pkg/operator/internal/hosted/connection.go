// Package hosted connects to the managed cluster of a hosted Klusterlet, and keeps the agents'
// credentials for it.
package hosted

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/kube"
	"example.com/klusterlet/pkg/operator/internal/route"
)

// Connection is a managed cluster, as its administrator.
type Connection struct {
	Cluster    *cluster.Cluster
	Kubeconfig *remote.Kubeconfig
	// Close ends the watches and the connection.
	Close func()
	route route.Route
}

// Connect starts watching a Klusterlet's objects on a managed cluster, until ctx is done or Close.
// It takes the rate limits, user agent and transport wrapper from base, and nothing else.
func Connect(ctx context.Context, klusterlet string, k *remote.Kubeconfig, r route.Route, base *rest.Config, resync time.Duration, changed func()) (*Connection, error) {
	config, err := k.RESTConfig(r.DialOptions())
	if err != nil {
		return nil, err
	}
	config.QPS, config.Burst, config.UserAgent = base.QPS, base.Burst, base.UserAgent
	config.Wrap(base.WrapTransport)
	c, err := cluster.New(config, resync, func(kube.Ref, cluster.Seen) { changed() })
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, c.Close)
	c.Watch(ctx,
		cluster.Selection{Kind: kube.CRD, Label: names.CRDLabel},
		cluster.Selection{Kind: kube.Namespace, Name: names.AddonNamespace},
		cluster.Selection{Kind: kube.Secret, Namespace: names.AddonNamespace, Name: names.PullSecret})
	// Only its own, or Klusterlets that share a managed cluster would each hold the objects of all.
	for _, kind := range []kube.Kind{kube.Namespace, kube.ServiceAccount, kube.ClusterRole, kube.ClusterRoleBinding} {
		c.Watch(ctx, cluster.Selection{Kind: kind, Label: names.OwnerLabel + "=" + klusterlet})
	}
	return &Connection{Cluster: c, Kubeconfig: k, Close: cancel, route: r}, nil
}

// Check fails if the managed cluster does not answer. It asks only while a watch fails, since
// until then the watches and their resync vouch for the cluster and the credential.
func (c *Connection) Check(ctx context.Context) error {
	err := c.Cluster.WatchFailed()
	if err != nil && !errors.Is(err, task.ErrPanic) {
		_, err = c.Cluster.Get(ctx, kube.Ref{Kind: kube.Namespace, Name: names.AddonNamespace})
	}
	return err
}

// Is reports whether the connection was made with this kubeconfig and route.
func (c *Connection) Is(k *remote.Kubeconfig, r route.Route) bool {
	return reflect.DeepEqual(c.Kubeconfig, k) && c.route == r
}

// Explain names the step at which a request to the managed cluster failed, in words that stay the
// same from try to try. Other errors pass as they are.
func (c *Connection) Explain(err error) error {
	var request *url.Error
	if !errors.As(err, &request) && !apierrors.IsUnauthorized(err) {
		return err
	}
	failure := remote.Classify(c.Kubeconfig, err)
	return fmt.Errorf("the managed cluster %s failed at the %s step: %s; fix: bring it back, or correct secret %s",
		failure.Server, failure.Step, failure.Cause, names.ExternalSecret)
}
