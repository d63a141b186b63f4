package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"example.com/klusterlet/test/harness"
)

// rollBack has the operator undo an image that crashes, under a TLS profile, and then corrects the Klusterlet.
func (c capture) rollBack(ctx context.Context) {
	managed := c.env.Managed
	record, k := object(configMap, harness.OperatorNamespace+"/klusterlet-revisions"), object(klusterlet, "klusterlet")
	c.must(managed.LoadBadImages())
	c.must(managed.Client.Patch(ctx, k, mergePatch(`{"metadata":{"annotations":{"klusterlet.open-cluster-management.io/rollback-timeout":"15s"}}}`)))
	c.waitForConfirmation(ctx)
	c.save(ctx, "revisions-confirmed", managed, record)

	profile := &corev1.ConfigMap{Data: map[string]string{"minTLSVersion": "VersionTLS12", "cipherSuites": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}}
	profile.Namespace, profile.Name = harness.OperatorNamespace, "ocm-tls-profile"
	c.must(managed.Client.Create(ctx, profile))
	c.save(ctx, "tls-profile", managed, object(configMap, profile.Namespace+"/"+profile.Name))
	c.save(ctx, "revisions-trial", managed, record, `"trial"`)
	c.waitForConfirmation(ctx)

	c.must(managed.Client.Patch(ctx, k, mergePatch(`{"spec":{"workImagePullSpec":%q}}`, harness.CrashingImage)))
	c.save(ctx, "revisions-rolled-back", managed, record, `"rollback"`)
	c.save(ctx, "klusterlet-rolled-back", managed, k, "RolledBack")
	c.save(ctx, "state-operator", managed, object(configMap, agents+"klusterlet-operator-state"), "RolledBack")
	c.must(managed.Client.Patch(ctx, k, mergePatch(`{"spec":{"workImagePullSpec":null}}`)))
	c.await(ctx, managed, k, "reason: KlusterletApplied")
	c.waitForConfirmation(ctx)
}

func (c capture) waitForConfirmation(ctx context.Context) {
	c.await(ctx, c.env.Managed, object(klusterlet, "klusterlet"), "reason: Confirmed")
}
