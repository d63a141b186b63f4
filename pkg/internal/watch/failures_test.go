package watch

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func answer(code, retryAfter int) error {
	return apierrors.NewGenericServerResponse(code, "get", schema.GroupResource{}, "", "", retryAfter, false)
}

func TestOnlyALastingFailureIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var failing atomic.Bool
		s := &server{version: 10}
		ctx := WithFailures(t.Context(), func(text string) { failing.Store(text != "") })
		go NewCache(Select(s, Selector{}), Whole[*corev1.ConfigMap], Options[*corev1.ConfigMap]{Subject: "ConfigMaps"}).Run(ctx)
		s.do(func() {}, time.Minute)
		for _, step := range []struct {
			name  string
			err   error
			lasts time.Duration
			told  bool
		}{
			{"a restart", answer(http.StatusServiceUnavailable, 0), 15 * time.Second, false},
			{"an outage", answer(http.StatusServiceUnavailable, 0), time.Minute, true},
			{"a recovery", nil, time.Minute, false},
			{"a resource that is not installed", answer(http.StatusNotFound, 0), time.Hour, false},
			{"a refusal", answer(http.StatusForbidden, 0), time.Minute, true},
		} {
			s.do(func() {
				s.err = step.err
				s.watcher.Stop()
			}, step.lasts)
			if failing.Load() != step.told {
				t.Errorf("%s: told is %t", step.name, failing.Load())
			}
		}
	})
}

func TestABusyServerIsNotListedAgain(t *testing.T) {
	withCache(t, func(t *testing.T, s *server, c *Cache[string]) {
		s.do(func() {
			s.err = answer(http.StatusTooManyRequests, 32)
			s.watcher.Stop()
		}, 5*time.Minute)
		s.do(func() { s.err = nil }, time.Minute)
		expect(t, s.lists, 1)
		expect(t, c.Status(), Status{Synced: true, Current: true})
	})
}
