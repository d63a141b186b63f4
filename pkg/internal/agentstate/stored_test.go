package agentstate

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/test/stored"
)

// loadStored also checks that the state is found, and would be written the same.
func loadStored[S State[S]](t *testing.T, fixture, name string) *S {
	t.Helper()
	cm := stored.Load[corev1.ConfigMap](t, fixture)
	state, err := Decode[S](cm)
	if err != nil {
		t.Fatal(err)
	}
	if cm.Name != name || cm.Labels[names.StateLabel] != "true" {
		t.Errorf("%s is ConfigMap %s, with the labels %v", fixture, cm.Name, cm.Labels)
	}
	again, err := json.Marshal(state)
	if diff := cmp.Diff(cm.Data[key], string(again)); err != nil || diff != "" {
		t.Errorf("%s: %v %s", fixture, err, diff)
	}
	return state
}

func storedTime(minute, second int) metav1.Time {
	return metav1.Date(2026, time.December, 26, 9, minute, second, 0, time.UTC)
}

func TestStoredRegistrationStates(t *testing.T) {
	const first, second = "https://127.0.0.1:18278", "https://127.0.0.1:21279"
	denied := map[string]CoolDown{"first-hub": {Digest: "ced0b267c1d0346e", At: storedTime(17, 44), Count: 1, Reason: "denied"}}
	type summary struct {
		Phase  Phase
		Server string
		CSR    *CSR
		Memory Memory
	}
	for fixture, want := range map[string]summary{
		"v1/state-awaiting-approval": {PhaseAwaitingApproval, first, &CSR{Name: "edge1-2b712fe202", Created: storedTime(17, 0), Status: CSRPending},
			Memory{AgentName: "4zk7j", PendingServer: first}},
		"v1/state-joined": {PhaseJoined, first, nil, Memory{AgentName: "4zk7j", Secret: "first-hub", AcceptedBy: first}},
		"v1/state-failing-over": {PhaseAwaitingApproval, second, &CSR{Name: "edge1-28fe808be6", Created: storedTime(17, 44), Status: CSRPending},
			Memory{AgentName: "4zk7j", Secret: "first-hub", AcceptedBy: first, PendingServer: second, Failed: denied}},
		"v1/state-detached": {PhaseDetached, second, nil, Memory{
			AgentName: "4zk7j", Secret: "second-hub", AcceptedBy: second, DeletedUID: "4c55619e-7cbf-4e60-bc00-1740e525f30e", Failed: denied,
			Detach: &Detach{Server: second, Digests: map[string]string{"first-hub": "ced0b267c1d0346e", "second-hub": "d0cecede5b51ee33"}},
		}},
	} {
		got := loadStored[Registration](t, fixture, names.RegistrationState)
		if diff := cmp.Diff(want, summary{got.Phase, got.Server, got.PendingCSR, got.Memory}); diff != "" {
			t.Errorf("%s: %s", fixture, diff)
		}
		if hub := got.Hubs[0]; want.Memory.Failed != nil && (hub.LastError.Step != StepAcceptance || !hub.SkipUntil.Equal(new(storedTime(47, 44)))) {
			t.Errorf("%s: %s is skipped until %s, after %+v", fixture, hub.Secret, hub.SkipUntil, hub.LastError)
		}
	}
}

func TestStoredWorkState(t *testing.T) {
	got := loadStored[Work](t, "v1/state-work", names.WorkState)
	want := &Work{PendingEvictions: 2, EvictionHeld: true, Evictions: []Eviction{
		{Work: "shop", Deadline: storedTime(18, 52)}, {Work: "shop-jobs", Deadline: storedTime(18, 52)},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
