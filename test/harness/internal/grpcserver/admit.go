package grpcserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// call is a subscription or an event, in the words of RBAC.
type call struct {
	dataType, cluster, verb string
	status                  bool
	data                    []byte
}

// admit returns the caller's name. As in the stock server, a failed review has the status code of a denial.
func (s *server) admit(ctx context.Context, c call) (string, error) {
	user := s.authenticate(ctx)
	if user.Username == "" {
		return "", status.Error(codes.Unauthenticated, "could not verify peer certificate")
	}
	if err := s.authorize(ctx, c, user); err != nil {
		return "", status.Errorf(codes.PermissionDenied, "access denied: %v", err)
	}
	return user.Username, nil
}

func (s *server) authorize(ctx context.Context, c call, user authenticationv1.UserInfo) error {
	k, known := kinds[c.dataType]
	if !known || c.verb == "" {
		return fmt.Errorf("unsupported event type %s", c.dataType)
	}
	if err := cmp.Or(validateClusterName(c), validateIdentity(c, user.Username)); err != nil {
		return err
	}
	asked := &authorizationv1.ResourceAttributes{Verb: c.verb, Namespace: c.cluster, Group: k.resource.Group, Resource: k.resource.Resource}
	if c.status {
		asked.Subresource = "status"
	}
	switch c.dataType {
	case clusters:
		asked.Name = c.cluster
	case tokens:
		var request metav1.PartialObjectMetadata
		_ = json.Unmarshal(c.data, &request) // A subscription has no data.
		asked.Subresource, asked.Name = "token", request.Name
	}
	review, err := s.kube.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{User: user.Username, Groups: user.Groups, ResourceAttributes: asked},
	}, metav1.CreateOptions{})
	if err == nil && !review.Status.Allowed {
		return fmt.Errorf("the event %s is not allowed, (cluster=%s, sar=%v, reason=%v)", c.dataType, c.cluster, review.Spec, review.Status)
	}
	return err
}

func (s *server) authenticate(ctx context.Context) authenticationv1.UserInfo {
	for _, header := range metadata.ValueFromIncomingContext(ctx, "authorization") {
		review, err := s.kube.AuthenticationV1().TokenReviews().Create(ctx, &authenticationv1.TokenReview{
			Spec: authenticationv1.TokenReviewSpec{Token: strings.TrimPrefix(header, "Bearer ")},
		}, metav1.CreateOptions{})
		if err == nil && review.Status.Authenticated {
			return review.Status.User
		}
	}
	caller, _ := peer.FromContext(ctx)
	for _, chain := range caller.AuthInfo.(credentials.TLSInfo).State.VerifiedChains {
		return authenticationv1.UserInfo{Username: chain[0].Subject.CommonName, Groups: chain[0].Subject.Organization}
	}
	return authenticationv1.UserInfo{}
}
