// Package connection keeps the agent connected to one hub at a time, and publishes which that is.
// Its supervisor gathers facts, asks the policy package for a plan, starts and stops goroutines to
// match, and reports. The process never has to exit.
package connection

import (
	"context"
	"math/rand/v2"
	"time"

	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

// supervisor belongs to the goroutine of Run. What it starts gets no pointer to it.
type supervisor struct {
	config  *Config
	jitter  float64
	changed task.Signal

	inputs    *inputs
	session   *session
	bootstrap worker[bootstrapKey, policy.Bootstrap]
	settings  worker[policy.SettingsCheck, *remote.Failure]
	// failingWatches are those of all that it starts.
	failingWatches latest[string]
}

// Run supervises until ctx is done, and returns once all its goroutines have.
func Run(ctx context.Context, config Config) error {
	s := &supervisor{config: &config, jitter: rand.Float64()}
	s.bootstrap.progress.changed, s.settings.progress.changed = s.changed.Fire, s.changed.Fire
	s.failingWatches.changed = s.changed.Fire
	ctx = watch.WithFailures(ctx, s.failingWatches.set)
	s.inputs = newInputs(&config, s.changed.Fire)
	store := &stateStore{configMaps: config.ConfigMaps, holder: config.Holder, problems: config.Status.Problems}
	defer task.Start(ctx, s.inputs.run, store.run)()

	stored := store.load(ctx)
	s.inputs.await(ctx, &s.changed)
	if ctx.Err() != nil {
		return nil
	}
	config.Identity = store.settleIdentity(ctx, &stored, config.Identity, s.inputs.secret.get().identity)
	state := policy.State{Memory: stored.Memory, Report: stored}

	initCounters()
	defer resetGauges()
	defer s.endSession()
	defer s.settings.stop()
	defer s.bootstrap.stop()
	for ctx.Err() == nil {
		woken := s.changed.Next()
		facts := s.gather()
		plan := policy.Decide(state, facts)
		if err := s.act(ctx, plan); err != nil {
			return err
		}
		store.report(ctx, state.Report, plan.State.Report)
		setGauges(facts.Sources, plan)

		state = plan.State
		wait := task.Forever
		if !plan.Deadline.IsZero() {
			wait = time.Until(plan.Deadline)
		}
		task.Wait(ctx, wait, woken)
	}
	return nil
}

// gather only reads.
func (s *supervisor) gather() policy.Facts {
	f := policy.Facts{
		Now: time.Now(), Jitter: s.jitter, Identity: s.config.Identity, Login: s.config.Login, Timeout: s.config.HubTimeout,
		Secret: s.inputs.secret.get().credential, Bootstrap: s.bootstrap.progress.get(), SettingsFailure: s.settings.progress.get(),
		FailingWatches: s.failingWatches.get(),
	}
	for _, bootstrap := range s.inputs.sources {
		f.Sources = append(f.Sources, *bootstrap.Snapshot())
	}
	if s.session != nil {
		f.Session = s.session.monitor.facts()
	}
	return f
}

// act stops before it starts, so that two hubs are never served at once.
func (s *supervisor) act(ctx context.Context, p policy.Plan) (err error) {
	if p.SettingsCheck == nil {
		s.settings.stop()
	}
	if p.Reason == "" || p.NewBootstrap {
		s.bootstrap.stop()
	}
	if !p.Serve || p.NewSession {
		s.endSession()
	}

	if p.Serve && s.session == nil {
		if s.session, err = startSession(ctx, s.config, p.State.Credential, s.changed.Fire); err != nil {
			return err
		}
	}
	if p.Serve {
		if err := s.session.follow(ctx, p); err != nil {
			return err
		}
	}
	if p.SettingsCheck != nil {
		config, progress := s.config, &s.settings.progress
		s.settings.ensure(ctx, *p.SettingsCheck, nil, func(ctx context.Context) { checkSettings(ctx, config, *p.SettingsCheck, p.Current, progress.set) })
	}
	if p.Reason != "" {
		b := &bootstrap{config: s.config, plan: p, secret: &s.inputs.secret, progress: &s.bootstrap.progress}
		s.bootstrap.ensure(ctx, b.key(), b.firstProgress(), b.run)
	}
	return nil
}

func (s *supervisor) endSession() {
	if s.session != nil {
		s.session.stop()
		s.session = nil
	}
}
