package tlsprofile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	const suite = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
	for name, tc := range map[string]struct {
		version, suites, groups string
		want                    Profile
		err                     string
	}{
		"empty":              {want: Profile{MinVersion: "VersionTLS12"}},
		"Go's spelling":      {version: "VersionTLS13\n", want: Profile{MinVersion: "VersionTLS13"}},
		"OpenSSL's spelling": {version: "TLSv1.0", want: Profile{MinVersion: "VersionTLS10"}},
		"unknown version":    {version: "1.2", err: `minTLSVersion is "1.2"`},
		"one unknown suite":  {suites: "nonsense, " + suite + ",", want: Profile{MinVersion: "VersionTLS12", CipherSuites: []string{suite}}},
		"a suite's old name": {suites: "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305", want: Profile{MinVersion: "VersionTLS12", CipherSuites: []string{"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256"}}},
		"groups": {groups: "p256, X25519,0x17,nonsense,0,65536,4588,0X1234,", want: Profile{
			MinVersion: "VersionTLS12", Groups: []string{"secp256r1", "x25519", "X25519MLKEM768", "4660"}, UnknownGroups: []string{"nonsense", "0", "65536"},
		}},
		"no known group":              {groups: "nonsense", err: "names no known group"},
		"no group that Go implements": {groups: "4660", err: "names no known group"},
		"no known suite":              {suites: "nonsense", err: "names no known suite"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Parse(map[string]string{"minTLSVersion": tc.version, "cipherSuites": tc.suites, "groups": tc.groups})
			if (err == nil) != (tc.err == "") || err != nil && !strings.Contains(err.Error(), tc.err) {
				t.Fatalf("got error %v, want %q", err, tc.err)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
