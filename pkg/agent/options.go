package agent

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/component-base/featuregate"

	"example.com/klusterlet/pkg/agent/internal/work"
	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/process"
)

// options are the flags that both agents take, and those of the agents in the role.
type options struct {
	process *process.Options
	// Either is nil if the role lacks that agent.
	registration *registrationOptions
	work         *work.Options

	clusterName, agentID string
	spokeKubeconfig      string
	hubDirectory         string
	hubKubeconfig        string
	hubQPS               float32
	hubBurst             int
	gates                featuregate.MutableFeatureGate

	unsupported unsupportedOptions
	// unsupportedMessage describes unsupported to the hub. It is empty if all options are supported.
	unsupportedMessage string
}

func newOptions(role Role) *options {
	o := &options{process: process.NewOptions(), gates: featuregate.NewFeatureGate()}
	// Add fails only for a gate that is known with another default.
	if role != Work {
		o.registration = &registrationOptions{}
		_ = o.gates.Add(gates.Registration())
	}
	if role != Registration {
		o.work = work.NewOptions()
		_ = o.gates.Add(gates.Work())
	}
	return o
}

func (o *options) addFlags(fs *pflag.FlagSet) {
	o.process.AddFlags(fs)
	o.gates.AddFlag(fs)
	gatesFlag := fs.Lookup("feature-gates")
	gatesFlag.Value = gateFilter{Value: gatesFlag.Value, gates: o.gates, unsupported: &o.unsupported}
	fs.StringVar(&o.clusterName, "spoke-cluster-name", "", "The cluster's name on the hub. Default: the stored name, else a UUID.")
	fs.StringVar(&o.clusterName, "cluster-name", "", "Another name for --spoke-cluster-name.")
	fs.StringVar(&o.agentID, "agent-id", "", "The agent's name in its certificate, and its ID in AppliedManifestWorks.")
	fs.StringVar(&o.spokeKubeconfig, "spoke-kubeconfig", "", "Kubeconfig of the managed cluster, if the agent runs on another.")
	fs.StringVar(&o.hubDirectory, "hub-kubeconfig-dir", names.HubConfigDir, "Directory with a file for each key of the hub secret.")
	fs.StringVar(&o.hubKubeconfig, "hub-kubeconfig", "", "The hub kubeconfig of the separate work agent, unless --workload-source-config is given.")
	fs.Float32Var(&o.hubQPS, "hub-kube-api-qps", 50, "Requests a second to the hub.")
	fs.IntVar(&o.hubBurst, "hub-kube-api-burst", 100, "Requests to the hub that may exceed --hub-kube-api-qps in a burst.")
	if o.registration != nil {
		o.registration.addFlags(fs)
	}
	if o.work != nil {
		o.work.AddFlags(fs)
	}
}

// parseArgs sets the options from args, and records the flags that fs does not define in o.unsupported.
func (o *options) parseArgs(fs *pflag.FlagSet, args []string) error {
	if err := fs.Parse(o.unsupported.filterArgs(fs, args)); err != nil {
		return err
	}
	if fs.NArg() > 0 {
		// The argument is not quoted, because it can be part of an unsupported flag's value.
		return fmt.Errorf("the agent command takes no positional arguments, but got %d", fs.NArg())
	}
	return nil
}

// complete reads the environment, and names each option that cannot work.
func (o *options) complete() error {
	var errs []error
	if o.registration != nil {
		errs = append(errs, o.registration.complete(o.gates))
	} else if o.clusterName == "" {
		errs = append(errs, errors.New("--spoke-cluster-name is required"))
	}
	if o.work != nil {
		errs = append(errs, o.work.Validate())
	}
	if problems := validation.IsDNS1123Label(o.clusterName); o.clusterName != "" && len(problems) > 0 {
		errs = append(errs, fmt.Errorf("--spoke-cluster-name %q must be a valid namespace name: %s", o.clusterName, problems[0]))
	}
	if o.registration != nil && strings.Contains(o.agentID, ":") {
		errs = append(errs, fmt.Errorf("--agent-id %q must not contain a colon, or the hub cannot read the certificate's subject", o.agentID))
	}
	if o.hubBurst < 0 {
		errs = append(errs, fmt.Errorf("--hub-kube-api-burst must not be negative, but is %d", o.hubBurst))
	}
	return errors.Join(errs...)
}
