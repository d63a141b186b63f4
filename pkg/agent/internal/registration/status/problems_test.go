package status

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
)

func TestTheConditionHasALineForEachReason(t *testing.T) {
	p := &Problems{}
	p.Set("a", []agentstate.Problem{{Reason: "OfALaterOperator", Message: "x"}, {Reason: agentstate.ClockOffset, Message: "one\nline"}})
	p.Set("b", []agentstate.Problem{{Reason: agentstate.CertificateNotRenewed, Message: "CSR a is denied"}})
	NewWithT(t).Expect(p.condition(metav1.Condition{Status: metav1.ConditionFalse, Message: "CSR a is denied"})).To(And(
		HaveField("Reason", "CertificateNotRenewed"), HaveField("Message", "CertificateNotRenewed: CSR a is denied\nClockOffset: one line\nOfALaterOperator: x")))
}

func TestAFlappingCauseCannotFloodTheHub(t *testing.T) {
	for period, most := range map[time.Duration]int{10 * time.Second: 0, 20 * time.Second: 35, 10 * time.Minute: 6} {
		var d damper
		var conditions []metav1.Condition
		writes, start := -1, time.Now()
		for at := time.Duration(0); at < 2*time.Hour; at += time.Second {
			// It flaps for an hour, and then lasts.
			wanted := metav1.Condition{Type: "A", Status: metav1.ConditionTrue}
			if at < time.Hour && at/period%2 == 0 {
				wanted.Status = metav1.ConditionFalse
			}
			before := d.told
			if d.set(&conditions, wanted, start.Add(at)); d.told != before && at < time.Hour {
				writes++
			}
		}
		if writes > most || conditions[0].Status != metav1.ConditionTrue {
			t.Errorf("changing every %s: %d writes in an hour, and in the end %s", period, writes, conditions[0].Status)
		}
	}
}
