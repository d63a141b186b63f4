package checks

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

func (e *examiner) bootstrap() verdict {
	var problems []verdict
	for _, c := range e.Bootstraps {
		if v := e.bootstrapSecret(c); v.Status != report.OK {
			problems = append(problems, v)
		}
	}
	if len(problems) == 0 {
		if len(e.Bootstraps) > 1 {
			return ok(report.Cluster, "%s, one of %d", e.Bootstrap.Name, len(e.Bootstraps))
		}
		return ok(report.Cluster, "%s", e.Bootstrap.Name)
	}
	v := problems[0]
	for _, other := range problems[1:] {
		v = v.note("%s", other.Detail)
	}
	switch {
	case v.Status != report.Fail:
	case e.ourAgent() && e.Certified():
		v.Status = report.Warn
		v = v.note("The agent has its certificate. It needs this secret only to join again.")
	case e.ourAgent() && len(problems) < len(e.Bootstraps):
		v.Status = report.Warn
	}
	return v
}

// ourAgent reports whether the agent that leads, or led last, is not the reference implementation's.
func (e *examiner) ourAgent() bool {
	if holder, reference := e.Agents[0].Holder(); holder != "" {
		return !reference
	}
	return e.Registration != nil || e.condition(names.ConditionHubRegistered).Reason == names.ReasonNoLeader
}

func (e *examiner) bootstrapSecret(c *facts.Credential) verdict {
	switch {
	case c.Unreadable != nil:
		return unread("secret "+c.Name, c.Unreadable)
	case c.Missing:
		return fail(report.Cluster, "there is no secret %s/%s", e.Namespace, c.Name).
			fix(e.here(), "store the hub's bootstrap kubeconfig", e.replaceSecret(c.Name))
	case c.Invalid == nil:
		return ok(report.Cluster, "")
	}
	f := remote.Classify(nil, c.Invalid)
	// The reference implementation's agent does run programs and read files.
	if _, reference := e.Agents[0].Holder(); reference && (errors.Is(c.Invalid, remote.ErrExecPlugin) || errors.Is(c.Invalid, remote.ErrFileReference)) {
		return skip("secret %s refers to a program or a file", c.Name)
	}
	return fail(report.Cluster, "secret %s/%s: %s", e.Namespace, c.Name, f.Cause).fix(e.here(), f.Fix, e.replaceSecret(c.Name))
}

// file judges a kubeconfig that is about to become a bootstrap secret.
func (e *examiner) file() verdict {
	c := e.Bootstrap
	if c.Invalid != nil {
		f := remote.Classify(nil, c.Invalid)
		return fail(report.Workstation, "%s", f.Cause).fix(report.OnWorkstation, f.Fix)
	}
	var warnings []verdict
	if c.NeedsFiles {
		warnings = append(warnings, warn(report.Workstation, "it refers to other files, which a secret made from it alone will lack").
			fix(report.OnWorkstation, "inline them", shell("kubectl --kubeconfig %s config view --minify --flatten > bootstrap-inline.kubeconfig", c.Name)))
	}
	if c.Kubeconfig.Insecure {
		warnings = append(warnings, warn(report.Workstation, "it sets insecure-skip-tls-verify, so anyone on the path can pose as the hub").
			fix(report.OnWorkstation, "give the hub's CA as certificate-authority-data instead"))
	}
	if e.loopback() {
		warnings = append(warnings, warn(report.Workstation, "%s", loopbackNote).
			fix(report.OnWorkstation, "give an address that the cluster's pods can reach; for kind, kind get kubeconfig --internal shows one"))
	}
	if len(warnings) == 0 {
		return ok(report.Workstation, "")
	}
	v := warnings[0]
	for _, other := range warnings[1:] {
		v = v.note("Also, %s.", other.Detail)
	}
	return v
}

const loopbackNote = "its server is a loopback address, which in a pod is the pod itself"

// kubeconfig is the one that the agent connects with, or nil.
func (e *examiner) kubeconfig() *remote.Kubeconfig {
	if e.Certified() && e.HubSecret.Kubeconfig != nil {
		return e.HubSecret.Kubeconfig
	}
	return e.Bootstrap.Kubeconfig
}

func (e *examiner) hubHost() string {
	if k := e.kubeconfig(); k != nil {
		if u, err := k.URL(); err == nil {
			return u.Hostname()
		}
	}
	return ""
}

func (e *examiner) loopback() bool {
	host := e.hubHost()
	return (host == "localhost" || net.ParseIP(host).IsLoopback()) && e.kubeconfig().ProxyURL == ""
}

// credentialSummary says which credential is in use, and until when a bootstrap one works.
func (e *examiner) credentialSummary() string {
	k := e.kubeconfig()
	if e.Certified() || k == nil {
		return ""
	}
	expiries := []time.Time{k.TokenExpiry()}
	if cert := k.Certificate(); cert != nil {
		expiries = append(expiries, cert.NotAfter)
	}
	if i := slices.IndexFunc(expiries, e.Now.Before); i >= 0 {
		return fmt.Sprintf("the bootstrap credential, which expires in %s", e.until(expiries[i]))
	}
	return "the bootstrap credential"
}
