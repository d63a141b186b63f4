package harness

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (a *AWS) reviewToken(w http.ResponseWriter, r *http.Request) {
	var review authenticationv1.TokenReview
	_ = json.NewDecoder(r.Body).Decode(&review) // No token is nobody.
	if role := a.signerOf(review.Spec.Token); role != "" {
		if cluster := a.clusterOf(r, role); cluster != "" {
			review.Status.Authenticated, review.Status.User = true, authenticationv1.UserInfo{Username: cluster, Groups: []string{"open-cluster-management:" + cluster}}
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

// signerOf works the signature out without the SDK, and never fetches the token's URL.
func (a *AWS) signerOf(token string) (role string) {
	text, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(token, "k8s-aws-v1."))
	request, err := url.Parse(string(text))
	if err != nil {
		return ""
	}
	query := request.Query()
	id, scope, _ := strings.Cut(query.Get("X-Amz-Credential"), "/")
	signature, date := query.Get("X-Amz-Signature"), query.Get("X-Amz-Date")
	query.Del("X-Amz-Signature")
	a.mu.Lock()
	keys := a.keys[id]
	a.mu.Unlock()

	canonical := fmt.Sprintf("GET\n/\n%s\nhost:%s\nx-k8s-aws-id:%s\n\nhost;x-k8s-aws-id\n%x", query.Encode(), request.Host, eksName, sha256.Sum256(nil))
	sum := []byte("AWS4" + keys.secret)
	for _, part := range append(strings.Split(scope, "/"), fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", date, scope, sha256.Sum256([]byte(canonical)))) {
		mac := hmac.New(sha256.New, sum)
		mac.Write([]byte(part))
		sum = mac.Sum(nil)
	}
	signed, _ := time.Parse("20060102T150405Z", date)
	if hex.EncodeToString(sum) != signature || query.Get("X-Amz-Security-Token") != keys.session || time.Since(signed).Abs() > 15*time.Minute {
		return ""
	}
	return keys.role
}

// awsEnvironment does what EKS's webhook does for a new pod. In no case can the SDK reach anything but loopback.
func (p *LocalPod) awsEnvironment(ctx context.Context) ([]string, error) {
	// Without a home of its own, a pod would use the settings and cached keys of whoever runs the tests.
	env := []string{"AWS_EC2_METADATA_DISABLED=true", "HOME=" + p.Path("/tmp")}
	aws := p.cluster.aws
	if aws == nil {
		return append(env, "AWS_ENDPOINT_URL_STS=http://127.0.0.1:1"), nil
	}
	env = append(env, "AWS_ENDPOINT_URL_STS="+aws.server.URL)
	account, err := p.cluster.Kube.CoreV1().ServiceAccounts(p.Namespace).Get(ctx, p.Spec.ServiceAccountName, metav1.GetOptions{})
	role := account.GetAnnotations()["eks.amazonaws.com/role-arn"]
	if err != nil || role == "" {
		return env, err
	}
	file := p.Path("/web-identity")
	return append(env, "AWS_ROLE_ARN="+role, "AWS_WEB_IDENTITY_TOKEN_FILE="+file), os.WriteFile(file, []byte(AWSSecretPrefix+role), 0o600)
}
