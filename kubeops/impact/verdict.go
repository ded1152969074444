package impact

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// verdict is one consequence for one field. Fields that share a verdict share
// a finding.
type verdict struct {
	severity finding.Severity
	message  string
	fate     finding.Fate
	by       object.Ref
	pausable bool
}

func warn(format string, args ...any) []verdict {
	return []verdict{{severity: finding.Warning, message: fmt.Sprintf(format, args...)}}
}

func note(format string, args ...any) []verdict {
	return []verdict{{severity: finding.Note, message: fmt.Sprintf(format, args...)}}
}

// fated says when what the verdicts tell of happens, and at whose hand.
func fated(fate finding.Fate, by object.Ref, verdicts []verdict) []verdict {
	for i := range verdicts {
		verdicts[i].fate, verdicts[i].by = fate, by
	}
	return verdicts
}
