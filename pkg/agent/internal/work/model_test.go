package work_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

// dieAt restarts the agent so that its nth write is the last request to reach a server. The agent
// never learns how that went. The function returned reports whether it came to that.
func (s *site) dieAt(n int32) (dead func() bool) {
	s.stop()
	var writes atomic.Int32
	s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		count := writes.Load()
		if r.IsWrite() {
			count = writes.Add(1)
		}
		if count < n {
			return send()
		}
		if count == n && r.IsWrite() {
			if response, err := send(); err == nil {
				response.Body.Close()
			}
		}
		return nil, errors.New("killed")
	})
	s.start()
	return func() bool { return writes.Load() >= n }
}

func (s *site) revive() {
	s.stop()
	s.injector.Intercept(nil)
	s.start()
}

// model is what the cluster should come to, by the works on the hub alone.
type model struct {
	*site
	random *rand.Rand
	// works has the names of each work's ConfigMaps.
	works    map[string][]string
	deleting map[string]bool
	// uids has the objects that must not be deleted: wanted at every step since they were last
	// seen, or orphaned.
	uids map[string]any
}

var modelObjects = []string{"a", "b", "c", "d", "e"}

// modelSpec orphans "a", and gives the others a strategy each.
const modelSpec = `{deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: configmaps, namespace: NS, name: a}]}},
	manifestConfigs: [
		{resourceIdentifier: {resource: configmaps, namespace: NS, name: b}, updateStrategy: {type: ServerSideApply}},
		{resourceIdentifier: {resource: configmaps, namespace: NS, name: c}, updateStrategy: {type: CreateOnly}}]}`

func (m *model) work(name string) *workv1.ManifestWork {
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: m.name, Name: name}}
}

func (m *model) wantedBy(object string) (records []string) {
	for work, objects := range m.works {
		if slices.Contains(objects, object) {
			records = append(records, m.recordName(work))
		}
	}
	return records
}

func (m *model) step() {
	name := fmt.Sprint("w", m.random.IntN(3))
	switch {
	case m.deleting[name]:
	case m.works[name] != nil && m.random.IntN(4) == 0:
		GinkgoWriter.Println("delete", name)
		Expect(hub.Client.Delete(ctx, m.work(name))).To(Succeed())
		delete(m.works, name)
		m.deleting[name] = true
	default:
		var objects []*object
		m.works[name] = nil
		for _, i := range m.random.Perm(len(modelObjects))[:1+m.random.IntN(3)] {
			m.works[name] = append(m.works[name], modelObjects[i])
			objects = append(objects, m.configMap(modelObjects[i], "same"))
		}
		GinkgoWriter.Println("put", name, m.works[name])
		m.put(name, modelSpec, objects...)
	}
	maps.DeleteFunc(m.uids, func(object string, _ any) bool { return object != "a" && m.wantedBy(object) == nil })
}

// holds checks that the cluster is as the model says.
func (m *model) holds(g Gomega) {
	for name := range m.deleting {
		g.Expect(workGone(m.work(name))()).To(BeTrue(), name)
		g.Expect(uid(m.recordObject(name))()).To(BeNil(), name)
	}
	for name, objects := range m.works {
		g.Expect(hub.Holds(m.work(name), workv1.WorkApplied, metav1.ConditionTrue)(ctx)).To(Succeed())
		g.Expect(m.recorded(name)()).To(ConsistOf(objects), name)
	}
	for _, name := range modelObjects {
		current, wanted := live(m.configMap(name, "")), m.wantedBy(name)
		switch {
		case wanted == nil && name != "a":
			g.Expect(current).To(BeNil(), "%s leaked", name)
		case wanted != nil:
			g.Expect(current).NotTo(BeNil(), name)
			var got []string
			for _, owner := range current.GetOwnerReferences() {
				got = append(got, owner.Name)
			}
			if name == "a" {
				wanted = nil
			}
			g.Expect(got).To(ConsistOf(wanted), name)
		}
	}
}

func (m *model) converge() {
	GinkgoHelper()
	Eventually(m.holds).Should(Succeed())
	clear(m.deleting)
	for _, name := range modelObjects {
		current := uid(m.configMap(name, ""))()
		if before := m.uids[name]; before != nil {
			Expect(current).To(Equal(before), "%s was deleted", name)
		}
		m.uids[name] = current
	}
}

var _ = Describe("Races and crashes", func() {
	DescribeTable("leak nothing when the agent dies after any write of a work that is then replaced", func(spec string) {
		s := newSite()
		for n := int32(1); ; n++ {
			name := fmt.Sprint("w", n)
			a, b, kept := s.configMap(name+"-a", ""), s.configMap(name+"-b", ""), s.configMap(name+"-kept", "")
			dead := s.dieAt(n)
			w := s.put(name, spec, a, kept, b)
			Eventually(func() bool {
				return dead() || len(s.recorded(name)()) > 0 && condition(w, ofWork, "Applied")() != ""
			}).Should(BeTrue())
			s.stop()
			before := uid(kept)()

			s.put(name, spec, kept)
			s.revive()
			await(w, workv1.WorkApplied, metav1.ConditionTrue)
			Eventually(s.recorded(name)).Should(ConsistOf(kept.GetName()))
			Expect(live(a)).To(BeNil(), "after write %d", n)
			Expect(live(b)).To(BeNil(), "after write %d", n)
			if before != nil {
				Expect(uid(kept)()).To(Equal(before))
			}
			if remove(w); !dead() {
				Expect(n).To(BeNumerically(">", 5))
				return
			}
		}
	}, Entry("under Update", ""), Entry("under ServerSideApply", serverSide("configmaps", "")))

	DescribeTable("leave the cluster as a model has it, after random edits", func(kill bool) {
		m := &model{
			site: newSite(), random: rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)),
			works: map[string][]string{}, deleting: map[string]bool{}, uids: map[string]any{},
		}
		if kill {
			// A work that slips past its finalizer just as the agent dies is left to eviction.
			m.options.EvictionGracePeriod = 0
		}
		m.start()
		for round := range 12 {
			GinkgoWriter.Println("round", round)
			if kill {
				dead := m.dieAt(1 + m.random.Int32N(12))
				for range 3 {
					m.step()
				}
				Eventually(func(g Gomega) {
					if !dead() {
						m.holds(g)
					}
				}).Should(Succeed())
				m.step()
				m.revive()
			}
			for range 1 + m.random.IntN(5) {
				m.step()
			}
			m.converge()
		}
	}, Entry("that race with the agent", false), Entry("and deaths at seeded points", true))
})
