package cloudevents

import (
	"errors"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestPermissionDeniedIsForbiddenOnlyForADenial(t *testing.T) {
	for message, isExpected := range map[string]func(error) bool{
		"access denied: the event a.spec.watch_request is not allowed, (cluster=edge, sar={}, reason={false false  })": apierrors.IsForbidden,
		`access denied: identity "system:open-cluster-management:other:agent" is not allowed to act on cluster "edge"`: apierrors.IsForbidden,
		`access denied: identity "system:open-cluster-management:other" does not encode a cluster name`:                apierrors.IsForbidden,

		"access denied: the server has received too many requests and has asked us to try again later (post subjectaccessreviews.authorization.k8s.io)": apierrors.IsServiceUnavailable,

		"access denied: Internal error occurred: etcdserver: request timed out":                                        apierrors.IsServiceUnavailable,
		"access denied: client rate limiter Wait returned an error: context canceled":                                  apierrors.IsServiceUnavailable,
		`access denied: Post "https://hub/apis/authorization.k8s.io/v1/subjectaccessreviews": connection refused`:      apierrors.IsServiceUnavailable,
		`access denied: subjectaccessreviews.authorization.k8s.io is forbidden: User "grpc-server" cannot create them`: apierrors.IsServiceUnavailable,

		"unexpected HTTP status code received from server: 403 (Forbidden)": func(err error) bool { return errors.Is(err, ErrNotServed) },
	} {
		if err := new(Client).translate(t.Context(), status.Error(codes.PermissionDenied, message), "subscribe"); !isExpected(err) {
			t.Errorf("message %q: unexpected error %q with reason %q", message, err, apierrors.ReasonForError(err))
		}
	}
}
