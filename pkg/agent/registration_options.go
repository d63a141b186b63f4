package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/component-base/featuregate"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/agent/internal/connection"
	"example.com/klusterlet/pkg/agent/internal/registration/addon"
	"example.com/klusterlet/pkg/agent/internal/registration/status"
	"example.com/klusterlet/pkg/agent/internal/source"
	"example.com/klusterlet/pkg/internal/agentstate"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/version"
)

// registrationOptions are the registration agent's flags and settings.
type registrationOptions struct {
	// config is whole after complete, but for what depends on the clusters and the other options.
	config connection.Config

	bootstrap          source.Location
	bootstrapFiles     []string
	timeoutSeconds     int32
	certificateSeconds int32
	externalURLs       []string
	reportHosting      bool
	hostingClusterName string
	driver             driverOptions
	addOns             addon.Config
}

func (o *registrationOptions) addFlags(fs *pflag.FlagSet) {
	c := &o.config
	fs.StringVar(&o.bootstrap.Secret, "bootstrap-kubeconfig-secret", names.BootstrapHubSecret, "The secret with the bootstrap kubeconfig, in the agent's namespace.")
	fs.StringVar(&o.bootstrap.File, "bootstrap-kubeconfig", "", "The bootstrap kubeconfig as a file, for when there is no such secret.")
	fs.StringArrayVar(&o.bootstrapFiles, "bootstrap-kubeconfigs", nil,
		"With MultipleHubs, a bootstrap kubeconfig at SECRET/kubeconfig. Repeat it for each hub, in order.")
	fs.Int32Var(&o.timeoutSeconds, "hub-connection-timeout-seconds", 600, "With MultipleHubs, how long a hub may be unreachable before the next is tried.")
	fs.StringVar(&c.Store.Name, "hub-kubeconfig-secret", names.HubSecret, "The secret that keeps the certificate, in the agent's namespace.")
	fs.StringArrayVar(&o.externalURLs, "spoke-external-server-urls", nil, "An https URL of the managed cluster's API server, to report to the hub. Repeatable.")
	fs.StringToStringVar(&c.Status.Own.Annotations, "cluster-annotations", nil,
		"Annotations to create the ManagedCluster with. Only keys that start with "+operatorv1.ClusterAnnotationsKeyPrefix+" count.")
	fs.StringToStringVar(&c.Status.Own.Labels, "cluster-labels", nil, "Labels to create the ManagedCluster with.")
	fs.BoolVar(&o.reportHosting, "report-hosting-cluster", false, "Report --hosting-cluster-name to the hub as the hosting-cluster claim.")
	fs.StringVar(&o.hostingClusterName, "hosting-cluster-name", "", "The name of the cluster that the agent runs on. If it is empty, no claim is reported.")
	fs.DurationVar(&c.Status.HealthCheckPeriod, "cluster-healthcheck-period", time.Minute, "How often to check the managed cluster's API server.")
	fs.IntVar(&c.Status.Claims.MaxCustom, "max-custom-cluster-claims", 20, "How many claims to report beside the reserved ones.")
	fs.StringSliceVar(&c.Status.Claims.ReservedSuffixes, "reserved-cluster-claim-suffixes", nil, "Claims whose names end in one of these are reserved.")
	fs.Int32Var(&o.certificateSeconds, "client-cert-expiration-seconds", 0, "The lifetime to ask for in CSRs, at least 3600. Default: the signer's.")
	o.driver.addFlags(fs)
	fs.StringVar(&o.addOns.Driver, "addon-kubeclient-registration-auth", addon.DriverCSR, "How add-ons authenticate to the hub: csr or token.")
	fs.Int64Var(&o.addOns.TokenExpirationSeconds, "addon-token-expiration-seconds", 365*24*3600, "The lifetime to ask for in add-ons' tokens, at least 600.")
}

