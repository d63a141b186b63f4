package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// pause separates a delivery from the change that follows it, so that the first cannot hide the second.
const pause = 3 * time.Second

func (s *subject) configMap(name string) *corev1.ConfigMap {
	return harness.NewConfigMap("default", s.name+"-"+name, strings.Repeat("v", 1000))
}

// work has one ConfigMap, named after it.
func (s *subject) work(name string) *workv1.ManifestWork {
	return harness.NewWork(s.name, name, s.configMap(name))
}

func (s *subject) deliver(ctx context.Context, work *workv1.ManifestWork, condition string) error {
	if err := s.hub.Client.Create(ctx, work); err != nil {
		return err
	}
	return until(ctx, finePoll, s.hub.Holds(work, condition, metav1.ConditionTrue))
}

func (s *subject) deleteWorks(ctx context.Context) error {
	if err := s.hub.Client.DeleteAllOf(ctx, &workv1.ManifestWork{}, client.InNamespace(s.name)); err != nil {
		return err
	}
	return until(ctx, 250*time.Millisecond, func(ctx context.Context) error {
		var list workv1.ManifestWorkList
		if err := s.hub.Client.List(ctx, &list, client.InNamespace(s.name), client.Limit(1)); err != nil || len(list.Items) == 0 {
			return err
		}
		return fmt.Errorf("work %s is left", list.Items[0].Name)
	})
}

func (s *subject) latency(ctx context.Context) error {
	times := make([]time.Duration, 21)
	for i := range times {
		work, start := s.work(fmt.Sprint("latency", i)), time.Now()
		if err := s.deliver(ctx, work, workv1.WorkApplied); err != nil {
			return err
		}
		times[i] = time.Since(start)
		if err := until(ctx, finePoll, s.hub.Holds(work, workv1.WorkAvailable, metav1.ConditionTrue)); err != nil {
			return err
		}
	}
	s.recordMedian("One work to Applied", times, 1)
	return s.deleteWorks(ctx)
}

func (s *subject) feedback(ctx context.Context) error {
	work, object := s.work("feedback"), s.configMap("feedback")
	work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{{
		ResourceIdentifier: workv1.ResourceIdentifier{Resource: "configmaps", Namespace: object.Namespace, Name: object.Name},
		FeedbackRules:      []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "n", Path: ".metadata.annotations.n"}}}},
	}}
	if err := s.deliver(ctx, work, workv1.WorkAvailable); err != nil {
		return err
	}
	time.Sleep(pause)
	start := time.Now()
	if err := s.lab.Managed.Client.Patch(ctx, object, mergePatch(`{"metadata":{"annotations":{"n":"changed"}}}`)); err != nil {
		return err
	}
	err := s.timeUntil(ctx, "Change to feedback on the hub", 0.02, start, poll, func(ctx context.Context) error {
		err := s.hub.Client.Get(ctx, client.ObjectKeyFromObject(work), work)
		if manifests := work.Status.ResourceStatus.Manifests; err == nil && (len(manifests) == 0 || len(manifests[0].StatusFeedbacks.Values) == 0) {
			return errors.New("no feedback")
		}
		return err
	})
	return errors.Join(err, s.deleteWorks(ctx))
}

func (s *subject) drift(ctx context.Context) error {
	if err := s.deliver(ctx, s.work("drift"), workv1.WorkAvailable); err != nil {
		return err
	}
	time.Sleep(pause)
	object, start := s.configMap("drift"), time.Now()
	if err := s.lab.Managed.Client.Delete(ctx, object); err != nil {
		return err
	}
	err := s.timeUntil(ctx, "Deleted object restored", 0.005, start, poll, func(ctx context.Context) error {
		return s.lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
	})
	return errors.Join(err, s.deleteWorks(ctx))
}

func (s *subject) burst(ctx context.Context) error {
	return s.load(ctx, 200, 0.7, 0.3, restTargets{cpu: 0.2, managed: 0.02, hub: 0.6, agentMemory: 0.55})
}

func (s *subject) manyWorks(ctx context.Context) error {
	return s.load(ctx, 2000, 0, 0, restTargets{})
}

// load delivers works of five objects each, rests with them, and deletes them.
func (s *subject) load(ctx context.Context, works int, deliverTarget, deleteTarget float64, targets restTargets) error {
	name, start := fmt.Sprintf("%d works of 5 objects", works), time.Now()
	for i := range works {
		objects := make([]runtime.Object, 5)
		for j := range objects {
			objects[j] = s.configMap(fmt.Sprintf("load%d-%d", i, j))
		}
		if err := s.hub.Client.Create(ctx, harness.NewWork(s.name, fmt.Sprint("load", i), objects...)); err != nil {
			return err
		}
	}
	// A list costs the hub in proportion to its length.
	err := s.timeUntil(ctx, name+" to Available", deliverTarget, start, time.Duration(works)*5*time.Millisecond, s.allAvailable)
	if err != nil {
		return err
	}
	if err := s.atRest(ctx, fmt.Sprintf("%d objects", 5*works), targets); err != nil {
		return err
	}
	start = time.Now()
	return s.timeUntil(ctx, name+" deleted", deleteTarget, start, time.Second, s.deleteWorks)
}

func (s *subject) allAvailable(ctx context.Context) error {
	var list workv1.ManifestWorkList
	err := s.hub.Client.List(ctx, &list, client.InNamespace(s.name))
	for _, work := range list.Items {
		if !meta.IsStatusConditionTrue(work.Status.Conditions, workv1.WorkAvailable) {
			return fmt.Errorf("work %s has the conditions %v", work.Name, work.Status.Conditions)
		}
	}
	return err
}
