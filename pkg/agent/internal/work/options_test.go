package work

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestValidateNamesTheFlag(t *testing.T) {
	for _, arg := range []string{
		"--workload-source-driver=pubsub", "--workload-source-driver=mqtt", "--workload-agent-workers=0",
		"--status-sync-interval=-1s", "--appliedmanifestwork-eviction-grace-period=-1s", "--max-json-raw-length=-1",
	} {
		o, flags := NewOptions(), pflag.NewFlagSet("", pflag.ContinueOnError)
		o.AddFlags(flags)
		if err := flags.Parse([]string{arg}); err != nil {
			t.Fatal(err)
		}
		name, value, _ := strings.Cut(arg, "=")
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), value) {
			t.Errorf("%s: %v", arg, err)
		}
	}
}
