package verdict

import (
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
)

// Outcome is what a strategy would come to.
type Outcome string

// The outcomes. Only OK can be pushed.
const (
	OK          Outcome = "ok"
	Conflict    Outcome = "conflict"
	Rejected    Outcome = "rejected"
	Partial     Outcome = "partial"
	Unavailable Outcome = "unavailable"
)

// Sum gives the outcome of findings. Its reason is the first error, in the few
// words that a picker has room for.
func Sum(findings []finding.Finding) (outcome Outcome, reason string) {
	first, failed := finding.FirstError(findings)
	switch {
	case !failed:
		return OK, ""
	case first.Kind == finding.Conflict:
		return Conflict, shorten(first)
	case first.Kind == finding.Ignored, first.Kind == finding.Drops:
		return Partial, shorten(first)
	}
	return Rejected, shorten(first)
}

func shorten(f finding.Finding) string {
	first, _, _ := strings.Cut(f.Message, ". ")
	first = strings.TrimSuffix(first, ".")
	switch {
	case f.Path == nil:
		return first
	case f.Kind == finding.Immutable:
		return f.Path.String() + " is immutable"
	case f.Kind == finding.Conflict:
		return strings.Replace(first, "this field", f.Path.String(), 1)
	}
	return f.Path.String() + ": " + first
}
