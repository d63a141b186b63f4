package apply

import (
	"context"
	"fmt"
	"slices"

	"example.com/klusterlet/pkg/agent/internal/jsonclient"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/merge"
	"example.com/klusterlet/pkg/internal/work/object"
)

// suspects bounds how many of others' values are tried, one by one, as the cause of a refusal.
const suspects = 8

// update writes an object by the Update strategy. It takes one request, unless admission or a
// controller has added to the object.
func (a Applier) update(ctx context.Context, m *manifest.Manifest, live *object.Object, u *desired.Update) (*object.Object, error) {
	if err := a.keepCreateOnlyAdditions(ctx, m, live, u); err != nil {
		return nil, err
	}
	written, refusal := a.put(ctx, m, live, u)
	if !object.Refused(refusal, m.Ref) {
		return written, refusal
	}

	// The manifest may rule out what someone filled in, and must not fail for that.
	filled := u.Filled
	tries := slices.Collect(slices.Chunk(filled[:min(len(filled), suspects)], 1))
	if len(filled) > 1 {
		tries = append(tries, filled)
	}
	for _, paths := range tries {
		u.Drop(paths...)
		if written, err := a.put(ctx, m, live, u); !object.Refused(err, m.Ref) {
			return written, err
		}
		u.Keep(paths...)
	}
	return nil, refusal
}

// keepCreateOnlyAdditions keeps what admission adds to a new object, but would not add to an update,
// such as an Ingress's default class.
func (a Applier) keepCreateOnlyAdditions(ctx context.Context, m *manifest.Manifest, live *object.Object, u *desired.Update) error {
	if len(u.Added) == 0 {
		return nil
	}
	a.dryRun = true
	updated, err := a.put(ctx, m, live, u)
	if err != nil && !object.Refused(err, m.Ref) {
		return err
	}
	updatable := err == nil
	lost := slices.DeleteFunc(slices.Clone(u.Added), func(path merge.Path) bool { return updatable && merge.At(updated.Object, path) != nil })
	if len(lost) == 0 {
		return nil
	}

	body, err := desired.ForTrial(m, live)
	if err != nil {
		return err
	}
	// Only a name that is free gets an answer with the object in it.
	body.SetGenerateName(fmt.Sprintf("%.40s", body.GetName()))
	body.SetName("")
	created, err := a.create(ctx, m, body)
	if err != nil && object.Transient(err) {
		return err
	}
	u.Keep(slices.DeleteFunc(lost, func(path merge.Path) bool {
		if err == nil {
			return merge.At(created.Object, path) == nil
		}
		// A quota or a policy has withheld the answer. What is set only at creation are defaults such as a class, never a container.
		return updatable && len(path) > 2
	})...)
	return nil
}

func (a Applier) put(ctx context.Context, m *manifest.Manifest, live *object.Object, u *desired.Update) (*object.Object, error) {
	u.Body.SetOwnerReferences(a.Owner.Set(live.GetOwnerReferences(), m.Owned))
	if merge.Equal(u.Body.Object, live.Object) {
		return live, nil
	}
	data, err := a.Client.Update(ctx, m.Ref, u.Body, jsonclient.WriteOptions{DryRun: a.dryRun})
	return reply(m.Ref, data, err)
}
