package rules

import (
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Unchecked, each of these takes hundreds of megabytes, or never ends.
var greedy = map[string]string{
	"doubled string":    "[object.text]" + strings.Repeat(".map(x, x + x)", 12) + ".size() > 0",
	"doubled bytes":     "[dyn(bytes(object.text))]" + strings.Repeat(".map(x, x + x)", 12) + ".size() > 0",
	"doubled list":      "[object.many]" + strings.Repeat(".map(x, x + x)", 20) + "[0].sum() > 0",
	"nested lists":      "[[1]]" + strings.Repeat(".map(x, [x, x])", 24) + ".all(x, x == x)",
	"nested maps":       "[dyn(1)]" + strings.Repeat(".map(x, dyn({1: x, 2: x}))", 24) + ".all(x, x == x)",
	"nested gatherings": "[dyn(1)]" + strings.Repeat(".map(x, dyn(object.many.map(y, x)))", 4) + ".all(x, x == x)",
	"many strings":      "object.many.map(n, object.text + string(n)).size() > 0",
	"many splits":       "object.many.map(n, object.text.split('')).size() > 0",
	"many matches":      "object.many.map(n, object.text.findAll('')).size() > 0",
	"many queries":      "[url('/?a=+' + object.text)].map(u, object.many.map(n, u.getQuery())).size() > 0",
	"replacement":       "object.text.replace('', object.text).size() > 0",
	"precision":         "dyn('%.' + '900000000f').format([1.0]).size() > 0",
	"pattern":           "'a'.matches(object.text.substring(0, 2500).replace('x', 'a{1000}'))",
	"quantity":          "quantity('1e999999999').add(quantity('1m')).isInteger()",
	"excused by ||":     "object.many.all(n, (object.text + object.text + object.text).size() > 0 || true)",
}

// The expressions run in a process of their own, which ends itself once its heap passes the cap.
func TestNoExpressionOutgrowsAMemoryCap(t *testing.T) {
	const inChild, memoryCap = "RULES_TEST_UNDER_CAP", 96 << 20
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=3m", "-test.v")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%.3000s", err, output)
		}
		return
	}

	// Measuring slows the process so much that the time limit could come first.
	manifestTime = time.Hour
	debug.SetMemoryLimit(memoryCap / 2)
	go func() {
		for stats := new(runtime.MemStats); t.Context().Err() == nil; runtime.GC() {
			time.Sleep(time.Millisecond)
			if runtime.ReadMemStats(stats); stats.HeapAlloc > memoryCap {
				panic("the heap has outgrown its cap")
			}
		}
	}()
	many := make([]any, 1000)
	for i := range many {
		many[i] = int64(i)
	}
	object := &unstructured.Unstructured{Object: map[string]any{"text": strings.Repeat("x", 1<<20), "many": many}}
	for name, expression := range greedy {
		t.Run(name, func(t *testing.T) {
			got := Conditions(t.Context(), object, []workv1.ConditionRule{celRule("", expression)})[0]
			if got.Reason != workv1.ConditionRuleExpressionError || strings.Contains(got.Message, "ERROR") || strings.Contains(got.Message, "interrupted") {
				t.Errorf("got %s: %s; want it refused for its size", got.Reason, got.Message)
			}
			t.Log(got.Message)
		})
	}
}
