package agentstate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// Problem is something that a cluster's owner must know, though the cluster is connected.
type Problem struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// The reasons, beside those of a Klusterlet's Applied condition for a change that is held or undone.
const (
	EvictionPending         = "EvictionPending"
	CertificateNotRenewed   = "CertificateNotRenewed"
	WorkAgentDown           = "WorkAgentDown"
	ApplyFailed             = "KlusterletApplyFailed"
	UnsupportedField        = "UnsupportedField"
	Rebootstrapping         = "Rebootstrapping"
	SettingsRefused         = "ConnectionSettingsFailed"
	BootstrapCredentialDead = "BootstrapCredentialDead"
	StandbyHubDown          = "StandbyHubDown"
	ClockOffset             = "ClockOffset"
	WatchFailing            = "WatchFailing"
	AddOnsNotRegistered     = "AddOnsNotRegistered"
	UnsupportedFlag         = "UnsupportedFlag"
)

// reasons has the worst first, each in a few words.
var reasons = []Problem{
	{EvictionPending, "workloads will be evicted"}, {CertificateNotRenewed, "certificate not renewed"}, {WorkAgentDown, "work agent is down"},
	{names.ReasonRolledBack, "change was undone"}, {names.ReasonHeld, "change is held"}, {ApplyFailed, "Klusterlet not applied"},
	{UnsupportedField, "a Klusterlet field is ignored"},
	{Rebootstrapping, "waits for a new credential"}, {SettingsRefused, "new connection settings fail"},
	{BootstrapCredentialDead, "bootstrap credential is dead"}, {StandbyHubDown, "standby hub is down"},
	{ClockOffset, "clock is off"}, {AddOnsNotRegistered, "add-ons cannot register"}, {WatchFailing, "a watch keeps failing"},
	{UnsupportedFlag, "agent ignores a flag or gate"},
}

// rank puts a reason of another version last.
func rank(reason string) int {
	if i := slices.IndexFunc(reasons, func(p Problem) bool { return p.Reason == reason }); i >= 0 {
		return i
	}
	return len(reasons)
}

// InBrief returns a few words for a reason.
func InBrief(reason string) string {
	if i := rank(reason); i < len(reasons) {
		return reasons[i].Message
	}
	return reason
}

// WorstFirst sorts problems, and joins those that have one reason.
func WorstFirst(problems []Problem) (sorted []Problem) {
	for _, p := range slices.SortedStableFunc(slices.Values(problems), func(a, b Problem) int {
		return cmp.Or(rank(a.Reason)-rank(b.Reason), strings.Compare(a.Reason, b.Reason))
	}) {
		if last := len(sorted) - 1; last < 0 || sorted[last].Reason != p.Reason {
			sorted = append(sorted, p)
		} else if !strings.Contains(sorted[last].Message, p.Message) {
			sorted[last].Message += ". " + p.Message
		}
	}
	return sorted
}

// Operator is what the operator knows, and the registration agent tells the hub.
type Operator struct {
	Problems []Problem `json:"problems"`
}

// Data returns the content of its ConfigMap.
func (o Operator) Data() map[string]string {
	data, _ := json.Marshal(o) // It has only strings.
	return map[string]string{key: string(data)}
}

// ProblemsIn returns those that the operator's or the work agent's ConfigMap tells of.
func ProblemsIn(cm *corev1.ConfigMap) (problems []Problem) {
	switch cm.Name {
	case names.OperatorState:
		var operator Operator
		_ = json.Unmarshal([]byte(cm.Data[key]), &operator) // The operator puts right one that is damaged.
		return operator.Problems
	case names.WorkState:
		work, err := Decode[Work](cm)
		if err == nil && work.PendingEvictions > 0 {
			problems = append(problems, Problem{EvictionPending, work.evictions()})
		}
		if err == nil && work.FailingWatches != "" {
			problems = append(problems, Problem{WatchFailing, work.FailingWatches})
		}
		if err == nil && work.UnsupportedFlags != "" {
			problems = append(problems, Problem{UnsupportedFlag, work.UnsupportedFlags})
		}
	}
	return problems
}

func (w *Work) evictions() string {
	var works []string
	for _, e := range w.Evictions {
		works = append(works, e.Work)
	}
	text := fmt.Sprintf("Works that this hub does not deliver: %d (%s). ", w.PendingEvictions, strings.Join(works, ", "))
	if w.EvictionHeld || len(w.Evictions) == 0 {
		return text + "Their eviction is on hold"
	}
	return text + fmt.Sprintf("Their objects are deleted from %s on; fix: deliver them again, or annotate the ManagedCluster with %s=true",
		w.Evictions[0].Deadline.UTC().Format(time.RFC3339), names.HoldEviction)
}
