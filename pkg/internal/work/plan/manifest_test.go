package plan

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/inventory"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// These change a settled input.
func brandNew(in *Input)        { in.State, in.Live = State{}, Live{Owner: ours} }
func unread(in *Input)          { in.Live = Live{Owner: ours} }
func absent(in *Input)          { in.Live.Object = nil }
func neverApplied(in *Input)    { in.State.Entry.ManifestHash, in.State.LastApplied.ApplyHash = 0, 0 }
func newManifest(in *Input)     { in.State.Entry.ManifestHash, in.State.LastApplied.ApplyHash = 1, 1 }
func newStrategy(in *Input)     { in.State.LastApplied.ApplyHash = 1 }
func newRules(in *Input)        { in.State.LastApplied.ObserveHash = 1 }
func denied(in *Input)          { in.Permissions.Write = ErrDenied }
func complete(in *Input)        { in.Complete = true }
func workComplete(in *Input)    { in.WorkComplete = true }
func immediate(in *Input)       { in.Policy.Immediate = true }
func finished(in *Input)        { in.State.LastSeen.Finished = true }
func editedByHand(in *Input)    { in.Live.Object.Object["data"] = map[string]any{"key": "two"} }
func seen(in *Input)            { in.State.See(in.Live.Object, ours) }
func failed(in *Input)          { in.State.Fail(in.Manifest, errInvalid, in.Policy, in.Now, 0) }
func dryRunConfirms(in *Input)  { dryRun(in, true) }
func dryRunDisproves(in *Input) { dryRun(in, false) }

func dryRun(in *Input, removable bool) {
	difference, _ := desired.Compare(in.Manifest, in.Live.Object)
	var edits []merge.Path
	if removable {
		edits = difference.Paths
	}
	in.State.SeeDryRun(difference, edits)
}

func owners(names ...string) change { return func(in *Input) { ownedBy(in.Live.Object, names...) } }
func after(d time.Duration) change  { return func(in *Input) { in.Now = in.Now.Add(d) } }

func pausedForAnHour(in *Input) {
	annotated := in.Live.Object.DeepCopy()
	annotated.SetAnnotations(map[string]string{names.PauseRepairUntil: in.Now.Add(time.Hour).Format(time.RFC3339)})
	in.State.SeePause(annotated)
}

// decided lets the planner see the input once, as an earlier reconcile would have.
func decided(in *Input) { in.State = ForManifest(*in).State }

type change = func(*Input)

var errInvalid = apierrors.NewInvalid(schema.GroupKind{}, "a", field.ErrorList{field.Required(field.NewPath("data"), "")})

