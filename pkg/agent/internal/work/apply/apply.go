// Package apply sends the requests that read and write one object, by its manifest's update strategy.
// Whether to write is for package plan to say, and what to write for package desired.
package apply

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
	"example.com/klusterlet/pkg/internal/work/plan"
)

// Applier writes objects on behalf of one AppliedManifestWork.
type Applier struct {
	Client *jsonclient.Client
	Owner  object.Owner
	dryRun bool
}

// Get returns an object, or nil if the server says that there is none.
func (a Applier) Get(ctx context.Context, ref object.Ref) (*object.Object, error) {
	data, err := a.Client.Get(ctx, ref)
	if object.Absent(err, ref) {
		return nil, nil
	}
	return reply(ref, data, err)
}

// Write carries out a Create, Update, Repair or Recreate, and returns the object that results. Only
// an Update or a Recreate needs the history.
func (a Applier) Write(ctx context.Context, action plan.Action, m *manifest.Manifest, live *object.Object, history desired.History) (*object.Object, error) {
	if action.Verb == plan.Recreate {
		return a.recreate(ctx, m, live, history)
	}
	written, err := a.write(ctx, action, m, live, history)
	if action.Verb != plan.Create && plan.NamesFields(err) {
		err = a.explain(ctx, m, live, history, err)
	}
	return written, err
}

func (a Applier) write(ctx context.Context, action plan.Action, m *manifest.Manifest, live *object.Object, history desired.History) (*object.Object, error) {
	if action.Verb == plan.Update {
		if err := desired.Ignored(m, live, history); err != nil {
			return nil, err
		}
	}
	var u *desired.Update
	var err error
	switch {
	case m.ServerSide():
		return a.apply(ctx, action, m, live, history)
	case action.Verb == plan.Create:
		body, err := desired.ForCreate(m, a.Owner.Set(nil, m.Owned))
		if err != nil {
			return nil, err
		}
		return a.create(ctx, m, body)
	case action.Verb == plan.Repair:
		u, err = desired.NewRepair(m, live)
	default:
		u, err = desired.NewUpdate(m, live, history)
	}
	if err != nil {
		return nil, err
	}
	return a.update(ctx, m, live, u)
}

// TryRepair returns what a repair would make of the object, or nil if the server would refuse it.
func (a Applier) TryRepair(ctx context.Context, m *manifest.Manifest, live *object.Object) (*object.Object, error) {
	a.dryRun = true
	repaired, err := a.write(ctx, plan.Action{Verb: plan.Repair, Force: true}, m, live, desired.History{})
	if err != nil && (object.Transient(err) || object.Raced(err, m.Ref)) {
		return nil, err
	}
	return repaired, nil
}

// SetOwners replaces an object's owner references, and sets or removes the labels and annotations in keys.
func (a Applier) SetOwners(ctx context.Context, ref object.Ref, live *object.Object, owners []metav1.OwnerReference, keys desired.Keys) (*object.Object, error) {
	written, err := a.patchMetadata(ctx, ref, live, jsonclient.MetadataPatch{OwnerReferences: &owners, Labels: keys.Labels, Annotations: keys.Annotations})
	if err == nil && a.Client.DryRun {
		// The server has not kept the write that may have come before.
		written = copyWithMetadata(live, owners, keys)
	}
	if !apierrors.IsForbidden(err) {
		return written, err
	}
	// The reference implementation's roles allow CustomResourceDefinitions to be updated, but not patched.
	data, err := a.Client.Update(ctx, ref, copyWithMetadata(live, owners, keys), jsonclient.WriteOptions{})
	return reply(ref, data, err)
}

// copyWithMetadata returns a copy of live with owners and keys applied.
func copyWithMetadata(live *object.Object, owners []metav1.OwnerReference, keys desired.Keys) *object.Object {
	result := live.DeepCopy()
	result.SetOwnerReferences(owners)
	for field, values := range map[string]map[string]*string{"labels": keys.Labels, "annotations": keys.Annotations} {
		for key, value := range values {
			if value == nil {
				unstructured.RemoveNestedField(result.Object, "metadata", field, key)
			} else {
				_ = unstructured.SetNestedField(result.Object, *value, "metadata", field, key) // In a live object, both fields are maps.
			}
		}
	}
	return result
}

func (a Applier) patchMetadata(ctx context.Context, ref object.Ref, live *object.Object, patch jsonclient.MetadataPatch) (*object.Object, error) {
	patch.UID, patch.ResourceVersion = live.GetUID(), live.GetResourceVersion()
	data, err := a.Client.Patch(ctx, ref, jsonclient.Patch{Metadata: patch}, jsonclient.WriteOptions{})
	return reply(ref, data, err)
}

// Delete deletes an object, if it is still at that version. While it is terminating, Delete returns it.
func (a Applier) Delete(ctx context.Context, ref object.Ref, uid types.UID, version string) (*object.Object, error) {
	data, err := a.Client.Delete(ctx, ref, uid, version)
	if err == nil && data == nil || object.Absent(err, ref) {
		return nil, nil
	}
	return reply(ref, data, err)
}

func (a Applier) apply(ctx context.Context, action plan.Action, m *manifest.Manifest, live *object.Object, history desired.History) (*object.Object, error) {
	if action.Verb == plan.Update {
		if managed := desired.ManagedFieldsForApply(m, live, history); managed != nil {
			if a.Client.DryRun {
				return a.foreseeApply(ctx, action, m, live, managed)
			}
			var err error
			if live, err = a.patchMetadata(ctx, m.Ref, live, jsonclient.MetadataPatch{ManagedFields: managed}); err != nil {
				return nil, err
			}
		}
	}
	ignored := workv1.IgnoreFieldsConditionOnSpokePresent
	if action.Verb == plan.Repair {
		ignored = workv1.IgnoreFieldsConditionOnSpokeChange
	}
	body, err := desired.ForApply(m, live, a.Owner, ignored)
	if err != nil {
		return nil, err
	}
	o := jsonclient.WriteOptions{FieldManager: m.ApplyConfig().FieldManager, Force: m.ApplyConfig().Force || action.Force, DryRun: a.dryRun}
	data, err := a.Client.Apply(ctx, m.Ref, body, o)
	return reply(m.Ref, data, err)
}

func (a Applier) create(ctx context.Context, m *manifest.Manifest, body *object.Object) (*object.Object, error) {
	data, err := a.Client.Create(ctx, m.Ref, body, jsonclient.WriteOptions{DryRun: a.dryRun})
	return reply(m.Ref, data, err)
}

// reply decodes the server's answer, or adds the fix to its refusal.
func reply(ref object.Ref, data []byte, err error) (*object.Object, error) {
	const fix = "add it to a ClusterRole labelled open-cluster-management.io/aggregate-to-work=true on the managed cluster"
	switch {
	case err == nil:
		return object.Decode(data)
	case object.Unauthorized(err):
		return nil, fmt.Errorf("the work agent lacks the rule {apiGroups: [%q], resources: [%q], verbs: [get, list, watch, create, update, patch, delete]}; %s: %w",
			ref.Group, ref.Resource, fix, err)
	case strings.Contains(err.Error(), "failed to create typed patch object"):
		// The server says this with a 500, but no retry will make the manifest fit the schema.
		return nil, fmt.Errorf("%w: %s", manifest.ErrMalformed, err.Error())
	case apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict):
		return nil, fmt.Errorf("%w; list these fields in ignoreFields, or set force", err)
	default:
		return nil, err
	}
}
