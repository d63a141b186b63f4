package agent

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
)

func parseOptions(role Role, args string) (*options, error) {
	o, fs := newOptions(role), pflag.NewFlagSet("agent", pflag.ContinueOnError)
	o.addFlags(fs)
	return o, o.parseArgs(fs, strings.Fields(args))
}

func TestUnsupportedOptionsAreRecordedWithoutValues(t *testing.T) {
	for args, expected := range map[string]string{
		"--agent-id=id":                                   "",
		"--new=secret --agent-id=id":                      "flag --new",
		"--new secret --agent-id id":                      "flag --new",
		"--new --agent-id id":                             "flag --new",
		"--agent-id=id --new":                             "flag --new",
		"--new= --new=secret --agent-id=id":               "flag --new",
		"--new --other=secret --third --agent-id=id":      "flag --new,flag --other,flag --third",
		"--new -secret --agent-id=id":                     "flag --new",
		"--new -vsecret --agent-id=id":                    "flag --new",
		"--new --Secret_9x --agent-id=id":                 "flag --new",
		"--new -v=0 --agent-id=id":                        "flag --new",
		"-xsecret -y secret --agent-id=id":                "flag -x,flag -y",
		"--disable-leader-election --new --agent-id=id":   "flag --new",
		"--namespace --value --agent-id=id":               "",
		"--feature-gates=New=secret,Bare, --agent-id=id":  "feature gate New,feature gate Bare",
		"--feature-gates New=true --new --agent-id=id":    "feature gate New,flag --new",
		"--feature-gates=AllAlpha=false --agent-id=id --": "",
	} {
		for _, role := range []Role{Singleton, Registration, Work} {
			g := NewWithT(t)
			o, err := parseOptions(role, args)
			g.Expect(err).NotTo(HaveOccurred(), args)
			g.Expect(o.agentID).To(Equal("id"), args)
			g.Expect(o.unsupported.descriptions).To(ConsistOf(strings.FieldsFunc(expected, func(r rune) bool { return r == ',' })), args)
		}
	}
}

func TestSupportedGateAppliesNextToUnsupportedGate(t *testing.T) {
	g := NewWithT(t)
	o, err := parseOptions(Work, "--feature-gates=New=true,ExecutorValidatingCaches=true")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(o.gates.Enabled("ExecutorValidatingCaches")).To(BeTrue())
}

func TestInvalidArgsAreRejected(t *testing.T) {
	for args, expected := range map[string]string{
		"--hub-kube-api-burst=many":                  "--hub-kube-api-burst",
		"--feature-gates=New=true,ClusterClaim=many": "ClusterClaim",
		"--agent-id":          "needs an argument",
		"--new secret secret": "no positional arguments",
	} {
		_, err := parseOptions(Singleton, args)
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(expected), Not(ContainSubstring("secret")))), args)
	}
}

func TestReportToHubSelectsProblems(t *testing.T) {
	for value, expected := range map[string]OmegaMatcher{
		"true": HaveField("OnlyReason", ""), "": HaveField("OnlyReason", agentstate.UnsupportedFlag), "false": BeNil(),
	} {
		t.Setenv(names.EnvReportToHub, value)
		g := NewWithT(t)
		o, err := parseOptions(Registration, "")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(o.complete()).To(Succeed())
		g.Expect(o.registration.config.Status.Problems).To(expected, value)
	}
}
