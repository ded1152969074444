package backport

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/overlay"
	"github.com/kamend/kamend/kubeops/spelling"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// laid is a source's object with a hotfix made in it.
type laid struct {
	// object is nil if it is to go.
	object  object.Object
	notes   []string
	leftOut []recorded.Change
}

// layOn makes the hotfix in the object as its source renders it. If the source lacks what
// the hotfix builds on, the earlier pushes to the same fields are laid first.
func (h hotfix) layOn(m match) (laid, error) {
	changes := h.changes
	result, err := h.layAll(m, changes, false)
	for _, earlier := range h.earlier {
		if err == nil {
			break
		}
		earlier.Ops = slices.DeleteFunc(slices.Clone(earlier.Ops), func(op change.Op) bool { return !touches(changes, op.Path) })
		changes = append([]recorded.Change{earlier}, changes...)
		if withEarlier, errThen := h.layAll(m, changes, false); errThen == nil {
			result, err = withEarlier, nil
		}
	}
	if err != nil && (h.overwrite || m.isIncomplete()) {
		result, err = h.layAll(m, h.changes, true)
	}
	if err != nil {
		return laid{}, err
	}
	return h.withEarlier(m, result), nil
}

// checkAgainstDefaults refuses a change back to what a chart gives by default, if the release's
// own values are not known. It would pass for made, and those values would revert it.
func (h hotfix) checkAgainstDefaults(m match) error {
	if !m.isIncomplete() || h.creates() || m.object == nil {
		return nil
	}
	for i, c := range h.changes {
		l := &layer{laid: laid{object: m.object}, schema: source.Schema(h.ref)}
		for _, op := range c.Ops {
			if touches(h.changes[i+1:], op.Path) || l.isUnspelledAlias(op) || !op.Added && l.isSameButForDefaults(op.Path, change.Value{Content: op.From}) {
				continue
			}
			one := c
			one.Ops = []change.Op{op}
			if with, err := h.layAll(m, []recorded.Change{one}, true); err == nil && object.Equal(with.object, m.object) {
				return refuse("With no values, %s already gives %s of %s as it was pushed, so the release's own values may be what changes it. Name their file with --values, or drop the --set flag that does.", m, op.Path, h.ref)
			}
		}
	}
	return nil
}

// withEarlier adds, or names as left out, what earlier pushes did to other fields, if the
// object still had that after the hotfix and the source does not.
func (h hotfix) withEarlier(m match, result laid) laid {
	whole := result.object
	for _, earlier := range slices.Backward(h.earlier) {
		var lacking []change.Op
		for _, op := range earlier.Ops {
			one := earlier
			one.Ops, m.object = []change.Op{op}, whole
			also, err := h.layAll(m, []recorded.Change{one}, false)
			if err == nil && !touches(h.changes, op.Path) && !object.Equal(also.object, whole) && h.wasNotReverted(op) {
				whole, lacking = also.object, append(lacking, op)
			}
		}
		if earlier.Ops = lacking; lacking != nil && !h.allEarlier {
			result.leftOut = append(result.leftOut, earlier)
		}
	}
	if h.allEarlier {
		result.object = whole
	}
	return result
}

// wasNotReverted reports whether the pushed object has anything but the value from before op.
func (h hotfix) wasNotReverted(op change.Op) bool {
	value, has := op.Path.Get(h.after())
	return has == op.Added || !object.Equal(value, op.From)
}

func touches(changes []recorded.Change, p object.Path) bool {
	return slices.ContainsFunc(changes, func(c recorded.Change) bool { return slices.ContainsFunc(change.Paths(c.Ops), p.Overlaps) })
}

func (h hotfix) layAll(m match, changes []recorded.Change, overwrite bool) (laid, error) {
	l := &layer{laid: laid{object: m.object}, match: m, ref: h.ref, schema: source.Schema(h.ref), overwrite: overwrite}
	for i, c := range changes {
		l.change, l.later = c, changes[i+1:]
		switch action := intent.Action(c.Action); {
		case action == intent.Deleting:
			l.object = nil
		case action == intent.Creating && l.object == nil:
			l.object = overlay.WithMarks(tidy.Fresh(c.Whole(), nil, true), m.Objects).(object.Object)
		case l.object != nil:
			l.update()
		}
	}
	return l.laid, l.err
}

// layer lays one change after another.
type layer struct {
	laid
	match     match
	ref       object.Ref
	schema    *schema.Schema
	overwrite bool
	change    recorded.Change
	later     []recorded.Change
	// err is the first reason why a change does not fit.
	err error
}

func (l *layer) fail(format string, args ...any) {
	l.err = cmp.Or(l.err, refuse(format, args...))
}

func (l *layer) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *layer) update() {
	ops := l.opsForSource()
	if version := object.RefOf(l.object).APIVersion; version != l.ref.APIVersion {
		for _, op := range ops {
			if op.Path[0].Field != "metadata" && !object.Has(l.object, op.Path) {
				l.fail("%s has %s as %s, and the change was made in %s, where %s may be spelled differently.", l.source(), l.ref, version, l.ref.APIVersion, op.Path)
			}
		}
	}
	replayed := change.Replay(ops, l.change.After, l.object, tidy.Bare(l.object, nil), l.schema, l.choose)
	for _, p := range replayed.Missing {
		l.fail("The source has moved on: the change is to %s, which %s does not have in %s.", p, l.ref, l.match)
	}
	for _, p := range replayed.ByPosition {
		l.note("The items of that list have no names, so %s was found by its position. Check that it is the right one.", p)
	}
	l.object = replayed.Object
}

func (l *layer) source() string { return text.Capital(l.match.String()) }

