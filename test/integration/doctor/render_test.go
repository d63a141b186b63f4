package doctor_test

import (
	"context"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

// kubectl returns the exit code and the output.
func (s *site) kubectl(ctx context.Context, stdin string, args ...string) (int, string) {
	command := exec.CommandContext(ctx, "kubectl", append([]string{"--kubeconfig", s.Managed.Kubeconfig, "--cache-dir", s.Managed.Path("kubectl-cache")}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	output, _ := command.CombinedOutput() // The exit code tells.
	return command.ProcessState.ExitCode(), string(output)
}

// changes pipes a rendering into kubectl diff, and returns the lines that it would add or remove.
func (s *site) changes(ctx context.Context, stdin string, args ...string) []string {
	GinkgoHelper()
	rendered := s.plugin(ctx, stdin, append([]string{"render"}, args...)...)
	Expect(rendered.errOut).To(BeEmpty())
	code, diff := s.kubectl(ctx, rendered.out, "diff", "-f", "-")
	var lines []string
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "+ ") || strings.HasPrefix(line, "- ") {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	Expect(code).To(Equal(min(1, len(lines))), diff)
	return lines
}

func renderSpecs(site func() *site) {
	It("renders what the operator has applied, from the Klusterlet and from the chart's values", func(ctx SpecContext) {
		s := site()
		_, stored := s.kubectl(ctx, "", "get", "klusterlets", "-o", "yaml", "--show-managed-fields")
		Expect(s.changes(ctx, stored, "-f", "-")).To(BeEmpty())

		k := klusterlet()
		Expect(s.Managed.Client.Get(ctx, harness.Key("", k.Name), k)).To(Succeed())
		values, err := s.Managed.Helm(ctx, "get", "values", "klusterlet")
		Expect(err).NotTo(HaveOccurred())
		Expect(s.changes(ctx, values, "--values", "-", "--uid", string(k.UID))).To(BeEmpty())

		By("showing an edit, and nothing else")
		Expect(s.changes(ctx, values, "--values", "-", "--values", tempFile([]byte("agent: {logLevel: 4}")), "--uid", string(k.UID))).
			To(And(ContainElement("+ - --v=4"), HaveEach(MatchRegexp(`--v=4|generation: |hash: `))))
	})
}
