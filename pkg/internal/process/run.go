// Package process is what every in-cluster command shares: flags, logging, the HTTPS port and the election.
package process

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"runtime"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/serving"
	"example.com/klusterlet/pkg/internal/version"
)

var (
	buildInfo = serving.Metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "klusterlet_build_info", Help: "Always 1. The label holds the version.",
	}, []string{"version"})
	leading = serving.Metrics.NewGauge(prometheus.GaugeOpts{
		Name: "klusterlet_leader", Help: "1 while this process is the leader, else 0.",
	})
)

// Component describes a command to Run.
type Component struct {
	// Name starts the user agent, and so is the default field manager.
	Name  string
	Lease string
	// DefaultNamespace is for a process that is given none and runs outside a pod.
	DefaultNamespace string
	// Prepare, if set, runs once before serving and election, and may change the options.
	// Probes fail until it returns, so it must bound its requests.
	Prepare func(ctx context.Context, cfg *rest.Config, namespace string, o *Options) error
}

// Term is what a leader works with.
type Term struct {
	// Config is for the cluster that the pod runs on. It is fenced, and has the QPS and burst.
	Config    *rest.Config
	Namespace string
	// Holder is this process's holderIdentity in the lease. It is empty without an election.
	Holder string
	// Fence must wrap every other rest.Config. It refuses writes once the lease is in doubt.
	Fence transport.WrapperFunc
	// FilesChanged signals that a --terminate-on-files file has changed since the term began.
	FilesChanged <-chan struct{}
}

// Run calls lead each time that this process becomes the leader. It cancels lead's context when
// leadership ends or ctx is done, and waits for lead before it releases the lease. It returns nil
// once ctx is done, and lead's result if that returns unasked.
func (o *Options) Run(ctx context.Context, c Component, lead func(context.Context, Term) error) error {
	err := o.run(ctx, c, lead)
	if ctx.Err() != nil {
		if err != nil {
			klog.FromContext(ctx).Info("Stopped", "reason", err)
		}
		return nil
	}
	return err
}

func (o *Options) run(ctx context.Context, c Component, lead func(context.Context, Term) error) error {
	if err := o.validate(); err != nil {
		return err
	}
	config, namespace, err := o.Cluster()
	if err != nil {
		return err
	}
	namespace = cmp.Or(namespace, c.DefaultNamespace)
	config.UserAgent = userAgent(c.Name)
	if c.Prepare != nil {
		if err := c.Prepare(ctx, rest.CopyConfig(config), namespace, o); err != nil {
			return err
		}
		if err := o.validate(); err != nil {
			return err
		}
	}

	buildInfo.WithLabelValues(version.Version).Set(1)
	profiling, _ := strconv.ParseBool(os.Getenv(names.EnvProfiling)) // anything else is off
	server, err := serving.Listen(ctx, serving.Options{
		Listen: o.listenAddress(), TLSMinVersion: o.TLSMinVersion, TLSCipherSuites: o.TLSCipherSuites, TLSGroups: o.TLSGroups, Profiling: profiling,
	})
	if err != nil {
		return err
	}
	klog.FromContext(ctx).Info("Starting", "component", c.Name, "version", version.Version, "namespace", namespace, "listen", server.Address())

	term := func(ctx context.Context, holder string, fence transport.WrapperFunc) error {
		leading.Set(1)
		defer leading.Set(0)
		fenced := rest.CopyConfig(config)
		fenced.Wrap(fence)
		return lead(ctx, Term{Config: fenced, Namespace: namespace, Holder: holder, Fence: fence, FilesChanged: watchFiles(ctx, o.WatchedFiles, filePollPeriod)})
	}

	group, ctx := errgroup.WithContext(ctx)
	// Probes are answered until the controllers have stopped.
	serve, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	group.Go(func() error { return server.Serve(serve) })
	group.Go(func() error {
		defer stopServing()
		if !o.Election.Enabled() {
			return term(ctx, "", func(rt http.RoundTripper) http.RoundTripper { return rt })
		}
		return leader.Run(ctx, config, types.NamespacedName{Namespace: namespace, Name: c.Lease}, o.Election.Timings, term)
	})
	return group.Wait()
}

// userAgent names the pod, since all replicas share one identity in a hub's audit log.
func userAgent(component string) string {
	agent := component + "/" + version.Version + " (" + runtime.GOOS + "/" + runtime.GOARCH + ")"
	if pod := os.Getenv(names.EnvPodName); pod != "" {
		agent += " pod/" + pod
	}
	return agent
}
