package task

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestBackoffDoublesWithinItsBounds(t *testing.T) {
	b := Backoff{First: time.Second, Max: 5 * time.Second}
	for n, want := range []time.Duration{1, 2, 4, 5, 5} {
		want *= time.Second
		if delay, step := b.Delay(n), b.Step(); delay != want || step < want/2 || step > want {
			t.Errorf("step %d is %s and its delay %s, want %s", n, step, delay, want)
		}
	}
	b.Reset()
	if step, late := b.Step(), b.Delay(1000); step > b.First || late != b.Max {
		t.Errorf("the step after a reset is %s, and a late delay %s", step, late)
	}
}

func TestRecoverNamesAFaultButNoValue(t *testing.T) {
	var none []int
	if err := Recover(t.Context(), func() error { return errors.New(string(rune(none[0]))) }); !errors.Is(err, ErrPanic) || !strings.Contains(err.Error(), "index out of range") {
		t.Errorf("got %v", err)
	}
	if err := Recover(t.Context(), func() error { panic("hunter2") }); !errors.Is(err, ErrPanic) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
