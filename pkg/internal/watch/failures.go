package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/klusterlet/pkg/internal/remote"
)

// keepsFailing is how long a watch must have failed to be worth a report. A server restarts in less.
const keepsFailing = 20 * time.Second

// failures collects the watches that keep failing, of all that run under one context.
type failures struct {
	changed func(string)

	mu     sync.Mutex
	causes map[*Outage]string
}

type failuresKey struct{}

// WithFailures returns a context whose watches are told of: changed gets a text on those that keep failing, or "".
func WithFailures(ctx context.Context, changed func(string)) context.Context {
	return context.WithValue(ctx, failuresKey{}, &failures{changed: changed, causes: map[*Outage]string{}})
}

// Outage is the time from a watch's first failure until it has been seen to work.
type Outage struct {
	failures *failures
	subject  string
	since    time.Time
	// broke means that the last failure was of a watch that had opened.
	broke bool
}

// NewOutage returns the Outage of one watch. Without a subject it tells nothing. End it when the watch stops.
func NewOutage(ctx context.Context, subject string) *Outage {
	all, _ := ctx.Value(failuresKey{}).(*failures)
	if all == nil || subject == "" {
		return nil
	}
	return &Outage{failures: all, subject: subject}
}

// Failed notes a failure. A resource that is not installed, or that has no watches, is none.
func (o *Outage) Failed(err error) {
	if o == nil || apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
		o.End()
		return
	}
	f := o.failures
	f.mu.Lock()
	defer f.mu.Unlock()
	if o.broke = errors.Is(err, ErrGap) || errors.Is(err, errThrottled); o.since.IsZero() {
		o.since = time.Now()
	}
	// The first cause stands, as each new text would be a write.
	if time.Since(o.since) >= keepsFailing && f.causes[o] == "" {
		f.causes[o] = "Cannot watch " + o.subject + ": " + remote.NetworkCause(err)
		f.tell()
	}
}

// opened notes that the server took a watch. One that opens and then breaks has to last first. Call stop at its end.
func (o *Outage) opened() (stop func() bool) {
	if o == nil || !o.broke {
		o.End()
	}
	return time.AfterFunc(steadyWatch, o.End).Stop
}

// End notes that the watch works, or is no longer wanted.
func (o *Outage) End() {
	if o == nil {
		return
	}
	f := o.failures
	f.mu.Lock()
	defer f.mu.Unlock()
	if o.since = (time.Time{}); f.causes[o] != "" {
		delete(f.causes, o)
		f.tell()
	}
}

func (f *failures) tell() {
	const most, longest = 5, 400
	lines := slices.Compact(slices.Sorted(maps.Values(f.causes)))
	lines = lines[:min(len(lines), most)]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.*s", longest, line)
	}
	f.changed(strings.Join(lines, ". "))
}
