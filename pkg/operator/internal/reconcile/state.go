package reconcile

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/hosted"
	"example.com/klusterlet/pkg/operator/internal/revision"
	"example.com/klusterlet/pkg/operator/internal/route"
	"example.com/klusterlet/pkg/operator/internal/ssar"
)

// state is what is kept of one Klusterlet between its passes. Those never overlap, so it has no lock.
type state struct {
	name string
	// term outlives a pass, for the watches and checks that a pass starts.
	term  context.Context
	local *cluster.Cluster
	// managedBase has the limits and the fence for a managed cluster.
	managedBase *rest.Config
	resync      time.Duration
	enqueue     func()

	// started is when the term began, or the clock was last set.
	started time.Time
	// record is nil until it has been read.
	record           *revision.Record
	routes           ssar.Routes
	connection       *hosted.Connection
	checker          *ssar.Checker
	reserve          ssar.Reserve
	bootstrapWatches []cluster.Selection
	// goneSince is when the pod of each lease holder was found to be gone.
	goneSince map[string]time.Time
	// stoppingSince is when this term first waited for a deleted Klusterlet's pods. The deletionTimestamp
	// is by another clock, and may be from long before an operator was there to stop them.
	stoppingSince    time.Time
	apiPort          int32
	counted, refused count
	repeats          logging.Repeats
}

// lookingSince returns since when stored times can be compared with the clock. A site's may be set at any time after it boots.
func (s *state) lookingSince() time.Time {
	now := time.Now()
	if step := now.Round(0).Sub(s.started) - now.Sub(s.started); step.Abs() > 5*time.Second {
		s.started = now
	}
	return s.started
}

// connect keeps the connection to a hosted Klusterlet's cluster, unless it was made in another way.
func (s *state) connect(kubeconfig *remote.Kubeconfig, r route.Route) (err error) {
	if s.connection == nil || !s.connection.Is(kubeconfig, r) {
		s.disconnect()
		s.connection, err = hosted.Connect(s.term, s.name, kubeconfig, r, s.managedBase, s.resync, s.enqueue)
	}
	return err
}

func (s *state) disconnect() {
	if s.connection != nil {
		s.connection.Close()
		s.connection = nil
	}
}

// checkHub returns nil while the result is being found out. A new target is checked at once.
func (s *state) checkHub(target ssar.Target) []metav1.Condition {
	if s.checker == nil || !s.checker.Is(target) {
		s.stopChecking()
		s.checker = ssar.Start(s.term, target, s.enqueue)
	}
	return s.checker.Conditions()
}

func (s *state) stopChecking() {
	if s.checker != nil {
		s.checker.Stop()
		s.checker = nil
	}
}

// watchBootstrapSecrets replaces the watches on the bootstrap secrets that have other names than the usual.
func (s *state) watchBootstrapSecrets(wanted []cluster.Selection) {
	s.local.Unwatch(slices.DeleteFunc(s.bootstrapWatches, func(old cluster.Selection) bool { return slices.Contains(wanted, old) })...)
	s.local.Watch(s.term, wanted...)
	s.bootstrapWatches = wanted
}

// release ends what runs for a Klusterlet that is gone.
func (s *state) release() {
	s.stopChecking()
	s.disconnect()
	s.watchBootstrapSecrets(nil)
	s.routes.Check(s.term, ssar.Target{}, nil, false)
	s.counted.set(metrics().klusterlets, "")
	s.refused.set(metrics().refused, "")
}
