package workstate

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/internal/agentstate"
)

func TestNoteLeader(t *testing.T) {
	seen := time.Now()
	for _, c := range []struct {
		name        string
		deployment  types.UID
		revision    int
		created     time.Duration
		interrupted bool
	}{
		{"another pod of the same revision", "a", 3, time.Hour, false},
		{"the next revision", "a", 4, time.Hour, false},
		{"a revision in between", "a", 5, time.Hour, true},
		{"one that never replaced this pod", "a", 5, -time.Hour, false},
		{"a new Deployment", "b", 1, time.Hour, false},
		{"one that has had other pods", "b", 2, time.Hour, true},
	} {
		state := &agentstate.Work{Rollout: &agentstate.Rollout{Deployment: "a", Revision: 3, Seen: metav1.NewTime(seen)}}
		got := NoteLeader(state, Pod{agentstate.Rollout{Deployment: c.deployment, Revision: c.revision}, seen.Add(c.created)}, seen.Add(2*time.Hour))
		if got != c.interrupted || (state.Epoch != "") != c.interrupted || state.Rollout.Revision != c.revision {
			t.Errorf("%s: got %t and %+v", c.name, got, state)
		}
	}
}
