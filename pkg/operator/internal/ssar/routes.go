package ssar

import (
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/revision"
	"example.com/klusterlet/pkg/operator/internal/route"
)

// Routes checks whether the hub can be reached by each of some routes, for as long as a change depends on that.
// It belongs to one goroutine.
type Routes struct {
	// Changed is called for each new result.
	Changed func()

	running map[route.Route]routeCheck
	mu      sync.Mutex
	results map[route.Route]revision.Check
}

type routeCheck struct {
	target    Target
	heartbeat bool
	stop      context.CancelFunc
}

// Check runs a check for each route, and ends all others. With heartbeat, each also reads the agent's last.
func (r *Routes) Check(ctx context.Context, target Target, routes []route.Route, heartbeat bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	next, results := map[route.Route]routeCheck{}, map[route.Route]revision.Check{}
	for _, way := range routes {
		target.Route = way
		if result, known := r.results[way]; known {
			results[way] = result
		}
		if _, started := next[way]; started {
			continue
		}
		if c, found := r.running[way]; found && c.heartbeat == heartbeat && reflect.DeepEqual(c.target, target) {
			next[way] = c
			delete(r.running, way)
			continue
		}
		checking, stop := context.WithCancel(ctx)
		next[way] = routeCheck{target, heartbeat, stop}
		go r.run(checking, next[way])
	}
	for _, c := range r.running {
		c.stop()
	}
	r.running, r.results = next, results
}

// Results returns those that are known.
func (r *Routes) Results() map[route.Route]revision.Check {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.results)
}

func (r *Routes) run(ctx context.Context, c routeCheck) {
	for backoff := (task.Backoff{First: 2 * time.Second, Max: 20 * time.Second}); ctx.Err() == nil; task.Wait(ctx, backoff.Step(), nil) {
		var result revision.Check
		_ = task.Recover(ctx, func() error {
			// One lost packet must neither hold a change nor let one through.
			if result = c.once(ctx); result.Failure != "" && task.Wait(ctx, time.Second, nil) {
				result = c.once(ctx)
			}
			r.publish(ctx, c.target.Route, result)
			return nil
		})
	}
}

func (r *Routes) publish(ctx context.Context, way route.Route, result revision.Check) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A failure's text may name another port each time.
	last, known := r.results[way]
	if ctx.Err() == nil && (!known || (last.Failure == "") != (result.Failure == "") || last.Elsewhere != result.Elsewhere || !last.Heartbeat.Equal(result.Heartbeat)) {
		r.results[way] = result
		r.Changed()
	}
}

// once tries the hub's credential, and then any bootstrap secret for another hub: a route may be meant for that.
func (c routeCheck) once(ctx context.Context) (result revision.Check) {
	t := c.target
	current, err := remote.LoadHubSecret(t.Hub.Data)
	if err != nil {
		return revision.Check{Failure: "there is no hub credential that the operator can use"}
	}
	failure := t.reaches(ctx, current)
	if failure == nil {
		if c.heartbeat {
			result.Heartbeat = t.lastHeartbeat(ctx, current)
		}
		return result
	}
	result.Failure = failure.Error()
	// Of several hubs, any but the current one is a standby, to which a change must not drive the agents.
	if len(t.Bootstrap) == 1 {
		k, err := remote.LoadBootstrap(t.Driver, t.Bootstrap[0].Data)
		result.Elsewhere = err == nil && k.Server != current.Server && t.reaches(ctx, k) == nil
	}
	return result
}

// lastHeartbeat returns zero if it cannot tell.
func (t Target) lastHeartbeat(ctx context.Context, k *remote.Kubeconfig) (renewed time.Time) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	client, disconnect, err := t.connect(k)
	if err != nil {
		return renewed
	}
	defer disconnect()
	lease, err := client.Resource(coordinationv1.SchemeGroupVersion.WithResource("leases")).Namespace(t.clusterName()).Get(ctx, names.HeartbeatLease, metav1.GetOptions{})
	if err == nil {
		text, _, _ := unstructured.NestedString(lease.Object, "spec", "renewTime")
		renewed, _ = time.Parse(time.RFC3339, text)
	}
	return renewed
}
