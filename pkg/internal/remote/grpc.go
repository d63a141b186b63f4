package remote

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/cloudevents"
)

// grpcWords puts what is said of a kubeconfig in the terms of config.yaml.
var grpcWords = strings.NewReplacer(
	fixExport, fixGRPCConfig,
	fixServerURL, "check that the url in config.yaml is that of the hub's gRPC server",
	"the kubeconfig's server, or as its tls-server-name", "the url in config.yaml", ", and check tls-server-name", "",
	"set proxy-url in the kubeconfig", "set the Klusterlet's https-proxy annotation", "the kubeconfig's proxy-url or ", "",
	"the kubeconfig's server", "config.yaml's url", "the kubeconfig", "config.yaml", "https://HOST:PORT", "HOST:PORT",
	"certificate-authority-data", "caData", "certificate-authority", "caData",
	"client-certificate-data", "clientCertData", "client-certificate", "clientCertData", "client-key-data", "clientKeyData", "client-key", "clientKeyData",
	"the health of the API server", "the health of the gRPC server, of the API server", "API server", "gRPC server",
)

// GRPCClient returns a client whose errors carry what Classify needs. It always uses TLS, and trusts
// the public CAs only if there is no other.
func (k *Kubeconfig) GRPCClient(o DialOptions, cluster, userAgent string) (*cloudevents.Client, error) {
	server, errServer := k.URL()
	proxy, errProxy := k.proxyFunc(o)
	if err := cmp.Or(errServer, errProxy); err != nil {
		return nil, err
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(k.CAData) > 0 {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(k.CAData)
	}
	if len(k.CertData) > 0 {
		pair, err := tls.X509KeyPair(k.CertData, k.KeyData)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		through, err := proxy(&http.Request{URL: server})
		if err != nil {
			return nil, &connectError{err: err, step: StepProxy}
		}
		if through != nil {
			conn, err := o.tunnel(ctx, through, address, config.RootCAs)
			if err != nil {
				return nil, &connectError{err: err, step: StepProxy, proxy: proxyName(through)}
			}
			return conn, nil
		}
		conn, err := o.dial(ctx, network, address)
		if err != nil {
			return nil, &connectError{err: err, step: guessStep(err), alias: o.Alias(server.Hostname())}
		}
		return conn, nil
	}
	return cloudevents.NewClient(cloudevents.Config{Address: hostPort(server), Dial: dial, TLS: config, Token: k.Token, UserAgent: userAgent}, cluster)
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

// tunnel connects through an HTTP proxy. gRPC's own does so only by the process's environment, and without aliases.
func (o DialOptions) tunnel(ctx context.Context, proxy *url.URL, address string, roots *x509.CertPool) (net.Conn, error) {
	if proxy.Scheme != "http" && proxy.Scheme != "https" {
		return nil, errors.New("gRPC goes only through http and https proxies")
	}
	raw, err := o.dial(ctx, "tcp", hostPort(proxy))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	conn := raw
	if proxy.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: proxy.Hostname(), RootCAs: roots, MinVersion: tls.VersionTLS12})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := proxy.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	var answer *http.Response
	if err = request.Write(conn); err == nil {
		// The server says nothing before the handshake, so the reader keeps none of its bytes.
		answer, err = http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the tunnel.
	}
	if err == nil && answer.StatusCode != http.StatusOK {
		err = &proxyRefusal{status: answer.StatusCode}
	}
	if err != nil {
		_ = raw.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return conn, nil
}

// checkGRPC opens a stream for each resource of access that has one, which is the only review that the server offers.
func checkGRPC(ctx context.Context, k *Kubeconfig, o DialOptions, access []authorizationv1.ResourceAttributes) *Failure {
	// The server requires a cluster name. The default applies only if access has none.
	cluster := "klusterlet"
	wanted := map[string]bool{}
	for _, a := range access {
		cluster, wanted[a.Resource] = cmp.Or(a.Namespace, a.Name, cluster), true
	}
	client, err := k.GRPCClient(o, cluster, rest.DefaultKubernetesUserAgent())
	if err != nil {
		return Classify(k, err)
	}
	defer client.Close()
	for _, stream := range []struct {
		resource string
		dataType cloudevents.DataType
	}{{"managedclusters", cloudevents.Clusters}, {"certificatesigningrequests", cloudevents.CSRs}, {"leases", cloudevents.Leases}, {"manifestworks", cloudevents.Works}} {
		if !wanted[stream.resource] {
			continue
		}
		if _, err := client.Subscribe(ctx, stream.dataType); err != nil {
			return Classify(k, err)
		}
	}
	return nil
}
