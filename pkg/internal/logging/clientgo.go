package logging

import (
	"context"
	"fmt"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/utils/lru"
)

const (
	// episodeGap is longer than any back-off in client-go, so an error that stays away for this long has ended.
	episodeGap = 5 * time.Minute
	// maxEpisodes bounds the memory that errors from a server can take.
	maxEpisodes = 256
)

// QuietClientGo makes client-go state each of its repeating errors, such as a failing watch, and
// each warning from an API server once. Call it before any client is in use.
func QuietClientGo() {
	seen := newEpisodes()
	// The first handler logs. The others limit the rate.
	utilruntime.ErrorHandlers[0] = seen.handleError
	rest.SetDefaultWarningHandlerWithContext(seen)
}

// episodes tells the first of a run of equal messages from the rest. client-go does not
// report a recovery, so a run ends when the message stays away.
type episodes struct {
	mu   sync.Mutex
	last *lru.Cache
}

func newEpisodes() *episodes {
	return &episodes{last: lru.New(maxEpisodes)}
}

func (e *episodes) begins(message string, now time.Time) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	last, known := e.last.Get(message)
	e.last.Add(message, now)
	return !known || now.Sub(last.(time.Time)) > episodeGap
}

func (e *episodes) handleError(ctx context.Context, err error, msg string, kv ...any) {
	if ctx.Err() != nil {
		return
	}
	logger := klog.FromContext(ctx).WithCallDepth(3)
	first := e.begins(fingerprint(msg, err)+fmt.Sprint(kv...), time.Now())
	if first {
		logger.Error(err, msg, kv...)
		return
	}
	logger.V(4).Info(msg, append([]any{"err", err}, kv...)...)
}

// HandleWarningHeaderWithContext implements rest.WarningHandlerWithContext.
func (e *episodes) HandleWarningHeaderWithContext(ctx context.Context, code int, _, text string) {
	const miscellaneous = 299 // the only code that API servers send
	if code != miscellaneous || text == "" {
		return
	}
	first := e.begins(text, time.Now())
	if first {
		klog.FromContext(ctx).Info("The API server sent a warning", "warning", text)
	}
}
