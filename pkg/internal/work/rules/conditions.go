package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Runs reports whether objects of a kind run to an end.
func Runs(kind schema.GroupVersionKind) bool {
	return kind == schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"} || kind == schema.GroupVersionKind{Version: "v1", Kind: "Pod"}
}

// Finished reports whether a Job or Pod has ended, well or badly, and says so in words.
func Finished(object *unstructured.Unstructured) (bool, string) {
	if object.GetKind() == "Pod" {
		phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
		return phase == "Succeeded" || phase == "Failed", "Pod is in phase " + phase
	}
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, condition := range conditions {
		if c, _ := condition.(map[string]any); (c["type"] == "Complete" || c["type"] == "Failed") && c["status"] == "True" {
			return true, "Job is finished"
		}
	}
	return false, "Job is not finished"
}

// Yields reports whether rules give objects of a kind a condition of that type.
func Yields(rules []workv1.ConditionRule, kind schema.GroupVersionKind, conditionType string) bool {
	return slices.ContainsFunc(rules, func(r workv1.ConditionRule) bool { return r.Condition == conditionType && applies(r, kind) })
}

var reserved = [...]string{workv1.ManifestApplied, workv1.WorkDeleting, "StatusFeedbackSynced"}

// ValidType reports whether a rule may give a condition of that type. One that may not would hide a
// condition of the agent's, or have the hub refuse the whole status.
func ValidType(conditionType string) bool {
	return !slices.Contains(reserved[:], conditionType) && len(content.IsLabelKey(conditionType)) == 0
}

func applies(rule workv1.ConditionRule, kind schema.GroupVersionKind) bool {
	return rule.Type != workv1.WellKnownConditionsType || rule.Condition == workv1.ManifestComplete && Runs(kind)
}

// Conditions evaluates condition rules. Of two rules for one condition, the later counts.
func Conditions(ctx context.Context, object *unstructured.Unstructured, rules []workv1.ConditionRule) []metav1.Condition {
	var conditions []metav1.Condition
	e := &evaluation{budget: manifestCost, time: manifestTime}
	for _, rule := range rules {
		if applies(rule, object.GroupVersionKind()) {
			meta.SetStatusCondition(&conditions, e.condition(ctx, object, rule))
		}
	}
	return conditions
}

func (e *evaluation) condition(ctx context.Context, object *unstructured.Unstructured, rule workv1.ConditionRule) metav1.Condition {
	c := metav1.Condition{Type: rule.Condition, Status: metav1.ConditionFalse, Reason: workv1.ConditionRuleEvaluated}
	if !ValidType(c.Type) {
		c.Type, c.Status, c.Reason = workv1.ConditionRuleInvalid, metav1.ConditionUnknown, workv1.ConditionRuleInvalid
		c.Message = fmt.Sprintf("%q cannot be a rule's condition type: it must be a qualified name other than %s", rule.Condition, strings.Join(reserved[:], ", "))
		return c
	}

	var result bool
	var err error
	switch rule.Type {
	case workv1.WellKnownConditionsType:
		result, rule.Message = Finished(object)
	case workv1.CelConditionExpressionsType:
		result, err = e.all(ctx, object, rule.CelExpressions)
	default:
		c.Status, c.Reason, c.Message = metav1.ConditionUnknown, workv1.ConditionRuleInvalid, fmt.Sprintf("unrecognized condition rule type %s", rule.Type)
		return c
	}
	switch {
	case errors.Is(err, errInternal):
		c.Status, c.Reason, c.Message = metav1.ConditionUnknown, workv1.ConditionRuleInternalError, err.Error()
	case err != nil:
		c.Reason, c.Message = workv1.ConditionRuleExpressionError, err.Error()
	default:
		c.Message = e.message(ctx, object, rule, result)
		if result {
			c.Status = metav1.ConditionTrue
		}
	}
	return c
}

func (e *evaluation) all(ctx context.Context, object *unstructured.Unstructured, expressions []string) (bool, error) {
	for _, expression := range expressions {
		value, err := e.run(ctx, source{text: expression}, map[string]any{"object": object.Object})
		if err != nil {
			return false, err
		}
		result, ok := value.Value().(bool)
		if !ok {
			return false, fmt.Errorf("expected bool result, got %s", value.Type().TypeName())
		}
		if !result {
			return false, nil
		}
	}
	return true, nil
}

func (e *evaluation) message(ctx context.Context, object *unstructured.Unstructured, rule workv1.ConditionRule, result bool) string {
	if rule.MessageExpression != "" {
		value, err := e.run(ctx, source{rule.MessageExpression, true}, map[string]any{"object": object.Object, "result": result})
		if err != nil {
			return err.Error()
		}
		message, ok := value.Value().(string)
		if !ok {
			return "expected message expression to have a string result, got " + value.Type().TypeName()
		}
		if message != "" {
			return message
		}
	}
	switch {
	case rule.Message != "":
		return rule.Message
	case result:
		return "Manifest is " + rule.Condition
	default:
		return "Manifest is not " + rule.Condition
	}
}
