package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/agent/internal/work/appliedwork"
	"example.com/klusterlet/pkg/agent/internal/work/kinds"
	"example.com/klusterlet/pkg/agent/internal/work/reconcile"
	"example.com/klusterlet/pkg/agent/internal/work/store"
	"example.com/klusterlet/pkg/agent/internal/work/workcopy"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// Preview works out what an agent would do. It writes nothing but dry runs.
type Preview struct {
	Options *Options
	Agent   plan.Agent
	// Managed has the agent's rights, and CopyNamespace its stored copies.
	Managed       *rest.Config
	CopyNamespace string
	// CheckExpectedOwner is the agent's gate ManifestWorkExpectedOwner.
	CheckExpectedOwner bool
}

func (p Preview) client() (*jsonclient.Client, error) {
	client, err := jsonclient.New(p.Managed)
	client.DryRun = true
	return client, err
}

// Changes returns what would come of the edited works, were they sent to a hub that holds the others. Without
// any, it returns what would come of the hub's.
func (p Preview) Changes(ctx context.Context, onHub, edited []*workv1.ManifestWork) ([]reconcile.Change, error) {
	client, err := p.client()
	if err != nil {
		return nil, err
	}
	applied, stop, err := readAppliedWorks(ctx, client)
	if err != nil {
		return nil, err
	}
	defer stop()

	source := fixedWorks{works: map[string]*workv1.ManifestWork{}}
	for _, work := range onHub {
		source.works[work.Name] = work
	}
	var names []string
	for _, work := range edited {
		source.works[work.Name], names = asStored(work, source.works[work.Name]), append(names, work.Name)
	}
	works := store.New(store.Listener{Changed: func(string, *workv1.ManifestWork, store.Change) {}, Current: func() {}})
	defer task.Start(ctx, func(ctx context.Context) { works.Follow(ctx, &source) })()
	task.Wait(ctx, task.Forever, works.Readied())

	cluster := &reconcile.Cluster{
		Objects: client, Reviews: client, AppliedWorks: applied, Kinds: kinds.NewMapper(client), CopyNamespace: p.CopyNamespace, Events: &record.FakeRecorder{},
	}
	options := p.Options.forReconcile()
	options.CheckExpectedOwner = p.CheckExpectedOwner
	return reconcile.Preview(ctx, options, cluster, p.Agent, works, names)
}

// StoredWorks returns the works as their copies have them, for when the hub is out of reach.
func (p Preview) StoredWorks(ctx context.Context) (works []*workv1.ManifestWork, err error) {
	client, err := p.client()
	if err != nil {
		return nil, err
	}
	applied, stop, err := readAppliedWorks(ctx, client)
	if err != nil {
		return nil, err
	}
	defer stop()
	var unusable []error
	err = workcopy.Client{Client: client, Namespace: p.CopyNamespace, AgentID: p.Agent.ID}.Each(ctx, func(stored workcopy.Stored) {
		of, _ := applied.Open(p.Agent.AppliedName(stored.Copy.Name), p.Agent) // Restore then finds the inventory lacking.
		if work, err := stored.Copy.Restore(of.Inventory); err != nil {
			unusable = append(unusable, fmt.Errorf("the copy of work %s: %w", stored.Copy.Name, err))
		} else {
			work.ResourceVersion = "stored"
			works = append(works, work)
		}
	})
	return works, errors.Join(append(unusable, err)...)
}

func readAppliedWorks(ctx context.Context, client *jsonclient.Client) (_ *appliedwork.Client, stop func(), err error) {
	applied := appliedwork.NewClient(client)
	// The cache would try for ever.
	if err := applied.Check(ctx); err != nil {
		return nil, nil, fmt.Errorf("listing the AppliedManifestWorks: %w", err)
	}
	stop = task.Start(ctx, applied.Run)
	select {
	case <-applied.Synced():
		return applied, stop, nil
	case <-time.After(4 * task.RequestTimeout):
		err = errors.New("the list of AppliedManifestWorks did not arrive in time")
	case <-ctx.Done():
		err = ctx.Err()
	}
	stop()
	return nil, nil, err
}

// asStored returns what a hub makes of an edit of last, which is nil for a new work.
func asStored(edit, last *workv1.ManifestWork) *workv1.ManifestWork {
	work := edit.DeepCopy()
	work.UID, work.Generation, work.Status = "new", 1, workv1.ManifestWorkStatus{}
	if last != nil {
		work.UID, work.Generation, work.Status, work.DeletionTimestamp = last.UID, last.Generation, *last.Status.DeepCopy(), last.DeletionTimestamp
		// An annotation that was added on the hub, such as recreate, outlasts kubectl apply.
		var applied metav1.PartialObjectMetadata
		_ = json.Unmarshal([]byte(last.Annotations[corev1.LastAppliedConfigAnnotation]), &applied) // Without one, it drops none.
		for key, value := range last.Annotations {
			if !metav1.HasAnnotation(edit.ObjectMeta, key) && !metav1.HasAnnotation(applied.ObjectMeta, key) {
				metav1.SetMetaDataAnnotation(&work.ObjectMeta, key, value)
			}
		}
		expectedOwners := manifest.GetExpectedOwners(edit)
		manifest.SetExpectedOwners(work, expectedOwners)
		if !equality.Semantic.DeepEqual(work.Spec, last.Spec) || !slices.Equal(expectedOwners, manifest.GetExpectedOwners(last)) {
			work.Generation++
		}
	}
	work.ResourceVersion = "edited"
	return work
}

// fixedWorks is a source whose works never change. A preview asks nothing else of it.
type fixedWorks struct {
	hub.WorkSource
	works map[string]*workv1.ManifestWork
}

func (f *fixedWorks) Run(ctx context.Context, handler hub.WorkHandler) {
	for _, name := range slices.Sorted(maps.Keys(f.works)) {
		handler.Put(f.works[name])
	}
	handler.SetCurrent(true)
	<-ctx.Done()
}

func (*fixedWorks) Settled(string) bool { return true }
