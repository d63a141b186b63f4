package desired

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// decoded refuses a Secret whose values are not strings, since the server's refusal would quote them.
func decoded(m *manifest.Manifest) (*object.Object, error) {
	want, err := m.Object()
	if err != nil || !m.IsSecret() {
		return want, err
	}
	for _, name := range []string{"data", "stringData"} {
		values, isMap := want.Object[name].(map[string]any)
		if !isMap && want.Object[name] != nil {
			return nil, fmt.Errorf("%w: %s is not a map", manifest.ErrMalformed, name)
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if _, isString := values[key].(string); !isString && values[key] != nil {
				return nil, fmt.Errorf("%w: %s[%q] is not a string: quote it", manifest.ErrMalformed, name, key)
			}
		}
	}
	return want, nil
}

func normalized(m *manifest.Manifest) (*object.Object, error) {
	want, err := decoded(m)
	if normalize := kindOf(m).normalize; err == nil && normalize != nil {
		if err = normalize(want); err != nil {
			err = fmt.Errorf("%w: %w", manifest.ErrMalformed, err)
		}
	}
	return want, err
}

func normalizeSecret(want *object.Object) error {
	if kind, _ := want.Object["type"].(string); kind == "" {
		want.Object["type"] = string(corev1.SecretTypeOpaque)
	}
	return foldStringData(want)
}

func foldStringData(want *object.Object) error {
	texts, isMap := want.Object["stringData"].(map[string]any)
	if !isMap {
		return nil
	}
	data, _ := want.Object["data"].(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	for key, value := range texts {
		text, _ := value.(string)
		encoded := base64.StdEncoding.EncodeToString([]byte(text))
		if other, ok := data[key]; ok && other != encoded {
			return fmt.Errorf("key %q has different values in data and stringData", key)
		}
		data[key] = encoded
	}
	want.Object["data"] = data
	delete(want.Object, "stringData")
	return nil
}

func normalizeBinding(want *object.Object) error {
	if roleRef, ok := want.Object["roleRef"].(map[string]any); ok {
		roleRef["apiGroup"] = rbacv1.GroupName
	}
	subjects, _ := want.Object["subjects"].([]any)
	for _, subject := range subjects {
		if fields, ok := subject.(map[string]any); ok && fields["kind"] == rbacv1.UserKind {
			fields["apiGroup"] = rbacv1.GroupName
		}
	}
	return nil
}

// hashSpec annotates as the reference implementation does, which rewrites or recreates the object
// if it finds another value after a rollback. The typed spec serves for the hash alone.
func hashSpec[Spec corev1.ServiceSpec | storagev1.CSIDriverSpec](want *object.Object) error {
	var spec Spec
	fields, _ := want.Object["spec"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec); err != nil {
		return fmt.Errorf("spec: %w", err)
	}
	data, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	annotate(want, names.SpecHashAnnotation, fmt.Sprintf("%x", sha256.Sum256(data)))
	return nil
}

func annotate(obj *object.Object, key, value string) {
	annotations := obj.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	obj.SetAnnotations(annotations)
}
