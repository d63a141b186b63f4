package connection

import (
	"context"

	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/connection/policy"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
)

// checkSettings tries a credential with new connection settings until they work, then saves them.
// settings is nil if only the role is new.
func checkSettings(ctx context.Context, config *Config, check policy.SettingsCheck, settings *source.Snapshot, failed func(*remote.Failure)) {
	candidate := check.Credential
	if settings != nil {
		candidate = candidate.Via(settings.Kubeconfig)
	}
	if !check.Login.IsZero() {
		candidate = auth.ForRole(candidate.Identity, candidate.Kubeconfig, check.Login)
	}
	for {
		failure := config.Dialer.CheckAgent(ctx, candidate.Kubeconfig, config.Identity.Cluster)
		if ctx.Err() != nil {
			return
		}
		if failure == nil || check.AllowForbidden && failure.Step == remote.StepPermission {
			break
		}
		failed(failure)
		task.Wait(ctx, check.Backoff.Step(), nil)
	}
	klog.FromContext(ctx).Info("Adopting new connection settings", "hub", candidate.Kubeconfig.Server)
	save(ctx, config.Store.SaveSettings, candidate, failed)
}

// save writes the hub secret, and reports whether that was done before ctx was.
func save(ctx context.Context, write func(context.Context, *auth.Credential) error, c *auth.Credential, failed func(*remote.Failure)) bool {
	return task.Retry(ctx, localBackoff, func(ctx context.Context) error { return write(ctx, c) }, func(err error) {
		failed(&remote.Failure{Step: remote.StepKubeconfig, Cause: err.Error(), Fix: "check the API server that the agent runs on, and its admission rules"})
	})
}
