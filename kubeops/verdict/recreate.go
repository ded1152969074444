package verdict

import (
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// Created reads the answer to a dry-run create under a name that is in use.
// Validation comes first, so "already exists" means valid.
func Created(err error) Creation {
	if err == nil || apierrors.IsAlreadyExists(err) {
		return Creation{Valid: true}
	}
	return Creation{Err: err}
}

// IsOverQuota reports whether err says that a quota is full.
func IsOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

// IsHeldByOldObject reports whether a create was refused for a port, an address
// or a share of a quota that a deleted object takes a moment to give up.
func IsHeldByOldObject(err error) bool {
	return IsOverQuota(err) || strings.Contains(err.Error(), "already allocated")
}

// Recreated says what becomes of changes that a new object cannot carry. Shown
// is the live object as the user saw it.
func Recreated(a Attempt, shown object.Object) (findings []finding.Finding) {
	edits, status := newEdits(a), object.Fields("status")
	if a.HasStatus && len(edits.under(status)) > 0 {
		findings = append(findings, finding.NewError(finding.Ignored, finding.Rule, edits.narrow(status), statusIgnored))
	}
	if a.Manifest != nil {
		return findings
	}
	for _, op := range removedDefaults(a) {
		if object.Has(shown, op.Path) {
			findings = append(findings, finding.NewNote(finding.Mutated, finding.Server, op.Path, "The server fills this in again."))
		}
	}
	return findings
}
