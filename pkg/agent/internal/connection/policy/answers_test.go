package policy

import (
	"context"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/watch"
)

func httpStatus(code int) error {
	return apierrors.NewGenericServerResponse(code, "get", schema.GroupResource{}, "", "", 0, false)
}

func TestWatchedAcceptance(t *testing.T) {
	for name, c := range map[string]struct {
		view watch.Status
		want Acceptance
	}{
		"before the first list": {watch.Status{}, Unknown},
		"listed":                {watch.Status{Synced: true}, Pending},
		"through an outage":     {watch.Status{Synced: true, Err: httpStatus(503)}, Pending},
		"refused":               {watch.Status{Synced: true, Err: httpStatus(403)}, Missing},
	} {
		if got := WatchedAcceptance(c.view, &clusterv1.ManagedCluster{}); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAfterHeartbeat(t *testing.T) {
	for name, c := range map[string]struct {
		err, watchErr                 error
		lastFailed, reconnect, relist bool
	}{
		"all is well":                  {},
		"the hub is back":              {watchErr: httpStatus(503), lastFailed: true, relist: true},
		"silence":                      {err: context.DeadlineExceeded, reconnect: true, relist: true},
		"silence that the watch knows": {err: context.DeadlineExceeded, watchErr: context.DeadlineExceeded, reconnect: true},
		"a first failure to write":     {err: httpStatus(500), relist: true},
		"a second":                     {err: httpStatus(500), lastFailed: true},
		"a second refusal":             {err: httpStatus(403), lastFailed: true, relist: true},
		"no lease yet":                 {err: httpStatus(404)},
		"a busy hub":                   {err: httpStatus(429)},
	} {
		reconnect, relist := AfterHeartbeat(c.err, c.lastFailed, watch.Status{Err: c.watchErr})
		if reconnect != c.reconnect || relist != c.relist {
			t.Errorf("%s: got reconnect %t and relist %t", name, reconnect, relist)
		}
	}
}

func TestBootstrapMayMend(t *testing.T) {
	for code, want := range map[int]bool{401: true, 403: true, 404: true, 429: false, 503: false} {
		if got := BootstrapMayMend(httpStatus(code)); got != want {
			t.Errorf("%d: got %t", code, got)
		}
	}
}

func TestBootstrapForAMissingClusterWaitsToCreateIt(t *testing.T) {
	missing := Plan{Reason: ClusterMissing}
	if missing.Enrolled(false) || !missing.Enrolled(true) || !(Plan{}).Enrolled(false) {
		t.Error("only that bootstrap waits, and only while the ManagedCluster is there")
	}
}
