// A server that checks an attestation's chain, and pushes to Apple's hosts. A test writes root.go, with rootPEM.
// Run it only in a network namespace that has nothing but loopback.
package main

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

type fields struct{ Attestation, Token, Environment, Payload string }

var services = map[string]string{
	"sandbox":    "https://api.development.push.apple.com:443/3/device/",
	"production": "https://api.push.apple.com/3/device/",
}

func enrol(given fields) int {
	object, _ := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(given.Attestation))
	var chain []*x509.Certificate
	for at := bytes.Index(object, []byte("x5c")) + 4; len(chain) < 2; {
		end := at + 3 + int(object[at+1])<<8 + int(object[at+2])
		certificate, err := x509.ParseCertificate(object[at+3 : end])
		if err != nil {
			return 400
		}
		chain, at = append(chain, certificate), end
	}
	options := x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	options.Roots.AppendCertsFromPEM([]byte(rootPEM))
	options.Intermediates.AddCert(chain[1])
	if _, err := chain[0].Verify(options); err != nil {
		return 401
	}
	return 200
}

func publish(given fields) int {
	service, isKnown := services[given.Environment]
	if !isKnown {
		return 400
	}
	body, _ := json.Marshal(map[string]string{"payload": given.Payload})
	withoutProxy := http.Client{Transport: &http.Transport{ForceAttemptHTTP2: true}}
	if reply, err := withoutProxy.Post(service+given.Token, "application/json", bytes.NewReader(body)); err == nil {
		reply.Body.Close()
	}
	return 202
}

func main() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if route := map[string]func(fields) int{"/attest/register": enrol, "/publish": publish}[request.URL.Path]; route != nil {
			var given fields
			_ = json.NewDecoder(request.Body).Decode(&given)
			reply.WriteHeader(route(given))
		}
		fmt.Fprintf(reply, `{"challenge": "%d"}`, time.Now().UnixNano())
	})))
}
