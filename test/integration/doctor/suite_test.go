// Package doctor_test breaks a real cluster in many ways, and asks the plugin what is wrong.
package doctor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/plugin"
	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/suite"
)

const pluginName = "kubectl-klusterlet"

// TestMain is the plugin if it is run under that name, as kubectl does through a link.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == pluginName {
		os.Exit(plugin.Run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func TestDoctor(t *testing.T) {
	suite.Run(t, "Doctor", 90*time.Second, 200*time.Millisecond)
}

const (
	proxyPassword = "pr0xy-pa55word"
	jwtPrefix     = "eyJhbGci"
)

// site is a hub and a managed cluster, seen through the plugin.
type site struct {
	*harness.Env
	// secrets is what no output may ever hold.
	secrets []string
}

func startSite(ctx context.Context, hubs ...harness.HubOptions) *site {
	GinkgoHelper()
	env, err := harness.Start(ctx, hubs...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	return &site{Env: env, secrets: []string{proxyPassword, "PRIVATE KEY", jwtPrefix}}
}

func (s *site) showLogsOnFailure() {
	if report := CurrentSpecReport(); report.Failed() && s != nil {
		GinkgoWriter.Print(s.doctor(context.Background()).out, s.Node.RecentLogs(report.StartTime))
	}
}

type call struct {
	code        int
	out, errOut string
}

func (s *site) plugin(ctx context.Context, stdin string, args ...string) call {
	GinkgoHelper()
	var out, errOut bytes.Buffer
	code := plugin.Run(ctx, append([]string{pluginName}, args...), strings.NewReader(stdin), &out, &errOut)
	s.expectNoSecret(out.String() + errOut.String())
	return call{code, out.String(), errOut.String()}
}

func (s *site) expectNoSecret(text string) {
	GinkgoHelper()
	for _, secret := range s.secrets {
		Expect(text).NotTo(ContainSubstring(secret))
	}
}

// doctor examines the managed cluster, unless the arguments name another or a file.
func (s *site) doctor(ctx context.Context, args ...string) call {
	GinkgoHelper()
	if !slices.Contains(args, "--kubeconfig") && !slices.Contains(args, "--bootstrap-kubeconfig") {
		args = append(args, "--kubeconfig", s.Managed.Kubeconfig)
	}
	return s.plugin(ctx, "", append([]string{"doctor"}, args...)...)
}

// check is one entry of the JSON output.
type check struct {
	ID, Status, Source, Detail string
	Notes                      []string
	Fix                        struct {
		On, Text string
		Commands []string
	}
}

type checks []check

func (c checks) get(id string) check {
	if i := slices.IndexFunc(c, func(c check) bool { return c.ID == id }); i >= 0 {
		return c[i]
	}
	return check{}
}

func (c checks) with(status string) checks {
	return slices.DeleteFunc(slices.Clone(c), func(c check) bool { return c.Status != status })
}

func (s *site) examine(ctx context.Context, args ...string) checks {
	GinkgoHelper()
	result := s.doctor(ctx, append(args, "-o", "json")...)
	var report struct{ Checks checks }
	Expect(json.Unmarshal([]byte(result.out), &report)).To(Succeed(), result.errOut)
	Expect(result.code).To(Equal(min(1, len(report.Checks.with("fail")))))
	return report.Checks
}

func saying(id, pattern string) types.GomegaMatcher {
	return And(HaveField("ID", id), WithTransform(func(c check) string { return strings.Join(append([]string{c.Detail}, c.Notes...), " ") }, MatchRegexp(pattern)))
}

// expectFailure waits until the check is the one and only failure, with a cause that matches, and returns it.
func (s *site) expectFailure(ctx context.Context, id, pattern string, args ...string) check {
	GinkgoHelper()
	var failures checks
	Eventually(ctx, func() checks {
		failures = s.examine(ctx, args...).with("fail")
		return failures
	}).Should(HaveExactElements(saying(id, pattern)))
	Expect(failures[0].Fix.Text).NotTo(BeEmpty())
	return failures[0]
}

// expectWarning waits until nothing fails and the check warns, and returns it.
func (s *site) expectWarning(ctx context.Context, id, pattern string, args ...string) check {
	GinkgoHelper()
	var all checks
	Eventually(ctx, func(g Gomega) {
		all = s.examine(ctx, args...)
		g.Expect(all.with("fail")).To(BeEmpty())
		g.Expect(all.with("warn")).To(ContainElement(saying(id, pattern)))
	}).Should(Succeed())
	return all.get(id)
}

func (s *site) expectHealthy(ctx context.Context, args ...string) checks {
	GinkgoHelper()
	var all checks
	Eventually(ctx, func() checks {
		all = s.examine(ctx, args...)
		return append(all.with("fail"), all.with("warn")...)
	}).Should(BeEmpty())
	return all
}

// paste runs a fix in a shell, on the cluster that it names, after replacing its words in capitals.
func (s *site) paste(ctx context.Context, c check, replacements ...string) {
	GinkgoHelper()
	kubeconfig := map[string]string{"hub": s.Hub.Kubeconfig, "managed cluster": s.Managed.Kubeconfig, "hosting cluster": s.Managed.Kubeconfig}[c.Fix.On]
	Expect(kubeconfig).NotTo(BeEmpty())
	Expect(c.Fix.Commands).NotTo(BeEmpty())
	for _, command := range c.Fix.Commands {
		shell := exec.CommandContext(ctx, "sh", "-ec", strings.NewReplacer(replacements...).Replace(command))
		shell.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+s.Managed.Path("kubectl-cache"))
		output, err := shell.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s\n%s", command, output)
	}
}

func (s *site) newBootstrap(ctx context.Context, approval harness.Approval) *harness.Bootstrap {
	GinkgoHelper()
	bootstrap, err := s.Hub.NewBootstrap(ctx, approval)
	Expect(err).NotTo(HaveOccurred())
	s.secrets = append(s.secrets, bootstrap.Token)
	return bootstrap
}

func kubeconfigFor(c *harness.Cluster, token string, edits ...harness.ClusterEdit) []byte {
	GinkgoHelper()
	kubeconfig, err := c.KubeconfigFor(clientcmdapi.AuthInfo{Token: token}, edits...)
	Expect(err).NotTo(HaveOccurred())
	return kubeconfig
}

func (s *site) setBootstrap(ctx context.Context, kubeconfig []byte) {
	GinkgoHelper()
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: harness.AgentNamespace, Name: "bootstrap-hub-kubeconfig"},
		Data:       map[string][]byte{"kubeconfig": kubeconfig},
	}
	err := s.Managed.Client.Update(ctx, secret)
	if client.IgnoreNotFound(err) == nil && err != nil {
		err = s.Managed.Client.Create(ctx, secret)
	}
	Expect(err).NotTo(HaveOccurred())
}

func patch(ctx context.Context, c *harness.Cluster, object client.Object, merge string) {
	GinkgoHelper()
	Expect(c.Client.Patch(ctx, object, client.RawPatch("application/merge-patch+json", []byte(merge)))).To(Succeed())
}

func tempFile(data []byte) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "input")
	Expect(os.WriteFile(path, data, 0o600)).To(Succeed())
	return path
}
