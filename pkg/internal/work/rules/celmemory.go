package rules

import (
	"fmt"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// CEL's cost stands for time, and is 1 for a call on untyped operands however large they are. So every
// step that builds a value is measured too.
const (
	longestString = 2 << 20
	// largestValue counts a part as often as it occurs, since it is compared and printed that often.
	largestValue = 8 << 20
	// expressionBytes bounds all that one expression builds.
	expressionBytes = 16 << 20
	elementBytes    = 32
)

// meterVariable holds an evaluation's meter. No expression can spell it.
const meterVariable = "@meter"

// meter counts the bytes that one expression has built.
type meter struct{ built int }

// metered is a decorator. A step keeps its interface, by which CEL knows its cost.
func metered(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	switch step := step.(type) {
	case interpreter.InterpretableCall:
		return meteredCall{step}, nil
	case interpreter.InterpretableConstructor:
		return meteredConstructor{step}, nil
	}
	return step, nil
}

type meteredCall struct{ interpreter.InterpretableCall }

func (c meteredCall) Eval(a interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(a, c.Exec)
}

func (c meteredCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	// These pass on what they are given. Any other may have made all that it returns.
	shares := c.Function() == operators.Add || c.Function() == overloads.TypeConvertDyn || c.Function() == "value"
	return measure(frame, c.InterpretableCall.Exec(frame), shares)
}

type meteredConstructor struct {
	interpreter.InterpretableConstructor
}

func (c meteredConstructor) Eval(a interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(a, c.Exec)
}

func (c meteredConstructor) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return measure(frame, c.InterpretableConstructor.Exec(frame), true)
}

// measure counts a value. A container that shares holds only what has been counted before, or was given.
func measure(frame *interpreter.ExecutionFrame, value ref.Val, shares bool) ref.Val {
	found, _ := frame.ResolveName(meterVariable)
	m := found.(*meter)
	switch v := value.(type) {
	case traits.MutableLister:
		// It is what a comprehension has gathered, and each element was measured as it came.
	case types.String:
		m.add(len(v), len(v), longestString)
	case types.Bytes:
		m.add(len(v), len(v), longestString)
	case traits.Sizer:
		count, _ := v.Size().(types.Int)
		whole := addSize(0, value)
		fresh := whole
		if shares {
			fresh /= 64 // It still takes time to measure.
		}
		m.add(int(count)*elementBytes+fresh, whole, largestValue)
	}
	return value
}

// add ends the evaluation as CEL's own limit does. An error value could be passed over by ||.
func (m *meter) add(fresh, whole, largest int) {
	m.built += fresh
	cancelled := interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded}
	switch {
	case whole > largest:
		cancelled.Message = fmt.Sprintf("the expression builds a value of more than %d MiB", largest>>20)
	case m.built > expressionBytes:
		cancelled.Message = fmt.Sprintf("the expression builds more than %d MiB in all", expressionBytes>>20)
	default:
		return
	}
	panic(cancelled)
}

// addSize adds roughly the printed length of a value. It stops counting past largestValue.
func addSize(size int, value any) int {
	switch v := value.(type) {
	case ref.Val:
		return addSize(size, v.Value())
	case string:
		size += len(v)
	case []byte:
		size += len(v)
	case []string:
		size = addElements(size, v)
	case []any:
		size = addElements(size, v)
	case []ref.Val:
		size = addElements(size, v)
	case map[string]any:
		size = addFields(size, v)
	case map[ref.Val]ref.Val:
		size = addFields(size, v)
	}
	return size + 8
}

func addElements[E any](size int, elements []E) int {
	for i := 0; i < len(elements) && size <= largestValue; i++ {
		size = addSize(size, elements[i])
	}
	return size
}

func addFields[K comparable, V any](size int, fields map[K]V) int {
	for key, value := range fields {
		if size > largestValue {
			break
		}
		size = addSize(addSize(size, key), value)
	}
	return size
}
