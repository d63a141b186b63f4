package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/render"
	"example.com/klusterlet/pkg/operator/internal/route"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
)

func (p *pass) gatherFacts(ctx context.Context) (render.Facts, error) {
	facts := render.Facts{Topology: p.topology, Replicas: p.options.Replicas, SyncLabels: p.options.SyncLabels, NoAddonNamespace: p.options.NoAddonNamespace}
	profile := p.options.tlsProfile()
	if seen, found := p.local.Cached(profile); found {
		var err error
		if facts.TLS, err = tlsprofile.Parse(seen.ConfigMap.Data); err != nil {
			return facts, waiting(operatorv1.ReasonKlusterletApplyFailed, "%s is not valid, so nothing was changed: %w", profile, err)
		}
	}

	secret, err := p.local.Secret(ctx, p.layout.AgentNamespace(), names.HubSecret)
	if err != nil {
		return facts, err
	}
	facts.NoHubSecret = secret == nil || len(secret.Data[names.KeyKubeconfig]) == 0
	if secret != nil {
		if name := string(secret.Data[names.KeyClusterName]); len(validation.IsDNS1123Label(name)) == 0 {
			facts.ClusterName = name
		}
	}
	// The work agent cannot start without a name.
	facts.NoHubSecret = facts.NoHubSecret || p.config.ClusterName() == "" && facts.ClusterName == ""
	return facts, nil
}

// plan renders the running revision.
func (p *pass) plan(ctx context.Context) (*render.Plan, error) {
	facts, err := p.gatherFacts(ctx)
	if err != nil {
		return nil, err
	}
	secret, err := p.local.Secret(ctx, p.layout.AgentNamespace(), names.HubSecret)
	if secret != nil {
		if name := string(secret.Data[names.KeyAgentName]); p.layout.Singleton && name != "" && name != string(p.k.UID) {
			p.notes = append(p.notes, newCertificateNote)
		}
	}
	if unknown := facts.TLS.UnknownGroups; len(unknown) > 0 {
		p.notes = append(p.notes, fmt.Sprintf("the unknown groups %q in %s are skipped", unknown, p.options.tlsProfile()))
	}
	if err == nil && p.config.NetworkPolicies() {
		facts.EgressPorts, err = p.egressPorts(ctx, secret)
	}
	plan := render.Render(p.config, facts)
	p.withRevision(plan.Deployments)
	return plan, err
}

const newCertificateNote = "the stored certificate is for another agent name, so the agent needs a working bootstrap secret and a new CSR approved on the hub"

// egressPorts returns the ports of every server that the agents are known to talk to.
func (p *pass) egressPorts(ctx context.Context, hubSecret *corev1.Secret) ([]int32, error) {
	localPort, err := p.localAPIPort(ctx)
	if err != nil {
		return nil, err
	}
	addresses := []string{p.config.Proxy.HTTPProxy, p.config.Proxy.HTTPSProxy}
	if p.connection != nil {
		addresses = append(addresses, p.connection.Kubeconfig.Server, p.connection.Kubeconfig.ProxyURL)
	}
	// The agent knows the hubs whose secrets the operator may not read.
	if state := storedState[agentstate.Registration](p, p.layout.AgentNamespace(), names.RegistrationState); state != nil {
		for _, known := range state.Hubs {
			addresses = append(addresses, known.Server)
		}
	}
	secrets := []*corev1.Secret{hubSecret}
	for _, name := range p.config.BootstrapSecrets {
		secret, err := p.local.Secret(ctx, p.layout.AgentNamespace(), name)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		secrets = append(secrets, secret)
	}
	for _, secret := range secrets {
		if secret == nil {
			continue
		}
		if k, err := remote.LoadSettings(secret.Data); err == nil {
			addresses = append(addresses, k.Server, k.ProxyURL)
		}
		if k, err := remote.LoadGRPC(secret.Data); err == nil {
			addresses = append(addresses, strings.TrimPrefix(k.Server, "dns:///"))
		}
	}
	if p.config.Driver == operatorv1.AwsIrsaAuthType {
		// The ports of STS, and of the node's Pod Identity agent.
		addresses = append(addresses, "sts:443", "node:80")
	}

	ports := []int32{localPort}
	for _, address := range addresses {
		ports = append(ports, route.Port(address))
	}
	return slices.DeleteFunc(ports, func(port int32) bool { return port == 0 }), nil
}

// localAPIPort returns the port behind the kubernetes Service, which is the one that a policy sees.
func (p *pass) localAPIPort(ctx context.Context) (int32, error) {
	if p.state.apiPort != 0 {
		return p.state.apiPort, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.Timeout)
	defer cancel()
	body, err := p.local.Core.RESTClient().Get().AbsPath("/api").SetHeader("Accept", "application/json").DoRaw(ctx)
	if err != nil {
		return 0, fmt.Errorf("asking the API server for its port: %w", err)
	}
	var versions metav1.APIVersions
	if json.Unmarshal(body, &versions) == nil && len(versions.ServerAddressByClientCIDRs) > 0 {
		p.state.apiPort = route.Port(versions.ServerAddressByClientCIDRs[0].ServerAddress)
	}
	return p.state.apiPort, nil
}
