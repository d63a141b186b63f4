// Package addon gives add-ons their credentials for the hub, and reports their health.
package addon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

// Config is what Run works with.
type Config struct {
	// Driver is DriverCSR or DriverToken.
	Driver                 string
	TokenExpirationSeconds int64
	Certificates           csr.Driver
	Managed                *typed.Client
	// Hosting is the cluster that the agent runs on, if that is not the managed cluster.
	Hosting *typed.Client
	// HostingNamespace, if set, is the only one there that the agent may use.
	HostingNamespace string

	Hub     hub.Cluster
	Cluster string
	// Credential is the agent's own.
	Credential *auth.InUse
	// Unknown reports whether the hub has set the cluster's availability to Unknown, and Beating whether the
	// last heartbeat arrived. ClusterChanged fires when either may change.
	Unknown        func() bool
	Beating        func() bool
	ClusterChanged *task.Signal
	// Unregistered is told of the add-ons that lack a credential.
	Unregistered func([]agentstate.Problem)
}

// outOfBounds says why the agent may not go to a place, or returns "".
func (c *Config) outOfBounds(at place) string {
	if !at.hosting || c.HostingNamespace == "" || at.namespace == c.HostingNamespace {
		return ""
	}
	return fmt.Sprintf("hosted add-ons are confined to namespace %s, and this one is in %s; fix: install it there", c.HostingNamespace, at.namespace)
}

// caches is what the manager and its workers all read.
type caches struct {
	addOns hub.View[*addonv1beta1.ManagedClusterAddOn]
	// secrets is by place.hosting.
	secrets map[bool]*watch.Cache[*secret]
	changed task.Signal
}

// manager is the one writer of the add-ons' status. Each credential and each lease has a worker,
// which leaves its condition with the manager.
type manager struct {
	config     *Config
	caches     *caches
	conditions conditions
	// stopping reports whether Run is ending.
	stopping func() bool
	// workers holds the stop function of each goroutine, by a text that changes with its task.
	workers map[string]func()
	// written holds, for each add-on, the resourceVersion that the last write was based on.
	written map[types.UID]string
	// publications paces the writes of each add-on's registrations, and repairs its issuers.
	publications, repairs *task.Allowances
}

// Run serves the add-ons of one cluster on one hub until ctx is done.
func Run(ctx context.Context, config Config) {
	c := &caches{}
	c.addOns = config.Hub.WatchAddOns(c.changed.Fire)
	c.secrets = map[bool]*watch.Cache[*secret]{false: config.watchSecrets(false, c.changed.Fire)}
	if config.Hosting != nil {
		c.secrets[true] = config.watchSecrets(true, c.changed.Fire)
	}
	m := &manager{
		config: &config, caches: c, conditions: conditions{byWorker: map[string]metav1.Condition{}},
		workers: map[string]func(){}, stopping: func() bool { return ctx.Err() != nil },
		publications: &task.Allowances{Burst: repairBurst, Period: repairPeriod}, repairs: &task.Allowances{Burst: repairBurst, Period: repairPeriod},
	}
	runs := []func(context.Context){c.addOns.Run, config.Credential.Changed.Relay(c.changed.Fire), config.ClusterChanged.Relay(c.changed.Fire)}
	for _, secrets := range c.secrets {
		runs = append(runs, secrets.Run)
	}
	defer task.Start(ctx, runs...)()
	defer m.runOnly(ctx, nil)
	task.Reconcile(ctx, &c.changed, "Cannot manage add-ons", m.sync)
}

