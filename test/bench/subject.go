package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/podlab"
)

const (
	waitLimit = time.Hour
	finePoll  = 5 * time.Millisecond
	poll      = 50 * time.Millisecond
)

type windows struct{ rest, settle time.Duration }

type installer func(ctx context.Context, clusterName string, bootstrap []byte, args ...string) error

// subject is one implementation under measurement.
type subject struct {
	title string
	// name is its cluster's.
	name    string
	lab     *podlab.Lab
	install installer
	windows
	// hub is the one that it has joined, and spare the other.
	hub, spare *harness.Hub
	figures    []figure
}

func newSubject(lab *podlab.Lab, title string, install installer, w windows) *subject {
	return &subject{title: title, name: title, lab: lab, install: install, windows: w, hub: lab.Hubs[0], spare: lab.Hubs[1]}
}

func (s *subject) measure(ctx context.Context, steps []step) error {
	for _, step := range append([]step{{"join", (*subject).firstJoin}}, steps...) {
		if err := step.run(s, ctx); err != nil {
			log.Print(s.lab.Report(ctx))
			return errors.Join(fmt.Errorf("%s, step %s: %w", s.title, step.name, err), s.lab.Reset(ctx))
		}
	}
	return s.lab.Reset(ctx)
}

func (s *subject) recordMedian(name string, times []time.Duration, target float64) {
	slices.Sort(times)
	s.record(fmt.Sprintf("%s, median of %d, s", name, len(times)), times[len(times)/2].Seconds(), target)
	log.Printf("    from %s to %s", round(times[0].Seconds()), round(times[len(times)-1].Seconds()))
}

func (s *subject) record(name string, value, target float64) {
	log.Printf("%s: %s: %s", s.title, name, round(value))
	s.figures = append(s.figures, figure{name: name, value: value, target: target})
}

// timeUntil records the seconds from start until check passes.
func (s *subject) timeUntil(ctx context.Context, name string, target float64, start time.Time, every time.Duration, check func(context.Context) error) error {
	if err := until(ctx, every, check); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	s.record(name+", s", time.Since(start).Seconds(), target)
	return nil
}

func until(ctx context.Context, every time.Duration, check func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, every, waitLimit, true, func(ctx context.Context) (bool, error) {
		last = check(ctx)
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(err, last)
	}
	return nil
}

func mergePatch(text string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(text))
}

func klusterlet() *operatorv1.Klusterlet {
	return &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: "klusterlet"}}
}

// role is where to find the pod of the agent or the operator. Its Deployment is named like its app label.
type role struct{ namespace, app string }

var (
	agentRole    = role{harness.AgentNamespace, "klusterlet-agent"}
	operatorRole = role{harness.OperatorNamespace, "klusterlet"}
)

// pod waits until the role has no rollout under way, and returns its one pod.
func (s *subject) pod(ctx context.Context, r role) (pod *corev1.Pod, err error) {
	err = until(ctx, poll, func(ctx context.Context) error {
		var deployment appsv1.Deployment
		pods, err := s.lab.Pods(ctx, r.namespace, r.app)
		if err := errors.Join(err, s.lab.Managed.Client.Get(ctx, harness.Key(r.namespace, r.app), &deployment)); err != nil {
			return err
		}
		status := deployment.Status
		if len(pods) != 1 || status.ObservedGeneration != deployment.Generation || status.Replicas != 1 || status.UpdatedReplicas != 1 || status.ReadyReplicas != 1 {
			return fmt.Errorf("%s has %d running pods and the status %+v", r.app, len(pods), status)
		}
		pod = &pods[0]
		return nil
	})
	return pod, err
}

func (s *subject) process(ctx context.Context, r role) (process, error) {
	pod, err := s.pod(ctx, r)
	if err != nil {
		return 0, err
	}
	pid, err := s.lab.Node.PID(pod)
	return process(pid), err
}
