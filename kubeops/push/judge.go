package push

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/tidy"
)

// verdict is the server's result, compared with what was desired.
type verdict struct {
	// actual is the result, less what other writers did meanwhile.
	actual object.Object
	// shown is actual, less the defaults and bookkeeping that the server adds.
	shown    object.Object
	findings []finding.Finding
	marks    []Mark
	// untouchedDiffer is set if the result differs where the change does not reach.
	untouchedDiffer bool
}

// judge explains each difference between the desired object and the server's
// result. With busy set, others may have written since the plan read live.
func (t *Trial) judge(result object.Object, busy bool) verdict {
	p := t.Plan
	j := judgement{Trial: t, result: result, filled: p.filledIn(result)}
	var theirs, unshown []change.Op
	var index *owners.Index
	for _, d := range change.Diff(t.desired, result, p.schema) {
		touched := t.touches(d)
		if !touched && t.isBookkeeping(d.Path, result) {
			unshown = append(unshown, d)
			continue
		}
		if busy && !touched {
			if index == nil {
				index = owners.NewIndex(result)
			}
			if d.Removed || slices.ContainsFunc(index.Touching(d.Path), func(m owners.Manager) bool { return m.Name != t.Manager }) {
				theirs, unshown = append(theirs, d), append(unshown, d)
				continue
			}
		}
		j.untouchedDiffer = j.untouchedDiffer || !touched
		if !j.explain(d, touched) {
			unshown = append(unshown, d)
		}
	}
	j.actual, j.shown = change.Revert(result, theirs), change.Revert(result, unshown)
	if now, _ := lastAppliedPath.Get(result); !busy && !object.Equal(now, object.At(t.desired, "metadata", "annotations", object.LastApplied)) {
		j.findings = append(j.findings, warning(finding.LastApplied, finding.Server, nil,
			fmt.Sprintf("As %s, the server rewrites last-applied with what is sent, however partial.", t.Manager)))
	}
	return j.verdict
}

const statusIgnored = "The server would drop this: status is written through --subresource status."

type judgement struct {
	*Trial
	verdict
	result object.Object
	filled func(object.Path) bool
}

// explain records what there is to say of a difference, and reports whether
// the diff should show it.
func (j *judgement) explain(d change.Op, touched bool) bool {
	was, wasLive := d.Path.Get(j.Plan.Live)
	if d.Added && d.Path[len(d.Path)-1].Item && len(d.Path[len(d.Path)-1].Keys) == 0 {
		was, wasLive = d.To, touched && j.removesItem(d)
	}
	stays := wasLive && !d.Removed && object.Equal(was, d.To)
	isFile := j.Plan.file != nil
	switch {
	case d.Removed && (d.From == nil || blank(d.From) && !j.Plan.isCustom()), d.Added && blank(d.To) && !stays:
		// The server does not tell this empty value from an absent one. Over a
		// live value the diff shows it as typed, and otherwise it is no change.
		return d.Removed && (!wasLive || blank(was))
	case d.Added && !wasLive && j.filled(d.Path):
		return false
	case stays && d.Added && isFile, isFile && isReordering(d):
		// A file does not decide what other managers keep, or where.
	case stays && d.Added && j.filled(d.Path) && !j.ruledIgnored(d.Path):
		j.findings = append(j.findings, note(finding.Mutated, finding.Server, d.Path, "This is the default, so the server puts it back."))
	case touched && (stays || d.Removed || isReordering(d)):
		j.findings = append(j.findings, j.ignored(d))
	case !d.Removed && j.filled(d.Path) && (touched && d.Added || !touched && j.mayDrop() == ""):
		j.marks = append(j.marks, Mark{d.Path, "default"})
	case !touched && !d.Added && j.mayDrop() == finding.Error && (d.Removed || j.filled(d.Path)):
		j.findings = append(j.findings, failure(finding.Drops, finding.Server, d.Path,
			fmt.Sprintf("Applying as %s would also remove %s, which you did not touch. Use the patch strategy.", j.Manager, d.Path)))
	case !touched && !d.Added && j.mayDrop() == finding.Warning && !object.Has(j.Plan.file.content, d.Path):
		// Reported with all else that the file no longer lists.
	default:
		j.marks = append(j.marks, Mark{d.Path, "by the server"})
		j.findings = append(j.findings, j.mutated(d))
	}
	return true
}

