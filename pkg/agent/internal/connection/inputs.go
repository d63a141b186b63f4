package connection

import (
	"context"
	"slices"

	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
)

// inputs follows the bootstrap secrets and the hub secret. A credential takes effect only by way of
// the hub secret, so the agent never runs on one that its next start would not find.
type inputs struct {
	config  *Config
	sources []*source.Source
	secret  latest[hubSecret]
}

// hubSecret is the content of the hub secret, once read is true.
type hubSecret struct {
	read bool
	// credential is nil if the secret is missing or holds none.
	credential *auth.Credential
	identity   auth.Identity
}

func newInputs(config *Config, changed func()) *inputs {
	in := &inputs{config: config, secret: latest[hubSecret]{changed: changed}}
	for _, location := range config.Bootstrap {
		in.sources = append(in.sources, source.New(config.Store.Secrets, location, changed))
	}
	return in
}

func (in *inputs) run(ctx context.Context) {
	for _, bootstrap := range in.sources {
		defer task.Start(ctx, bootstrap.Run)()
	}
	var changed task.Signal
	cache := source.WatchSecret(in.config.Store.Secrets, in.config.Store.Name, "Secret "+in.config.Store.Name, changed.Fire)
	defer task.Start(ctx, cache.Run)()
	for ctx.Err() == nil {
		woken := changed.Next()
		if status := cache.Status(); status.Current && status.Err == nil {
			data, _ := cache.Get(in.config.Namespace, in.config.Store.Name)
			in.readSecret(klog.FromContext(ctx), data)
		}
		task.Wait(ctx, task.Forever, woken)
	}
}

func (in *inputs) readSecret(logger klog.Logger, data map[string][]byte) {
	credential, err := in.config.Driver.Decode(data)
	if err != nil {
		logger.Error(err, "The hub secret is damaged")
	}
	// The agent itself does not read the files, so it goes on without them.
	if err := auth.WriteFiles(in.config.Store.Directory, data); err != nil {
		logger.Error(err, "Cannot copy the hub secret to files", "directory", in.config.Store.Directory)
	}
	identity := auth.Identity{Cluster: string(data[names.KeyClusterName]), Agent: string(data[names.KeyAgentName])}
	in.secret.set(hubSecret{read: true, credential: credential, identity: identity})
}

// await returns once each input has been read, or ctx is done.
func (in *inputs) await(ctx context.Context, changed *task.Signal) {
	read, cancel := task.Until(ctx, changed, func() bool {
		return in.secret.get().read && !slices.ContainsFunc(in.sources, func(s *source.Source) bool { return s.Snapshot() == nil })
	})
	defer cancel()
	<-read.Done()
}
