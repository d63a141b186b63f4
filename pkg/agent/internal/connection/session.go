package connection

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/registration/addon"
	"example.com/klusterlet/pkg/agent/internal/registration/heartbeat"
	"example.com/klusterlet/pkg/agent/internal/registration/status"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/task"
)

// session is the agent's use of one hub. It lasts through renewal, new connection settings, outages
// and denial. Its methods belong to the supervisor's goroutine.
type session struct {
	config     *Config
	server     string
	connection hub.Connection
	credential auth.InUse
	monitor    *monitor
	stopWatch  func()
	publisher  publisher

	// registration is for one API server, which over gRPC may change within a session.
	registration         task.Slot[string]
	release, annotations task.Slot[bool]
	heartbeat            task.Slot[time.Duration]
}

func startSession(ctx context.Context, config *Config, c *auth.Credential, changed func()) (*session, error) {
	connection, err := config.Dialer.Dial(c.Kubeconfig, config.Identity.Cluster)
	if err != nil {
		return nil, err
	}
	s := &session{config: config, server: c.Kubeconfig.Server, connection: connection, monitor: newMonitor(connection, config.Identity.Cluster, changed)}
	s.publisher = publisher{publish: config.Publish, clusterName: config.Identity.Cluster}
	s.credential.Set(c)
	s.stopWatch = task.Start(ctx, s.monitor.cluster.Run)
	return s, nil
}

// follow starts and stops what runs within the session.
func (s *session) follow(ctx context.Context, p policy.Plan) error {
	ctx = klog.NewContext(ctx, klog.LoggerWithValues(klog.FromContext(ctx), "hub", s.server))
	if err := s.use(p.State.Credential); err != nil {
		return err
	}
	apiServer := p.State.Credential.Kubeconfig.APIServer().Server
	if own := s.config.Status.Own; len(own.Required) > 0 && p.Staying() {
		s.annotations.Ensure(ctx, true, func(ctx context.Context) { keepAnnotations(ctx, s.monitor, own) })
	} else {
		s.annotations.Stop()
	}
	if p.Register {
		s.release.Stop()
		// The heartbeat starts again, and so renews at once, when the hub asks for another period.
		period := heartbeat.Period(s.monitor.managedCluster())
		s.heartbeat.Ensure(ctx, period, func(ctx context.Context) { heartbeat.Run(ctx, s.connection, period, s.monitor.noteHeartbeat) })
		s.registration.Ensure(ctx, apiServer, func(ctx context.Context) { s.register(ctx, apiServer) })
	} else {
		s.stopHeartbeat()
		s.registration.Stop()
	}
	if p.Release {
		s.release.Ensure(ctx, true, func(ctx context.Context) {
			status.ReleaseNamespaces(ctx, s.config.Status.Managed.Namespaces(), apiServer)
		})
	}
	if p.Work {
		return s.publisher.offer(s.connection, p.State.Credential.Kubeconfig)
	}
	s.publisher.withdraw()
	return nil
}

// use goes on with another credential for the same server, which is put to the test at once.
func (s *session) use(c *auth.Credential) error {
	if c == s.credential.Get() {
		return nil
	}
	s.stopHeartbeat()
	if err := s.connection.Use(c.Kubeconfig); err != nil {
		return err
	}
	s.credential.Set(c)
	s.monitor.cluster.Refresh()
	return nil
}

// register runs renewal, status and add-ons.
func (s *session) register(ctx context.Context, apiServer string) {
	m := s.monitor
	defer m.renewal.set(nil)
	defer m.condition.set(metav1.Condition{})
	renewal := auth.Renewal{Hub: s.connection, Credential: &s.credential, Store: s.config.Store, Pending: m.renewal.set, Report: m.condition.set}
	defer task.Start(ctx, func(ctx context.Context) { s.config.Driver.KeepFresh(ctx, renewal) })()
	if s.config.AddOns != nil {
		addOns := *s.config.AddOns
		addOns.Hub, addOns.Cluster, addOns.Credential = s.connection, s.config.Identity.Cluster, &s.credential
		addOns.Unknown, addOns.Beating, addOns.ClusterChanged = m.takenForUnknown, m.beating, &m.statusChanged
		addOns.Unregistered = func(problems []agentstate.Problem) { s.config.Status.Problems.Set("add-ons", problems) }
		defer addOns.Unregistered(nil)
		defer task.Start(ctx, func(ctx context.Context) { addon.Run(ctx, addOns) })()
	}
	reporter := s.config.Status
	reporter.Hub, reporter.Server, reporter.Inputs, reporter.Changed = s.connection, apiServer, m.statusInputs, &m.statusChanged
	status.Run(ctx, reporter)
}

func (s *session) stopHeartbeat() {
	s.heartbeat.Stop()
	s.monitor.heartbeat.set(heartbeatResult{})
}

func (s *session) stop() {
	s.publisher.withdraw()
	s.heartbeat.Stop()
	s.registration.Stop()
	s.release.Stop()
	s.annotations.Stop()
	s.stopWatch()
	s.connection.Close()
}
