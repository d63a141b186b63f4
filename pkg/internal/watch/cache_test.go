package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	apiwatch "k8s.io/apimachinery/pkg/watch"
)

// server plays what a real one cannot be made to do on time: go silent, or back to an old version.
type server struct {
	mu             sync.Mutex
	version        int
	objects        []corev1.ConfigMap
	err            error
	watcher        *apiwatch.RaceFreeFakeWatcher
	lists, watches int
	events         []string
	// cached is what the server's own cache holds.
	cached *corev1.ConfigMapList
}

func configMap(name string, version int, value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(version)}, Data: map[string]string{"key": value},
	}
}

func (s *server) List(_ context.Context, o metav1.ListOptions) (*corev1.ConfigMapList, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.ResourceVersion == "0" {
		return s.cached.DeepCopy(), s.err
	}
	if o.Limit > 1 {
		s.lists++
	}
	return &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(s.version)}, Items: slices.Clone(s.objects)}, s.err
}

func (s *server) Watch(ctx context.Context, _ metav1.ListOptions) (apiwatch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watches++
	s.watcher = apiwatch.NewRaceFreeFake()
	context.AfterFunc(ctx, s.watcher.Stop)
	return s.watcher, s.err
}

// do makes a change, and returns the events that it has led to after some time.
func (s *server) do(change func(), then time.Duration) string {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	time.Sleep(then)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.events
	s.events = nil
	return fmt.Sprint(events)
}

// withCache runs a Cache of one object, a=one at version 10.
func withCache(t *testing.T, test func(t *testing.T, s *server, c *Cache[string])) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{version: 10, objects: []corev1.ConfigMap{*configMap("a", 10, "one")}}
		c := NewCache(Select(s, Selector{}), func(cm *corev1.ConfigMap) string { return cm.Data["key"] }, Options[string]{
			Silence: time.Minute,
			OnEvent: func(e Event[string]) {
				text := e.Key.Name + "=" + e.New
				if e.Deleted {
					text = fmt.Sprintf("%s gone, seen: %t", e.Key.Name, e.Object != nil)
				}
				s.mu.Lock()
				defer s.mu.Unlock()
				s.events = append(s.events, text)
			},
		})
		go c.Run(t.Context())
		expect(t, s.do(func() {}, 0), "[a=one]")
		test(t, s, c)
	})
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyAChangeOfTheValueIsAnEvent(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, _ *Cache[string]) {
		expect(t, s.do(func() { s.watcher.Modify(configMap("a", 11, "one")) }, 0), "[]")
		expect(t, s.do(func() { s.watcher.Modify(configMap("a", 12, "two")) }, 0), "[a=two]")
		expect(t, s.do(func() { s.watcher.Delete(configMap("a", 13, "two")) }, 0), "[a gone, seen: true]")
	})
}

func TestASilentWatchIsReopenedWithoutAList(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, c *Cache[string]) {
		s.do(func() {}, 14*time.Minute)
		expect(t, s.watches > 10, true)
		expect(t, s.lists, 1)
		expect(t, c.Status(), Status{Synced: true, Current: true})
	})
}

func TestAServerThatWentBackIsListedAgain(t *testing.T) {
	for name, cut := range map[string]bool{"when the watch ends": true, "when it stays silent": false} {
		t.Run(name, func(t *testing.T) {
			withCache(t, func(t *testing.T, s *server, _ *Cache[string]) {
				within := 10 * time.Minute
				if cut {
					within = time.Second
				}
				expect(t, s.do(func() {
					s.version, s.objects = 5, []corev1.ConfigMap{*configMap("a", 4, "old")}
					if cut {
						s.watcher.Stop()
					}
				}, within), "[a=old]")
			})
		})
	}
}

func TestAnOutageKeepsTheCopyAndSaysWhy(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, c *Cache[string]) {
		down := errors.New("down")
		expect(t, s.do(func() {
			s.err, s.objects = down, nil
			s.watcher.Stop()
		}, time.Minute), "[]")
		expect(t, c.Status(), Status{Synced: true, Err: down})
		expect(t, s.do(func() {
			s.err = nil
			c.Refresh()
		}, 0), "[a gone, seen: false]")
		expect(t, c.Status(), Status{Synced: true, Current: true})
	})
}

func TestAnAssumedWriteIsNotUndoneByAnOlderEvent(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, c *Cache[string]) {
		c.Assume(configMap("a", 12, "ours"))
		expect(t, s.do(func() { s.watcher.Modify(configMap("a", 11, "older")) }, 0), "[a=ours]")
		c.AssumeDeleted(configMap("a", 12, ""))
		expect(t, s.do(func() { s.watcher.Modify(configMap("a", 13, "deleting")) }, 0), "[a gone, seen: false]")
		c.Assume(configMap("unknown", 14, "deleted since"))
		expect(t, s.do(func() {}, 0), "[]")
	})
}

func TestARereadIsAheadUntilTheWatchArrives(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, c *Cache[string]) {
		key := Key{Name: "a"}
		expect(t, c.Reread(key, func() (metav1.Object, error) { return configMap("a", 12, "two"), nil }), nil)
		expect(t, s.do(func() { s.watcher.Add(configMap("b", 11, "one")) }, 0), "[a=two b=one]")
		expect(t, c.Ahead(key), true)
		expect(t, s.do(func() { s.watcher.Modify(configMap("a", 12, "two")) }, 0), "[]")
		expect(t, c.Ahead(key), false)
	})
}

func TestTheServersCacheIsUsedUnlessItWouldTakeUsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holding := func(version int, value string) *corev1.ConfigMapList {
			return &corev1.ConfigMapList{
				ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(version)}, Items: []corev1.ConfigMap{*configMap("a", version, value)},
			}
		}
		s := &server{version: 11, objects: holding(11, "two").Items, cached: holding(10, "one")}
		objects := Select(s, Selector{})
		objects.ServerCache = true
		c := NewCache(objects, func(cm *corev1.ConfigMap) string { return cm.Data["key"] }, Options[string]{Resync: time.Minute})
		go c.Run(t.Context())
		after := func(change func()) string {
			s.do(change, 3*time.Minute)
			value, _ := c.Get("", "a")
			return fmt.Sprintf("%s, %d from etcd, %d watches", value, s.lists, s.watches)
		}
		expect(t, after(func() {}), "one, 0 from etcd, 1 watches")
		expect(t, after(func() { s.watcher.Modify(configMap("a", 11, "two")) }), "two, 0 from etcd, 1 watches")
		expect(t, after(c.Refresh), "two, 1 from etcd, 2 watches")
		expect(t, after(func() { s.cached = holding(12, "missed") }), "missed, 1 from etcd, 3 watches")
		expect(t, after(func() {
			s.version, s.objects, s.cached = 5, holding(5, "restored").Items, holding(5, "restored")
			s.watcher.Stop()
		}), "restored, 2 from etcd, 4 watches")
	})
}

func TestTooManyRequestsInAStreamResumesAfterRetryAfter(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, c *Cache[string]) {
		s.do(func() { s.watcher.Error(&apierrors.NewTooManyRequests("overloaded", 8).ErrStatus) }, 7*time.Second)
		expect(t, s.watches, 1)
		expect(t, apierrors.IsTooManyRequests(c.Status().Err), true)
		s.do(func() {}, 4*time.Second)
		expect(t, s.watches, 2)
		expect(t, s.lists, 1)
		expect(t, c.Status(), Status{Synced: true, Current: true})

		s.do(func() { s.watcher.Error(&apierrors.NewResourceExpired("too old").ErrStatus) }, 2*time.Second)
		expect(t, s.lists, 2)
	})
}
