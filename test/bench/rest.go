package main

import (
	"context"
	"errors"
	"log"
	"strings"
	"time"

	"example.com/klusterlet/test/harness"
)

// restTargets are the targets for one rest. Zero is none.
type restTargets struct{ cpu, managed, hub, agentMemory, operatorMemory float64 }

func (s *subject) idle(ctx context.Context) error {
	return s.atRest(ctx, "idle", restTargets{cpu: 0.5, agentMemory: 0.55, operatorMemory: 0.55})
}

// atRest watches both processes do nothing.
func (s *subject) atRest(ctx context.Context, state string, targets restTargets) error {
	time.Sleep(s.settle)
	agent, agentErr := s.process(ctx, agentRole)
	operator, operatorErr := s.process(ctx, operatorRole)
	errs := []error{agentErr, operatorErr}
	cpu := func() time.Duration {
		a, agentErr := agent.cpu()
		o, operatorErr := operator.cpu()
		errs = append(errs, agentErr, operatorErr)
		return a + o
	}
	before, managedMark, hubMark := cpu(), s.lab.Managed.MarkAudit(), s.hub.MarkAudit()
	time.Sleep(s.rest)
	used := cpu() - before
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.record("CPU of both processes, "+state+", ms/min", used.Seconds()*1000/s.rest.Minutes(), targets.cpu)
	return errors.Join(
		s.recordRequests("Requests to the managed cluster, "+state, targets.managed, s.lab.Managed, managedMark),
		s.recordRequests("Requests to the hub, "+state, targets.hub, s.hub.Cluster, hubMark),
		s.recordMemory(ctx, agentRole, "Agent's resident memory, "+state, targets.agentMemory),
		s.recordMemory(ctx, operatorRole, "Operator's resident memory, "+state, targets.operatorMemory),
	)
}

func (s *subject) recordRequests(name string, target float64, cluster *harness.Cluster, since harness.AuditMark) error {
	requests, err := cluster.Requests(since, func(r harness.Request) bool { return strings.Contains(r.User.Username, "open-cluster-management") })
	if err != nil {
		return err
	}
	s.record(name+", /min", float64(len(requests))/s.rest.Minutes(), target)
	kinds := map[string]int{}
	for _, r := range requests {
		kind := r.ObjectRef.Resource
		if kind == "" {
			kind, _, _ = strings.Cut(r.RequestURI, "?")
		}
		kinds[r.Verb+" "+kind]++
	}
	log.Printf("    in all: %v", kinds)
	return nil
}

func (s *subject) recordMemory(ctx context.Context, r role, name string, target float64) error {
	p, err := s.process(ctx, r)
	if err != nil {
		return err
	}
	resident, residentErr := p.memory("VmRSS")
	anonymous, anonymousErr := p.memory("RssAnon")
	peak, peakErr := p.memory("VmHWM")
	if err := errors.Join(residentErr, anonymousErr, peakErr); err != nil {
		return err
	}
	s.record(name+", MiB", resident, target)
	log.Printf("    %s anonymous, %s at the peak", round(anonymous), round(peak))
	return nil
}
