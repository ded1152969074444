package edit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
)

// Unpause starts a session that lifts the pauses that were made for an object.
func (w Workspace) Unpause(ctx context.Context, ref object.Ref) (*Session, error) {
	live, err := w.Client.GetRef(ctx, ref)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	finder := gitops.NewFinder(w.Client)
	pauses, err := w.pausesFor(ctx, finder, ref, live)
	if err != nil {
		return nil, err
	}
	l, err := w.planLifting(ctx, finder, pauses)
	if err != nil {
		return nil, err
	}
	if len(l.steps) == 0 {
		return nil, w.noPause(ref, nil)
	}
	l.steps[0].Findings = append(afterLifting(ctx, finder, live, l), l.steps[0].Findings...)
	var intents []intent.Intent
	for _, step := range l.steps {
		intents = append(intents, step)
	}
	return w.Run(intents...), nil
}

// pausesFor returns one or more. Live is nil if the object is gone.
func (w Workspace) pausesFor(ctx context.Context, finder *gitops.Finder, ref object.Ref, live object.Object) ([]pause.Pause, error) {
	forAnother := func(p pause.Pause) bool { return !p.For.Same(ref) }
	if found := slices.DeleteFunc(finder.PausesAbove(ctx, live), forAnother); len(found) > 0 {
		return found, nil
	}
	// The object is gone, or no longer names its manager.
	listing, err := gitops.ListPauses(ctx, w.Client, ref.Namespace)
	if err != nil {
		return nil, err
	}
	if found := slices.DeleteFunc(listing.Pauses, forAnother); len(found) > 0 {
		return found, nil
	}
	return nil, w.noPause(ref, &listing)
}

func (w Workspace) noPause(ref object.Ref, looked *gitops.Listing) error {
	said := fmt.Sprintf("no pause that kamend made for %s was found, and it lifts no other; %s lists its own", ref, w.command("pauses"))
	switch {
	case looked == nil:
	case looked.Problems != nil:
		said += ". Also, " + looked.Problems[0].Error()
	case looked.Gap() != "":
		said += ". " + strings.TrimSuffix(looked.Gap(), ".")
	}
	return Refusal(said)
}

// afterLifting says whether the hotfix is reverted.
func afterLifting(ctx context.Context, finder *gitops.Finder, live object.Object, l lifting) (findings []finding.Finding) {
	p := l.lifted[0]
	if live == nil {
		return []finding.Finding{finding.NewWarning(finding.Managed, finding.Rule, nil,
			text.Safe(fmt.Sprintf("%s is gone. If its source still has it, %s creates it again.", p.For, p.Of)))}
	}
	for _, v := range finder.AfterLifting(ctx, live, l.lifted, l.kept) {
		said := strings.Replace(v.Message, " this", " the hotfix in "+p.For.String(), 1)
		f := finding.NewWarning(finding.Managed, finding.Owners, nil, text.Safe("Unless its source has the fix by now, "+said))
		f.Fate, f.By = v.Fate, v.By
		findings = append(findings, f)
	}
	if findings != nil {
		return findings
	}
	what := p.For.String()
	if len(l.lifted) == 1 && p.Fields != nil {
		what = text.ListOf(p.Fields) + " in " + what
	}
	return []finding.Finding{finding.NewNote(finding.Pause, finding.Rule, nil, text.Safe("Nothing will revert "+what+" after this."))}
}

// lifting is what it takes to lift some pauses.
type lifting struct {
	// lifted are those that still stand, and kept the others around them.
	lifted, kept []pause.Pause
	// steps has one for each of their objects that is still there.
	steps []intent.Pauses
}

func (w Workspace) planLifting(ctx context.Context, finder *gitops.Finder, pauses []pause.Pause) (l lifting, err error) {
	var there []object.Ref
	var around []pause.Pause
	for _, step := range pause.Steps(pauses) {
		o, err := w.Client.GetRef(ctx, step.Ref)
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return l, err
		}
		// A pause that shares an edit has its record on that object, or above it.
		there, around = append(there, step.Ref), pause.Join(around, finder.PausesAbove(ctx, o))
	}
	l.kept = pause.Without(around, pauses)
	l.lifted = pause.Without(around, l.kept)
	for _, step := range pause.Steps(l.lifted) {
		if slices.ContainsFunc(there, step.Ref.Same) {
			l.steps = append(l.steps, intent.Pauses{Ref: step.Ref, Lifted: l.lifted, Kept: l.kept, Rank: step.Rank})
		}
	}
	for _, p := range l.kept {
		if len(l.steps) > 0 && slices.ContainsFunc(l.lifted, p.Shares) {
			l.steps[0].Findings = append(l.steps[0].Findings, finding.NewNote(finding.Pause, finding.Rule, nil,
				text.Safe(fmt.Sprintf("What the hotfix in %s, by %s, still needs of this pause stays.", p.For, p.By))))
		}
	}
	return l, nil
}
