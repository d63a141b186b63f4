package connection

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/registration/heartbeat"
	"example.com/klusterlet/pkg/agent/internal/registration/status"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// monitor is what a session knows of its hub. Any goroutine may use it.
type monitor struct {
	connection hub.Connection
	name       string
	// changed wakes the supervisor, and statusChanged the status reporter.
	changed       func()
	statusChanged task.Signal

	cluster    hub.View[*clusterv1.ManagedCluster]
	deletedUID latest[types.UID]
	heartbeat  latest[heartbeatResult]
	// renewal and condition are the credential driver's.
	renewal   latest[*auth.Request]
	condition latest[metav1.Condition]
}

// heartbeatResult is the outcome of the last heartbeat. It is zero before the first.
type heartbeatResult struct {
	arrived      bool
	failure      *remote.Failure
	failingSince time.Time
}

func newMonitor(connection hub.Connection, name string, changed func()) *monitor {
	m := &monitor{connection: connection, name: name, changed: changed}
	both := func() {
		changed()
		m.statusChanged.Fire()
	}
	m.deletedUID.changed, m.renewal.changed, m.heartbeat.changed, m.condition.changed = changed, changed, both, m.statusChanged.Fire
	m.cluster = connection.WatchCluster(both, m.deletedUID.set)
	return m
}

func (m *monitor) managedCluster() *clusterv1.ManagedCluster {
	cluster, _ := m.cluster.Get("", m.name)
	return cluster
}

func (m *monitor) takenForUnknown() bool {
	cluster := m.managedCluster()
	return cluster != nil && meta.IsStatusConditionPresentAndEqual(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionUnknown)
}

func (m *monitor) beating() bool { return m.heartbeat.get().arrived }

func (m *monitor) facts() policy.Session {
	view, beat := m.cluster.Status(), m.heartbeat.get()
	f := policy.Session{
		WatchFailure: m.connection.Classify(view.Err), HeartbeatFailure: beat.failure, HeartbeatFailingSince: beat.failingSince,
		ClockOffset: m.connection.ClockOffset(), Renewal: m.renewal.get(),
	}
	cluster := m.managedCluster()
	if f.Acceptance = policy.WatchedAcceptance(view, cluster); cluster != nil {
		f.UID, f.AcceptanceError = string(cluster.UID), hub.AcceptanceError(cluster)
	}
	f.DeletedUID = string(m.deletedUID.get())
	return f
}

func (m *monitor) statusInputs() status.Inputs {
	return status.Inputs{Cluster: m.managedCluster(), Beating: m.beating(), Credential: m.condition.get()}
}

func (m *monitor) noteHeartbeat(err error) {
	last := m.heartbeat.get()
	if err == nil {
		lastHeartbeat.WithLabelValues().SetToCurrentTime()
		leaseDuration.WithLabelValues().Set(heartbeat.Period(m.managedCluster()).Seconds())
		m.heartbeat.set(heartbeatResult{arrived: true})
		// The answer has the hub's time, from which the local clock may have moved.
		m.changed()
	} else {
		m.heartbeat.set(heartbeatResult{failure: m.connection.Classify(err), failingSince: cmp.Or(last.failingSince, time.Now())})
	}

	reconnect, relist := policy.AfterHeartbeat(err, last.failure != nil, m.cluster.Status())
	if reconnect {
		m.connection.Reconnect()
	}
	if relist {
		m.cluster.Refresh()
	}
}
