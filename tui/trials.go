package tui

import (
	"cmp"
	"context"
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/views"
)

// eagerBatch is the most objects for which every strategy is tried unasked.
const eagerBatch = 8

// trials are the dry runs of some plans under one manager, force and cascade.
// When any of those changes, the flow starts new ones and these are dropped.
type trials struct {
	ctx   context.Context
	stop  context.CancelFunc
	plans push.Plans
	// of has an entry for each strategy that was asked for, nil until its answer comes.
	of map[strategy.Name][]*push.Trial
	// arrived is called with each answer. It may be nil.
	arrived func()
}

// forget drops the review.
func (f *flow) forget() {
	if f.trials != nil {
		f.trials.stop()
	}
	f.trials, f.shown, f.seen, f.armed, f.results = nil, nil, nil, nil, nil
}

// prepare lays the intents on the objects as they are now, and reviews that.
func (f *flow) prepare() {
	intents, options := f.intents, f.options
	f.forget()
	f.run(f.ctx, "Checking the change…", func(ctx context.Context) func() {
		plans := intents.With(options).Prepare(ctx)
		return func() {
			if f.ending() {
				return
			}
			f.try(plans)
			f.app.background(func(context.Context) func() {
				previews := plans.Preview(f.ctx).Trials
				return func() {
					if !f.gone && f.shown == nil && f.trials != nil && slices.Equal(f.trials.plans, plans) {
						f.show(previews)
					}
				}
			})
		}
	})
}

// try starts the dry runs afresh.
func (f *flow) try(plans push.Plans) {
	if f.trials != nil {
		f.trials.stop()
	}
	f.trials, f.results = &trials{plans: plans, of: map[strategy.Name][]*push.Trial{}}, nil
	f.trials.ctx, f.trials.stop = context.WithCancel(f.ctx)
	f.ask(f.options.Strategy)
	if len(plans) <= eagerBatch {
		f.askAll()
	}
}

func (f *flow) askAll() {
	f.ask(strategy.Auto)
	for _, s := range strategy.All {
		f.ask(s.Name)
	}
}

// resolve returns the strategy that s came to, which is Auto only if that differs between the objects.
func (f *flow) resolve(s strategy.Name) strategy.Name {
	var one strategy.Name
	for _, t := range f.shown {
		if one = cmp.Or(one, t.Strategy); s != strategy.Auto || one != t.Strategy {
			return s
		}
	}
	return one
}

// tried returns a strategy's trials, or nil if they are yet to come.
func (f *flow) tried(s strategy.Name) []*push.Trial { return f.trials.of[cmp.Or(s, strategy.Auto)] }

// checked reports whether the review shows the chosen strategy's dry run.
func (f *flow) checked() bool { return f.trials != nil && f.tried(f.options.Strategy) != nil }

func (f *flow) ask(s strategy.Name) {
	t, o := f.trials, f.options
	o.Strategy = cmp.Or(s, strategy.Auto)
	if _, asked := t.of[o.Strategy]; asked {
		return
	}
	t.of[o.Strategy] = nil
	f.app.background(func(context.Context) func() {
		answer := t.plans.With(o).Try(t.ctx).Trials
		return whileLoaded(t.ctx, func() {
			t.of[o.Strategy] = answer
			if o.Strategy == f.options.Filled().Strategy {
				f.show(answer)
				f.fire()
			}
			if t.arrived != nil {
				t.arrived()
			}
		})
	})
}

// choose changes the options. The last diff stays up, marked as checking, until the new one comes.
func (f *flow) choose(o strategy.Options) {
	was := f.options
	f.options, was.Strategy = o, o.Strategy
	switch {
	case f.results != nil:
		f.prepare()
	case was != o:
		f.try(f.trials.plans)
	case f.checked():
		f.show(f.tried(o.Strategy))
	default:
		f.ask(o.Strategy)
	}
}

func (f *flow) show(shown []*push.Trial) {
	first := f.shown == nil
	f.shown = shown
	f.drawDiffs()
	if refusal, ok := finding.FirstError(f.findings()); ok {
		f.changes.Seek(refusal)
	}
	if first {
		f.settleOverlaps()
	}
}

func (f *flow) drawDiffs() {
	diffs := make([]*views.Diff, len(f.shown))
	for i, t := range f.shown {
		diffs[i] = views.NewDiff(t.Diff(f.revealed))
		if f.results != nil {
			diffs[i] = views.NewDiff(f.results[i].Diff(f.revealed))
		}
		if len(f.shown) > 1 {
			diffs[i].Heading = f.heading(i)
		}
	}
	f.changes.SetDiffs(diffs...)
}
