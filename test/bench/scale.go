package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

var filler = client.MatchingLabels{"filler": "true"}

// fill creates objects on the managed cluster, labelled as filler.
func (s *subject) fill(ctx context.Context, count int, object func(i int) client.Object) error {
	var group errgroup.Group
	group.SetLimit(4)
	for i := range count {
		group.Go(func() error {
			o := object(i)
			o.SetLabels(filler)
			return s.lab.Managed.Client.Create(ctx, o)
		})
	}
	return group.Wait()
}

// drain deletes the filler. One request may time out before it has deleted all.
func (s *subject) drain(ctx context.Context, kind client.Object) error {
	return until(ctx, time.Second, func(ctx context.Context) error {
		return s.lab.Managed.Client.DeleteAllOf(ctx, kind, filler, client.InNamespace("default"))
	})
}

// nodes adds Nodes of a real one's size, without kubelets.
func (s *subject) nodes(ctx context.Context) error {
	// More nodes roll our agent, so the reference's too starts without what earlier steps left in it.
	if err := s.roll(ctx, burstPatch(103)); err != nil {
		return err
	}
	if err := s.steady(ctx); err != nil {
		return err
	}
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8"), corev1.ResourceMemory: resource.MustParse("32Gi")}
	status := corev1.NodeStatus{Capacity: size, Allocatable: size}
	for i := range 50 {
		name := fmt.Sprint("registry.test/team/app", i)
		status.Images = append(status.Images, corev1.ContainerImage{Names: []string{fmt.Sprintf("%s@sha256:%064x", name, i), name + ":v1"}, SizeBytes: 1 << 28})
	}
	err := s.fill(ctx, 1000, func(i int) client.Object {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("filler", i)}, Spec: corev1.NodeSpec{Unschedulable: true}, Status: *status.DeepCopy()}
	})
	if err != nil {
		return err
	}
	time.Sleep(2 * s.settle)
	err = errors.Join(
		s.recordMemory(ctx, agentRole, "Agent's resident memory, 1000 nodes", 0.45),
		s.recordMemory(ctx, operatorRole, "Operator's resident memory, 1000 nodes", 0),
		s.drain(ctx, &corev1.Node{}))
	// The topology has changed back, which may roll the agent.
	time.Sleep(s.settle)
	return errors.Join(err, s.steady(ctx))
}

// unrelated surrounds one delivered ConfigMap and Secret with others that are none of the agent's business.
func (s *subject) unrelated(ctx context.Context) error {
	secret := func(name string) *corev1.Secret {
		return kubeconfigSecret("default", name, []byte(strings.Repeat("v", 1000)))
	}
	if err := s.deliver(ctx, harness.NewWork(s.name, "related", s.configMap("related"), secret("related")), workv1.WorkAvailable); err != nil {
		return err
	}
	measure := func(state string) error {
		time.Sleep(s.settle)
		return errors.Join(
			s.recordMemory(ctx, agentRole, "Agent's resident memory, "+state+" 20000 unrelated objects", 0),
			s.recordMemory(ctx, operatorRole, "Operator's resident memory, "+state+" 20000 unrelated objects", 0))
	}
	if err := measure("before"); err != nil {
		return err
	}
	err := s.fill(ctx, 20000, func(i int) client.Object {
		if i%2 == 0 {
			return secret(fmt.Sprint("filler", i))
		}
		return s.configMap(fmt.Sprint("filler", i))
	})
	if err != nil {
		return err
	}
	return errors.Join(measure("with"), s.drain(ctx, &corev1.Secret{}), s.drain(ctx, &corev1.ConfigMap{}), s.deleteWorks(ctx))
}

// hosted gives the operator up to a hundred hosted Klusterlets. They share a managed cluster, and
// their pods stay unscheduled: the operator is what is measured.
func (s *subject) hosted(ctx context.Context) error {
	managed, err := s.lab.StartCluster(ctx, "hosted")
	if err != nil {
		return err
	}
	defer managed.Stop()
	kubeconfig, err := os.ReadFile(managed.Kubeconfig)
	if err != nil {
		return err
	}
	for _, batch := range [][2]int{{0, 10}, {10, 50}, {50, 100}} {
		var added []*operatorv1.Klusterlet
		start := time.Now()
		for i := batch[0]; i < batch[1]; i++ {
			k, err := s.addHosted(ctx, fmt.Sprint("klusterlet-hosted", i), kubeconfig)
			if err != nil {
				return err
			}
			added = append(added, k)
		}
		for _, k := range added {
			if err := until(ctx, 4*poll, s.lab.Managed.Holds(k, "Applied", metav1.ConditionTrue)); err != nil {
				return err
			}
		}
		s.record(fmt.Sprintf("Hosted Klusterlets %d to %d to Applied, s", batch[0]+1, batch[1]), time.Since(start).Seconds(), 0)
		time.Sleep(s.settle)
		if err := s.recordMemory(ctx, operatorRole, fmt.Sprintf("Operator's resident memory, %d hosted Klusterlets", batch[1]), 0); err != nil {
			return err
		}
	}
	return nil
}

func (s *subject) addHosted(ctx context.Context, name string, managedKubeconfig []byte) (*operatorv1.Klusterlet, error) {
	bootstrap, err := bootstrapSecret(ctx, s.hub, name, "bootstrap-hub-kubeconfig")
	if err != nil {
		return nil, err
	}
	k := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: operatorv1.KlusterletSpec{
		ClusterName: name, Namespace: "open-cluster-management-" + name, ImagePullSpec: "unscheduled.invalid/agent:1",
		DeployOption:  operatorv1.KlusterletDeployOption{Mode: operatorv1.InstallModeSingletonHosted},
		NodePlacement: operatorv1.NodePlacement{NodeSelector: map[string]string{"absent": "true"}},
	}}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, bootstrap, kubeconfigSecret(name, "external-managed-kubeconfig", managedKubeconfig), k,
	} {
		if err := s.lab.Managed.Client.Create(ctx, object); err != nil {
			return nil, err
		}
	}
	return k, nil
}
