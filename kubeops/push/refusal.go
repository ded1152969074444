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

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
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

// maybeStale reports whether err could come from a guard, and not from the change.
func maybeStale(err error) bool {
	causes := causesOf(err)
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) ||
		apierrors.IsInvalid(err) && (len(causes) == 0 || causes[0].path.String() == "metadata.uid")
}

// failedTest reports whether a JSON patch failed on one of its tests, for which
// the server gives no cause at all.
func (t *Trial) failedTest(err error) bool {
	var status apierrors.APIStatus
	return t.write.Method == cluster.JSONPatch && apierrors.IsInvalid(err) && errors.As(err, &status) &&
		(status.Status().Details == nil || len(status.Status().Details.Causes) == 0)
}

// foresaw reports whether err is a conflict over fields whose owners the plan
// already knew, so that it cannot come from being stale.
func (t *Trial) foresaw(err error) bool {
	if !isFieldConflict(err) {
		return false
	}
	index := owners.NewIndex(t.Plan.Live)
	return !slices.ContainsFunc(causesOf(err), func(c cause) bool {
		return !slices.ContainsFunc(index.Touching(c.path), func(m owners.Manager) bool { return m.Name == rival(c) })
	})
}

// rival names the manager in a cause of a conflict.
func rival(c cause) string {
	if m := conflictWith.FindStringSubmatch(c.message); m != nil {
		return m[1]
	}
	return "Another manager"
}

// sameConflict reports whether err stands although the object has moved on to next.
func (t *Trial) sameConflict(err error, next *Plan) bool {
	guard := errors.Is(err, errStale) || t.failedTest(err) || apierrors.IsConflict(err) && !isFieldConflict(err)
	return !guard && t.covers(next.begin(t.asked))
}

// covers reports whether next changes nothing but what t does.
func (t *Trial) covers(next *Trial) bool {
	reviewed := map[string][]change.Op{}
	for _, op := range t.ops {
		reviewed[op.Path.String()] = append(reviewed[op.Path.String()], op)
	}
	return next.open() && next.Action == t.Action && next.Strategy == t.Strategy && uid(next.Plan.Live) == uid(t.Plan.Live) &&
		!slices.ContainsFunc(next.ops, func(op change.Op) bool {
			return !slices.ContainsFunc(reviewed[op.Path.String()], func(r change.Op) bool {
				return r.Removed == op.Removed && object.Equal(r.From, op.From) && object.Equal(r.To, op.To)
			})
		})
}

var (
	// The server says this of a webhook with side effects; others say it themselves.
	dryRunRefusal = regexp.MustCompile(`(?i)admission webhook .*dry.?run`)
	rbacRefusal   = regexp.MustCompile(`cannot (\w+) resource "`)
	unknownField  = regexp.MustCompile(`unknown field \\?"([^"\\]+)\\?"|(\.\S+): field not declared in schema`)
	// The server repeats the whole object in an error about decoding it.
	echoedObject = regexp.MustCompile(`(?s)Invalid value: "(\{|map\[).*[}\]]": `)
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

func (t *Trial) conflicts(err error) (findings []finding.Finding) {
	for _, c := range causesOf(err) {
		way := "Force conflicts to take it, or push as that manager."
		if rival(c) == t.Manager {
			way = "The server counts its earlier update as another manager's. Force conflicts to take it."
		}
		findings = append(findings, failure(finding.Conflict, finding.Server, c.path, rival(c)+" owns this field. "+way))
	}
	if findings == nil {
		return []finding.Finding{failure(finding.Conflict, finding.Server, nil, headline(t.quote(err.Error())))}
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

// invalid tells immutable fields from invalid values: a field is immutable if
// the same object would pass as a new one.
func (t *Trial) invalid(ctx context.Context, causes []cause, advice []finding.Finding) []finding.Finding {
	asNew := creation{causes: causes}
	switch {
	case t.Plan.Target.Subresource != "":
		asNew = creation{err: errors.ErrUnsupported}
	case t.asNew != nil:
		asNew = t.asNew()
	case t.Action == Updating:
		asNew = t.tryCreating(ctx)
	}
	badAsNew := func(path object.Path) bool {
		return slices.ContainsFunc(asNew.causes, func(c cause) bool { return c.path != nil && path.Under(c.path) })
	}
	ruled := only(advice, finding.Immutable)
	// The server may blame an alias of the edited field, or status.
	unblamed := slices.DeleteFunc(slices.Clone(ruled), func(f finding.Finding) bool {
		return badAsNew(f.Path) || slices.ContainsFunc(causes, func(c cause) bool { return f.Path.Overlaps(c.path) })
	})
	var findings []finding.Finding
	for _, c := range causes {
		same := func(n cause) bool { return n.path.String() == c.path.String() && gist(n.message) == gist(c.message) }
		blamed := slices.DeleteFunc(slices.Clone(ruled), func(f finding.Finding) bool { return !f.Path.Overlaps(c.path) })
		switch {
		case slices.ContainsFunc(asNew.causes, same):
			findings = append(findings, t.invalidValue(c, advice))
		case len(blamed) > 0 && !(badAsNew(c.path) && t.Plan.file != nil):
			findings = append(findings, blamed...)
		case len(unblamed) > 0:
			findings = append(findings, unblamed...)
		case len(ruled) > 0 && asNew.valid() && !t.typedAt(c.path):
			// It follows from a field that a rule has named.
		case asNew.valid() || strings.Contains(c.message, "immutable") && !badAsNew(c.path):
			findings = append(findings, t.immutable(c)...)
		default:
			findings = append(findings, t.invalidValue(c, advice))
		}
	}
	if findings == nil {
		return ruled
	}
	return findings
}

// typedAt reports whether the user's text changes something at path.
func (t *Trial) typedAt(path object.Path) bool {
	typed := t.Plan.typed
	return t.touches(change.Op{Path: path}) && (typed == nil || len(path) < 2 || object.Has(typed, t.spelled(path)[:2]) || !object.Has(t.desired, path[:2]))
}

func (t *Trial) invalidValue(c cause, advice []finding.Finding) finding.Finding {
	at := t.edited(c.path)
	if i := slices.IndexFunc(advice, func(f finding.Finding) bool {
		return f.Kind == finding.Invalid && f.Path.Under(c.path) && c.path != nil
	}); i >= 0 {
		return advice[i]
	}
	if t.Plan.typed != nil && len(t.ops) == 1 && !object.Has(t.Plan.typed, t.spelled(at)) && !at.Overlaps(t.ops[0].Path) {
		// The server blames a field that is not in the buffer.
		return failure(finding.Invalid, finding.Server, t.ops[0].Path, headline(c.path.String()+": "+t.quote(gist(c.message))))
	}
	return failure(finding.Invalid, finding.Server, at, headline(t.quote(gist(c.message))))
}

func (t *Trial) immutable(c cause) (findings []finding.Finding) {
	paths := t.opsUnder(c.path)
	switch {
	case len(paths) == 0 && !t.touches(change.Op{Path: c.path}):
		paths = change.Paths(t.ops)
	case len(paths) == 0 || len(paths) > 3:
		paths = []object.Path{c.path}
	}
	message := "This cannot change on an existing object"
	if why := t.quote(gist(c.message)); len(why) < 80 && why != "field is immutable" {
		message += ": " + strings.TrimSuffix(why, ".")
	}
	for _, path := range paths {
		findings = append(findings, failure(finding.Immutable, finding.Server, path, message+". Recreate it, or rename it to make a copy."))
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
