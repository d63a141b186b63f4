package topology

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"

	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/watch"
)

const (
	infrastructureName = "cluster"
	probeTimeout       = 10 * time.Second
	// probeAgain is for a cluster without a readable Infrastructure, which rarely gains one.
	probeAgain = 10 * time.Minute
)

var (
	infrastructures = schema.GroupVersionResource{Group: "config.openshift.io", Version: "v1", Resource: "infrastructures"}
	nodes           = corev1.SchemeGroupVersion.WithResource("nodes")
)

// Reader gathers Facts from a cluster.
type Reader struct {
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	// ControlPlane selects the control-plane nodes. Nil means those with either of the usual labels.
	ControlPlane labels.Selector
}

func (r Reader) isControlPlane(node metav1.Object) bool {
	set := labels.Set(node.GetLabels())
	if r.ControlPlane != nil {
		return r.ControlPlane.Matches(set)
	}
	return set.Has("node-role.kubernetes.io/control-plane") || set.Has("node-role.kubernetes.io/master")
}

// infrastructure returns nil where there is none to read. Any other failure is an error.
func (r Reader) infrastructure(ctx context.Context) (*OpenShift, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	obj, err := r.Dynamic.Resource(infrastructures).Get(ctx, infrastructureName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading OpenShift's Infrastructure: %w", err)
	}
	return new(openShiftOf(obj)), nil
}

func openShiftOf(obj metav1.Object) OpenShift {
	content := obj.(*unstructured.Unstructured).Object
	var o OpenShift
	o.ControlPlane, _, _ = unstructured.NestedString(content, "status", "controlPlaneTopology")
	o.Infrastructure, _, _ = unstructured.NestedString(content, "status", "infrastructureTopology")
	return o
}

// Probe reads just enough to decide the election timings: it counts no more than two nodes.
func (r Reader) Probe(ctx context.Context) (Facts, error) {
	list, err := r.Metadata.Resource(nodes).List(ctx, metav1.ListOptions{Limit: 2})
	if err != nil {
		return Facts{}, fmt.Errorf("listing nodes: %w", err)
	}
	facts := Facts{Nodes: len(list.Items)}
	openShift, err := r.infrastructure(ctx)
	if openShift != nil {
		facts.OpenShift = *openShift
	}
	return facts, err
}

// Watcher keeps Facts current. A read that fails leaves them as they were.
type Watcher struct {
	nodes     *watch.Cache[bool]
	openShift *watch.Cache[OpenShift]
	lastNodes atomic.Pointer[Facts]
	lastShape atomic.Value
}

// Watch returns once the Facts are known, or ctx is done. It calls changed only when they give another
// Shape, not for each of a thousand nodes.
func (r Reader) Watch(ctx context.Context, resync time.Duration, changed func()) *Watcher {
	w := &Watcher{}
	decide := func() {
		// Each node of the first list would count all those before it.
		if !w.nodes.Status().Synced {
			return
		}
		shape := Decide(w.Facts(), false)
		before := w.lastShape.Swap(shape)
		if before != shape {
			changed()
		}
	}
	allNodes := watch.Select(r.Metadata.Resource(nodes), watch.Selector{})
	allNodes.PageSize, allNodes.ServerCache = 500, true
	w.nodes = watch.NewCache(allNodes, r.isControlPlane, watch.Options[bool]{Subject: nodes.Resource, Resync: resync, OnChange: decide})
	w.openShift = watch.NewCache(watch.Select(r.Dynamic.Resource(infrastructures), watch.Selector{Name: infrastructureName}), openShiftOf,
		watch.Options[OpenShift]{Subject: infrastructures.Resource, Resync: resync, Refused: watch.Patiently, OnChange: decide})
	go w.nodes.Run(ctx)

	found := r.hasInfrastructure(ctx)
	go func(found bool) {
		for !found && task.Wait(ctx, probeAgain, nil) {
			found = r.hasInfrastructure(ctx)
		}
		w.openShift.Run(ctx)
	}(found)
	if found {
		// An account that may get but not list it must not hold up the operator.
		task.Wait(ctx, probeTimeout, w.openShift.Synced())
	}
	task.Wait(ctx, task.Forever, w.nodes.Synced())
	return w
}

// hasInfrastructure asks until it gets an answer.
func (r Reader) hasInfrastructure(ctx context.Context) bool {
	var found *OpenShift
	var repeats logging.Repeats
	task.Retry(ctx, task.Backoff{First: time.Second, Max: 10 * time.Second}, func(ctx context.Context) (err error) {
		found, err = r.infrastructure(ctx)
		return err
	}, func(err error) { repeats.Error(ctx, infrastructureName, err, "The topology is not known yet") })
	return found != nil
}

// Facts returns what is known now.
func (w *Watcher) Facts() Facts {
	var facts Facts
	for _, controlPlane := range w.nodes.All {
		facts.Nodes++
		if controlPlane {
			facts.ControlPlaneNodes++
		}
	}
	// A cluster's only Node may be deleted and register again, which must not roll the agents twice.
	if facts.Nodes > 0 {
		w.lastNodes.Store(new(facts))
	} else if last := w.lastNodes.Load(); last != nil {
		facts = *last
	}
	facts.OpenShift, _ = w.openShift.Get("", infrastructureName)
	return facts
}
