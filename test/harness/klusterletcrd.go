package harness

import (
	"context"
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AddKlusterletField adds a property to the spec in the Klusterlet CRD, as a later API would.
func (c *Cluster) AddKlusterletField(ctx context.Context, name string, schema json.RawMessage) error {
	return c.patchKlusterletField(ctx, name, `"op":"add","value":`+string(schema))
}

// RemoveKlusterletField removes such a property, which leaves the CRD of an earlier API.
func (c *Cluster) RemoveKlusterletField(ctx context.Context, name string) error {
	return c.patchKlusterletField(ctx, name, `"op":"remove"`)
}

func (c *Cluster) patchKlusterletField(ctx context.Context, name, operation string) error {
	patch := fmt.Appendf(nil, `[{%s,"path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/%s"}]`, operation, name)
	crd := &apiextensionsv1.CustomResourceDefinition{Name: "klusterlets.operator.open-cluster-management.io"}
	return c.Client.Patch(ctx, crd, client.RawPatch(types.JSONPatchType, patch))
}
