package grpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"example.com/klusterlet/pkg/agent/internal/hub/clock"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

const (
	// markerPrefix starts an invented ID. Nothing marks the end of a list, but the server's word that
	// it lacks an ID comes after all objects.
	markerPrefix = "end-of-list-"
	// listSilence allows for a large work on a thin uplink.
	listSilence = time.Minute
	// emptySilence is the wait for a server that says nothing when it has nothing, as before 1.3.
	emptySilence = 5 * time.Second
	// mostForgotten bounds the versions that are kept of objects that came after the list.
	mostForgotten = 5000
	// gone is the least version of an object that the server has said to be deleted.
	gone = math.MaxInt64
)

var (
	errListAgain = errors.New("it is time for another list")
	errStale     = errors.New("the server went back to an earlier version")
	errNoAnswer  = fmt.Errorf("the server did not finish its answer: %w", context.DeadlineExceeded)
)

// subscription is one stream, and the list at its start.
type subscription struct {
	link    *link
	channel *channel
	sink    sink
	outage  *watch.Outage

	marker string
	asked  clock.Moment
	listed bool
	// least is, for each ID, the lowest version that is no step back.
	least map[string]int64
	most  int

	// requests holds the resync request that is to be published next. pendingCount is the number without a response.
	requests     chan cloudevents.Event
	pendingCount int
	// isRegistered is set by the first event. The server sends the stream's header before it registers the
	// subscriber, and drops the events in between.
	isRegistered bool
	// isProvisional means that the last request was made before isRegistered, so its response may lack objects.
	isProvisional bool
	// lastResponseTime is when an object of a resync response last arrived, or zero.
	lastResponseTime time.Time
}

// run returns why the stream ended.
func (s *subscription) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.channel.retired, func() { cancel(errListAgain) })()
	dataType, watchdog := s.sink.dataType(), time.AfterFunc(task.RequestTimeout, func() { cancel(errNoAnswer) })
	stream, err := s.channel.Subscribe(ctx, dataType)
	watchdog.Stop()
	if err != nil {
		return err
	}

	s.least, s.requests = map[string]int64{}, make(chan cloudevents.Event, 1)
	s.requestList()
	events, published := make(chan cloudevents.Event), make(chan struct{})
	// The server may hold the reply to the request until its answer has been read.
	stop := task.Start(ctx,
		func(ctx context.Context) { cancel(relay(ctx, stream, events)) },
		func(ctx context.Context) { cancel(s.publishRequests(ctx, published)) })
	defer func() {
		cancel(nil)
		stop()
	}()
	return s.read(ctx, events, published)
}

// requestList queues a resync request with a new marker. It lists the versions already received, so the
// server sends only the objects that an earlier response lacked.
func (s *subscription) requestList() {
	s.marker, s.asked, s.isProvisional = markerPrefix+string(uuid.NewUUID()), clock.Present(), !s.isRegistered
	type entry struct {
		ID      string `json:"resourceID"`
		Version int64  `json:"resourceVersion"`
	}
	var entries []entry
	for id, version := range s.least {
		if version != gone {
			entries = append(entries, entry{id, version})
		}
	}
	data, _ := json.Marshal(map[string][]entry{"resourceVersions": append(entries, entry{s.marker, 1})}) // Strings and integers always encode.
	s.pendingCount++
	// This does not block: the previous request has left the channel, as its marker or its response has arrived.
	s.requests <- cloudevents.Event{DataType: s.sink.dataType(), Action: cloudevents.Resync, Source: s.link.name, Data: data}
}

// publishRequests signals published after each request that the server has accepted. It returns only with an error.
func (s *subscription) publishRequests(ctx context.Context, published chan<- struct{}) error {
	for {
		select {
		case request := <-s.requests:
			if err := s.channel.Publish(ctx, request); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case published <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func relay(ctx context.Context, stream *cloudevents.Stream, events chan<- cloudevents.Event) error {
	for {
		e, err := stream.Next()
		if err != nil {
			return err
		}
		select {
		case events <- e:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *subscription) read(ctx context.Context, events <-chan cloudevents.Event, published <-chan struct{}) error {
	for isRetried := false; ; {
		if s.pendingCount == 0 && s.isProvisional && s.isRegistered && time.Since(s.lastResponseTime) > listSilence {
			// The stream delivers events but no response, so the server may have dropped the marker too.
			s.requestList()
		}
		silent, timeout := s.pendingCount == 0 && !s.isRegistered, listSilence
		if s.listed {
			timeout = s.sink.recheck()
		} else if silent {
			timeout = emptySilence
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-published:
			s.pendingCount--
		case e := <-events:
			if err := s.take(e); err != nil {
				return err
			}
		case <-time.After(timeout):
			switch {
			case s.listed:
				return errListAgain
			case !silent:
				return errNoAnswer
			case isRetried:
				s.endSilence()
			default:
				// The server may have dropped the whole response.
				isRetried = true
				s.requestList()
			}
		}
	}
}

// endSilence lets a new site start with no objects. For any other, silence proves nothing.
func (s *subscription) endSilence() {
	s.sink.doubt()
	s.endList()
}

// take also gets the answers to other subscribers of the cluster.
func (s *subscription) take(e cloudevents.Event) error {
	answer, deleted := e.Action == cloudevents.ResyncResponse, !e.Deleted.IsZero()
	s.isRegistered = true
	switch {
	case e.ID == s.marker:
		if !e.Sent.IsZero() {
			s.link.Observe(s.asked, e.Sent)
		}
		if s.isProvisional {
			s.listed = false
			s.requestList()
		} else {
			s.endList()
			s.marker = ""
		}
		return nil
	case strings.HasPrefix(e.ID, markerPrefix), answer && deleted && e.Version == 0:
		// That the server lacks an object which someone asked for proves nothing.
		return nil
	case deleted && s.least[e.ID] == gone:
		// It is late, and another object may have the name by now.
		return nil
	case e.Action == cloudevents.Delete:
		s.least[e.ID] = gone
	case deleted:
		s.least[e.ID] = max(s.least[e.ID], e.Version+1)
	case e.Version >= s.least[e.ID]:
		s.least[e.ID] = e.Version
	case answer || !s.listed:
		return nil
	default:
		// The event is late, or the hub has been restored. A new list tells which.
		return errStale
	}
	if answer && s.marker != "" {
		s.listed = false // What passed for silence was a slow answer.
		s.lastResponseTime = time.Now()
	}
	s.sink.put(e)
	if s.listed && len(s.least) > s.most {
		return errListAgain
	}
	return nil
}

func (s *subscription) endList() {
	s.outage.End()
	s.listed, s.most = true, len(s.least)+mostForgotten
	s.sink.listed(func(id string) bool {
		_, has := s.least[id]
		return has
	})
}
