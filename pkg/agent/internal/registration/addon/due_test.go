package addon

import (
	"encoding/base64"
	"testing"
	"time"
)

func TestTokenDue(t *testing.T) {
	token := "header." + base64.RawURLEncoding.EncodeToString([]byte(`{"iat":1000,"exp":2000,"kubernetes.io":{"serviceaccount":{"uid":"one"}}}`)) + ".signature"
	for name, e := range map[string]struct {
		token, message string
		want           time.Time
	}{
		"at a fifth of its life": {token, "ServiceAccount a/b (UID: one) is ready", time.Unix(1800, 0)},
		"of a former account":    {token, "ServiceAccount a/b (UID: two) is ready", time.Time{}},
		"missing":                {"", "(UID: one)", time.Time{}},
		"damaged":                {"a.!.c", "(UID: one)", time.Time{}},
	} {
		if due, _ := tokenDue(&secret{Data: map[string][]byte{"token": []byte(e.token)}}, accountUID(e.message)); !due.Equal(e.want) {
			t.Errorf("%s: due at %s, want %s", name, due, e.want)
		}
	}
}
