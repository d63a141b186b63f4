package grpc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/cloudevents"
)

// told records what a source says, as "put NAME@GENERATION", "delete NAME", "remove NAME" and "current".
type told struct {
	hub.WorkHandler
	applied bool
	lines   []string
}

func (t *told) Expects() bool      { return t.applied }
func (t *told) Remove(name string) { t.lines = append(t.lines, "remove "+name) }

func (t *told) SetCurrent(current bool) {
	if current {
		t.lines = append(t.lines, "current")
	}
}

func (t *told) Put(work *workv1.ManifestWork) {
	if work.DeletionTimestamp != nil {
		t.lines = append(t.lines, fmt.Sprintf("delete %s with %d manifests", work.Name, len(work.Spec.Workload.Manifests)))
	} else {
		t.lines = append(t.lines, fmt.Sprintf("put %s@%d", work.Name, work.Generation))
	}
}

func TestWhatEventsMean(t *testing.T) {
	type event = cloudevents.Event
	spec := func(action cloudevents.Action, version int64) event {
		return event{Action: action, Source: stockSource, ID: "a", Version: version, Data: []byte(`{"manifests":[{}]}`)}
	}
	deletion := func(action cloudevents.Action, version int64) event {
		return event{Action: action, Source: stockSource, ID: "a", Version: version, Deleted: time.Now()}
	}
	const answer, update, marker = cloudevents.ResyncResponse, cloudevents.Update, markerPrefix + "ours"
	end := event{Action: answer, ID: marker, Deleted: time.Now()}
	for name, e := range map[string]struct {
		applied bool
		events  []event
		want    string
		stale   bool
	}{
		"a list":                          {events: []event{spec(answer, 1), end}, want: "put a@1, current"},
		"a list without its end":          {events: []event{spec(answer, 1)}, want: "put a@1"},
		"an empty answer to a new site":   {events: []event{end}, want: "current"},
		"an empty answer to a busy site":  {applied: true, events: []event{end}},
		"the end of someone else's list":  {events: []event{{Action: answer, ID: markerPrefix + "theirs", Deleted: time.Now()}}},
		"someone else's tombstone":        {events: []event{spec(answer, 1), end, deletion(answer, 0)}, want: "put a@1, current"},
		"a repeat":                        {events: []event{spec(answer, 1), end, spec(answer, 1)}, want: "put a@1, current"},
		"an answer after a newer event":   {events: []event{spec(update, 2), spec(answer, 1), end}, want: "put a@2, current"},
		"an event that goes back":         {events: []event{spec(answer, 2), end, spec(update, 1)}, want: "put a@2, current", stale: true},
		"a deletion, which has no spec":   {events: []event{spec(answer, 1), end, deletion(update, 2)}, want: "put a@1, current, delete a with 1 manifests"},
		"a late answer after a deletion":  {events: []event{deletion(update, 1), spec(answer, 1), end}, want: "delete a with 0 manifests, current"},
		"a late event after a deletion":   {events: []event{end, deletion(update, 1), spec(update, 1)}, want: "current, delete a with 0 manifests", stale: true},
		"a work that goes unannounced":    {events: []event{spec(answer, 1), end, deletion(cloudevents.Delete, 1)}, want: "put a@1, current, remove a"},
		"a late answer after the end":     {events: []event{deletion(cloudevents.Delete, 2), deletion(answer, 2), end}, want: "current"},
		"a spec that cannot be decoded":   {events: []event{spec(answer, 1), {Action: update, ID: "a", Version: 2, Data: []byte("{")}, end}, want: "put a@1, current"},
		"the end of a work that is known": {events: []event{deletion(answer, 2), deletion(cloudevents.Delete, 2), end}, want: "delete a with 0 manifests, current"},
	} {
		handler := &told{applied: e.applied}
		source := &workSource{feed: feed{link: &link{name: "edge"}}, handler: handler, works: map[string]*knownWork{}}
		s := &subscription{sink: source, marker: marker, least: map[string]int64{}}
		var err error
		for _, next := range e.events {
			err = errors.Join(err, s.take(next))
		}
		if got := strings.Join(slices.Compact(handler.lines), ", "); got != e.want || errors.Is(err, errStale) != e.stale {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, e.want)
		}
	}
}

func TestAnEmptyListCountsOnlyFromAServerThatHasShownAWork(t *testing.T) {
	first := &channel{}
	for name, e := range map[string]struct {
		on   *channel
		end  func(*subscription)
		want string
	}{
		"the same connection": {first, (*subscription).endList, "remove a, current"},
		"another connection":  {&channel{}, (*subscription).endList, ""},
		"silence":             {first, (*subscription).endSilence, ""},
	} {
		handler := &told{applied: true}
		source := &workSource{feed: feed{link: &link{name: "edge"}}, handler: handler, works: map[string]*knownWork{}}
		source.sink = source
		source.subscribe(first, nil)
		source.put(cloudevents.Event{Action: cloudevents.ResyncResponse, Source: stockSource, ID: "a", Version: 1, Data: []byte(`{"manifests":[{}]}`)})
		handler.lines = nil
		e.end(source.subscribe(e.on, nil))
		if got := strings.Join(handler.lines, ", "); got != e.want {
			t.Errorf("%s: got %q, want %q", name, got, e.want)
		}
	}
}

func TestSequenceRisesOnOneNode(t *testing.T) {
	var s sequence
	now := time.UnixMilli(1288834974657 + 5)
	if got := s.next(now); got != fmt.Sprint(5<<22|1<<12) {
		t.Fatalf("the first ID is %s", got)
	}
	last := int64(5<<22 | 1<<12)
	for range 10000 {
		var id int64
		// The clock has been set back.
		if _, err := fmt.Sscan(s.next(now.Add(-time.Hour)), &id); err != nil || id <= last || id>>12&1023 != 1 {
			t.Fatalf("%d follows %d: %v", id, last, err)
		}
		last = id
	}
}
