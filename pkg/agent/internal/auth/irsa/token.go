package irsa

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"example.com/klusterlet/pkg/internal/eks"
)

// eksTokenLife is how long EKS takes a token, if its keys last.
const eksTokenLife = 15 * time.Minute

// signer makes the tokens of one Login.
type signer struct {
	login    eks.Login
	endpoint url.URL
	// pod is the SDK's credential chain, and hub the role that is assumed with it.
	pod aws.CredentialsProvider
	hub *aws.CredentialsCache
}

func newSigner(ctx context.Context, login eks.Login) (*signer, error) {
	// Whoever asked for the token tries again, and says why meanwhile.
	settings, err := config.LoadDefaultConfig(ctx, config.WithRegion(login.Region), config.WithRetryMaxAttempts(2))
	if err != nil {
		return nil, awsFailure("the pod's AWS settings cannot be used: "+err.Error(), fixPodRole)
	}
	client := sts.NewFromConfig(settings)
	options := client.Options()
	endpoint, err := options.EndpointResolverV2.ResolveEndpoint(ctx, sts.EndpointParameters{
		Region: &login.Region, Endpoint: options.BaseEndpoint, UseFIPS: new(options.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
	})
	if err != nil {
		return nil, awsFailure(fmt.Sprintf("region %s has no STS endpoint: %v", login.Region, err), "correct the region in hubClusterArn")
	}
	role := stscreds.NewAssumeRoleProvider(client, login.Role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = "EKSGetTokenAuth", time.Hour
	})
	return &signer{
		login: login, endpoint: endpoint.URI, pod: settings.Credentials,
		hub: aws.NewCredentialsCache(role, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = eksTokenLife }),
	}, nil
}

// token fails with a *remote.Failure.
func (s *signer) token(ctx context.Context, now time.Time) (string, error) {
	keys, err := s.hub.Retrieve(ctx)
	if err == nil {
		return sign(ctx, s.endpoint, s.login, keys, now)
	}
	// The SDK's error does not say which of the two steps failed.
	own, errPod := s.pod.Retrieve(ctx)
	if errPod != nil {
		return "", s.explainPod(errPod)
	}
	return "", s.explainHub(err, own.Source)
}

// sign returns a request to STS, presigned, by whose answer EKS learns the role.
func sign(ctx context.Context, endpoint url.URL, login eks.Login, keys aws.Credentials, now time.Time) (string, error) {
	endpoint.Path, endpoint.RawQuery = "/", "Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60"
	request := &http.Request{Method: http.MethodGet, URL: &endpoint, Header: http.Header{"X-K8s-Aws-Id": {login.Cluster}}}
	signed, _, err := v4.NewSigner().PresignHTTP(ctx, keys, request, fmt.Sprintf("%x", sha256.Sum256(nil)), "sts", login.Region, now)
	return "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(signed)), err
}
