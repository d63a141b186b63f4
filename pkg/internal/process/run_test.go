package process

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
)

// parse gives options for a cluster that is never contacted.
func parse(t *testing.T, args ...string) *Options {
	g := NewWithT(t)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(os.WriteFile(kubeconfig, []byte(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"clusters": [{"name": "c", "cluster": {"server": "https://cluster.invalid"}}],
		"contexts": [{"name": "c", "context": {"cluster": "c", "namespace": "from-context"}}]}`), 0o600)).To(Succeed())
	o, fs := NewOptions(), pflag.NewFlagSet("", pflag.ContinueOnError)
	o.AddFlags(fs)
	g.Expect(fs.Parse(append([]string{"--kubeconfig=" + kubeconfig, "--listen=127.0.0.1:0"}, args...))).To(Succeed())
	return o
}

func TestRunWithoutAnElection(t *testing.T) {
	for flag, namespace := range map[string]string{"--leader-elect=false": "", "--disable-leader-election": "from-flag"} {
		g := NewWithT(t)
		failure := errors.New("failure")
		var term Term
		err := parse(t, flag, "--namespace="+namespace, "--kube-api-qps=7", "--log-flush-frequency=5s").Run(t.Context(), Component{Name: "test"},
			func(_ context.Context, t Term) error {
				term = t
				return failure
			})
		g.Expect(err).To(MatchError(failure))
		g.Expect(term.Config.QPS).To(BeEquivalentTo(7))
		if namespace == "" {
			namespace = "from-context"
		}
		g.Expect(term.Namespace).To(Equal(namespace))
	}
}

func TestASignalDuringStartIsNoFailure(t *testing.T) {
	ctx, signal := context.WithCancel(t.Context())
	prepare := func(ctx context.Context, _ *rest.Config, _ string, _ *Options) error {
		signal()
		return ctx.Err()
	}
	NewWithT(t).Expect(parse(t).Run(ctx, Component{Prepare: prepare}, nil)).To(Succeed())
}

func TestPreparedTimingsAreChecked(t *testing.T) {
	prepare := func(_ context.Context, _ *rest.Config, _ string, o *Options) error {
		o.Election.RenewDeadline = o.Election.Lease
		return nil
	}
	NewWithT(t).Expect(parse(t).Run(t.Context(), Component{Prepare: prepare}, nil)).To(MatchError(ContainSubstring("two pods could lead")))
}
