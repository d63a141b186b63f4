package kube

import (
	"context"
	"encoding/json"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/klusterlet/pkg/internal/task"
)

// patcher is the part of a typed client that patchStatus uses.
type patcher[O any] interface {
	Patch(ctx context.Context, name string, kind types.PatchType, data []byte, o metav1.PatchOptions, subresources ...string) (O, error)
}

// patchStatus sends the difference between two states of object's status, if there is one, and reports
// whether it did. The status has other writers too, so the patch conflicts if the object has changed.
func patchStatus[O, S any](ctx context.Context, client patcher[O], object metav1.Object, before, after S) (bool, error) {
	if equality.Semantic.DeepEqual(before, after) {
		return false, nil
	}
	type document struct {
		Metadata map[string]string `json:"metadata,omitempty"`
		Status   S                 `json:"status"`
	}
	from, err := json.Marshal(document{Status: before})
	if err != nil {
		return false, err
	}
	to, err := json.Marshal(document{Status: after, Metadata: map[string]string{
		"uid": string(object.GetUID()), "resourceVersion": object.GetResourceVersion(),
	}})
	if err != nil {
		return false, err
	}
	difference, err := jsonpatch.CreateMergePatch(from, to)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	_, err = client.Patch(ctx, object.GetName(), types.MergePatchType, difference, metav1.PatchOptions{}, "status")
	return err == nil, err
}
