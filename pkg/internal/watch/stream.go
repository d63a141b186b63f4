// Package watch keeps up with collections on an API server. Stream is the list-and-watch loop, and
// Cache keeps a reduced copy of what a Stream brings.
//
// An informer does not fit. It holds whole objects, hides that its copy is stale and why, cannot
// start without listing everything, never notices a watch that a proxy dropped in silence, and waits
// for ever on a server that was restored to an earlier resource version.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"

	"example.com/klusterlet/pkg/internal/task"
)

const (
	// shortestWatch is the least time for which a watch is asked. Each one that ends costs a request.
	shortestWatch = 30 * time.Minute
	// steadyWatch is how long a watch must have lived for its end to reset the back-off.
	steadyWatch = 10 * time.Second
	// silencesPerCheck is how many idle watches in a row are reopened without asking for the server's version.
	silencesPerCheck = 6
)

var (
	// ErrGap marks a watch that cannot be resumed, though the server may be well.
	ErrGap      = errors.New("the watch has to start over")
	errSilent   = errors.New("the watch went silent")
	errNoAnswer = errors.New("the server did not answer a watch request")
	// errThrottled wraps a 429 that ended an open watch. That watch can be resumed.
	errThrottled = errors.New("the server ended the watch")
)

// Stream follows one collection, and stores nothing.
type Stream struct {
	Collection Collection
	// Subject names the objects, if a lasting failure is to be told of: see WithFailures.
	Subject string
	// Silence is how long a watch may say nothing before it is reopened. Zero leaves it to its timeout.
	Silence time.Duration
	// Sync catches up after a gap, and returns the resource version to watch from.
	Sync func(context.Context) (string, error)
	// Opened, if set, is called when the server has accepted a watch.
	Opened func()
	// Event gets each event but bookmarks.
	Event func(object metav1.Object, deleted bool)
	// Failed is told of each gap. It may return how long to pause, in place of the back-off.
	Failed func(error) time.Duration
}

// Run follows the collection until ctx is done: from version, or from a Sync if that is empty.
func (s Stream) Run(ctx context.Context, version string) {
	backoff := task.Backoff{First: 500 * time.Millisecond, Max: 20 * time.Second}
	at := position{version: version, checked: time.Now()}
	outage := NewOutage(ctx, s.Subject)
	defer outage.End()
	for {
		var lasted time.Duration
		// A panic over one collection's objects is a gap in that collection.
		err := task.Recover(ctx, func() (err error) {
			lasted, err = s.advance(ctx, &at, outage)
			return err
		})
		if ctx.Err() != nil {
			return
		}
		if lasted > steadyWatch {
			backoff.Reset()
		}
		var pause time.Duration
		if err != nil {
			// To list again would add to the load of a server that is busy.
			if at.doubted = apierrors.IsTooManyRequests(err); !at.doubted {
				at.version = ""
			}
			outage.Failed(err)
			pause = cmp.Or(s.Failed(err), backoff.StepAfter(err))
		} else if outage.End(); lasted <= steadyWatch {
			pause = backoff.Step()
		}
		if !task.Wait(ctx, pause, nil) {
			return
		}
	}
}

// position is where a Stream stands, and when the server last proved to have come as far.
type position struct {
	version string
	checked time.Time
	// doubted means that the server has to prove that again before the next watch.
	doubted bool
}

// advance runs one watch, and returns how long it lasted. Without an error the next may resume.
func (s Stream) advance(ctx context.Context, at *position, outage *Outage) (lasted time.Duration, err error) {
	var listVersion string
	if at.version == "" {
		if at.version, err = s.Sync(ctx); err != nil {
			return 0, err
		}
		listVersion, at.checked, at.doubted = at.version, time.Now(), false
	} else if at.doubted {
		if err := s.check(ctx, at); err != nil {
			return 0, err
		}
	}
	length, began := wait.Jitter(shortestWatch, 1).Truncate(time.Second), time.Now()
	err = s.watch(ctx, at, length, outage)
	lasted = time.Since(began)
	if isExpired(err) && at.version == listVersion && s.Collection.tokenExpired.Load() {
		s.Collection.needsUnpagedList.Store(true)
	}

	onSchedule := err == nil && lasted >= length-time.Second
	idle := errors.Is(err, errSilent)
	switch {
	case onSchedule, idle && time.Since(at.checked) < silencesPerCheck*s.Silence:
		return lasted, nil
	case err != nil && !idle:
		return lasted, err
	}
	return lasted, s.check(ctx, at)
}

// check is needed because a watch from a version in the server's future reports nothing, not even an error.
func (s Stream) check(ctx context.Context, at *position) error {
	current, err := s.Collection.Version(ctx)
	if err == nil && Older(current, at.version) {
		err = fmt.Errorf("%w: the server went back to an earlier resource version", ErrGap)
	}
	at.checked, at.doubted = time.Now(), false
	return err
}

// watch reads one watch to its end. The watchdog ends one that is not answered, or goes silent.
func (s Stream) watch(ctx context.Context, at *position, length time.Duration, outage *Outage) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(task.RequestTimeout, cancel)
	defer watchdog.Stop()
	events, err := s.Collection.watch(ctx, metav1.ListOptions{
		ResourceVersion: at.version, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(length.Seconds())),
	})
	if err == nil {
		defer events.Stop()
	}
	if ctx.Err() != nil {
		return errNoAnswer
	}
	if err != nil {
		return err
	}
	if s.Opened != nil {
		s.Opened()
	}
	defer outage.opened()()

	silence := length + task.RequestTimeout
	if s.Silence > 0 {
		silence = wait.Jitter(s.Silence, 0.3)
	}
	for {
		watchdog.Reset(silence)
		event, open := <-events.ResultChan()
		switch {
		case ctx.Err() != nil:
			return errSilent
		case !open:
			return nil
		case event.Type == apiwatch.Error:
			return classifyErrorEvent(apierrors.FromObject(event.Object))
		}
		object := event.Object.(metav1.Object)
		at.version = object.GetResourceVersion()
		if event.Type != apiwatch.Bookmark {
			s.Event(object, event.Type == apiwatch.Deleted)
		}
	}
}

// classifyErrorEvent keeps the status of a 429, so that Run waits for its retry-after and resumes. Any other error is a gap,
// of which only a 410 keeps its status.
func classifyErrorEvent(err error) error {
	switch {
	case apierrors.IsTooManyRequests(err):
		return fmt.Errorf("%w: %w", errThrottled, err)
	case isExpired(err):
		return fmt.Errorf("%w: %w", ErrGap, err)
	}
	return fmt.Errorf("%w: %s", ErrGap, err.Error())
}
