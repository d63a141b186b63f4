package reconcile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/work/appliedwork"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

const (
	// namedCopies is how many unusable copies the agent's state names.
	namedCopies = 5
	// listTries is how often a list of the copies may fail within the server before each is read alone.
	listTries = 3
)

// outages says when the hub's works are not known, and fills an empty store from the stored copies.
type outages struct{ env *environment }

func (o outages) run(ctx context.Context) {
	works, state := o.env.works, o.env.cluster.State
	defer offlineSince.Set(0)
	for ctx.Err() == nil {
		changed := works.Changed()
		current, heard := works.Current()
		if current {
			o.publish(agentstate.ContactReached, nil)
			task.Wait(ctx, task.Forever, changed)
			continue
		}
		// A hub that answers, however slowly, has the newer word.
		if wait := time.Until(heard.Add(o.env.options.OfflineAfter)); wait > 0 {
			task.Wait(ctx, wait, changed)
			continue
		}
		offline := &agentstate.Offline{Since: metav1.NewTime(heard)}
		if earlier := state.Get().Offline; earlier != nil {
			offline.Since = earlier.Since
		}
		if !works.Ready() {
			o.restore(ctx, offline)
		}
		offline.Works = works.Len()
		if ctx.Err() != nil {
			return
		}
		if offline.Works+offline.Unusable > 0 {
			klog.FromContext(ctx).Info("Running from stored copies, since the hub's works are not known", "works", offline.Works, "unusable", offline.Unusable)
		} else {
			offline = nil
		}
		o.publish(agentstate.ContactNone, offline)
		for current, _ = works.Current(); !current && task.Wait(ctx, task.Forever, changed); current, _ = works.Current() {
			changed = works.Changed()
		}
	}
}

func (o outages) publish(contact agentstate.Contact, offline *agentstate.Offline) {
	o.env.cluster.State.Update(func(state *agentstate.Work) { state.Contact, state.Offline = contact, offline })
	if offline == nil {
		offlineSince.Set(0)
	} else {
		offlineSince.Set(float64(offline.Since.Unix()))
	}
}

// restore gives the store each work whose copy can be trusted, and reports the others.
func (o outages) restore(ctx context.Context, offline *agentstate.Offline) {
	defer o.env.works.MarkReady()
	task.Wait(ctx, task.Forever, o.env.cluster.AppliedWorks.Synced())
	// unusable starts with all works, and says why for those whose copy was found.
	unusable := map[string]error{}
	for _, key := range o.env.cluster.AppliedWorks.Names() {
		if name := o.env.agent.WorkName(key); name != "" && o.env.works.Version(name) == "" && o.open(name) != nil {
			unusable[name] = nil
		}
	}
	var tries int
	var repeats logging.Repeats
	task.Retry(ctx, task.Backoff{First: plan.FirstRetry, Max: plan.LongestRetry}, func(ctx context.Context) error {
		err := o.env.copies().Each(ctx, func(stored workcopy.Stored) { o.restoreOne(ctx, stored.Copy, unusable) })
		// One Secret that the server cannot decrypt fails every list.
		if apierrors.IsInternalError(err) {
			tries++
		}
		if err == nil || !object.Transient(err) || tries == listTries || o.env.works.Ready() {
			return nil
		}
		return err
	}, func(err error) { repeats.Error(ctx, "", err, "Cannot list the stored copies; retrying") })

	for _, name := range slices.Sorted(maps.Keys(unusable)) {
		if unusable[name] == nil {
			// It is not in the list, or there is no list. Its own read says why.
			stored, err := o.env.copies().Load(ctx, name)
			unusable[name] = cmp.Or(err, errors.New("it is missing"))
			o.restoreOne(ctx, stored.Copy, unusable)
		}
		if cause, applied := unusable[name], o.open(name); cause != nil && applied != nil && ctx.Err() == nil {
			offline.Unusable++
			if len(offline.Causes) < namedCopies {
				offline.Causes = append(offline.Causes, name+": "+cause.Error())
			}
			o.env.recordEvent(ctx, referenceTo(applied.Owner()), plan.Event{
				Type: corev1.EventTypeWarning, Reason: reasonCopyUnusable, Message: "Work " + name + " is not repaired until the hub is back, for want of its stored copy: " + cause.Error(),
			})
		}
	}
}

func (o outages) restoreOne(ctx context.Context, stored *workcopy.Copy, unusable map[string]error) {
	if stored == nil {
		return
	}
	applied := o.open(stored.Name)
	if _, wanted := unusable[stored.Name]; !wanted || applied == nil {
		return
	}
	unusable[stored.Name] = task.Recover(ctx, func() error {
		work, err := stored.Restore(applied.Inventory)
		if err != nil {
			return err
		}
		if applied.Inventory.Spec != o.env.mark(store.SpecHash(work)) {
			return workcopy.ErrOutdated
		}
		o.env.works.Restore(ctx, work)
		return nil
	})
	if unusable[stored.Name] == nil {
		delete(unusable, stored.Name)
	}
}

// open returns a work's AppliedManifestWork, if the work was this agent's to keep when the hub was last heard.
func (o outages) open(name string) *appliedwork.AppliedWork {
	applied := otherWorks{env: o.env}.appliedWork(name)
	if a := applied.Object; a == nil || a.Spec.AgentID != o.env.agent.ID || a.DeletionTimestamp != nil ||
		a.Status.EvictionStartTime != nil || applied.Inventory.Spec == workcopy.Withdrawn {
		return nil
	}
	return applied
}
