package harness

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
)

// ExpiredEvent is how an API server ends a watch in JSON whose resource version is too old.
const ExpiredEvent = `{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410,"message":"too old resource version"}}` + "\n"

// WatchEnd is a way to cut a watch off from its server. It is an error so that it can be a context's cause.
type WatchEnd string

func (e WatchEnd) Error() string { return "the watch was " + string(e) }

const (
	// Closed ends the watch in good order.
	Closed WatchEnd = "closed"
	// Expired does that too, after an ExpiredEvent if the watch carries JSON.
	Expired WatchEnd = "expired"
	// Dropped leaves the watch open and silent for good.
	Dropped WatchEnd = "dropped"
)

// EndWatches cuts off the watches that are open now, and returns how many those were.
func (i *Injector) EndWatches(end WatchEnd) int {
	i.mu.Lock()
	defer i.mu.Unlock()
	count := len(i.watches)
	for watch := range i.watches {
		watch.cut(end)
	}
	clear(i.watches)
	return count
}

func (i *Injector) openWatch(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	toServer, cut := context.WithCancelCause(request.Context())
	response, err := next.RoundTrip(request.WithContext(toServer))
	if err != nil {
		cut(nil)
		return nil, err
	}
	watch := &watchBody{
		caller: request.Context(), toServer: toServer, cut: cut, upstream: response.Body,
		events: bufio.NewReader(response.Body), isJSON: response.Header.Get("Content-Type") == "application/json",
	}
	response.Body = watch
	if response.StatusCode == http.StatusOK {
		i.track(watch)
	}
	return response, nil
}

func (i *Injector) track(watch *watchBody) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.watches == nil {
		i.watches = map[*watchBody]struct{}{}
	}
	i.watches[watch] = struct{}{}
	context.AfterFunc(watch.toServer, func() {
		i.mu.Lock()
		defer i.mu.Unlock()
		delete(i.watches, watch)
	})
}

// watchBody passes a watch on. JSON goes in whole events, so that an ExpiredEvent can follow any of them.
type watchBody struct {
	caller, toServer context.Context
	cut              context.CancelCauseFunc
	upstream         io.Closer
	events           *bufio.Reader
	isJSON           bool

	unread bytes.Reader
	// err follows what is unread.
	err error
}

func (w *watchBody) Read(data []byte) (int, error) {
	if w.unread.Len() == 0 && w.err == nil {
		var next []byte
		next, w.err = w.next()
		w.unread.Reset(next)
	}
	if w.unread.Len() == 0 {
		return 0, w.err
	}
	return w.unread.Read(data)
}

func (w *watchBody) next() ([]byte, error) {
	data, err := w.readUpstream()
	end, _ := errors.AsType[WatchEnd](context.Cause(w.toServer))
	switch {
	case end == "":
		return data, err
	case end == Dropped:
		<-w.caller.Done()
		return nil, w.caller.Err()
	case end == Expired && w.isJSON:
		return []byte(ExpiredEvent), io.EOF
	default:
		return nil, io.EOF
	}
}

func (w *watchBody) readUpstream() ([]byte, error) {
	if w.isJSON {
		return w.events.ReadBytes('\n')
	}
	chunk := make([]byte, w.events.Size())
	n, err := w.events.Read(chunk)
	return chunk[:n], err
}

func (w *watchBody) Close() error {
	w.cut(nil)
	return w.upstream.Close()
}
