package render

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/operatorapi"
)

const (
	// roleAnnotation on a ServiceAccount makes EKS give its new pods that role.
	roleAnnotation = "eks.amazonaws.com/role-arn"
	// credentialSourceAnnotation marks the pods that use Pod Identity, so that a change of source replaces them.
	credentialSourceAnnotation = "open-cluster-management.io/aws-credential-source"
)

// awsCredentialAddresses are the node's Pod Identity agent and instance metadata service, by IPv4 and IPv6.
// They are asked in plain HTTP, so a proxy would see the pod's token and the credentials.
var awsCredentialAddresses = []string{"169.254.170.23", "fd00:ec2::23", "169.254.169.254", "fd00:ec2::254"}

// awsIdentity is the IAM role that a hub expects of an awsirsa cluster.
type awsIdentity struct {
	roleSuffix, roleARN string
	// podIdentity is true if a Pod Identity association gives the pods the role, in place of roleAnnotation.
	podIdentity bool
}

func (v *validator) readAWS(path *field.Path, irsa *operatorv1.AwsIrsa, credentialSource string) *awsIdentity {
	if irsa == nil {
		v.required(path, "authType awsirsa needs hubClusterArn and managedClusterArn")
		return nil
	}
	parse := func(name, arn string) eks.Cluster {
		cluster, err := eks.ParseCluster(arn)
		if err != nil {
			v.invalid(path.Child(name), arn, err.Error())
		}
		return cluster
	}
	hub, managed := parse("hubClusterArn", irsa.HubClusterArn), parse("managedClusterArn", irsa.ManagedClusterArn)
	v.oneOf(path.Child("credentialSource"), credentialSource, operatorapi.CredentialSourceIRSA, operatorapi.CredentialSourcePodIdentity)
	suffix := eks.RoleSuffix(hub, managed)
	return &awsIdentity{roleSuffix: suffix, roleARN: managed.PodRole(suffix), podIdentity: credentialSource == operatorapi.CredentialSourcePodIdentity}
}

// podAnnotations change with the role and its source, because EKS gives a pod its credentials when it is created.
func (a *awsIdentity) podAnnotations() map[string]string {
	annotations := map[string]string{names.Prefix + "role-arn": a.roleARN}
	if a.podIdentity {
		annotations[credentialSourceAnnotation] = operatorapi.CredentialSourcePodIdentity
	}
	return annotations
}

// ObsoleteAnnotations returns the keys that the agents' ServiceAccounts must not have, whichever operator set them.
func (c *Config) ObsoleteAnnotations() []string {
	if c.aws != nil && c.aws.podIdentity {
		return []string{roleAnnotation}
	}
	return nil
}
