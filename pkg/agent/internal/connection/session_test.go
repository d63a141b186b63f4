package connection

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/hub/kube"
	"example.com/klusterlet/pkg/internal/remote"
)

// notedConnection notes what is done to a connection.
type notedConnection struct {
	hub.Connection
	note func(string)
}

func (c notedConnection) Works() (hub.WorkSource, error) {
	c.note("new source")
	return c.Connection.Works()
}

func (c notedConnection) Close() {
	c.note("close")
	c.Connection.Close()
}

func TestSessionPublishesItsHubOnlyWhileThePlanHasWork(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	var steps []string
	note := func(step string) { steps = append(steps, step) }
	config := &Config{Dialer: kube.Dialer{}, Identity: auth.Identity{Cluster: "edge"}, Publish: func(current *hub.Current) {
		if current == nil {
			note("no hub")
		} else {
			note(current.ClusterName + " on " + current.Address)
		}
	}}
	first := &auth.Credential{Kubeconfig: &remote.Kubeconfig{Server: server.URL, Insecure: true}}
	renewed := first.Via(first.Kubeconfig)
	s, err := startSession(t.Context(), config, first, func() {})
	g.Expect(err).NotTo(HaveOccurred())
	s.connection = notedConnection{s.connection, note}
	follow := func(c *auth.Credential, work bool) []string {
		steps = nil
		g.Expect(s.follow(t.Context(), policy.Plan{State: policy.State{Credential: c}, Serve: true, Work: work})).To(Succeed())
		return steps
	}

	published := []string{"new source", "edge on " + server.URL}
	g.Expect(follow(first, false)).To(BeEmpty())
	g.Expect(follow(first, true)).To(Equal(published))
	g.Expect(follow(renewed, true)).To(BeEmpty(), "a new credential does not interrupt the work")
	g.Expect(follow(renewed, false)).To(Equal([]string{"no hub"}))
	g.Expect(follow(renewed, true)).To(Equal(published))
	steps = nil
	s.stop()
	g.Expect(steps).To(Equal([]string{"no hub", "close"}))
}
