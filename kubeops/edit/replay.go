package edit

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/report"
)

// Replaying says how recorded changes are laid.
type Replaying struct {
	// Namespace, if set, takes the place of the recorded ones.
	Namespace string
	Overwrite bool
}

// Replay starts a session that lays recorded changes on the objects of their names in this cluster.
func (w Workspace) Replay(changes []recorded.Change, how Replaying) *Session {
	home := func(c recorded.Change) object.Ref {
		c.Object.Namespace = cmp.Or(how.Namespace, c.Object.Namespace, w.Client.Info.Namespace)
		return c.Object
	}
	own := recorded.WithoutPauses(changes)
	if own == nil {
		refusal := finding.NewError(finding.Replay, finding.Rule, nil, "This only made or lifted a pause, which is not replayed. Replay the hotfix itself, and add a pause to that.")
		return w.Run(intent.Replay{Of: intent.Subject{Ref: home(changes[0])}, Notes: []finding.Finding{refusal}})
	}
	made, _ := recorded.PausesOf(changes)
	var intents []intent.Intent
	for _, group := range recorded.ByObject(own, home) {
		replay := intent.Replay{Of: intent.Subject{Ref: home(group[0]), Subresource: group[0].Subresource}, Changes: group, Overwrite: how.Overwrite}
		for _, c := range group {
			replay.Notes = append(replay.Notes, provenance(c)...)
			if c.Subresource == "" {
				replay.Of.Subresource = "" // replicas can be set there too
			}
		}
		if slices.ContainsFunc(made, func(p pause.Pause) bool { return p.For.Same(group[0].Object) }) {
			replay.Notes = append(replay.Notes, finding.NewNote(finding.Replay, finding.Rule, nil, "A pause held it there. That pause is not replayed."))
		}
		intents = append(intents, replay)
	}
	return w.Run(intents...)
}

// provenance says where a change came from, and what became of it there.
func provenance(c recorded.Change) []finding.Finding {
	said := "This replays " + c.Source
	if c.Object.Namespace != "" {
		said += ", from namespace " + c.Object.Namespace
	}
	if !c.Time.IsZero() {
		said += ", made " + duration.HumanDuration(max(time.Since(c.Time), 0)) + " ago"
	}
	said += "."
	if c.Action == string(intent.Recreating) {
		said += " It took a recreate there."
	}
	if c.Result == string(report.Previewed) {
		said += " It was only a dry run there."
	}
	findings := []finding.Finding{finding.NewNote(finding.Replay, finding.Rule, nil, said)}
	doubt := map[report.Status]string{
		report.Refused: "This change was refused where it was recorded, so it has never been tried.",
		report.Failed:  "This change was written only in part where it was recorded.",
		report.Unknown: "It is not known whether this change arrived where it was recorded.",
	}[report.Status(c.Result)]
	if doubt != "" {
		findings = append(findings, finding.NewWarning(finding.Replay, finding.Rule, nil, doubt))
	}
	return findings
}
