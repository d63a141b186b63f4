package grpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/work/packed"
	"example.com/klusterlet/pkg/internal/cloudevents"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
	"example.com/klusterlet/pkg/internal/work/manifest"
)

// holdRace is how long after Hold a deletion may still have come before the finalizer.
const holdRace = time.Minute

var errEmptyAnswer = errors.New("the gRPC server lists no works, which it also does while it cannot read them")

// versions numbers the states of works, across all sources.
var versions atomic.Uint64

// workSource keeps the works too, since the server sends neither their status nor, with a deletion, their spec.
type workSource struct {
	feed
	// sending keeps the statuses of one work in order.
	sending task.Locks[string]
	// lists fires at the end of each list, and when the stream breaks.
	lists task.Signal

	// mu also makes the calls to handler come one at a time.
	mu       sync.Mutex
	handler  hub.WorkHandler
	works    map[string]*knownWork
	listedAt time.Time
	// heard says that the server has shown a work, so its cache is not empty for being new.
	heard bool
	// emptySince is when a list came that was empty, though works are applied here.
	emptySince time.Time
	// decodeErrors holds, by UID, the works whose last event could not be decoded.
	decodeErrors map[string]error
}

type knownWork struct {
	work     packed.Value[workv1.ManifestWork]
	uid      types.UID
	deleting bool
	heldAt   time.Time
	// resend says that the stream has broken since the last status, which the hub may have lost meanwhile.
	resend bool
}

func (c *connection) Works() (hub.WorkSource, error) {
	s := &workSource{works: map[string]*knownWork{}}
	s.link, s.sink, s.subject = c.link, s, "ManifestWorks"
	return s, nil
}

func (s *workSource) Run(ctx context.Context, handler hub.WorkHandler) {
	s.mu.Lock()
	s.handler = handler
	s.mu.Unlock()
	defer task.Start(ctx, s.resendStatuses)()
	s.feed.Run(ctx)
}

func (s *workSource) dataType() cloudevents.DataType { return cloudevents.Works }

func (s *workSource) put(e cloudevents.Event) {
	work, err := decodeWork(e, s.link.name)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recordDecodeError(e, err)
	if err != nil {
		return
	}
	s.heard = true
	known, last := s.lookUp(work)
	if e.Action == cloudevents.Delete && e.Source == stockSource {
		if last == nil {
			return
		}
		// A work that goes without having been terminating was lost, as in a restore.
		if !known.deleting && time.Since(known.heldAt) > holdRace {
			s.remove(work.Name)
			return
		}
		work.Finalizers, last.Finalizers = nil, nil
	}
	if last == nil {
		known = &knownWork{uid: work.UID}
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, hub.StatusUnknown, "")
	}
	if last != nil {
		inherit(work, last)
		if bytes.Equal(packed.From(work), known.work) {
			return
		}
	}
	s.give(known, work)
}

// recordDecodeError stores err for the work of e, or clears the stored error. The caller holds mu.
func (s *workSource) recordDecodeError(e cloudevents.Event, err error) {
	if err == nil || e.Action == cloudevents.Delete {
		delete(s.decodeErrors, e.ID)
		return
	}
	if s.decodeErrors == nil {
		s.decodeErrors = map[string]error{}
	}
	s.decodeErrors[e.ID] = fmt.Errorf("cannot decode the ManifestWork with UID %s: %w", e.ID, err)
	klog.ErrorS(err, "Cannot decode a ManifestWork; evictions are suspended until it is corrected or deleted", "uid", e.ID)
}

// checkComplete returns an error if the hub may have a work that s.works lacks. A work that cannot be decoded
// may have any name, so no work counts as absent while one exists. The caller holds mu.
func (s *workSource) checkComplete() error {
	if len(s.decodeErrors) > 0 {
		return s.decodeErrors[slices.Min(slices.Collect(maps.Keys(s.decodeErrors)))]
	}
	if !s.heard {
		return errEmptyAnswer
	}
	return nil
}

