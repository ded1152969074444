package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// wantPush answers the push key.
func (f *flow) wantPush() {
	switch {
	case f.seen == nil:
	case f.results != nil:
		f.prepare()
	case f.overlapping() >= 0:
		f.settleOverlaps()
	case f.vanished() >= 0:
		f.offerAnyway(f.vanished())
	default:
		if f.armed = f.seen; f.checked() {
			f.fire()
		}
	}
}

// fire goes on with a push that was asked for, now that its dry run is in.
func (f *flow) fire() {
	a, seen := f.app, f.armed
	if seen == nil {
		return
	}
	f.armed = nil
	var unseen []finding.Finding
	for i, t := range f.shown {
		unseen = append(unseen, slices.DeleteFunc(newFindings(seen[i], t), func(found finding.Finding) bool { return found.Severity == finding.Note })...)
	}
	switch refusal, refused := finding.FirstError(f.findings()); {
	case refused:
		a.held = nil
		f.changes.Seek(refusal)
		a.say(views.Bad, "Not pushed, because of the error above.")
	case unseen != nil:
		f.changes.Seek(unseen[0])
		fallthrough
	case !slices.EqualFunc(seen, f.shown, sameDiff):
		a.held = nil
		a.say(views.Warn, "Not pushed: the dry run has more to show. "+f.key(keymap.Push)+" pushes this.")
	default:
		review := push.Review{Trials: f.shown}
		f.confirm(review, review.Confirmations(push.Policy{Protects: a.Protected}), nil)
	}
}

func sameDiff(seen, t *push.Trial) bool {
	saw, now := seen.Diff(true), t.Diff(true)
	return seen.Action == t.Action && object.Equal(saw.Before, now.Before) && object.Equal(saw.After, now.After)
}

// confirm asks for each confirmation that is still needed, and then pushes.
func (f *flow) confirm(review push.Review, needed, given []push.Confirmation) {
	if len(needed) == 0 {
		f.push(review, push.Consent{Policy: push.Policy{Protects: f.app.Protected}, Given: given})
		return
	}
	word := needed[0].Word()
	var rest []push.Confirmation
	var statements []string
	for _, c := range needed {
		if c.Word() == word && (word == "" || c.Ref == needed[0].Ref) {
			given, statements = append(given, c), append(statements, c.Statement())
		} else {
			rest = append(rest, c)
		}
	}
	question := strings.Join(statements, " ")
	if word == "" {
		const create = "create the copy"
		about := []views.Line{views.Text(views.Plain, question)}
		f.app.pick("Is the new name or namespace meant?", views.NewPicker("choose: ", []views.Choice{
			{Value: create, About: about},
			{Value: "go back", Detail: views.Text(views.Muted, "it is a typo"), About: about},
		}), func(c views.Choice) {
			if c.Value == create {
				f.confirm(review, rest, given)
			}
		})
		return
	}
	f.question = views.Notice(views.Warn, question+" Type ").Add(views.Bold, word).Add(views.Warn, " to go on.")
	f.app.ask("name: ", "", func(typed string) error {
		if typed != word {
			return fmt.Errorf("the name is %s; nothing was pushed", word)
		}
		f.confirm(review, rest, given)
		return nil
	})
}

func (f *flow) push(review push.Review, consent push.Consent) {
	a, s, trials := f.app, f.session, review.Trials
	// A hang-up must not cut a push short: see awaitJob.
	f.run(context.WithoutCancel(f.ctx), "Pushing…", func(ctx context.Context) func() {
		var latest atomic.Pointer[string]
		results := s.Push(ctx, review, consent, func(progress string) {
			latest.Store(&progress)
			// The event loop may be waiting for this very push.
			go a.post(func() {
				if j := f.job; j != nil && j.pushes && !f.leaving {
					j.label = *latest.Load()
				}
			})
		})
		return func() { f.pushed(trials, results) }
	})
	f.job.pushes = true
}

// gravest returns the status that sums results up.
func gravest(results []push.Result) report.Status {
	for _, status := range []report.Status{report.Unknown, report.Failed, report.Refused, report.Pushed} {
		if slices.ContainsFunc(results, func(r push.Result) bool { return r.Status == status }) {
			return status
		}
	}
	return report.Unchanged
}

