package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/component-base/featuregate"

	"example.com/klusterlet/pkg/internal/version"
)

// unsupportedOptions collects the flags and feature gates that this version does not define. A newer
// operator may pass them, so they are ignored and reported. Their values are never kept: one may be a credential.
type unsupportedOptions struct {
	descriptions []string
}

// add records a flag or gate. kind is "flag" or "feature gate".
func (u *unsupportedOptions) add(kind, name string) {
	if description := fmt.Sprintf("%s %.80s", kind, name); !slices.Contains(u.descriptions, description) {
		u.descriptions = append(u.descriptions, description)
	}
}

// formatMessage returns the text for the hub, or "" if all options are supported.
func (u *unsupportedOptions) formatMessage(component string) string {
	if len(u.descriptions) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s ignores the unsupported %s; fix: upgrade the agent's image, or unset the Klusterlet field that the operator derives this from",
		component, version.Version, strings.Join(u.descriptions, ", "))
}

// filterArgs returns the args that flags defines, and records the names of the other flags.
func (u *unsupportedOptions) filterArgs(flags *pflag.FlagSet, args []string) (supported []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return append(supported, args[i:]...)
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			supported = append(supported, arg)
			continue
		}
		name, flag, hasValue := lookUpFlag(flags, arg)
		mayHaveSeparateValue := !hasValue && i+1 < len(args)
		if flag == nil {
			u.add("flag", name)
			if mayHaveSeparateValue && !isFlagArg(flags, args[i+1]) {
				i++
			}
			continue
		}
		supported = append(supported, arg)
		if mayHaveSeparateValue && flag.NoOptDefVal == "" {
			i++
			supported = append(supported, args[i])
		}
	}
	return supported
}

// lookUpFlag parses an arg that starts with a dash. name includes the dashes, flag is nil if flags
// does not define it, and hasValue is true if arg contains the value.
func lookUpFlag(flags *pflag.FlagSet, arg string) (name string, flag *pflag.Flag, hasValue bool) {
	if !strings.HasPrefix(arg, "--") {
		return arg[:2], flags.ShorthandLookup(arg[1:2]), len(arg) > 2
	}
	name, _, hasValue = strings.Cut(arg, "=")
	return name, flags.Lookup(name[2:]), hasValue
}

var (
	longFlagPattern  = regexp.MustCompile(`^--[a-z][a-z0-9]{0,23}([-_][a-z0-9]{1,24})*(=|$)`)
	shortFlagPattern = regexp.MustCompile(`^-[a-z]=?[0-9]*$`)
)

// isFlagArg reports whether the arg after an unsupported flag is another flag. A value such as a
// base64url token can start with dashes too, so arg must also have the syntax of a flag's name.
func isFlagArg(flags *pflag.FlagSet, arg string) bool {
	return longFlagPattern.MatchString(arg) || shortFlagPattern.MatchString(arg) && flags.ShorthandLookup(arg[1:2]) != nil
}

// gateFilter is the value of --feature-gates. It passes the defined gates to Value, and records the others.
type gateFilter struct {
	pflag.Value
	gates       featuregate.MutableFeatureGate
	unsupported *unsupportedOptions
}

func (f gateFilter) Set(value string) error {
	defined := f.gates.GetAll()
	var supported []string
	for entry := range strings.SplitSeq(value, ",") {
		name, _, _ := strings.Cut(entry, "=")
		name = strings.TrimSpace(name)
		if _, isDefined := defined[featuregate.Feature(name)]; isDefined {
			supported = append(supported, entry)
		} else if name != "" {
			f.unsupported.add("feature gate", name)
		}
	}
	return f.Value.Set(strings.Join(supported, ","))
}
