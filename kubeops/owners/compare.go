package owners

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Role is a manager's name with its way of writing. The server counts the two
// ways of one name as different managers.
type Role struct {
	Name    string
	Applies bool
}

// String spells r as "helm (applies)".
func (r Role) String() string {
	if r.Applies {
		return r.Name + " (applies)"
	}
	return r.Name + " (updates)"
}

// Lost returns, for each role, the fields that it owns in before and not in after.
func Lost(before, after object.Object) map[Role][]object.Path {
	lost, kept := map[Role][]object.Path{}, fieldsByRole(after)
	for role, fields := range fieldsByRole(before) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if kept[role][name] == nil {
				lost[role] = append(lost[role], fields[name])
			}
		}
	}
	return lost
}

// Reassigned lists the fields whose managers differ between two objects.
func Reassigned(a, b object.Object) []object.Path {
	lost := slices.Collect(maps.Values(Lost(a, b)))
	return slices.Concat(slices.AppendSeq(lost, maps.Values(Lost(b, a)))...)
}

// AppliesOtherFields reports whether a manager applies other fields in b than in a.
func AppliesOtherFields(a, b object.Object, manager string) bool {
	role := Role{manager, true}
	return !maps.EqualFunc(fieldsByRole(a)[role], fieldsByRole(b)[role], func(_, _ object.Path) bool { return true })
}

// WroteSince reports whether managedFields show a write by manager between two
// versions of an object. Their times are in whole seconds, so it can miss one.
func WroteSince(before, after object.Object, manager string) bool {
	of := func(o object.Object) []Manager {
		return slices.DeleteFunc(Of(o), func(m Manager) bool { return m.Name != manager })
	}
	earlier := of(before)
	return slices.ContainsFunc(of(after), func(m Manager) bool {
		return !slices.ContainsFunc(earlier, func(e Manager) bool { return e.Applies == m.Applies && e.Time.Equal(m.Time) })
	})
}

func fieldsByRole(o object.Object) map[Role]map[string]object.Path {
	all := map[Role]map[string]object.Path{}
	for _, m := range Of(o) {
		role := Role{m.Name, m.Applies}
		if all[role] == nil {
			all[role] = map[string]object.Path{}
		}
		for _, p := range m.Fields {
			all[role][p.String()] = p
		}
	}
	return all
}
