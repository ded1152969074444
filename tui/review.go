package tui

import (
	"cmp"
	"errors"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

func (f *flow) scope() keymap.Scope { return f.changes.Scope(keymap.Review) }

func (f *flow) key(action keymap.Action) string { return f.app.Keys.Key(keymap.Review, action) }

func (f *flow) locate(h *views.Header) {
	if f.shown != nil {
		h.Namespace = cmp.Or(f.current().Plan.Ref.Namespace, h.Namespace)
	}
}

func (f *flow) drawn() { f.seen = f.shown }

// waits keeps the keys after a push that waits, since they may be its confirmation.
func (f *flow) waits(action keymap.Action) bool { return f.armed != nil && action != keymap.Back }

// current returns the trial of the object that the user is at.
func (f *flow) current() *push.Trial { return f.shown[min(f.changes.Current(), len(f.shown)-1)] }

func (f *flow) findings() (all []finding.Finding) {
	for _, r := range f.results {
		all = append(all, r.News...)
	}
	for _, t := range f.shown {
		all = append(all, t.Findings...)
	}
	return all
}

func (f *flow) press(action keymap.Action, key tea.KeyMsg) {
	switch {
	case f.armed != nil:
		f.armed = nil
	case f.shown != nil && f.changes.Press(action, key):
	case action == keymap.Back:
		if f.mayQuit(action) {
			f.leave()
		}
	case f.job == nil && f.shown != nil:
		// Any key before there is a review is dropped.
		f.act(action)
	}
}

func (f *flow) act(action keymap.Action) {
	switch a, o := f.app, f.options; action {
	case keymap.Push:
		f.wantPush()
	case keymap.Edit:
		f.editAgain()
	case keymap.Strategy:
		f.pickStrategy()
	case keymap.Manager:
		f.pickManager()
	case keymap.Force:
		o.Force = !o.Force
		f.choose(o)
	case keymap.Reload:
		f.prepare()
	case keymap.Reveal:
		f.revealed = !f.revealed
		f.drawDiffs()
	case keymap.Details:
		if found, ok := f.changes.Finding(); ok {
			a.read("Finding", views.FindingInFull(found))
		} else {
			a.say(views.Plain, "There are no findings.")
		}
	case keymap.ShowOwners:
		if p := f.current().Plan; p.Live != nil {
			a.read("Owners of "+p.Ref.String(), views.Owners(p.Live, time.Now(), a.width)).pager.Words = false
		} else {
			a.say(views.Plain, p.Ref.String()+" does not exist yet, so it has no owners.")
		}
	case keymap.OpenOwner:
		f.openOwner()
	case keymap.Repair:
		f.repair()
	case keymap.SavePatch:
		f.savePatch()
	case keymap.CopyPatch:
		f.copyPatch()
	}
}

func (f *flow) editAgain() {
	if f.session.CanEdit() {
		f.edit(f.findings())
	} else {
		f.app.complain(errors.New("this change has no buffer to edit"))
	}
}

func (f *flow) heading(i int) views.Line {
	t := f.shown[i]
	l := views.Text(views.Bold|views.Underline, t.Plan.Ref.String())
	if ns := t.Plan.Ref.Namespace; ns != "" {
		l = l.Add(views.Muted, " in "+ns)
	}
	var outcome views.Line
	switch {
	case f.results != nil:
		outcome = views.Ended(f.results[i].Status)
	case f.checked():
		outcome = views.Outcome(f.shown[i : i+1])
	default:
		outcome = views.Outcome(nil)
	}
	return views.Join(l.Add(views.Muted, " · "+string(t.Action)+" by "+string(t.Strategy)+"  "), outcome)
}

func (f *flow) title() views.Line {
	l := views.Text(views.Muted, "Review ")
	if len(f.shown) > 1 {
		return l.Add(views.Bold, text.Count(len(f.shown), "object"))
	}
	t := f.shown[0]
	l = l.Add(views.Bold, t.Plan.Ref.String())
	if sub := t.Plan.Target.Subresource; sub != "" {
		l = l.Add(views.Muted, " · "+sub)
	}
	if t.Action != intent.Updating {
		l = l.Add(views.Muted, " · ").Add(views.Warn|views.Bold, string(t.Action))
	}
	return l
}

func (f *flow) statusBar(width int) views.Line {
	bar := views.StatusBar{Options: f.options.Filled(), Findings: f.findings(), Outcome: views.Outcome(f.tried(f.options.Strategy))}
	bar.Auto, bar.Strategy = bar.Strategy == strategy.Auto, f.resolve(bar.Strategy)
	switch {
	case f.job != nil:
		bar.Outcome = views.Text(views.Accent|views.Bold, "… pushing")
	case f.results != nil:
		bar.Outcome = views.Ended(gravest(f.results))
	}
	return bar.Line(width)
}

func (f *flow) page(width, height int) views.Page {
	if f.shown == nil {
		label := "Checking the change…"
		if f.job != nil {
			label = f.job.label
		}
		return views.Page{Body: []views.Line{nil, views.Text(views.Muted, "  "+label)}, Hints: f.app.Keys.Hints(keymap.Review, keymap.Back)}
	}
	var below []views.Line
	advice, roomy := f.advice(), height >= 8
	if roomy && f.app.message != nil {
		advice = slices.Insert(advice, 0, f.app.message)
	}
	for _, l := range advice {
		below = append(below, views.Join(views.Indent(1), l).WrapWords(width-1, views.Indent(3))...)
	}
	if below = below[:min(len(below), height/2)]; roomy {
		below = slices.Insert(below, 0, views.Rule(width))
	}
	p := f.changes.Page(width, height-len(below))
	p.Body = slices.Concat(p.Body, make([]views.Line, height-len(below)-len(p.Body)), below)
	p.Title, p.Hints, p.HasMessage = f.title(), f.hints(), roomy
	if p.Status == nil {
		p.Status = f.statusBar(width - 2)
	}
	return p
}

// advice is what stands between the diff and the status bar.
func (f *flow) advice() (lines []views.Line) {
	if _, asking := f.app.top().(*askScreen); asking {
		return []views.Line{f.question}
	}
	if f.job != nil {
		return []views.Line{views.Text(views.Accent, f.job.label)}
	}
	for _, remark := range f.remarks {
		lines = append(lines, views.Notice(views.Warn, remark))
	}
	if f.armed != nil {
		return append(lines, views.Text(views.Accent, "The push waits for the dry run. "+f.key(keymap.Back)+" calls it off."))
	}
	for _, o := range f.offers() {
		lines = append(lines, views.Text(views.Accent|views.Bold, f.key(o.action)).Add(views.Plain, " "+o.does))
	}
	return lines
}

func (f *flow) hints() []keymap.Hint {
	if f.job != nil {
		return f.app.Keys.Hints(f.scope(), keymap.Interrupt)
	}
	actions := []keymap.Action{keymap.Accept, keymap.Push}
	if f.session.CanEdit() {
		actions = append(actions, keymap.Edit)
	}
	actions = append(actions, keymap.Strategy, keymap.Manager, keymap.Force)
	if f.current().Plan.Ref.Type() == "Secret" {
		actions = append(actions, keymap.Reveal)
	}
	if slices.ContainsFunc(f.findings(), func(found finding.Finding) bool { return found.Detail != "" }) {
		actions = append(actions, keymap.Details)
	}
	return f.app.Keys.Hints(f.scope(), append(actions, keymap.Next, keymap.Back, keymap.SideBySide, keymap.Unfold,
		keymap.Search, keymap.ShowOwners, keymap.SavePatch, keymap.CopyPatch)...)
}
