// Package ignore removes the fields that ignoreFields selects.
package ignore

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/safepath"
)

// Error is a selector that cannot be used.
type Error struct {
	Kind, Selector string
	Err            error
}

func (e *Error) Error() string { return fmt.Sprintf("%s error in '%s': %v", e.Kind, e.Selector, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Remove returns a copy of object without the fields selected under a condition.
func Remove(object map[string]any, fields []workv1.IgnoreField, condition workv1.IgnoreFieldsCondition) (map[string]any, error) {
	return remove(object, fields, condition, true)
}

// Hashed returns what the reference implementation hashes, or nil where that would fail. It differs
// from what Remove leaves OnSpokePresent in one way: the reference's jq takes an object's integers for null.
func Hashed(object map[string]any, fields []workv1.IgnoreField) (hashed map[string]any) {
	// gojq panics where it has to name the type of such an integer.
	defer func() { _ = recover() }()
	hashed, _ = remove(object, fields, workv1.IgnoreFieldsConditionOnSpokePresent, false)
	return hashed
}

func remove(object map[string]any, fields []workv1.IgnoreField, condition workv1.IgnoreFieldsCondition, integers bool) (map[string]any, error) {
	object = runtime.DeepCopyJSON(object)
	for _, field := range fields {
		onChange := workv1.IgnoreFieldsConditionOnSpokeChange
		if (field.Condition == onChange) != (condition == onChange) {
			continue
		}
		for _, path := range field.JSONPaths {
			// The reference implementation applies in spite of a bad JSONPath, so works out there have them.
			_ = removePath(object, path)
		}
		for _, pointer := range field.JSONPointers {
			if err := removePointer(object, pointer); err != nil {
				return nil, &Error{"JSON Pointer", pointer, err}
			}
		}
		for _, expression := range field.JQPathExpressions {
			if integers {
				mapNumbers(object, func(n int64) int { return int(n) })
			}
			var err error
			if object, err = removeJQ(object, expression); err != nil {
				return nil, &Error{"JQ expression", expression, err}
			}
		}
	}
	return object, nil
}

// BadPaths returns the errors of the JSONPaths that Remove passes over.
func BadPaths(fields []workv1.IgnoreField) []string {
	var bad []string
	for _, field := range fields {
		for _, path := range field.JSONPaths {
			if err := removePath(map[string]any{}, path); err != nil {
				bad = append(bad, (&Error{"JSONPath", path, err}).Error())
			}
		}
	}
	return bad
}

// removePath deletes the key after the last dot from each map that the text before it selects.
func removePath(object map[string]any, path string) error {
	dot := strings.LastIndex(path, ".")
	if dot < 0 {
		return errors.New("a path starts with a dot")
	}
	parents, err := safepath.Find(path[:dot], object)
	for _, parent := range parents {
		if fields, ok := parent.(map[string]any); ok {
			delete(fields, path[dot+1:])
		}
	}
	return err
}

func removePointer(object map[string]any, pointer string) error {
	rest, ok := strings.CutPrefix(pointer, "/")
	if !ok {
		return errors.New("a pointer starts with a slash")
	}
	_, err := without(object, strings.Split(rest, "/"))
	return err
}

// without removes the value at an RFC 6901 path. A path that leads nowhere removes nothing.
func without(value any, path []string) (any, error) {
	token := strings.ReplaceAll(strings.ReplaceAll(path[0], "~1", "/"), "~0", "~")
	var err error
	switch v := value.(type) {
	case map[string]any:
		if child, ok := v[token]; ok && len(path) > 1 {
			v[token], err = without(child, path[1:])
		} else {
			delete(v, token)
		}
	case []any:
		i, notIndex := strconv.Atoi(token)
		if i < 0 {
			i += len(v)
		}
		switch found := notIndex == nil && i >= 0 && i < len(v); {
		case found && len(path) > 1:
			v[i], err = without(v[i], path[1:])
		case found:
			return slices.Delete(v, i, i+1), nil
		case notIndex != nil && len(path) == 1:
			err = fmt.Errorf("%q is not an index of a list", token)
		}
	}
	return value, err
}
