package irsa

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/klusterlet/pkg/internal/eks"
	"example.com/klusterlet/pkg/internal/remote"
)

// startAWS serves Pod Identity, and an STS that gives a role to the pod's keys. They last as long as life says.
func startAWS(t *testing.T, life time.Duration) (server *httptest.Server, assumed *atomic.Int32) {
	assumed = &atomic.Int32{}
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expiry := time.Now().Add(life).UTC().Format(time.RFC3339)
		switch authorization := r.Header.Get("Authorization"); {
		case r.URL.Path == "/identity" && authorization == "pod-token":
			fmt.Fprintf(w, `{"AccessKeyId":"POD","SecretAccessKey":"a","Token":"a","Expiration":%q}`, expiry)
		case strings.Contains(authorization, "Credential=POD/"):
			fmt.Fprintf(w, "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>HUB%d</AccessKeyId><SecretAccessKey>a</SecretAccessKey>"+
				"<SessionToken>a</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>", assumed.Add(1), expiry)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL_STS", server.URL)
	return server, assumed
}

var login = eks.Login{Region: "us-west-2", Cluster: "hub", Role: "arn:aws:iam::111111111111:role/ocm-hub-a"}

func useKeys(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "POD")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "a")
}

func TestPodIdentity(t *testing.T) {
	server, _ := startAWS(t, time.Hour)
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("pod-token"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL+"/identity")
	t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", file)
	if _, err := (&source{login: login}).get(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestKeysOutlastEachToken(t *testing.T) {
	for life, want := range map[time.Duration]int32{time.Hour: 1, 14 * time.Minute: 2} {
		_, assumed := startAWS(t, life)
		useKeys(t)
		s := &source{login: login}
		for range 2 {
			if _, err := s.get(t.Context()); err != nil || time.Until(s.until) >= eksTokenLife {
				t.Fatalf("the token is used until %s: %v", s.until, err)
			}
			s.until = time.Now()
		}
		if assumed.Load() != want {
			t.Errorf("keys that last %s were fetched %d times for two tokens, want %d", life, assumed.Load(), want)
		}
	}
}

func TestAnAbsentSTSIsNamed(t *testing.T) {
	server, _ := startAWS(t, time.Hour)
	useKeys(t)
	server.Close()
	_, err := (&source{login: login}).get(t.Context())
	if f, ok := errors.AsType[*remote.Failure](err); !ok || f.Step != remote.StepAWS || !strings.Contains(f.Cause, "cannot use STS at 127.0.0.1") {
		t.Errorf("got %v", err)
	}
}
