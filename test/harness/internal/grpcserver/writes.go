package grpcserver

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	pb "example.com/klusterlet/internal/cloudeventspb"
)

// RequesterAnnotation names who asked for a CSR, which the server makes under its own account.
const RequesterAnnotation = "open-cluster-management.io/csr-user"

func (s *server) write(ctx context.Context, c call, user string) (err error) {
	if c.dataType == tokens {
		return s.issueToken(ctx, c)
	}
	object, k := &unstructured.Unstructured{}, kinds[c.dataType]
	if err := json.Unmarshal(c.data, &object.Object); err != nil {
		return err
	}
	object.SetGroupVersionKind(k.resource.GroupVersion().WithKind(k.name))
	if c.dataType == csrs {
		object.SetAnnotations(map[string]string{RequesterAnnotation: user})
	}
	switch objects := s.objects.Resource(k.resource).Namespace(object.GetNamespace()); {
	case c.verb == "create":
		_, err = objects.Create(ctx, object, metav1.CreateOptions{})
	case c.dataType == events:
		patch, _ := json.Marshal(map[string]any{"series": object.Object["series"]})
		_, err = objects.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	case c.status:
		_, err = objects.UpdateStatus(ctx, object, metav1.UpdateOptions{})
	default:
		_, err = objects.Update(ctx, object, metav1.UpdateOptions{})
	}
	return err
}

func (s *server) issueToken(ctx context.Context, c call) error {
	var request authenticationv1.TokenRequest
	if err := json.Unmarshal(c.data, &request); err != nil {
		return err
	}
	items, _ := s.caches[addOns].ByIndex("cluster", c.cluster) // The index exists.
	if !slices.ContainsFunc(items, func(item any) bool {
		name := item.(*unstructured.Unstructured).GetName()
		return request.Name == name || request.Name == name+"-agent"
	}) {
		return errors.New("the ServiceAccount belongs to no add-on")
	}
	issued, err := s.kube.CoreV1().ServiceAccounts(c.cluster).CreateToken(ctx, request.Name, &authenticationv1.TokenRequest{Spec: request.Spec}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	request.Status = issued.Status
	event := newEvent(tokens, "create_request", c.cluster, string(request.UID))
	event.Data, err = json.Marshal(request)
	s.send(tokens, c.cluster, event)
	return err
}

// takeStatus says nothing of a status that it drops. Its writes conflict if its cache is behind.
func (s *server) takeStatus(ctx context.Context, c call, event *pb.CloudEvent) error {
	var sent struct {
		Conditions     []metav1.Condition
		ResourceStatus []workv1.ManifestCondition
	}
	if err := json.Unmarshal(c.data, &sent); err != nil || attribute(event, "sequenceid").GetText() == "" {
		return errors.New("the event has no status, or no sequenceid")
	}
	items, err := s.caches[works].ByIndex("cluster", c.cluster)
	i := slices.IndexFunc(items, func(item any) bool {
		return string(item.(*unstructured.Unstructured).GetUID()) == attribute(event, "resourceid").GetText()
	})
	if i < 0 {
		return err
	}
	work := items[i].(*unstructured.Unstructured)
	patch := func(metadata, status map[string]any, subresource ...string) error {
		metadata["uid"], metadata["resourceVersion"] = work.GetUID(), work.GetResourceVersion()
		data, _ := json.Marshal(map[string]any{"metadata": metadata, "status": status})
		_, err := s.objects.Resource(kinds[works].resource).Namespace(c.cluster).Patch(ctx, work.GetName(), types.MergePatchType, data, metav1.PatchOptions{}, subresource...)
		return err
	}
	others := slices.DeleteFunc(work.GetFinalizers(), func(name string) bool { return name == workv1.ManifestWorkFinalizer })
	switch held := len(others) < len(work.GetFinalizers()); {
	case meta.IsStatusConditionTrue(sent.Conditions, "Deleted"):
		return patch(map[string]any{"finalizers": others}, map[string]any{})
	case int64(attribute(event, "resourceversion").GetInteger()) < work.GetGeneration():
		return nil
	case !held:
		if err := patch(map[string]any{"finalizers": append(others, workv1.ManifestWorkFinalizer)}, map[string]any{}); err != nil {
			return err
		}
	}
	return patch(map[string]any{}, map[string]any{"conditions": sent.Conditions, "resourceStatus": map[string]any{"manifests": sent.ResourceStatus}}, "status")
}
