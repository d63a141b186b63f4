package irsa

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"example.com/klusterlet/pkg/internal/eks"
)

// The signature was made by aws-cli 2.36.47, from these invented keys.
func TestSignsAsAWSCLI(t *testing.T) {
	token, err := sign(t.Context(), url.URL{Scheme: "https", Host: "sts.us-west-2.amazonaws.com"}, eks.Login{Region: "us-west-2", Cluster: "hub-cluster1"},
		aws.Credentials{AccessKeyID: "ASIAHUBEXAMPLE", SecretAccessKey: "hub-secret", SessionToken: "a/b+c="}, time.Date(2026, 12, 26, 7, 0, 43, 0, time.UTC))
	encoded, isEKS := strings.CutPrefix(token, "k8s-aws-v1.")
	request, _ := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || !isEKS || !strings.Contains(string(request), "X-Amz-Signature=bfa3bd329247d5d48f4492d314219947fbe97884ec4a22b4dfffb9b4bf567d26") {
		t.Errorf("signed %s: %v", request, err)
	}
}

// Making a signer sends nothing.
func TestEachPartitionHasItsSTS(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	for region, domain := range map[string]string{
		"us-west-2": "amazonaws.com", "us-gov-west-1": "amazonaws.com", "cn-north-1": "amazonaws.com.cn", "eusc-de-east-1": "amazonaws.eu",
		"us-iso-east-1": "c2s.ic.gov", "us-isob-east-1": "sc2s.sgov.gov", "eu-isoe-west-1": "cloud.adc-e.uk", "us-isof-south-1": "csp.hci.ic.gov",
	} {
		s, err := newSigner(t.Context(), eks.Login{Region: region})
		if err != nil {
			t.Fatal(err)
		}
		if want := "sts." + region + "." + domain; s.endpoint.Host != want {
			t.Errorf("got %s, want %s", s.endpoint.Host, want)
		}
	}
}
