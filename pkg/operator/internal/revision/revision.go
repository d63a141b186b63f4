// Package revision decides which revision of a Klusterlet's agents is to run: whether to roll a change
// out, hold it, confirm it or go back. It is pure.
package revision

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
	"example.com/klusterlet/pkg/operator/internal/route"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
)

// Revision is the agents as they were rendered from one state of a Klusterlet. It is stored: add
// fields, and never rename or reuse one.
type Revision struct {
	// ID is the same for two revisions whose pods and policies are.
	ID string `json:"id"`
	// Generation, Spec, Extensions and Annotations are the Klusterlet's, and OwnImage the operator's.
	Generation  int64                     `json:"generation"`
	Spec        operatorv1.KlusterletSpec `json:"spec"`
	Extensions  operatorapi.Extensions    `json:"extensions,omitzero"`
	Annotations map[string]string         `json:"annotations,omitempty"`
	OwnImage    string                    `json:"ownImage"`
	// Templates are by the name of their Deployment. They are what a later operator goes back to, however it would render the spec.
	Templates map[string]corev1.PodTemplateSpec `json:"templates"`
}

// New returns the revision of a Klusterlet whose agents have these templates.
func New(k operatorapi.Klusterlet, ownImage string, templates map[string]corev1.PodTemplateSpec, networkPolicies bool) *Revision {
	annotations := maps.Clone(k.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !strings.HasPrefix(key, names.Prefix) })
	return &Revision{
		ID: Digest(names.LayoutOf(k.Klusterlet), templates, networkPolicies), Generation: k.Generation, Spec: k.Spec, Annotations: annotations,
		Extensions: k.Extensions, OwnImage: ownImage, Templates: templates,
	}
}

// DigestRequest returns Input.Request for this revision, with its agents' images, their labels and the TLS profile.
func (r *Revision) DigestRequest(images []string, labels map[string]string, tls tlsprofile.Profile) string {
	values := []any{r.Spec, r.Annotations, images, labels, tls}
	if r.Extensions != (operatorapi.Extensions{}) {
		values = append(values, r.Extensions)
	}
	return Digest(values...)
}

// Digest is a short hash of the values' JSON. Stored records hold such hashes, so equal input must give the same
// hash in every release: another would start a trial, or lift a standing rollback.
func Digest(values ...any) string {
	data, _ := json.Marshal(values) // They were decoded from JSON.
	return fmt.Sprintf("%.5x", sha256.Sum256(data))
}

// Klusterlet returns k as it was at this revision.
func (r *Revision) Klusterlet(k operatorapi.Klusterlet) operatorapi.Klusterlet {
	then := *k.Klusterlet
	then.Spec, then.Annotations = r.Spec, r.Annotations
	return operatorapi.Klusterlet{Klusterlet: &then, Extensions: r.Extensions}
}

// Route is how the revision's pods reach the hub.
func (r *Revision) Route() route.Route {
	for _, name := range slices.Sorted(maps.Keys(r.Templates)) {
		return route.Of(r.Templates[name].Spec)
	}
	return route.Route{}
}

// UsesHostNetwork reports whether any of the revision's pods run in the host's network.
func (r *Revision) UsesHostNetwork() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Templates)), func(t corev1.PodTemplateSpec) bool { return t.Spec.HostNetwork })
}

// changeFrom names what differs from an earlier revision. Of values it shows only images, since a proxy's may be secret.
func (r *Revision) changeFrom(earlier *Revision) string {
	if earlier == nil {
		return "the first installation"
	}
	var changes []string
	for _, image := range r.images() {
		if !slices.Contains(earlier.images(), image) {
			changes = append(changes, "image "+image)
		}
	}
	// Both are API types, which always convert.
	spec, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&r.Spec)
	before, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&earlier.Spec)
	for _, field := range differing(spec, before) {
		if !strings.HasSuffix(field, "magePullSpec") {
			changes = append(changes, "spec."+field)
		}
	}
	if !equality.Semantic.DeepEqual(r.Extensions.AgentConfiguration, earlier.Extensions.AgentConfiguration) {
		changes = append(changes, "spec.agentConfiguration")
	}
	if r.Extensions.AWSCredentialSource != earlier.Extensions.AWSCredentialSource {
		changes = append(changes, "spec.registrationConfiguration.registrationDriver.awsIrsa.credentialSource")
	}
	for _, key := range differing(r.Annotations, earlier.Annotations) {
		changes = append(changes, "annotation "+strings.TrimPrefix(key, names.Prefix))
	}
	if len(changes) == 0 {
		return "the pods as the operator renders them"
	}
	return strings.Join(changes, ", ")
}

func (r *Revision) images() (images []string) {
	for _, template := range r.Templates {
		images = append(images, template.Spec.Containers[0].Image)
	}
	slices.Sort(images)
	return slices.Compact(images)
}

func differing[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return equality.Semantic.DeepEqual(a[key], b[key]) })
}
