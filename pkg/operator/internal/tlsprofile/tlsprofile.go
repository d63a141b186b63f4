// Package tlsprofile reads the ConfigMap that sets TLS for the operator's and the agents' own ports.
package tlsprofile

import (
	"crypto/tls"
	"fmt"
	"strings"

	cliflag "k8s.io/component-base/cli/flag"

	"example.com/klusterlet/pkg/internal/serving"
)

// ConfigMap is the profile's name, in the operator's namespace.
const ConfigMap = "ocm-tls-profile"

// Profile holds the values of --tls-min-version, --tls-cipher-suites and --tls-groups.
// Its JSON is hashed into the digest that a standing rollback is tied to.
type Profile struct {
	MinVersion   string   `json:"MinVersion"`
	CipherSuites []string `json:"CipherSuites"`
	Groups       []string `json:"Groups,omitempty"`
	// UnknownGroups are the names that were dropped from Groups.
	UnknownGroups []string `json:"-"`
}

// Parse reads the ConfigMap's data. It drops cipher suites and groups that Go does not know.
func Parse(data map[string]string) (Profile, error) {
	version, _, err := serving.TLSVersion(strings.TrimSpace(data["minTLSVersion"]))
	if err != nil {
		return Profile{}, fmt.Errorf("minTLSVersion is %w", err)
	}
	groups, unknown, err := serving.ParseTLSGroups(strings.Split(data["groups"], ","))
	if err != nil {
		return Profile{}, fmt.Errorf("groups %w", err)
	}
	profile := Profile{MinVersion: version, UnknownGroups: unknown}
	for _, group := range groups {
		profile.Groups = append(profile.Groups, serving.FormatTLSGroup(group))
	}
	names := strings.TrimSpace(data["cipherSuites"])
	if names == "" {
		return profile, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		if ids, err := cliflag.TLSCipherSuites([]string{name}); err == nil {
			// Of a suite's two names, the agents get the one that every parser knows.
			profile.CipherSuites = append(profile.CipherSuites, tls.CipherSuiteName(ids[0]))
		}
	}
	if len(profile.CipherSuites) == 0 {
		return Profile{}, fmt.Errorf("cipherSuites %q names no known suite; use IANA names such as TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", names)
	}
	return profile, nil
}