// opsForSource returns the change's operations with the values that the source would spell.
func (l *layer) opsForSource() (ops []change.Op) {
	recordedOps := l.change.Ops
	if intent.Action(l.change.Action) == intent.Creating {
		recordedOps = change.Diff(nil, object.Without(tidy.Fresh(l.change.Whole(), nil, true), "metadata", "namespace"), l.schema)
	}
	for _, op := range recordedOps {
		if l.isUnspelledAlias(op) {
			continue
		}
		op.From, op.To = overlay.WithMarks(op.From, l.match.Objects), overlay.WithMarks(op.To, l.match.Objects)
		ops = append(ops, l.change.Placed(op, l.schema))
	}
	return ops
}

// isUnspelledAlias reports whether op is to the old name of serviceAccountName, which the server keeps in step.
func (l *layer) isUnspelledAlias(op change.Op) bool {
	parent := op.Path[:len(op.Path)-1]
	return op.Path[len(parent)].Field == "serviceAccount" && l.schema.At(parent).Field("serviceAccountName") != nil && !object.Has(l.object, op.Path)
}

// placeholder matches what a later step fills in: Flux's and envsubst's variables, a template's action, a plugin's reference.
var placeholder = regexp.MustCompile(`\$\{[^}]+\}|^\$\w+$|\{\{.*\}\}|<path:[^>]+>|^ENC\[`)

// bareVariable matches envsubst's other spelling, which scripts and configuration files have too.
var bareVariable = regexp.MustCompile(`\$[A-Z][A-Z0-9_]+\b`)

// filledFrom returns the placeholder that a source spells where the cluster had a value, or "".
func filledFrom(spelled, was string) string {
	for _, pattern := range []*regexp.Regexp{placeholder, bareVariable} {
		if pattern.MatchString(spelled) && !pattern.MatchString(was) {
			return pattern.FindString(spelled)
		}
	}
	return ""
}

// choose settles a place where the source has neither the old value nor the new one.
func (l *layer) choose(o change.Overlap) change.Value {
	spelled, _ := o.Theirs.Content.(string)
	was, _ := o.Base.Content.(string)
	switch {
	case l.isPastIt(o):
		return o.Theirs
	case o.Base.Present && l.isSameButForDefaults(o.Path, o.Base), !o.Base.Present && l.isNotStored(o.Path):
		return o.Mine
	case o.Mine.Present && o.Theirs.Present && l.isSameButForDefaults(o.Path, o.Mine), !o.Mine.Present && l.isNotStored(o.Path):
		return o.Theirs
	case filledFrom(spelled, was) != "":
		l.fail("%s is a template: %s of %s is filled in from %s. Change it where that is set.", l.source(), o.Path, l.ref, filledFrom(spelled, was))
	case l.overwrite && l.match.isIncomplete():
	case l.overwrite:
		l.note("%s It is overwritten, as you asked.", l.difference(o))
	case !o.Theirs.Present && l.schema == nil && !l.wasApplied(o.Path):
		l.note("%s did not set %s. Its old value, %s, is taken for a default.", l.source(), o.Path, l.mention(o.Path, o.Base))
	case l.match.isInstalled():
		l.err = cmp.Or[error](l.err, MovedOn{Refusal(l.difference(o) + " Either the source has moved on, or the release has more values files or --set flags.")})
	default:
		l.err = cmp.Or[error](l.err, MovedOn{Refusal("The source has moved on. " + l.difference(o))})
	}
	return o.Mine
}

func (l *layer) difference(o change.Overlap) string {
	here, from, to := l.mention(o.Path, o.Theirs), l.mention(o.Path, o.Base), l.mention(o.Path, o.Mine)
	switch {
	case o.InText(false):
		return fmt.Sprintf("In %s, the changed lines of %s of %s, or those next to them, are different.", l.match, o.Path, l.ref)
	case slices.Contains([]string{here, from, to}, secret.Unmentioned):
		return fmt.Sprintf("In %s, %s of %s has neither the value from before the push nor the pushed one.", l.match, o.Path, l.ref)
	}
	return fmt.Sprintf("In %s, %s of %s is %s, but the push changed it from %s to %s.", l.match, o.Path, l.ref, here, from, to)
}

func (l *layer) mention(p object.Path, v change.Value) string {
	if !v.Present {
		return "unset"
	}
	return secret.Mention(l.ref, p, v.Content)
}

// isSameButForDefaults reports whether the server would store the same if the source had v at p.
func (l *layer) isSameButForDefaults(p object.Path, v change.Value) bool {
	with := l.object
	if p[len(p)-1].Item {
		with = object.Remove(with, p)
	}
	with = object.Put(with, p, v.Content)
	bare := func(o object.Object) object.Object { return tidy.Bare(spelling.AsStored(o), nil) }
	return object.Has(with, p) && len(change.Diff(bare(with), bare(l.object), l.schema)) == 0
}

// isNotStored reports whether the source has a value at p that the server drops, such as initialDelaySeconds: 0.
func (l *layer) isNotStored(p object.Path) bool {
	return object.Has(l.object, p) && !object.Has(spelling.AsStored(l.object), p)
}

// wasApplied reports whether the manifest that was last applied had a field.
func (l *layer) wasApplied(p object.Path) bool {
	applied, _ := tidy.LastApplied(l.change.After)
	return object.Has(applied, p)
}

// isPastIt reports whether a later change accounts for the value that the source has.
func (l *layer) isPastIt(o change.Overlap) bool {
	return slices.ContainsFunc(l.later, func(c recorded.Change) bool { return c.AccountsFor(o) })
}
