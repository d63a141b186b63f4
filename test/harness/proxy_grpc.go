package harness

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"google.golang.org/grpc/codes"
)

// grpcRelay passes gRPC calls on. A ReverseProxy would split the one frame in which a call is refused.
type grpcRelay struct {
	target    *url.URL
	transport http.RoundTripper
}

func (g grpcRelay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out := r.Clone(r.Context())
	out.RequestURI, out.URL.Scheme, out.URL.Host = "", g.target.Scheme, g.target.Host
	response, err := g.transport.RoundTrip(out)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	if response.StatusCode != http.StatusOK {
		// An injected failure becomes what the server says of the same fault.
		code := map[int]codes.Code{http.StatusUnauthorized: codes.Unauthenticated, http.StatusForbidden: codes.PermissionDenied}[response.StatusCode]
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", fmt.Sprint(uint32(cmp.Or(code, codes.FailedPrecondition))))
		w.Header().Set("Grpc-Message", url.PathEscape(fmt.Sprintf(`{"ErrStatus":{"code":%d,"message":%q}}`, response.StatusCode, http.StatusText(response.StatusCode))))
		if code == codes.PermissionDenied {
			w.Header().Set("Grpc-Message", url.PathEscape("access denied: the event is not allowed, (cluster=injected)"))
		}
	}
	if w.Header().Get("Grpc-Status") != "" {
		w.Header()["Content-Length"] = nil
		return
	}
	flusher := flushing{w}
	_, _ = flusher.Write(nil)
	_, _ = io.Copy(flusher, response.Body) // Either side may hang up.
	for key, values := range response.Trailer {
		w.Header()[http.TrailerPrefix+key] = values
	}
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	return n, cmp.Or(err, http.NewResponseController(f.ResponseWriter).Flush())
}
