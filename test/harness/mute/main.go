// Command mute stands in for an agent that answers its probes and does nothing else.
package main

import (
	"crypto/tls"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/util/cert"
)

func main() {
	address := ":8443"
	for _, arg := range os.Args {
		if value, found := strings.CutPrefix(arg, "--listen="); found {
			address = value
		}
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("mute", nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{
		Addr: address, ReadHeaderTimeout: time.Minute, TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}},
		Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}),
	}
	log.Fatal(server.ListenAndServeTLS("", ""))
}
