package logging

import (
	"flag"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
)

// AddFlags adds the Kubernetes logging flags. Help shows only --v and --vmodule.
func AddFlags(fs *pflag.FlagSet) {
	klogFlags := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(klogFlags)
	klogFlags.Duration("log-flush-frequency", 0, "No effect: standard error is not buffered.")
	klogFlags.VisitAll(func(f *flag.Flag) {
		converted := pflag.PFlagFromGoFlag(f)
		converted.Name = strings.ReplaceAll(f.Name, "_", "-")
		converted.Hidden = f.Name != "v" && f.Name != "vmodule"
		if !converted.Hidden {
			converted.Value = capped{converted.Value}
		}
		fs.AddFlag(converted)
	})
}

// HighestLevel is the last at which client-go logs no body of a request or a reply, and so no Secret.
const HighestLevel = 7

// capped is --v or --vmodule. It takes any level, since a flag that stopped the process could strand a site.
type capped struct{ pflag.Value }

func (c capped) Set(value string) error {
	settings := strings.Split(value, ",")
	for i, setting := range settings {
		at := strings.LastIndex(setting, "=") + 1
		if level, err := strconv.Atoi(setting[at:]); err == nil && level > HighestLevel {
			settings[i] = setting[:at] + strconv.Itoa(HighestLevel)
		}
	}
	return c.Value.Set(strings.Join(settings, ","))
}
