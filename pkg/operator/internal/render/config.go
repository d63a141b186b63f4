package render

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/gates"
	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/revision"
	"example.com/klusterlet/pkg/operator/internal/route"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// Config is a Klusterlet with its defaults filled in and its annotations parsed.
type Config struct {
	Layout names.Layout
	// Driver is the registration driver: csr, grpc or awsirsa.
	Driver string
	// BootstrapSecrets names one secret, or with MultipleHubs several, in order.
	BootstrapSecrets []string
	// Proxy is the agents' proxy.
	Proxy httpproxy.Config
	// Rollout says how changes are tried.
	Rollout revision.Settings
	// UnknownGates describes the feature gates that are ignored.
	UnknownGates []string
	// Ignored describes other parts of the spec that have no effect.
	Ignored []string

	uid                string
	labels             map[string]string
	ownImage           string
	spec               operatorv1.KlusterletSpec
	registration       operatorv1.RegistrationConfiguration
	work               operatorv1.WorkAgentConfiguration
	extensions         operatorapi.Extensions
	gates              gates.Settings
	settings           annotated
	aws                *awsIdentity
	externalURLs       []operatorv1.ServerURL
	clusterAnnotations map[string]string
}

// addIgnored adds a note to Ignored, unless it is there.
func (c *Config) addIgnored(note string) {
	if !slices.Contains(c.Ignored, note) {
		c.Ignored = append(c.Ignored, note)
	}
}

// Image returns an agent's image.
func (c *Config) Image(agent names.Agent) string {
	_, image := c.imageField(agent)
	return cmp.Or(image, c.ownImage)
}

// Images returns those of all agents.
func (c *Config) Images() (images []string) {
	for _, agent := range c.Layout.Agents() {
		images = append(images, c.Image(agent))
	}
	return images
}

// ClusterName is empty if the Klusterlet gives none.
func (c *Config) ClusterName() string { return c.spec.ClusterName }

// Route is how the agents reach other clusters.
func (c *Config) Route() route.Route {
	r := route.Route{Proxy: c.Proxy}
	if alias := c.spec.HubApiServerHostAlias; alias != nil {
		r.AliasHost, r.AliasIP = alias.Hostname, alias.IP
	}
	return r
}

// Timings are those of the agents' election.
func (c *Config) Timings(facts topology.Facts) leader.Timings {
	return c.settings.timings(topology.Decide(facts, c.Layout.Hosted).Timings)
}

// RunsOurs reports whether an agent's image is known to be ours: the operator's, or another version of it.
func (c *Config) RunsOurs(agent names.Agent) bool {
	image, own := c.Image(agent), repository(c.ownImage)
	// Under the reference implementation's name, a repository may hold both.
	return image == c.ownImage || repository(image) == own && path.Base(own) != "registration-operator"
}

// repository drops an image's tag and digest.
func repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

func (c *Config) imageField(agent names.Agent) (name, value string) {
	name, field := imageField(&c.spec, agent)
	return name, *field
}

func imageField(spec *operatorv1.KlusterletSpec, agent names.Agent) (name string, value *string) {
	switch {
	case !agent.Works:
		return "registrationImagePullSpec", &spec.RegistrationImagePullSpec
	case !agent.Registers:
		return "workImagePullSpec", &spec.WorkImagePullSpec
	}
	return "imagePullSpec", &spec.ImagePullSpec
}

// SetImage sets the field that names an agent's image.
func SetImage(spec *operatorv1.KlusterletSpec, agent names.Agent, image string) {
	_, field := imageField(spec, agent)
	*field = image
}

// hostingCluster returns the value of the hosting claim, which is empty if it is not to be reported.
// storedName is the fallback for a clusterName that the spec lacks.
func (c *Config) hostingCluster(storedName string) string {
	switch deploy := c.spec.DeployOption; {
	case deploy.ReportHostingCluster != operatorv1.ReportHostingClusterModeEnable:
		return ""
	case c.Layout.Hosted:
		return deploy.Hosted.ManagementClusterName
	}
	return cmp.Or(c.spec.ClusterName, storedName)
}

func (c *Config) bootstrapDir(secret string) string {
	if c.multipleHubs() {
		return "/spoke/" + secret
	}
	return bootstrapDir
}

// tracks reports whether a deployment tool finds its own objects by a label, and so would prune a copy's bearer.
func tracks(label string) bool {
	prefix, _, _ := strings.Cut(label, "/")
	return label == "app.kubernetes.io/instance" || slices.Contains([]string{
		"argocd.argoproj.io", "kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io", "applyset.kubernetes.io", "kapp.k14s.io", "objectset.rio.cattle.io",
	}, prefix)
}

// TrackingLabels returns the Klusterlet's labels that must not be copied for that reason.
func (c *Config) TrackingLabels() map[string]string {
	labels := maps.Clone(c.labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return !tracks(key) })
	return labels
}

// Labels returns the labels of every object that belongs to the Klusterlet.
func (c *Config) Labels(sync bool) map[string]string {
	labels := map[string]string{}
	if sync {
		maps.Copy(labels, c.labels)
		maps.DeleteFunc(labels, func(key, _ string) bool {
			return key == "app" || key == names.NamespaceLabel || strings.HasPrefix(key, "open-cluster-management.io") || tracks(key)
		})
	}
	labels[names.OwnerLabel] = c.Layout.Name
	return labels
}
