package status

import (
	"errors"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/operator/internal/kube"
)

func TestConditions(t *testing.T) {
	ref := kube.Ref{Kind: kube.Deployment, Namespace: "ns", Name: "agent"}
	deployment := func(wanted, available int32, conditions ...appsv1.DeploymentCondition) Deployment {
		return Deployment{Ref: ref, Live: &appsv1.Deployment{
			Spec:   appsv1.DeploymentSpec{Replicas: &wanted, Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "a"}}},
			Status: appsv1.DeploymentStatus{AvailableReplicas: available, Conditions: conditions},
		}}
	}
	refused := appsv1.DeploymentCondition{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota"}
	noon := metav1.NewTime(time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC))
	const degraded = "WorkDesiredDegraded"

	for name, tc := range map[string]struct {
		got          metav1.Condition
		good         bool
		reason, text string
	}{
		"one pod of three":        {Available([]Deployment{deployment(3, 1)}), true, "KlusterletAvailable", "ns/agent"},
		"one agent without a pod": {Available([]Deployment{deployment(1, 1), deployment(1, 0)}), false, "NoAvailablePods", "describe pods -l app=a"},
		"a failed read":           {Available([]Deployment{{Ref: ref, Err: errors.New("timeout")}}), false, "GetDeploymentFailed", "timeout"},
		"no Deployment":           {DesiredDegraded(degraded, Deployment{Ref: ref}), false, "GetDeploymentFailed", "does not exist"},
		"no pods wanted":          {DesiredDegraded(degraded, deployment(0, 0)), true, "DeploymentsFunctional", ""},
		"pods that are refused":   {DesiredDegraded(degraded, deployment(3, 1, refused)), false, "UnavailablePods", "lacks 2 of its pods; exceeded quota"},
		"joined": {
			Registration(&agentstate.Registration{Phase: agentstate.PhaseJoined, CertificateExpiry: &noon}),
			true, "Joined", "valid until 2026-01-01T12:00:00Z",
		},
		"a failed hub": {
			Registration(&agentstate.Registration{Phase: agentstate.PhaseBootstrapping, Hubs: []agentstate.Hub{{
				Secret: "b", Server: "https://b.test", LastError: &agentstate.Failure{Step: "DNS", Message: "no such host", Fix: "add an alias", Since: noon},
			}}}),
			false, "Bootstrapping", "Secret b (https://b.test) has failed at the DNS step since 2026-01-01T12:00:00Z: no such host; fix: add an alias",
		},
		"a phase that is no reason": {Registration(&agentstate.Registration{Phase: "not yet"}), false, "Unknown", ""},
		"no eviction":               {Eviction(&agentstate.Work{}), true, "NoEvictionPending", ""},
		"an eviction": {
			Eviction(&agentstate.Work{PendingEvictions: 7, Evictions: []agentstate.Eviction{{Work: "web", Deadline: noon}}}),
			false, "EvictionScheduled", "web at 2026-01-01T12:00:00Z",
		},
		"a held eviction": {Eviction(&agentstate.Work{PendingEvictions: 7, EvictionHeld: true}), false, "EvictionHeld", "7 of the works"},
	} {
		t.Run(name, func(t *testing.T) {
			if Good(tc.got) != tc.good || tc.got.Reason != tc.reason || !strings.Contains(tc.got.Message, tc.text) {
				t.Errorf("got %+v, want good=%t, reason %s and %q", tc.got, tc.good, tc.reason, tc.text)
			}
		})
	}
}