func TestForManifest(t *testing.T) {
	ssa, createOnly, readOnly := strategy(`{type: ServerSideApply}`), strategy(`{type: CreateOnly}`), strategy(`{type: ReadOnly}`)
	ignoring := func(condition string) string {
		return strategy(`{type: ServerSideApply, serverSideApply: {ignoreFields: [{condition: ` + condition + `, jqPathExpressions: ["("]}]}}`)
	}
	for _, c := range []struct {
		name, manifest, spec string
		changes              []change
		verb                 Verb
		reason               Reason
		wait                 time.Duration
		owners               []string
	}{
		{name: "settled", verb: None, reason: UpToDate},
		{name: "a new object is created without a read", changes: []change{brandNew}, verb: Create, reason: Missing},
		{name: "but not by server-side apply, which would overwrite", spec: ssa, changes: []change{brandNew}, verb: Read, reason: NotRead},
		{name: "nor for an executor that is refused", changes: []change{brandNew, denied}, verb: Read, reason: NotRead},
		{name: "nor in a complete work", changes: []change{brandNew, workComplete}, verb: Read, reason: NotRead},
		{name: "a known object is read", changes: []change{unread}, verb: Read, reason: NotRead},
		{name: "a changed manifest", changes: []change{newManifest}, verb: Update, reason: ManifestChanged},
		{name: "a changed strategy", changes: []change{newStrategy}, verb: Update, reason: ManifestChanged},
		{name: "a changed manifest whose object is gone", changes: []change{newManifest, absent}, verb: Create, reason: Missing},
		{name: "a bad selector that the apply needs", spec: ignoring("OnSpokePresent"), changes: []change{newManifest}, verb: Fail, reason: BadManifest},
		{name: "a bad selector that only repair needs", spec: ignoring("OnSpokeChange"), changes: []change{editedByHand}, verb: None, reason: BadSelector},

		{name: "a failure keeps to its time", changes: []change{newManifest, failed}, verb: Wait, reason: RetryNotDue, wait: 10 * time.Second},
		{name: "and is then retried", changes: []change{newManifest, failed, after(10 * time.Second)}, verb: Update, reason: ManifestChanged},
		{name: "or when the rules change", changes: []change{newManifest, failed, newRules}, verb: Update, reason: ManifestChanged},
		{name: "or when the object is deleted", changes: []change{newManifest, failed, absent, func(in *Input) { in.Live.JustDeleted = true }}, verb: Create, reason: Missing},

		{name: "an executor's refusal", changes: []change{newManifest, denied}, verb: Fail, reason: ExecutorRefused},
		{name: "which binds repair too", changes: []change{absent, denied}, verb: Fail, reason: ExecutorRefused},
		{name: "but not orphaning", spec: orphanAll, changes: []change{owners("hub-app", "hub-other"), denied}, verb: Orphan, reason: OrphanedByWork, owners: []string{"hub-other"}},
		{name: "predecessors let go with the work", spec: orphanAll, verb: Orphan, reason: OrphanedByWork,
			changes: []change{owners("old-app"), func(in *Input) { in.Live.Predecessors = []string{"old-app"} }}},
		{name: "an orphaned object is not adopted", spec: orphanAll, verb: None, reason: UpToDate},
		{name: "ReadOnly creates nothing", spec: readOnly, changes: []change{neverApplied, absent}, verb: None, reason: ReadOnly},
		{name: "ReadOnly repairs nothing", spec: readOnly, changes: []change{editedByHand, immediate}, verb: None, reason: ReadOnly},
		{name: "CreateOnly adopts", spec: createOnly, changes: []change{neverApplied, owners()}, verb: Adopt, reason: Delivered, owners: []string{"hub-app"}},
		{name: "CreateOnly updates nothing", spec: createOnly, changes: []change{newManifest, editedByHand}, verb: None, reason: UpToDate},
		{name: "a server that drops owners is not asked twice", spec: createOnly, verb: None, reason: UpToDate,
			changes: []change{neverApplied, owners(), func(in *Input) { in.Live.OwnersWritten = true }}},

		{name: "a deleted object is restored at once", changes: []change{absent}, verb: Create, reason: Deleted},
		{name: "unless repair is paused", changes: []change{pausedForAnHour, absent}, verb: Wait, reason: Deleted, wait: time.Hour},
		{name: "or it is a finished Job", manifest: job, changes: []change{finished, absent}, verb: Wait, reason: Deleted, wait: policy.Delay},
		{name: "or the last try failed", changes: []change{absent, failed}, verb: Wait, reason: RetryNotDue, wait: 10 * time.Second},
		{name: "a Job under a Complete rule runs once", manifest: job, spec: untilComplete, changes: []change{absent}, verb: None, reason: AlreadyRan},
		{name: "and again for a new manifest", manifest: job, spec: untilComplete, changes: []change{absent, newManifest, workComplete}, verb: Create, reason: Missing},
		{name: "a complete work restores nothing", changes: []change{absent, workComplete}, verb: None, reason: Complete},
		{name: "nor takes a new manifest", changes: []change{newManifest, workComplete}, verb: None, reason: Complete},
		{name: "completing an old manifest does not apply a new one", changes: []change{newManifest, complete}, verb: Update, reason: ManifestChanged},
		{name: "a complete object is not repaired", changes: []change{editedByHand, complete}, verb: None, reason: Complete},
		{name: "but it is owned", changes: []change{owners(), complete}, verb: Adopt, reason: Complete, owners: []string{"hub-app"}},
		{name: "unless no work delivered it", changes: []change{neverApplied, owners(), workComplete}, verb: None, reason: Complete},
		{name: "as another has", changes: []change{neverApplied, owners("hub-other"), workComplete}, verb: Adopt, reason: Inherited, owners: []string{"hub-other", "hub-app"}},

		{name: "a removed owner is put back", changes: []change{owners()}, verb: Adopt, reason: OwnerRemoved, owners: []string{"hub-app"}},
		{name: "but not during a pause", changes: []change{owners(), pausedForAnHour}, verb: None, reason: UpToDate},
		{name: "nor without end", changes: []change{owners(), decided, decided, decided}, verb: None, reason: UpToDate},
		{name: "a difference is tried out first", changes: []change{editedByHand, immediate}, verb: DryRun, reason: Edited},
		{name: "one of the server's making stays", changes: []change{editedByHand, dryRunDisproves, immediate}, verb: None, reason: UpToDate},
		{name: "an edit stands for a while", changes: []change{editedByHand, dryRunConfirms}, verb: Wait, reason: Edited, wait: policy.Delay},
		{name: "and is then repaired", changes: []change{editedByHand, dryRunConfirms, decided, after(policy.Delay)}, verb: Repair, reason: Edited},
		{name: "or at once, if so set", changes: []change{editedByHand, dryRunConfirms, immediate}, verb: Repair, reason: Edited},
		{name: "or if a work that has left made it", changes: []change{owners("hub-app", "hub-other"), seen, editedByHand, owners("hub-app"), seen, dryRunConfirms}, verb: Repair, reason: Edited},
		{name: "a pause outlasts either", changes: []change{editedByHand, dryRunConfirms, immediate, pausedForAnHour}, verb: Wait, reason: Edited, wait: time.Hour},
		{name: "and a new strategy", changes: []change{editedByHand, dryRunConfirms, pausedForAnHour, newStrategy}, verb: Wait, reason: Edited, wait: time.Hour},
		{name: "but not a new manifest", changes: []change{editedByHand, pausedForAnHour, newManifest}, verb: Update, reason: ManifestChanged},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, twin := settled(t, cmp.Or(c.manifest, configMap), c.spec), settled(t, cmp.Or(c.manifest, configMap), c.spec)
			for _, change := range c.changes {
				change(&in)
				change(&twin)
			}
			got := ForManifest(in)
			if got.Verb != c.verb || got.Reason != c.reason || !slices.Equal(ownersIn(got), c.owners) {
				t.Errorf("got %s for %s with owners %q, want %s for %s with %q", got.Verb, got.Reason, ownersIn(got), c.verb, c.reason, c.owners)
			}
			if got.Verb == Wait && (got.Until.Sub(in.Now) != c.wait || !got.State.Deadline().Equal(got.Until)) {
				t.Errorf("waits until %s with deadline %s, want %s", got.Until, got.State.Deadline(), c.wait)
			}
			if !reflect.DeepEqual(in, twin) {
				t.Error("the planner changed its input")
			}
		})
	}
}

