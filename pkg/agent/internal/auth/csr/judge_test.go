package csr

import (
	"crypto/x509"
	"testing"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
)

func TestJudge(t *testing.T) {
	issued, key, err := cert.GenerateSelfSignedCertKey("edge.test", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	foreign, _, err := cert.GenerateSelfSignedCertKey("other.test", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	retry := now.Add(retryAfter)
	for name, e := range map[string]struct {
		conditions  []certificatesv1.RequestConditionType
		certificate []byte
		later       time.Duration
		unissued    int
		want        outcome
	}{
		"pending for long": {later: 1000 * time.Hour, want: outcome{status: "Pending"}},
		"denied":           {conditions: []certificatesv1.RequestConditionType{"Denied"}, want: outcome{status: "Denied", retryAt: retry}},
		"not issued":       {conditions: []certificatesv1.RequestConditionType{"Approved"}, want: outcome{status: "Approved", retryAt: retry}},
		"failed":           {conditions: []certificatesv1.RequestConditionType{"Approved", "Failed"}, want: outcome{status: "Failed", retryAt: retry}},
		"issued":           {conditions: []certificatesv1.RequestConditionType{"Approved"}, certificate: issued, want: outcome{issued: true}},
		"for another key":  {conditions: []certificatesv1.RequestConditionType{"Approved"}, certificate: foreign, want: outcome{status: "Failed", retryAt: retry}},
		"not issued again": {
			conditions: []certificatesv1.RequestConditionType{"Approved"}, unissued: 1,
			want: outcome{status: "Approved", retryAt: now.Add(10 * time.Minute)},
		},
		"never issued": {
			conditions: []certificatesv1.RequestConditionType{"Approved"}, unissued: 1000,
			want: outcome{status: "Approved", retryAt: now.Add(320 * time.Minute)},
		},
		"expired since": {
			conditions: []certificatesv1.RequestConditionType{"Approved"}, certificate: issued, later: 10000 * time.Hour,
			want: outcome{status: "Failed", retryAt: retry},
		},
	} {
		request := &certificatesv1.CertificateSigningRequest{Status: certificatesv1.CertificateSigningRequestStatus{Certificate: e.certificate}}
		for _, kind := range e.conditions {
			request.Status.Conditions = append(request.Status.Conditions,
				certificatesv1.CertificateSigningRequestCondition{Type: kind, Status: "True", LastUpdateTime: metav1.NewTime(now)})
		}
		if got := judge(request, key, e.unissued, now.Add(e.later)); got != e.want {
			t.Errorf("%s: got %+v, want %+v", name, got, e.want)
		}
	}
}

func TestRenewalTime(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	leaf := &x509.Certificate{NotBefore: start, NotAfter: start.Add(100 * time.Hour)}
	distinct := map[time.Time]bool{}
	for i := range 200 {
		leaf.Raw = []byte{byte(i)}
		due := RenewalTime(leaf, start)
		if age := due.Sub(start); age < 75*time.Hour || age > 80*time.Hour {
			t.Fatalf("due after %s of 100 hours", age)
		}
		distinct[due] = true
	}
	if len(distinct) < 100 {
		t.Errorf("200 certificates have only %d renewal times", len(distinct))
	}
	if got := RenewalTime(leaf, start.Add(90*time.Hour)).Sub(start); got != 95*time.Hour {
		t.Errorf("a certificate that came with 10 hours left is due after %s, want 95h", got)
	}
}
