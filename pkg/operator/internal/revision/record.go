package revision

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// historyLength is how many revisions the status shows.
const historyLength = 5

// Record is what the operator stores of one Klusterlet's revisions. Add fields, and never rename or reuse one.
type Record struct {
	Klusterlet types.UID `json:"klusterlet"`
	// Good is the last revision that was seen to work.
	Good *Revision `json:"good,omitempty"`
	// Trial runs in its place, and is not confirmed yet.
	Trial *Trial `json:"trial,omitempty"`
	// Rollback is set while Good runs in place of what the Klusterlet asks for.
	Rollback *Rollback `json:"rollback,omitempty"`
	// Forced is the last value of the force annotation that has been used.
	Forced string `json:"forced,omitempty"`
	// Blind is true if the agents could reach the hub when the operator could not, so that its check cannot tell an outage.
	Blind bool `json:"blind,omitempty"`
	// Lifted counts the rollbacks in a row that were taken back, because Good was no better.
	Lifted int `json:"lifted,omitempty"`
	// History has the latest first.
	History []Entry `json:"history,omitempty"`
}

// Trial is a revision that has been rolled out.
type Trial struct {
	Revision Revision `json:"revision"`
	// Request is as in Input.
	Request string      `json:"request"`
	Began   metav1.Time `json:"began"`
	Forced  bool        `json:"forced,omitempty"`
	// Replaced is when the last of the old pods was seen to have stopped.
	Replaced metav1.Time `json:"replaced,omitzero"`
	// FailingSince is when its time to reach the hub began to run.
	FailingSince metav1.Time `json:"failingSince,omitzero"`
	// ReachedSince is when all its agents had reached the hub, and Restarts how often its pods had restarted by then.
	ReachedSince metav1.Time `json:"reachedSince,omitzero"`
	Restarts     int32       `json:"restarts,omitempty"`
	// HubDown is true if the hub was down when it was last checked.
	HubDown bool `json:"hubDown,omitempty"`
	// Excused is how many restarts of a container are put down to an outage or a reboot.
	Excused int32 `json:"excused,omitempty"`
}

// Rollback is a trial that has failed.
type Rollback struct {
	Request string      `json:"request"`
	At      metav1.Time `json:"at"`
	// Change is what was tried, and Cause what failed.
	Change string `json:"change"`
	Cause  string `json:"cause"`
	// Doubtful is true until Good has reached the hub: before that, the cause may be an outage.
	Doubtful bool `json:"doubtful,omitempty"`
}

// Outcome is what has become of a revision.
type Outcome string

// The outcomes.
const (
	OnTrial    Outcome = "on trial"
	Confirmed  Outcome = "confirmed"
	Held       Outcome = "held"
	RolledBack Outcome = "rolled back"
	Superseded Outcome = "superseded"
)

// Entry is a line of the history.
type Entry struct {
	ID         string      `json:"id"`
	Generation int64       `json:"generation"`
	Change     string      `json:"change"`
	Outcome    Outcome     `json:"outcome"`
	At         metav1.Time `json:"at"`
}

func (e Entry) String() string {
	return fmt.Sprintf("%s, generation %d, %s at %s: %s", e.ID, e.Generation, e.Outcome, e.At.UTC().Format(time.RFC3339), e.Change)
}

// Decode reads a stored Record. With an error it returns an empty one.
func Decode(data []byte) (r Record, err error) {
	if err := json.Unmarshal(data, &r); err != nil {
		return Record{}, err
	}
	whole := func(revision *Revision) bool {
		return revision == nil || len(revision.Templates) > 0 &&
			!slices.ContainsFunc(slices.Collect(maps.Values(revision.Templates)), func(t corev1.PodTemplateSpec) bool { return len(t.Spec.Containers) == 0 })
	}
	if !whole(r.Good) || !whole(r.Running()) || r.Rollback != nil && r.Good == nil {
		return Record{}, errors.New("a revision is incomplete")
	}
	return r, nil
}

// Running returns the revision that the agents have been given, or nil.
func (r *Record) Running() *Revision {
	if r.Trial != nil {
		return &r.Trial.Revision
	}
	return r.Good
}

// Adopt takes agents that were found running, and working, for the good revision.
func (r *Record) Adopt(found *Revision, now time.Time) {
	r.Good = found
	r.History = []Entry{{found.ID, found.Generation, "the agents that were found running", Confirmed, stamp(now)}}
}

// note adds to the history, or ends the entry of a revision that was held or on trial.
func (r *Record) note(revision *Revision, outcome Outcome, now time.Time) {
	entry := Entry{revision.ID, revision.Generation, revision.changeFrom(r.Good), outcome, stamp(now)}
	open := func(e Entry) bool { return e.ID == entry.ID && (e.Outcome == OnTrial || e.Outcome == Held) }
	if i := slices.IndexFunc(r.History, open); i >= 0 && r.History[i].Outcome == outcome {
		return
	}
	r.History = append([]Entry{entry}, slices.DeleteFunc(slices.Clone(r.History), open)...)
	r.History = r.History[:min(len(r.History), historyLength)]
}

// stamp has the precision that is stored.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t).Rfc3339Copy() }

// notAfter corrects what a clock that ran ahead has stamped.
func notAfter(now time.Time, stamps ...*metav1.Time) {
	for _, t := range stamps {
		if t.After(now) {
			*t = stamp(now)
		}
	}
}
