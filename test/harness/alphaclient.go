package harness

import (
	"context"
	"encoding/json"
	"errors"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/client-go/util/retry"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

// viaAlpha lets specs that speak of add-ons in v1beta1 run on a hub that has only v1alpha1.
func viaAlpha(c client.WithWatch) client.WithWatch {
	return interceptor.NewClient(c, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
			return asAlpha(object, func(object client.Object) error { return c.Get(ctx, key, object, options...) })
		},
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
			return asAlpha(object, func(object client.Object) error { return c.Create(ctx, object, options...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.DeleteOption) error {
			return asAlpha(object, func(object client.Object) error { return c.Delete(ctx, object, options...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			if addOn, isBeta := object.(*addonv1beta1.ManagedClusterAddOn); isBeta {
				return patchAsAlpha(ctx, c, addOn, patch, func(object client.Object) error { return c.Update(ctx, object) })
			}
			return c.Patch(ctx, object, patch, options...)
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, name string, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
			if addOn, isBeta := object.(*addonv1beta1.ManagedClusterAddOn); isBeta {
				return patchAsAlpha(ctx, c, addOn, patch, func(object client.Object) error { return c.SubResource(name).Update(ctx, object) })
			}
			return c.SubResource(name).Patch(ctx, object, patch, options...)
		},
	})
}

func asAlpha(object client.Object, call func(client.Object) error) error {
	beta, isBeta := object.(*addonv1beta1.ManagedClusterAddOn)
	if !isBeta {
		return call(object)
	}
	alpha := &addonv1alpha1.ManagedClusterAddOn{}
	if err := Scheme().Convert(beta, alpha, nil); err != nil {
		return err
	}
	if err := call(alpha); err != nil {
		return err
	}
	*beta = addonv1beta1.ManagedClusterAddOn{}
	return Scheme().Convert(alpha, beta, nil)
}

// patchAsAlpha applies a merge patch here, since its paths are those of v1beta1.
func patchAsAlpha(ctx context.Context, c client.Reader, addOn *addonv1beta1.ManagedClusterAddOn, patch client.Patch, update func(client.Object) error) error {
	data, err := patch.Data(addOn)
	if err != nil {
		return err
	}
	key := client.ObjectKeyFromObject(addOn)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := asAlpha(addOn, func(object client.Object) error { return c.Get(ctx, key, object) }); err != nil {
			return err
		}
		before, errBefore := json.Marshal(addOn)
		after, errAfter := jsonpatch.MergePatch(before, data)
		*addOn = addonv1beta1.ManagedClusterAddOn{}
		if err := errors.Join(errBefore, errAfter, json.Unmarshal(after, addOn)); err != nil {
			return err
		}
		return asAlpha(addOn, update)
	})
}
