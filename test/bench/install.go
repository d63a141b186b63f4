package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const installs = 5

// firstJoin is not timed: it pays for a node and a hub that have just started.
func (s *subject) firstJoin(ctx context.Context) error {
	if _, _, err := s.join(ctx); err != nil {
		return err
	}
	agent, err := s.process(ctx, agentRole)
	if err != nil {
		return err
	}
	size, err := agent.binarySize()
	s.record("In-cluster binary, MB", size, 0.5)
	return err
}

// reinstall times installs on an emptied cluster, each under a name that the hub has never seen.
func (s *subject) reinstall(ctx context.Context) (err error) {
	available, connected := make([]time.Duration, installs), make([]time.Duration, installs)
	for i := range installs {
		if err := s.lab.Reset(ctx); err != nil {
			return err
		}
		if err := s.removeCRDs(ctx); err != nil {
			return err
		}
		time.Sleep(pause)
		s.name = fmt.Sprint(s.title, i)
		if available[i], connected[i], err = s.join(ctx); err != nil {
			return err
		}
	}
	s.recordMedian("`helm install` to Available", available, 1)
	s.recordMedian("`helm install` to `HubConnectionDegraded=False`", connected, 0.5)
	return nil
}

// join installs the chart, and returns the times from the start of that.
func (s *subject) join(ctx context.Context) (available, connected time.Duration, err error) {
	bootstrap, err := s.hub.NewBootstrap(ctx, harness.AutoApprove)
	if err != nil {
		return 0, 0, err
	}
	start := time.Now()
	if err := s.install(ctx, s.name, bootstrap.Kubeconfig); err != nil {
		return 0, 0, err
	}
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
	if err := until(ctx, poll, s.hub.Holds(cluster, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue)); err != nil {
		return 0, 0, err
	}
	available = time.Since(start)
	err = until(ctx, poll, s.lab.Managed.Holds(klusterlet(), "HubConnectionDegraded", metav1.ConditionFalse))
	return available, time.Since(start), err
}

// removeCRDs makes each install a first one. An API server holds the first objects of a new CRD
// back for two seconds, which would otherwise count only against whoever is installed first.
func (s *subject) removeCRDs(ctx context.Context) error {
	return until(ctx, poll, func(ctx context.Context) error {
		var crds apiextensionsv1.CustomResourceDefinitionList
		errs := []error{s.lab.Managed.Client.List(ctx, &crds)}
		for _, crd := range crds.Items {
			if strings.HasSuffix(crd.Name, ".open-cluster-management.io") {
				errs = append(errs, fmt.Errorf("CRD %s is left", crd.Name), client.IgnoreNotFound(s.lab.Managed.Client.Delete(ctx, &crd)))
			}
		}
		return errors.Join(errs...)
	})
}
