package facts

import (
	"context"
	"encoding/json"
	"io"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// streamPage can be large, since only one object is in memory at a time.
const streamPage = 1000

// each visits the objects of a resource, page by page. It decodes only what T has fields for.
func each[T any](ctx context.Context, r *reader, resource schema.GroupVersionResource, namespace string, selected metav1.ListOptions, visit func(*T)) error {
	for next := ""; ; {
		request := r.core.RESTClient().Get().AbsPath("/apis", resource.Group, resource.Version).NamespaceIfScoped(namespace, namespace != "").
			Resource(resource.Resource).SetHeader("Accept", "application/json").Param("limit", strconv.Itoa(streamPage))
		for name, value := range map[string]string{"labelSelector": selected.LabelSelector, "fieldSelector": selected.FieldSelector, "continue": next} {
			if value != "" {
				request.Param(name, value)
			}
		}
		page, cancel := context.WithTimeout(ctx, r.timeout)
		body, err := request.Stream(page)
		if err == nil {
			next, err = decodePage(body, visit)
			_ = body.Close() // It was only read.
		}
		cancel()
		if err != nil || next == "" {
			return err
		}
	}
}

// decodePage returns the token for the next page.
func decodePage[T any](body io.Reader, visit func(*T)) (next string, err error) {
	decoder := json.NewDecoder(body)
	var list metav1.ListMeta
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var field json.Token
		switch field, err = decoder.Token(); field {
		case "items":
			err = decodeItems(decoder, visit)
		case "metadata":
			err = decoder.Decode(&list)
		default:
			if err == nil {
				err = decoder.Decode(&json.RawMessage{})
			}
		}
	}
	if err == nil {
		// Without its end, the page was cut short.
		_, err = decoder.Token()
	}
	return list.Continue, err
}

func decodeItems[T any](decoder *json.Decoder, visit func(*T)) error {
	if start, err := decoder.Token(); err != nil || start == nil {
		return err
	}
	for decoder.More() {
		item := new(T)
		if err := decoder.Decode(item); err != nil {
			return err
		}
		visit(item)
	}
	_, err := decoder.Token()
	return err
}
