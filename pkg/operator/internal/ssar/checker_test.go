package ssar

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
)

// checks starts a Checker whose every check finds the given status, and tells the time of each.
func checks(t *testing.T, status metav1.ConditionStatus, changed func()) (*Checker, <-chan time.Time) {
	at := make(chan time.Time)
	return start(t.Context(), Target{}, changed, func(ctx context.Context, _ Target, _ func(metav1.Condition)) []metav1.Condition {
		select {
		case at <- time.Now():
		case <-ctx.Done():
		}
		return []metav1.Condition{{Status: status}}
	}), at
}

func TestBacksOffWhileDegraded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results := 0
		_, at := checks(t, metav1.ConditionTrue, func() { results++ })
		last := <-at
		for _, most := range []time.Duration{1, 2, 4, 8, 16, 30, 30, 30} {
			most *= time.Second
			next := <-at
			if pause := next.Sub(last); pause > most || pause < max(most*4/5, time.Second) {
				t.Errorf("paused for %s, want a little under %s", pause, most)
			}
			last = next
		}
		synctest.Wait()
		if results != 1 {
			t.Errorf("one result was announced %d times", results)
		}
	})
}

func TestChecksRarelyAndUnevenlyWhileHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, at := checks(t, metav1.ConditionFalse, func() {})
		last, pauses := <-at, map[time.Duration]bool{}
		for range 5 {
			next := <-at
			if next.Sub(last) < 15*time.Minute {
				t.Errorf("paused for only %s", next.Sub(last))
			}
			pauses[next.Sub(last)], last = true, next
		}
		if len(pauses) == 1 {
			t.Error("all pauses were equal")
		}
	})
}

func TestChecksAtOnceAndForOneTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		c, at := checks(t, metav1.ConditionFalse, func() {})
		if c.Conditions() != nil {
			t.Error("there is a result before the first check")
		}
		if first := <-at; !first.Equal(began) {
			t.Errorf("the first check came after %s", first.Sub(began))
		}
		synctest.Wait()
		if !c.Is(Target{}) || c.Conditions() == nil {
			t.Fatal("the result for an unchanged target is lost")
		}
		if c.Is(Target{Agent: &agentstate.Registration{Phase: agentstate.PhaseUnreachable}}) {
			t.Error("an old result stands for a new target")
		}

		c.Stop()
		select {
		case <-at:
			t.Error("a stopped Checker still checks")
		case <-time.After(time.Hour):
		}
	})
}

func TestReportsAPanicAndChecksAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results := make(chan []metav1.Condition, 1)
		results <- nil
		c := start(t.Context(), Target{}, func() {}, func(context.Context, Target, func(metav1.Condition)) []metav1.Condition {
			return []metav1.Condition{(<-results)[0]}
		})
		synctest.Wait()
		if got := c.Conditions()[0]; got.Status != metav1.ConditionUnknown || got.Reason != "InternalError" {
			t.Errorf("after a panic: %+v", got)
		}
		results <- []metav1.Condition{{Status: metav1.ConditionFalse}}
		time.Sleep(2 * time.Second)
		if got := c.Conditions()[0]; got.Status != metav1.ConditionFalse {
			t.Errorf("after the next check: %+v", got)
		}
	})
}
