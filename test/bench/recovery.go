package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

// steady waits until the agent has one pod, and that pod serves works.
func (s *subject) steady(ctx context.Context) error {
	if _, err := s.pod(ctx, agentRole); err != nil {
		return err
	}
	if err := s.deliver(ctx, s.work("steady"), workv1.WorkAvailable); err != nil {
		return err
	}
	return s.deleteWorks(ctx)
}

// roll patches the Klusterlet and waits until the old pod has let go of the lease.
func (s *subject) roll(ctx context.Context, patch client.Patch) error {
	holder := func(ctx context.Context) (string, error) {
		var lease coordinationv1.Lease
		err := s.lab.Managed.Client.Get(ctx, harness.Key(harness.AgentNamespace, "klusterlet-agent-lock"), &lease)
		return ptr.Deref(lease.Spec.HolderIdentity, ""), err
	}
	if err := s.steady(ctx); err != nil {
		return err
	}
	old, err := holder(ctx)
	if err := errors.Join(err, s.lab.Managed.Client.Patch(ctx, klusterlet(), patch)); err != nil {
		return err
	}
	return until(ctx, poll, func(ctx context.Context) error {
		if now, err := holder(ctx); err != nil || now != old {
			return err
		}
		return fmt.Errorf("%s still holds the lease", old)
	})
}

// burstPatch is an edit that rolls the agent, and changes next to nothing: the default is 100.
func burstPatch(burst int) client.Patch {
	return mergePatch(fmt.Sprintf(`{"spec":{"workConfiguration":{"kubeAPIBurst":%d}}}`, burst))
}

func (s *subject) recordOutage(ctx context.Context, name string, target float64) error {
	start := time.Now()
	if err := s.deliver(ctx, s.work("outage"), workv1.WorkApplied); err != nil {
		return err
	}
	s.record(name+", s", time.Since(start).Seconds(), target)
	return s.deleteWorks(ctx)
}

func (s *subject) rollout(ctx context.Context) error {
	if err := s.roll(ctx, burstPatch(101)); err != nil {
		return err
	}
	return s.recordOutage(ctx, "No work served during a rollout", 0.1)
}

func (s *subject) crash(ctx context.Context) error {
	if err := s.steady(ctx); err != nil {
		return err
	}
	agent, err := s.process(ctx, agentRole)
	if err != nil {
		return err
	}
	if err := agent.kill(); err != nil {
		return err
	}
	return s.recordOutage(ctx, "No work served after SIGKILL", 0.05)
}

func bootstrapSecret(ctx context.Context, hub *harness.Hub, namespace, name string) (*corev1.Secret, error) {
	bootstrap, err := hub.NewBootstrap(ctx, harness.AutoApprove)
	if err != nil {
		return nil, err
	}
	return kubeconfigSecret(namespace, name, bootstrap.Kubeconfig), nil
}

func kubeconfigSecret(namespace, name string, kubeconfig []byte) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string][]byte{"kubeconfig": kubeconfig}}
}

func (s *subject) switchHub(ctx context.Context) error {
	// A second restart of one container would measure the kubelet's back-off.
	if err := s.roll(ctx, burstPatch(102)); err != nil {
		return err
	}
	secret, err := bootstrapSecret(ctx, s.spare, harness.AgentNamespace, "bootstrap-hub-kubeconfig")
	if err != nil {
		return err
	}
	return s.move(ctx, "New bootstrap secret", func() error { return s.lab.Managed.Client.Patch(ctx, secret, client.Merge) })
}

func (s *subject) failover(ctx context.Context) error {
	for name, hub := range map[string]*harness.Hub{"hub-a": s.hub, "hub-b": s.spare} {
		secret, err := bootstrapSecret(ctx, hub, harness.AgentNamespace, name)
		if err != nil {
			return err
		}
		if err := s.lab.Managed.Client.Create(ctx, secret); err != nil {
			return err
		}
	}
	err := s.roll(ctx, mergePatch(`{"spec":{"registrationConfiguration":{
		"featureGates":[{"feature":"MultipleHubs","mode":"Enable"}],
		"bootstrapKubeConfigs":{"type":"LocalSecrets","localSecretsConfig":{"kubeConfigSecrets":[{"name":"hub-a"},{"name":"hub-b"}]}}}}}`))
	if err != nil {
		return err
	}
	denying := s.hub
	return s.move(ctx, "Denial by a hub", func() error { return denying.SetAccepted(ctx, s.name, false) })
}

// move times how long a work waits on the spare hub once act has told the agent to go there.
func (s *subject) move(ctx context.Context, name string, act func() error) error {
	if err := s.steady(ctx); err != nil {
		return err
	}
	time.Sleep(pause)
	before, err := s.pod(ctx, agentRole)
	if err != nil {
		return err
	}
	s.hub, s.spare = s.spare, s.hub
	work := s.work("moved")
	namespaceErr := s.hub.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}})
	if err := errors.Join(client.IgnoreAlreadyExists(namespaceErr), s.hub.Client.Create(ctx, work)); err != nil {
		return err
	}
	start := time.Now()
	if err := act(); err != nil {
		return err
	}
	if err := s.timeUntil(ctx, name+" to first work from the next hub", 0.5, start, poll, s.hub.Holds(work, workv1.WorkApplied, metav1.ConditionTrue)); err != nil {
		return err
	}
	time.Sleep(pause)
	after, err := s.pod(ctx, agentRole)
	if err != nil {
		return err
	}
	restarts := after.Status.ContainerStatuses[0].RestartCount
	if after.UID == before.UID {
		restarts -= before.Status.ContainerStatuses[0].RestartCount
	} else {
		restarts++ // A replaced pod is a restart too.
	}
	s.record(name+", restarts", float64(restarts), 0)
	return s.deleteWorks(ctx)
}
