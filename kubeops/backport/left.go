package backport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/text"
)

// Step is something that is left to do once the files are written.
type Step struct {
	What    string `json:"what"`
	Command string `json:"command,omitempty"`
}

// Left returns the steps in their order. Flags lead a command to a namespace of the pushes' cluster.
func (p *Plan) Left(flags func(namespace string) string) (steps []Step) {
	switch {
	case p.Flags != nil:
		quoted := make([]string, len(p.Flags))
		for i, flag := range p.Flags {
			quoted[i] = text.Shell(flag)
		}
		steps = []Step{{"Add these flags to your helm upgrade. To write a file instead, run backport with --values FILE.", strings.Join(quoted, " ")}}
	case p.Files() != nil:
		steps = []Step{{What: "Commit the change, and let it be deployed."}}
	}
	for _, h := range p.hotfixes {
		last := h.changes[len(h.changes)-1]
		switch {
		case p.holds(h):
			steps = append(steps, Step{"Once the change is merged, lift the pause.", pause.BareLiftCommand(last.Object) + flags(last.Object.Namespace)})
		case needsRelease(last):
			what := "After the next deploy, give the fields back, or later changes to them will conflict."
			if last.After == nil {
				what = "If it is deployed by server-side apply, as Helm 4 does, give the fields back after the next deploy."
			}
			steps = append(steps, Step{what, fmt.Sprintf("%s release %s --field-manager %s%s",
				text.Program, text.Shell(last.Object.String()), text.Shell(last.FieldManager), flags(last.Object.Namespace))})
		}
	}
	return steps
}

// SetPauses says which pauses stand now.
func (p *Plan) SetPauses(standing []pause.Pause) { p.pauses = standing }

// IsPaused reports whether a pause is left to lift.
func (p *Plan) IsPaused() bool { return slices.ContainsFunc(p.hotfixes, p.holds) }

func (p *Plan) holds(h hotfix) bool {
	return slices.ContainsFunc(p.pauses, func(made pause.Pause) bool { return made.For.Same(h.changes[0].Object) })
}

// needsRelease reports whether a push may have left its manager with fields at which another's apply will stop.
func needsRelease(c recorded.Change) bool {
	if c.After == nil {
		return c.FieldManager == pause.Manager && c.Action != "delete" && c.Result == "pushed"
	}
	managers := owners.Of(c.After)
	return slices.ContainsFunc(managers, func(m owners.Manager) bool { return m.Name == c.FieldManager }) &&
		slices.ContainsFunc(managers, func(m owners.Manager) bool {
			return m.Applies && m.Name != c.FieldManager && m.Subresource == "" && !gitops.Forces(m.Name)
		})
}