// inherit gives a work what only this source knows of it.
func inherit(work, last *workv1.ManifestWork) {
	work.Status, work.ResourceVersion = last.Status, last.ResourceVersion
	if metav1.HasAnnotation(last.ObjectMeta, hub.StatusUnknown) {
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, hub.StatusUnknown, "")
	}
	if metav1.HasAnnotation(work.ObjectMeta, hub.SpecUnknown) && !metav1.HasAnnotation(last.ObjectMeta, hub.SpecUnknown) {
		work.Spec = last.Spec
		manifest.SetExpectedOwners(work, manifest.GetExpectedOwners(last))
		delete(work.Annotations, hub.SpecUnknown)
	}
	if work.Labels[sourceLabel] != stockSource {
		work.Finalizers = last.Finalizers
	}
}

// lookUp returns nil unless the work of that name is the same one. The caller holds mu.
func (s *workSource) lookUp(work *workv1.ManifestWork) (*knownWork, *workv1.ManifestWork) {
	known := s.works[work.Name]
	if known == nil || known.uid != work.UID {
		return nil, nil
	}
	last, _ := known.work.Unpack() // What was packed here unpacks.
	return known, last
}

// give stores a new state of a work, and tells the handler. The caller holds mu.
func (s *workSource) give(known *knownWork, work *workv1.ManifestWork) {
	work.ResourceVersion = strconv.FormatUint(versions.Add(1), 10)
	known.work, known.deleting = packed.From(work), work.DeletionTimestamp != nil
	s.works[work.Name] = known
	s.handler.Put(work)
}

func (s *workSource) remove(name string) {
	delete(s.works, name)
	s.handler.Remove(name)
}

func (s *workSource) listed(has func(id string) bool) {
	defer s.lists.Fire()
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.decodeErrors, func(id string, _ error) bool { return !has(id) })
	if !s.heard && s.handler.Expects() {
		if s.emptySince.IsZero() {
			s.emptySince = time.Now()
		} else {
			// The first answer may have come before the agent knew what is applied.
			klog.ErrorS(errEmptyAnswer, "Keeping the works that are applied, until the hub lists any")
		}
		s.handler.SetCurrent(false)
		return
	}
	for name, known := range s.works {
		if !has(string(known.uid)) && !known.deleting {
			s.remove(name)
		}
	}
	s.listedAt, s.emptySince = time.Now(), time.Time{}
	s.handler.SetCurrent(true)
}

func (s *workSource) recheck() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.emptySince.IsZero():
		return task.Forever
	case s.heard:
		// A cache that fills sends its works in a burst.
		return 250 * time.Millisecond
	}
	return watch.Patiently(time.Since(s.emptySince))
}

func (s *workSource) broken(error) {
	defer s.lists.Fire()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard, s.listedAt = false, time.Time{}
	for _, known := range s.works {
		known.resend = true
	}
	s.handler.SetCurrent(false)
}

func (s *workSource) doubt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = false
}

// Settled is true since nothing overtakes the stream.
func (s *workSource) Settled(string) bool { return true }

func (s *workSource) Throttled() int { return int(s.link.gate.waitingWorks.Load()) }

// ConfirmGone lets evictions that are due together share a list.
func (s *workSource) ConfirmGone(ctx context.Context, name string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	for asked := false; ; asked = true {
		woken := s.lists.Next()
		s.mu.Lock()
		fresh, gone, err := time.Since(s.listedAt) < cacheLag, s.works[name] == nil, s.checkComplete()
		s.mu.Unlock()
		switch {
		case err != nil:
			return false, err
		case fresh:
			return gone, nil
		case !asked:
			s.Refresh()
		}
		if !task.Wait(ctx, task.Forever, woken) {
			return false, ctx.Err()
		}
	}
}

func (s *workSource) EvictionHeld(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	cluster, errLookup := s.link.Lookup(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := errors.Join(errLookup, s.checkComplete()); err != nil {
		return false, err
	}
	return hub.HoldsEviction(cluster.Annotations), nil
}
