package irsa

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"example.com/klusterlet/pkg/internal/remote"
)

// Of an answer from AWS only the code is repeated: its message may quote a signed request, session token included.

const fixPodRole = "check that the cluster has an IAM OIDC provider, and the agents' ServiceAccounts the annotation eks.amazonaws.com/role-arn; then replace the pods"

func awsFailure(cause, fix string) *remote.Failure {
	return &remote.Failure{Step: remote.StepAWS, Cause: cause, Fix: fix}
}

// explainPod says why the pod has no AWS credential of its own.
func (s *signer) explainPod(err error) *remote.Failure {
	var file *fs.PathError
	var answer smithy.APIError
	role, tokenFile := os.Getenv("AWS_ROLE_ARN"), os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")
	if tokenFile != "" {
		// The SDK keeps only the text of this error.
		_, errFile := os.ReadFile(tokenFile)
		err = errors.Join(err, errFile)
	}
	switch {
	case errors.As(err, &file):
		return awsFailure(fmt.Sprintf("the pod's AWS token %s cannot be read: %v", file.Path, file.Err), fixPodRole)
	case tokenFile == "" && os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
		return awsFailure("EKS Pod Identity gives the pod no AWS credential", "check the Pod Identity agent on the node, and the association of the agents' ServiceAccounts")
	case tokenFile == "":
		return awsFailure("the pod has no web identity token, and no other AWS credential", fixPodRole)
	case errors.As(err, &answer) && answer.ErrorFault() != smithy.FaultServer:
		return awsFailure(fmt.Sprintf("STS refuses the pod's web identity for role %s (%s)", role, answer.ErrorCode()),
			"create that role, and have it trust this cluster's OIDC provider for the agents' ServiceAccounts")
	}
	return s.unanswered(err)
}

// explainHub says why the hub's role cannot be assumed with a credential from source.
func (s *signer) explainHub(err error, source string) *remote.Failure {
	var answer smithy.APIError
	if !errors.As(err, &answer) || answer.ErrorFault() == smithy.FaultServer {
		return s.unanswered(err)
	}
	cause := fmt.Sprintf("STS refuses role %s (%s)", s.login.Role, answer.ErrorCode())
	if answer.ErrorCode() != "AccessDenied" {
		return awsFailure(cause, "check the pod's AWS credential, the node's clock, and that STS is enabled in region "+s.login.Region)
	}
	if source == ec2rolecreds.ProviderName {
		// The SDK's chain ends at the node's role, which is seldom what was meant.
		return awsFailure("the pod has no web identity token, and with the node's role "+cause, fixPodRole)
	}
	// This is how a hub that has denied or deleted the cluster refuses its credential.
	return &remote.Failure{Step: remote.StepAuthentication, Cause: cause,
		Fix: "check that the hub accepts the cluster, and that the pod's role has the four cluster tags and sts:AssumeRole on this role; " +
			"with EKS Pod Identity, the pod's role and this role's trust policy must also allow sts:TagSession"}
}

func (s *signer) unanswered(err error) *remote.Failure {
	cause := "it answers with an error"
	if unsent := new(smithyhttp.RequestSendError); errors.As(err, &unsent) || errors.Is(err, context.DeadlineExceeded) {
		cause = remote.NetworkCause(err)
	}
	return awsFailure(fmt.Sprintf("cannot use STS at %s: %s", s.endpoint.Host, cause), "let the agents' pods reach it, directly or through the Klusterlet's https-proxy")
}
