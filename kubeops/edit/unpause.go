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
	finder := gitops.NewFinder(w.Client)
	live, all, err := w.pausesAround(ctx, finder, ref)
	if err != nil {
		return nil, err
	}
	lifted := slices.DeleteFunc(slices.Clone(all), func(p pause.Pause) bool { return !p.For.Same(ref) })
	if len(lifted) == 0 {
		return nil, Refusal(fmt.Sprintf("kamend has made no pause for %s, and lifts no other; %s lists those that it has made", ref, w.command("pauses")))
	}
	kept := pause.Without(all, lifted)
	var findings []finding.Finding
	for _, v := range finder.AfterLifting(ctx, live, lifted, kept) {
		f := finding.NewWarning(finding.Managed, finding.Owners, nil, "Unless its source has the fix by now, "+strings.Replace(v.Message, " this", " the hotfix in "+ref.String(), 1))
		f.Fate, f.By = v.Fate, v.By
		findings = append(findings, f)
	}
	if findings == nil && live != nil {
		findings = []finding.Finding{finding.NewNote(finding.Pause, finding.Rule, nil, "Nothing reverts the hotfix in "+ref.String()+" after this.")}
	}
	return w.Run(w.lifts(ctx, lifted, kept, findings)...), nil
}

// pausesAround returns an object, if it is there, and the pauses that may be for it or share an edit with one that is.
func (w Workspace) pausesAround(ctx context.Context, finder *gitops.Finder, ref object.Ref) (object.Object, []pause.Pause, error) {
	live, err := w.Client.GetRef(ctx, ref)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, nil, err
	}
	all := finder.PausesAbove(ctx, live)
	if slices.ContainsFunc(all, func(p pause.Pause) bool { return p.For.Same(ref) }) {
		return live, all, nil
	}
	// The object is gone, or no longer names its manager.
	listing, err := gitops.ListPauses(ctx, w.Client, "")
	return live, listing.Pauses, err
}

// lifts returns an intent for each object of the pauses. The findings go with the first.
func (w Workspace) lifts(ctx context.Context, lifted, kept []pause.Pause, findings []finding.Finding) (intents []intent.Intent) {
	for _, p := range kept {
		if slices.ContainsFunc(lifted, p.Shares) {
			findings = append(findings, finding.NewNote(finding.Pause, finding.Rule, nil,
				text.Safe(fmt.Sprintf("%s stays paused for the hotfix in %s, by %s.", p.Of, p.For, p.By))))
		}
	}
	var seen []object.Ref
	for _, p := range lifted {
		for step, ref := range p.Objects() {
			if slices.ContainsFunc(seen, ref.Same) {
				continue
			}
			seen = append(seen, ref)
			// An Application may have been deleted under a pause whose record is on its set.
			if _, err := w.Client.GetRef(ctx, ref); !apierrors.IsNotFound(err) {
				intents, findings = append(intents, intent.Pauses{Ref: ref, Lifted: lifted, Kept: kept, Step: step, Findings: findings}), nil
			}
		}
	}
	return intents
}
