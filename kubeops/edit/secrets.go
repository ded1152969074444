package edit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// protectSecrets takes a buffer that has come to hold a Secret out of the state folder.
func (s *Session) protectSecrets() {
	draft := s.buffer.Draft
	if file, _ := s.buffer.Read(); !draft.Secret && bytes.Contains(bytes.ToLower(file), []byte("data")) && holdsSecret(file) {
		draft.Secret = true
		s.describe(draft)
	}
}

var (
	secretKind = regexp.MustCompile(`(?i)\bkind\W+secrets?\b|\btype\W+(Opaque|kubernetes\.io/)`)
	anyKind    = regexp.MustCompile(`\bkind"?\s*:`)
	anyData    = regexp.MustCompile(`\bdata"?\s*:`)
	stringData = regexp.MustCompile(`(?m)(^|[{,])\s*"?stringData"?\s*:`)
)

// holdsSecret also finds a Secret in text that does not parse, is misindented, or
// misspells or lacks its kind. In doubt it says yes, which only keeps a draft in memory.
func holdsSecret(text []byte) bool {
	docs, err := manifest.Parse("", text)
	if err != nil {
		lacksKind := !anyKind.Match(text) && anyData.Match(text)
		return lacksKind || secretKind.Match(text) || bytes.Contains(text, []byte("stringData"))
	}
	return stringData.Match(text) || slices.ContainsFunc(docs, func(doc *manifest.Document) bool {
		kind := strings.TrimSuffix(strings.ToLower(doc.Ref().Kind), "s")
		return kind == "secret" || kind == "" && doc.Has(object.Fields("data"))
	})
}
