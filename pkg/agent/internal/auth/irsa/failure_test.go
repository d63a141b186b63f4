package irsa

import (
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/smithy-go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"example.com/klusterlet/pkg/internal/remote"
)

func TestAMissingTokenIsNamed(t *testing.T) {
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", "")
	s, denied := &signer{login: login}, &smithy.GenericAPIError{Code: "AccessDenied"}
	for name, e := range map[string]struct {
		failure *remote.Failure
		missing bool
	}{
		"no credential":   {s.explainPod(errors.New("no provider")), true},
		"the node's role": {s.explainHub(denied, ec2rolecreds.ProviderName), true},
		"the pod's role":  {s.explainHub(denied, stscreds.WebIdentityProviderName), false},
	} {
		if f := e.failure; strings.Contains(f.Cause, "has no web identity token") != e.missing || (f.Step == remote.StepAWS) != e.missing {
			t.Errorf("%s: got %v", name, f)
		}
	}
}

func TestAFailureOfTheHubIsNoAcceptance(t *testing.T) {
	for reason, refused := range map[string]bool{"Error": true, "HubClusterAdminAccepted": false} {
		cluster := &clusterv1.ManagedCluster{Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
		cluster.Status.Conditions = []metav1.Condition{
			{Type: clusterv1.ManagedClusterConditionHubAccepted, Status: metav1.ConditionTrue, Reason: reason, Message: "no right to CreateRole"},
		}
		if got := (Driver{}).obstacle(cluster); (got != nil) != refused || refused && !strings.Contains(got.Message, "no right to CreateRole") {
			t.Errorf("%s: got %+v", reason, got)
		}
	}
}

func TestAccessDeniedFixNamesBothSTSActions(t *testing.T) {
	fix := (&signer{login: login}).explainHub(&smithy.GenericAPIError{Code: "AccessDenied"}, stscreds.WebIdentityProviderName).Fix
	for _, action := range []string{"sts:AssumeRole", "sts:TagSession"} {
		if !strings.Contains(fix, action) {
			t.Errorf("fix %q does not name %s", fix, action)
		}
	}
}
