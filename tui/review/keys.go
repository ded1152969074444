package review

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/verdict"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/page"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

func (m *Model) key(action keymap.Action) string { return m.Env.Keys.Key(keymap.Review, action) }

// Waits implements screen.Model. The keys after a push that waits may be its
// confirmation, and those after an edit may be for the offer of its drafts.
func (m *Model) Waits(action keymap.Action) bool {
	mayAsk := m.findingOwner || m.phase == awaitingDryRun || m.phase == opening && m.source.draftsOf != nil
	return mayAsk && action != keymap.Back && action != keymap.GoTo
}

// Bindings implements screen.Model.
func (m *Model) Bindings() keymap.Bindings {
	// A key that comes before there is a review was not meant for it.
	if m.display.shown == nil {
		return m.Bind(keymap.Review, keymap.On(keymap.Back, m.leave))
	}
	if m.phase == awaitingDryRun {
		return m.Bind(keymap.Review, keymap.On(keymap.Back, func() { m.phase = reviewing }))
	}
	changes, handlers := &m.display.changes, m.handlers()
	if m.job == nil {
		return m.Bind(changes.Scope(keymap.Review), changes.Handlers(handlers...)...)
	}
	for i, h := range handlers {
		if h.Action != keymap.Next {
			handlers[i].Disabled = "A push is under way. " + m.key(keymap.Interrupt) + " interrupts it."
		}
	}
	handlers = slices.Insert(handlers, 0, m.Ask(keymap.Interrupt, screen.Quit{Interrupt: true}))
	return m.Bind(changes.Scope(keymap.Review), changes.Handlers(handlers...)...)
}

func (m *Model) handlers() []keymap.Handler {
	d, s, t := &m.display, m.display.shown, m.display.current()
	name := t.Plan.Ref.String()
	some := func(test func(*push.Trial) bool) bool { return slices.ContainsFunc(s.Trials, test) }
	findings := s.findings()
	_, hasOwner := workload.ControllerOf(t.Plan.Live)
	return []keymap.Handler{
		keymap.OnCmd(keymap.Push, m.requestPush).
			DisabledIf(m.Env.Client.Info.ReadOnly, "Not pushed: --read-only is set.").
			DisabledIf(s.isDeadEnd(), notPushedForError).
			ListedIf(some(func(t *push.Trial) bool { return !t.Unchanged })),
		keymap.OnCmd(keymap.DryRun, m.askServer).
			DisabledIf(m.Env.Client.Info.ReadOnly, "--read-only is set, so no dry run is sent.").
			DisabledIf(!canAskServer(s), "Only an unchecked change on an aggregated API needs this. Other dry runs are sent unasked."),
		keymap.On(keymap.Edit, func() { m.enterEditor(findings) }).DisabledIf(m.job == nil && !m.session.CanEdit(), "This change has no buffer to edit."),
		keymap.OnCmd(keymap.Strategy, func() tea.Cmd {
			if s.onlyDeletes() {
				m.Request(screen.Open{Model: cascadePicker(m.Env, m.chosen)})
				return nil
			}
			m.dryRuns.picker = strategyPicker(m.Env, m.dryRuns, m.chosen, needsRecreate(s, m.dryRuns))
			m.Request(screen.Open{Model: m.dryRuns.picker})
			return m.dryRuns.askAll()
		}).DisabledIf(!some(func(t *push.Trial) bool { return !t.Plan.PatchOnly }), "A restart or a pause is always a patch.").ListedIf(!s.onlyDeletes()),
		m.leaveOutHandler(),
		keymap.On(keymap.Manager, func() { m.Request(screen.Open{Model: managerPicker(m.Env, s.Trials, m.chosen)}) }).ListedIf(!s.onlyDeletes()),
		keymap.OnCmd(keymap.Force, func() tea.Cmd {
			o := m.chosen
			o.Force = !o.Force
			return m.choose(o)
		}).ListedIf(m.chosen.Force || some(func(t *push.Trial) bool { return t.Outcome == verdict.Conflict })),
		keymap.On(keymap.Reveal, d.toggleReveal).
			DisabledIf(!some(func(t *push.Trial) bool { return secret.IsRef(t.Plan.Ref) }), "Only a Secret has masked values."),
		keymap.On(keymap.Details, func() {
			f, _ := d.changes.Finding()
			m.Request(screen.Open{Model: page.Prose(m.Env, "Finding", views.FindingInFull(f))})
		}).DisabledIf(len(findings) == 0, "There are no findings.").
			ListedIf(slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Detail != "" })),
		d.changes.Next(),
		d.changes.Back(m.leave),
		keymap.On(keymap.ShowOwners, func() {
			m.Request(screen.Open{Model: page.New(m.Env, "Field managers of "+name, views.Owners(t.Plan.Live, time.Now(), m.Window.Width))})
		}).DisabledIf(t.Plan.Live == nil, name+" does not exist yet, so it has no field managers."),
		keymap.On(keymap.SavePatch, func() { withExport(&m.Base, t, d.revealed, export.askForPath) }).DisabledIf(!hasPatch(t), noPatch(t)),
		keymap.On(keymap.CopyPatch, func() { withExport(&m.Base, t, d.revealed, export.copy) }).DisabledIf(!hasPatch(t), noPatch(t)),
		keymap.On(keymap.ShowBackport, func() { m.Request(screen.Backport{Changes: asRecorded(s.Results())}) }).
			DisabledIf(!some(func(t *push.Trial) bool { return !t.Unchanged }), "There is no change to write.").Unlisted(),
		m.restartHandler(),
		m.showRelated(),
		m.pauseHandler(),
		keymap.OnCmd(keymap.Reload, m.prepare).Unlisted(),
		keymap.OnCmd(keymap.OpenOwner, func() tea.Cmd { return m.findOwner(t) }).
			DisabledIf(!hasOwner, "No other object controls "+name+".").Unlisted(),
		m.resizeHandler(t),
		keymap.On(keymap.Repair, func() { m.repair(t) }).Unlisted(),
	}
}

// repair checks for itself whether there is anything to do, as that is too slow for every frame.
func (m *Model) repair(t *push.Trial) {
	if !tidy.Poisoned(t.Plan.Live) {
		m.Say(views.Plain, "Last-applied needs no repair.")
		return
	}
	m.dropReview(away)
	m.Request(screen.Review{Intent: intent.Repair{Ref: t.Plan.Ref}})
}
