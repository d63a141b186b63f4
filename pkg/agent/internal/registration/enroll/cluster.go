// Package enroll is what the agent says of its cluster in the ManagedCluster's metadata and spec.
package enroll

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// ownURLs is the annotation that lists the URLs that the agent reported. Others may add URLs too.
const ownURLs = names.Prefix + "external-urls"

// Cluster describes the managed cluster.
type Cluster struct {
	// Labels and Annotations are set at creation only.
	Labels, Annotations map[string]string
	// Required are annotations that the hub must have to grant a credential.
	Required map[string]string
	URLs     []clusterv1.ClientConfig
	// DefaultCA is the bundle of a URL that has none.
	DefaultCA []byte
}

// Object returns the ManagedCluster to create.
func (c Cluster) Object(name string) *clusterv1.ManagedCluster {
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: c.Labels, Annotations: maps.Clone(c.Annotations)},
	}
	c.SetRequired(cluster)
	c.SetURLs(cluster)
	return cluster
}

// SetRequired gives cluster the required annotations, and reports whether that changed it.
func (c Cluster) SetRequired(cluster *clusterv1.ManagedCluster) (changed bool) {
	for key, value := range c.Required {
		changed = changed || cluster.Annotations[key] != value
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, key, value)
	}
	return changed
}

// SetURLs brings the agent's own URLs up to date in cluster, and reports whether that changed it.
// A bundle that someone set on the hub gives way only to one that was configured.
func (c Cluster) SetURLs(cluster *clusterv1.ManagedCluster) (changed bool) {
	var before, now []string
	_ = json.Unmarshal([]byte(cluster.Annotations[ownURLs]), &before) // no list, no URLs of ours
	configs := cluster.Spec.ManagedClusterClientConfigs
	for _, wanted := range c.URLs {
		now = append(now, wanted.URL)
		i := slices.IndexFunc(configs, func(config clusterv1.ClientConfig) bool { return config.URL == wanted.URL })
		if i < 0 {
			i, configs, changed = len(configs), append(configs, clusterv1.ClientConfig{URL: wanted.URL, CABundle: c.DefaultCA}), true
		}
		if len(wanted.CABundle) > 0 && !bytes.Equal(configs[i].CABundle, wanted.CABundle) {
			configs[i].CABundle, changed = wanted.CABundle, true
		}
	}
	cluster.Spec.ManagedClusterClientConfigs = slices.DeleteFunc(configs, func(config clusterv1.ClientConfig) bool {
		return slices.Contains(before, config.URL) && !slices.Contains(now, config.URL)
	})
	if slices.Equal(before, now) {
		return changed
	}
	delete(cluster.Annotations, ownURLs)
	if len(now) > 0 {
		list, _ := json.Marshal(now) // strings always encode
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, ownURLs, string(list))
	}
	return true
}
