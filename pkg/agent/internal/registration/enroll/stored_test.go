package enroll

import (
	"testing"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/test/stored"
)

func TestStoredURLsAreKnownAsOurs(t *testing.T) {
	cluster := stored.Load[clusterv1.ManagedCluster](t, "v1/managed-cluster")
	same := Cluster{URLs: []clusterv1.ClientConfig{{URL: "https://edge1.example.test:6443"}}}
	if got := same.Object("edge1").Annotations[ownURLs]; got != cluster.Annotations[ownURLs] || same.SetURLs(cluster) {
		t.Errorf("the same URLs are written as %s", got)
	}
	Cluster{}.SetURLs(cluster)
	if left := cluster.Spec.ManagedClusterClientConfigs; len(left) > 0 {
		t.Errorf("%s was taken for someone else's", left[0].URL)
	}
}
