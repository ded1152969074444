package content

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/kamend/kamend/kubeops/certificate"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
)

// clockSkew lets a certificate pass that was issued just now, by another clock.
const clockSkew = 5 * time.Minute

// checkDates warns of certificates that the change brings in, and that are not valid now.
func checkDates(v value) []finding.Finding {
	old := map[string]bool{}
	for _, b := range certificate.Find(v.before) {
		old[string(b.DER)] = true
	}
	var invalid []certificate.Block
	onlyAuthorities, anyValid := true, false
	for _, b := range certificate.Find(v.after) {
		if b.Parsed == nil {
			continue
		}
		valid := !v.now.After(b.Parsed.NotAfter) && !v.now.Add(clockSkew).Before(b.Parsed.NotBefore)
		onlyAuthorities, anyValid = onlyAuthorities && b.Parsed.IsCA, anyValid || valid
		if !valid && !old[string(b.DER)] {
			invalid = append(invalid, b)
		}
	}
	if invalid == nil {
		return nil
	}
	c := invalid[0].Parsed
	what, wayOut := "expired on "+certificate.Date(c.NotAfter), "Put in a current one."
	if v.now.Before(c.NotBefore) {
		what, wayOut = "is not valid until "+certificate.Date(c.NotBefore), "Push it after that, or put in a current one."
	}
	if len(invalid) > 1 {
		what += fmt.Sprintf(", and %d more in this value are not valid now", len(invalid)-1)
	}
	f := warning(v.key, 0, "")
	if onlyAuthorities && anyValid {
		f.Severity, wayOut = finding.Note, "The rest of the bundle still works."
	}
	f.Message = fmt.Sprintf("The certificate for %s %s. %s", certificate.Name(c), what, wayOut)
	return []finding.Finding{f}
}

// checkDamage warns of a certificate in a PEM file that was cut short or garbled.
func checkDamage(v value) []finding.Finding {
	if !strings.HasPrefix(strings.TrimSpace(v.after), "-----BEGIN ") {
		return nil
	}
	for _, b := range certificate.Find(v.after) {
		if !isWhole(b.DER) && !placeholder.MatchString(v.after[b.Start:b.End]) && !hasBlock(v.before, v.after[b.Start:b.End]) {
			return []finding.Finding{warning(v.key, 0, fmt.Sprintf(
				"The certificate at line %d of %s is cut short or garbled. Paste it again, from its BEGIN line to its END line.", lineAt(v.after, b.Start), v.key))}
		}
	}
	return nil
}

func hasBlock(s, block string) bool {
	return slices.ContainsFunc(certificate.Find(s), func(b certificate.Block) bool { return s[b.Start:b.End] == block })
}

// isWhole asks less than Go's parser, which refuses some certificates that others take.
func isWhole(der []byte) bool {
	var parts struct{ Signed, Algorithm, Signature asn1.RawValue }
	_, err := asn1.Unmarshal(der, &parts)
	return err == nil
}

// checkKeyPairs checks each NAME.crt against its NAME.key, and that a TLS Secret holds PEM.
func checkKeyPairs(c Change) (findings []finding.Finding) {
	before, after := valuesOf(c.Live), valuesOf(c.Desired)
	if secret.Is(c.Desired) && object.String(c.Desired, "type") == "kubernetes.io/tls" {
		findings = slices.Concat(notPEM("tls.crt", "CERTIFICATE", before, after), notPEM("tls.key", "PRIVATE KEY", before, after))
	}
	for _, crt := range slices.Sorted(maps.Keys(after)) {
		name, isCertificate := strings.CutSuffix(crt, ".crt")
		key := name + ".key"
		if !isCertificate || before[crt] == after[crt] && before[key] == after[key] {
			continue
		}
		was, now := readPair(before[crt], before[key]), readPair(after[crt], after[key])
		if now.chain == nil || now.public == nil || now.fits(now.chain[0]) || now.sameAs(was) {
			continue
		}
		changed := crt
		if before[crt] == after[crt] {
			changed = key
		}
		switch {
		case !slices.ContainsFunc(now.chain, now.fits):
			findings = append(findings, warning(changed, 0, fmt.Sprintf(
				"The certificate for %s in %s does not fit the key in %s. Put in both of one pair.", certificate.Name(now.chain[0]), crt, key)))
		case name == "tls":
			findings = append(findings, warning(changed, 0, "The certificate that fits tls.key is not the first in tls.crt. Put it before its issuers."))
		}
	}
	return findings
}

// notPEM warns if a key no longer holds a PEM block of some type. A new empty one
// is a place for a controller to fill.
func notPEM(key, blockType string, before, after map[string]string) []finding.Finding {
	was, now := before[key], after[key]
	_, present := after[key]
	isPEM := func(s string) bool { return holdsPEM(s, blockType) }
	// A damaged certificate has its own warning.
	isDamaged := checkDamage(value{after: now}) != nil && blockType == "CERTIFICATE"
	if !present || was == now || isPEM(now) || was != "" && !isPEM(was) || isDamaged {
		return nil
	}
	wayOut := "Paste it from its BEGIN line to its END line, with its line breaks and no indentation."
	if decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(now)); isPEM(string(decoded)) {
		wayOut = "It is in base64 once too often: decode it."
	}
	return []finding.Finding{warning(key, 0, text.Sentence(fmt.Sprintf("there is no %s in PEM form in %s. %s", strings.ToLower(blockType), key, wayOut)))}
}

func holdsPEM(s, blockType string) bool {
	for block, rest := pem.Decode([]byte(s)); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, blockType) {
			return true
		}
	}
	return false
}

// pair is what can be read of a chain of certificates and a private key.
type pair struct {
	chain []*x509.Certificate
	// public is the key's public half, as a certificate spells it.
	public []byte
}

func readPair(crt, key string) (p pair) {
	for _, b := range certificate.Find(crt) {
		if b.Parsed == nil {
			return pair{}
		}
		p.chain = append(p.chain, b.Parsed)
	}
	private, _ := keyutil.ParsePrivateKeyPEM([]byte(key))
	if signer, ok := private.(crypto.Signer); ok {
		p.public, _ = x509.MarshalPKIXPublicKey(signer.Public())
	}
	return p
}

// fits is also true if the certificate's kind of key is unknown.
func (p pair) fits(c *x509.Certificate) bool {
	public, err := x509.MarshalPKIXPublicKey(c.PublicKey)
	return err != nil || bytes.Equal(public, p.public)
}

func (p pair) sameAs(other pair) bool {
	return other.chain != nil && p.chain[0].Equal(other.chain[0]) && bytes.Equal(p.public, other.public)
}
