package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/transport"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/agent/internal/auth/irsa"
	"example.com/klusterlet/pkg/agent/internal/connection"
	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/agent/internal/work"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/process"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
)

// lead runs the agents for one term, and starts them again when the managed cluster's kubeconfig changes.
func (o *options) lead(ctx context.Context, term process.Term) error {
	managed, loaded, err := o.managedConfig(term)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		running, reload := context.WithCancel(ctx)
		ended := make(chan error)
		go func(managed *rest.Config) { ended <- o.run(running, term, managed) }(managed)
		for waiting := true; waiting; {
			select {
			case err = <-ended:
				waiting = false
			case <-term.FilesChanged:
				// The hub kubeconfig is among the files, and is followed without a restart.
				if next, content, err := o.managedConfig(term); err != nil {
					klog.FromContext(ctx).Error(err, "Keeping the previous kubeconfig of the managed cluster")
				} else if !bytes.Equal(content, loaded) {
					klog.FromContext(ctx).Info("The managed cluster's kubeconfig has changed")
					managed, loaded = next, content
					reload()
				}
			}
		}
		reload()
		if err != nil {
			return err
		}
	}
	return nil
}

// managedConfig returns the managed cluster's configuration, and the file content that it came from.
func (o *options) managedConfig(term process.Term) (*rest.Config, []byte, error) {
	if o.spokeKubeconfig == "" {
		return term.Config, nil, nil
	}
	content, err := os.ReadFile(o.spokeKubeconfig)
	if err != nil {
		return nil, nil, fmt.Errorf("--spoke-kubeconfig: %w", err)
	}
	raw, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: o.spokeKubeconfig}).Load()
	if err != nil {
		return nil, nil, fmt.Errorf("--spoke-kubeconfig: %w", err)
	}
	// Unlike client-go's usual loader, this one never falls back on the cluster that the pod runs on.
	config, err := clientcmd.NewDefaultClientConfig(*raw, nil).ClientConfig()
	if err != nil {
		return nil, nil, fmt.Errorf("--spoke-kubeconfig: %w", err)
	}
	config.QPS, config.Burst, config.UserAgent = term.Config.QPS, term.Config.Burst, term.Config.UserAgent
	if file := config.BearerTokenFile; file != "" {
		// By default client-go keeps a token for a minute, also one that the server rejects.
		config.BearerToken, config.BearerTokenFile = "", ""
		config.Wrap(transport.ResettableTokenSourceWrapTransport(transport.NewCachedFileTokenSource(file)))
	}
	config.Wrap(term.Fence)
	return config, content, nil
}

func (o *options) run(ctx context.Context, term process.Term, managed *rest.Config) error {
	management, err := newClient(term.Config)
	if err != nil {
		return err
	}
	dialer := o.dialer(term)
	secrets := management.Secrets(term.Namespace)
	var publish func(*hub.Current)
	// The process that registers reports its options itself. The separate work agent reports them in its state.
	var workMessage string
	if o.unsupportedMessage != "" && o.registration != nil {
		o.registration.config.Status.Problems.Set("options", []agentstate.Problem{{Reason: agentstate.UnsupportedFlag, Message: o.unsupportedMessage}})
	} else if o.unsupportedMessage != "" {
		// The pod's name keeps a terminating pod from clearing its successor's message.
		workMessage = fmt.Sprintf("In pod %s, %s", os.Getenv(names.EnvPodName), o.unsupportedMessage)
		defer clearUnsupportedFlags(ctx, management.ConfigMaps(term.Namespace), workMessage)
	}
	if o.work != nil {
		engine, err := work.NewEngine(o.work, work.Config{
			AgentID: o.agentID, Managed: managed, Management: term.Config, Namespace: term.Namespace, Holder: term.Holder, Gates: o.gates,
			ManagedNamespace: o.managedNamespace(), Pod: os.Getenv(names.EnvPodName), UnsupportedFlags: workMessage,
		})
		if err != nil {
			return err
		}
		defer task.Start(ctx, engine.Run)()
		publish = engine.SetHub
	}
	if o.registration == nil {
		return connection.WorkOnly{
			Dialer: dialer, Secrets: secrets, HubSecret: o.hubSecretLocation(),
			ClusterName: o.clusterName, Publish: publish,
		}.Run(ctx)
	}

	config, driver := o.registration.config, csr.Driver{Keys: &csr.Keys{Secrets: secrets}, ExpirationSeconds: o.registration.certificateSeconds}
	config.Dialer, config.Driver, config.Publish = dialer, driver, publish
	if !config.Login.IsZero() {
		config.Driver = irsa.Driver{Driver: driver, Login: config.Login, Own: config.Status.Own, Dialer: dialer}
	}
	config.Namespace, config.Store.Secrets, config.Store.Directory = term.Namespace, secrets, o.hubDirectory
	config.ConfigMaps, config.Holder = management.ConfigMaps(term.Namespace), term.Holder
	config.Identity = auth.Identity{Cluster: o.clusterName, Agent: o.agentID}

	site, errSite := newClient(managed)
	claims, errClaims := dynamic.NewForConfig(managed)
	ca, errCA := clusterCA(managed)
	if err := errors.Join(errSite, errClaims, errCA); err != nil {
		return err
	}
	config.Status.Managed, config.Status.ManagedDynamic, config.Status.Own.DefaultCA = site, claims, ca
	if config.AddOns != nil {
		config.AddOns.Managed, config.AddOns.Certificates = site, driver
		if managed != term.Config {
			config.AddOns.Hosting = management
		}
		if os.Getenv(names.EnvConfineHostedAddOns) == "true" {
			config.AddOns.HostingNamespace = term.Namespace
		}
	}
	return connection.Run(ctx, config)
}

// clearTimeout limits how long clearUnsupportedFlags delays the release of the lease. It allows for
// an overloaded API server, and is well within the pod's 30 s of termination grace.
const clearTimeout = 20 * time.Second

// clearUnsupportedFlags removes message from the work agent's state when the agent stops. The next
// pod may run the reference implementation, which does not update that state.
func clearUnsupportedFlags(ctx context.Context, configMaps typed.ConfigMaps, message string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearTimeout)
	defer cancel()
	state, err := agentstate.Load[agentstate.Work](ctx, configMaps, names.WorkState)
	if state != nil && state.UnsupportedFlags == message {
		state.UnsupportedFlags = ""
		err = agentstate.Save(ctx, configMaps, names.WorkState, state.Writer, state)
	}
	if err != nil {
		klog.FromContext(ctx).Error(err, "Cannot clear the unsupported flags in the work agent's state", "configMap", names.WorkState)
	}
}

// managedNamespace returns a hosted agent's namespace on the managed cluster, which the reference's operator
// writes only beside the kubeconfig. Without it the pod's serves.
func (o *options) managedNamespace() string {
	if o.spokeKubeconfig == "" {
		return ""
	}
	namespace, _ := os.ReadFile(filepath.Join(filepath.Dir(o.spokeKubeconfig), names.KeyAccountNamespace))
	return cmp.Or(os.Getenv(names.EnvManagedNamespace), string(namespace))
}

func clusterCA(config *rest.Config) ([]byte, error) {
	if len(config.CAData) > 0 || config.CAFile == "" {
		return config.CAData, nil
	}
	ca, err := os.ReadFile(config.CAFile)
	if err != nil {
		return nil, fmt.Errorf("reading the managed cluster's CA: %w", err)
	}
	return ca, nil
}

func newClient(config *rest.Config) (*typed.Client, error) {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	return typed.NewForConfig(config)
}
