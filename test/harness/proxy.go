package harness

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// ProxyMode is how a Proxy treats traffic.
type ProxyMode int32

const (
	// Forward passes traffic on.
	Forward ProxyMode = iota
	// Refuse closes the port and all connections.
	Refuse
	// Silent keeps connections open and drops what they carry, like a firewall. A connection
	// that has lost bytes stays dead.
	Silent
	// Severed is Silent, but connections that were idle meanwhile stay dead too.
	Severed
)

func (m ProxyMode) drops() bool { return m == Silent || m == Severed }

// Proxy stands on loopback between a client and one cluster, and can cut the two off.
type Proxy struct {
	// host, if set, replaces the cluster's address in Address.
	host string
	// Address is the proxy's host and port.
	Address string

	target  string
	connect bool
	user    *url.Userinfo
	mode    atomic.Int32
	tunnels atomic.Int64

	mu       sync.Mutex
	listener net.Listener
	// conns says of each open connection whether it is dead.
	conns map[net.Conn]*atomic.Bool
}

// StartTCPProxy forwards a loopback port to the server that agents use. Use URL as a kubeconfig's server.
func (c *Cluster) StartTCPProxy() (*Proxy, error) { return c.startProxy(&Proxy{target: c.hostPort()}) }

// StartLoopbackProxy is StartTCPProxy on 127.0.0.1, which a real pod reaches only with hostNetwork.
func (c *Cluster) StartLoopbackProxy() (*Proxy, error) {
	return c.startProxy(&Proxy{target: c.hostPort(), host: "127.0.0.1"})
}

// StartAPIServerProxy is StartTCPProxy for the API server, whatever the transport under test.
func (c *Cluster) StartAPIServerProxy() (*Proxy, error) {
	return c.startProxy(&Proxy{target: c.apiHostPort()})
}

// StartHTTPProxy starts a CONNECT proxy that asks for the credentials, unless they are nil. It sends
// every tunnel to this cluster, whatever host is asked for. Use URL as a kubeconfig's proxy-url.
func (c *Cluster) StartHTTPProxy(user *url.Userinfo) (*Proxy, error) {
	return c.startProxy(&Proxy{target: c.hostPort(), connect: true, user: user})
}

// StartGRPCProxy is StartHTTPProxy for the gRPC server, whatever the transport under test.
func (h *Hub) StartGRPCProxy(user *url.Userinfo) (*Proxy, error) {
	return h.startProxy(&Proxy{target: h.GRPC, connect: true, user: user})
}

func (c *Cluster) hostPort() string { return cmp.Or(c.agentAddress, c.apiHostPort()) }

func (c *Cluster) apiHostPort() string {
	return net.JoinHostPort(c.options.Address, fmt.Sprint(c.port))
}

func (c *Cluster) startProxy(p *Proxy) (*Proxy, error) {
	port, err := ReservePort()
	if err != nil {
		return nil, err
	}
	p.Address = net.JoinHostPort(cmp.Or(p.host, c.options.Address), fmt.Sprint(port))
	p.conns = map[net.Conn]*atomic.Bool{}
	return p, p.SetMode(Forward)
}

// URL is the proxy as a kubeconfig names it.
func (p *Proxy) URL() string {
	if p.connect {
		return (&url.URL{Scheme: "http", User: p.user, Host: p.Address}).String()
	}
	return "https://" + p.Address
}

// Tunnels counts the connections that reached the cluster.
func (p *Proxy) Tunnels() int { return int(p.tunnels.Load()) }

// Stop closes the port and all connections.
func (p *Proxy) Stop() { _ = p.SetMode(Refuse) /* Only listening can fail. */ }

// SetMode changes how traffic is treated, on open connections too.
func (p *Proxy) SetMode(mode ProxyMode) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mode.Store(int32(mode))
	if mode == Severed {
		for _, dead := range p.conns {
			dead.Store(true)
		}
	}
	switch {
	case mode == Refuse && p.listener != nil:
		p.listener.Close()
		p.listener = nil
		for conn := range p.conns {
			conn.Close()
		}
	case mode != Refuse && p.listener == nil:
		p.listener, err = net.Listen("tcp", p.Address)
		if err == nil {
			go p.accept(p.listener)
		}
	}
	return err
}

func (p *Proxy) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		dead := &atomic.Bool{}
		dead.Store(ProxyMode(p.mode.Load()) == Severed)
		p.conns[conn] = dead
		if p.listener != listener {
			conn.Close()
		}
		p.mu.Unlock()
		go func() {
			p.serve(conn, dead)
			conn.Close()
			p.mu.Lock()
			defer p.mu.Unlock()
			delete(p.conns, conn)
		}()
	}
}

func (p *Proxy) serve(conn net.Conn, dead *atomic.Bool) {
	fromClient := bufio.NewReader(conn)
	if p.connect && !p.admit(fromClient, lossy{conn, p, dead}) {
		return
	}
	server, err := net.DialTimeout("tcp", p.target, 10*time.Second)
	if err != nil {
		return
	}
	defer server.Close()
	p.tunnels.Add(1)
	go func() {
		_, _ = io.Copy(lossy{conn, p, dead}, server) // Either side may hang up.
		if !dead.Load() && !ProxyMode(p.mode.Load()).drops() {
			conn.Close()
		}
	}()
	_, _ = io.Copy(lossy{server, p, dead}, fromClient)
}

// admit answers the CONNECT request.
func (p *Proxy) admit(fromClient *bufio.Reader, toClient io.Writer) bool {
	request, err := http.ReadRequest(fromClient)
	if err != nil {
		return false
	}
	status := http.StatusOK
	if request.Method != http.MethodConnect {
		status = http.StatusMethodNotAllowed
	} else if p.user != nil {
		password, _ := p.user.Password()
		if request.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(p.user.Username()+":"+password)) {
			status = http.StatusProxyAuthRequired
		}
	}
	_, err = fmt.Fprintf(toClient, "HTTP/1.1 %d %s\r\n\r\n", status, http.StatusText(status))
	return err == nil && status == http.StatusOK
}

// lossy is one direction of a connection. It drops everything once the proxy was silent during a write.
type lossy struct {
	to    io.Writer
	proxy *Proxy
	dead  *atomic.Bool
}

func (l lossy) Write(data []byte) (int, error) {
	if ProxyMode(l.proxy.mode.Load()).drops() {
		l.dead.Store(true)
	}
	if l.dead.Load() {
		return len(data), nil
	}
	return l.to.Write(data)
}
