package jsonclient

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/work/object"
)

// delayedTransport responds to each request with an empty list after its duration.
type delayedTransport time.Duration

func (d delayedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !task.Wait(request.Context(), time.Duration(d), nil) {
		return nil, request.Context().Err()
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

func TestListUsesTimeoutSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, err := New(&rest.Config{Host: "http://127.0.0.1", Transport: delayedTransport(time.Minute)})
		if err != nil {
			t.Fatal(err)
		}
		configMaps := collection{client: client, ref: object.Collection("", "v1", "configmaps")}
		if _, err := configMaps.List(t.Context(), metav1.ListOptions{}); err == nil {
			t.Error("got no error without TimeoutSeconds, expected a timeout")
		}
		if _, err := configMaps.List(t.Context(), metav1.ListOptions{TimeoutSeconds: new(int64(120))}); err != nil {
			t.Errorf("got %v with TimeoutSeconds 120, expected nil", err)
		}
	})
}
