// Package logging sets up klog, and keeps an error that repeats from filling the log.
package logging

import (
	"context"
	"regexp"
	"sync"

	"k8s.io/klog/v2"
)

// Repeats logs an error once for as long as it stays the same. The zero value is ready for use.
type Repeats struct {
	mu   sync.Mutex
	last map[string]string
}

// Error logs err unless it is the last error that was logged for key. Repeats show at -v=4.
func (r *Repeats) Error(ctx context.Context, key string, err error, msg string, kv ...any) {
	current := fingerprint(msg, err)
	r.mu.Lock()
	previous, known := r.last[key]
	if r.last == nil {
		r.last = map[string]string{}
	}
	r.last[key] = current
	r.mu.Unlock()

	logger := klog.FromContext(ctx).WithCallDepth(1)
	if known && previous == current {
		logger.V(4).Info(msg, append([]any{"err", err}, kv...)...)
		return
	}
	logger.Error(err, msg, kv...)
}

// Clear forgets the error for key. Call it on success, and when the key's object is gone.
func (r *Repeats) Clear(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.last, key)
}

// volatile matches what differs between two tries that fail for one reason:
// a request's query, the local port of a connection and the current time.
var volatile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\?[^"\s]*"|:\d+->|current time \S+`)
})

func fingerprint(msg string, err error) string {
	if err == nil {
		return msg
	}
	return msg + ": " + volatile().ReplaceAllString(err.Error(), "")
}
