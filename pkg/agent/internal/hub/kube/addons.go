package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonv1alpha1client "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1alpha1"
	addonv1beta1client "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"

	"example.com/klusterlet/pkg/agent/internal/hub"
	"example.com/klusterlet/pkg/internal/watch"
)

// addOns reads and writes add-ons as v1beta1, also on a hub where only v1alpha1 works.
type addOns struct {
	watch.Either
	beta  addonv1beta1client.ManagedClusterAddOnInterface
	alpha addonv1alpha1client.ManagedClusterAddOnInterface
}

func newAddOns(beta addonv1beta1client.ManagedClusterAddOnInterface, alpha addonv1alpha1client.ManagedClusterAddOnInterface) *addOns {
	return &addOns{beta: beta, alpha: alpha, Either: watch.Either{Preferred: watch.Select(beta, watch.Selector{}), Fallback: watch.Select(alpha, watch.Selector{})}}
}

// asBeta takes an add-on of either version.
func asBeta(object metav1.Object) *addonv1beta1.ManagedClusterAddOn {
	old, isAlpha := object.(*addonv1alpha1.ManagedClusterAddOn)
	if !isAlpha {
		return object.(*addonv1beta1.ManagedClusterAddOn)
	}
	addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: old.ObjectMeta}
	// The conversions only copy fields, and have no way to fail.
	_ = addonv1beta1.Convert_v1alpha1_ManagedClusterAddOnStatus_To_v1beta1_ManagedClusterAddOnStatus(&old.Status, &addOn.Status, nil)
	if namespace := old.Spec.InstallNamespace; namespace != "" { //nolint:staticcheck // Deprecated, but old hubs have nothing else.
		metav1.SetMetaDataAnnotation(&addOn.ObjectMeta, addonv1beta1.InstallNamespaceAnnotation, namespace)
	}
	return addOn
}

// statusAsAlpha is for a hub that serves only that version.
func statusAsAlpha(status *addonv1beta1.ManagedClusterAddOnStatus) *addonv1alpha1.ManagedClusterAddOnStatus {
	old := &addonv1alpha1.ManagedClusterAddOnStatus{}
	_ = addonv1beta1.Convert_v1beta1_ManagedClusterAddOnStatus_To_v1alpha1_ManagedClusterAddOnStatus(status, old, nil)
	return old
}

func (c *connection) WatchAddOns(changed func()) hub.View[*addonv1beta1.ManagedClusterAddOn] {
	return watch.NewCache(watch.Select(c.addOns, watch.Selector{}), asBeta, watch.Options[*addonv1beta1.ManagedClusterAddOn]{
		Subject: "ManagedClusterAddOns", Silence: registrationSilence, Refused: watch.Patiently, OnChange: changed,
	})
}

func (c *connection) UpdateAddOnStatus(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, status *addonv1beta1.ManagedClusterAddOnStatus) (bool, error) {
	if !c.addOns.FellBack() {
		return patchStatus(ctx, c.addOns.beta, addOn, &addOn.Status, status)
	}
	return patchStatus(ctx, c.addOns.alpha, addOn, statusAsAlpha(&addOn.Status), statusAsAlpha(status))
}

func (c *connection) RequestToken(ctx context.Context, account string, expirationSeconds int64) (string, error) {
	answer, err := c.core.CreateToken(ctx, c.name, account, expirationSeconds)
	if err != nil {
		return "", err
	}
	return answer.Status.Token, nil
}
