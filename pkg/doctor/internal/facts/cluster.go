package facts

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/operator"
)

const defaultKlusterlet = "klusterlet"

var crdResource = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// Cluster is the cluster that runs the operator and the agents.
type Cluster struct {
	reader *reader
	server string
}

// NewCluster returns a Cluster. It does not connect yet.
func NewCluster(cfg *rest.Config) (*Cluster, error) {
	r, err := newReader(cfg)
	return &Cluster{reader: r, server: cfg.Host}, err
}

func (c *Cluster) klusterlets(ctx context.Context) ([]unstructured.Unstructured, Read[[]string]) {
	all := list[unstructured.Unstructured](ctx, c.reader, schema.GroupVersion(operatorv1.GroupVersion).WithResource("klusterlets"), "", metav1.ListOptions{})
	listed := Read[[]string]{Err: all.Err}
	for _, k := range all.Value {
		listed.Value = append(listed.Value, k.GetName())
	}
	return all.Value, listed
}

// Klusterlets lists the names of the Klusterlets.
func (c *Cluster) Klusterlets(ctx context.Context) Read[[]string] {
	_, listed := c.klusterlets(ctx)
	return listed
}

// Gather reads about the named Klusterlet. Without a name it takes the only one, or "klusterlet".
func (c *Cluster) Gather(ctx context.Context, name string) *Facts {
	f := &Facts{Server: c.server, Name: name}
	all, listed := c.klusterlets(ctx)
	f.Klusterlets, f.Now = listed, c.reader.now()
	if listed.Err != nil {
		return f
	}
	var reads sync.WaitGroup
	reads.Go(func() { f.Operator = c.operator(ctx) })
	defer reads.Wait()
	if name == "" && len(all) == 1 {
		name = all[0].GetName()
	}
	i := slices.Index(listed.Value, cmp.Or(name, defaultKlusterlet))
	if i < 0 {
		return f
	}
	decoded, _ := operatorapi.Decode(&all[i]) // InvalidSpec gets the error.
	k := decoded.Klusterlet
	_, f.InvalidSpec = operator.RenderUnstructured(&all[i], operator.RenderOptions{})
	f.UnsupportedFields = operatorapi.FindUnsupportedFields(&all[i], func() *unstructured.Unstructured {
		return get[unstructured.Unstructured](ctx, c.reader, crdResource, "", operatorapi.CRDName).Value
	})
	layout := names.LayoutOf(k)
	applied := meta.FindStatusCondition(k.Status.Conditions, operatorv1.ConditionKlusterletApplied)
	refused := applied != nil && (applied.Reason == names.ReasonHeld || applied.Reason == names.ReasonRolledBack)
	if refused {
		layout = names.RunningLayout(k, layout)
	}
	f.Klusterlet, f.Namespace = k, layout.AgentNamespace()
	if alias := k.Spec.HubApiServerHostAlias; alias != nil && !refused {
		f.Dial.Aliases = map[string]string{alias.Hostname: alias.IP}
	}

	var secretName string
	reads.Go(func() { f.Agents = c.agents(ctx, layout) })
	reads.Go(func() { f.HubSecret, secretName = c.credential(ctx, f.Namespace, names.HubSecret, f.Driver()) })
	reads.Go(func() {
		for _, secret := range bootstrapSecrets(k) {
			credential, _ := c.credential(ctx, f.Namespace, secret, f.Driver())
			f.Bootstraps = append(f.Bootstraps, credential)
		}
	})
	reads.Wait()

	f.Registration = state[agentstate.Registration](ctx, c.reader, k, &f.Agents[0], names.RegistrationState, names.ConditionHubRegistered)
	f.Work = state[agentstate.Work](ctx, c.reader, k, &f.Agents[len(f.Agents)-1], names.WorkState, names.ConditionWorkEvictionPending)
	f.ClusterName = cmp.Or(k.Spec.ClusterName, secretName)
	if f.Registration != nil {
		f.ClusterName = cmp.Or(f.ClusterName, f.Registration.ClusterName)
	}
	f.Bootstrap = f.currentBootstrap()
	f.visitHub(ctx, c.reader.now)
	f.Now = c.reader.now()
	return f
}

// state returns nil for one that cannot be read or does not count: the checks then go by the Klusterlet's conditions.
func state[S agentstate.State[S]](ctx context.Context, r *reader, k *operatorv1.Klusterlet, agent *Workload, name, shownAs string) *S {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	stored, _ := agentstate.Load[S](ctx, r.core.ConfigMaps(agent.Namespace), name)
	if stored == nil || !counts((*stored).WrittenBy(), agent, meta.FindStatusCondition(k.Status.Conditions, shownAs), r.now()) {
		return nil
	}
	return stored
}

// counts takes as shown the condition in which the operator shows the state, or nil.
func counts(writer string, agent *Workload, shown *metav1.Condition, now time.Time) bool {
	switch {
	case agent.Unelected():
		return writer == ""
	case agent.Lease.Err != nil:
		// The operator may read the lease, and shows only a state that counts.
		return shown != nil && shown.Reason != names.ReasonNoLeader
	}
	return now.Before(agent.Expiry()) && agentstate.Counts(writer, agent.holderIdentity())
}

// credential also returns the cluster's name, if the secret has it.
func (c *Cluster) credential(ctx context.Context, namespace, name, driver string) (*Credential, string) {
	secret := get[corev1.Secret](ctx, c.reader, corev1.SchemeGroupVersion.WithResource("secrets"), namespace, name)
	if secret.Value == nil {
		return &Credential{Name: name, Missing: secret.Err == nil, Unreadable: secret.Err}, ""
	}
	credential := &Credential{Name: name}
	if name == names.HubSecret {
		credential.Kubeconfig, credential.Invalid = remote.LoadHubSecret(secret.Value.Data)
	} else {
		credential.Kubeconfig, credential.Invalid = remote.LoadBootstrap(driver, secret.Value.Data)
	}
	return credential, string(secret.Value.Data[names.KeyClusterName])
}

func bootstrapSecrets(k *operatorv1.Klusterlet) []string {
	var secrets []string
	config := k.Spec.RegistrationConfiguration
	if config != nil && config.BootstrapKubeConfigs.LocalSecrets != nil &&
		slices.Contains(config.FeatureGates, operatorv1.FeatureGate{Feature: string(feature.MultipleHubs), Mode: operatorv1.FeatureGateModeTypeEnable}) {
		for _, secret := range config.BootstrapKubeConfigs.LocalSecrets.KubeConfigSecrets {
			secrets = append(secrets, secret.Name)
		}
	}
	if len(secrets) == 0 {
		return []string{cmp.Or(k.Annotations[names.BootstrapSecret], names.BootstrapHubSecret)}
	}
	return secrets
}
