package connection

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// contactTimeout is short, because another hub may be waiting its turn.
const contactTimeout = 15 * time.Second

var (
	contactBackoff = task.Backoff{First: 500 * time.Millisecond, Max: 30 * time.Second}
	recheckBackoff = task.Backoff{First: 10 * time.Second, Max: 5 * time.Minute}
)

// bootstrap introduces the cluster to the target of a plan, and has the driver get a credential there.
type bootstrap struct {
	config   *Config
	plan     policy.Plan
	secret   *latest[hubSecret]
	progress *latest[policy.Bootstrap]
}

// bootstrapKey holds what a bootstrap must start again for.
type bootstrapKey struct {
	source, digest         string
	stored                 *auth.Credential
	onlyIfMissing, overlap bool
	// currentDigest is that of the stored credential's hub, whose repair may end the bootstrap.
	currentDigest string
}

func (b *bootstrap) key() bootstrapKey {
	p := b.plan
	key := bootstrapKey{source: p.Target.Name, digest: p.Target.Digest, stored: p.State.Credential, onlyIfMissing: p.Reason == policy.ClusterMissing, overlap: p.Overlap}
	if p.Current != nil {
		key.currentDigest = p.Current.Digest
	}
	return key
}

// firstProgress says that a hub which never answers has been failing since it was first asked.
func (b *bootstrap) firstProgress() policy.Bootstrap {
	return policy.Bootstrap{Source: b.plan.Target.Name, Digest: b.plan.Target.Digest, FailingSince: time.Now()}
}

func (b *bootstrap) failed(failure *remote.Failure) {
	b.progress.update(func(n *policy.Bootstrap) { n.Failure, n.FailingSince = failure, cmp.Or(n.FailingSince, time.Now()) })
}

func (b *bootstrap) succeeded(note func(*policy.Bootstrap)) {
	b.progress.update(func(n *policy.Bootstrap) {
		note(n)
		n.Failure, n.FailingSince = nil, time.Time{}
	})
}

func (b *bootstrap) run(ctx context.Context) {
	probes := prober{dialer: b.config.Dialer, name: b.config.Identity.Cluster, progress: b.progress}
	defer task.Start(ctx, func(ctx context.Context) { probes.repeat(ctx, b.plan.PreferredHubs) })()
	backoff := task.Backoff{First: time.Minute, Max: time.Hour}
	for ctx.Err() == nil {
		if err := b.try(ctx, probes); err != nil {
			b.failed(&remote.Failure{Step: remote.StepServer, Server: b.plan.Target.Kubeconfig.Server, Cause: err.Error()})
		}
		// After a success or a recovery, the next plan cancels this at once.
		task.Wait(ctx, backoff.Step(), nil)
	}
}

func (b *bootstrap) try(ctx context.Context, probes prober) error {
	target := b.plan.Target
	connection, err := b.config.Dialer.Dial(target.Kubeconfig, b.config.Identity.Cluster)
	if err != nil {
		return err
	}
	defer connection.Close()

	first := slices.DeleteFunc(slices.Clone(b.plan.PreferredHubs), func(p policy.Probe) bool { return !p.First })
	if len(first) > 0 {
		b.awaitAnswer(ctx, connection)
		recovered := probes.once(ctx, first)
		if recovered {
			return nil
		}
	}
	b.enroll(ctx, connection)
	if ctx.Err() != nil {
		return nil
	}

	var replaced task.Signal
	defer task.Start(ctx, func(ctx context.Context) { b.keepCluster(ctx, connection, &replaced) })()
	return b.config.Driver.Obtain(ctx, auth.Bootstrap{
		Hub: connection, Kubeconfig: target.Kubeconfig, Identity: b.config.Identity, RetryKey: target.Digest,
		Save: func(c *auth.Credential) bool { return b.save(ctx, c) },
		Observe: func(p auth.Progress) {
			if p.Err != nil {
				b.failed(connection.Classify(p.Err))
				// A request that is no object on the hub is over once it fails.
				b.progress.update(func(n *policy.Bootstrap) {
					if n.Request != nil && n.Request.CSR == nil {
						n.Request = nil
					}
				})
				return
			}
			if last := b.progress.get().Request; last != nil && last.Name != p.Request.Name {
				replaced.Fire()
			}
			b.succeeded(func(n *policy.Bootstrap) { n.Request = p.Request })
		},
	})
}

func (b *bootstrap) save(ctx context.Context, c *auth.Credential) bool {
	if b.plan.Overlap && !b.awaitAcceptance(ctx, c) {
		return false
	}
	// The secret's own event may cancel ctx before the reply to the write is read, so it has the last word.
	saved := save(ctx, b.config.Store.Save, c, b.failed) || c.Equal(b.secret.get().credential)
	if saved {
		countBootstrap(b.plan)
	}
	return saved
}

