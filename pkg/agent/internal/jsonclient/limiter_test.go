package jsonclient

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestYieldingRequestsLeaveOthersTheirBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(50, 100)
		for range 5000 {
			go func() { _ = l.Wait(Yielding(t.Context())) }()
		}
		time.Sleep(10 * time.Second)
		began := time.Now()
		for range 50 {
			if err := l.Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if waited := time.Since(began); waited > 0 {
			t.Errorf("waited %s on the simulated clock", waited)
		}
	})
}
