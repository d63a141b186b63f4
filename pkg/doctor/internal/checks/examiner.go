package checks

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/doctor/internal/facts"
)

// examiner holds what the checks share.
type examiner struct {
	*facts.Facts
	// kubectl and helm start the commands that are meant for the examined cluster.
	kubectl, helm string
	connection    connection
	// isHub is true if the examined cluster is the hub.
	isHub bool
}

func (e *examiner) condition(conditionType string) metav1.Condition {
	if c := meta.FindStatusCondition(e.Klusterlet.Status.Conditions, conditionType); c != nil {
		return *c
	}
	return metav1.Condition{Status: metav1.ConditionUnknown}
}

// probe is the credential in use, if the workstation tried it.
func (e *examiner) probe() *facts.Credential {
	c := e.Bootstrap
	if e.Certified() {
		c = e.HubSecret
	}
	if !c.Probed {
		return nil
	}
	return c
}
