package irsa

import (
	"context"
	"net/http"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/transport"

	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/task"
)

const (
	// tokenUse leaves a third of a token's life for clocks that differ.
	tokenUse = eksTokenLife * 2 / 3
	// stsTimeout is less than any request's, so that it is STS that gets the blame.
	stsTimeout = 8 * time.Second
)

// Tokens gives requests to an EKS cluster their tokens. All connections of a process share it, so
// that STS is asked no more often for there being several. The zero value is ready.
type Tokens struct {
	mu      sync.Mutex
	sources map[eks.Login]*source
}

// For is a remote.DialOptions.EKS.
func (t *Tokens) For(login eks.Login) transport.WrapperFunc {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sources == nil {
		t.sources = map[eks.Login]*source{}
	}
	if t.sources[login] == nil {
		t.sources[login] = &source{login: login, backoff: task.Backoff{First: time.Second, Max: 30 * time.Second}}
	}
	source := t.sources[login]
	return func(next http.RoundTripper) http.RoundTripper { return bearer{source, next} }
}

// source holds a token, or why there is none, until it is time to ask again.
type source struct {
	login eks.Login

	mu     sync.Mutex
	signer *signer
	token  string
	err    error
	until  time.Time
	// backoff paces STS while it, or the hub, refuses.
	backoff task.Backoff
	// ahead is the hub's clock minus ours. A token that is dated by a wrong clock is refused.
	ahead time.Duration
	// rejected means that the hub has answered 401 to the token.
	rejected bool
}

func (s *source) get(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.until) {
		return s.token, s.err
	}
	// Others wait for the same token, so one caller's end must not fail it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stsTimeout)
	defer cancel()
	if s.rejected || s.signer == nil {
		// Both steps' keys may be what the hub refuses.
		s.signer, s.err = newSigner(ctx, s.login)
	}
	if s.signer != nil {
		s.token, s.err = s.signer.token(ctx, time.Now().Add(s.ahead))
	}
	s.rejected, s.until = false, time.Now().Add(tokenUse)
	if s.err != nil {
		s.until = time.Now().Add(s.backoff.Step())
	}
	return s.token, s.err
}

// answered notes what the hub made of a token.
func (s *source) answered(token string, response *http.Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case token != s.token || s.rejected:
	case response.StatusCode != http.StatusUnauthorized:
		s.backoff.Reset()
	default:
		s.rejected, s.until = true, time.Now().Add(s.backoff.Step())
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			s.ahead = time.Until(date)
		}
	}
}

type bearer struct {
	source *source
	next   http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := b.source.get(request.Context())
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	request = utilnet.CloneRequest(request)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := b.next.RoundTrip(request)
	if err == nil {
		b.source.answered(token, response)
	}
	return response, err
}

// WrappedRoundTripper lets client-go reach the transport underneath, to close its connections.
func (b bearer) WrappedRoundTripper() http.RoundTripper { return b.next }
