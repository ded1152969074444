package backport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// hotfix is the changes of one object, less all that belongs in no source.
type hotfix struct {
	ref object.Ref
	// changes are the oldest first, and earlier the newest.
	changes, earlier      []recorded.Change
	overwrite, allEarlier bool
}

func (h hotfix) creates() bool { return intent.Action(h.changes[0].Action) == intent.Creating }

// after is the object as the last push left it, if the record has that.
func (h hotfix) after() object.Object { return h.changes[len(h.changes)-1].After }

// hotfixesOf sorts a request's changes by object.
func hotfixesOf(r Request) (all []hotfix, notes []string, err error) {
	pauses := pause.Join(recorded.PausesOf(slices.Concat(r.Changes, r.Earlier)))
	if r.Undone {
		notes = append(notes, "This push was undone since, so the cluster no longer has it.")
	}
	home := func(c recorded.Change) object.Ref {
		if c.Object.Namespace != "" {
			c.Object.Namespace = cmp.Or(r.Namespace, c.Object.Namespace)
		}
		return c.Object
	}
	for _, group := range recorded.ByObject(r.Changes, home) {
		h := hotfix{ref: home(group[0]), changes: forSource(group, pauses), earlier: forSource(r.Earlier, pauses), overwrite: r.Overwrite, allEarlier: r.AllEarlier}
		for _, c := range h.changes {
			if err := checkFit(c); err != nil {
				return nil, nil, err
			}
			if doubt := doubts[report.Status(c.Result)]; doubt != "" {
				notes = append(notes, fmt.Sprintf("The change of %s %s.", h.ref, doubt))
			}
		}
		h.earlier = slices.DeleteFunc(h.earlier, func(c recorded.Change) bool { return !c.Object.Same(group[0].Object) || checkFit(c) != nil })
		if len(h.changes) > 0 {
			all = append(all, h)
		}
	}
	if all == nil {
		return nil, nil, refuse("Nothing in the change of %s belongs in a source. A pause, a restart, a status and who owns a field stay in the cluster.", r.Changes[0].Object)
	}
	return all, notes, nil
}

var doubts = map[report.Status]string{
	report.Previewed: "was only a dry run, so the cluster may not have it",
	report.Refused:   "was refused, so the cluster may not have it",
	report.Failed:    "was written only in part",
	report.Unknown:   "may not have reached the cluster",
}

// forSource returns the changes with the operations that a source can have, and drops those that have none.
func forSource(changes []recorded.Change, pauses []pause.Pause) (kept []recorded.Change) {
	for _, c := range changes {
		c.Ops = slices.DeleteFunc(slices.Clone(c.Ops), func(op change.Op) bool {
			return slices.ContainsFunc(ofTheCluster, op.Path.Under) || tidy.IsServerMetadata(op.Path) ||
				pause.IsMarkAt(op.Path) || pause.AnyTouches(pauses, c.Object, op.Path)
		})
		if len(c.Ops) > 0 && !intent.Action(c.Action).KeepsValues() {
			kept = append(kept, c)
		}
	}
	return kept
}

var ofTheCluster = []object.Path{object.Fields("status"), object.Fields("metadata", "ownerReferences"), object.RestartedAtPath}

// checkFit refuses a change that would put a Secret's value in a file.
func checkFit(c recorded.Change) error {
	if !secret.IsRef(c.Object) || intent.Action(c.Action) == intent.Deleting {
		return nil
	}
	paths := c.Masked()
	for _, op := range c.Ops {
		if secret.Holds(op.Path) && !slices.ContainsFunc(paths, op.Path.Under) {
			paths = append(paths, op.Path)
		}
	}
	if paths != nil {
		return refuse("A Secret's values are never written to a file. Put %s of %s where its source keeps them, such as a vault or an encrypted file.", text.ListOf(paths), c.Object)
	}
	return nil
}
