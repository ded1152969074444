package impact

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

var handlers = []string{"exec", "grpc", "httpGet", "sleep", "tcpSocket"}

// alternatives are the fields of which the server takes only one, by the name of
// the map or list that holds them. A volume's are all its fields but the name.
var alternatives = map[string][]string{
	"env":            {"value", "valueFrom"},
	"valueFrom":      {"configMapKeyRef", "fieldRef", "fileKeyRef", "resourceFieldRef", "secretKeyRef"},
	"livenessProbe":  handlers,
	"readinessProbe": handlers,
	"startupProbe":   handlers,
	"postStart":      handlers,
	"preStop":        handlers,
	"spec":           {"maxUnavailable", "minAvailable"},
}

// rivalOf returns the field that takes the place of the one that op removes, and
// cannot stand beside it.
func (r review) rivalOf(op change.Op) (rival string, found bool) {
	n := len(op.Path)
	if !op.Removed || n < 2 || op.Path[n-1].Item || !cluster.BuiltIn(r.ref.GVK().Group) || len(r.index.Unit(op.Path)) < n {
		return "", false
	}
	holder := op.Path[n-2]
	if holder.Item {
		holder = op.Path[n-3]
	}
	isAlternative := func(name string) bool {
		return slices.Contains(alternatives[holder.Field], name) || holder.Field == "volumes" && name != "name"
	}
	if !isAlternative(op.Path[n-1].Field) {
		return "", false
	}
	value, _ := r.finder.Get(op.Path[:n-1], r.Desired)
	fields, _ := value.(object.Object)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if isAlternative(name) && fields[name] != "" {
			return name, true
		}
	}
	return "", false
}

// displaced warns of each applier whose next run brings back a field that op has
// swapped for its rival. That run leaves the rival, which it does not own, and so fails.
func (r review) displaced(op change.Op, reverted bool) (out []verdict) {
	rival, found := r.rivalOf(op)
	if !found {
		return nil
	}
	appliers := slices.DeleteFunc(r.index.Touching(op.Path), func(m owners.Manager) bool { return !m.Applies })
	for _, m := range appliers {
		if m.Name != self && (m.Name != r.Manager || !r.Applying) && (reverted || !r.Facts.Keepers.SpeakFor(m.Name)) {
			out = append(out, warn("%s will fail: it puts %s back beside %s, and only one is allowed. Make the same change in its source.",
				owners.NextRun(m.Name), op.Path[len(op.Path)-1].Field, rival)...)
		}
	}
	return out
}
