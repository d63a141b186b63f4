package hosted

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
)

func TestDue(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	secret := func(uid, expiration, life string) *corev1.Secret {
		s := &corev1.Secret{Data: map[string][]byte{names.KeyToken: []byte("t"), keyUID: []byte(uid), keyExpiration: []byte(expiration)}}
		s.Annotations = map[string]string{lifeAnnotation: life}
		return s
	}
	in := func(d time.Duration) string { return now.Add(d).Format(time.RFC3339) }
	for name, tc := range map[string]struct {
		secret *corev1.Secret
		want   time.Time
	}{
		"none":                            {nil, time.Time{}},
		"no token":                        {&corev1.Secret{Data: map[string][]byte{keyUID: []byte("a")}}, time.Time{}},
		"an account that was made again":  {secret("b", in(tokenLife), ""), time.Time{}},
		"an expiration that is no time":   {secret("a", "soon", ""), time.Time{}},
		"the reference implementation's":  {secret("a", in(2000*time.Hour), ""), now.Add(272 * time.Hour)},
		"cut to a day by the API server":  {secret("a", in(20*time.Hour), "25h"), now.Add(15 * time.Hour)},
		"a legacy token with no end date": {secret("a", "", ""), now.Add(tokenLife)},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Due(tc.secret, Account{UID: "a"}, now); !got.Equal(tc.want) {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestAgentKubeconfigWithoutCAStillVerifies(t *testing.T) {
	data, err := agentKubeconfig(&remote.Kubeconfig{Server: "https://managed.test", Token: "the administrator's"})
	if err != nil {
		t.Fatal(err)
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		t.Fatal(err)
	}
	if config.Clusters["cluster"].InsecureSkipTLSVerify {
		t.Error("verification is off")
	}
	if user := config.AuthInfos["user"]; user.Token != "" || user.TokenFile != "/spoke/config/token" {
		t.Errorf("the user is %+v, want only the agent's token file", user)
	}
}
