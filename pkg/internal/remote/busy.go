package remote

import (
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/klusterlet/pkg/internal/task"
)

// answerTime is what a request must have left after a wait. With less, its end would look like a dead connection.
const answerTime = 15 * time.Second

// patience obeys Retry-After. client-go does too, but it sleeps past the caller's deadline, which hides
// the answer. So a wait that does not fit is returned as an error, and so is each try until it is over.
type patience struct {
	next http.RoundTripper

	mu sync.Mutex
	// told is by path: one resource that is not ready must not hold up the heartbeat.
	told map[string]retryAfter
}

type retryAfter struct {
	code  int
	until time.Time
}

func (r retryAfter) err(method string) error {
	seconds := int(time.Until(r.until)/time.Second) + 1
	return apierrors.NewGenericServerResponse(r.code, method, schema.GroupResource{}, "", http.StatusText(r.code), seconds, true)
}

func (p *patience) RoundTrip(req *http.Request) (*http.Response, error) {
	p.mu.Lock()
	maps.DeleteFunc(p.told, func(_ string, r retryAfter) bool { return !time.Now().Before(r.until) })
	told, waiting := p.told[req.URL.Path]
	p.mu.Unlock()
	if waiting {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, told.err(req.Method)
	}

	resp, err := p.next.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode < http.StatusInternalServerError {
		return resp, err
	}
	seconds, errHeader := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31)
	told = retryAfter{resp.StatusCode, time.Now().Add(min(time.Duration(seconds)*time.Second, task.LongestRetryAfter))}
	deadline, _ := req.Context().Deadline()
	if fits := deadline.Sub(told.until) >= answerTime; errHeader != nil || fits {
		return resp, nil
	}
	_ = resp.Body.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.told[req.URL.Path] = told
	return nil, told.err(req.Method)
}

// WrappedRoundTripper lets client-go close the idle connections.
func (p *patience) WrappedRoundTripper() http.RoundTripper { return p.next }
