package review

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/checklist"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// leftOut are the items that the user has taken out of the batch, in its order.
// Nothing after the batch knows of them, so each check is made as if they had never been in it.
type leftOut []heldItem

type heldItem struct {
	push.Item
	// at is its place among all items.
	at int
}

// keptMsg says of each of all items whether it is to be pushed.
type keptMsg []bool

func split(all push.Batch, isKept []bool) (kept push.Batch, out leftOut) {
	for i, item := range all {
		if isKept[i] {
			kept = append(kept, item)
		} else {
			out = append(out, heldItem{item, i})
		}
	}
	return kept, out
}

// join undoes split. Kept may have lost items since, to a push that stopped halfway.
func (out leftOut) join(kept push.Batch) (all push.Batch, isKept []bool) {
	all, isKept = slices.Clone(kept), slices.Repeat([]bool{true}, len(kept))
	for _, held := range out {
		at := min(held.at, len(all))
		all, isKept = slices.Insert(all, at, held.Item), slices.Insert(isKept, at, false)
	}
	return all, isKept
}

// again leaves the same objects out of a batch that was read anew, unless it has no others.
func (out leftOut) again(all push.Batch) (push.Batch, leftOut) {
	refs, isKept := out.refs(), make([]bool, len(all))
	for i, item := range all {
		at := slices.Index(refs, item.Intent.Subject().Ref)
		isKept[i] = at < 0
		if at >= 0 {
			refs = slices.Delete(refs, at, at+1)
		}
	}
	if !slices.Contains(isKept, true) {
		return all, nil
	}
	return split(all, isKept)
}

func (out leftOut) refs() (refs []object.Ref) {
	for _, held := range out {
		refs = append(refs, held.Intent.Subject().Ref)
	}
	return refs
}

// names keeps a sentence to one line.
func (out leftOut) names() string {
	const room = 45
	names := text.ListOf(out.refs())
	if len(names) > room {
		return text.Count(len(out), "object")
	}
	return names
}

func (m *Model) leaveOutOffer() []offer {
	s := m.display.shown
	switch {
	case s.results != nil:
	case m.leftOut != nil:
		return []offer{{keymap.LeaveOut, "puts back what is left out: " + m.leftOut.names() + "."}}
	case len(m.batch) > 1 && s.isDeadEnd():
		return []offer{{keymap.LeaveOut, "leaves objects out, so that the rest can be pushed."}}
	}
	return nil
}

func (m *Model) leaveOutHandler() keymap.Handler {
	alone := len(m.batch)+len(m.leftOut) < 2
	hasAdded := len(m.display.shown.Trials) > 1 || m.display.current().Plan.Paused != nil
	return keymap.On(keymap.LeaveOut, m.askWhatToPush).
		DisabledIf(alone && hasAdded && m.pauses, "The pause goes with its change. "+m.key(keymap.Pause)+" takes it out.").
		DisabledIf(alone && hasAdded, "The restarts go with their change. "+m.key(keymap.Restart)+" takes them out.").
		DisabledIf(alone, "Only a change of several objects can leave one out.").
		DisabledIf(m.phase == unfinished, "Check the change again first, with "+m.key(keymap.Push)+".")
}

func (m *Model) askWhatToPush() {
	all, isKept := m.leftOut.join(m.batch)
	o := checklist.Options{Title: "Objects to push", Reply: func(kept []bool) tea.Msg { return keptMsg(kept) }}
	// The trials begin with those of the batch, in its order. Restarts follow.
	trials := m.display.shown.Trials
	for i, item := range all {
		row := checklist.Row{Ref: item.Intent.Subject().Ref, Kept: isKept[i]}
		if row.Kept {
			if trials[0] == m.display.current() {
				o.Chosen = i
			}
			if m.display.shown.checked {
				row.Detail = views.Outcome(trials[:1])
			}
			row.Ref, trials = trials[0].Plan.Ref, trials[1:]
		}
		o.Rows = append(o.Rows, row)
	}
	m.Request(screen.Open{Model: checklist.New(m.Env, o)})
}

// keep reviews only some of all items.
func (m *Model) keep(isKept []bool) tea.Cmd {
	all, _ := m.leftOut.join(m.batch)
	m.batch, m.leftOut = split(all, isKept)
	m.display.rewind()
	return m.prepare()
}
