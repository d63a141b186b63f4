package facts

import (
	"errors"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestStateCountsOnlyWhileItsWriterLeads(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	held := func(holder string, age time.Duration) Workload {
		return Workload{Lease: Read[*coordinationv1.Lease]{Value: &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &holder, RenewTime: new(metav1.NewMicroTime(now.Add(-age))), LeaseDurationSeconds: new(int32(137)),
		}}}}
	}
	const reference = "pod-2_0b0c5c2e-6f0e-4d0e-9d53-3f1f0f7f8a11"
	unreadable := Workload{Lease: Read[*coordinationv1.Lease]{Err: errors.New("forbidden")}}
	unelected := Workload{Deployment: Read[*appsv1.Deployment]{Value: &appsv1.Deployment{}}}
	unelected.Deployment.Value.Spec.Template.Spec.Containers = []corev1.Container{{Args: []string{"--leader-elect=false"}}}

	for name, tc := range map[string]struct {
		writer string
		agent  Workload
		// shown is the reason of the condition that shows the state.
		shown string
		want  bool
	}{
		"its writer leads":                {writer: "pod-1_a", agent: held("pod-1_a", time.Minute), want: true},
		"its writer's lease has run out":  {writer: "pod-1_a", agent: held("pod-1_a", 3*time.Minute)},
		"another pod leads":               {writer: "pod-1_a", agent: held("pod-2_b", 0)},
		"the lease was released":          {writer: "pod-1_a", agent: held("", 0)},
		"there is no lease":               {writer: "pod-1_a"},
		"the reference leads":             {writer: "pod-1_a", agent: held(reference, 0)},
		"the first release leads":         {agent: held("pod-1_a", 0), want: true},
		"the first release is dead":       {agent: held("pod-1_a", time.Hour)},
		"the first release was replaced":  {agent: held(reference, 0)},
		"there is no election":            {agent: unelected, want: true},
		"the election was turned off":     {writer: "pod-1_a", agent: unelected},
		"only the operator sees a leader": {writer: "pod-1_a", agent: unreadable, shown: "Joined", want: true},
		"the operator sees no leader":     {writer: "pod-1_a", agent: unreadable, shown: "NoLeader"},
	} {
		if got := counts(tc.writer, &tc.agent, &metav1.Condition{Reason: tc.shown}, now); got != tc.want {
			t.Errorf("%s: counts is %t", name, got)
		}
	}
}
