package render

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
)

// flags is a command line. It may only hold flags that the reference implementation's agents
// accept, since a Klusterlet may name their images. Older images lack the newer flags, so each is
// added only if its field is set.
type flags []string

// text adds a flag, unless the value is empty.
func (f *flags) text(name, value string) {
	if value != "" {
		*f = append(*f, "--"+name+"="+literal(value))
	}
}

// number adds a flag, if the value is above zero.
func (f *flags) number(name string, value int32) {
	if value > 0 {
		f.text(name, strconv.Itoa(int(value)))
	}
}

// duration adds a flag for a value that is given, which may be zero.
func (f *flags) duration(name string, value *metav1.Duration) {
	if value != nil && value.Duration >= 0 {
		f.text(name, value.Duration.String())
	}
}

func (r renderer) args(agent names.Agent, timings leader.Timings) []string {
	binary, clusterName := "/registration-operator", r.spec.ClusterName
	switch {
	case !agent.Works:
		binary = "/registration"
	case !agent.Registers:
		binary, clusterName = "/work", cmp.Or(clusterName, r.facts.ClusterName)
	}
	f := flags{binary, "agent", "--spoke-cluster-name=" + literal(clusterName)}

	var qps, burst int32
	if agent.Registers {
		r.registrationFlags(&f, agent)
		qps, burst = r.registration.KubeAPIQPS, r.registration.KubeAPIBurst
	}
	if agent.Works {
		r.workFlags(&f, agent, clusterName)
		qps, burst = max(qps, r.work.KubeAPIQPS), max(burst, r.work.KubeAPIBurst)
	}
	f.number("kube-api-qps", qps)
	f.number("kube-api-burst", burst)
	if r.Layout.Hosted {
		f.text("spoke-kubeconfig", path.Join(names.ManagedConfigDir, names.KeyKubeconfig))
		f.text("terminate-on-files", path.Join(names.ManagedConfigDir, names.KeyKubeconfig))
	}
	f.text(leader.LeaseFlag, seconds(timings.Lease.Seconds()))
	f.text(leader.RenewDeadlineFlag, seconds(timings.RenewDeadline.Seconds()))
	f.text(leader.RetryFlag, seconds(timings.Retry.Seconds()))
	f.text("tls-min-version", r.facts.TLS.MinVersion)
	f.text("tls-cipher-suites", strings.Join(r.facts.TLS.CipherSuites, ","))
	f.text("tls-groups", strings.Join(r.facts.TLS.Groups, ","))
	if bind, _ := r.bindConfiguration(agent); bind.HealthProbePort != names.HealthPort {
		f.number("health-port", bind.HealthProbePort)
	}
	// Other images do not cap it themselves.
	f.number("v", min(r.settings.logLevel, logging.HighestLevel))
	return f
}

func seconds(value float64) string {
	return strconv.FormatFloat(value, 'f', -1, 64) + "s"
}

