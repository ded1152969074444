package review

// This file has the phases from reading the objects to a review with its dry run.

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/tui/screen"
)

// serverAsked is the result of a dry run on an aggregated API.
type serverAsked struct{ review push.Review }

// dropReview stops the dry runs and shows no diff, for a phase that has none.
func (m *Model) dropReview(next phase) {
	m.dryRuns.close()
	m.phase, m.dryRuns = next, nil
	m.display.clear()
}

// prepare lays the batch on the objects as they are now.
func (m *Model) prepare() tea.Cmd {
	batch, how := m.batch.With(m.chosen), edit.Preparation{RestartUsers: m.restarts.wanted, Pause: m.pauses}
	m.dropReview(preparing)
	m.session.SetPartial(m.leftOut != nil)
	return m.start(preparing, newJob(m.Env.Ctx, checkingLabel, func(ctx context.Context) tea.Msg {
		plans, restarted := edit.Prepare(ctx, batch, how)
		return prepared{plans, restarted}
	}))
}

func (m *Model) adoptPlans(p prepared) tea.Cmd {
	if m.isEnding() {
		return nil
	}
	m.dryRuns, m.restarts.added = newDryRuns(m.Env.Ctx, p.plans, m.chosen), p.restarted
	return tea.Batch(m.dryRuns.start(), m.dryRuns.preview())
}

func (m *Model) adoptDryRun(msg dryRunMsg) tea.Cmd {
	switch {
	case msg.from != m.dryRuns || m.isEnding():
	case msg.isPreview && m.phase == preparing:
		m.show(&shown{Review: msg.review})
	case !msg.isPreview:
		m.dryRuns.note(msg.strategy, msg.review)
		if msg.strategy != m.chosen.Filled().Strategy {
			return nil
		}
		m.show(&shown{Review: msg.review, checked: true})
		if m.phase == awaitingDryRun {
			return m.pushIfSeen()
		}
	}
	return nil
}

// show draws a review. The first after reading the objects also asks about any overlap.
func (m *Model) show(s *shown) {
	m.display.show(s)
	if m.phase != preparing {
		return
	}
	m.phase = reviewing
	if s.overlapping() >= 0 {
		m.askAboutOverlap()
	}
}

func (m *Model) askAboutOverlap() {
	s := m.display.shown
	m.Request(screen.Open{Model: overlapScreen(m.Env, s, s.overlapping(), m.display.revealed, m.session.CanEdit())})
}

// choose changes the options. The last diff stays up, marked as checking, until the new one comes.
func (m *Model) choose(o strategy.Options) tea.Cmd {
	m.chosen = o
	// What a strategy changes or recreates decides what needs a restart, or a pause.
	if m.phase == unfinished || m.restarts.wanted || m.pauses {
		return m.prepare()
	}
	if !m.dryRuns.holdFor(o) {
		m.dryRuns.close()
		m.dryRuns = newDryRuns(m.Env.Ctx, m.dryRuns.plans, o)
		m.display.markOutdated()
		return m.dryRuns.start()
	}
	review, answered := m.dryRuns.answer(o.Filled().Strategy)
	if !answered {
		m.display.markOutdated()
		return m.dryRuns.ask(o.Filled().Strategy)
	}
	m.show(&shown{Review: review, checked: true})
	return nil
}

func (m *Model) chooseManager(name string) tea.Cmd {
	err := strategy.CheckManager(name)
	if err != nil {
		m.Complain(err)
		return nil
	}
	o := m.chosen
	switch name {
	case o.Filled().Manager:
		return nil
	case m.options.Push.Filled().Manager:
		// Naming a manager bears on what auto does, and the default is not a name given.
		o.Manager = m.options.Push.Manager
	default:
		o.Manager = name
	}
	return m.choose(o)
}

func (m *Model) askServer() tea.Cmd {
	session, plans := m.session, m.dryRuns.plans.With(m.chosen)
	return m.start(askingServer, newWriteJob(m.Env.Ctx, "Sending a dry run", func(ctx context.Context, _ func(string)) tea.Msg {
		return serverAsked{session.AskServer(ctx, plans)}
	}))
}

// adoptServerAnswer takes a dry run that the server stored for the push that it was.
func (m *Model) adoptServerAnswer(asked serverAsked) tea.Cmd {
	results := asked.review.Results()
	if slices.ContainsFunc(results, wrote) {
		return m.adoptResults(pushResults{review: asked.review, results: results, caveat: "The server stored the dry run."})
	}
	m.phase = reviewing
	m.dryRuns.note(m.chosen.Filled().Strategy, asked.review)
	m.show(&shown{Review: asked.review, checked: true})
	return nil
}
