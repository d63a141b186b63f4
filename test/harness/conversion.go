package harness

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	certutil "k8s.io/client-go/util/cert"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

// startConversion gives the add-ons' CRD a webhook on loopback, in place of the stock hub's.
func (h *Hub) startConversion(crd *unstructured.Unstructured) error {
	h.conversion = httptest.NewTLSServer(http.HandlerFunc(convertAddons))
	bundle, err := certutil.EncodeCertificates(h.conversion.Certificate())
	if err != nil {
		return err
	}
	conversion, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: &h.conversion.URL, CABundle: bundle}, ConversionReviewVersions: []string{"v1"},
		},
	})
	if err != nil {
		return err
	}
	return unstructured.SetNestedMap(crd.Object, conversion, "spec", "conversion")
}

// StopConversion leaves a hub with both add-on versions unable to serve the one that it does not store.
func (h *Hub) StopConversion() {
	if h.conversion != nil {
		h.conversion.Close()
	}
}

func convertAddons(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "not a ConversionReview", http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range review.Request.Objects {
		var from, to runtime.Object = &addonv1alpha1.ManagedClusterAddOn{}, &addonv1beta1.ManagedClusterAddOn{}
		version := addonv1beta1.GroupVersion
		if review.Request.DesiredAPIVersion != version.String() {
			from, to, version = to, from, addonv1alpha1.GroupVersion
		}
		err := json.Unmarshal(object.Raw, from)
		if err == nil {
			err = Scheme().Convert(from, to, nil)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		to.GetObjectKind().SetGroupVersionKind(schema.GroupVersion(version).WithKind("ManagedClusterAddOn"))
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: to})
	}
	review.Request = nil
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review) // The API server reports a reply that is cut short.
}
