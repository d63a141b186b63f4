package diff

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/rest"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/hub/grpc"
	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/agent/internal/work"
	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/kubeflags"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// site is a Klusterlet's work agent, as seen from a workstation.
type site struct {
	preview work.Preview
	hub     *remote.Kubeconfig
	dial    remote.DialOptions
}

func findSite(ctx context.Context, config *rest.Config, name string, warn func(string, ...any)) (*site, error) {
	k, err := findKlusterlet(ctx, config, name)
	if err != nil {
		return nil, err
	}
	layout := names.RunningLayout(k, names.LayoutOf(k))
	s := &site{preview: work.Preview{
		Options: optionsOf(k), CopyNamespace: layout.Namespace, CheckExpectedOwner: gates.ReadSettings(k.Spec).Work[gates.ManifestWorkExpectedOwner],
	}}
	if alias := k.Spec.HubApiServerHostAlias; alias != nil {
		s.dial.Aliases = map[string]string{alias.Hostname: alias.IP}
	}
	var data map[string][]byte
	if s.hub, data, err = readKubeconfig(ctx, config, layout.AgentNamespace(), names.HubSecret); err != nil {
		return nil, fmt.Errorf("the cluster must have joined a hub: %w", err)
	}
	s.preview.Agent = plan.NewAgent(string(k.UID), s.hub.Server, cmp.Or(k.Spec.ClusterName, string(data[names.KeyClusterName])))

	if !layout.Hosted {
		s.preview.Managed = asAgent(ctx, config, layout, warn)
		return s, nil
	}
	managed, _, err := readKubeconfig(ctx, config, layout.AgentNamespace(), layout.Work().ManagedSecret)
	if err != nil {
		return nil, err
	}
	if config, err = managed.RESTConfig(s.dial); err != nil {
		return nil, err
	}
	s.preview.Managed = kubeflags.Prepared(config)
	return s, nil
}

func optionsOf(k *operatorv1.Klusterlet) *work.Options {
	o := work.NewOptions()
	o.DriftRepair = cmp.Or(k.Annotations[names.DriftRepair], names.DriftRepairDelayed)
	if c := k.Spec.WorkConfiguration; c != nil && c.AppliedManifestWorkEvictionGracePeriod != nil {
		o.EvictionGracePeriod = c.AppliedManifestWorkEvictionGracePeriod.Duration
	}
	return o
}

func findKlusterlet(ctx context.Context, config *rest.Config, name string) (*operatorv1.Klusterlet, error) {
	all, err := list[operatorv1.Klusterlet](ctx, config, object.Collection(operatorv1.GroupName, "v1", "klusterlets"))
	if err != nil {
		return nil, fmt.Errorf("listing the Klusterlets: %w", err)
	}
	var found []string
	for _, k := range all {
		found = append(found, k.Name)
	}
	switch i := slices.Index(found, cmp.Or(name, "klusterlet")); {
	case i >= 0:
		return all[i], nil
	case len(all) == 0:
		return nil, errors.New("this cluster has no Klusterlet")
	case name == "" && len(all) == 1:
		return all[0], nil
	}
	return nil, fmt.Errorf("name one of the Klusterlets: %s", strings.Join(found, ", "))
}

func readKubeconfig(ctx context.Context, config *rest.Config, namespace, name string) (*remote.Kubeconfig, map[string][]byte, error) {
	core, err := typed.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	secret, err := core.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	kubeconfig, err := remote.LoadHubSecret(secret.Data)
	if err != nil {
		return nil, nil, fmt.Errorf("secret %s/%s: %w", namespace, name, err)
	}
	return kubeconfig, secret.Data, nil
}

// asAgent returns a configuration with the work agent's rights, if the user may take those on.
func asAgent(ctx context.Context, config *rest.Config, layout names.Layout, warn func(string, ...any)) *rest.Config {
	agent := rest.CopyConfig(config)
	agent.Impersonate = rest.ImpersonationConfig{UserName: serviceaccount.MakeUsername(layout.Namespace, layout.Work().Account)}
	client, err := jsonclient.New(agent)
	if err == nil {
		err = client.Discover(ctx, "/api", &metav1.APIVersions{})
	}
	if apierrors.IsForbidden(err) {
		warn("you may not impersonate %s, so what is refused goes by your rights, not the agent's", agent.Impersonate.UserName)
		return config
	}
	return agent
}

// works lists the hub's, with the agent's credential.
func (s *site) works(ctx context.Context) (works []*workv1.ManifestWork, err error) {
	collection := object.Collection(workv1.GroupName, "v1", "manifestworks")
	collection.Namespace = s.preview.Agent.ClusterName
	var config *rest.Config
	if s.hub.API != nil {
		works, err = grpc.Dialer{Options: s.dial}.ListWorks(ctx, s.hub, collection.Namespace)
	} else if config, err = s.hub.RESTConfig(s.dial); err == nil {
		var decoded []*manifest.WireWork
		decoded, err = list[manifest.WireWork](ctx, kubeflags.Prepared(config), collection)
		works = manifest.ToWorks(decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("the hub's works cannot be read from this machine: %w", remote.Classify(s.hub, err))
	}
	return works, nil
}

func list[T any](ctx context.Context, config *rest.Config, collection object.Ref) (all []*T, err error) {
	client, err := jsonclient.New(config)
	if err != nil {
		return nil, err
	}
	var errDecode error
	_, err = client.Collection(collection, false).Each(ctx, func(raw metav1.Object) {
		all = append(all, new(T))
		errDecode = errors.Join(errDecode, json.Unmarshal(raw.(*jsonclient.Raw).JSON, all[len(all)-1]))
	})
	return all, errors.Join(err, errDecode)
}
