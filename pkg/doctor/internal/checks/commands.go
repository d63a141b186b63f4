package checks

import (
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/doctor/internal/facts"
	"example.com/klusterlet/pkg/doctor/internal/report"
	"example.com/klusterlet/pkg/internal/names"
)

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote makes a word safe to paste into a POSIX shell.
func quote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func shell(format string, words ...string) string {
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = quote(word)
	}
	return fmt.Sprintf(format, args...)
}

// here is the examined cluster.
func (e *examiner) here() report.Place {
	if e.Klusterlet != nil && names.LayoutOf(e.Klusterlet).Hosted {
		return report.OnHosting
	}
	return report.OnManaged
}

// command is a kubectl command for the examined cluster, with its arguments quoted for a shell.
func (e *examiner) command(format string, args ...string) string {
	return e.kubectl + " " + shell(format, args...)
}

// onHub is a kubectl command for the hub.
func (e *examiner) onHub(format string, args ...string) string {
	if e.isHub {
		return e.command(format, args...)
	}
	return "kubectl " + shell(format, args...)
}

func (e *examiner) replaceSecret(name string) string {
	// Client-side apply would copy the credential into an annotation.
	return e.command("-n %s create secret generic %s --from-file=kubeconfig=FILE --dry-run=client -o yaml | ", e.Namespace, name) +
		e.command("apply --server-side --force-conflicts -f -")
}

func (e *examiner) logs(w *facts.Workload) string {
	return e.command("-n %s logs deployment/%s", w.Namespace, w.Name)
}

// replacePods does not use kubectl rollout restart, whose edit of the Deployment the operator would undo.
func (e *examiner) replacePods(w *facts.Workload) string {
	selector := "app=APP"
	if d := w.Deployment.Value; d != nil {
		selector = metav1.FormatLabelSelector(d.Spec.Selector)
	}
	return e.command("-n %s delete pods -l %s", w.Namespace, selector)
}
