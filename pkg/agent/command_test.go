package agent

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// Each list has every flag that the reference implementation's operator can render for that agent.
const (
	commonFlags = `--spoke-cluster-name=edge --spoke-kubeconfig=/spoke/config/kubeconfig --terminate-on-files=/spoke/config/kubeconfig
		--kube-api-qps=10.5 --kube-api-burst=20 --hub-kube-api-qps=5 --hub-kube-api-burst=10 --agent-id=uid --disable-leader-election
		--tls-min-version=VersionTLS12 --tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 `
	registrationFlags = `--bootstrap-kubeconfig=/spoke/bootstrap/kubeconfig --feature-gates=MultipleHubs=true --feature-gates=AddonManagement=false
		--feature-gates=V1beta1CSRAPICompatibility=true --bootstrap-kubeconfigs=/spoke/a/kubeconfig --bootstrap-kubeconfigs=/spoke/b/kubeconfig
		--hub-connection-timeout-seconds=0 --spoke-external-server-urls=https://a.test,https://b.test, --client-cert-expiration-seconds=3600
		--cluster-annotations=agent.open-cluster-management.io/a=1,agent.open-cluster-management.io/b=2 --max-custom-cluster-claims=5
		--reserved-cluster-claim-suffixes=a.test,b.test --addon-kubeclient-registration-auth=token --addon-token-expiration-seconds=600 `
	workFlags = `--workload-source-driver=kube --workload-source-config=/spoke/hub-kubeconfig/kubeconfig --status-sync-interval=60s
		--terminate-on-files=/spoke/hub-kubeconfig/kubeconfig --feature-gates=RawFeedbackJsonString=true
		--appliedmanifestwork-eviction-grace-period=1h0m0s --cloudevents-client-id=edge-work-agent `
)

func TestOptions(t *testing.T) {
	for _, e := range []struct {
		role        Role
		flags, want string
	}{
		{Singleton, commonFlags + registrationFlags + workFlags, ""},
		{Registration, commonFlags + registrationFlags, ""},
		{Work, commonFlags + workFlags, ""},
		{Singleton, "--spoke-cluster-name=", ""},
		{Singleton, "--registration-auth=grpc --grpc-bootstrap-config=a --grpc-config=b", ""},
		{Registration, "--registration-auth=awsirsa --hub-cluster-arn=a --managed-cluster-arn=b --managed-cluster-role-suffix=c", `--hub-cluster-arn "a" must be the ARN of an EKS cluster`},
		{Registration, "--registration-auth=awsirsa --hub-cluster-arn=arn:aws-cn:eks:cn-north-1:123456789012:cluster/hub", `--managed-cluster-arn "" must be`},
		{Work, "", "--spoke-cluster-name is required"},
		{Singleton, "--cluster-name=Edge_1", "valid namespace name"},
		{Singleton, "--agent-id=a:b", "colon"},
		{Singleton, "--spoke-external-server-urls=http://a.test", "not an https URL"},
		{Singleton, "--client-cert-expiration-seconds=60", "at least 3600"},
		{Singleton, "--addon-kubeclient-registration-auth=token --addon-token-expiration-seconds=599", "at least 600"},
		{Singleton, "--cluster-healthcheck-period=0s", "above 0"},
		{Singleton, "--feature-gates=MultipleHubs=true --bootstrap-kubeconfigs=/spoke/a/kubeconfig", "at least two"},
	} {
		o, fs := newOptions(e.role), pflag.NewFlagSet("agent", pflag.ContinueOnError)
		o.addFlags(fs)
		if err := fs.Parse(strings.Fields(e.flags)); err != nil {
			t.Fatalf("%s: %v", e.flags, err)
		}
		if err := o.complete(); (err == nil) != (e.want == "") || err != nil && !strings.Contains(err.Error(), e.want) {
			t.Errorf("%s: got error %v, want %q", e.flags, err, e.want)
		}
	}
}
