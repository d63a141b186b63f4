package remote

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
)

const (
	// checkTimeout bounds a whole Check. A caller's earlier deadline wins.
	checkTimeout = 10 * time.Second
	// parallelReviews keeps a check short on a slow link without being a burst for the hub.
	parallelReviews = 6
)

// BootstrapAccess is what a bootstrap credential must be allowed.
func BootstrapAccess() []authorizationv1.ResourceAttributes {
	return slices.Concat(
		withVerbs(authorizationv1.ResourceAttributes{Group: "cluster.open-cluster-management.io", Resource: "managedclusters"}, "create", "get"),
		withVerbs(authorizationv1.ResourceAttributes{Group: "certificates.k8s.io", Resource: "certificatesigningrequests"}, "create", "get", "list", "watch"),
	)
}

// AgentAccess is what a hub allows the agents of a cluster that it has accepted.
func AgentAccess(cluster string) []authorizationv1.ResourceAttributes {
	type on = authorizationv1.ResourceAttributes
	const clusters, works = "cluster.open-cluster-management.io", "work.open-cluster-management.io"
	return slices.Concat(
		withVerbs(on{Group: "certificates.k8s.io", Resource: "certificatesigningrequests"}, "get", "list", "watch"),
		withVerbs(on{Group: clusters, Resource: "managedclusters", Name: cluster}, "get", "list", "watch", "update"),
		withVerbs(on{Group: clusters, Resource: "managedclusters", Subresource: "status", Name: cluster}, "patch", "update"),
		withVerbs(on{Group: "register.open-cluster-management.io", Resource: "managedclusters", Subresource: "clientcertificates"}, "renew"),
		withVerbs(on{Group: "coordination.k8s.io", Resource: "leases", Name: names.HeartbeatLease, Namespace: cluster}, "get", "update"),
		withVerbs(on{Resource: "events", Namespace: cluster}, "create", "update", "patch"),
		withVerbs(on{Group: "events.k8s.io", Resource: "events", Namespace: cluster}, "create", "update", "patch"),
		withVerbs(on{Group: works, Resource: "manifestworks", Namespace: cluster}, "get", "list", "watch", "update"),
		withVerbs(on{Group: works, Resource: "manifestworks", Subresource: "status", Namespace: cluster}, "patch", "update"),
	)
}

func withVerbs(resource authorizationv1.ResourceAttributes, verbs ...string) []authorizationv1.ResourceAttributes {
	access := make([]authorizationv1.ResourceAttributes, len(verbs))
	for i, verb := range verbs {
		resource.Verb = verb
		access[i] = resource
	}
	return access
}

// CheckBootstrap is Check for BootstrapAccess. A gRPC server authorizes each call for one cluster, and
// denies a cluster's certificate under any other name, so clusterName is empty only if it is not known yet.
func CheckBootstrap(ctx context.Context, k *Kubeconfig, o DialOptions, clusterName string) *Failure {
	access := BootstrapAccess()
	if k.API != nil {
		for i := range access {
			// The server's access reviews have the cluster name as their namespace.
			access[i].Namespace = clusterName
		}
	}
	return Check(ctx, k, o, access)
}

// Check connects and asks the server whether the credential is allowed all of access. It returns
// nil if so, else the first thing that failed. It takes 10 s at most and leaves no connection open.
func Check(ctx context.Context, k *Kubeconfig, o DialOptions, access []authorizationv1.ResourceAttributes) *Failure {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if k.API != nil {
		return checkGRPC(ctx, k, o, access)
	}
	cfg, err := k.RESTConfig(o)
	if err != nil {
		return Classify(k, err)
	}
	dialer := connrotation.NewDialer(cfg.Dial)
	defer dialer.CloseAll()
	cfg.Dial, cfg.QPS, cfg.UserAgent = dialer.DialContext, -1, rest.DefaultKubernetesUserAgent()
	transport, err := rest.TransportFor(cfg)
	if err != nil {
		return k.failure(StepKubeconfig, "the kubeconfig's certificates cannot be used: "+err.Error(), fixExport)
	}
	// This also ends a dial that has outlived its request.
	defer utilnet.CloseIdleConnectionsFor(transport)
	client, err := typed.NewForConfigAndClient(cfg, &http.Client{
		Transport: transport,
		// A redirect would take the token along, to a login page for example.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	if err != nil {
		return Classify(k, err)
	}

	failures := make([]*Failure, len(access))
	var reviews errgroup.Group
	reviews.SetLimit(parallelReviews)
	for i := range access {
		reviews.Go(func() error {
			return task.Recover(ctx, func() error {
				failures[i] = k.review(ctx, client, access[i])
				return nil
			})
		})
		// The first goes alone: it opens the connection that the others share, and most faults end it.
		if i > 0 {
			continue
		}
		if err := reviews.Wait(); err != nil || failures[0] != nil {
			break
		}
	}
	if err := reviews.Wait(); err != nil {
		// A bug is no verdict on the hub. It goes on in the caller's goroutine, where it can be recovered.
		panic(err)
	}
	if i := slices.IndexFunc(failures, func(f *Failure) bool { return f != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}

func (k *Kubeconfig) review(ctx context.Context, client *typed.Client, a authorizationv1.ResourceAttributes) *Failure {
	answer, err := client.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &a},
	}, metav1.CreateOptions{})
	if err != nil {
		return Classify(k, err)
	}
	if answer.Status.Allowed {
		return nil
	}
	what := a.Resource
	if a.Group != "" {
		what += "." + a.Group
	}
	if a.Subresource != "" {
		what += "/" + a.Subresource
	}
	if a.Name != "" {
		what += " named " + a.Name
	}
	if a.Namespace != "" {
		what += " in namespace " + a.Namespace
	}
	return k.failure(StepPermission, fmt.Sprintf("403 Forbidden: the credential may not %s %s", a.Verb, what), k.permissionFix())
}
