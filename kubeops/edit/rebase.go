package edit

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
)

// rebase moves the draft on past a push, so that a later save is read as a change
// from what was pushed, and the push is not taken for someone else's.
func (s *Session) rebase(results []push.Result) {
	b := s.buffer
	if b == nil {
		return
	}
	draft, moved := b.Draft, false
	draft.Objects, draft.Bases, draft.Shown = slices.Clone(draft.Objects), slices.Clone(draft.Bases), slices.Clone(draft.Shown)
	for _, r := range results {
		if r.Status.Wrote() {
			b.first = nil
		}
		plan := r.Trial.Plan
		i, edited := b.madeFrom[plan.Item.Intent.Subject().Ref]
		switch {
		case !edited:
		case r.Restored != "":
			// A failed recreate has put the old object back under a new uid.
			draft.Bases[i], moved = object.With(draft.Bases[i], r.Restored, "metadata", "uid"), true
		case r.Status == report.Pushed && r.After != nil:
			draft.Objects[i], draft.Bases[i], draft.Shown[i], moved = plan.Ref, pushedBase(draft.Bases[i], r), plan.Typed(), true
		}
	}
	if moved {
		s.describe(draft)
	}
}

// pushedBase returns base as a push left it. What others had changed by then
// stays out, since the buffer does not show it: a later save may yet overlap with it.
func pushedBase(base object.Object, r push.Result) object.Object {
	if r.Before == nil || object.Version(r.Before) == object.Version(base) {
		return r.After
	}
	fields := r.Trial.Plan.Schema
	pushed := change.Between(r.Before, r.After, fields).Apply(base, fields, change.KeepMine)
	pushed = object.With(pushed, object.UID(r.After), "metadata", "uid")
	return object.With(pushed, object.Version(base), "metadata", "resourceVersion")
}
