package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/task"
)

const (
	// blip is how long the API server may fail before the hub is told.
	blip = 20 * time.Second
	// recheckPeriod is the longest time between two checks of a failing API server.
	recheckPeriod = 5 * time.Second
	checkTimeout  = 10 * time.Second
)

// healthResult is the API server's health. It is well if problem is empty.
type healthResult struct{ problem, version string }

func (v *healthResult) condition() metav1.Condition {
	if v.problem == "" {
		return metav1.Condition{
			Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionTrue,
			Reason: "ManagedClusterAvailable", Message: "Managed cluster is available",
		}
	}
	return metav1.Condition{
		Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionFalse,
		Reason: "ManagedClusterKubeAPIServerUnavailable", Message: "The kube-apiserver is not ok: " + v.problem,
	}
}

// health checks the managed cluster's API server.
type health struct {
	client  rest.Interface
	period  time.Duration
	changed func()
	result  atomic.Pointer[healthResult]
}

// last returns nil until there is a result.
func (h *health) last() *healthResult { return h.result.Load() }

func (h *health) run(ctx context.Context) {
	var failingSince time.Time
	for {
		started, next := time.Now(), h.period
		v, last := h.check(ctx), h.last()
		if v.problem == "" {
			failingSince = time.Time{}
		} else {
			failingSince, next = cmp.Or(failingSince, started), min(next, recheckPeriod)
		}
		// The first wording of an outage stands, or each check would be a write.
		outage := v.problem != "" && time.Since(failingSince) >= blip && (last == nil || last.problem == "")
		if outage || v.problem == "" && (last == nil || *last != v) {
			h.result.Store(&v)
			h.changed()
		}
		if !task.Wait(ctx, next, nil) {
			return
		}
	}
}

func (h *health) check(ctx context.Context) healthResult {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	get := func(path string) ([]byte, error) {
		return h.client.Get().AbsPath(path).SetHeader("Accept", "application/json, */*").MaxRetries(0).DoRaw(ctx)
	}
	_, err := get("/livez")
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		_, err = get("/healthz")
	}
	var refusal *apierrors.StatusError
	if errors.As(err, &refusal) {
		return healthResult{problem: fmt.Sprintf("its health check answers with status %d", refusal.Status().Code)}
	} else if err != nil {
		return healthResult{problem: fmt.Sprintf("%.500v", err)}
	}
	var info version.Info
	if body, err := get("/version"); err != nil || json.Unmarshal(body, &info) != nil {
		return healthResult{}
	}
	return healthResult{version: info.GitVersion}
}
