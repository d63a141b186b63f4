package cloudevents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// HandshakeError is a connection that failed in TLS.
type HandshakeError struct{ Err error }

func (e *HandshakeError) Error() string { return e.Err.Error() }
func (e *HandshakeError) Unwrap() error { return e.Err }

// ErrNotServed marks a server that is not a hub's gRPC server.
var ErrNotServed = errors.New("the server does not serve CloudEvents over gRPC")

// The server returns PermissionDenied both for a denial and for an access review that failed, such as with a 429
// or 5xx from the API server. Callers treat Forbidden as a deleted cluster, so only these texts count as a denial.
const rbacDenialText = "is not allowed, (cluster="

var identityDenialPattern = regexp.MustCompile(`identity ".*" (is not allowed to act on cluster|does not encode a cluster name)`)

// translate turns a gRPC status into the error that the Kubernetes API would give for the same cause.
func (c *Client) translate(ctx context.Context, err error, call string) error {
	answer := status.Convert(err)
	refusal := func(code int32, reason metav1.StatusReason, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
	}
	switch code, message := answer.Code(), answer.Message(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case code == codes.DeadlineExceeded:
		return context.DeadlineExceeded
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	// In TLS 1.3 a server refuses a client's certificate only after the handshake.
	case code == codes.Unauthenticated, code == codes.Unavailable && strings.Contains(message, "remote error: tls:") && strings.Contains(message, "certificate"):
		return apierrors.NewUnauthorized("the gRPC server does not take the credential")
	// gRPC maps the HTTP status of a proxy or another server to a code, 403 to PermissionDenied.
	case code == codes.Unimplemented, strings.Contains(message, "unexpected HTTP status code"):
		return ErrNotServed
	case code == codes.PermissionDenied && strings.Contains(message, rbacDenialText):
		return refusal(http.StatusForbidden, metav1.StatusReasonForbidden, "the credential may not "+call)
	case code == codes.PermissionDenied && identityDenialPattern.MatchString(message):
		return refusal(http.StatusForbidden, metav1.StatusReasonForbidden, fmt.Sprintf("the credential may not %s: %s", call, message))
	case code == codes.PermissionDenied:
		return apierrors.NewServiceUnavailable(fmt.Sprintf("the gRPC server's access review failed for the request to %s: %s", call, message))
	case code == codes.FailedPrecondition:
		var relayed apierrors.StatusError
		if json.Unmarshal([]byte(message), &relayed) == nil && relayed.ErrStatus.Code != 0 {
			return &relayed
		}
		return refusal(http.StatusInternalServerError, metav1.StatusReasonInternalError, fmt.Sprintf("the gRPC server failed to %s: %s", call, message))
	case code == codes.ResourceExhausted && strings.Contains(message, "larger than max"):
		return apierrors.NewRequestEntityTooLargeError(message)
	}
	if cause := c.unconnected.Load(); cause != nil && *cause != nil {
		return *cause
	}
	return errors.New(answer.Message())
}
