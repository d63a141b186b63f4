package render

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// Validate reads a Klusterlet. The error names every field that cannot work. With an error, the
// Config is still good for describing the Klusterlet, but not for Render.
//
// ownImage is the operator's image, which stands in for those that the Klusterlet does not name.
func Validate(k operatorapi.Klusterlet, ownImage string, facts topology.Facts) (*Config, error) {
	c := &Config{
		Layout: names.LayoutOf(k.Klusterlet), uid: string(k.UID), labels: k.Labels, ownImage: ownImage, spec: k.Spec,
		extensions: k.Extensions, gates: gates.ReadSettings(k.Spec),
		registration: *cmp.Or(k.Spec.RegistrationConfiguration, &operatorv1.RegistrationConfiguration{}),
		work:         *cmp.Or(k.Spec.WorkConfiguration, &operatorv1.WorkAgentConfiguration{}),
	}
	c.Driver = cmp.Or(c.registration.RegistrationDriver.AuthType, operatorv1.CSRAuthType)
	c.UnknownGates = c.gates.Unknown

	v := &validator{}
	c.settings, c.Proxy = v.readSettings(k.Annotations), v.readProxy(k.Annotations)
	c.Rollout = c.settings.rollout
	v.checkTimings(c.settings, topology.Decide(facts, c.Layout.Hosted).Timings)
	spec := field.NewPath("spec")
	registration := spec.Child("registrationConfiguration")
	v.checkPlace(spec, c)
	v.checkPods(spec, c)
	v.checkBindConfiguration(c)
	v.readExternalURLs(spec.Child("externalServerURLs"), c)
	v.readBootstrapSecrets(registration.Child("bootstrapKubeConfigs"), c, k.Annotations[names.BootstrapSecret])
	v.readDriver(registration.Child("registrationDriver"), c)
	v.readClusterMetadata(registration, c)
	v.checkCredentials(registration, c)

	// Some checks range over maps, and the text goes into a condition.
	slices.SortStableFunc(v.errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	if len(v.errs) > 0 {
		return c, v.errs.ToAggregate()
	}
	return c, nil
}

func (v *validator) checkPlace(spec *field.Path, c *Config) {
	deploy, name := c.spec.DeployOption, field.NewPath("metadata", "name")
	v.oneOf(spec.Child("deployOption", "mode"), string(deploy.Mode), string(operatorv1.InstallModeDefault),
		string(operatorv1.InstallModeSingleton), string(operatorv1.InstallModeHosted), string(operatorv1.InstallModeSingletonHosted))
	v.oneOf(spec.Child("deployOption", "reportHostingCluster"), string(deploy.ReportHostingCluster),
		string(operatorv1.ReportHostingClusterModeEnable), string(operatorv1.ReportHostingClusterModeDisable))

	switch {
	case c.Layout.Hosted:
		v.each(name, c.Layout.Name, "names the agents' namespace: ", validation.IsDNS1123Label(c.Layout.Name))
	case len(c.Layout.Name) > content.LabelValueMaxLength:
		v.invalid(name, c.Layout.Name, "becomes a label value, so it may have at most 63 characters")
	default:
		v.each(name, c.Layout.Name, "", validation.IsDNS1123Subdomain(c.Layout.Name))
	}
	namespace := c.Layout.Namespace
	v.each(spec.Child("namespace"), namespace, "", validation.IsDNS1123Label(namespace))
	if !strings.HasPrefix(namespace, "open-cluster-management-") {
		v.invalid(spec.Child("namespace"), namespace, `must start with "open-cluster-management-"`)
	}
	if namespace == names.AddonNamespace || c.Layout.AgentNamespace() == names.AddonNamespace {
		v.invalid(spec.Child("namespace"), names.AddonNamespace, "is the add-ons' namespace")
	}
	if c.spec.ClusterName != "" {
		v.each(spec.Child("clusterName"), c.spec.ClusterName, "", validation.IsDNS1123Label(c.spec.ClusterName))
	}
	if c.Layout.Hosted && deploy.ReportHostingCluster == operatorv1.ReportHostingClusterModeEnable {
		path := spec.Child("deployOption", "hosted", "managementClusterName")
		if deploy.Hosted == nil || deploy.Hosted.ManagementClusterName == "" {
			v.required(path, "reportHostingCluster reports it")
		} else {
			v.text(path, deploy.Hosted.ManagementClusterName)
		}
	}
}

// checkPods leaves tolerations and resources to the API server, which refuses the Deployment.
func (v *validator) checkPods(spec *field.Path, c *Config) {
	for _, agent := range c.Layout.Agents() {
		if name, image := c.imageField(agent); strings.ContainsFunc(image, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			v.invalid(spec.Child(name), image, "must not hold white space")
		}
	}
	if name := c.spec.PriorityClassName; name != "" {
		v.each(spec.Child("priorityClassName"), name, "", validation.IsDNS1123Subdomain(name))
	}
	v.errs = append(v.errs, metav1validation.ValidateLabels(c.spec.NodePlacement.NodeSelector, spec.Child("nodePlacement", "nodeSelector"))...)
	if alias := c.spec.HubApiServerHostAlias; alias != nil {
		path := spec.Child("hubApiServerHostAlias")
		if _, err := netip.ParseAddr(alias.IP); err != nil {
			v.invalid(path.Child("ip"), alias.IP, "must be an IP address, without leading zeros")
		}
		v.each(path.Child("hostname"), alias.Hostname, "", validation.IsDNS1123Subdomain(strings.ToLower(alias.Hostname)))
	}
	if requirement := c.spec.ResourceRequirement; requirement != nil {
		v.oneOf(spec.Child("resourceRequirement", "type"), string(requirement.Type), string(operatorv1.ResourceQosClassDefault),
			string(operatorv1.ResourceQosClassBestEffort), string(operatorv1.ResourceQosClassResourceRequirement))
	}
}

func (v *validator) readExternalURLs(path *field.Path, c *Config) {
	for i, server := range c.spec.ExternalServerURLs {
		// clusteradm writes one entry without a URL when it finds none.
		if server.URL == "" {
			continue
		}
		switch u, err := url.Parse(server.URL); {
		case err == nil && u.Scheme == "https" && u.Host != "":
			v.text(path.Index(i).Child("url"), server.URL)
		case strings.Contains(server.URL, "@"):
			// It may hold a password.
			v.errs = append(v.errs, field.Invalid(path.Index(i).Child("url"), field.OmitValueType{}, "must be an https URL"))
		default:
			v.invalid(path.Index(i).Child("url"), server.URL, "must be an https URL")
		}
		c.externalURLs = append(c.externalURLs, server)
	}
}

func (v *validator) readBootstrapSecrets(path *field.Path, c *Config, single string) {
	configs := c.registration.BootstrapKubeConfigs
	v.oneOf(path.Child("type"), string(configs.Type), string(operatorv1.None), string(operatorv1.LocalSecrets))
	if !c.multipleHubs() {
		if configs.Type == operatorv1.LocalSecrets {
			c.Ignored = append(c.Ignored, path.String()+" is ignored without the MultipleHubs feature gate")
		}
		single = cmp.Or(single, names.BootstrapHubSecret)
		if v.secretName(annotationPath(names.BootstrapSecret), single) {
			c.BootstrapSecrets = []string{single}
		}
		return
	}

	list := path.Child("localSecretsConfig", "kubeConfigSecrets")
	if configs.LocalSecrets == nil || len(configs.LocalSecrets.KubeConfigSecrets) < 2 {
		v.required(list, "the MultipleHubs feature gate needs at least two secrets")
		return
	}
	if configs.Type != operatorv1.LocalSecrets {
		v.invalid(path.Child("type"), string(configs.Type), "must be LocalSecrets with the MultipleHubs feature gate")
	}
	for i, secret := range configs.LocalSecrets.KubeConfigSecrets {
		name, dir := list.Index(i).Child("name"), c.bootstrapDir(secret.Name)
		switch {
		case slices.Contains(c.BootstrapSecrets, secret.Name):
			v.errs = append(v.errs, field.Duplicate(name, secret.Name))
		case dir == names.HubConfigDir || dir == names.ManagedConfigDir && c.Layout.Hosted:
			v.invalid(name, secret.Name, "would be mounted at "+dir+", which is taken")
		case v.secretName(name, secret.Name):
			c.BootstrapSecrets = append(c.BootstrapSecrets, secret.Name)
		}
	}
}

func (v *validator) readDriver(path *field.Path, c *Config) {
	v.oneOf(path.Child("authType"), c.Driver, operatorv1.CSRAuthType, operatorv1.GRPCAuthType, operatorv1.AwsIrsaAuthType)
	switch c.Driver {
	case operatorv1.AwsIrsaAuthType:
		c.aws = v.readAWS(path.Child("awsIrsa"), c.registration.RegistrationDriver.AwsIrsa, c.extensions.AWSCredentialSource)
	case operatorv1.GRPCAuthType:
		if agent := c.Layout.Registration(); c.multipleHubs() && !c.RunsOurs(agent) {
			name, _ := c.imageField(agent)
			v.invalid(path.Child("authType"), c.Driver, "cannot be used with the MultipleHubs feature gate by the reference implementation's agents; unset spec."+name)
		}
	}
}

func (v *validator) readClusterMetadata(registration *field.Path, c *Config) {
	v.errs = append(v.errs, metav1validation.ValidateLabels(c.registration.ClusterLabels, registration.Child("clusterLabels"))...)
	c.clusterAnnotations = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(c.registration.ClusterAnnotations)) {
		path, value := registration.Child("clusterAnnotations"), c.registration.ClusterAnnotations[key]
		if !strings.HasPrefix(key, operatorv1.ClusterAnnotationsKeyPrefix) {
			c.Ignored = append(c.Ignored, fmt.Sprintf("key %q of %s is ignored, as it does not start with %s", key, path, operatorv1.ClusterAnnotationsKeyPrefix))
			continue
		}
		v.each(path, key, "", content.IsLabelKey(strings.ToLower(key)))
		v.text(path.Key(key), value)
		c.clusterAnnotations[key] = value
	}
	if claims := c.registration.ClusterClaimConfiguration; claims != nil {
		for i, suffix := range claims.ReservedClusterClaimSuffixes {
			path := registration.Child("clusterClaimConfiguration", "reservedClusterClaimSuffixes").Index(i)
			v.text(path, suffix)
			if suffix == "" {
				v.required(path, "an empty suffix would reserve every claim")
			}
		}
	}
}

func (v *validator) checkCredentials(registration *field.Path, c *Config) {
	if life := c.registration.ClientCertExpirationSeconds; life > 0 && life < names.MinCertificateSeconds {
		v.errs = append(v.errs, field.Invalid(registration.Child("clientCertExpirationSeconds"), life, fmt.Sprintf("must be at least %d", names.MinCertificateSeconds)))
	}
	driver := c.registration.AddOnKubeClientRegistrationDriver
	if driver == nil {
		return
	}
	path := registration.Child("addOnKubeClientRegistrationDriver")
	v.oneOf(path.Child("authType"), driver.AuthType, "csr", "token")
	if token := driver.Token; token != nil && token.ExpirationSeconds > 0 && token.ExpirationSeconds < names.MinTokenSeconds {
		v.errs = append(v.errs, field.Invalid(path.Child("token", "expirationSeconds"), token.ExpirationSeconds, fmt.Sprintf("must be at least %d", names.MinTokenSeconds)))
	}
}
