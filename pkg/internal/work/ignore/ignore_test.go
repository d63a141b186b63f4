package ignore

import (
	"encoding/json"
	"strings"
	"testing"

	workv1 "open-cluster-management.io/api/work/v1"
)

func TestRemove(t *testing.T) {
	jq := func(expression string) workv1.IgnoreField {
		return workv1.IgnoreField{JQPathExpressions: []string{expression}}
	}
	const unchanged = `{"a/b":1,"list":[{"n":1},{"n":2}]}`
	for _, c := range []struct {
		field workv1.IgnoreField
		want  string
	}{
		{workv1.IgnoreField{JSONPaths: []string{".list[*].n"}}, `{"a/b":1,"list":[{},{}]}`},
		{workv1.IgnoreField{JSONPaths: []string{".list[.n"}}, unchanged},
		{workv1.IgnoreField{JSONPointers: []string{"/a~1b", "/list/0", "/list/7/n", "/no/such"}}, `{"list":[{"n":2}]}`},
		{workv1.IgnoreField{JSONPointers: []string{"list"}}, "starts with a slash"},
		{workv1.IgnoreField{Condition: workv1.IgnoreFieldsConditionOnSpokeChange, JSONPointers: []string{"/list"}}, unchanged},
		{jq(`.list[] | select(.n > 1)`), `{"a/b":1,"list":[{"n":1}]}`},
		{jq(`.list[] | select(.n | IN(1, 3)) | .n`), `{"a/b":1,"list":[{},{"n":2}]}`},
		{jq(`.. | .n? // empty`), `{"a/b":1,"list":[{},{}]}`},
		{jq(`.`), "not an object"},
		{jq(`.list[`), "failed to parse"},
		{jq(`.["x" * 1e9]`), "operator * is not allowed"},
		{jq(`def f: f; f`), "not allowed"},
		{jq(`[., .] | [., .]`), "not allowed"},
		{jq(`.["\(.)\(.)"]`), "interpolation is not allowed"},
		// On a slow machine the time may run out first.
		{jq(strings.Repeat("(., ., ., .) | ", 20) + ".list"), "too many fields|timed out"},
		{jq(strings.Repeat("(., ., ., .) | ", 20) + "empty"), "timed out"},
	} {
		object := map[string]any{"a/b": int64(1), "list": []any{map[string]any{"n": int64(1)}, map[string]any{"n": int64(2)}}}
		reduced, err := Remove(object, []workv1.IgnoreField{c.field}, workv1.IgnoreFieldsConditionOnSpokePresent)
		got, _ := json.Marshal(reduced)
		if err != nil {
			got = []byte(err.Error())
		}
		first, second, _ := strings.Cut(c.want, "|")
		if !strings.Contains(string(got), first) && (second == "" || !strings.Contains(string(got), second)) {
			t.Errorf("%v: got %s, want %s", c.field, got, c.want)
		}
		if after, _ := json.Marshal(object); string(after) != unchanged {
			t.Errorf("%v changed its input to %s", c.field, after)
		}
	}
}
