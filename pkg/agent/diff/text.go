package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"example.com/klusterlet/pkg/agent/internal/work/reconcile"
	"example.com/klusterlet/pkg/internal/terminal"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/plan"
)

var words = map[plan.Verb]string{
	plan.Create: "create", plan.Update: "change", plan.Recreate: "recreate", plan.Adopt: "adopt",
	plan.Orphan: "orphan", plan.HandOver: "hand over", plan.Delete: "delete", plan.Fail: "REFUSED",
}

// text has a line for each work, object and field.
func text(changes []reconcile.Change) string {
	var b strings.Builder
	line := func(format string, args ...any) {
		b.WriteString(terminal.Printable(fmt.Sprintf(format, args...)) + "\n")
	}
	for i, c := range changes {
		if i == 0 || c.Work != changes[i-1].Work {
			line("work %s", c.Work)
		}
		line("  %-9s %s %s", words[c.Verb], c.Kind, path.Join(c.Ref.Namespace, c.Ref.Name))
		if c.Note != "" {
			line("      %s", c.Note)
		}
		if c.Verb != plan.Update {
			continue
		}
		for _, changed := range desired.Changes(c.Before, c.After) {
			for _, field := range leaves(c, changed) {
				line("      %s: %s -> %s", field, show(c, c.Before.Object, field), show(c, c.After.Object, field))
			}
		}
	}
	return b.String()
}

// leaves names each field of a map that comes or goes as a whole.
func leaves(c reconcile.Change, at merge.Path) (paths []merge.Path) {
	before, after := merge.At(c.Before.Object, at), merge.At(c.After.Object, at)
	fields, _ := before.(map[string]any)
	if before == nil {
		fields, _ = after.(map[string]any)
	}
	if len(fields) == 0 || before != nil && after != nil {
		return []merge.Path{at}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		paths = append(paths, leaves(c, append(slices.Clip(at), fieldpath.FieldNameElement(name)))...)
	}
	return paths
}

func show(c reconcile.Change, obj map[string]any, at merge.Path) string {
	value := merge.At(obj, at)
	switch {
	case value == nil:
		return "(none)"
	// An annotation may hold the whole Secret, as kubectl apply's does.
	case c.Ref.Group == "" && c.Ref.Resource == "secrets" && !strings.HasPrefix(merge.Dotted(at), "metadata.labels"):
		return "***"
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSpace(b.String())
}
