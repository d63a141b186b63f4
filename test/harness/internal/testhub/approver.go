package testhub

import (
	"context"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness/internal/grpcserver"
)

const (
	// AutoAccountPrefix starts the names of the bootstrap accounts that need no manual approval.
	AutoAccountPrefix = "auto-"

	subjectPrefix      = "system:open-cluster-management:"
	acceptedAnnotation = "open-cluster-management.io/automatically-accepted-on"
)

// approver approves first requests as a hub with auto-approval does, and add-ons' as their managers do.
type approver struct {
	client.Client
	// renewals is false where the stock controller approves those.
	renewals bool
}

func (a approver) reconcile(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	csr := &certificatesv1.CertificateSigningRequest{}
	if err := a.Get(ctx, key, csr); err != nil || decision(csr) != "" {
		return 0, client.IgnoreNotFound(err)
	}
	cluster := csr.Labels[clusterv1.ClusterNameLabelKey]
	user, wellFormed := agentUser(csr, cluster)
	// The gRPC server asks under its own account. The stock controller runs without its grpc driver, which would sign too.
	requester, relayed := csr.Annotations[grpcserver.RequesterAnnotation]
	if relayed {
		csr.Spec.Username, csr.Spec.Groups = requester, []string{requester[:max(0, strings.LastIndex(requester, ":"))]}
	}
	var approve bool
	var err error
	switch {
	case csr.Labels[addonv1beta1.AddonLabelKey] != "":
		approve = slices.Contains(csr.Spec.Groups, subjectPrefix+cluster)
	case !wellFormed:
	case strings.HasPrefix(csr.Spec.Username, "system:serviceaccount:"+Namespace+":"+AutoAccountPrefix):
		approve, err = true, a.acceptOnce(ctx, cluster)
	case (a.renewals || relayed) && csr.Spec.Username == user:
		approve, err = a.mayRenew(ctx, csr)
	}
	if err != nil || !approve {
		return 0, err
	}
	return 0, Decide(ctx, a, csr.Name, certificatesv1.CertificateApproved)
}

// agentUser returns the user that a request asks to be, and whether a stock hub takes it for the cluster's agent.
func agentUser(csr *certificatesv1.CertificateSigningRequest, cluster string) (string, bool) {
	request, err := parseRequest(csr)
	if err != nil || cluster == "" || !slices.Contains([]string{certificatesv1.KubeAPIServerClientSignerName, "open-cluster-management.io/grpc"}, csr.Spec.SignerName) {
		return "", false
	}
	groups := slices.DeleteFunc(request.Subject.Organization, func(group string) bool { return group == subjectPrefix+"managed-clusters" })
	agent, found := strings.CutPrefix(request.Subject.CommonName, subjectPrefix+cluster+":")
	return request.Subject.CommonName,
		slices.Equal(groups, []string{subjectPrefix + cluster}) && found && agent != "" && !strings.Contains(agent, ":")
}

// acceptOnce fails while the cluster is missing, so that the request is looked at again.
func (a approver) acceptOnce(ctx context.Context, name string) error {
	cluster := &clusterv1.ManagedCluster{}
	if err := a.Get(ctx, client.ObjectKey{Name: name}, cluster); err != nil || cluster.Annotations[acceptedAnnotation] != "" {
		return err
	}
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, acceptedAnnotation, time.Now().Format(time.RFC3339))
	cluster.Spec.HubAcceptsClient = true
	return a.Update(ctx, cluster)
}

func (a approver) mayRenew(ctx context.Context, csr *certificatesv1.CertificateSigningRequest) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: csr.Spec.Username, Groups: csr.Spec.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Group: registerGroup, Resource: "managedclusters", Subresource: "clientcertificates", Verb: "renew",
		},
	}}
	err := a.Create(ctx, review)
	return review.Status.Allowed, err
}

// Decide approves or denies the named request.
func Decide(ctx context.Context, c client.Client, name string, verdict certificatesv1.RequestConditionType) error {
	csr := &certificatesv1.CertificateSigningRequest{}
	if err := c.Get(ctx, client.ObjectKey{Name: name}, csr); err != nil || decision(csr) == verdict {
		return err
	}
	csr.Status.Conditions = append(csr.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
		Type: verdict, Status: corev1.ConditionTrue, Reason: "TestHub",
	})
	return c.SubResource("approval").Update(ctx, csr)
}

func decision(csr *certificatesv1.CertificateSigningRequest) certificatesv1.RequestConditionType {
	if len(csr.Status.Conditions) == 0 {
		return ""
	}
	return csr.Status.Conditions[len(csr.Status.Conditions)-1].Type
}
