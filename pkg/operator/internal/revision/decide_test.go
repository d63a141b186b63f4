package revision

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/route"
)

// revisionOf reads "IMAGE" or "IMAGE@ALIAS".
func revisionOf(name string) *Revision {
	image, alias, _ := strings.Cut(name, "@")
	pod := corev1.PodSpec{Containers: []corev1.Container{{Image: image}}}
	if alias != "" {
		pod.HostAliases = []corev1.HostAlias{{IP: alias, Hostnames: []string{"hub"}}}
	}
	return New(operatorapi.Klusterlet{Klusterlet: &operatorv1.Klusterlet{}}, "", map[string]corev1.PodTemplateSpec{"agent": {Spec: pod}}, false)
}

// step is a decision. What it leaves empty is as in the step before.
type step struct {
	at     time.Duration
	wanted string
	agents []Agent
	// up lists the aliases by which the hub is reached, with "-" for none.
	up     string
	change func(*Input)
	// want is the revision that runs, "?" if it is on trial, and the reason if that is not what is wanted.
	want string
}

var (
	pulling  = []Agent{{}}
	unpulled = []Agent{{Stuck: true, Problem: "no such image"}}
	mute     = []Agent{{Replaced: true}}
	reached  = []Agent{{Replaced: true, Contact: Reached}}
	waiting  = []Agent{{Replaced: true, Contact: Waiting}}
)

const minute, second = time.Minute, time.Second

