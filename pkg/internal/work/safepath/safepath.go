// Package safepath evaluates users' JSONPath expressions at a bounded cost.
//
// The library cannot be interrupted, so expressions whose results multiply are refused beforehand.
package safepath

import (
	"errors"
	"fmt"

	"k8s.io/client-go/util/jsonpath"
)

const (
	maxLength = 2048
	// maxFanOut bounds the product of the widths of a path's unions.
	maxFanOut = 64
)

// Find returns the matches of a path in kubectl's syntax, without braces. A missing key is no error.
func Find(path string, object map[string]any) (matches []any, err error) {
	defer func() {
		// The library indexes and reflects on what users wrote, and has panicked on it before.
		if r := recover(); r != nil {
			matches, err = nil, fmt.Errorf("cannot be evaluated: %v", r)
		}
	}()
	if len(path) > maxLength {
		return nil, fmt.Errorf("is longer than %d characters", maxLength)
	}
	template := "{" + path + "}"
	parsed, err := jsonpath.Parse("", template)
	if err != nil {
		return nil, err
	}
	if len(parsed.Root.Nodes) != 1 {
		return nil, errors.New("must be one expression, without braces")
	}
	if err := (&cost{fanOut: 1}).add(parsed.Root); err != nil {
		return nil, err
	}

	finder := jsonpath.New("").AllowMissingKeys(true)
	if err := finder.Parse(template); err != nil {
		return nil, err
	}
	results, err := finder.FindResults(object)
	if err != nil || len(results) == 0 {
		return nil, withoutValues(err)
	}
	for _, value := range results[0] {
		matches = append(matches, value.Interface())
	}
	return matches, nil
}

// withoutValues shortens an error, since the library prints whole values in some.
func withoutValues(err error) error {
	if err != nil && len(err.Error()) > 200 {
		return errors.New("does not fit the object's structure")
	}
	return err
}

type cost struct{ descents, fanOut int }

func (c *cost) add(node jsonpath.Node) error {
	var children []*jsonpath.ListNode
	switch n := node.(type) {
	case *jsonpath.ListNode:
		for _, child := range n.Nodes {
			if err := c.add(child); err != nil {
				return err
			}
		}
	case *jsonpath.IdentifierNode:
		return fmt.Errorf("has the bare word %q: a path starts with a dot", n.Name)
	case *jsonpath.RecursiveNode:
		c.descents++
		if c.descents > 1 {
			return errors.New("is too costly: it may use .. only once")
		}
	case *jsonpath.UnionNode:
		c.fanOut *= len(n.Nodes)
		if c.fanOut > maxFanOut {
			return fmt.Errorf("is too costly: its unions select more than %d combinations", maxFanOut)
		}
		children = n.Nodes
	case *jsonpath.FilterNode:
		children = []*jsonpath.ListNode{n.Left, n.Right}
	}
	for _, child := range children {
		if err := c.add(child); err != nil {
			return err
		}
	}
	return nil
}
