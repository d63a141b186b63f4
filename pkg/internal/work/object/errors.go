package object

import (
	"errors"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ErrOutdated says that a write was based on an old state of an object. The new state has been read.
var ErrOutdated = errors.New("the object has changed")

// Absent reports whether err says that the object does not exist. A 404 from a proxy, for a
// version that is not served, or for the object's namespace, does not say so.
func Absent(err error, ref Ref) bool {
	details := Details(err)
	return apierrors.IsNotFound(err) && details.Name == ref.Name && (details.Kind != "namespaces" || ref.Resource == "namespaces")
}

// Raced reports whether a write failed only because the object was not as last seen.
func Raced(err error, ref Ref) bool {
	conflict := apierrors.IsConflict(err) && !apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
	return conflict || apierrors.IsAlreadyExists(err) || Absent(err, ref)
}

// TooLarge reports whether a server, or its etcd, will not store an object of that size.
func TooLarge(err error) bool {
	return apierrors.IsRequestEntityTooLargeError(err) ||
		err != nil && (strings.Contains(err.Error(), "request is too large") || strings.Contains(err.Error(), "larger than max"))
}

// Transient reports whether the same request may well succeed soon.
func Transient(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return true
	}
	code := status.Status().Code
	return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusUnauthorized
}

// Details returns what a server's refusal says beyond its code, if anything.
func Details(err error) metav1.StatusDetails {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil {
		return metav1.StatusDetails{}
	}
	return *status.Status().Details
}

// Unauthorized reports whether the requester lacks a permission. Admission refuses with the same code.
func Unauthorized(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), `" cannot `) && strings.Contains(err.Error(), ` resource "`)
}

// Refused reports whether the server has turned down what a write would make of an object.
func Refused(err error, ref Ref) bool {
	return err != nil && !Transient(err) && !Raced(err, ref) && !Unauthorized(err)
}
