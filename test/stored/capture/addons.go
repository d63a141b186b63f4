package main

import (
	"context"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

const addOn = "addon.open-cluster-management.io/v1beta1 ManagedClusterAddOn"

const tokenRole = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: edge1, name: reader-token}
rules: [{apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [reader-agent], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: edge1, name: reader-token}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader-token}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:open-cluster-management:edge1"}]
`

// registerAddOn gives an add-on a token, and a certificate from a signer of its own.
func (c capture) registerAddOn(ctx context.Context) {
	hub, managed := c.env.Hub, c.env.Managed
	c.must(managed.Client.Patch(ctx, object(klusterlet, "klusterlet"),
		mergePatch(`{"spec":{"registrationConfiguration":{"addOnKubeClientRegistrationDriver":{"authType":"token"}}}}`)))
	account := object("v1 ServiceAccount", "edge1/reader-agent")
	c.must(hub.Client.Create(ctx, account))
	c.must(hub.ApplyYAML(ctx, tokenRole))
	c.must(hub.EnableAddon(ctx, "edge1", "reader", "default",
		addonv1beta1.RegistrationConfig{Type: addonv1beta1.KubeClient},
		addonv1beta1.RegistrationConfig{Type: addonv1beta1.CustomSigner, CustomSigner: &addonv1beta1.CustomSignerConfig{SignerName: "example.test/signer"}}))
	c.must(hub.Client.Status().Patch(ctx, object(addOn, "edge1/reader"), mergePatch(`{"status":{"conditions":[{"type":"TokenInfrastructureReady","status":"True",
		"reason":"Ready","message":"ServiceAccount edge1/reader-agent (UID: %s) is ready","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`, account.GetUID())))

	c.save(ctx, "addon-secret-token", managed, object(secret, "default/reader-hub-kubeconfig"), "  token:")
	c.save(ctx, "addon-secret-custom-signer", managed, object(secret, "default/reader-example.test-signer-client-cert"), "tls.crt")
	c.save(ctx, "addon-account", hub.Cluster, account)
	c.save(ctx, "addon-hub-secret", managed, object(secret, agents+"hub-kubeconfig-secret"))
}
