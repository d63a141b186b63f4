package grpcserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pb "example.com/klusterlet/internal/cloudeventspb"
)

// The checks in this file are those of the stock server since 1.4.

const identityPrefix = "system:open-cluster-management:"

// identityPattern captures the cluster name of an agent's or an add-on's user name.
var identityPattern = regexp.MustCompile("^" + identityPrefix + "(?:([^:]+):[^:]+|cluster:([^:]+):addon:[^:]+:agent:[^:]+)$")

// validateIdentity restricts the CSR calls of a cluster's user to that cluster.
func validateIdentity(c call, user string) error {
	if c.dataType != csrs || !strings.HasPrefix(user, identityPrefix) {
		return nil
	}
	switch match := identityPattern.FindStringSubmatch(user); {
	case match == nil:
		return fmt.Errorf("identity %q does not encode a cluster name", user)
	case match[1]+match[2] != c.cluster:
		return fmt.Errorf("identity %q is not allowed to act on cluster %q", user, c.cluster)
	}
	return nil
}

// validateClusterName requires c.cluster, and that a published object belongs to it.
func validateClusterName(c call) error {
	if c.cluster == "" {
		return errors.New("missing ce-clustername in event attributes")
	}
	if c.dataType == works || c.verb != "create" && c.verb != "update" {
		return nil
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(c.data, &object.Object); err != nil {
		return err
	}
	if actual := clusterOf(c.dataType, object); actual != c.cluster {
		return fmt.Errorf("cluster name %q does not match ce-clustername %q", actual, c.cluster)
	}
	return nil
}

func validateAttributes(event *pb.CloudEvent) error {
	for key := range event.GetAttributes() {
		name, hasPrefix := strings.CutPrefix(key, "ce-")
		isReserved := slices.Contains([]string{"id", "source", "type", "specversion", "datacontenttype"}, name)
		if key != "contenttype" && (!hasPrefix || isReserved || key != strings.ToLower(key)) {
			return fmt.Errorf("invalid attribute name %q", key)
		}
	}
	return nil
}

// validateSubresource requires status for works and add-ons, and spec for all else but a ManagedCluster's update.
func validateSubresource(c call) error {
	if c.dataType == clusters && c.verb == "update" || c.status == (c.dataType == works || c.dataType == addOns) {
		return nil
	}
	return fmt.Errorf("unsupported subresource for %s", c.dataType)
}