func (m *manager) sync(ctx context.Context) (time.Duration, error) {
	state := m.caches.addOns.Status()
	if !state.Synced || state.Err != nil {
		if state.Err != nil {
			m.config.Unregistered([]agentstate.Problem{{Reason: agentstate.AddOnsNotRegistered, Message: "The add-ons cannot be read: " + state.Err.Error()}})
		}
		return task.Forever, nil
	}
	var errs []error
	unregistered := map[string]string{}
	again, unknown, beating := task.Forever, m.config.Unknown(), m.config.Beating()
	workers, wanted, written := map[string]func(context.Context){}, map[string][]place{}, map[types.UID]string{}
	for _, addOn := range maps.Collect(m.caches.addOns.All) {
		status := addOn.Status.DeepCopy()
		publishDriver(status, m.config.Cluster, addOn.Name, m.config.Driver)
		own := m.workersOf(addOn, status, wanted)
		held, report := pace(&addOn.Status, status, m.config.Driver, m.publications.Left(string(addOn.UID)))
		if held {
			again = time.Minute
		}
		m.conditions.collect(status, report, slices.Sorted(maps.Keys(own)))
		yieldAvailability(&addOn.Status, status, unknown, beating)
		if why := m.lacksCredential(status, wanted[addOn.Name]); why != "" {
			unregistered[addOn.Name] = why
		}
		// The hub derives subjects and accounts from the driver, so that goes first. A hub too old
		// to know the field drops it, and the object then stays as it was.
		if m.written[addOn.UID] == version(addOn, status) {
			written[addOn.UID] = m.written[addOn.UID]
		} else if _, err := m.config.Hub.UpdateAddOnStatus(ctx, addOn, status); err != nil {
			errs = append(errs, fmt.Errorf("add-on %s: %w", addOn.Name, err))
			maps.DeleteFunc(own, func(key string, _ func(context.Context)) bool { return m.workers[key] == nil })
		} else {
			written[addOn.UID] = version(addOn, status)
			if publishes(&addOn.Status, status) {
				m.publications.Take(string(addOn.UID))
			}
		}
		maps.Copy(workers, own)
	}
	m.written = written
	m.config.Unregistered(problemsOf(unregistered))
	m.runOnly(ctx, workers)
	if state.Current {
		errs = append(errs, m.pruneSecrets(ctx, wanted))
	}
	return again, errors.Join(errs...)
}

// version identifies a write, leaving out the times that SetStatusCondition makes up.
func version(addOn *addonv1beta1.ManagedClusterAddOn, status *addonv1beta1.ManagedClusterAddOnStatus) string {
	text := fmt.Sprint(addOn.ResourceVersion, publishes(&addOn.Status, status))
	for _, c := range status.Conditions {
		text += fmt.Sprint(c.Type, c.Status, c.Message)
	}
	return text
}

// workersOf returns the goroutines that an add-on needs, and adds its secrets to wanted.
func (m *manager) workersOf(addOn *addonv1beta1.ManagedClusterAddOn, status *addonv1beta1.ManagedClusterAddOnStatus, wanted map[string][]place) map[string]func(context.Context) {
	workers := map[string]func(context.Context){}
	canHost := m.config.Hosting != nil
	published := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: addOn.ObjectMeta, Status: *status}
	for _, r := range registrations(published, m.config.Cluster, m.config.Driver, canHost) {
		key := fmt.Sprint(addOn.UID, r)
		worker := &issuer{
			config: m.config, caches: m.caches, stopping: m.stopping, registration: r, report: m.reporter(key),
			repairs: m.repairs, addOnUID: string(addOn.UID),
		}
		workers[key], wanted[addOn.Name] = worker.run, append(wanted[addOn.Name], r.secret)
	}
	if status.HealthCheck.Mode != addonv1beta1.HealthCheckModeCustomized {
		lease := home(addOn, canHost)
		key := fmt.Sprint(addOn.UID, lease)
		workers[key] = func(ctx context.Context) { followLease(ctx, m.config, lease, m.reporter(key)) }
	}
	for key, run := range workers {
		workers[key] = func(ctx context.Context) {
			run(klog.NewContext(ctx, klog.LoggerWithValues(klog.FromContext(ctx), "addOn", addOn.Name)))
		}
	}
	return workers
}

func (m *manager) reporter(key string) func(metav1.Condition) {
	return func(condition metav1.Condition) {
		changed := m.conditions.set(key, condition)
		if changed {
			m.caches.changed.Fire()
		}
	}
}

// runOnly stops the workers that are no longer wanted, then starts the new ones.
func (m *manager) runOnly(ctx context.Context, wanted map[string]func(context.Context)) {
	for key, stop := range m.workers {
		if wanted[key] == nil {
			stop()
			delete(m.workers, key)
			m.conditions.forget(key)
		}
	}
	for key, run := range wanted {
		if m.workers[key] == nil {
			m.workers[key] = task.Start(ctx, run)
		}
	}
}
