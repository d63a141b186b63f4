package serving

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// groupNames lists the accepted names of each key exchange group that Go implements. The first is the IANA name.
var groupNames = map[tls.CurveID][]string{
	tls.X25519:             {"x25519"},
	tls.CurveP256:          {"secp256r1", "P256", "CurveP256"},
	tls.CurveP384:          {"secp384r1", "P384", "CurveP384"},
	tls.CurveP521:          {"secp521r1", "P521", "CurveP521"},
	tls.X25519MLKEM768:     {"X25519MLKEM768"},
	tls.SecP256r1MLKEM768:  {"SecP256r1MLKEM768"},
	tls.SecP384r1MLKEM1024: {"SecP384r1MLKEM1024"},
}

// ParseTLSGroups reads names of key exchange groups in any case, or their IANA codes in decimal or with 0x.
// It drops duplicates, and returns the names that it does not know. It fails if names are given and no
// group is left that Go implements, since every handshake, and so every probe, would fail.
func ParseTLSGroups(names []string) (groups []tls.CurveID, unknown []string, err error) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		switch group := parseTLSGroup(name); {
		case name == "", slices.Contains(groups, group):
		case group == 0:
			unknown = append(unknown, name)
		default:
			groups = append(groups, group)
		}
	}
	implemented := slices.ContainsFunc(groups, func(group tls.CurveID) bool { return groupNames[group] != nil })
	if len(groups)+len(unknown) > 0 && !implemented {
		return nil, nil, fmt.Errorf("%q names no known group; use IANA names such as X25519MLKEM768, x25519 or secp256r1", strings.Join(names, ","))
	}
	return groups, unknown, nil
}

// parseTLSGroup returns 0 for an unknown name.
func parseTLSGroup(name string) tls.CurveID {
	for group, aliases := range groupNames {
		if slices.ContainsFunc(aliases, func(alias string) bool { return strings.EqualFold(alias, name) }) {
			return group
		}
	}
	digits, base := name, 10
	if hex, found := strings.CutPrefix(strings.ToLower(name), "0x"); found {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 16)
	if err != nil {
		return 0
	}
	return tls.CurveID(code)
}

// FormatTLSGroup returns a group's IANA name, or else its code.
func FormatTLSGroup(group tls.CurveID) string {
	if aliases := groupNames[group]; aliases != nil {
		return aliases[0]
	}
	return strconv.Itoa(int(group))
}
