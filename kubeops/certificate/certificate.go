// Package certificate finds the X.509 certificates in a text, and describes them
// for people. It never describes a private key. The package is pure.
package certificate

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/text"
)

// Begin is the first line of a certificate in PEM.
const Begin = "-----BEGIN CERTIFICATE-----"

// Block is one certificate in a text.
type Block struct {
	// Start and End are its place in the text, in bytes.
	Start, End int
	// DER is nil if its base64 is damaged or it has no end, and Parsed if DER cannot be read.
	DER    []byte
	Parsed *x509.Certificate
}

var blockPattern = regexp.MustCompile(Begin + `[^-]*(-----END CERTIFICATE-----)?`)

// Find returns the certificates in a text. They may be indented, as in a YAML file.
func Find(s string) (blocks []Block) {
	for _, at := range blockPattern.FindAllStringIndex(s, -1) {
		b := Block{Start: at[0], End: at[1]}
		var unindented strings.Builder
		for line := range strings.Lines(s[b.Start:b.End]) {
			unindented.WriteString(strings.TrimLeft(line, " \t"))
		}
		if decoded, _ := pem.Decode([]byte(unindented.String())); decoded != nil {
			b.DER = decoded.Bytes
			b.Parsed, _ = x509.ParseCertificate(b.DER)
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// Name says whom a certificate is for.
func Name(c *x509.Certificate) string {
	for _, name := range slices.Concat([]string{c.Subject.CommonName}, names(c), []string{c.Subject.String()}) {
		if name != "" {
			return text.Safe(name)
		}
	}
	return "no name"
}

// Date spells a certificate's start or end.
func Date(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func names(c *x509.Certificate) []string {
	all := slices.Concat(c.DNSNames, c.EmailAddresses)
	for _, ip := range c.IPAddresses {
		all = append(all, ip.String())
	}
	for _, uri := range c.URIs {
		all = append(all, uri.String())
	}
	return all
}

const heading = "(certificate)"

// Describe returns s with a description in place of each certificate, and what
// other returns in place of the text around them. Found is false if there is none.
//
// If other changes nothing, two different texts never get the same description.
func Describe(s string, other func(string) string) (described string, found bool) {
	if !strings.Contains(s, Begin) && !strings.Contains(s, heading) {
		return other(s), false
	}
	var out strings.Builder
	done := 0
	copyUntil := func(end int) {
		// A description that was pasted into a value must not pass for a certificate.
		out.WriteString(other(strings.ReplaceAll(s[done:end], heading, "(the words) "+heading)))
	}
	for _, b := range Find(s) {
		if b.Parsed == nil {
			continue
		}
		copyUntil(b.Start)
		line := s[strings.LastIndexByte(s[:b.Start], '\n')+1 : b.Start]
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		out.WriteString(strings.Join(describe(b, s[b.Start:b.End], indent), "\n"+indent))
		done, found = b.End, true
	}
	copyUntil(len(s))
	return out.String(), found
}

func describe(b Block, spelled, indent string) []string {
	c, lines := b.Parsed, []string{heading}
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-8s %s", label+":", text.Safe(value)))
		}
	}
	add("subject", c.Subject.String())
	add("names", strings.Join(names(c), ", "))
	// The line that always differs is in the middle, so that a diff's context shows all the others.
	add("sha256", fingerprint(b.DER))
	add("issuer", c.Issuer.String())
	add("valid", Date(c.NotBefore)+" to "+Date(c.NotAfter))
	usual := strings.TrimSuffix(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: b.DER})), "\n")
	if spelled != strings.ReplaceAll(usual, "\n", "\n"+indent) {
		add("layout", "unusual line breaks or spaces, "+fingerprint([]byte(spelled)))
	}
	return lines
}

// fingerprint is the start of what openssl x509 -fingerprint -sha256 prints.
func fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return strings.ReplaceAll(fmt.Sprintf("% X", sum[:10]), " ", ":") + "…"
}
