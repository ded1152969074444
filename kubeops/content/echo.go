package content

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
)

const unreadable = "Kubernetes cannot read "

// SaidOnce returns the findings with each fault of content told once, in the words of
// its check here, which offer a way out. What the server said is kept as the detail.
func SaidOnce(findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)
	for i := len(findings) - 1; i >= 0; i-- {
		echo := findings[i]
		at := slices.IndexFunc(findings, func(own finding.Finding) bool { return Echoes(echo, own) })
		if at < 0 {
			continue
		}
		if echo.Severity == finding.Error {
			echo.Message = findings[at].Message
			findings[at] = echo
		} else {
			findings[at].Detail = "The server says: " + echo.Message
		}
		findings = slices.Delete(findings, i, i+1)
	}
	return findings
}

// Echoes reports whether a finding from elsewhere tells of the same fault as one from Check.
func Echoes(other, own finding.Finding) bool {
	if own.Kind != finding.Content {
		return false
	}
	samePlace := len(other.Path) == len(own.Path) && other.Path.Under(own.Path)
	switch {
	case other.Kind == finding.Invalid:
		return samePlace && strings.HasPrefix(own.Message, unreadable)
	case other.Kind != finding.ServerWarning:
		return false
	case strings.HasPrefix(other.Message, "tls: "), strings.HasPrefix(other.Message, "x509: "):
		return strings.Contains(own.Message, " tls.crt") || strings.Contains(own.Message, " tls.key")
	}
	return samePlace && strings.Contains(other.Message, "fractional byte value")
}
