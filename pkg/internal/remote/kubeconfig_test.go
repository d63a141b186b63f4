package remote_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/pkg/internal/remote"
)

type keys = map[string][]byte

// kubeconfig writes a file whose cluster and user have the given lines.
func kubeconfig(server, cluster, user string) string {
	indent := strings.NewReplacer("\n", "\n    ")
	return fmt.Sprintf(`apiVersion: v1
kind: Config
clusters:
- name: hub
  cluster:
    server: %s
    %s
users:
- name: bootstrap
  user:
    %s
current-context: join
contexts:
- name: join
  context: {cluster: hub, user: bootstrap}
`, server, indent.Replace(cluster), indent.Replace(user))
}

func secret(text string) keys { return keys{"kubeconfig": []byte(text)} }

func with(data keys, key string, value []byte) keys {
	data[key] = value
	return data
}

func utf16(text string) []byte {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", "\r\n"))))
}

// direct ignores any proxy in the environment of the test.
func direct(aliases map[string]string) remote.DialOptions {
	return remote.DialOptions{Aliases: aliases, Proxy: func(*http.Request) (*url.URL, error) { return nil, nil }}
}

const otherContext = "- name: other\n  context: {cluster: gone, user: gone}\n"

func TestSavedKubeconfigsConnect(t *testing.T) {
	ca := issue(nil, "hub-ca", tomorrow())
	s := serveTLS(t, issue(ca, "hub", tomorrow()), reviewer(ca, ""))
	client := issue(ca, "client", tomorrow())
	caLine, tokenLine := "certificate-authority-data: "+b64(ca.certPEM), "token: "+token
	clean := kubeconfig(s.URL, caLine, tokenLine)
	certFiles := "client-certificate: tls.crt\nclient-key: tls.key"
	withCert := func(user string) keys {
		return with(with(secret(kubeconfig(s.URL, caLine, user)), "tls.crt", client.certPEM), "tls.key", client.keyPEM)
	}

	for name, tc := range map[string]struct {
		data   keys
		server string
	}{
		"clean":                 {data: secret(clean)},
		"CRLF":                  {data: secret(strings.ReplaceAll(clean, "\n", "\r\n"))},
		"BOM":                   {data: secret("\ufeff" + clean)},
		"UTF-16":                {data: keys{"kubeconfig": utf16(clean)}},
		"JSON":                  {data: keys{"kubeconfig": must(yaml.YAMLToJSON([]byte(clean)))}},
		"several contexts":      {data: secret(clean + otherContext)},
		"no current-context":    {data: secret(strings.Replace(clean, "current-context: join\n", "", 1))},
		"token with a newline":  {data: secret(kubeconfig(s.URL, caLine, "token: |\n  "+token))},
		"token in a key":        {data: with(secret(kubeconfig(s.URL, caLine, "tokenFile: /spoke/config/token")), "token", []byte(token+"\r\n"))},
		"CA in a key":           {data: with(secret(kubeconfig(s.URL, "certificate-authority: /etc/hub.pem", tokenLine)), "hub.pem", ca.certPEM)},
		"CA saved on Windows":   {data: with(secret(kubeconfig(s.URL, `certificate-authority: C:\hub\hub.pem`, tokenLine)), "hub.pem", utf16(string(ca.certPEM)))},
		"CA in ca.crt, unnamed": {data: with(secret(kubeconfig(s.URL, "", tokenLine)), "ca.crt", ca.certPEM)},
		"old and new CA": {data: secret(kubeconfig(s.URL,
			"certificate-authority-data: "+b64(slices.Concat(issue(nil, "old", tomorrow()).certPEM, ca.certPEM)), tokenLine))},
		"insecure":               {data: secret(kubeconfig(s.URL, "insecure-skip-tls-verify: true", tokenLine))},
		"inline certificate":     {data: secret(kubeconfig(s.URL, caLine, "client-certificate-data: "+b64(client.certPEM)+"\nclient-key-data: "+b64(client.keyPEM)))},
		"the agent's own secret": {data: withCert(certFiles)},
		"certificate, unnamed":   {data: withCert("")},
		"certificate, misnamed":  {data: withCert("client-certificate: /home/a.crt\nclient-key: /home/a.key")},
		"trailing slash":         {secret(kubeconfig(s.URL+"/", caLine, tokenLine)), s.URL + "/"},
		"no scheme":              {secret(kubeconfig("127.0.0.1:"+s.port(), caLine, tokenLine)), "127.0.0.1:" + s.port()},
		"alias, in capitals":     {secret(kubeconfig("https://HUB.invalid:"+s.port(), caLine, tokenLine)), "https://HUB.invalid:" + s.port()},
		"tls-server-name": {secret(kubeconfig("https://lb.invalid:"+s.port(), caLine+"\ntls-server-name: hub.invalid", tokenLine)),
			"https://lb.invalid:" + s.port()},
		"proxy with credentials": {secret(kubeconfig("https://hub.invalid", caLine+"\nproxy-url: "+serveProxy(t, s), tokenLine)), "https://hub.invalid"},
	} {
		t.Run(name, func(t *testing.T) {
			k, err := remote.Load(tc.data)
			if err != nil {
				t.Fatal(err)
			}
			if tc.server == "" {
				tc.server = s.URL
			}
			if k.Server != tc.server || k.ClusterName != "hub" {
				t.Errorf("got cluster %q at %q, want hub at %q", k.ClusterName, k.Server, tc.server)
			}
			aliases := map[string]string{"hub.invalid": "127.0.0.1", "lb.invalid": "127.0.0.1"}
			if f := remote.Check(t.Context(), k, direct(aliases), remote.BootstrapAccess()); f != nil {
				t.Error(f)
			}
			if printed := fmt.Sprintf("%v %+v", k, *k); strings.Contains(printed, "s3cr3t") {
				t.Errorf("printing shows a credential: %s", printed)
			}
		})
	}
}