func (f *flow) pushed(reviewed []*push.Trial, results []push.Result) {
	a, status := f.app, gravest(results)
	var summaries, news []string
	var left push.Batch
	wrote := false
	for i, r := range results {
		wrote = wrote || r.Status != report.Refused && r.Status != report.Unchanged
		summaries = append(summaries, r.Summary())
		for _, found := range r.News {
			news = append(news, found.Message)
		}
		if r.Status != report.Pushed {
			left = append(left, f.intents[i])
		}
	}
	finished := status == report.Pushed || status == report.Unchanged
	if finished {
		f.written, f.accounted = nil, true
	}
	f.done(results)
	if finished || wrote || f.ending() {
		a.farewell = append(a.farewell, f.statement(reviewed, results)...)
	}
	if finished {
		f.forget()
		tone, sentence := views.Good, summaries[0]+"."
		if len(results) > 1 {
			sentence = fmt.Sprintf("%s: %s.", text.Count(len(results), "object"), tally(results))
		}
		if news != nil {
			tone, sentence = views.Warn, sentence+" "+news[0]
		}
		f.part(tone, sentence)
		return
	}
	if wrote {
		f.written = results
	}
	f.results, f.intents = results, left
	shown := make([]*push.Trial, len(results))
	for i, r := range results {
		shown[i] = r.Trial
	}
	f.show(shown)
	stale := slices.ContainsFunc(f.findings(), func(found finding.Finding) bool {
		return found.Kind == finding.ConcurrentChange && found.Severity == finding.Error
	})
	switch {
	case f.ending():
		f.partingTone, f.parting = views.Bad, strings.Join(slices.Concat([]string{tally(results) + "."}, news), " ")
	case stale && !wrote:
		f.prepare()
		a.say(views.Warn, "Not pushed: the object changed since the review. This is the change as it stands now.")
	}
}

// tally counts results by status: "2 pushed, 1 unchanged".
func tally(results []push.Result) string {
	var parts []string
	for _, status := range []report.Status{report.Pushed, report.Unchanged, report.Refused, report.Failed, report.Unknown} {
		if n := len(slices.DeleteFunc(slices.Clone(results), func(r push.Result) bool { return r.Status != status })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return strings.Join(parts, ", ")
}

// newFindings returns what later says that earlier did not.
func newFindings(earlier, later *push.Trial) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(later.Findings), func(found finding.Finding) bool { return says(earlier, found) })
}

func says(t *push.Trial, found finding.Finding) bool {
	return slices.ContainsFunc(t.Findings, func(own finding.Finding) bool {
		return own.Message == found.Message && own.Path.String() == found.Path.String()
	})
}

// statement says plainly what a push did, for the terminal's scrollback.
func (f *flow) statement(reviewed []*push.Trial, results []push.Result) (lines []string) {
	for i, r := range results {
		lines = append(lines, text.Safe(r.Summary()))
		for _, found := range r.Findings() {
			if found.Severity != finding.Note || !says(reviewed[i], found) {
				lines = append(lines, text.Safe(fmt.Sprintf("  %s: %s", found.Severity, found.Message)))
			}
		}
	}
	pushed, info := slices.DeleteFunc(slices.Clone(results), func(r push.Result) bool { return r.Status != report.Pushed }), f.app.Client.Info
	switch {
	case len(pushed) > 1:
		lines = append(lines, text.Safe("To undo one: "+text.Program+" undo TYPE/NAME"+info.FlagsFor(pushed[0].Trial.Plan.Ref.Namespace)))
	case len(pushed) == 1:
		// The history has no Secret's values to go back to.
		if ref := pushed[0].Trial.Plan.Ref; ref.Name != "" && (ref.Type() != "Secret" || pushed[0].Before == nil) {
			lines = append(lines, text.Safe("To undo: "+text.Program+" undo "+text.Shell(ref.String())+info.FlagsFor(ref.Namespace)))
		}
	}
	return lines
}