func (o *registrationOptions) complete(gates featuregate.FeatureGate) error {
	c := &o.config
	var errs []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	require(c.Status.HealthCheckPeriod > 0, "--cluster-healthcheck-period must be above 0, but is %s", c.Status.HealthCheckPeriod)
	require(c.Status.Claims.MaxCustom >= 0, "--max-custom-cluster-claims must not be negative, but is %d", c.Status.Claims.MaxCustom)
	require(o.certificateSeconds == 0 || o.certificateSeconds >= names.MinCertificateSeconds,
		"--client-cert-expiration-seconds must be 0 or at least %d, but is %d", names.MinCertificateSeconds, o.certificateSeconds)
	require(o.addOns.Driver == addon.DriverCSR || o.addOns.Driver == addon.DriverToken,
		"--addon-kubeclient-registration-auth must be csr or token, but is %q", o.addOns.Driver)
	require(o.addOns.Driver != addon.DriverToken || o.addOns.TokenExpirationSeconds >= names.MinTokenSeconds,
		"--addon-token-expiration-seconds must be at least %d, but is %d", names.MinTokenSeconds, o.addOns.TokenExpirationSeconds)
	require(o.timeoutSeconds >= 0, "--hub-connection-timeout-seconds must not be negative, but is %d", o.timeoutSeconds)

	c.Bootstrap = []source.Location{o.bootstrap}
	if gates.Enabled(feature.MultipleHubs) {
		require(len(o.bootstrapFiles) >= 2, "MultipleHubs needs at least two --bootstrap-kubeconfigs, but there are %d", len(o.bootstrapFiles))
		c.Bootstrap = bootstrapLocations(o.bootstrapFiles)
	}
	errs = append(errs, o.driver.complete(c))
	c.HubTimeout = time.Duration(cmp.Or(o.timeoutSeconds, 600)) * time.Second
	if gates.Enabled(feature.AddonManagement) {
		c.AddOns = &o.addOns
	}
	c.Status.Claims.ClusterClaims, c.Status.Claims.ClusterProperties = gates.Enabled(feature.ClusterClaim), gates.Enabled(feature.ClusterProperty)
	c.Status.Claims.HostingCluster = os.Getenv(names.EnvHostingCluster)
	if o.reportHosting {
		c.Status.Claims.HostingCluster = cmp.Or(o.hostingClusterName, c.Status.Claims.HostingCluster)
	}
	switch os.Getenv(names.EnvReportToHub) {
	case "true":
		c.Status.Claims.Version, c.Status.Problems = version.Version, &status.Problems{}
	case "":
		// The reference implementation's operator does not set the variable. The version claim is left out
		// there, because fleet upgrades select by it and would replace that operator.
		c.Status.Problems = &status.Problems{OnlyReason: agentstate.UnsupportedFlag}
	}

	maps.DeleteFunc(c.Status.Own.Annotations, func(key, _ string) bool { return !strings.HasPrefix(key, operatorv1.ClusterAnnotationsKeyPrefix) })
	if labels := os.Getenv(names.EnvClusterLabels); labels != "" {
		err := json.Unmarshal([]byte(labels), &c.Status.Own.Labels)
		require(err == nil, "%s must be a JSON object of strings: %w", names.EnvClusterLabels, err)
	}
	var err error
	c.Status.Own.URLs, err = externalURLs(o.externalURLs, os.Getenv(names.EnvExternalServerURLs))
	return errors.Join(append(errs, err)...)
}

// bootstrapLocations takes each secret's name from the directory that it is mounted at. Files that
// share a directory are not mounts, and go by their position.
func bootstrapLocations(files []string) []source.Location {
	var locations []source.Location
	for i, file := range files {
		name := filepath.Base(filepath.Dir(file))
		taken := slices.ContainsFunc(locations, func(l source.Location) bool { return l.Secret == name })
		if taken || filepath.Base(file) != names.KeyKubeconfig {
			name = fmt.Sprintf("bootstrap-kubeconfig-%d", i+1)
		}
		locations = append(locations, source.Location{Secret: name, File: file})
	}
	return locations
}

// externalURLs merges the flag with the setting, which alone has CA bundles.
func externalURLs(flags []string, setting string) ([]clusterv1.ClientConfig, error) {
	var given []clusterv1.ClientConfig
	if setting != "" {
		if err := json.Unmarshal([]byte(setting), &given); err != nil {
			return nil, fmt.Errorf("%s must be a JSON list of url and caBundle: %w", names.EnvExternalServerURLs, err)
		}
	}
	for _, flag := range flags {
		// The reference implementation's operator joins several URLs with commas.
		for _, one := range strings.Split(strings.ReplaceAll(flag, ",https://", "\x00https://"), "\x00") {
			given = append(given, clusterv1.ClientConfig{URL: strings.Trim(one, ",")})
		}
	}
	var configs []clusterv1.ClientConfig
	for _, config := range given {
		if config.URL == "" || slices.ContainsFunc(configs, func(c clusterv1.ClientConfig) bool { return c.URL == config.URL }) {
			continue
		}
		if parsed, err := url.Parse(config.URL); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
			return nil, fmt.Errorf("--spoke-external-server-urls: %q is not an https URL", config.URL)
		}
		configs = append(configs, config)
	}
	return configs, nil
}
