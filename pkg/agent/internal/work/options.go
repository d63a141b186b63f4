package work

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"example.com/klusterlet/pkg/internal/names"
)

// Options are the work agent's flags and settings.
type Options struct {
	// SourceDriver says how works arrive: "kube" or "grpc".
	SourceDriver string
	// SourceConfig is the path of the hub kubeconfig or gRPC config.yaml, for the separate work agent.
	SourceConfig string
	// ClientID names the agent in its gRPC events.
	ClientID string
	// HubClusterName is the value of hub_cluster_name in the apply logs.
	HubClusterName string
	// StatusSyncInterval is the least time between two reports of changed objects for one work.
	// Zero reports as soon as a burst of changes has been merged.
	StatusSyncInterval  time.Duration
	EvictionGracePeriod time.Duration
	MaxJSONRawLength    int
	Workers             int
	// DriftRepair is one of names.DriftRepairModes.
	DriftRepair string

	// The rest have no flags: only tests change them.

	// RepairDelay is how long an edit stands under delayed repair, and the longest back-off.
	RepairDelay time.Duration
	// PollInterval is how often to read what may not be watched.
	PollInterval time.Duration
	// OfflineAfter is how long the hub may say nothing of its works before the stored copies are used.
	OfflineAfter time.Duration
	// ApplyLog receives the logs of the gate ManifestWorkApplyLogs. It must be safe for concurrent use.
	ApplyLog io.Writer
}

// NewOptions returns the defaults, with the settings found in the environment.
func NewOptions() *Options {
	o := &Options{
		SourceDriver:        "kube",
		SourceConfig:        path.Join(names.HubConfigDir, names.KeyKubeconfig),
		EvictionGracePeriod: time.Hour,
		MaxJSONRawLength:    1024,
		Workers:             10,
		DriftRepair:         names.DriftRepairDelayed,
		RepairDelay:         5 * time.Minute,
		PollInterval:        10 * time.Second,
		OfflineAfter:        8 * time.Second,
		ApplyLog:            os.Stdout,
	}
	if mode := os.Getenv(names.EnvDriftRepair); mode != "" {
		o.DriftRepair = mode
	}
	return o
}

// AddFlags adds the flags that the reference implementation's work agent accepts.
func (o *Options) AddFlags(fs *pflag.FlagSet) {
	fs.StringVar(&o.SourceDriver, "workload-source-driver", o.SourceDriver, "How works arrive: kube or grpc.")
	fs.StringVar(&o.SourceConfig, "workload-source-config", o.SourceConfig, "The hub kubeconfig or gRPC config.yaml of the separate work agent.")
	fs.DurationVar(&o.StatusSyncInterval, "status-sync-interval", o.StatusSyncInterval,
		"The least time between two reports of changed objects for one work. By default, changes are reported at once.")
	fs.DurationVar(&o.EvictionGracePeriod, "appliedmanifestwork-eviction-grace-period", o.EvictionGracePeriod,
		"How long a connected hub may lack a work before its objects are deleted. 876000h or more turns eviction off.")
	fs.IntVar(&o.MaxJSONRawLength, "max-json-raw-length", o.MaxJSONRawLength,
		"The longest JSON value in status feedback. The hub accepts at most 1024.")
	fs.IntVar(&o.Workers, "workload-agent-workers", o.Workers, "How many works are processed at a time, not counting stalled ones.")
	fs.StringVar(&o.ClientID, "cloudevents-client-id", "", "The source of the work agent's events over gRPC. Default: the cluster's name.")
	fs.StringVar(&o.HubClusterName, "hub-cluster-name", "",
		"The value of hub_cluster_name in the logs of the feature gate ManifestWorkApplyLogs. Default: the name of the hub kubeconfig's cluster entry.")

	const unused = "Accepted for compatibility, and unused."
	fs.Int("max-feedback-watch", 50, unused)
	fs.StringSlice("cloudevents-client-codecs", nil, unused)
}

// Validate names each option that cannot work.
func (o *Options) Validate() error {
	var errs []error
	if o.SourceDriver != "kube" && o.SourceDriver != "grpc" {
		errs = append(errs, fmt.Errorf("--workload-source-driver=%s is not supported: this agent reads works only from the hub's Kubernetes API (kube) or its gRPC server (grpc)", o.SourceDriver))
	}
	if o.StatusSyncInterval < 0 {
		errs = append(errs, fmt.Errorf("--status-sync-interval must not be negative, but is %s", o.StatusSyncInterval))
	}
	if o.EvictionGracePeriod < 0 {
		errs = append(errs, fmt.Errorf("--appliedmanifestwork-eviction-grace-period must not be negative, but is %s", o.EvictionGracePeriod))
	}
	if o.MaxJSONRawLength < 0 {
		errs = append(errs, fmt.Errorf("--max-json-raw-length must not be negative, but is %d", o.MaxJSONRawLength))
	}
	if o.Workers < 1 {
		errs = append(errs, fmt.Errorf("--workload-agent-workers must be at least 1, but is %d", o.Workers))
	}
	if !slices.Contains(names.DriftRepairModes, o.DriftRepair) {
		errs = append(errs, fmt.Errorf("%s must be one of %q, but is %q", names.EnvDriftRepair, names.DriftRepairModes, o.DriftRepair))
	}
	return errors.Join(errs...)
}