func TestDecide(t *testing.T) {
	restarted := func(count int32, ours bool) []Agent {
		return []Agent{{Replaced: true, Contact: Reached, Restarts: count, Ours: ours}}
	}
	annotate := func(in *Input) { in.Request = "annotated" }
	force := func(in *Input) { in.Request, in.Settings.Force = "forced", "1" }
	for name, steps := range map[string][]step{
		"a good change is confirmed after a minute": {
			{wanted: "b", want: "b?"}, {at: 5 * second, agents: reached, want: "b?"}, {at: 64 * second, want: "b?"}, {at: 65 * second, want: "b"}},
		"a restart begins the minute again": {
			{wanted: "b", want: "b?"}, {agents: reached, want: "b?"}, {at: 50 * second, agents: restarted(1, true), want: "b?"},
			{at: 100 * second, want: "b?"}, {at: 110 * second, want: "b"}},
		"being ready proves nothing, and a rollback stands until the Klusterlet changes": {
			{wanted: "b", want: "b?"}, {at: 10 * second, agents: mute, want: "b?"}, {at: 189 * second, want: "b?"}, {at: 190 * second, want: "a RolledBack"},
			{at: 4 * minute, agents: reached, want: "a RolledBack"}, {at: time.Hour, agents: mute, up: "none", want: "a RolledBack"}, {at: 2 * time.Hour, change: annotate, want: "b?"}},
		"the correction of a change that was undone needs no trial": {
			{wanted: "b", want: "b?"}, {agents: mute, want: "b?"}, {at: 3 * minute, want: "a RolledBack"}, {at: 4 * minute, wanted: "a", want: "a"}},
		"a slow pull takes as long as it takes": {
			{wanted: "b", want: "b?"}, {agents: pulling, want: "b?"}, {at: time.Hour, want: "b?"}, {at: time.Hour, agents: mute, want: "b?"}},
		"a pull that fails does not": {{wanted: "b", want: "b?"}, {agents: unpulled, want: "b?"}, {at: 3 * minute, want: "a RolledBack"}},
		"the time runs from when the old pods stopped": {
			{wanted: "b", want: "b?"}, {agents: unpulled, want: "b?"}, {at: 2 * minute, agents: mute, want: "b?"}, {at: 4 * minute, want: "b?"}, {at: 5 * minute, want: "a RolledBack"}},
		"both agents count": {
			{wanted: "b", want: "b?"}, {agents: append(reached[:1:1], mute...), want: "b?"}, {at: 3 * minute, want: "a RolledBack"}},
		"crashes need no timeout":        {{wanted: "b", want: "b?"}, {agents: restarted(2, false), want: "b?"}, {agents: restarted(3, false), want: "a RolledBack"}},
		"nor, if they are ours, any hub": {{wanted: "b", want: "b?"}, {up: "none", agents: restarted(3, true), want: "a RolledBack"}},
		"another image may crash for want of a hub": {
			{wanted: "b", want: "b?"}, {up: "none", agents: restarted(3, false), want: "b?"}, {up: "-", want: "b?"}, {agents: restarted(6, false), want: "a RolledBack"}},
		"reboots are no crashes": {{wanted: "b", want: "b?"}, {agents: []Agent{{Replaced: true, Restarts: 3, Rebooted: true, Ours: true}}, want: "b?"}},
		"an outage is not the change's fault": {
			{wanted: "b", want: "b?"}, {agents: mute, up: "none", want: "b?"}, {at: time.Hour, up: "-", want: "b?"},
			{at: time.Hour + 59*second, agents: reached, want: "b?"}, {at: 2 * time.Hour, want: "b"}},
		"but is no excuse a minute after it is over": {
			{wanted: "b", want: "b?"}, {agents: mute, up: "none", want: "b?"}, {at: time.Hour, up: "-", want: "b?"},
			{at: time.Hour + 59*second, want: "b?"}, {at: time.Hour + minute, want: "a RolledBack"}},
		"if the old pods cannot connect either, the spec wins once the hub is back": {
			{wanted: "b", want: "b?"}, {agents: mute, want: "b?"}, {at: 3 * minute, want: "a RolledBack"}, {at: 7 * minute, agents: reached, want: "b?"}},
		"waiting for a person is no failure": {
			{wanted: "b", want: "b?"}, {agents: append(waiting[:1:1], mute...), want: "b?"}, {at: time.Hour, want: "b?"}},
		"a slow election gets its time": {
			{wanted: "b", want: "b?"}, {agents: []Agent{{Replaced: true, Election: 5 * minute}}, want: "b?"}, {at: 4 * minute, want: "b?"}, {at: 5 * minute, want: "a RolledBack"}},
		"after a power cut the pods get a minute": {
			{wanted: "b", want: "b?"}, {agents: mute, want: "b?"},
			{at: time.Hour, change: func(in *Input) { in.Started = in.Now }, want: "b?"}, {at: time.Hour + minute, want: "a RolledBack"}},
		"a clock that is set back stops no trial": {
			{at: 1000 * time.Hour, wanted: "b", want: "b?"}, {at: 1000 * time.Hour, agents: mute, want: "b?"}, {want: "b?"}, {at: 3 * minute, want: "a RolledBack"}},
		"the way back is the last revision that worked": {
			{wanted: "b", want: "b?"}, {agents: reached, wanted: "c", want: "c?"}, {agents: mute, want: "c?"}, {at: 3 * minute, want: "a RolledBack"}},
		"a typo does not take it away": {{wanted: "b", want: "b?"}, {agents: mute, wanted: "invalid", want: "b?"}, {at: 3 * minute, want: "a"}},
		"an operator that cannot see the hub goes back, and ever more rarely forward if that is no better": {
			{wanted: "b", up: "none", change: func(in *Input) { in.Blind = new(true) }, want: "b?"}, {agents: mute, want: "b?"}, {at: 3 * minute, want: "a RolledBack"},
			{at: 8 * minute, want: "a RolledBack"}, {at: 9 * minute, want: "b?"}, {at: 9 * minute, want: "b?"}, {at: 12 * minute, want: "a RolledBack"},
			{at: 23 * minute, want: "a RolledBack"}, {at: 24 * minute, want: "b?"}},
		"and stays if it is": {
			{wanted: "b", up: "none", change: func(in *Input) { in.Blind = new(true) }, want: "b?"}, {agents: mute, want: "b?"}, {at: 3 * minute, want: "a RolledBack"},
			{at: 4 * minute, agents: reached, want: "a RolledBack"}, {at: time.Hour, agents: mute, want: "a RolledBack"}},

		"a route is checked first":      {{wanted: "a@1", change: func(in *Input) { in.Checks = nil }, want: "a CheckingChange"}},
		"and held until it works":       {{wanted: "a@1", want: "a ChangeHeld"}, {at: time.Hour, want: "a ChangeHeld"}, {at: time.Hour, up: "-,1", want: "a@1?"}},
		"or until the old one does not": {{wanted: "a@1", want: "a ChangeHeld"}, {up: "none", want: "a@1?"}},
		"one that was undone after a blip goes ahead when the network changes": {
			{wanted: "a@1", up: "none", want: "a@1?"}, {agents: mute, up: "-", want: "a@1?"}, {at: 3 * minute, want: "a RolledBack"},
			{at: 4 * minute, agents: reached, want: "a RolledBack"}, {at: time.Hour, up: "1", want: "a@1?"}},
		"a route that leads only to the next hub is held": {
			{wanted: "a@1", change: func(in *Input) { in.Checks[in.Wanted.Route()] = Check{Failure: "refused", Elsewhere: true} }, want: "a ChangeHeld"}},
		"an image that the operator gets too is left to its new pod": {
			{wanted: "b", change: func(in *Input) { in.Successor = "b" }, want: "a CheckingChange"}, {change: func(in *Input) { in.Successor = "" }, want: "b?"}},
		"a force with nothing to force is spent": {{wanted: "a", change: force, want: "a"}, {wanted: "a@1", want: "a ChangeHeld"}},
		"force lets one change through":          {{wanted: "a@1", want: "a ChangeHeld"}, {change: force, want: "a@1?"}, {agents: mute, want: "a@1?"}, {at: time.Hour, want: "a@1?"}},
		"and not the next":                       {{wanted: "b", change: force, want: "b?"}, {wanted: "b@1", want: "b? ChangeHeld"}},
		"off neither holds nor undoes":           {{wanted: "a@1", change: func(in *Input) { in.Settings.Off = true }, want: "a@1?"}, {agents: mute, want: "a@1?"}, {at: time.Hour, want: "a@1?"}},
		"first: nothing to go back to":           {{wanted: "b", want: "b?"}, {agents: mute, want: "b?"}, {at: time.Hour, want: "b?"}},
		"first: any contact is a way back": {
			{wanted: "b", want: "b?"}, {agents: reached, wanted: "c", want: "c?"}, {agents: mute, want: "c?"}, {at: 3 * minute, want: "b RolledBack"}},
	} {
		t.Run(name, func(t *testing.T) {
			record := Record{Good: revisionOf("a")}
			if strings.HasPrefix(name, "first:") {
				record.Good = nil
			}
			take(t, record, steps)
		})
	}
}

