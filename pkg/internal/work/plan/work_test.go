package plan

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

func TestForWork(t *testing.T) {
	type change = func(*WorkInput)
	now := new(metav1.NewTime(start))
	noWork := func(in *WorkInput) { in.Work = nil }
	offline := func(in *WorkInput) { in.Current = false }
	workDeleted := func(in *WorkInput) { in.Work.DeletionTimestamp = now }
	appliedDeleted := func(in *WorkInput) { in.AppliedWork.DeletionTimestamp = now }
	otherAgent := func(in *WorkInput) { in.AppliedWork.Spec.AgentID = "other" }
	otherHub := func(in *WorkInput) { in.AppliedWork.Name = "old-app" }
	listedFor := func(cluster string) change { return func(in *WorkInput) { in.InventoryCluster = cluster } }
	for name, c := range map[string]struct {
		changes []change
		want    Step
	}{
		"wanted":                            {nil, Deliver},
		"wanted, with no hub":               {[]change{offline}, Deliver},
		"its AppliedManifestWork deleted":   {[]change{appliedDeleted}, Redeliver},
		"deleted":                           {[]change{workDeleted, appliedDeleted}, FinalizeWork},
		"deleted, with no hub":              {[]change{workDeleted, offline}, AwaitHub},
		"missing":                           {[]change{noWork}, Evict},
		"missing, with no hub":              {[]change{noWork, offline}, AwaitHub},
		"missing, with eviction off":        {[]change{noWork, func(in *WorkInput) { in.EvictionOff = true }}, Spare},
		"missing and deleted by hand":       {[]change{noWork, appliedDeleted}, FinalizeAppliedWork},
		"nothing left":                      {[]change{noWork, func(in *WorkInput) { in.AppliedWork = nil }}, Ignore},
		"ours, of another hub":              {[]change{noWork, otherHub}, Evict},
		"whose work this hub has too":       {[]change{noWork, otherHub, func(in *WorkInput) { in.Superseded, in.EvictionOff = true, true }}, Supersede},
		"another agent's, of another hub":   {[]change{noWork, otherHub, otherAgent, listedFor("edge")}, Ignore},
		"another klusterlet's, of this hub": {[]change{noWork, otherAgent, listedFor("other")}, Ignore},
		"an earlier installation's":         {[]change{noWork, otherAgent, listedFor("edge")}, Evict},
		"a running reference agent's":       {[]change{noWork, otherAgent}, Ignore},
		"a removed reference agent's":       {[]change{noWork, otherAgent, func(in *WorkInput) { in.AppliedWork.Finalizers = nil }}, Evict},
	} {
		in := WorkInput{Agent: Agent{ID: "agent", HubHash: "hub", ClusterName: "edge"}, Work: &workv1.ManifestWork{}, Current: true}
		in.AppliedWork = &workv1.AppliedManifestWork{
			ObjectMeta: metav1.ObjectMeta{Name: "hub-app", Finalizers: []string{workv1.AppliedManifestWorkFinalizer}},
			Spec:       workv1.AppliedManifestWorkSpec{AgentID: "agent"},
		}
		for _, change := range c.changes {
			change(&in)
		}
		if got := ForWork(in); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestHubHashDropsOnlyTheQueryOfAURLWithAPath(t *testing.T) {
	hubHash := func(address string) string { return NewAgent("", address, "").HubHash }
	if hubHash("https://hub.test/a?b") != hubHash("https://hub.test/a") {
		t.Error("the query counts")
	}
	for _, other := range []string{"https://hub.test/", "https://HUB.test", "https://hub.test:443", "https://hub.test?b"} {
		if hubHash(other) == hubHash("https://hub.test") {
			t.Errorf("%s does not differ", other)
		}
	}
}
