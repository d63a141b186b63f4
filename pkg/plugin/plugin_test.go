package plugin_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"example.com/klusterlet/pkg/plugin"
)

type call struct {
	code        int
	out, errOut string
}

func runAs(t *testing.T, program string, stdin io.Reader, args ...string) call {
	var out, errOut bytes.Buffer
	code := plugin.Run(t.Context(), append([]string{program}, args...), stdin, &out, &errOut)
	return call{code, out.String(), errOut.String()}
}

func run(t *testing.T, stdin string, args ...string) call {
	return runAs(t, "kubectl-klusterlet", strings.NewReader(stdin), args...)
}

func TestWrongCallsExitWith2(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for args, want := range map[string]string{
		"docter":                            "Did you mean",
		"doctor --typo":                     "unknown flag",
		"doctor one two":                    "at most 1",
		"doctor -o yaml":                    "text or json",
		"doctor --wait 5":                   "must be a duration",
		"doctor --wait -5m":                 "above zero",
		"doctor":                            "there is no kubeconfig",
		"doctor --kubeconfig absent":        "absent",
		"doctor --context absent":           "absent",
		"doctor --host-alias a=::1":         "goes with --bootstrap-kubeconfig",
		"doctor --bootstrap-kubeconfig=":    "needs the path",
		"doctor k --bootstrap-kubeconfig f": "takes no NAME",
		"doctor --bootstrap-kubeconfig f --host-alias hub:10.0.0.1": "NAME=IP",
		"render":                 "either -f FILE or --values FILE",
		"render -f a --values b": "either -f FILE or --values FILE",
		"render file.yaml":       "file.yaml",
		"render -f a --nodes 2 --control-plane-nodes 3": "from 0 to --nodes",
		"render -f a --for hub":                         "managed or management",
		"render -f a -o wide":                           "yaml or json",
	} {
		if got := run(t, "", strings.Fields(args)...); got.code != 2 || got.out != "" || !strings.Contains(got.errOut, want) || !strings.Contains(got.errOut, "See 'kubectl klusterlet") {
			t.Errorf("%s: want code 2 and %q, got %+v", args, want, got)
		}
	}
}

func TestAMissingBootstrapFileIsAFailure(t *testing.T) {
	if got := run(t, "", "doctor", "--bootstrap-kubeconfig", "absent"); got.code != 1 || !strings.Contains(got.out, "open absent") || strings.Contains(got.out, "\x1b") {
		t.Errorf("got %+v", got)
	}
}

func TestHelpHasExamples(t *testing.T) {
	for _, command := range []string{"doctor", "render"} {
		if got := run(t, "", command, "--help"); got.code != 0 || !strings.Contains(got.out, "Usage:\n  kubectl klusterlet "+command) || !strings.Contains(got.out, "Examples:") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestCompletionThroughKubectl(t *testing.T) {
	if got := runAs(t, "/bin/kubectl_complete-klusterlet", nil, "doctor", "-o", ""); !strings.HasPrefix(got.out, "text\njson\n") {
		t.Errorf("got %+v", got)
	}
}
