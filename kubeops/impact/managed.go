package impact

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/text"
)

// self is kamend's default manager name, which has no next run to fear.
const self = "kamend"

// review finds who else has a say in the edited fields.
type review struct {
	Change
	ref   object.Ref
	index *owners.Index
	// manifest is what the last-applied annotation holds, or nil.
	manifest object.Object
	// keepsManifest is true if the push leaves that annotation as it is.
	keepsManifest bool
	// departs holds the answers of departsFromManifest, by path.
	departs map[string]bool
	finder  *object.Finder
	tools   []tool
	// controllers are the managers that write for the owning controller.
	controllers []owners.Manager
}

// verdict is one consequence for one field. Fields that share a verdict share
// a finding.
type verdict struct {
	severity finding.Severity
	message  string
}

func warn(format string, args ...any) []verdict {
	return []verdict{{finding.Warning, fmt.Sprintf(format, args...)}}
}

func note(format string, args ...any) []verdict {
	return []verdict{{finding.Note, fmt.Sprintf(format, args...)}}
}

func (ch Change) managed() []finding.Finding {
	r := review{Change: ch, ref: object.RefOf(ch.Live), index: owners.NewIndex(ch.Live), departs: map[string]bool{}, finder: &object.Finder{}}
	r.keepsManifest = annotation(ch.Desired, object.LastApplied) == annotation(ch.Live, object.LastApplied)
	if err := json.Unmarshal([]byte(annotation(ch.Live, object.LastApplied)), &r.manifest); err != nil {
		r.manifest = nil
	}
	r.tools = toolsOf(ch.Live, r.index.Touching(nil))
	if _, ok := Controller(ch.Live); ok {
		r.controllers = r.index.Touching(object.Fields("metadata", "ownerReferences"))
	}

	var order []verdict
	paths := map[verdict][]object.Path{}
	for _, op := range ch.Ops {
		for _, v := range r.judge(op) {
			if paths[v] = append(paths[v], op.Path); len(paths[v]) == 1 {
				order = append(order, v)
			}
		}
	}
	var out []finding.Finding
	for _, v := range order {
		f := finding.Finding{Kind: finding.Managed, Severity: v.severity, Source: finding.Owners, Path: paths[v][0], Message: text.Safe(v.message)}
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

func (r review) judge(op change.Op) []verdict {
	if inStatus := op.Path.Under(object.Fields("status")); inStatus != (r.Subresource == "status") {
		return nil // the server ignores it
	}
	if r.Subresource == "status" {
		return r.statusWriters(op)
	}
	if op.Path.Under(object.Fields("metadata", "managedFields")) || op.Path.Under(object.Fields("metadata", "annotations", object.LastApplied)) {
		return nil
	}
	return slices.Concat(r.autoscaled(op), r.controlled(op), r.deployers(op))
}

// deployers judges a field by those who deploy the object.
func (r review) deployers(op change.Op) []verdict {
	if failing := r.displaced(op); failing != nil {
		return failing
	}
	old, renamed := op.RenamedItem()
	if renamed {
		op = change.Op{Path: old, Removed: true} // they know the item only by its old key
	}
	out := r.appliers(op, renamed)
	if out == nil {
		out = r.toolVerdict(op)
	}
	if out == nil && r.keepsManifest && r.inManifest(op) {
		out = note("The last kubectl apply set this, and the next one puts it back. To keep your change, put it in the manifest too.")
	}
	return out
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
	if !op.Path.Overlaps(object.Fields("spec", "replicas")) || replicas(r.Live) == replicas(r.Desired) {
		return nil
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
			out = append(out, warn("%s will move this back into its range, %d to %d replicas. Change the range instead: %s",
				name, a.Min, a.Max, r.command("edit", edit))...)
			continue
		}
		out = append(out, warn("%s may move this, as it scales between %d and %d replicas by load. To hold %d, set its range: %s",
			name, a.Min, a.Max, n, r.command("edit", edit))...)
	}
	return out
}

// appliers judges a field by the managers that apply it on the server, less
// those that a controller or a reconciling tool speaks for.
func (r review) appliers(op change.Op, renamed bool) []verdict {
	var out []verdict
	if r.Applying && r.Manager != self && r.toolOf(r.Manager).reverts == "" && owners.Applies(r.Live, r.Manager, "") {
		if r.Manager == helm {
			out = warn("helm keeps working, but the next helm upgrade overwrites this. To keep it, change the chart or its values too.")
		} else {
			out = note("%s overwrites this. To keep it, change its manifest too.", owners.NextRun(r.Manager))
		}
	}
	conflicting, silent := r.index.Appliers(op.Path)
	for i, m := range slices.Concat(conflicting, silent) {
		switch {
		case m.Name == self, m.Name == r.Manager && r.Applying, r.isController(m), r.toolOf(m.Name).name != "" && m.Forces():
		case renamed && r.takesNothing(op):
			out = append(out, warn("%s adds the old item again beside this one, or fails if the two clash. Make the same change in its source.", owners.NextRun(m.Name))...)
		case r.takesNothing(op):
			out = append(out, warn("%s puts this back, with no warning.", owners.NextRun(m.Name))...)
		case i >= len(conflicting):
			out = append(out, warn("%s puts the old value back, with no warning, because it sets this through stringData.", owners.NextRun(m.Name))...)
		case m.Name == r.Manager:
			out = append(out, warn("%s will fail with a conflict, although you push as %s. To avoid that, use the server-side strategy.", owners.NextRun(m.Name), m.Name)...)
		default:
			out = append(out, warn("%s will fail with a conflict. %sTo fix it later: %s", owners.NextRun(m.Name), pushAs(m, conflicting), r.release(op))...)
		}
	}
	return out
}

// pushAs advises pushing as m, unless another manager would conflict all the same.
func pushAs(m owners.Manager, conflicting []owners.Manager) string {
	if slices.ContainsFunc(conflicting, func(other owners.Manager) bool { return other.Name != m.Name && other.Name != self && !other.Forces() }) {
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

// inManifest reports whether the last-applied manifest says otherwise than op.
func (r review) inManifest(op change.Op) bool {
	p := op.Path
	// An item without keys is merged with its whole list.
	if i := slices.IndexFunc(p, func(s object.Step) bool { return s.Item && len(s.Keys) == 0 }); i >= 0 {
		p = p[:i]
	}
	if len(p) > 0 && r.ref.Type() == "Secret" && (p[0].Field == "data" || p[0].Field == "stringData") {
		_, encoded := p[1:].Get(r.manifest["data"])
		_, plain := p[1:].Get(r.manifest["stringData"])
		return len(p) > 1 && (encoded || plain) || len(p) == 1 && !op.Added && (r.manifest["data"] != nil || r.manifest["stringData"] != nil)
	}
	declared, _ := r.finder.Get(p, r.manifest)
	if m, isMap := declared.(object.Object); declared == nil || isMap && len(m) == 0 && !op.Removed {
		return false
	}
	return r.departsFromManifest(p, declared)
}

// departsFromManifest compares once for each path, as all the edited items of a
// list without keys ask about the whole list.
func (r review) departsFromManifest(p object.Path, declared any) bool {
	key := p.String()
	departs, known := r.departs[key]
	if !known {
		desired, _ := r.finder.Get(p, r.Desired)
		departs = !object.Equal(declared, desired)
		r.departs[key] = departs
	}
	return departs
}
