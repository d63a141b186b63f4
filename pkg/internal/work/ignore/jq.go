package ignore

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
)

const (
	jqTimeout = time.Second
	// jqSelected bounds the paths that one expression selects, in bytes of memory.
	jqSelected = 4 << 20
	// jqFunctions are those whose result is not much larger than their input.
	jqFunctions = "IN all any arrays ascii_downcase ascii_upcase booleans contains empty endswith error first getpath has in index inside " +
		"iterables keys last length ltrimstr not nulls numbers objects rtrimstr scalars select split startswith strings test " +
		"to_entries tonumber type values"
)

func removeJQ(object map[string]any, expression string) (map[string]any, error) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil, fmt.Errorf("failed to parse: %w", err)
	}
	if err := vet(reflect.ValueOf(query)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), jqTimeout)
	defer cancel()

	// del(f) is delpaths([path(f)]). Taking the two steps apart lets us count in between.
	var paths []any
	size := 0
	selected := call("path", query).RunWithContext(ctx, object)
	for value, ok := selected.Next(); ok; value, ok = selected.Next() {
		path, isPath := value.([]any)
		if !isPath {
			return nil, jqError(value)
		}
		size += sizeOf(path)
		if size > jqSelected {
			return nil, errors.New("it selects too many fields")
		}
		paths = append(paths, path)
	}

	code, err := gojq.Compile(call("delpaths", call("$paths")), gojq.WithVariables([]string{"$paths"}))
	if err != nil {
		return nil, err
	}
	value, _ := code.RunWithContext(ctx, object, paths).Next()
	result, ok := mapNumbers(value, func(n int) int64 { return int64(n) }).(map[string]any)
	if !ok {
		return nil, jqError(value)
	}
	return result, nil
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func jqError(value any) error {
	err, ok := value.(error)
	switch {
	case !ok:
		return errors.New("the result is not an object")
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("timed out after %s", jqTimeout)
	default:
		return err
	}
}

func sizeOf(path []any) int {
	size := 24
	for _, step := range path {
		key, _ := step.(string)
		size += 16 + len(key)
	}
	return size
}

// vet refuses the parts of jq that build values, since a timeout does not bound their memory:
// "x" * 1e9 takes one step.
func vet(v reflect.Value) error {
	var children []reflect.Value
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		if what := refused(v.Interface()); what != "" {
			return fmt.Errorf("%s is not allowed in a path expression", what)
		}
		children = append(children, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			children = append(children, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			children = append(children, v.Field(i))
		}
	}
	for _, child := range children {
		if err := vet(child); err != nil {
			return err
		}
	}
	return nil
}

func refused(node any) string {
	switch n := node.(type) {
	case *gojq.Query:
		allowed := []gojq.Operator{
			0, gojq.OpPipe, gojq.OpComma, gojq.OpAlt, gojq.OpAnd, gojq.OpOr, gojq.OpSub, gojq.OpDiv, gojq.OpMod,
			gojq.OpEq, gojq.OpNe, gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe,
		}
		if !slices.Contains(allowed, n.Op) {
			return "the operator " + n.Op.String()
		}
	case *gojq.Func:
		if !strings.HasPrefix(n.Name, "$") && !slices.Contains(strings.Fields(jqFunctions), n.Name) {
			return "the function " + n.Name
		}
	case *gojq.Term:
		if n.Format != "" {
			return n.Format
		}
	case *gojq.String:
		if len(n.Queries) > 0 {
			return "string interpolation"
		}
	case *gojq.Array:
		if !literals(n.Query) {
			return "an array of computed values"
		}
	case *gojq.Object:
		return "building an object"
	case *gojq.FuncDef, *gojq.Import:
		return "defining a function"
	case *gojq.Reduce, *gojq.Foreach:
		return "a loop"
	}
	return ""
}

func literals(q *gojq.Query) bool {
	if q == nil || q.Op == gojq.OpComma {
		return q == nil || literals(q.Left) && literals(q.Right)
	}
	return q.Term != nil && slices.Contains([]gojq.TermType{
		gojq.TermTypeString, gojq.TermTypeNumber, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNull,
	}, q.Term.Type)
}

// mapNumbers converts in place between the integers of unstructured objects and those of gojq.
func mapNumbers[From, To int | int64](value any, convert func(From) To) any {
	switch v := value.(type) {
	case From:
		return convert(v)
	case map[string]any:
		for name, child := range v {
			v[name] = mapNumbers(child, convert)
		}
	case []any:
		for i, child := range v {
			v[i] = mapNumbers(child, convert)
		}
	}
	return value
}
