package remote

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/klusterlet/pkg/internal/cloudevents"
)

const fixServerURL = "check that the kubeconfig's server is the URL of the API server"

// Classify names the step at which err arose, its cause and the fix. It takes the errors of Load,
// for which k may be nil, and those of a client made from RESTConfig. It returns nil for nil.
func Classify(k *Kubeconfig, err error) *Failure {
	if err == nil {
		return nil
	}
	if k == nil {
		k = &Kubeconfig{}
	}
	var (
		known   *Failure
		unread  *loadError
		status  *apierrors.StatusError
		connect *connectError
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &unread):
		return k.failure(StepKubeconfig, unread.cause, unread.fix)
	case errors.As(err, &status):
		return k.classifyStatus(status)
	case errors.Is(err, cloudevents.ErrNotServed):
		return k.failure(StepServer, cloudevents.ErrNotServed.Error(), fixServerURL)
	case !errors.As(err, &connect):
		connect = &connectError{err: err, step: guessStep(err)}
	}
	u, urlErr := k.URL()
	if urlErr != nil {
		u = &url.URL{Host: "the server"}
	}
	var cause, fix string
	switch connect.step {
	case StepDNS:
		cause, fix = explainDNS(u.Hostname(), err)
	case StepTCP:
		cause, fix = explainTCP(u.Host, connect)
	case StepProxy:
		cause, fix = explainProxy(u.Host, connect)
	case StepTLS:
		cause, fix = k.explainTLS(err)
	default:
		cause, fix = NetworkCause(err), "check that the API server is up, and any load balancer or proxy in front of it"
	}
	return k.failure(connect.step, cause, fix)
}

// guessStep places an error that was not traced: it came after connecting, or from another client.
func guessStep(err error) Step {
	var (
		op        *net.OpError
		dns       *net.DNSError
		unproven  *tls.CertificateVerificationError
		handshake *cloudevents.HandshakeError
	)
	isOp := errors.As(err, &op)
	switch {
	case isOp && (op.Op == "proxyconnect" || strings.HasPrefix(op.Op, "socks")):
		return StepProxy
	case errors.As(err, &dns):
		return StepDNS
	case isOp && op.Op == "dial":
		return StepTCP
	case errors.As(err, &unproven), errors.As(err, &handshake), isOp && op.Op == "remote error":
		return StepTLS
	}
	return StepServer
}

// NetworkCause words an error without the addresses and ports that change between tries.
func NetworkCause(err error) string {
	var (
		dns   *net.DNSError
		errno syscall.Errno
		call  *url.Error
	)
	switch {
	case errors.As(err, &dns):
		return fmt.Sprintf("the name %s does not resolve", dns.Name)
	case timedOut(err):
		return "there was no answer in time"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the other side closed the connection"
	case errors.As(err, &errno):
		return errno.Error()
	case errors.As(err, &call):
		err = call.Err
	}
	return steady(err.Error())
}

func explainDNS(host string, err error) (cause, fix string) {
	cause = fmt.Sprintf("the name %s does not resolve: no DNS server gave an answer", host)
	if dns := new(net.DNSError); errors.As(err, &dns) && dns.IsNotFound {
		cause = fmt.Sprintf("the name %s does not resolve: DNS has no such host", host)
	}
	return cause, "correct the kubeconfig's server, add the name to DNS, or give its address in the Klusterlet's spec.hubApiServerHostAlias"
}

func explainTCP(host string, e *connectError) (cause, fix string) {
	fix = "check the server's host and port, that it is up, and that no firewall is in the way; if a proxy is needed, set proxy-url in the kubeconfig"
	if e.alias != "" {
		host = fmt.Sprintf("%s at its alias %s", host, e.alias)
		fix = "check the alias's address in spec.hubApiServerHostAlias, that the server is up, and that no firewall is in the way"
	}
	return fmt.Sprintf("cannot connect to %s: %s", host, NetworkCause(e.err)), fix
}

func explainProxy(host string, e *connectError) (cause, fix string) {
	proxy := strings.TrimSpace("the proxy " + e.proxy)
	var (
		refusal  *proxyRefusal
		unproven *tls.CertificateVerificationError
	)
	switch {
	case errors.As(e.err, &unproven):
		return fmt.Sprintf("%s is not trusted: %s", proxy, describeServed(unproven)),
			"add the proxy's CA to the kubeconfig's certificate-authority-data"
	case !errors.As(e.err, &refusal):
		return fmt.Sprintf("cannot connect through %s: %s", proxy, NetworkCause(e.err)),
			"correct the kubeconfig's proxy-url or the HTTPS_PROXY setting, and check that the proxy is up"
	case refusal.status == http.StatusProxyAuthRequired:
		return proxy + " wants other credentials (407 Proxy Authentication Required)",
			"put the right user and password in the proxy's URL: http://USER:PASSWORD@HOST:PORT"
	}
	return fmt.Sprintf("%s did not connect to %s (%d %s)", proxy, host, refusal.status, http.StatusText(refusal.status)),
		fmt.Sprintf("check that the proxy allows CONNECT to %s, and can resolve and reach it", host)
}

func (k *Kubeconfig) explainTLS(err error) (cause, fix string) {
	var (
		unproven  *tls.CertificateVerificationError
		wrongName x509.HostnameError
		bad       x509.CertificateInvalidError
		notTLS    tls.RecordHeaderError
		alert     *net.OpError
	)
	switch {
	case errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return "the server does not speak TLS on this port", fixServerURL
	case errors.As(err, &alert) && alert.Op == "remote error":
		return "the server ended the handshake with " + alert.Err.Error(),
			"have any load balancer in front of the API server pass TLS through, and check tls-server-name"
	case !errors.As(err, &unproven):
		return "the handshake did not finish: " + NetworkCause(err),
			"check that the API server is up behind any load balancer, and that no firewall cuts TLS or drops large packets"
	case errors.As(err, &wrongName):
		return fmt.Sprintf("the server's certificate is not valid for %s: %s", wrongName.Host, describeServed(unproven)),
			"use one of those names as the kubeconfig's server, or as its tls-server-name"
	case errors.As(err, &bad) && bad.Reason == x509.Expired:
		return fmt.Sprintf("the certificate of %q is valid only from %s to %s: %s", bad.Cert.Subject,
				timestamp(bad.Cert.NotBefore), timestamp(bad.Cert.NotAfter), describeServed(unproven)),
			"correct this machine's clock, or renew that certificate"
	}
	trusted := "the kubeconfig's CA"
	if len(k.CAData) == 0 {
		trusted = "a public CA, and the kubeconfig names no other"
	}
	return fmt.Sprintf("the server's certificate is not signed by %s: %s", trusted, describeServed(unproven)),
		"if that issuer is the server's own, put its CA in the kubeconfig's certificate-authority-data; if not, something intercepts TLS"
}

func describeServed(e *tls.CertificateVerificationError) string {
	if len(e.UnverifiedCertificates) == 0 {
		return "it sent no certificate"
	}
	leaf := e.UnverifiedCertificates[0]
	names := slices.Clone(leaf.DNSNames)
	for _, ip := range leaf.IPAddresses {
		names = append(names, ip.String())
	}
	if len(names) == 0 {
		names = []string{"no name"}
	}
	return fmt.Sprintf("it was issued by %q for %s", leaf.Issuer, firstFew(names))
}
