package status

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API module has no constants for these yet.
const (
	claimSupported      = "HostingResourceClaimSupported"
	reasonOwnerConflict = "HostingResourceConflict"
)

// SetClaimSupport returns conditions with HostingResourceClaimSupported set for generation. It is False if
// persistErr, the error of storing expectedOwner on the AppliedManifestWork, is not nil. A condition rule
// of the same type takes precedence.
func SetClaimSupport(conditions []metav1.Condition, generation int64, persistErr error) []metav1.Condition {
	if old := meta.FindStatusCondition(conditions, claimSupported); old != nil && fromRule(*old) {
		return conditions
	}
	c := metav1.Condition{
		Type: claimSupported, Status: metav1.ConditionTrue, Reason: "ExpectedOwnerChecksSupported", ObservedGeneration: generation,
		Message: "The work agent checks expectedOwner before it applies or deletes an object",
	}
	if persistErr != nil {
		c.Status, c.Reason, c.Message = metav1.ConditionFalse, "ExpectedOwnerNotPersisted", persistErr.Error()
	}
	return with(conditions, c)
}

// RenewClaimSupport is SetClaimSupport without a new attempt to store expectedOwner: a False condition stays False.
func RenewClaimSupport(conditions []metav1.Condition, generation int64) []metav1.Condition {
	var persistErr error
	if old := meta.FindStatusCondition(conditions, claimSupported); old != nil && old.Status == metav1.ConditionFalse {
		persistErr = errors.New(old.Message)
	}
	return SetClaimSupport(conditions, generation, persistErr)
}

// RemoveClaimSupport returns conditions without HostingResourceClaimSupported, unless a condition rule set it.
func RemoveClaimSupport(conditions []metav1.Condition) []metav1.Condition {
	return slices.DeleteFunc(slices.Clone(conditions), func(c metav1.Condition) bool { return c.Type == claimSupported && !fromRule(c) })
}