func TestIPv6(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skipf("this machine has no IPv6 loopback: %v", err)
	}
	ca := issue(nil, "hub-ca", tomorrow())
	s := serveTLS(t, issue(ca, "hub", tomorrow()), reviewer(ca, ""), func(s *httptest.Server) {
		_ = s.Listener.Close()
		s.Listener = listener
	})
	for _, server := range []string{s.URL, "https://hub.invalid:" + s.port()} {
		k := must(remote.Load(secret(kubeconfig(server, "certificate-authority-data: "+b64(ca.certPEM), "token: "+token))))
		if f := remote.Check(t.Context(), k, direct(map[string]string{"hub.invalid": "::1"}), remote.BootstrapAccess()); f != nil {
			t.Error(f)
		}
	}
}

func TestUnusableKubeconfigsNameTheCause(t *testing.T) {
	const server, tokenLine = "https://hub.invalid", "token: " + token
	ca := issue(nil, "hub-ca", tomorrow())
	clean := kubeconfig(server, "", tokenLine)
	file := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(file, ca.certPEM, 0o600); err != nil {
		t.Fatal(err)
	}
	cluster := func(lines string) keys { return secret(kubeconfig(server, lines, tokenLine)) }
	user := func(lines string) keys { return secret(kubeconfig(server, "", lines)) }
	at := func(server string) keys { return secret(kubeconfig(server, "", tokenLine)) }

	for _, tc := range []struct {
		want string
		data keys
	}{
		{"the kubeconfig is base64-encoded once too often", secret(b64([]byte(clean)) + "\n")},
		{"the kubeconfig is base64-encoded once too often", secret(b64(utf16(clean)))},
		{"the kubeconfig is empty", secret(" \n")},
		{`no key "kubeconfig": it has only "hub.yaml"`, keys{"hub.yaml": []byte(clean)}},
		{"it has no keys", nil},
		{"use --set-file", secret("./hub.kubeconfig")},
		{"a plain value", secret(token)},
		{"not UTF-8 or UTF-16", secret("\x1f\x8b\x08\x00")},
		{"has no clusters", secret("kind: Secret\n")},
		{"not valid YAML or JSON, near line 11", user("token: @" + token)},
		{"not valid YAML or JSON", user("token: *" + token)},
		{"indented with tabs", secret(strings.ReplaceAll(clean, "\n    ", "\n\t"))},
		{"a no-break space", secret(strings.Replace(clean, ": ", ":\u00a0", 1))},
		{"a Markdown fence", secret("```yaml\n" + clean + "```\n")},
		{"token has the wrong type", user("token: [" + token + "]")},
		{`2 contexts ("join", "other") and no current-context`, secret(strings.Replace(clean, "current-context: join\n", "", 1) + otherContext)},
		{`selects the context "typo", but has only "join"`, secret(strings.Replace(clean, "current-context: join", "current-context: typo", 1))},
		{`selects the user "typo"`, secret(strings.Replace(clean, "user: bootstrap", "user: typo", 1))},
		{`two contexts named "join"`, secret(clean + "- name: join\n")},
		{"has no server", at("")},
		{"is not https", at("http://hub.invalid")},
		{"is not a URL", at("https://fd00::1:6443")},
		{"is not a URL", at(`"https://hub.invalid\n"`)},
		{"has a user name", at("https://admin:" + token + "@hub.invalid")},
		{"has a user name", at("https://admin:123/" + token + "@hub.invalid")},
		{"proxy-url is not a URL", cluster("proxy-url: http://edge:" + proxyPassword + "%@proxy.invalid")},
		{"proxy-url is not a URL", cluster("proxy-url: http://edge:123/" + proxyPassword + "@proxy.invalid")},
		{"proxy-url is not http, https or socks5", cluster("proxy-url: ftp://edge:" + proxyPassword + "@proxy.invalid")},
		{"certificate-authority-data is not base64", cluster("certificate-authority-data: not-base64")},
		{"certificate-authority-data was left out", cluster("certificate-authority-data: DATA+OMITTED")},
		{"certificate-authority is base64-encoded once too often", cluster("certificate-authority-data: " + b64([]byte(b64(ca.certPEM))))},
		{"certificate-authority holds no valid certificate", cluster("certificate-authority-data: " + b64(ca.keyPEM))},
		{"both a certificate-authority and insecure", cluster("insecure-skip-tls-verify: true\ncertificate-authority-data: " + b64(ca.certPEM))},
		{`certificate-authority names a file, but the secret has no key "private"`, cluster("certificate-authority: " + file)},
		{`tokenFile names a file, but the secret has no key "private"`, user("tokenFile: " + file)},
		{"the token was left out", user("token: REDACTED")},
		{"the token has a space", user("token: Bearer " + token)},
		{"no client-key", user("client-certificate-data: " + b64(ca.certPEM))},
		{"not a certificate and its key", user("client-certificate-data: " + b64(ca.certPEM) + "\nclient-key-data: " + b64(issue(nil, "x", tomorrow()).keyPEM))},
		{`exec plugin "aws"`, user("exec: {command: aws, args: [" + token + "]}")},
		{`auth-provider "oidc"`, user("auth-provider: {name: oidc, config: {id-token: " + token + "}}")},
		{`impersonates "viewer"`, user(tokenLine + "\nas: viewer")},
		{"username and password", user("username: admin\npassword: " + token)},
	} {
		t.Run(tc.want, func(t *testing.T) {
			_, err := remote.Load(tc.data)
			if err == nil {
				t.Fatal("it loaded")
			}
			f := remote.Classify(nil, err)
			if f.Step != remote.StepKubeconfig || f.Fix == "" || !strings.Contains(f.Error(), tc.want) || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got step %s: %v", f.Step, f)
			}
			if strings.Contains(err.Error()+f.Error(), "s3cr3t") {
				t.Errorf("the error shows a credential: %v", err)
			}
			if got, want := errors.Is(err, remote.ErrExecPlugin), strings.HasPrefix(tc.want, "exec"); got != want {
				t.Errorf("errors.Is(ErrExecPlugin) = %v", got)
			}
		})
	}
}

