package addon

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/task"
)

func TestLeaseCondition(t *testing.T) {
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	for name, e := range map[string]struct {
		age, unchanged, holds time.Duration
		want                  metav1.ConditionStatus
	}{
		"fresh":                        {want: "True", holds: time.Minute},
		"nearly expired":               {age: leaseGrace - time.Second, want: "True", holds: time.Second},
		"expired":                      {age: leaseGrace, want: "False", holds: task.Forever},
		"from the future":              {age: -time.Hour, want: "True", holds: time.Minute},
		"from the future, nearly dead": {age: -time.Hour, unchanged: leaseGrace - time.Second, want: "True", holds: time.Second},
		"from the future, and dead":    {age: -time.Hour, unchanged: leaseGrace, want: "False", holds: task.Forever},
	} {
		got, holds := leaseCondition(place{}, true, new(metav1.NewMicroTime(now.Add(-e.age))), now, e.unchanged)
		if got.Status != e.want || holds != e.holds {
			t.Errorf("%s: got %s for %s, want %s for %s", name, got.Status, holds, e.want, e.holds)
		}
	}
}
