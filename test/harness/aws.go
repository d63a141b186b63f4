package harness

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// HubARN is what AWS takes its hub for.
const HubARN = "arn:aws:eks:us-west-2:111111111111:cluster/" + eksName

const eksName = "the-hub"

// AWS stands in, on loopback, for STS, for EKS's check of tokens, and for the roles that a hub makes in IAM.
type AWS struct {
	hub    *Hub
	server *httptest.Server

	mu sync.Mutex
	// keys has those that were issued, by ID. refusals and calls are by role.
	keys     map[string]awsKeys
	refusals map[string]string
	calls    map[string]int
}

type awsKeys struct{ secret, session, role string }

// startAWS returns the API server's arguments.
func (h *Hub) startAWS() ([]string, error) {
	a := &AWS{hub: h, keys: map[string]awsKeys{}, refusals: map[string]string{}, calls: map[string]int{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{$}", a.assumeRole)
	routes.HandleFunc("POST /authenticate", a.reviewToken)
	h.AWS, a.server = a, httptest.NewServer(routes)
	file, err := os.CreateTemp("", "eks-webhook-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	h.webhookFile = file.Name()
	_, err = fmt.Fprintf(file, "{kind: Config, current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}", a.server.URL+"/authenticate")
	return []string{"--authentication-token-webhook-config-file=" + file.Name(), "--authentication-token-webhook-version=v1", "--authentication-token-webhook-cache-ttl=0s"}, err
}

// Refuse makes STS answer for a role with an error code, until that is set to "".
func (a *AWS) Refuse(role, code string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refusals[role] = code
}

// Revoke ends the keys that were issued for a role.
func (a *AWS) Revoke(role string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for id, keys := range a.keys {
		if keys.role == role {
			delete(a.keys, id)
		}
	}
}

// Calls counts how often STS was asked for a role.
func (a *AWS) Calls(role string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.calls[role]
}

// AWSSecretPrefix starts every secret key, session token and web identity token.
const AWSSecretPrefix = "aws-secret-"

func (a *AWS) assumeRole(w http.ResponseWriter, r *http.Request) {
	action, role := r.FormValue("Action"), r.FormValue("RoleArn")
	exists := a.clusterOf(r, role) != ""
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls[role]++
	var caller awsKeys
	if signed := regexp.MustCompile(`Credential=(\w+)/`).FindStringSubmatch(r.Header.Get("Authorization")); signed != nil {
		caller = a.keys[signed[1]]
	}
	code := a.refusals[role]
	switch {
	case code != "":
	case action == "AssumeRoleWithWebIdentity" && r.FormValue("WebIdentityToken") != AWSSecretPrefix+role:
		code = "InvalidIdentityToken"
	case action == "AssumeRole" && (!exists || suffixOf(caller.role) != suffixOf(role) || caller.session != r.Header.Get("X-Amz-Security-Token")):
		code = "AccessDenied"
	}
	if code != "" {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", code, AWSSecretPrefix)
		return
	}
	id, keys := "ASIA"+rand.Text(), awsKeys{AWSSecretPrefix + rand.Text(), AWSSecretPrefix + rand.Text() + "/+=", role}
	a.keys[id] = keys
	fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken>"+
		"<Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>", action, id, keys.secret, keys.session, time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
}

func suffixOf(role string) string { return role[strings.LastIndex(role, "-")+1:] }

// clusterOf returns the accepted cluster for which the hub has that role, or "".
func (a *AWS) clusterOf(r *http.Request, role string) string {
	var clusters clusterv1.ManagedClusterList
	_ = a.hub.Client.List(r.Context(), &clusters) // A hub that is down has no cluster to offer.
	for _, c := range clusters.Items {
		if role == "arn:aws:iam::111111111111:role/ocm-hub-"+c.Annotations["agent.open-cluster-management.io/managed-cluster-iam-role-suffix"] &&
			meta.IsStatusConditionTrue(c.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) {
			return c.Name
		}
	}
	return ""
}