func take(t *testing.T, record Record, steps []step) {
	t.Helper()
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	in, last := Input{Settings: Settings{Timeout: DefaultTimeout}}, step{up: "-"}
	for i, s := range steps {
		s.up, in.Now, in.Checks = cmp.Or(s.up, last.up), start.Add(s.at), map[route.Route]Check{}
		if s.agents != nil {
			in.Agents = s.agents
		}
		if s.wanted != "" {
			in.Wanted, in.Request = revisionOf(s.wanted), s.wanted
		}
		if s.wanted == "invalid" {
			in.Wanted = nil
		}
		for alias, name := range map[string]string{"-": "a", "1": "a@1"} {
			in.Checks[revisionOf(name).Route()] = map[bool]Check{false: {Failure: "refused"}}[strings.Contains(s.up, alias)]
		}
		if s.change != nil {
			s.change(&in)
		}

		before, _ := json.Marshal(record)
		d := Decide(record, in)
		if after, _ := json.Marshal(record); string(before) != string(after) {
			t.Fatalf("step %d changed its argument", i)
		}
		running, reason, _ := strings.Cut(s.want, " ")
		running, onTrial := strings.CutSuffix(running, "?")
		if d.Record.Running().ID != revisionOf(running).ID || (d.Record.Trial != nil) != onTrial || d.Reason != reason {
			t.Fatalf("step %d: want %q, got reason %q and history %v", i, s.want, d.Reason, d.Record.History)
		}
		// Each step is taken by another operator.
		stored, _ := json.Marshal(d.Record)
		var err error
		if record, err = Decode(stored); err != nil {
			t.Fatal(err)
		}
		last = s
	}
}

func TestAStoredRecordOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	record, err := Decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := json.MarshalIndent(record, "", " "); string(again)+"\n" != string(stored) {
		t.Errorf("it is written back as:\n%s", again)
	}
	for _, damaged := range []string{"", `{"good":{}}`, `{"rollback":{}}`, `{"trial":{"revision":{"templates":{"a":{}}}}}`} {
		if _, err := Decode([]byte(damaged)); err == nil {
			t.Errorf("%q was taken for a record", damaged)
		}
	}
}
