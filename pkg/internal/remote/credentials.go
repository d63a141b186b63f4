package remote

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"example.com/klusterlet/pkg/internal/textfile"
)

const fixStaticCredential = "use a token or a client certificate"

// siblings is what lies beside a kubeconfig: the other keys of its secret, or files.
type siblings struct {
	read     func(ref string) ([]byte, error)
	standIns map[string][]byte
}

// pem returns the inline data of a field, else the file that it names, else nothing. The stand-in
// takes the place of a file that is not there.
func (s siblings) pem(field, inline, ref, standIn string) ([]byte, error) {
	var data []byte
	var err error
	switch {
	case inline == "DATA+OMITTED" || inline == "REDACTED":
		return nil, invalid(fixExport, "%s-data was left out when the kubeconfig was saved", field)
	case inline != "":
		if data, err = decodeBase64(inline); err != nil {
			return nil, invalid("encode the PEM file once, with: base64 -w0 FILE", "%s-data is not base64", field)
		}
	case ref != "":
		if data, err = s.read(ref); err != nil {
			data = s.standIns[standIn]
			if len(data) == 0 {
				return nil, missingFile(field, err)
			}
		}
	default:
		return nil, nil
	}
	// What parses stays byte for byte: the reference implementation compares CAs that way.
	if block, _ := pem.Decode(data); block != nil && !bytes.HasPrefix(data, []byte("\ufeff")) {
		return data, nil
	}
	text, err := textfile.Decode(data)
	if err == nil && bytes.Contains(text, []byte("-----BEGIN ")) {
		return text, nil
	}
	if inner, err := decodeBase64(string(text)); err == nil && bytes.Contains(inner, []byte("-----BEGIN ")) {
		return nil, invalid("decode it once, with: base64 -d", "%s is base64-encoded once too often", field)
	}
	return nil, invalid(fixExport, "%s is not PEM", field)
}

func (k *Kubeconfig) loadCA(c clusterEntry, s siblings) error {
	if c.CAData == "" {
		k.CAFile = c.CAFile
	}
	if c.CAFile == "" && !k.Insecure && len(s.standIns[keyCA]) > 0 {
		c.CAFile = keyCA
	}
	ca, err := s.pem("certificate-authority", c.CAData, c.CAFile, keyCA)
	switch {
	case err != nil || ca == nil:
		return err
	case k.Insecure:
		return invalid("remove insecure-skip-tls-verify", "the kubeconfig has both a certificate-authority and insecure-skip-tls-verify")
	case !x509.NewCertPool().AppendCertsFromPEM(ca):
		return invalid(fixExport, "certificate-authority holds no valid certificate")
	}
	k.CAData = ca
	return nil
}

func (k *Kubeconfig) loadCredential(u userEntry, s siblings) error {
	switch {
	case u.Exec != nil:
		return &loadError{is: ErrExecPlugin, fix: fixStaticCredential,
			cause: fmt.Sprintf("the kubeconfig gets its credential from the exec plugin %q, and %v", u.Exec.Command, ErrExecPlugin)}
	case u.AuthProvider != nil:
		return invalid(fixStaticCredential, "the kubeconfig uses the auth-provider %q, which is not supported", u.AuthProvider.Name)
	case u.Impersonate != "":
		// To ignore it would be to act with more rights than the author meant.
		return invalid("use that user's own credential", "the kubeconfig impersonates %q, which is not supported", u.Impersonate)
	}
	if err := k.loadToken(u, s); err != nil {
		return err
	}
	if err := k.loadCertificate(u, s); err != nil {
		return err
	}
	if u.Username != "" && k.Token == "" && k.CertData == nil {
		return invalid(fixStaticCredential, "the kubeconfig has a username and password, which Kubernetes does not accept")
	}
	return nil
}

func (k *Kubeconfig) loadToken(u userEntry, s siblings) error {
	k.Token = strings.TrimSpace(u.Token)
	if u.TokenFile != "" {
		// As in client-go, the file wins and the inline token is its fallback.
		data, err := s.read(u.TokenFile)
		if err == nil {
			data, err = textfile.Decode(data)
		}
		if token := strings.TrimSpace(string(data)); token != "" {
			k.Token = token
		} else if k.Token == "" && err != nil {
			return missingFile("tokenFile", err)
		} else if k.Token == "" {
			return invalid("put the token in it", "the file that tokenFile names is empty")
		}
	}
	switch {
	case k.Token == "REDACTED":
		return invalid(fixExport, "the token was left out when the kubeconfig was saved")
	case strings.ContainsFunc(k.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return invalid("paste the token alone, on one line", "the token has a space, a line break or a character that is not ASCII in it")
	}
	return nil
}

func (k *Kubeconfig) loadCertificate(u userEntry, s siblings) error {
	if k.Token == "" && u.CertFile == "" && len(s.standIns[keyCert]) > 0 {
		u.CertFile = keyCert
	}
	cert, err := s.pem("client-certificate", u.CertData, u.CertFile, keyCert)
	if err != nil {
		return err
	}
	if cert != nil && u.KeyFile == "" && len(s.standIns[keyKey]) > 0 {
		u.KeyFile = keyKey
	}
	key, err := s.pem("client-key", u.KeyData, u.KeyFile, keyKey)
	switch {
	case err != nil || cert == nil && key == nil:
		return err
	case key == nil:
		return invalid(fixExport, "the kubeconfig has a client-certificate but no client-key")
	case cert == nil:
		return invalid(fixExport, "the kubeconfig has a client-key but no client-certificate")
	}
	if _, err := tls.X509KeyPair(cert, key); err != nil {
		return invalid(fixExport, "client-certificate and client-key are not a certificate and its key")
	}
	k.CertData, k.KeyData = cert, key
	return nil
}
