package rules

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

func pod() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Pod", "long": strings.Repeat("x", 100_000), "many": slices.Repeat([]any{int64(1)}, 1000),
		"status": map[string]any{"phase": "Failed", "ratio": 0.5, "conditions": []any{
			map[string]any{"type": "Ready", "status": "False"}, map[string]any{"type": "Other", "status": "True"},
		}},
	}}
}

func celRule(message string, expressions ...string) workv1.ConditionRule {
	return workv1.ConditionRule{Type: workv1.CelConditionExpressionsType, Condition: "X", CelExpressions: expressions, MessageExpression: message}
}

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		rule workv1.ConditionRule
		want string
	}{
		{celRule(""), "True ConditionRuleEvaluated Manifest is X"},
		{celRule("''", "false", "object.absent"), "False ConditionRuleEvaluated Manifest is not X"},
		{celRule("1", "true"), "True ConditionRuleEvaluated expected message expression to have a string"},
		{celRule("", "object.absent"), "False ConditionRuleExpressionError no such key"},
		{celRule("", "object.kind"), "False ConditionRuleExpressionError expected bool"},
		{celRule("", "hasConditions(object.status) && !hasConditions(object.kind)", "object.?absent.orValue(true)",
			"quantity('1Gi').isGreaterThan(quantity('1Mi'))", "semver('1.2.3').major() == 1", "[1, 2].sum() == 3", "'a1'.find('[0-9]') == '1'",
			"url('https://a.test').getHost() == 'a.test'", "cidr('10.0.0.0/8').containsIP(ip('10.0.0.1'))",
			"!format.dns1123Label().validate('a').hasValue()"), "True"},
		{celRule("", "'a,b,c'.split(',') == ['a', 'b', 'c']", "'a,b,c'.split(',', 2) == ['a', 'b,c']", "'a1b2'.findAll('[0-9]') == ['1', '2']",
			"'a1b2'.findAll('[0-9]', 1) == ['1']", "matches(object.kind, '^P.{2}$') && object.kind.matches('od')", "!isQuantity('eleventeen')",
			"object.many.filter(n, object.?status.orValue({}).phase == 'Failed').size() == object.many.size()"), "True"},
		{celRule("'%s!'.format([['a', 'b'].join('-').replace('b', 'c') + ['d'].join()])"), "True ConditionRuleEvaluated a-cd!$"},
		{celRule("", "object.many.all(a, object.many.all(b, object.many.all(c, true)))"), "False ConditionRuleExpressionError .*(cost limit|interrupted)"},
		{celRule("object.long.replace('', object.long)"), "True ConditionRuleEvaluated .*would be longer"},
		{celRule("object.many.map(a, object.long).join()"), "True ConditionRuleEvaluated .*would be longer"},
		{celRule("'%s'.format([object.many.map(a, object)])"), "True ConditionRuleEvaluated .*more than"},
		{celRule("", slices.Repeat([]string{"!object.long.contains(object.long.substring(0, 900) + 'y')"}, 20)...), "False ConditionRuleExpressionError .*budget"},
		{workv1.ConditionRule{Type: workv1.WellKnownConditionsType, Condition: "Complete", Message: "unused"}, "True ConditionRuleEvaluated Pod is in phase Failed"},
		{workv1.ConditionRule{Type: workv1.WellKnownConditionsType, Condition: "Other"}, "^$"},
		{workv1.ConditionRule{Type: "Lua", Condition: "X"}, "Unknown ConditionRuleInvalid"},
		{workv1.ConditionRule{Type: workv1.CelConditionExpressionsType, Condition: "Applied"}, "Unknown ConditionRuleInvalid"},
	} {
		got := ""
		for _, condition := range Conditions(t.Context(), pod(), []workv1.ConditionRule{c.rule}) {
			got += fmt.Sprint(condition.Status, " ", condition.Reason, " ", condition.Message)
		}
		if !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%.200v: got %.200q, want %q", c.rule, got, c.want)
		}
	}
}

func TestFeedback(t *testing.T) {
	for _, c := range []struct {
		path workv1.JsonPath
		raw  bool
		want string
	}{
		{workv1.JsonPath{Path: ".many[0]"}, false, `"integer":1`},
		{workv1.JsonPath{Path: ".status.absent"}, false, `^null <nil>`},
		{workv1.JsonPath{Path: ".status.conditions[*].type"}, false, `"string":"Ready"`},
		{workv1.JsonPath{Path: ".status.conditions[*].type"}, true, `"jsonRaw":"\[\\"Ready\\",\\"Other\\"\]"`},
		{workv1.JsonPath{Path: ".status.ratio"}, false, `RawFeedbackJsonString is off`},
		{workv1.JsonPath{Path: ".status.ratio"}, true, `"jsonRaw":"0.5"`},
		{workv1.JsonPath{Path: ".many[*]"}, true, `maximum of 1024`},
		{workv1.JsonPath{Path: ".kind", Version: "v2"}, false, `for version v2`},
		{workv1.JsonPath{Path: "..status..type"}, false, `too costly`},
		{workv1.JsonPath{Path: ".many" + strings.Repeat("[0,0,0,0]", 20)}, false, `too costly`},
		{workv1.JsonPath{Path: ".kind}{.kind"}, false, `one expression`},
		{workv1.JsonPath{Path: "range .many"}, false, `bare word`},
	} {
		rules := []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{c.path}}}
		values, err := Feedback(pod(), rules, FeedbackOptions{Raw: c.raw, MaxLength: 4096})
		text, _ := json.Marshal(values)
		if got := fmt.Sprint(string(text), " ", err); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%v: got %.200s, want %s", c.path, got, c.want)
		}
	}
}

func TestWellKnownStatusOfJob(t *testing.T) {
	job := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "batch/v1", "kind": "Job",
		"status": map[string]any{"succeeded": int64(1), "conditions": []any{
			map[string]any{"type": "FailureTarget", "status": "Unknown"},
			map[string]any{"type": "Failed", "status": "True"},
			map[string]any{"type": "Complete", "status": "False"},
		}},
	}}
	values, err := Feedback(job, []workv1.FeedbackRule{{Type: workv1.WellKnownStatusType}}, FeedbackOptions{})
	actual, _ := json.Marshal(values)
	const expected = `[{"name":"JobComplete","fieldValue":{"type":"String","string":"False"}},` +
		`{"name":"JobFailed","fieldValue":{"type":"String","string":"True"}},` +
		`{"name":"JobSucceeded","fieldValue":{"type":"Integer","integer":1}}]`
	if err != nil || string(actual) != expected {
		t.Errorf("Feedback() = %s, %v; expected %s", actual, err, expected)
	}
}
