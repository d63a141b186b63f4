package store

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
)

// script is a source that says its piece, and ends.
type script struct {
	hub.WorkSource
	tell func(hub.WorkHandler)
}

func (s *script) Run(_ context.Context, handler hub.WorkHandler) { s.tell(handler) }

func work(name string, generation int64) *workv1.ManifestWork {
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Name: name, Generation: generation, ResourceVersion: "1"}}
}

func deleting(work *workv1.ManifestWork, finalizers ...string) *workv1.ManifestWork {
	work.DeletionTimestamp, work.Finalizers = new(metav1.Now()), finalizers
	return work
}

func newStore(changes *[]Change) *Store {
	return New(Listener{Current: func() {}, Changed: func(_ string, _ *workv1.ManifestWork, c Change) { *changes = append(*changes, c) }})
}

func TestOnlyANewSpecOrADeletionIsAnEdit(t *testing.T) {
	var changes []Change
	newStore(&changes).Follow(t.Context(), &script{tell: func(h hub.WorkHandler) {
		for _, w := range []*workv1.ManifestWork{work("a", 1), work("a", 1), work("a", 2), deleting(work("a", 2)), deleting(work("a", 2))} {
			h.Put(w)
		}
	}})
	if diff := cmp.Diff([]Change{Added, Touched, Edited, Edited, Touched}, changes); diff != "" {
		t.Error(diff)
	}
}

func TestWorksOutliveTheirSourceUntilTheNextHasListed(t *testing.T) {
	s := newStore(new([]Change))
	expect := func(want ...string) {
		t.Helper()
		var got []string
		for _, name := range []string{"kept", "lost", "held", "deleted", "late"} {
			if s.Version(name) != "" {
				got = append(got, name)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	var first hub.WorkHandler
	s.Follow(t.Context(), &script{tell: func(h hub.WorkHandler) {
		first = h
		for _, w := range []*workv1.ManifestWork{work("kept", 1), work("lost", 1), deleting(work("held", 1), workv1.ManifestWorkFinalizer), deleting(work("deleted", 1))} {
			h.Put(w)
		}
		h.SetCurrent(true)
	}})
	if _, err := s.Source(); !errors.Is(err, ErrOffline) {
		t.Errorf("with no source, got %v", err)
	}
	s.Follow(t.Context(), &script{tell: func(h hub.WorkHandler) {
		first.Put(work("late", 1))
		h.Put(work("kept", 1))
		expect("kept", "lost", "held", "deleted")
		h.SetCurrent(true)
		expect("kept", "deleted")
	}})
}

func TestAManifestKeepsItsBytes(t *testing.T) {
	const raw = `{"data":{"escaped":"\u003c","plain":"<&>"}}`
	s, w := newStore(new([]Change)), work("a", 1)
	w.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: []byte(raw)}}}
	s.Follow(t.Context(), &script{tell: func(h hub.WorkHandler) { h.Put(w) }})
	if got, err := s.Get("a"); err != nil || string(got.Spec.Workload.Manifests[0].Raw) != raw {
		t.Errorf("got %+v, %v", got, err)
	}
}
