package reconcile

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/work/appliedwork"
	"example.com/klusterlet/pkg/agent/internal/work/apply"
	"example.com/klusterlet/pkg/agent/internal/work/eviction"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

const (
	// quickRetries is how many retries of a reconcile are as urgent as an edit.
	quickRetries = 3
	// maxRaces bounds how often one reconcile of an object starts over because the object changed under it.
	maxRaces = 4
)

// environment is what all of one hub's works share. It is safe for concurrent use.
type environment struct {
	options   Options
	cluster   *Cluster
	agent     plan.Agent
	works     *store.Store
	evictions *eviction.Clock
	// wake asks for a reconcile of the work with that key.
	wake    func(key string)
	repeats logging.Repeats
}

// copies share the rate limit of the reviews, which is seldom used.
func (env *environment) copies() workcopy.Client {
	return workcopy.Client{Client: env.cluster.Reviews, Namespace: env.cluster.CopyNamespace, AgentID: env.agent.ID}
}

func (env *environment) mark(spec object.Hash) object.Hash {
	return workcopy.Mark(spec, env.cluster.State.Get().Epoch)
}

// scope is one reconcile of one work.
type scope struct {
	env     *environment
	key     string
	pending *pendingEvents
	memory  *memory
	watches *watches
	gauge   *gauge
	// retries is how many reconciles in a row have failed before this one.
	retries int

	// work is nil if the hub does not have it.
	work        *workv1.ManifestWork
	specHash    object.Hash
	appliedWork *appliedwork.AppliedWork
	// predecessors stood for the same work under other hubs.
	predecessors []*appliedwork.AppliedWork
	// copy is nil until it has been read.
	copy *workcopy.Stored
	// deadline is when to reconcile again even without a change.
	deadline time.Time
}

// outcome is what a reconcile ended with.
type outcome struct {
	workVersion, appliedVersion string
	deadline                    time.Time
}

// name is empty for an AppliedManifestWork of another hub.
func (s *scope) name() string { return s.env.agent.WorkName(s.key) }

func (s *scope) load() (err error) {
	s.memory.nextReview = time.Time{}
	if s.work, err = s.env.works.Get(s.name()); err != nil {
		return err
	}
	if s.work != nil {
		s.specHash = store.SpecHash(s.work)
	}
	return s.loadAppliedWork()
}

// loadAppliedWork also drops what was remembered of another work or AppliedManifestWork of this name.
func (s *scope) loadAppliedWork() (err error) {
	if s.appliedWork, err = s.env.cluster.AppliedWorks.Open(s.key, s.env.agent); err != nil {
		return err
	}
	current := binding{appliedWork: s.appliedWork.Owner().UID}
	if s.work != nil {
		current.work = s.work.UID
		s.predecessors = s.appliedWork.Predecessors()
	}
	s.memory.bind(current)
	return nil
}

func (s *scope) outcome() outcome {
	o := outcome{deadline: s.deadline}
	if s.work != nil {
		o.workVersion = s.work.ResourceVersion
	}
	if s.appliedWork != nil && s.appliedWork.Object != nil {
		o.appliedVersion = s.appliedWork.Object.ResourceVersion
	}
	return o
}

func (s *scope) workInput() plan.WorkInput {
	_, offline := s.env.works.Source()
	return plan.WorkInput{
		Agent: s.env.agent, Work: s.work, AppliedWork: s.appliedWork.Object, InventoryCluster: s.appliedWork.Inventory.Cluster,
		Superseded: s.successorName() != "", Current: offline == nil, EvictionOff: s.env.options.EvictionGrace >= eviction.Off,
	}
}

// unread is an object of this work, before it is read.
func (s *scope) unread() plan.Live {
	live := plan.Live{Owner: s.appliedWork.Owner()}
	for _, predecessor := range s.predecessors {
		live.Predecessors = append(live.Predecessors, predecessor.Object.Name)
	}
	return live
}

func (s *scope) repairPolicy() plan.RepairPolicy {
	policy := s.env.options.Repair.In(s.work.Annotations[names.DriftRepair])
	if s.env.cluster.Objects.DryRun {
		policy.Delay = 0 // A preview shows what is to come.
	}
	return policy
}

func (s *scope) applier() apply.Applier {
	return apply.Applier{Client: s.env.cluster.Objects, Owner: s.appliedWork.Owner()}
}

// reconcileAt asks for another reconcile no later than t, unless t is zero.
func (s *scope) reconcileAt(t time.Time) { s.deadline = task.Earliest(s.deadline, t) }

// takeOver takes over the AppliedManifestWork of an earlier installation. It does so once, and so
// fights neither another agent nor an operator that strips the finalizer to uninstall this one.
func (s *scope) takeOver(ctx context.Context) error {
	if s.memory.tookOver || s.appliedWork.Object == nil {
		return nil
	}
	err := s.appliedWork.TakeOver(ctx)
	s.memory.tookOver = err == nil
	return err
}

// saveInventory stores what has been learnt of the listed objects.
func (s *scope) saveInventory(ctx context.Context, onHub bool) error {
	for id, o := range s.memory.objects {
		if _, listed := s.appliedWork.Inventory.Entries[id]; listed {
			entry := o.state.Entry
			entry.Version, entry.Annotated = o.ref.Version, true
			s.appliedWork.Inventory.Entries[id] = entry
		}
	}
	return s.appliedWork.SaveInventory(ctx, onHub)
}

func (s *scope) noteFailure(ctx context.Context, m *manifest.Manifest, err error) {
	if ctx.Err() == nil {
		applyErrors.WithLabelValues(errorLabel(err)).Inc()
		s.memory.failures.Error(ctx, m.Ref.String(), err, "Cannot apply a manifest", "kind", m.Kind.Kind, "object", klog.KRef(m.Ref.Namespace, m.Ref.Name))
	}
}

func (s *scope) appliedWorkReference() *corev1.ObjectReference {
	return referenceTo(object.Owner{Name: s.key, UID: s.memory.binding.appliedWork})
}

func referenceTo(applied object.Owner) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: workv1.GroupVersion.String(), Kind: object.OwnerKind, Name: applied.Name, UID: applied.UID}
}

func (env *environment) recordEvent(ctx context.Context, about *corev1.ObjectReference, e plan.Event) {
	klog.FromContext(ctx).Info(e.Message, "reason", e.Reason, "kind", about.Kind, "object", klog.KRef(about.Namespace, about.Name))
	env.cluster.Events.Event(about, e.Type, e.Reason, e.Message)
}
