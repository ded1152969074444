package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

var (
	// The server says this of a webhook with side effects; others say it themselves.
	dryRunRefusal = regexp.MustCompile(`(?i)admission webhook .*dry.?run`)
	denial        = regexp.MustCompile(`denied (the )?request`)
	rbacRefusal   = regexp.MustCompile(`cannot (\w+) resource "`)
	unknownField  = regexp.MustCompile(`unknown field \\?"([^"\\]+)\\?"|(\.\S+): field not declared in schema`)
)

// Refusal is the server's no to a write or its dry run.
type Refusal struct {
	Err    error
	DryRun bool
	// User is whom the server refused.
	User string
	// AsNew is its answer to creating the same object. It is needed only if
	// NamesFields(Err), to tell an immutable field from an invalid value.
	AsNew Creation
	// PatchPasses is set if the refusal is of an apply, and the same change passes as a patch.
	PatchPasses bool
}

// Refused turns a refusal into findings. All are errors, but for a dry run that
// a webhook will not take part in.
func Refused(a Attempt, r Refusal) []finding.Finding {
	detail := a.Quote(r.Err.Error())
	verb := rbacRefusal.FindStringSubmatch(r.Err.Error())
	var findings []finding.Finding
	switch {
	case r.DryRun && dryRunRefusal.MatchString(r.Err.Error()):
		findings = Unchecked(a, "A webhook refuses dry runs, so the server has not checked this change.")
	case IsFieldConflict(r.Err):
		// The server stops at a conflict, but forcing it would not get past these.
		findings = append(finding.Only(a.Advice, finding.Immutable), conflicts(a, r.Err)...)
	case apierrors.IsForbidden(r.Err) && verb != nil:
		findings = append([]finding.Finding{MayNot(r.User, verb[1], a.Ref)}, a.Expected()...)
	case apierrors.IsForbidden(r.Err) && strings.Contains(detail, claimCannotGrow):
		findings = []finding.Finding{finding.NewError(finding.Immutable, finding.Server, object.Fields("spec", "resources", "requests", "storage"),
			"This claim's StorageClass does not let it grow. Set allowVolumeExpansion on the class, or make a new claim.")}
	case apierrors.IsForbidden(r.Err):
		findings = []finding.Finding{finding.NewError(finding.Forbidden, finding.Server, nil, headline(detail))}
	case NamesFields(r.Err) && r.PatchPasses:
		findings = onlyTheApply(a, causesOf(r.Err))
	case NamesFields(r.Err):
		findings = invalidFields(a, causesOf(r.Err), r.AsNew)
	default:
		findings = refusedWhole(a, detail)
	}
	for i := range findings {
		findings[i].Detail = cmp.Or(findings[i].Detail, detail)
	}
	return findings
}

const claimCannotGrow = "pvc can be resized"

// MayNot is the finding for a user who lacks a right.
func MayNot(user, verb string, ref object.Ref) finding.Finding {
	return finding.NewError(finding.Forbidden, finding.Server, nil, fmt.Sprintf("You (%s) may not %s %s.", user, verb, ref))
}

// refusedWhole explains a refusal that names no field: the object could not be
// decoded, or a policy or a webhook said no.
func refusedWhole(a Attempt, detail string) (findings []finding.Finding) {
	malformed := finding.Only(a.Advice, finding.UnknownField, finding.Invalid)
	if len(malformed) > 0 && !isDenial(detail) {
		return append(malformed, finding.Only(a.Advice, finding.Immutable)...)
	}
	for _, m := range unknownField.FindAllStringSubmatch(detail, -1) {
		if path, err := object.ParsePath(m[1] + m[2]); err == nil {
			findings = append(findings, finding.NewError(finding.UnknownField, finding.Server, path, "The server knows no such field."))
		}
	}
	if findings == nil {
		return []finding.Finding{finding.NewError(finding.Invalid, finding.Server, nil, headline(detail))}
	}
	return findings
}

// cause is one of the server's reasons that names a field.
type cause struct {
	path    object.Path
	message string
}

func causesOf(err error) (causes []cause) {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	for _, c := range status.Status().Details.Causes {
		path, err := object.ParsePath(c.Field)
		switch {
		case c.Field == "<nil>": // the root
			if !strings.Contains(c.Message, "some validation rules were not checked") {
				causes = append(causes, cause{nil, c.Message})
			}
		case err == nil && c.Field != "" && c.Field != "patch": // "patch" is a request that could not be decoded
			causes = append(causes, cause{path, c.Message})
		}
	}
	return causes
}

// CannotApply reports whether an apply failed because the server cannot apply
// this object at all, so that it says nothing of the change.
func CannotApply(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsConflict(err) && !apierrors.IsForbidden(err) && !NamesFields(err) && !isDenial(err.Error())
}

// isDenial reports whether a refusal is a webhook's or a policy's, which may come with any code.
func isDenial(words string) bool { return denial.MatchString(words) }

// NamesFields reports whether err is a refusal of the values of some fields.
func NamesFields(err error) bool { return apierrors.IsInvalid(err) && len(causesOf(err)) > 0 }

// MayBeStale reports whether err could come from a write's guard, and not from the change.
func MayBeStale(err error) bool {
	isUID := func(c cause) bool { return c.path.String() == "metadata.uid" }
	causes := causesOf(err)
	return apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) ||
		apierrors.IsInvalid(err) && (len(causes) == 0 || slices.ContainsFunc(causes, isUID))
}

// IsFailedTest reports whether a JSON patch failed on one of its tests, for
// which the server gives no cause at all.
func IsFailedTest(err error) bool {
	var status apierrors.APIStatus
	return apierrors.IsInvalid(err) && errors.As(err, &status) && (status.Status().Details == nil || len(status.Status().Details.Causes) == 0)
}