// awaitAcceptance watches with the new credential, which shows that it works, too. It is false if ctx ended first.
func (b *bootstrap) awaitAcceptance(ctx context.Context, c *auth.Credential) bool {
	connection, err := b.config.Dialer.Dial(c.Kubeconfig, b.config.Identity.Cluster)
	if err != nil {
		b.failed(remote.Classify(c.Kubeconfig, err))
		return false
	}
	defer connection.Close()
	var changed task.Signal
	view := connection.WatchCluster(changed.Fire, func(types.UID) {})
	defer task.Start(ctx, view.Run)()
	for ctx.Err() == nil {
		woken := changed.Next()
		cluster, _ := view.Get("", b.config.Identity.Cluster)
		switch status := view.Status(); {
		case policy.WatchedAcceptance(status, cluster) == policy.Accepted:
			return true
		case status.Err != nil && !apierrors.IsForbidden(status.Err):
			b.failed(connection.Classify(status.Err))
		default:
			b.succeeded(func(n *policy.Bootstrap) { n.Issued = true })
		}
		task.Wait(ctx, task.Forever, woken)
	}
	return false
}

// retry calls try until it succeeds, or ctx is done.
func (b *bootstrap) retry(ctx context.Context, connection hub.Connection, try func(context.Context) error) {
	task.Retry(ctx, contactBackoff, try, func(err error) {
		failure := connection.Classify(err)
		if failure.Step != remote.StepPermission {
			// A new connection may reach another replica of the API server.
			connection.Reconnect()
		}
		b.failed(failure)
	})
}

// awaitAnswer creates nothing on the hub.
func (b *bootstrap) awaitAnswer(ctx context.Context, connection hub.Connection) {
	b.retry(ctx, connection, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, contactTimeout)
		defer cancel()
		if _, err := connection.Lookup(ctx); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		b.succeeded(func(*policy.Bootstrap) {})
		return nil
	})
}

// enroll returns once the ManagedCluster exists, and the plan allows going on.
func (b *bootstrap) enroll(ctx context.Context, connection hub.Connection) {
	for recheck := recheckBackoff; ctx.Err() == nil; task.Wait(ctx, recheck.Step(), nil) {
		var done bool
		b.retry(ctx, connection, func(ctx context.Context) error {
			acceptance, created, err := b.ensureCluster(ctx, connection)
			if err == nil {
				done = b.plan.Enrolled(created)
				b.succeeded(func(n *policy.Bootstrap) { n.Acceptance = acceptance })
			}
			return err
		})
		if done {
			return
		}
	}
}

// keepCluster polls, as a bootstrap credential may not watch the ManagedCluster. What took away a
// request may have taken that too, so a replaced request starts the back-off again.
func (b *bootstrap) keepCluster(ctx context.Context, connection hub.Connection, replaced *task.Signal) {
	var repeats logging.Repeats
	for recheck, woken := recheckBackoff, replaced.Next(); task.Wait(ctx, recheck.Step(), woken); {
		select {
		case <-woken:
			recheck, woken = recheckBackoff, replaced.Next()
		default:
		}
		// Whether the hub is failing is for the driver to say, which learns of a recovery sooner.
		acceptance, _, err := b.ensureCluster(ctx, connection)
		if err == nil {
			b.progress.update(func(n *policy.Bootstrap) { n.Acceptance = acceptance })
		} else if ctx.Err() == nil {
			repeats.Error(ctx, "", connection.Classify(err), "Cannot check the ManagedCluster")
		}
	}
}

func (b *bootstrap) ensureCluster(ctx context.Context, connection hub.Connection) (_ policy.Acceptance, created bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, contactTimeout)
	defer cancel()
	name := b.config.Identity.Cluster
	cluster, created, err := connection.Ensure(ctx, b.config.Status.Own.Object(name))
	switch {
	case err != nil:
		return policy.Unknown, false, err
	case cluster.DeletionTimestamp != nil:
		return policy.Deleting, false, &remote.Failure{
			Step: remote.StepServer, Server: b.plan.Target.Kubeconfig.Server,
			Cause: fmt.Sprintf("ManagedCluster %s is still being deleted", name),
			Fix:   "wait, or see what holds it: kubectl describe managedcluster " + name,
		}
	case created:
		klog.FromContext(ctx).Info("Created the ManagedCluster", "cluster", name)
	}
	return policy.AcceptanceOf(cluster), created, nil
}
