package push

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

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
			for _, f := range unblamed {
				if !t.typedAt(f.Path) && t.typedAt(c.path) {
					f.Path = t.edited(c.path)
				}
				findings = append(findings, f)
			}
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

// typedAt reports whether the change at path is in the user's text, rather than
// a consequence of it.
func (t *Trial) typedAt(path object.Path) bool {
	typed, inText := path.Get(t.Plan.typed)
	live, _ := path.Get(t.Plan.Live)
	removed := !object.Has(t.desired, path)
	return t.touches(change.Op{Path: path}) && (t.Plan.typed == nil || removed || inText && !object.Equal(typed, live))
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
