package review

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/tui/picker"
)

// eagerBatch is the most objects for which every strategy is tried unasked.
const eagerBatch = 8

// dryRuns are those of some plans under one manager, force and cascade, by
// strategy. When any of those changes, the review starts new ones.
type dryRuns struct {
	ctx     context.Context
	stop    context.CancelFunc
	plans   push.Plans
	options strategy.Options
	asked   map[strategy.Name]bool
	answers map[strategy.Name]push.Review
	// picker is the last strategy picker, whose rows fill in as answers come. It may be nil.
	picker *picker.Model
}

type dryRunMsg struct {
	from     *dryRuns
	strategy strategy.Name
	review   push.Review
	// isPreview is set if the server was not asked.
	isPreview bool
}

func newDryRuns(ctx context.Context, plans push.Plans, o strategy.Options) *dryRuns {
	d := &dryRuns{plans: plans, options: o, asked: map[strategy.Name]bool{}, answers: map[strategy.Name]push.Review{}}
	d.ctx, d.stop = context.WithCancel(ctx)
	return d
}

func (d *dryRuns) close() {
	if d != nil {
		d.stop()
	}
}

// holdFor reports whether o differs from the dry runs' options in its strategy at most.
func (d *dryRuns) holdFor(o strategy.Options) bool {
	o.Strategy = d.options.Strategy
	return o == d.options
}

// preview judges the plans without the server, so that there is a diff to read meanwhile.
func (d *dryRuns) preview() tea.Cmd {
	ctx, plans := d.ctx, d.plans.With(d.options)
	return func() tea.Msg { return dryRunMsg{from: d, review: plans.Preview(ctx), isPreview: true} }
}

func (d *dryRuns) start() tea.Cmd {
	if len(d.plans) <= eagerBatch {
		return d.askAll()
	}
	return d.ask(d.options.Filled().Strategy)
}

func (d *dryRuns) askAll() tea.Cmd {
	var cmds []tea.Cmd
	for _, name := range strategy.Names() {
		cmds = append(cmds, d.ask(strategy.Name(name)))
	}
	return tea.Batch(cmds...)
}

func (d *dryRuns) ask(name strategy.Name) tea.Cmd {
	if d.asked[name] {
		return nil
	}
	d.asked[name] = true
	o := d.options
	o.Strategy = name
	ctx, plans := d.ctx, d.plans.With(o)
	return func() tea.Msg { return dryRunMsg{from: d, strategy: name, review: plans.Try(ctx)} }
}

func (d *dryRuns) note(name strategy.Name, review push.Review) {
	d.answers[name] = review
	if d.picker != nil {
		d.picker.SetRows(strategyRows(d))
	}
}

func (d *dryRuns) answer(name strategy.Name) (review push.Review, answered bool) {
	review, answered = d.answers[name]
	return review, answered
}
