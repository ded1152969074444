// Package push is the one road to the cluster. Every write takes it:
//
//	Batch ──Prepare──▶ Plans ──Try──▶ Review ──Push──▶ Results
//
// Prepare reads each item's object and works out its goal. Try has the server
// judge a strategy, and gives the Review that the user sees. Push asks for
// consent, opens a record, and writes stage by stage. None of these values
// changes once it is made.
//
// The package only sends requests and keeps their order. What to send is decided
// by intent and strategy, and what an answer means by verdict.
package push

import (
	"context"
	"slices"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/strategy"
)

// Batch is what is reviewed together, and pushed together or not at all.
type Batch []Item

// Item is one intent, with where, how and when it is pushed.
type Item struct {
	Cluster *Cluster
	Intent  intent.Intent
	Options strategy.Options
	Stage   Stage
	Answers intent.Answers
	// Ready, if set, is called just before the write, which its error stops. It may say what it waits for.
	Ready func(ctx context.Context, say func(string)) error
	// Resumed is set if the intent comes from a draft that is taken up again.
	Resumed bool
	// RestartUsers is set if the workloads that use the object are to be restarted
	// with it. Its review then fails if they cannot be found out.
	RestartUsers bool
}

// Batch returns the intents as items, each in the usual stage of its kind.
func (c *Cluster) Batch(o strategy.Options, intents ...intent.Intent) Batch {
	batch := make(Batch, len(intents))
	for i, in := range intents {
		batch[i] = Item{Cluster: c, Intent: in, Stage: stageOf(in)}.with(o)
	}
	return batch
}

// with keeps the user's choice of manager from a step of a pause.
func (item Item) with(o strategy.Options) Item {
	if _, isStep := item.Intent.(intent.Pauses); isStep {
		o.Manager = pause.Manager
	}
	item.Options = o
	return item
}

// With returns the batch with other options for every item.
func (b Batch) With(o strategy.Options) Batch {
	b = slices.Clone(b)
	for i := range b {
		b[i] = b[i].with(o)
	}
	return b
}

// WithChoicesFrom returns the batch with the overlaps that were settled in an
// earlier one, so that editing again does not ask about them again.
func (b Batch) WithChoicesFrom(earlier Batch) Batch {
	answers := map[intent.Subject]intent.Answers{}
	for _, item := range earlier {
		item.Answers.AcceptGone = false
		answers[item.Intent.Subject()] = item.Answers
	}
	b = slices.Clone(b)
	for i := range b {
		b[i].Answers = answers[b[i].Intent.Subject()]
	}
	return b
}
