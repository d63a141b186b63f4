package grpc

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

// steadyStream is how long a stream must have lived for its end to reset the back-off.
const steadyStream = 10 * time.Second

// sink takes what a feed brings. Its methods are called one at a time.
type sink interface {
	dataType() cloudevents.DataType
	put(e cloudevents.Event)
	// listed ends a list. It may lack objects: a server answers before its caches are full.
	listed(has func(id string) bool)
	// recheck is how long the last list may stand without an event.
	recheck() time.Duration
	// broken says that events may be missing. The error is nil if the server may be well.
	broken(err error)
	// doubt says that the server may have an empty cache, whatever it has shown before.
	doubt()
}

// feed keeps a sink up with the objects of one data type.
type feed struct {
	link *link
	sink sink
	// subject and refused are as in watch.Options.
	subject string
	refused func(age time.Duration) time.Duration
	refresh task.Signal
	// last is the channel of the last subscription.
	last *channel
}

// Run follows the objects until ctx is done.
func (f *feed) Run(ctx context.Context) {
	for ctx.Err() == nil {
		refresh := f.refresh.Next()
		stop := task.Start(ctx, f.follow)
		task.Wait(ctx, task.Forever, refresh)
		stop()
	}
}

// Refresh lists again now, without waiting for a back-off.
func (f *feed) Refresh() { f.refresh.Fire() }

func (f *feed) subscribe(on *channel, outage *watch.Outage) *subscription {
	if on != f.last {
		// Another connection may lead to another replica.
		f.sink.doubt()
	}
	f.last = on
	return &subscription{link: f.link, channel: on, sink: f.sink, outage: outage}
}

// doubt is for the sinks that delete nothing by a list.
func (f *feed) doubt() {}

func (f *feed) follow(ctx context.Context) {
	var repeats logging.Repeats
	var refusedSince time.Time
	outage := watch.NewOutage(ctx, f.subject)
	defer outage.End()
	backoff := task.Backoff{First: 500 * time.Millisecond, Max: 20 * time.Second}
	for {
		began, channel := time.Now(), f.link.current.Load()
		s := f.subscribe(channel, outage)
		err := task.Recover(ctx, func() error { return s.run(ctx) })
		if ctx.Err() != nil {
			return
		}
		if s.listed {
			refusedSince = time.Time{}
			repeats.Clear("")
		}
		if s.listed && time.Since(began) > steadyStream {
			backoff.Reset()
		}
		var pause time.Duration
		switch {
		case errors.Is(err, errListAgain), channel.retired.Err() != nil:
		case s.listed:
			// If the server has a fault, the next subscription will name it.
			f.sink.broken(nil)
			pause = backoff.Step()
		default:
			f.sink.broken(err)
			outage.Failed(err)
			if f.subject != "" {
				repeats.Error(ctx, "", err, "Cannot watch; retrying", "objects", f.subject)
			}
			if pause = backoff.Step(); f.refused != nil && apierrors.IsForbidden(err) {
				refusedSince = cmp.Or(refusedSince, time.Now())
				pause = wait.Jitter(f.refused(time.Since(refusedSince))/2, 1)
			}
		}
		// A new credential or CA may be the cure.
		if !task.Wait(ctx, pause, channel.retired.Done()) {
			return
		}
	}
}
