package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const tenants = 500

// tenantKinds are what each tenant has beside its Namespace.
var tenantKinds = []string{
	`apiVersion: v1, kind: ConfigMap, data: {value: a}`,
	`apiVersion: v1, kind: Secret, stringData: {value: a}`,
	`apiVersion: v1, kind: ServiceAccount`,
	`apiVersion: v1, kind: Service, spec: {clusterIP: None, ports: [{port: 80}]}`,
	`apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`,
	`apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a}`,
	`apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}`,
	`apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 1, selector: {matchLabels: {a: b}}}`,
	`apiVersion: batch/v1, kind: CronJob, spec: {suspend: true, schedule: "0 0 * * *",
		jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a.test/a}]}}}}}`,
	`apiVersion: apps/v1, kind: Deployment, spec: {replicas: 0, selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a.test/a}]}}}`,
}

// breadth gives each work a namespace with all ten kinds.
func (s *subject) breadth(ctx context.Context) error { return s.spread(ctx, 1) }

// wide gives each of the ten objects a namespace of its own.
func (s *subject) wide(ctx context.Context) error { return s.spread(ctx, len(tenantKinds)) }

func (s *subject) tenantNamespace(tenant, i int) string {
	return fmt.Sprintf("%s-t%d-%d", s.name, tenant, i)
}

func (s *subject) tenantWork(tenant, namespaces int) (*workv1.ManifestWork, error) {
	var text strings.Builder
	for i := range namespaces {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n", s.tenantNamespace(tenant, i))
	}
	for i, kind := range tenantKinds {
		fmt.Fprintf(&text, "---\n{%s, metadata: {name: a, namespace: %s}}\n", kind, s.tenantNamespace(tenant, i%namespaces))
	}
	decoded, err := harness.DecodeYAML(text.String())
	objects := make([]runtime.Object, len(decoded))
	for i, object := range decoded {
		objects[i] = object
	}
	return harness.NewWork(s.name, fmt.Sprint("tenant", tenant), objects...), err
}

// spread leaves its works in place: deleting thousands of namespaces takes longer than all else.
func (s *subject) spread(ctx context.Context, namespaces int) error {
	state := fmt.Sprintf("%d namespaces", tenants*namespaces)
	watchesBefore, err := s.watches(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	for tenant := range tenants {
		work, err := s.tenantWork(tenant, namespaces)
		if err == nil {
			err = s.hub.Client.Create(ctx, work)
		}
		if err != nil {
			return err
		}
	}
	if err := s.timeUntil(ctx, fmt.Sprintf("%d works in %s to Available", tenants, state), 0, start, 10*time.Second, s.allAvailable); err != nil {
		return err
	}
	time.Sleep(s.settle)
	watches, err := s.watches(ctx)
	if err != nil {
		return err
	}
	s.record("Watches that the works add, "+state, watches-watchesBefore, 0)
	agent, err := s.process(ctx, agentRole)
	if err != nil {
		return err
	}
	own, err := agent.memory("RssAnon")
	if err != nil {
		return err
	}
	s.record("Agent's own memory, "+state+", MiB", own, 0)
	return errors.Join(s.editsAroundRestart(ctx, state), s.restoreAfterRestart(ctx, state, agent))
}

// watches counts all that the managed cluster's API server has open.
func (s *subject) watches(ctx context.Context) (count float64, err error) {
	metrics, err := s.lab.Managed.Kube.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	for line := range strings.Lines(string(metrics)) {
		if strings.HasPrefix(line, "apiserver_longrunning_requests{") && strings.Contains(line, `verb="WATCH"`) {
			open, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			count += open
		}
	}
	return count, err
}

// editsAroundRestart times an edit of a tenant's ConfigMap each second, at rest and from when the API server is ready again.
func (s *subject) editsAroundRestart(ctx context.Context, state string) error {
	tenant := 0
	measure := func(when string) error {
		times := make([]time.Duration, 11)
		for i := range times {
			tenant++
			work, start := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: fmt.Sprint("tenant", tenant)}}, time.Now()
			if err := s.hub.Client.Get(ctx, client.ObjectKeyFromObject(work), work); err != nil {
				return err
			}
			for i, m := range work.Spec.Workload.Manifests {
				work.Spec.Workload.Manifests[i].Raw = []byte(strings.Replace(string(m.Raw), `"data":{"value":"a"}`, `"data":{"value":"b"}`, 1))
			}
			if err := s.hub.Client.Update(ctx, work); err != nil {
				return err
			}
			if err := until(ctx, finePoll, s.hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)); err != nil {
				return err
			}
			times[i] = time.Since(start)
			time.Sleep(time.Second)
		}
		log.Printf("    in order: %v", times)
		s.record("An edit to Applied "+when+", "+state+", slowest of 11, s", slices.Max(times).Seconds(), 0)
		s.recordMedian("An edit to Applied "+when+", "+state, times, 0)
		return nil
	}
	if err := measure("at rest"); err != nil {
		return err
	}
	s.lab.Managed.StopAPIServer()
	if err := s.lab.Managed.StartAPIServer(ctx); err != nil {
		return err
	}
	return measure("after the API server restarts")
}

func (s *subject) restoreAfterRestart(ctx context.Context, state string, agent process) error {
	time.Sleep(s.settle)
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.tenantNamespace(tenants-1, 0), Name: "a"}}
	start := time.Now()
	if err := errors.Join(agent.kill(), s.lab.Managed.Client.Delete(ctx, object)); err != nil {
		return err
	}
	return s.timeUntil(ctx, "SIGKILL of the agent to a deleted object restored, "+state, 0, start, poll, func(ctx context.Context) error {
		return s.lab.Managed.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
	})
}