func TestLoadFileResolvesBesideTheFile(t *testing.T) {
	ca := issue(nil, "hub-ca", tomorrow())
	dir, crlf := t.TempDir(), strings.ReplaceAll(string(ca.certPEM), "\n", "\r\n")
	for name, data := range with(with(secret(kubeconfig("https://hub.invalid", "certificate-authority: ca.pem", "tokenFile: "+filepath.Join(dir, "token"))),
		"ca.pem", []byte(crlf)), "token", []byte(token+"\n")) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	k, err := remote.LoadFile(filepath.Join(dir, "kubeconfig"))
	if err != nil || k.Token != token || k.CAFile != "ca.pem" || string(k.CAData) != crlf {
		t.Errorf("got %v, %v", k, err)
	}
	if _, err := remote.LoadFile(filepath.Join(dir, "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

// FuzzLoad checks that whatever loads can make a client, and that whatever does not says why in one line.
func FuzzLoad(f *testing.F) {
	ca := issue(nil, "hub-ca", tomorrow())
	clean := kubeconfig("https://[::1]:6443/", "certificate-authority: ca.crt\nproxy-url: http://a:b@proxy.invalid", "token: "+token)
	f.Add([]byte(clean), ca.certPEM)
	f.Add(utf16(clean), []byte(b64(ca.certPEM)))
	f.Add(must(yaml.YAMLToJSON([]byte(clean))), ca.certPEM)
	f.Add([]byte(b64([]byte(clean))), []byte{})
	f.Add([]byte(kubeconfig("hub.invalid", "", "tokenFile: ca.crt\nexec: {command: aws}")), []byte(token))
	f.Fuzz(func(t *testing.T, config, sibling []byte) {
		k, err := remote.Load(keys{"kubeconfig": config, "ca.crt": sibling})
		if err != nil {
			if f := remote.Classify(nil, err); f.Step != remote.StepKubeconfig || f.Cause == "" || f.Fix == "" || strings.ContainsAny(err.Error(), "\n\r\x1b") {
				t.Fatalf("step %s: %q", f.Step, err)
			}
			return
		}
		cfg, err := k.RESTConfig(remote.DialOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if cfg.ExecProvider != nil || cfg.AuthProvider != nil || cfg.CAFile+cfg.CertFile+cfg.KeyFile+cfg.BearerTokenFile != "" || !strings.HasPrefix(cfg.Host, "https://") {
			t.Fatalf("unsafe configuration: %v", cfg)
		}
	})
}
