// Package rules evaluates a manifest's feedback rules and condition rules on a live object.
package rules

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/work/safepath"
)

// hubRawLimit is the longest jsonRaw that the hub's schema takes.
const hubRawLimit = 1024

// FeedbackOptions say whether, and up to what length, a map, list or float is reported as JSON.
type FeedbackOptions struct {
	Raw       bool
	MaxLength int
}

// Feedback returns the values that rules select. Good values are returned beside an error.
func Feedback(object *unstructured.Unstructured, rules []workv1.FeedbackRule, o FeedbackOptions) ([]workv1.FeedbackValue, error) {
	var values []workv1.FeedbackValue
	var errs []error
	var seen []workv1.JsonPath
	for _, rule := range rules {
		paths := rule.JsonPaths
		if rule.Type == workv1.WellKnownStatusType {
			paths = wellKnownStatus(object)
			if paths == nil {
				errs = append(errs, fmt.Errorf("%s has no well-known status: use JSONPaths", object.GetKind()))
			}
		}
		for _, path := range paths {
			if slices.Contains(seen, path) {
				continue
			}
			seen = append(seen, path)
			value, err := o.read(object, path)
			switch {
			case err != nil:
				errs = append(errs, fmt.Errorf("%s: %w", path.Name, err))
			case value == nil:
			case slices.ContainsFunc(values, func(v workv1.FeedbackValue) bool { return v.Name == path.Name }):
				errs = append(errs, fmt.Errorf("%s: the name is used twice, and only the first value is reported", path.Name))
			default:
				values = append(values, workv1.FeedbackValue{Name: path.Name, Value: *value})
			}
		}
	}
	return values, utilerrors.NewAggregate(errs)
}

func (o FeedbackOptions) read(object *unstructured.Unstructured, path workv1.JsonPath) (*workv1.FieldValue, error) {
	if version := object.GroupVersionKind().Version; path.Version != "" && path.Version != version {
		return nil, fmt.Errorf("the path is for version %s, but the manifest has %s", path.Version, version)
	}
	matches, err := safepath.Find(path.Path, object.Object)
	if err != nil {
		return nil, fmt.Errorf("path %s: %w", path.Path, err)
	}
	if len(matches) == 0 {
		return nil, nil
	}
	value := matches[0]
	if o.Raw && len(matches) > 1 {
		value = matches
	}
	switch v := value.(type) {
	case nil:
		return nil, nil
	case int64:
		return &workv1.FieldValue{Type: workv1.Integer, Integer: &v}, nil
	case string:
		return &workv1.FieldValue{Type: workv1.String, String: &v}, nil
	case bool:
		return &workv1.FieldValue{Type: workv1.Boolean, Boolean: &v}, nil
	}
	if !o.Raw {
		return nil, fmt.Errorf("path %s is not an integer, string or boolean, and the feature gate RawFeedbackJsonString is off", path.Path)
	}
	limit := min(o.MaxLength, hubRawLimit)
	// Matches may nest, so that together they are far larger than the object.
	for i := 0; len(matches) > 1 && i < len(matches); i++ {
		if part, _ := json.Marshal(matches[:i+1]); len(part) > limit {
			value = matches[:i+1]
			break
		}
	}
	raw, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if len(raw) > limit {
		return nil, fmt.Errorf("the JSON value is longer than the maximum of %d bytes", limit)
	}
	return &workv1.FieldValue{Type: workv1.JsonRaw, JsonRaw: ptr.To(string(raw))}, nil
}

func wellKnownStatus(object *unstructured.Unstructured) []workv1.JsonPath {
	switch object.GetAPIVersion() + " " + object.GetKind() {
	case "apps/v1 Deployment":
		return []workv1.JsonPath{
			{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
			{Name: "Replicas", Path: ".status.replicas"},
			{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
		}
	case "apps/v1 DaemonSet":
		return []workv1.JsonPath{
			{Name: "NumberReady", Path: ".status.numberReady"},
			{Name: "DesiredNumberScheduled", Path: ".status.desiredNumberScheduled"},
			{Name: "NumberAvailable", Path: ".status.numberAvailable"},
		}
	case "batch/v1 Job":
		return []workv1.JsonPath{
			{Name: "JobComplete", Path: `.status.conditions[?(@.type=="Complete")].status`},
			{Name: "JobFailed", Path: `.status.conditions[?(@.type=="Failed")].status`},
			{Name: "JobSucceeded", Path: ".status.succeeded"},
		}
	case "v1 Pod":
		return []workv1.JsonPath{
			{Name: "PodReady", Path: `.status.conditions[?(@.type=="Ready")].status`},
			{Name: "PodPhase", Path: ".status.phase"},
		}
	default:
		return nil
	}
}