func TestAFightBacksOffAndEndsInPeace(t *testing.T) {
	in := settled(t, configMap, "")
	live := in.Live.Object
	deleteAndRestore := func() (waited time.Duration) {
		in.Live.Object = nil
		action := ForManifest(in)
		if action.Verb == Wait {
			waited = action.Until.Sub(in.Now)
			in.State, in.Now = action.State, action.Until
			action = ForManifest(in)
		}
		if action.Verb != Create {
			t.Fatalf("got %s, want Create", action.Verb)
		}
		in.State, in.Live.Object = action.State, live
		in.State = Written(in, action.Reason)
		return waited
	}
	for i, want := range []time.Duration{0, 0, 0, 2 * time.Second, 4 * time.Second, 8 * time.Second} {
		if waited := deleteAndRestore(); waited != want {
			t.Errorf("repair %d waited %s, want %s", i, waited, want)
		}
	}
	if conflict := ForManifest(in).State.Drift.Conflict; !strings.Contains(conflict, "keeps deleting") {
		t.Errorf("the hub is told %q", conflict)
	}

	in.Now = in.State.Deadline().Add(time.Second)
	decided(&in)
	if in.State.Drift.Conflict != "" || !in.State.Deadline().IsZero() || deleteAndRestore() != 0 {
		t.Errorf("the fight goes on: %+v", in.State.Drift)
	}
}

