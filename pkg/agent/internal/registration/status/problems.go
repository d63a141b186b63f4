package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
)

// The hub hears of a change once it has lasted, and of few in a row: a whole fleet may flap at once.
const (
	lasting                   = 15 * time.Second
	changeBurst, changePeriod = 5, 2 * time.Minute
)

// Problems gathers what the parts of a klusterlet have to tell the hub. A nil one tells nothing.
type Problems struct {
	// OnlyReason, if set, excludes the problems with any other reason, and omits the condition while it is False.
	OnlyReason string

	changed  task.Signal
	mu       sync.Mutex
	bySource map[string][]agentstate.Problem
}

// Set replaces what one source has said.
func (p *Problems) Set(source string, problems []agentstate.Problem) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bySource == nil {
		p.bySource = map[string][]agentstate.Problem{}
	}
	if problems = p.filterByReason(problems); !slices.Equal(p.bySource[source], problems) {
		p.bySource[source] = problems
		p.changed.Fire()
	}
}

func (p *Problems) filterByReason(problems []agentstate.Problem) []agentstate.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(problem agentstate.Problem) bool {
		return p.OnlyReason != "" && problem.Reason != p.OnlyReason
	})
}

// relay passes on each change until ctx is done.
func (p *Problems) relay(ctx context.Context, changed func()) {
	if p != nil {
		p.changed.Relay(changed)(ctx)
	}
}

// condition takes the credential driver's too.
func (p *Problems) condition(credential metav1.Condition) metav1.Condition {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []agentstate.Problem
	for _, source := range slices.Sorted(maps.Keys(p.bySource)) {
		all = append(all, p.bySource[source]...)
	}
	if credential.Status == metav1.ConditionFalse {
		all = append(all, agentstate.Problem{Reason: agentstate.CertificateNotRenewed, Message: credential.Message})
	}
	if all = agentstate.WorstFirst(p.filterByReason(all)); len(all) == 0 {
		return metav1.Condition{Type: names.ConditionKlusterletDegraded, Status: metav1.ConditionFalse, Reason: "AsExpected", Message: "The klusterlet knows of no problem"}
	}
	lines := make([]string, len(all))
	for i, problem := range all {
		lines[i] = fmt.Sprintf("%s: %.600s", problem.Reason, strings.Join(strings.Fields(problem.Message), " "))
	}
	return metav1.Condition{Type: names.ConditionKlusterletDegraded, Status: metav1.ConditionTrue, Reason: all[0].Reason, Message: strings.Join(lines, "\n")}
}

// damper decides when the hub's condition follows the wanted one.
type damper struct {
	told         metav1.Condition
	differsSince time.Time
	changes      *rate.Limiter
}

// set puts into conditions what the hub is to have now, and returns when to ask again.
func (d *damper) set(conditions *[]metav1.Condition, wanted metav1.Condition, now time.Time) time.Duration {
	if d.changes == nil {
		d.told, d.changes = wanted, rate.NewLimiter(rate.Every(changePeriod), changeBurst)
		// A new leader has yet to hear from all sources.
		if c := meta.FindStatusCondition(*conditions, wanted.Type); c != nil {
			d.told = metav1.Condition{Type: c.Type, Status: c.Status, Reason: c.Reason, Message: c.Message}
		}
	}
	again := task.Forever
	if d.differsSince.IsZero() {
		d.differsSince = now
	}
	switch left := lasting - now.Sub(d.differsSince); {
	case wanted == d.told:
		d.differsSince = time.Time{}
	case left > 0:
		again = left
	case d.changes.AllowN(now, 1):
		d.told, d.differsSince = wanted, time.Time{}
	default:
		again = lasting
	}
	meta.SetStatusCondition(conditions, d.told)
	return again
}
