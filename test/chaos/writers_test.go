package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

const (
	// inFlight is how long after it was sent a request may reach an API server.
	inFlight = time.Second
	// frozenInFlight is how many requests a pause may catch between the fence and the wire.
	frozenInFlight = 2
)

// writers follows the leases through the audit logs, to find writes by a pod that does not lead.
type writers struct {
	holders map[role]string
	// renewed is when each lease was last written, and deposed when each pod last lost its lease.
	renewed map[role]time.Time
	deposed map[string]time.Time
	// retired pods lost a lease before it expired. Only one that released it on its way out may.
	retired map[string]bool
}

func newWriters() *writers {
	return &writers{holders: map[role]string{}, renewed: map[role]time.Time{}, deposed: map[string]time.Time{}, retired: map[string]bool{}}
}

// check takes the next writes, in order, and the times at which pods woke from a pause.
func (ws *writers) check(writes []harness.Request, resumed map[string][]time.Time) error {
	frozen := 0
	for _, r := range writes {
		pod, of := r.Sender(), operator
		for _, r := range []role{agent, registrationAgent, workAgent} {
			if strings.HasPrefix(pod, r.deployment+"-") {
				of = r
			}
		}
		holder := ws.holders[of]
		justWoke := slices.ContainsFunc(resumed[pod], func(at time.Time) bool { return r.Received.Sub(at).Abs() < inFlight })
		switch {
		case r.User.Username == harness.GRPCUser:
			// The log does not show for whom the server writes.
		case pod == "":
			return fmt.Errorf("no pod is named in %s, from %s", r, r.UserAgent)
		case strings.Contains(r.RequestURI, "/namespaces/"+of.namespace+"/leases") && (r.ObjectRef.Name == of.lease || r.Verb == "create"):
			if ws.retired[pod] {
				return fmt.Errorf("%s took the lease of %s, which was alive and had not let it expire: %s", holder, pod, r)
			}
			if r.ResponseStatus.Code < 300 {
				ws.renew(of, pod, r.Received)
			}
		case pod == holder, r.Received.Sub(ws.deposed[pod]) < inFlight:
		case justWoke && frozen < frozenInFlight:
			frozen++
		default:
			return fmt.Errorf("%s wrote at %s while %q held the lease: %s", pod, r.Received, holder, r)
		}
	}
	return nil
}

func (ws *writers) renew(of role, pod string, at time.Time) {
	if holder := ws.holders[of]; pod != holder {
		ws.holders[of], ws.deposed[holder] = pod, at
		ws.retired[holder] = at.Sub(ws.renewed[of]) < leaseDuration-inFlight
	}
	ws.renewed[of] = at
}

func TestWritersCatchesASecondWriter(t *testing.T) {
	g, start := NewWithT(t), time.Now()
	write := func(pod string, second time.Duration, name string) harness.Request {
		r := harness.Request{Verb: "update", UserAgent: "test pod/" + agent.deployment + "-" + pod, Received: start.Add(second * time.Second)}
		r.RequestURI, r.ObjectRef.Name, r.ResponseStatus.Code = "/namespaces/"+agent.namespace+"/leases/"+name, name, 200
		return r
	}
	ws := newWriters()
	g.Expect(ws.check([]harness.Request{
		write("a", 0, agent.lease), write("a", 1, "object"), write("b", 10, agent.lease), write("a", 10, "in-flight"), write("b", 11, "object"),
	}, nil)).To(Succeed())

	late := write("a", 20, "object")
	g.Expect(ws.check([]harness.Request{late}, nil)).To(MatchError(ContainSubstring("held the lease")))
	woke := map[string][]time.Time{late.Sender(): {late.Received}}
	g.Expect(ws.check([]harness.Request{late}, woke)).To(Succeed())
	g.Expect(ws.check([]harness.Request{late, late, late}, woke)).NotTo(Succeed())

	g.Expect(ws.check([]harness.Request{write("a", 30, agent.lease), write("b", 31, agent.lease)}, nil)).To(Succeed(), "a may have released it")
	g.Expect(ws.check([]harness.Request{write("a", 32, agent.lease)}, nil)).To(MatchError(ContainSubstring("was alive")))
}
