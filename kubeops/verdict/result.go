package verdict

import (
	"fmt"
	"slices"
	"sync"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/spelling"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Verdict is the server's object, compared with the desired one.
type Verdict struct {
	// Actual is the server's object, less what other writers did meanwhile.
	Actual object.Object
	// Shown is Actual, less the defaults and bookkeeping that the server adds.
	Shown    object.Object
	Findings []finding.Finding
	Marks    []Mark
	// Elsewhere is set if the two differ where the user's change does not reach.
	Elsewhere bool
}

// Mark labels a value in the diff that the user did not write: "default", or
// "by the server".
type Mark struct {
	Path  object.Path
	Label string
}

// Trusting is the verdict on an object that the server has not been asked about.
func Trusting(desired object.Object) Verdict { return Verdict{Actual: desired, Shown: desired} }

// Foreseen is Trusting, less the changes that are only another spelling of what
// the live object has.
func Foreseen(a Attempt) Verdict {
	understood, filledIn, finder := spelling.AsStored(a.Desired), tidy.FilledIn(a.Live, a.Schema), &object.Finder{}
	var spellings, defaults []change.Op
	ops := change.Diff(a.Live, a.Desired, a.Schema)
	for _, op := range ops {
		value, kept := finder.Get(op.Path, understood)
		switch {
		case op.Removed && a.Manifest != nil && filledIn(op.Path):
			defaults = append(defaults, op)
		case op.Removed || op.Path[len(op.Path)-1].Item && (op.Added || op.To != nil):
		case kept && !op.Added && object.Equal(value, op.From), !kept && (op.Added || object.IsBlank(op.From) || filledIn(op.Path)):
			spellings = append(spellings, op)
		}
	}
	// A default may depend on another field, so it is sure to come back only if none changes.
	if len(spellings)+len(defaults) == len(ops) {
		return Trusting(a.Live)
	}
	return Trusting(change.Revert(a.Desired, spellings))
}

// DryRun reads the result of a dry run. With othersWrote set, the object has
// changed since it was read, and what other managers own is taken to be their doing.
func DryRun(a Attempt, result object.Object, othersWrote bool) Verdict {
	c := newComparison(a, result)
	resultOwners := sync.OnceValue(func() *owners.Index { return owners.NewIndex(result) })
	liveOwners := sync.OnceValue(func() *owners.Index { return owners.NewIndex(a.Live) })
	isTheirs := func(d difference) bool {
		return othersWrote && !d.touched &&
			(d.Removed || slices.ContainsFunc(resultOwners().Touching(d.Path), func(m owners.Manager) bool { return m.Name != a.Manager }))
	}
	v, _ := c.sum(isTheirs, func(d difference) []finding.Finding {
		switch d.meaning {
		case defaultStays:
			return []finding.Finding{finding.NewNote(finding.Mutated, finding.Server, d.Path, "This is the default, so the server puts it back.")}
		case ignored:
			return []finding.Finding{c.whyIgnored(d, liveOwners)}
		case dropped:
			return []finding.Finding{finding.NewError(finding.Drops, finding.Server, d.Path,
				fmt.Sprintf("Applying as %s would also remove %s, which you did not touch. Use the patch strategy.", a.Manager, d.Path))}
		case mutated:
			return []finding.Finding{finding.NewWarning(finding.Mutated, finding.Server, d.Path, "The server, or a webhook, "+c.describe(d.Op, "sets", "adds", "removes")+".")}
		}
		return nil
	})
	if !othersWrote && object.LastAppliedText(result) != object.LastAppliedText(a.Desired) {
		v.Findings = append(v.Findings, finding.NewWarning(finding.LastApplied, finding.Server, nil,
			fmt.Sprintf("As %s, the server rewrites last-applied with what is sent, however partial.", a.Manager)))
	}
	return v
}

// Stored compares the object that a write stored with a.Desired, which here is
// the object that the review showed. So each finding is news, and an error says
// that the change was carried out only in part.
//
// Reviewed are all the differences that the review showed. Exact says that the
// write was made on a.Live and nothing newer. If not, a difference outside the
// reviewed ones may be another writer's, and is left out of the verdict's objects.
func Stored(a Attempt, reviewed []change.Op, stored object.Object, exact bool) Verdict {
	const differs = "The result differs from the review. "
	c, shown := newComparison(a, stored), change.NewIndex(reviewed)
	isTheirs := func(d difference) bool { return !exact && !d.touched && !shown.Touches(d.Path) }
	v, theirs := c.sum(isTheirs, func(d difference) []finding.Finding {
		did := c.describe(d.Op, "set", "added", "removed")
		switch {
		case d.meaning == ignored:
			return []finding.Finding{finding.NewError(finding.Ignored, finding.Server, c.edits.narrow(d.Path),
				fmt.Sprintf("%sYour change to %s was not stored: the server, or a webhook, undid it.", differs, c.shownPath(d.Path)))}
		case d.meaning == mutated, d.meaning == dropped, d.meaning == defaulted && shown.Touches(d.Path) && !d.Added:
			return []finding.Finding{finding.NewWarning(finding.Mutated, finding.Server, d.Path, differs+"The server, or a webhook, "+did+".")}
		}
		return nil
	})
	if len(theirs) > 0 {
		v.Findings = append(v.Findings, finding.NewNote(finding.ConcurrentChange, finding.Server, nil,
			fmt.Sprintf("At the same moment another writer, or a webhook, changed %s. An undo leaves that as it is.", text.ListOf(change.Paths(theirs)))))
	}
	return v
}

// sum makes a verdict of the differences, and returns those that isTheirs picks apart.
func (c comparison) sum(isTheirs func(difference) bool, remark func(difference) []finding.Finding) (v Verdict, theirs []change.Op) {
	var hidden []change.Op
	for _, d := range c.differences() {
		if d.meaning == bookkeeping {
			hidden = append(hidden, d.Op)
			continue
		}
		if isTheirs(d) {
			hidden, theirs = append(hidden, d.Op), append(theirs, d.Op)
			continue
		}
		v.Elsewhere = v.Elsewhere || !d.touched
		v.Findings = append(v.Findings, remark(d)...)
		switch d.meaning {
		case unwritten:
			hidden = append(hidden, d.Op)
		case defaulted:
			v.Marks = append(v.Marks, Mark{c.shownPath(d.Path), "default"})
		case mutated:
			v.Marks = append(v.Marks, Mark{c.shownPath(d.Path), "by the server"})
			hidden = append(hidden, c.defaultsWithin(d.Op)...)
		}
	}
	v.Actual, v.Shown = change.Revert(c.result, theirs), change.Revert(c.result, hidden)
	v.Shown = change.Revert(v.Shown, c.emptiedFields(v.Shown))
	return v, theirs
}

// defaultsWithin returns the operation by which the server fills in a value that
// a webhook added, such as a sidecar's token mount, which differs on each write.
func (c comparison) defaultsWithin(added change.Op) []change.Op {
	if _, isMap := added.To.(object.Object); !isMap || !added.Added {
		return nil
	}
	at := c.toBare().Translate(added.Path)
	written, found := at.Get(c.bare())
	if !found || len(at) < len(added.Path) {
		return nil
	}
	return []change.Op{{Path: added.Path, From: written, To: added.To}}
}

// describe puts op in words, with the verbs in the tense that the caller needs.
func (c comparison) describe(op change.Op, set, add, remove string) string {
	path, value := c.shownPath(op.Path), secret.Mention(c.Ref, op.Path, op.To)
	switch {
	case op.Removed:
		return fmt.Sprintf("%s %s", remove, path)
	case !op.Added:
		return fmt.Sprintf("%s %s to %s", set, path, value)
	case value == secret.Unmentioned:
		return fmt.Sprintf("%s %s", add, path)
	}
	return fmt.Sprintf("%s %s with the value %s", add, path, value)
}

const statusIgnored = "The server would drop this: status is written through --subresource status."

func (c comparison) whyIgnored(d difference, liveOwners func() *owners.Index) finding.Finding {
	if ruled, ok := c.ruleAt(finding.Ignored, d.Path); ok {
		return ruled
	}
	for _, o := range tidy.Overruled(nil, c.Desired) {
		if d.Path.WithoutKeys().Under(o.Path) {
			return finding.NewError(finding.Ignored, finding.Server, c.edits.narrow(d.Path), "The server would drop this: "+o.Why+".")
		}
	}
	message := "The server would drop this. Its feature may be off in this cluster, or a webhook undoes it."
	switch {
	case d.Path[0].Field == "status" && c.Subresource == "":
		message = statusIgnored
	case isReordering(d.Op):
		message = "The items would not end up in this order. Use the patch strategy."
	case c.Applies && d.Added:
		message = "Leaving this out of an apply does not remove it. Use the patch strategy."
		if names := otherManagers(liveOwners().Touching(d.Path), c.Manager); names != "" {
			message = fmt.Sprintf("This would stay, since %s manages it too. Use the patch strategy.", names)
		}
	case !d.Removed:
		message = "The server would keep the old value, and drop this change."
	}
	return finding.NewError(finding.Ignored, finding.Server, c.edits.narrow(d.Path), message)
}

// otherManagers names all but the one that applies under the given name.
func otherManagers(managers []owners.Manager, applier string) string {
	var names []string
	for _, m := range managers {
		if (m.Name != applier || !m.Applies) && !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return text.List(names)
}
