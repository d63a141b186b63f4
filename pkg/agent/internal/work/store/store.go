// Package store holds one hub's works as its source last gave them, and knows whether they are current.
// It outlives the source, so that what was delivered is kept in repair while there is none.
package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/work/packed"
	"example.com/klusterlet/pkg/internal/task"
)

// ErrOffline puts off what needs the hub, or is not safe on an old list of works. The source logs the cause.
var ErrOffline = errors.New("the hub's works are not known at present")

// Listener is told of changes. Its functions must not block, nor call the Store.
type Listener struct {
	// Changed gets a work, or nil if it is gone.
	Changed func(name string, work *workv1.ManifestWork, change Change)
	// Current is called each time that the works have become current.
	Current func()
	// Applied reports whether any work of this hub is applied, or may be.
	Applied func() bool
}

// Change is what has happened to a work.
type Change int

// The changes.
const (
	// Added is a work that the Store did not have.
	Added Change = iota
	// Edited is a new spec, or the start of a deletion.
	Edited
	// Touched is any other change, most often the agent's own write.
	Touched
)

// Store holds the works, compressed.
type Store struct {
	listener Listener
	made     time.Time
	// ready is done once there are works to go by.
	ready     context.Context
	markReady context.CancelFunc
	changed   task.Signal

	mu      sync.Mutex
	source  hub.WorkSource
	current bool
	// heard is when the works were last current, or a source last gave one.
	heard time.Time
	works map[string]*entry
}

type entry struct {
	work     packed.Value[workv1.ManifestWork]
	version  string
	deleting bool
	// awaitsRelease marks a deletion that the hub has finished without us. No later list tells of it.
	awaitsRelease bool
	// source is the one that gave the work. What an earlier one gave may be gone from the hub.
	source  hub.WorkSource
	desired desiredObjects
	attempt attempt
}

// slowestList is how long a first list that does not get through may keep the copies waiting.
const slowestList = 5 * time.Minute

// New returns an empty Store.
func New(listener Listener) *Store {
	s := &Store{listener: listener, made: time.Now(), heard: time.Now(), works: map[string]*entry{}}
	s.ready, s.markReady = context.WithCancel(context.Background())
	return s
}

// Follow takes works from a source until ctx is done. One source is followed at a time.
func (s *Store) Follow(ctx context.Context, source hub.WorkSource) {
	s.setSource(source)
	defer s.setSource(nil)
	source.Run(ctx, handler{ctx, s, source})
}

func (s *Store) setSource(source hub.WorkSource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.source = source
	s.setCurrent(false)
}

func (s *Store) setCurrent(current bool) {
	if s.current != current {
		s.current, s.heard = current, time.Now()
		s.changed.Fire()
	}
}

// Current reports whether the works are current and, if not, when the hub was last heard.
func (s *Store) Current() (current bool, heard time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.heard
}

// Changed returns a channel that is closed when the works next become current, or cease to be.
func (s *Store) Changed() <-chan struct{} { return s.changed.Next() }

// Restore adds a work from its stored copy, unless a hub has spoken. The next current list replaces or removes it.
func (s *Store) Restore(ctx context.Context, work *workv1.ManifestWork) {
	restored := &entry{work: packed.From(work), version: work.ResourceVersion, desired: desiredBy(ctx, work, desiredObjects{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.Ready() && s.works[work.Name] == nil {
		s.works[work.Name] = restored
		s.listener.Changed(work.Name, work, Added)
	}
}

// Len counts the works.
func (s *Store) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.works)
}

// Names lists the works.
func (s *Store) Names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.works))
}

// MarkReady says that all copies have been restored.
func (s *Store) MarkReady() { s.markReady() }

// Ready reports whether the works have been current, or have been restored.
func (s *Store) Ready() bool { return s.ready.Err() != nil }

// Readied returns a channel that is closed once the Store is Ready.
func (s *Store) Readied() <-chan struct{} { return s.ready.Done() }

// Source returns the source, to write to. While the works are not current it returns ErrOffline,
// since a hub that is down would keep the caller, and the next repair, waiting for a timeout.
func (s *Store) Source() (hub.WorkSource, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.current {
		return nil, ErrOffline
	}
	return s.source, nil
}

// Get returns a copy of a work, or nil.
func (s *Store) Get(name string) (*workv1.ManifestWork, error) { return s.lookUp(name).work.Unpack() }

// Version returns a work's resourceVersion, or "" if there is no such work.
func (s *Store) Version(name string) string { return s.lookUp(name).version }

func (s *Store) lookUp(name string) entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.works[name]; e != nil {
		return *e
	}
	return entry{}
}

// handler is the side of a Store that one source writes to. The reply to a write may reach it after
// its source was left, and is then dropped.
type handler struct {
	ctx    context.Context
	store  *Store
	source hub.WorkSource
}

func (h handler) Put(work *workv1.ManifestWork) {
	s := h.store
	next := &entry{work: packed.From(work), version: work.ResourceVersion, deleting: work.DeletionTimestamp != nil, source: h.source}
	next.awaitsRelease = next.deleting && len(work.Finalizers) == 0
	next.desired = desiredBy(h.ctx, work, s.lookUp(work.Name).desired)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.source != h.source {
		return
	}
	s.heard = time.Now()
	change := Added
	if last := s.works[work.Name]; last != nil {
		next.attempt, change = last.attempt, Touched
		if next.desired.spec != last.desired.spec || next.deleting != last.deleting {
			change = Edited
		}
	}
	s.works[work.Name] = next
	s.listener.Changed(work.Name, work, change)
}

func (h handler) Receiving() {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.source == h.source && time.Since(s.made) < slowestList {
		s.heard = time.Now()
	}
}

func (h handler) Expects() bool { return h.store.listener.Applied() }

func (h handler) Remove(name string) {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.source == h.source {
		s.remove(name)
	}
}

func (h handler) SetCurrent(current bool) {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.source != h.source || s.current == current {
		return
	}
	s.setCurrent(current)
	if !current {
		return
	}
	for name, e := range s.works {
		if e.source != h.source && !e.awaitsRelease {
			s.remove(name)
		}
	}
	s.markReady()
	s.listener.Current()
}

func (s *Store) remove(name string) {
	delete(s.works, name)
	s.listener.Changed(name, nil, Touched)
}
