package verdict

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Foresee returns what the rules say that the server would refuse or drop of an
// update. Minor and expandable are as in rules.Update.
func Foresee(a Attempt, minor int, expandable *bool) []finding.Finding {
	if a.Action != intent.Updating || a.Live == nil || len(a.Ops) == 0 {
		return nil
	}
	check := func(desired object.Object) []finding.Finding {
		return rules.Check(rules.Update{
			Live: secret.Decode(a.Live), Desired: secret.Decode(desired), Schema: a.Schema, Subresource: a.Subresource,
			HasStatus: a.HasStatus, Minor: minor, Expandable: expandable,
		})
	}
	ruled := check(understand(a))
	// The server puts a removed default back before it looks for changes.
	if defaults := removedDefaults(a); len(defaults) > 0 {
		ruled = append(finding.Only(ruled, finding.Ignored), finding.Only(check(change.Revert(a.Desired, defaults)), finding.Immutable)...)
	}
	var advice []finding.Finding
	for _, f := range ruled {
		f.Path = secret.StoredPath(a.Ref, f.Path)
		// A manifest that leaves a field out does not ask for it to go.
		if a.Manifest == nil || f.Kind != finding.Ignored || object.Has(a.Desired, f.Path) {
			advice = append(advice, f)
		}
	}
	return advice
}

// Expected returns Advice with what the schema's limits add to it. It is for a
// change that the server has not judged, since its word on limits is more exact.
func (a Attempt) Expected() []finding.Finding {
	u := rules.Update{Desired: a.Desired, Schema: a.Schema, Subresource: a.Subresource, HasStatus: a.HasStatus}
	switch a.Action {
	case intent.Updating:
		u.Live = a.Live
	case intent.Creating, intent.Recreating:
	default:
		return slices.Clone(a.Advice)
	}
	return slices.Concat(a.Advice, rules.CheckLimits(u))
}

func removedDefaults(a Attempt) []change.Op {
	filledIn := tidy.FilledIn(a.Live, a.Schema)
	return slices.DeleteFunc(slices.Clone(a.Ops), func(op change.Op) bool { return !op.Removed || !filledIn(op.Path) })
}

// Unchecked returns the findings of a change that the server has not judged. The
// push itself has the last word, so advice stops it only where the server would
// drop a change in silence.
func Unchecked(a Attempt, why string) []finding.Finding {
	findings := []finding.Finding{finding.NewWarning(finding.Unchecked, finding.Server, nil, why)}
	for _, f := range a.Expected() {
		if f.Kind != finding.Ignored {
			f.Severity = finding.Warning
		}
		findings = append(findings, f)
	}
	return findings
}

// Dropped warns of each field that goes, or is reset, because a manifest does
// not list it. Ops lead from the live object to v.Shown.
func Dropped(a Attempt, v Verdict, ops []change.Op) (findings []finding.Finding) {
	filledIn, finder := tidy.FilledIn(a.Live, a.Schema), &object.Finder{}
	var byServer []change.Op
	for _, f := range finding.Only(v.Findings, finding.Mutated) {
		byServer = append(byServer, change.Op{Path: f.Path})
	}
	mutations, toManifest := change.NewIndex(byServer), change.NewTranslator(v.Shown, a.Manifest, a.Schema)
	for _, op := range ops {
		if op.Added || isUnkeyedItem(op.Path) || a.lists(op, toManifest) || filledIn(op.Path) || mutations.Touches(op.Path) {
			continue
		}
		cause := fmt.Sprintf("The file does not list %s", a.shownPath(op.Path))
		if value, listed := finder.Get(op.Path, a.Manifest); listed && value == nil {
			cause = fmt.Sprintf("The file sets %s to null", a.shownPath(op.Path))
		}
		message := cause + ", so it is removed."
		if !op.Removed {
			message = fmt.Sprintf("%s, so it goes from %s back to %s.",
				cause, secret.Mention(a.Ref, op.Path, op.From), secret.Mention(a.Ref, op.Path, op.To))
		}
		findings = append(findings, finding.NewWarning(finding.Drops, finding.Owners, op.Path, message))
	}
	return findings
}

// lists reports whether the manifest has the value that op sets.
func (a Attempt) lists(op change.Op, toManifest *change.Translator) bool {
	if op.Removed {
		return false
	}
	at := toManifest.Translate(op.Path)
	value, _ := at.Get(a.Manifest)
	return len(at) == len(op.Path) && value != nil
}
