package addon

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

var contested = metav1.Condition{
	Type: "TokenRefreshed", Status: metav1.ConditionFalse, Reason: "SubjectContested",
	Message: "Cannot publish the token's subject: another writer keeps resetting status.registrations; " +
		"fix: upgrade the hub and the add-on's manager to versions that know the token driver, or use the driver csr",
}

// pace keeps the agent from answering, without end, a manager that resets what publishDriver wrote.
// Unless mayWrite, it takes the change out of status, and returns what there is to report.
func pace(before, status *addonv1beta1.ManagedClusterAddOnStatus, driver string, mayWrite bool) (held bool, report []metav1.Condition) {
	held = publishes(before, status) && !mayWrite
	// A missing driver alone is no sign of a fight, since an old hub drops that field.
	if held && driver == DriverToken && !slices.EqualFunc(before.Registrations, status.Registrations, sameSubject) {
		report = append(report, contested)
	} else if c := meta.FindStatusCondition(status.Conditions, contested.Type); c != nil && c.Reason == contested.Reason {
		meta.RemoveStatusCondition(&status.Conditions, contested.Type)
	}
	if held {
		status.Registrations = before.Registrations
	}
	return held, report
}

func publishes(before, after *addonv1beta1.ManagedClusterAddOnStatus) bool {
	return !equality.Semantic.DeepEqual(before.Registrations, after.Registrations)
}

func sameSubject(a, b addonv1beta1.RegistrationConfig) bool {
	if a.KubeClient == nil || b.KubeClient == nil {
		return a.KubeClient == b.KubeClient
	}
	return equality.Semantic.DeepEqual(a.KubeClient.Subject, b.KubeClient.Subject)
}
