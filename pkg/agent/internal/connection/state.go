package connection

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/registration/status"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

// localBackoff paces the retries of a write to the cluster that the agent runs on.
var localBackoff = task.Backoff{First: 200 * time.Millisecond, Max: 10 * time.Second}

// stateStore keeps the agent's state in its ConfigMap. It writes apart from the supervisor's loop,
// which must go on while the local API server is away.
type stateStore struct {
	configMaps typed.ConfigMaps
	holder     string
	problems   *status.Problems
	latest     atomic.Pointer[agentstate.Registration]
	changed    task.Signal
	repeats    logging.Repeats
}

// load reads the last process's state. One that cannot be decoded is as good as none.
func (s *stateStore) load(ctx context.Context) (state agentstate.Registration) {
	s.retry(ctx, func(ctx context.Context) error {
		stored, err := s.configMaps.Get(ctx, names.RegistrationState, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		if decoded, err := agentstate.Decode[agentstate.Registration](stored); err != nil {
			klog.FromContext(ctx).Error(err, "Ignoring the stored state")
		} else {
			state = *decoded
		}
		return nil
	})
	return state
}

// settleIdentity takes each name from the flags, else the hub secret, else the state, else at random.
func (s *stateStore) settleIdentity(ctx context.Context, state *agentstate.Registration, flags, secret auth.Identity) auth.Identity {
	given := auth.Identity{Cluster: cmp.Or(flags.Cluster, secret.Cluster), Agent: cmp.Or(flags.Agent, secret.Agent)}
	cluster := cmp.Or(given.Cluster, state.ClusterName, string(uuid.NewUUID()))
	if state.ClusterName != cluster {
		*state = agentstate.Registration{ClusterName: cluster}
	}
	agent := cmp.Or(given.Agent, state.Memory.AgentName, utilrand.String(5))
	known := given.Cluster != "" && given.Agent != "" || state.Memory.AgentName == agent
	state.Memory.AgentName = agent
	if !known {
		// A random name is in the first request, so the next process must be able to find it before that is made.
		if state.Phase == "" {
			state.Phase, state.Since = agentstate.PhaseBootstrapping, metav1.Now()
		}
		s.retry(ctx, func(ctx context.Context) error { return s.save(ctx, state) })
	}
	return auth.Identity{Cluster: cluster, Agent: agent}
}

func (s *stateStore) save(ctx context.Context, state *agentstate.Registration) error {
	return agentstate.Save(ctx, s.configMaps, names.RegistrationState, s.holder, state)
}

func (s *stateStore) retry(ctx context.Context, try func(context.Context) error) {
	task.Retry(ctx, localBackoff, try, func(err error) {
		s.repeats.Error(ctx, "", err, "Cannot access the agent's state", "configMap", names.RegistrationState)
	})
}

// report has the state saved, and logs a change of it.
func (s *stateStore) report(ctx context.Context, last, next agentstate.Registration) {
	s.problems.Set("connection", next.Problems)
	previous := s.latest.Swap(&next)
	if !equality.Semantic.DeepEqual(previous, &next) {
		s.changed.Fire()
	}
	if next.Phase != last.Phase || next.Message != last.Message || next.Server != last.Server {
		klog.FromContext(ctx).Info("Registration changed", "phase", next.Phase, "server", next.Server, "message", next.Message)
	}
}

func (s *stateStore) run(ctx context.Context) {
	// The watch is there to put back a ConfigMap that someone deleted, and to hear what the others have to tell the hub.
	stored := watch.NewCache(watch.Select(s.configMaps, watch.Selector{Labels: names.StateLabel}), agentstate.ProblemsIn, watch.Options[[]agentstate.Problem]{
		Refused: watch.Patiently, OnEvent: func(e watch.Event[[]agentstate.Problem]) {
			if e.Key.Name == names.RegistrationState {
				s.changed.Fire()
			} else if e.Deleted {
				s.problems.Set(e.Key.Name, nil)
			} else {
				s.problems.Set(e.Key.Name, e.New)
			}
		},
	})
	defer task.Start(ctx, stored.Run)()
	task.Reconcile(ctx, &s.changed, "Cannot save the agent's state", func(ctx context.Context) (time.Duration, error) {
		state := s.latest.Load()
		if state == nil {
			return task.Forever, nil
		}
		return task.Forever, task.Bounded(ctx, func(ctx context.Context) error { return s.save(ctx, state) })
	})
}
