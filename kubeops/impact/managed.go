package impact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

const (
	// self is kamend's default manager name, which has no next run to fear.
	self = "kamend"
	helm = gitops.HelmManager
)

// review finds who else has a say in the edited fields.
type review struct {
	Change
	ref    object.Ref
	index  *owners.Index
	finder *object.Finder
	// applied is what last-applied holds, and recorded what it will.
	applied, recorded *gitops.Manifest
	// keepsManifest is true if the push leaves that annotation as it is.
	keepsManifest bool
	// controllers are the managers that write for the owning controller.
	controllers []owners.Manager
}

// Edit returns the change as the tools are to judge it.
func (ch Change) Edit() gitops.Edit {
	return gitops.Edit{Live: ch.Live, Desired: ch.Desired, Ops: ch.Ops, Pushed: ch.Pushed, Manager: ch.Manager, Applies: ch.Applying, Scales: ch.Subresource == "scale"}
}

// Unpausable returns why no pause would hold, if that is an autoscaler or a controller, which have none.
func (ch Change) Unpausable() error {
	owner, _ := object.Controller(ch.Live)
	for _, f := range ch.managed() {
		byController := f.By == owner && !gitops.SpeakForController(owner)
		if f.Severity == finding.Warning && f.By.Name != "" && (f.By.Kind == autoscalerKind || byController) {
			return fmt.Errorf("no pause would hold: kamend cannot pause %s %s", f.By.Kind, f.By.Name)
		}
	}
	return nil
}

func (ch Change) managed() []finding.Finding {
	r := review{Change: ch, ref: object.RefOf(ch.Live), index: owners.NewIndex(ch.Live), finder: &object.Finder{}}
	r.keepsManifest = object.LastAppliedText(ch.Desired) == object.LastAppliedText(ch.Live)
	before, _ := tidy.LastApplied(ch.Live)
	after, _ := tidy.LastApplied(ch.Desired)
	r.applied, r.recorded = gitops.NewManifest(before, ch.Desired), gitops.NewManifest(after, ch.Desired)
	if _, ok := object.Controller(ch.Live); ok {
		r.controllers = r.index.Touching(object.Fields("metadata", "ownerReferences"))
	}

	var order []verdict
	paths := map[verdict][]object.Path{}
	for i, byTools := range ch.Facts.Keepers.Judge(ch.Edit()) {
		op := ch.Ops[i]
		for _, v := range r.judge(op, byTools) {
			if paths[v] = append(paths[v], op.Path); len(paths[v]) == 1 {
				order = append(order, v)
			}
		}
	}
	var out []finding.Finding
	for _, v := range order {
		f := finding.Finding{
			Kind: finding.Managed, Severity: v.severity, Source: finding.Owners, Path: paths[v][0], Message: text.Safe(v.message), Fate: v.fate, By: v.by, Pausable: v.pausable,
		}
		if len(paths[v]) > 1 {
			lines := []string{"This applies to:"}
			for _, p := range paths[v] {
				lines = append(lines, "  "+text.Safe(p.String()))
			}
			f.Detail = strings.Join(lines, "\n")
		}
		out = append(out, f)
	}
	return out
}

func (r review) judge(op change.Op, byTools []gitops.Verdict) []verdict {
	if inStatus := op.Path.Under(object.Fields("status")); inStatus != (r.Subresource == "status") {
		return nil // the server ignores it
	}
	if r.Subresource == "status" {
		return r.statusWriters(op)
	}
	if op.Path.Under(object.ManagedFieldsPath) || op.Path.Under(object.LastAppliedPath) {
		return nil
	}
	return slices.Concat(r.autoscaled(op), r.controlled(op), r.deployers(op, byTools))
}

// deployers judges a field by those who deploy the object.
func (r review) deployers(op change.Op, byTools []gitops.Verdict) []verdict {
	if failing := r.displaced(op, len(byTools) > 0); failing != nil {
		return failing
	}
	old, renamed := op.RenamedItem()
	if renamed {
		op = change.Op{Path: old, Removed: true} // they know the item only by its old key
	}
	out := r.appliers(op, renamed, func(manager string) bool { return r.isSettled(manager, byTools) })
	for _, v := range byTools {
		switch {
		case v.ByHelm && out != nil:
			out[0].fate, out[0].by = v.Fate, v.By
		case v.Conflicts:
			out = fated(v.Fate, v.By, r.conflict(op, owners.Manager{Name: helm}, nil))
		default:
			out = append(out, verdict{finding.Warning, v.Message, v.Fate, v.By, v.Pausable})
		}
	}
	if out == nil {
		out = r.lastApplier(op)
	}
	return out
}

// isSettled reports whether the tools' verdicts leave nothing to say of a field manager.
func (ch Change) isSettled(manager string, byTools []gitops.Verdict) bool {
	byHelm := slices.ContainsFunc(byTools, func(v gitops.Verdict) bool { return v.ByHelm })
	return ch.Facts.Keepers.SpeakFor(manager) || ch.Facts.Keepers.KnowSourceOf(manager) && !byHelm
}

// lastApplier judges a field by whoever runs kubectl apply, unless that is a tool with verdicts of its own.
func (r review) lastApplier(op change.Op) []verdict {
	isTool := func(m owners.Manager) bool { return r.Facts.Keepers.SpeakFor(m.Name) }
	switch {
	case r.Facts.Keepers.KeepLastApplied(), slices.ContainsFunc(r.index.Owning(object.LastAppliedPath), isTool), r.FromFile && !r.keepsManifest:
	case r.applied.Opposes(op):
		return fated(finding.NextSync, object.Ref{}, note("The last kubectl apply set this, and the next one puts it back. To keep your change, put it in the manifest too."))
	case object.LastAppliedText(r.Live) != "" && r.recorded.Sets(op) && !r.applied.Sets(op):
		return fated(finding.NextSync, object.Ref{}, warn("client-side records this in last-applied, so the next apply of the manifest removes it. With the patch strategy it stays."))
	}
	return nil
}