// mayDrop says how grave it is if the strategy removes an untouched field, or
// is "" for a strategy that cannot, so that any removal is the server's own.
func (t *Trial) mayDrop() finding.Severity {
	switch {
	case t.Strategy != ServerSide:
		return ""
	case t.Plan.file != nil:
		return finding.Warning
	}
	return finding.Error
}

func (p *Plan) isCustom() bool { return p.schema != nil && p.schema.Custom }

func isReordering(d change.Op) bool {
	_, fromList := d.From.([]any)
	_, toList := d.To.([]any)
	return fromList && toList
}

func (t *Trial) touches(d change.Op) bool {
	return t.removesItem(d) || slices.ContainsFunc(t.ops, func(op change.Op) bool {
		// A removed item's index is its old one, and another item may have it now.
		last := op.Path[len(op.Path)-1]
		return op.Path.Overlaps(d.Path) && (!op.Removed || !last.Item || len(last.Keys) > 0 || op.Path.Under(d.Path))
	})
}

// removesItem reports whether d brings back a list item that the change removes.
func (t *Trial) removesItem(d change.Op) bool {
	return d.Added && slices.ContainsFunc(t.ops, func(op change.Op) bool {
		return op.Removed && len(op.Path) == len(d.Path) && op.Path.Under(d.Path[:len(d.Path)-1]) && object.Equal(op.From, d.To)
	})
}

// isBookkeeping reports whether the server keeps the value at path for itself.
func (t *Trial) isBookkeeping(path object.Path, result object.Object) bool {
	switch {
	case path[0].Field == "status":
		return t.Plan.Target.Subresource != "status"
	case path[0].Field != "metadata" || len(path) < 2:
		return false
	case path[1].Field == "annotations":
		return path.Under(lastAppliedPath) || object.Has(result, path) && !object.Has(tidy.Show(result, tidy.Defaults, nil), path)
	}
	return path[1].Field == "managedFields" || slices.Contains(serverMetadata, path[1].Field)
}

func (t *Trial) ruledIgnored(path object.Path) bool {
	_, ok := t.ruleAt(finding.Ignored, path)
	return ok
}

func (j *judgement) ignored(d change.Op) finding.Finding {
	at := j.edited(d.Path)
	if ruled, ok := j.ruleAt(finding.Ignored, d.Path); ok {
		return ruled
	}
	message := "The server would drop this. Its feature may be off in this cluster, or a webhook undoes it."
	switch {
	case d.Path[0].Field == "status" && j.Plan.Target.Subresource == "":
		message = statusIgnored
	case isReordering(d):
		message = "The items would not end up in this order. Use the patch strategy."
	case j.Strategy == ServerSide && d.Added:
		message = "Leaving this out of an apply does not remove it. Use the patch strategy."
		if names := j.otherOwners(d.Path); names != "" {
			message = fmt.Sprintf("This would stay, since %s owns it too. Use the patch strategy.", names)
		}
	case !d.Removed:
		message = "The server would keep the old value, and drop this change."
	}
	return failure(finding.Ignored, finding.Server, at, message)
}

func (t *Trial) mutated(d change.Op) finding.Finding {
	what := fmt.Sprintf("sets %s to %s", t.spelled(d.Path), t.brief(d.Path, d.To))
	if d.Added {
		what = fmt.Sprintf("adds %s", t.spelled(d.Path))
	} else if d.Removed {
		what = fmt.Sprintf("removes %s", t.spelled(d.Path))
	}
	return warning(finding.Mutated, finding.Server, d.Path, "The server, or a webhook, "+what+".")
}

// edited returns the field that the user edited at or under path, if there is
// just one, and otherwise path.
func (t *Trial) edited(path object.Path) object.Path {
	if under := t.opsUnder(path); len(under) == 1 {
		return under[0]
	}
	return path
}

func (t *Trial) opsUnder(path object.Path) []object.Path {
	return slices.DeleteFunc(change.Paths(t.ops), func(p object.Path) bool { return !p.Under(path) })
}
