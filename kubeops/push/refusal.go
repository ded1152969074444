package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// cause is one of the server's reasons that names a field.
type cause struct {
	path    object.Path
	message string
}

func causesOf(err error) []cause {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	var causes []cause
	for _, c := range status.Status().Details.Causes {
		path, err := object.ParsePath(c.Field)
		// "patch" is the request that could not be decoded, and "<nil>" the root.
		if c.Field == "<nil>" && !strings.Contains(c.Message, "some validation rules were not checked") {
			causes = append(causes, cause{nil, c.Message})
		} else if err == nil && c.Field != "" && c.Field != "patch" && c.Field != "<nil>" {
			causes = append(causes, cause{path, c.Message})
		}
	}
	return causes
}

func isFieldConflict(err error) bool {
	return apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
}

var (
	// The server says this of a webhook with side effects; others say it themselves.
	dryRunRefusal = regexp.MustCompile(`(?i)admission webhook .*dry.?run`)
	rbacRefusal   = regexp.MustCompile(`cannot (\w+) resource "`)
	unknownField  = regexp.MustCompile(`unknown field \\?"([^"\\]+)\\?"|(\.\S+): field not declared in schema`)
	// The server repeats the whole object in an error about decoding it.
	echoedObject = regexp.MustCompile(`(?s)Invalid value: "(\{|map\[).*[}\]]": `)
	echoedShape  = regexp.MustCompile(`(?s), got .*`)
	echoedValue  = regexp.MustCompile(`(?s)^(Invalid|Unsupported) value: ("(\\.|[^"\\])*"|\S*[{\[].*[}\]](\(nil\))?|[^:\s]*): `)
	causeType    = regexp.MustCompile(`^(Forbidden|Invalid value): `)
	conflictWith = regexp.MustCompile(`conflict with "((?:\\.|[^"\\])*)"`)
)

// refuse turns the server's refusal of a dry run or a write into findings.
func (t *Trial) refuse(ctx context.Context, err error) {
	detail := t.quote(err.Error())
	from := len(t.Findings)
	switch advice := t.advice(); {
	case errors.Is(err, errStale):
		t.add(failure(finding.ConcurrentChange, finding.Server, nil, "The object changes too often to be checked. Try again."))
	case !cluster.Refused(err) || !isStatus(err) || apierrors.IsUnauthorized(err) || apierrors.IsTooManyRequests(err):
		t.Trouble = true
		t.add(failure(finding.Unreachable, finding.Server, nil, t.explain(err)))
		t.add(advice...)
	case !t.Checked && dryRunRefusal.MatchString(err.Error()):
		t.add(unchecked(advice, "A webhook refuses dry runs, so the server has not checked this change.")...)
	case isFieldConflict(err):
		// The server stops at a conflict, but forcing it would not get past these.
		t.add(only(advice, finding.Immutable)...)
		t.add(t.conflicts(err)...)
	case apierrors.IsForbidden(err) && rbacRefusal.MatchString(err.Error()):
		t.add(t.forbidden(rbacRefusal.FindStringSubmatch(err.Error())[1]))
		t.add(advice...)
	case apierrors.IsForbidden(err) && strings.Contains(detail, "pvc can be resized"):
		t.add(failure(finding.Immutable, finding.Server, object.Fields("spec", "resources", "requests", "storage"),
			"This claim's StorageClass does not let it grow. Set allowVolumeExpansion on the class, or make a new claim."))
	case apierrors.IsInvalid(err) && len(causesOf(err)) > 0:
		t.add(t.invalid(ctx, causesOf(err), advice)...)
	default:
		t.add(t.otherRefusal(err, detail, advice)...)
	}
	for i := from; i < len(t.Findings); i++ {
		t.Findings[i].Detail = cmp.Or(t.Findings[i].Detail, detail)
	}
}

func isStatus(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status)
}

func (t *Trial) forbidden(verb string) finding.Finding {
	return failure(finding.Forbidden, finding.Server, nil, fmt.Sprintf("You (%s) may not %s %s.", t.Plan.client().Info.User, verb, t.Plan.Ref))
}

// unchecked leaves the last word to the push itself. Only what the server would
// drop in silence still stops it.
func unchecked(advice []finding.Finding, why string) []finding.Finding {
	findings := []finding.Finding{warning(finding.Unchecked, finding.Server, nil, why)}
	for _, f := range advice {
		if f.Kind != finding.Ignored {
			f.Severity = finding.Warning
		}
		findings = append(findings, f)
	}
	return findings
}

// otherRefusal explains a refusal that names no field: the object could not be
// decoded, or a policy, a webhook or a quota said no.
func (t *Trial) otherRefusal(err error, detail string, advice []finding.Finding) []finding.Finding {
	if apierrors.IsForbidden(err) {
		return []finding.Finding{failure(finding.Forbidden, finding.Server, nil, headline(detail))}
	}
	if malformed := only(advice, finding.UnknownField, finding.Invalid); len(malformed) > 0 && !strings.Contains(detail, "denied") {
		return append(malformed, only(advice, finding.Immutable)...)
	}
	var findings []finding.Finding
	for _, m := range unknownField.FindAllStringSubmatch(detail, -1) {
		if path, err := object.ParsePath(m[1] + m[2]); err == nil {
			findings = append(findings, failure(finding.UnknownField, finding.Server, path, "The server knows no such field."))
		}
	}
	if findings == nil {
		return []finding.Finding{failure(finding.Invalid, finding.Server, nil, headline(detail))}
	}
	return findings
}

// gist is a cause's message without its type and the value that it echoes.
func gist(message string) string {
	return causeType.ReplaceAllString(echoedValue.ReplaceAllString(message, ""), "")
}

// headline cuts the server's text down to a line. The rest is in the detail.
func headline(s string) string {
	const longest = 220
	s, _, _ = strings.Cut(s, "\n")
	if _, policy, ok := strings.Cut(s, " is forbidden: "); ok {
		s = policy
	}
	if runes := []rune(s); len(runes) > longest {
		s = string(runes[:longest-3]) + "..."
	}
	return sentence(s)
}

func only(findings []finding.Finding, kinds ...finding.Kind) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !slices.Contains(kinds, f.Kind) })
}
