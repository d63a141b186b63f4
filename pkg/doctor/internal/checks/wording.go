package checks

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/terminal"
)

// credentials matches what looks like one in the words of a pod, a server or a library.
var credentials = regexp.MustCompile(`(://)[^\s/]*(@)|(Bearer )\S+|eyJ[\w-]+\.[\w-]+\.[\w-]*|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*`)

// printable cleans a result, much of which was written by others.
func (e *examiner) printable(r report.Result) report.Result {
	r.Detail = e.clean(r.Detail)
	for i := range r.Notes {
		r.Notes[i] = e.clean(r.Notes[i])
	}
	if r.Fix != nil {
		r.Fix.Text = e.clean(r.Fix.Text)
		for i := range r.Fix.Commands {
			r.Fix.Commands[i] = terminal.Printable(r.Fix.Commands[i])
		}
	}
	return r
}

// clean makes one bounded line, without credentials or terminal codes.
func (e *examiner) clean(text string) string {
	for _, c := range append(slices.Clone(e.Bootstraps), e.HubSecret) {
		if c != nil && c.Kubeconfig != nil {
			text = c.Kubeconfig.Redact(text)
		}
	}
	text = credentials.ReplaceAllStringFunc(text, func(match string) string {
		if match == "://USER:PASSWORD@" {
			return match
		}
		return credentials.ReplaceAllString(match, "$1$3[redacted]$2")
	})
	const most = 800
	runes := []rune(strings.Join(strings.Fields(terminal.Printable(text)), " "))
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return string(runes)
}

// human writes a duration as kubectl writes ages.
func human(d time.Duration) string { return duration.HumanDuration(max(d, 0)) }

func (e *examiner) since(t time.Time) string { return human(e.Now.Sub(t)) }

func (e *examiner) until(t time.Time) string { return human(t.Sub(e.Now)) }
