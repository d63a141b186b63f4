package render

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/operator/internal/revision"
)

// annotated holds the settings that a Klusterlet gives as annotations. Zero means unset.
type annotated struct {
	replicas, logLevel     int32
	election               leader.Timings
	driftRepair            string
	profiling, reportToHub bool
	confineHostedAddOns    bool
	rollout                revision.Settings
}

func (a annotated) timings(base leader.Timings) leader.Timings {
	return leader.Timings{
		Lease:         cmp.Or(a.election.Lease, base.Lease),
		RenewDeadline: cmp.Or(a.election.RenewDeadline, base.RenewDeadline),
		Retry:         cmp.Or(a.election.Retry, base.Retry),
	}
}

func annotationPath(key string) *field.Path {
	return field.NewPath("metadata", "annotations").Key(key)
}

func (v *validator) readSettings(annotations map[string]string) annotated {
	count := func(key string) int32 {
		n, err := strconv.ParseInt(cmp.Or(annotations[key], "0"), 10, 32)
		if err != nil || n < 0 {
			v.invalid(annotationPath(key), annotations[key], "must be a whole number, 0 or more")
		}
		return int32(n)
	}
	duration := func(key string) time.Duration {
		if annotations[key] == "" {
			return 0
		}
		d, err := time.ParseDuration(annotations[key])
		if err != nil || d <= 0 {
			v.invalid(annotationPath(key), annotations[key], "must be a duration above zero, such as 30s")
			return 0
		}
		return d
	}
	a := annotated{
		replicas: count(names.AgentReplicas), logLevel: count(names.LogLevel),
		election: leader.Timings{
			Lease: duration(names.LeaseDuration), RenewDeadline: duration(names.RenewDeadline), Retry: duration(names.RetryPeriod),
		},
		driftRepair:         annotations[names.DriftRepair],
		profiling:           annotations[names.Profiling] == "true",
		reportToHub:         annotations[names.ReportToHub] != "false",
		confineHostedAddOns: annotations[names.ConfineHostedAddOns] == "true",
		rollout: revision.Settings{
			Off: annotations[names.Rollback] == "false", Timeout: cmp.Or(duration(names.RollbackTimeout), revision.DefaultTimeout), Force: annotations[names.ForceRollout],
		},
	}
	v.oneOf(annotationPath(names.Rollback), annotations[names.Rollback], "true", "false")
	v.oneOf(annotationPath(names.DriftRepair), a.driftRepair, names.DriftRepairModes...)
	v.oneOf(annotationPath(names.ReportToHub), annotations[names.ReportToHub], "true", "false")
	v.oneOf(annotationPath(names.Profiling), annotations[names.Profiling], "true", "false")
	v.oneOf(annotationPath(names.ConfineHostedAddOns), annotations[names.ConfineHostedAddOns], "true", "false")
	return a
}

// checkTimings takes the topology's timings, which fill in for those that are not annotated.
func (v *validator) checkTimings(a annotated, base leader.Timings) {
	if err := a.timings(base).Validate(); err != nil {
		v.errs = append(v.errs, field.Invalid(annotationPath(names.Prefix+"leader-election-*"), field.OmitValueType{}, err.Error()))
	}
}

func (v *validator) readProxy(annotations map[string]string) httpproxy.Config {
	for _, key := range []string{names.HTTPProxy, names.HTTPSProxy} {
		address := annotations[key]
		if address == "" {
			continue
		}
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		// The value is not shown, as it may hold a password.
		if u, err := url.Parse(address); err != nil || u.Hostname() == "" {
			v.errs = append(v.errs, field.Invalid(annotationPath(key), field.OmitValueType{}, "must be a URL such as http://HOST:PORT"))
		}
	}
	v.text(annotationPath(names.NoProxy), annotations[names.NoProxy])
	return httpproxy.Config{
		HTTPProxy: annotations[names.HTTPProxy], HTTPSProxy: annotations[names.HTTPSProxy], NoProxy: annotations[names.NoProxy],
	}
}