func (r renderer) registrationFlags(f *flags, agent names.Agent) {
	if r.multipleHubs() {
		for _, secret := range r.BootstrapSecrets {
			f.text("bootstrap-kubeconfigs", path.Join(r.bootstrapDir(secret), names.KeyKubeconfig))
		}
		f.number("hub-connection-timeout-seconds", r.registration.BootstrapKubeConfigs.LocalSecrets.HubConnectionTimeoutSeconds)
	} else {
		f.text("bootstrap-kubeconfig", path.Join(bootstrapDir, names.KeyKubeconfig))
		if secret := r.BootstrapSecrets[0]; secret != names.BootstrapHubSecret {
			f.text("bootstrap-kubeconfig-secret", secret)
		}
	}
	*f = append(*f, gateFlags(r.gates.Registration, gates.Registration())...)
	for _, server := range r.externalURLs {
		f.text("spoke-external-server-urls", server.URL)
	}
	f.number("client-cert-expiration-seconds", r.registration.ClientCertExpirationSeconds)
	f.text("cluster-annotations", mapValue(r.clusterAnnotations))
	// Every version of our own image reads these from its environment.
	if !r.RunsOurs(agent) {
		f.text("cluster-labels", mapValue(r.registration.ClusterLabels))
		if name := r.hostingCluster(r.facts.ClusterName); name != "" {
			f.text("report-hosting-cluster", "true")
			f.text("hosting-cluster-name", name)
		}
	}
	if claims := r.registration.ClusterClaimConfiguration; claims != nil {
		f.number("max-custom-cluster-claims", claims.MaxCustomClusterClaims)
		f.text("reserved-cluster-claim-suffixes", listValue(claims.ReservedClusterClaimSuffixes))
	}
	if driver := r.registration.AddOnKubeClientRegistrationDriver; driver != nil {
		f.text("addon-kubeclient-registration-auth", driver.AuthType)
		if driver.Token != nil && driver.Token.ExpirationSeconds > 0 {
			f.text("addon-token-expiration-seconds", strconv.FormatInt(driver.Token.ExpirationSeconds, 10))
		}
	}

	switch r.Driver {
	case operatorv1.AwsIrsaAuthType:
		f.text("registration-auth", r.Driver)
		f.text("hub-cluster-arn", r.registration.RegistrationDriver.AwsIrsa.HubClusterArn)
		f.text("managed-cluster-arn", r.registration.RegistrationDriver.AwsIrsa.ManagedClusterArn)
		f.text("managed-cluster-role-suffix", r.aws.roleSuffix)
	case operatorv1.GRPCAuthType:
		f.text("registration-auth", r.Driver)
		f.text("grpc-bootstrap-config", bootstrapDir+"/config.yaml")
		f.text("grpc-config", names.HubConfigDir+"/config.yaml")
	}
}

func (r renderer) workFlags(f *flags, agent names.Agent, clusterName string) {
	f.text("agent-id", r.uid)
	if r.Driver == operatorv1.GRPCAuthType {
		client := clusterName + "-work-agent"
		if agent.Registers {
			client = clusterName + "-klusterlet-agent"
		}
		f.text("workload-source-driver", r.Driver)
		f.text("workload-source-config", names.HubConfigDir+"/config.yaml")
		f.text("cloudevents-client-id", client)
	} else {
		f.text("workload-source-driver", "kube")
		f.text("workload-source-config", path.Join(names.HubConfigDir, names.KeyKubeconfig))
	}
	if !agent.Registers {
		f.text("terminate-on-files", path.Join(names.HubConfigDir, names.KeyKubeconfig))
	}
	*f = append(*f, gateFlags(r.gates.Work, gates.Work())...)
	f.duration("status-sync-interval", r.work.StatusSyncInterval)
	f.duration("appliedmanifestwork-eviction-grace-period", r.work.AppliedManifestWorkEvictionGracePeriod)
	f.number("hub-kube-api-qps", r.work.HubKubeAPIQPS)
	f.number("hub-kube-api-burst", r.work.HubKubeAPIBurst)
}

// listValue encodes a value for pflag's StringSlice, which reads one line of CSV.
func listValue(items []string) string {
	fields := slices.Clone(items)
	for i, item := range items {
		if strings.ContainsAny(item, ",\"\r\n") {
			// The reader drops one \r before each \n.
			fields[i] = `"` + strings.NewReplacer(`"`, `""`, "\r\n", "\r\r\n").Replace(item) + `"`
		}
	}
	return strings.Join(fields, ",")
}

// mapValue encodes a value for pflag's StringToString. That reads CSV too, except for a value with
// exactly one "=", which it takes as it stands, less any quotes at its ends.
func mapValue(m map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		pairs = append(pairs, key+"="+m[key])
	}
	if len(pairs) == 1 && strings.Count(pairs[0], "=") == 1 {
		if !strings.HasSuffix(pairs[0], `"`) {
			return pairs[0]
		}
		pairs = append(pairs, pairs[0])
	}
	return listValue(pairs)
}

// literal keeps the kubelet from expanding $(NAME) in an argument or a variable.
func literal(text string) string {
	return strings.ReplaceAll(text, "$", "$$")
}
