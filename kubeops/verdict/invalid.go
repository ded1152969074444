package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
)

// Creation is the server's verdict on the desired object as a new one. The zero
// Creation means that it was not asked.
type Creation struct {
	Valid bool
	// Err is the refusal, if there was one.
	Err error
}

// fieldRefusal reads a refusal that names fields.
type fieldRefusal struct {
	Attempt
	edits edits
	// These are the server's answer to creating the object: its causes, as
	// spelled by cause.id, and the paths that they name.
	validAsNew  bool
	causesAsNew map[string]bool
	pathsAsNew  *change.Index
}

// invalidFields tells immutable fields from invalid values: a field is immutable
// if the same object would pass as a new one.
func invalidFields(a Attempt, causes []cause, asNew Creation) (findings []finding.Finding) {
	r := fieldRefusal{a, newEdits(a), asNew.Valid, map[string]bool{}, &change.Index{}}
	causesAsNew := causes
	if a.Action == intent.Updating {
		causesAsNew = causesOf(asNew.Err)
	}
	for _, c := range causesAsNew {
		r.causesAsNew[c.id()] = true
		if c.path != nil {
			r.pathsAsNew.Add(change.Op{Path: c.path})
		}
	}
	ruled := finding.Only(a.Advice, finding.Immutable)
	// The server may blame an alias of the edited field, or status.
	unblamed := slices.DeleteFunc(slices.Clone(ruled), func(f finding.Finding) bool {
		return r.badAsNew(f.Path) || slices.ContainsFunc(causes, func(c cause) bool { return f.Path.Overlaps(c.path) })
	})
	for _, c := range causes {
		findings = append(findings, r.explain(c, ruled, unblamed)...)
	}
	if findings == nil {
		return ruled
	}
	// Recreating would not help a value that is invalid in itself.
	invalid := finding.Only(findings, finding.Invalid)
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return f.Kind == finding.Immutable && r.badAsNew(f.Path) && slices.ContainsFunc(invalid, func(g finding.Finding) bool { return f.Path.Under(g.Path) })
	})
}

// onlyTheApply explains a refusal that comes of what an apply merges in or leaves out.
func onlyTheApply(a Attempt, causes []cause) (findings []finding.Finding) {
	edits := newEdits(a)
	for _, c := range causes {
		at := edits.narrow(c.path)
		if !edits.touch(change.Op{Path: at}) && len(a.Ops) == 1 {
			at = a.Ops[0].Path
		}
		findings = append(findings, finding.NewError(finding.Invalid, finding.Server, at,
			fmt.Sprintf("As an apply, this comes out invalid (%s: %s). Use the patch strategy.", c.path, strings.TrimSuffix(headline(a.Quote(gist(c.message))), "."))))
	}
	return findings
}

// id is equal for causes that make the same complaint about the same field.
func (c cause) id() string { return c.path.String() + "\n" + gist(c.message) }

func (r fieldRefusal) explain(c cause, ruled, unblamed []finding.Finding) []finding.Finding {
	blamed := slices.DeleteFunc(slices.Clone(ruled), func(f finding.Finding) bool { return !f.Path.Overlaps(c.path) })
	switch {
	case r.causesAsNew[c.id()]:
		return r.invalidValue(c)
	case len(blamed) > 0 && !(r.badAsNew(c.path) && r.Manifest != nil):
		return blamed
	case len(unblamed) > 0:
		return r.movedTo(c.path, unblamed)
	case len(ruled) > 0 && r.validAsNew && !r.typedAt(c.path):
		return nil // it follows from a field that a rule has named
	case r.validAsNew || strings.Contains(c.message, "immutable") && !r.badAsNew(c.path):
		return r.immutable(c)
	}
	return r.invalidValue(c)
}

func (r fieldRefusal) badAsNew(path object.Path) bool { return r.pathsAsNew.Holds(path) }

// movedTo puts findings on the field that the server blames, where that is the
// one that the user typed.
func (r fieldRefusal) movedTo(blamed object.Path, findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if !r.typedAt(f.Path) && r.typedAt(blamed) {
			findings[i].Path = r.edits.narrow(blamed)
		}
	}
	return findings
}

// typedAt reports whether the change at path is in the user's text, rather than
// a consequence of it.
func (r fieldRefusal) typedAt(path object.Path) bool {
	typed, inText := path.Get(r.Typed)
	live, _ := path.Get(r.Live)
	removed := !object.Has(r.Desired, path)
	return r.edits.touch(change.Op{Path: path}) && (r.Typed == nil || removed || inText && !object.Equal(typed, live))
}

func (r fieldRefusal) invalidValue(c cause) []finding.Finding {
	for _, f := range r.Advice {
		if f.Kind == finding.Invalid && c.path != nil && f.Path.Under(c.path) {
			return []finding.Finding{f}
		}
	}
	at, message := r.edits.narrow(c.path), r.Quote(gist(c.message))
	if r.Typed != nil && len(r.Ops) == 1 && !object.Has(r.Typed, r.shownPath(at)) && !at.Overlaps(r.Ops[0].Path) {
		// The server blames a field that is not in the buffer.
		at, message = r.Ops[0].Path, c.path.String()+": "+message
	}
	return []finding.Finding{finding.NewError(finding.Invalid, finding.Server, at, headline(message))}
}

func (r fieldRefusal) immutable(c cause) (findings []finding.Finding) {
	const mostFields, longestReason = 3, 80
	paths := r.edits.under(c.path)
	switch {
	case len(paths) == 0 && !r.edits.touch(change.Op{Path: c.path}):
		paths = change.Paths(r.Ops)
	case len(paths) == 0 || len(paths) > mostFields:
		paths = []object.Path{c.path}
	}
	message := "This cannot change on an existing object"
	if why := r.Quote(gist(c.message)); len(why) < longestReason && why != "field is immutable" {
		message += ": " + strings.TrimSuffix(why, ".")
	}
	for _, path := range paths {
		findings = append(findings, finding.NewError(finding.Immutable, finding.Server, path, message+". Recreate it, or rename it to make a copy."))
	}
	return findings
}
