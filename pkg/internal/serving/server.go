// Package serving is the HTTPS port of a pod: health, metrics and, on request, profiles.
package serving

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/task"
)

// Options say where and how to serve.
type Options struct {
	Listen string
	// TLSMinVersion and TLSCipherSuites take the names of Kubernetes' like-named flags.
	TLSMinVersion   string
	TLSCipherSuites []string
	// TLSGroups is read by ParseTLSGroups.
	TLSGroups []string
	Profiling bool
}

// Server is a listening HTTPS server.
type Server struct {
	http     *http.Server
	listener net.Listener
}

// Listen binds the port, so that a wrong address or TLS setting is known before anything else starts.
func Listen(ctx context.Context, o Options) (*Server, error) {
	config, err := tlsConfig(ctx, o)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	// Port scanners and TCP probes would log a failed handshake each.
	errorLog := log.New(io.Discard, "", 0)
	if klog.FromContext(ctx).V(4).Enabled() {
		errorLog = klog.NewStandardLogger("INFO")
	}
	return &Server{
		listener: tls.NewListener(listener, config),
		http: &http.Server{
			Handler:           handler(o.Profiling),
			ReadHeaderTimeout: 10 * time.Second,
			IdleTimeout:       90 * time.Second,
			MaxHeaderBytes:    64 << 10,
			ErrorLog:          errorLog,
		},
	}, nil
}

// Address is the address that the server is bound to.
func (s *Server) Address() string {
	return s.listener.Addr().String()
}

// Serve answers requests until ctx is done.
func (s *Server) Serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = s.http.Close() })()
	err := s.http.Serve(s.listener)
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("serving on %s: %w", s.Address(), err)
}

func handler(profiling bool) http.Handler {
	mux := http.NewServeMux()
	// A restart cures neither a lost hub nor a lost election, so health depends on nothing.
	for _, path := range []string{"/healthz", "/livez", "/readyz"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
	}
	// A gzip writer takes a megabyte, to save a few kilobytes.
	mux.Handle("GET /metrics", promhttp.HandlerFor(gatherer(), promhttp.HandlerOpts{DisableCompression: true, MaxRequestsInFlight: 4}))
	if profiling {
		mux.HandleFunc("GET /debug/pprof/profile", serveCPUProfile)
		mux.HandleFunc("GET /debug/pprof/{name}", serveProfile)
	}
	return mux
}

// These handlers stand in for net/http/pprof, which registers itself globally and exposes the command line.

const maxProfileSeconds = 300

func serveProfile(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		http.Error(w, "unknown profile: try heap, allocs, goroutine or profile", http.StatusNotFound)
		return
	}
	if gc, _ := strconv.Atoi(r.FormValue("gc")); gc > 0 {
		runtime.GC()
	}
	debug, _ := strconv.Atoi(r.FormValue("debug"))
	_ = profile.WriteTo(w, debug) // fails only if the client has left
}

func serveCPUProfile(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(cmp.Or(r.FormValue("seconds"), "30"))
	if err != nil || seconds < 1 || seconds > maxProfileSeconds {
		http.Error(w, "seconds must be from 1 to "+strconv.Itoa(maxProfileSeconds), http.StatusBadRequest)
		return
	}
	if err := pprof.StartCPUProfile(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	task.Wait(r.Context(), time.Duration(seconds)*time.Second, nil)
}