func TestAnEditIsAnnouncedOnce(t *testing.T) {
	in := settled(t, configMap, "")
	editedByHand(&in)
	dryRunConfirms(&in)
	first := ForManifest(in)
	want := []Event{{"Warning", "ObjectEdited", "an unknown field manager changed .data.key; repairing at 2030-01-02T03:09:05Z"}}
	in.State = first.State
	if second := ForManifest(in); !slices.Equal(first.Events, want) || len(second.Events) > 0 {
		t.Errorf("got %v and then %v", first.Events, second.Events)
	}
}

func TestRecall(t *testing.T) {
	m := bound(workWith(t, job, untilComplete))
	same := inventory.Entry{UID: "u", ManifestHash: m.ManifestHash, Annotated: true}
	other := inventory.Entry{UID: "u", ManifestHash: 1, Annotated: true}
	intended := inventory.Entry{ManifestHash: m.ManifestHash, Annotated: true}
	for name, c := range map[string]struct {
		entry, predecessor    inventory.Entry
		reported              Reported
		sameManifest, applied bool
	}{
		"a restart":                        {entry: same, reported: Reported{Applied: true}, sameManifest: true, applied: true},
		"a takeover from the reference":    {entry: inventory.Entry{UID: "u"}, reported: Reported{Applied: true}, sameManifest: true, applied: true},
		"an edit while away":               {entry: other, reported: Reported{Applied: true}},
		"a status that was lost":           {entry: same, sameManifest: true},
		"a crash before the create":        {entry: intended},
		"the status of another cluster":    {entry: intended, reported: Reported{Applied: true}, sameManifest: true},
		"a run for the last hub":           {entry: intended, predecessor: same, sameManifest: true},
		"a run of another manifest for it": {entry: intended, predecessor: other},
	} {
		s := Recall(m, c.entry, []inventory.Entry{c.predecessor}, c.reported)
		if (s.Entry.ManifestHash == m.ManifestHash) != c.sameManifest || s.Applied(m) != c.applied {
			t.Errorf("%s: got %+v", name, s)
		}
	}
}

func TestRecallReplacesASecretsPlainDigest(t *testing.T) {
	m := bound(workWith(t, secret, ""))
	for plain, applied := range map[object.Hash]bool{object.HashOf(m.Raw): true, object.HashOf([]byte("an earlier manifest")): false} {
		s := Recall(m, inventory.Entry{UID: "u", ManifestHash: plain, Annotated: true}, nil, Reported{Applied: true})
		if s.Entry.ManifestHash == plain || s.Applied(m) != applied {
			t.Errorf("got %+v", s)
		}
	}
}

func TestTriggerFor(t *testing.T) {
	waitingEdit := []change{editedByHand, dryRunConfirms, decided}
	for _, c := range []struct {
		changes []change
		since   Changes
		want    Trigger
	}{
		{nil, Changes{}, NoTrigger},
		{nil, Changes{SpecEdited: true}, NoTrigger},
		{[]change{newManifest}, Changes{SpecEdited: true}, SpecEdited},
		{[]change{newManifest, failed}, Changes{}, NoTrigger},
		{[]change{newManifest, failed, after(time.Minute)}, Changes{}, DeadlinePassed},
		{[]change{newRules}, Changes{}, ConfigChanged},
		{nil, Changes{Event: true}, ObjectChanged},
		{nil, Changes{Unreported: true}, NeverReported},
		{nil, Changes{ReviewDue: true}, ReviewDue},
		{waitingEdit, Changes{}, NoTrigger},
		{append(waitingEdit, immediate), Changes{}, ModeChanged},
	} {
		in := settled(t, configMap, "")
		for _, change := range c.changes {
			change(&in)
		}
		if got := TriggerFor(in.Manifest, in.State, c.since, in.Policy, in.Now); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
