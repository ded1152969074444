package review

import (
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// display holds the diffs on the screen, and knows which of them the user can have seen.
type display struct {
	// shown is nil while there is no review.
	shown *shown
	// revision counts the reviews that were shown.
	revision int
	// drawn is the last of them that reached the terminal, and agreed the one
	// that had when the user asked for a push.
	drawn, agreed *shown

	// namespaces are those of the objects that are shown.
	namespaces []string

	revealed bool
	changes  views.Changes
	page     views.Page
}

func (d *display) show(s *shown) {
	d.shown = s
	d.revision++
	d.makeDiffs()
	refusal, refused := finding.FirstError(s.findings())
	if refused {
		d.changes.Seek(refusal)
	}
}

// markOutdated keeps the diffs up, as those of options that are no longer chosen.
func (d *display) markOutdated() {
	d.shown = &shown{Review: d.shown.Review}
	d.makeDiffs()
}

func (d *display) clear() { d.shown, d.drawn, d.agreed = nil, nil, nil }

// rewind forgets the place, the search and the folds.
func (d *display) rewind() { d.changes = views.Changes{} }

func (d *display) noteDrawn(revision int) {
	if revision == d.revision {
		d.drawn = d.shown
	}
}

func (d *display) toggleReveal() {
	d.revealed = !d.revealed
	d.makeDiffs()
}

// current returns the trial of the object that the user is at.
func (d *display) current() *push.Trial {
	return d.shown.Trials[min(d.changes.Current(), len(d.shown.Trials)-1)]
}

func (d *display) makeDiffs() {
	s := d.shown
	members := views.MembersOf(s.Trials...)
	diffs, batch := make([]*views.Diff, len(members)), make([]views.Reviewed, len(members))
	for i, t := range s.Trials {
		batch[i] = views.Reviewed{Member: members[i], Action: t.Action, Unchanged: t.Unchanged, Diff: s.diff(i, d.revealed)}
		if s.results != nil {
			batch[i].Ended = s.results[i].Status
		}
		diffs[i] = views.NewDiff(batch[i].Diff)
		if len(diffs) > 1 {
			diffs[i].Heading = d.heading(i)
		}
	}
	d.namespaces = members.Namespaces()
	d.changes.SetDiffs(diffs...)
	d.changes.SetSummary(views.Summarize(batch))
}

// namespace is what the header says of where the objects are.
func (d *display) namespace() string {
	if len(d.namespaces) > 1 {
		return "(several)"
	}
	return strings.Join(d.namespaces, "")
}

func (d *display) heading(i int) views.Line {
	s := d.shown
	t := s.Trials[i]
	l := views.Text(views.Bold|views.Underline, t.Plan.Ref.String())
	if t.Plan.Ref.Namespace != "" {
		l = l.Add(views.Muted, " in "+t.Plan.Ref.Namespace)
	}
	outcome := views.Outcome(nil)
	if s.results != nil {
		outcome = views.Ended(s.results[i].Status)
	} else if s.checked {
		outcome = views.Outcome(s.Trials[i : i+1])
	}
	how := string(t.Action)
	if t.Action != intent.Deleting {
		how += " by " + string(t.Strategy)
	}
	return views.Join(l.Add(views.Muted, " · "+how+"  "), outcome)
}

func (d *display) title() views.Line {
	l := views.Text(views.Muted, "Review ")
	if len(d.shown.Trials) > 1 {
		l = l.Add(views.Bold, text.Count(len(d.shown.Trials), "object"))
		if len(d.namespaces) > 1 {
			l = l.Add(views.Muted, " in ").Add(views.Bold, text.Count(len(d.namespaces), "namespace"))
		}
		return l
	}
	t := d.shown.Trials[0]
	l = l.Add(views.Bold, t.Plan.Ref.String())
	if t.Plan.Subresource != "" {
		l = l.Add(views.Muted, " · "+t.Plan.Subresource)
	}
	if t.Action != intent.Updating {
		l = l.Add(views.Muted, " · ").Add(views.Warn|views.Bold, string(t.Action))
	}
	return l
}

func (d *display) statusBar(chosen strategy.Options) views.StatusBar {
	s := d.shown
	bar := views.StatusBar{Options: chosen.Filled(), Findings: s.findings(), Outcome: views.Outcome(s.Trials)}
	bar.Auto, bar.Deletes = bar.Strategy == strategy.Auto, s.onlyDeletes()
	if bar.Auto && s.checked {
		bar.Strategy = s.commonStrategy()
	}
	if s.results != nil {
		bar.Outcome = views.Ended(gravest(s.results))
	}
	return bar
}
