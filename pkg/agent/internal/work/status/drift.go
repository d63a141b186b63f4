package status

import (
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// Drifted reports how the object departs from the manifest. Without a reason the condition goes.
func (e Entry) Drifted(reason, message string) { setDrifted(&e.Conditions, reason, message) }

// setDrifted gives way to a condition rule of the same name.
func setDrifted(conditions *[]metav1.Condition, reason, message string) {
	switch old := meta.FindStatusCondition(*conditions, names.ConditionDrifted); {
	case old != nil && fromRule(*old):
	case reason != "":
		set(conditions, metav1.Condition{Type: names.ConditionDrifted, Status: metav1.ConditionTrue, Reason: reason, Message: message})
	case old != nil:
		*conditions = slices.DeleteFunc(slices.Clone(*conditions), func(c metav1.Condition) bool { return c.Type == names.ConditionDrifted })
	}
}

// summarizeDrift gives the work the condition of its first manifest that has one.
func summarizeDrift(conditions *[]metav1.Condition, entries []workv1.ManifestCondition) {
	var reason, message string
	others := -1
	for i := range slices.Backward(entries) {
		if c := meta.FindStatusCondition(entries[i].Conditions, names.ConditionDrifted); c != nil && !fromRule(*c) {
			m := entries[i].ResourceMeta
			reason, message = c.Reason, fmt.Sprintf("%s %s: %s", m.Kind, path.Join(m.Namespace, m.Name), c.Message)
			others++
		}
	}
	if others > 0 {
		message += fmt.Sprintf(". Other objects that differ: %d", others)
	}
	setDrifted(conditions, reason, message)
}
