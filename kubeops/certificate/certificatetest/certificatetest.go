// Package certificatetest makes certificates for tests.
package certificatetest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"testing"
	"time"
)

// New returns a self-signed certificate that is valid for a year from start, and its key, in PEM.
func New(t testing.TB, name string, start time.Time, isCA bool) (certificate, key string) {
	public, private, keyErr := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{"www." + name},
		NotBefore: start, NotAfter: start.AddDate(1, 0, 0), IsCA: isCA, BasicConstraintsValid: true,
	}
	der, signErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, encodeErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(keyErr, signErr, encodeErr); err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}