func (r review) statusWriters(op change.Op) []verdict {
	for _, m := range r.index.Touching(op.Path) {
		if m.Name != r.Manager && m.Name != self && !strings.HasPrefix(m.Name, "kubectl") {
			return warn("Manager %s wrote this status, and will likely write it again.", m.Name)
		}
	}
	return nil
}

func (r review) autoscaled(op change.Op) []verdict {
	isSame := replicas(r.Live) == replicas(r.Desired) && !slices.ContainsFunc(r.Pushed, op.Path.Overlaps)
	if !op.Path.Overlaps(object.Fields("spec", "replicas")) || isSame || r.Facts.Keepers.Scale() {
		return nil
	}
	if n := object.At(r.Desired, "spec", "replicas"); n != nil && !object.Equal(n, int64(replicas(r.Desired))) {
		return nil // it is no count, and is refused for that
	}
	var out []verdict
	for _, a := range r.Facts.Autoscalers {
		if replicas(r.Desired) == 0 && a.Min > 0 && a.Ref.Kind == autoscalerKind {
			out = append(out, note("%s %s stops scaling at 0 replicas, until someone raises them again.", a.Ref.Kind, a.Ref.Name)...)
			continue
		}
		edit := a.Ref
		if edit.Kind == autoscalerKind {
			edit.Kind = "hpa"
		}
		name, n := a.Ref.Kind+" "+a.Ref.Name, replicas(r.Desired)
		if n < a.Min || n > a.Max {
			out = append(out, fated(finding.OnInterval, a.Ref, warn("%s will move this back into its range, %d to %d replicas. Change the range instead: %s",
				name, a.Min, a.Max, r.command("edit", edit)))...)
			continue
		}
		if a.Min == a.Max {
			continue
		}
		out = append(out, fated(finding.Unknown, a.Ref, warn("%s may move this, as it scales between %d and %d replicas by load. To hold %d, set its range: %s",
			name, a.Min, a.Max, n, r.command("edit", edit)))...)
	}
	return out
}

// appliers judges a field by the managers that apply it on the server, less
// those that a controller or a reconciling tool speaks for.
func (r review) appliers(op change.Op, renamed bool, isSettled func(manager string) bool) []verdict {
	var out []verdict
	if r.Applying && r.Manager != self && !isSettled(r.Manager) && owners.Applies(r.Live, r.Manager, "") {
		if r.Manager == helm {
			out = warn("helm keeps working, but the next helm upgrade overwrites this. To keep it, change the chart or its values too.")
		} else {
			out = note("%s overwrites this. To keep it, change its manifest too.", owners.NextRun(r.Manager))
		}
	}
	conflicting, silent := r.index.Appliers(op.Path)
	for i, m := range slices.Concat(conflicting, silent) {
		switch {
		case m.Name == self, m.Name == r.Manager && r.Applying, r.isController(m), isSettled(m.Name):
		case renamed && r.takesNothing(op):
			out = append(out, warn("%s adds the old item again beside this one, or fails if the two clash. Make the same change in its source.", owners.NextRun(m.Name))...)
		case r.takesNothing(op):
			out = append(out, warn("%s puts this back, with no warning.", owners.NextRun(m.Name))...)
		case i >= len(conflicting):
			out = append(out, warn("%s puts the old value back, with no warning, because it sets this through stringData.", owners.NextRun(m.Name))...)
		default:
			out = append(out, r.conflict(op, m, conflicting)...)
		}
	}
	return fated(finding.NextSync, object.Ref{}, out)
}

// conflict tells of a manager whose next apply meets the change.
func (r review) conflict(op change.Op, m owners.Manager, conflicting []owners.Manager) []verdict {
	meets := owners.NextRun(m.Name) + " " + owners.AtConflict(m.Name)
	if m.Name == r.Manager {
		return warn("%s, although you push as %s. To avoid that, use the server-side strategy.", meets, m.Name)
	}
	return warn("%s. %sTo fix it later: %s", meets, r.pushAs(m, conflicting), r.release(op))
}

// pushAs advises pushing as m, unless another manager would conflict all the same.
func (r review) pushAs(m owners.Manager, conflicting []owners.Manager) string {
	if slices.ContainsFunc(conflicting, func(other owners.Manager) bool {
		return other.Name != m.Name && other.Name != self && !r.Facts.Keepers.SpeakFor(other.Name)
	}) {
		return ""
	}
	return fmt.Sprintf("To avoid that, push as manager %s: m on screen, or --field-manager %s. ", m.Name, text.Shell(m.Name))
}

// takesNothing reports whether op leaves its writer owning no more than before,
// as a removal or a new order does, except within an atomic value.
func (r review) takesNothing(op change.Op) bool {
	if op.Removed {
		return len(r.index.Unit(op.Path)) == len(op.Path)
	}
	from, _ := op.From.([]any)
	to, _ := op.To.([]any)
	if len(from) == 0 || len(to) == 0 || len(r.index.Unit(op.Path.Item(0))) <= len(op.Path) {
		return false
	}
	return change.Subset(to, from)
}

// release spells the command that gives up what op takes. Another manager's
// name may own much else, which must stay with it.
func (r review) release(op change.Op) string {
	if r.Manager == self || r.Manager == "" {
		return r.command("release", r.ref, "--field-manager", self)
	}
	return r.command("release", r.ref, "--field-manager", r.Manager, "--field", r.index.Unit(op.Path).String())
}
