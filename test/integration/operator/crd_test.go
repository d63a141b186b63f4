package operator

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
)

var _ = Describe("A live CRD with a property that the operator does not define", func() {
	It("keeps it, gets the missing property, and is not written again after a restart", func(ctx SpecContext) {
		k := newKlusterlet("crd-union", operatorv1.InstallModeSingleton).withoutAgents().create(ctx).applied(ctx)
		missingProperties := map[string]string{
			"klusterlets.operator.open-cluster-management.io":      "priorityClassName",
			"appliedmanifestworks.work.open-cluster-management.io": "agentID",
		}
		getSpecProperties := func(definition *apiextensionsv1.CustomResourceDefinition) map[string]apiextensionsv1.JSONSchemaProps {
			return definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
		}
		for name, missing := range missingProperties {
			definition := crd(name)
			edit(ctx, local, definition, func() {
				getSpecProperties(definition)["future"] = apiextensionsv1.JSONSchemaProps{Type: "string"}
				delete(getSpecProperties(definition), missing)
			})
			DeferCleanup(func(ctx context.Context) {
				edit(ctx, local, definition, func() { delete(getSpecProperties(definition), "future") })
			})
		}
		restartOperator(ctx)
		for name, missing := range missingProperties {
			Eventually(ctx, read(local, crd(name))).Should(WithTransform(getSpecProperties, HaveKey(missing)))
			Expect(read(local, crd(name))(ctx)).To(WithTransform(getSpecProperties, HaveKey("future")))
		}

		mark := local.MarkAudit()
		restartOperator(ctx)
		k.settle(ctx)
		Expect(operatorWrites(mark)).NotTo(ContainElement(HaveField("ObjectRef.Resource", "customresourcedefinitions")))
	})
})
