package remote

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
)

// Step is a stage of connecting. The values are stored in the agents' state.
type Step string

// The steps, in the order in which a connection takes them.
const (
	StepKubeconfig Step = "Kubeconfig"
	// StepAWS is a pod that has no AWS credential, or cannot reach STS.
	StepAWS            Step = "AWS"
	StepDNS            Step = "DNS"
	StepTCP            Step = "TCP"
	StepProxy          Step = "Proxy"
	StepTLS            Step = "TLS"
	StepAuthentication Step = "Authentication"
	StepPermission     Step = "Permission"
	// StepServer is a server that was reached, and failed or is no Kubernetes API server.
	StepServer Step = "Server"
)

// Failure says why a connection fails and what to do. It holds no credential, and the same fault
// gives the same text at every try, so it can go into a condition without causing a write.
type Failure struct {
	Step   Step
	Server string
	Cause  string
	Fix    string
}

func (f *Failure) Error() string {
	text := f.Cause
	if f.Server != "" {
		text = fmt.Sprintf("%s failed at the %s step: %s", f.Server, f.Step, f.Cause)
	}
	if f.Fix != "" {
		text += "; fix: " + f.Fix
	}
	return text
}

// failure builds a Failure, cleaning the parts that a server or a user wrote.
func (k *Kubeconfig) failure(step Step, cause, fix string) *Failure {
	if k.API != nil {
		cause, fix = grpcWords.Replace(cause), grpcWords.Replace(fix)
	}
	f := &Failure{Step: step, Cause: oneLine(k.Redact(cause)), Fix: oneLine(fix)}
	if _, err := k.URL(); err == nil {
		f.Server = k.Server
	}
	return f
}

// Redact removes the kubeconfig's token and proxy password from a text that someone else wrote.
func (k *Kubeconfig) Redact(text string) string {
	secrets := []string{k.Token}
	if proxy, err := url.Parse(k.ProxyURL); err == nil && proxy.User != nil {
		password, _ := proxy.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(proxy.User.Username() + ":" + password))
		secrets = append(secrets, basic, proxy.User.String(), password)
	}
	for _, secret := range secrets {
		// Blanking a shorter one wherever it occurs in a word would garble the text, and spell it out.
		if len(secret) >= 8 {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}
