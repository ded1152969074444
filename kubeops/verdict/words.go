package verdict

import (
	"regexp"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
)

var (
	// The server repeats the whole object in an error about decoding it.
	echoedObject = regexp.MustCompile(`(?s)Invalid value: "(\{|map\[).*[}\]]": `)
	echoedShape  = regexp.MustCompile(`(?s), got .*`)
	echoedValue  = regexp.MustCompile(`(?s)^(Invalid|Unsupported) value: ("(\\.|[^"\\])*"|\S*[{\[].*[}\]](\(nil\))?|[^:\s]*): `)
	// A line that ends in a colon says nothing without the next.
	listOpening = regexp.MustCompile(`(?:: errors)?:[ \t]*\n\s*(?:[-*] )?`)
	causeType   = regexp.MustCompile(`^(Forbidden|Invalid value): `)
)

// Quote makes the server's words fit to show: without the object that they may
// echo, and without a Secret's values. All of its text passes through here.
func (a Attempt) Quote(words string) string {
	if secret.IsRef(a.Ref) {
		words = echoedShape.ReplaceAllString(words, "")
	}
	return secret.Scrub(echoedObject.ReplaceAllString(words, ""), a.Live, a.Desired, a.Typed)
}

// Warnings turns the warnings that came with a reply into findings.
func Warnings(a Attempt, warnings []string) (findings []finding.Finding) {
	for _, w := range warnings {
		w = a.Quote(w)
		f := finding.NewWarning(finding.ServerWarning, finding.Server, nil, headline(w))
		if field, _, ok := strings.Cut(w, ": "); ok && strings.Contains(field, ".") && !strings.Contains(field, " ") {
			f.Path, _ = object.ParsePath(field) // a warning need not start with a path
		}
		f.Detail = w
		findings = append(findings, f)
	}
	return findings
}

// gist is a cause's message without its type and the value that it echoes.
func gist(message string) string {
	return causeType.ReplaceAllString(echoedValue.ReplaceAllString(message, ""), "")
}

// headline cuts the server's text down to a line. The rest goes in a finding's detail.
func headline(s string) string {
	const longest = 220
	s, _, _ = strings.Cut(listOpening.ReplaceAllString(s, ": "), "\n")
	if _, policy, ok := strings.Cut(s, " is forbidden: "); ok {
		s = policy
	}
	if runes := []rune(s); len(runes) > longest {
		s = string(runes[:longest-3]) + "..."
	}
	return text.Sentence(s)
}
