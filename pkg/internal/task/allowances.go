package task

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Allowances lets something be done Burst times in a row for each key, and then once in each Period.
type Allowances struct {
	Burst  int
	Period time.Duration

	mu    sync.Mutex
	byKey map[string]*rate.Limiter
	swept time.Time
}

// Left reports whether Take would succeed.
func (a *Allowances) Left(key string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.byKey[key] == nil || a.byKey[key].Tokens() >= 1
}

// Take uses up one time, and reports whether there was one.
func (a *Allowances) Take(key string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.swept) >= a.Period {
		// A full allowance is as good as none.
		maps.DeleteFunc(a.byKey, func(_ string, l *rate.Limiter) bool { return l.Tokens() >= float64(a.Burst) })
		a.swept = time.Now()
	}
	if a.byKey == nil {
		a.byKey = map[string]*rate.Limiter{}
	}
	if a.byKey[key] == nil {
		a.byKey[key] = rate.NewLimiter(rate.Every(a.Period), a.Burst)
	}
	return a.byKey[key].Allow()
}
