// Package owners reads and rewrites metadata.managedFields: who owns each
// field, what an Apply manager declares, and how fields change hands.
//
// It needs no schema and no cluster. The entries that it returns are meant for
// a merge patch of metadata.managedFields that changes nothing else, since a
// write takes ownership of every value that it changes.
package owners

import (
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Manager is one entry of managedFields. A name can have several.
type Manager struct {
	Name string
	// Applies is true for server-side apply, and false for any other write.
	Applies     bool
	Subresource string
	// Time is when it last changed a field; zero if that was not recorded.
	Time time.Time
	// Fields are the leaves that it owns. An item has its keys, and its index
	// in the object or -1 if it is not there.
	Fields []object.Path
}

// Of returns the managers of o, in the server's order, less damaged entries.
func Of(o object.Object) []Manager {
	var managers []Manager
	for _, e := range entriesOf(o) {
		managers = append(managers, e.manager(claims(o, e.set)))
	}
	return managers
}

// Applies reports whether name manages o by server-side apply.
func Applies(o object.Object, name, subresource string) bool {
	return slices.ContainsFunc(object.List(o, "metadata", "managedFields"), func(raw any) bool {
		m, _ := raw.(object.Object)
		return object.String(m, "manager") == name && object.String(m, "operation") == opApply &&
			object.String(m, "subresource") == subresource
	})
}

func (e *entry) manager(owned []claim) Manager {
	m := Manager{Name: e.name, Applies: e.applies, Subresource: e.subresource, Time: e.time}
	for _, c := range owned {
		if c.leaf {
			m.Fields = append(m.Fields, c.path)
		}
	}
	return m
}

// Summary says in a few words what m owns, largest part first:
// "14 fields: spec.template, spec.selector, labels".
func (m Manager) Summary() string {
	if len(m.Fields) == 0 {
		return "no fields"
	}
	var areas []string
	size := map[string]int{}
	for _, p := range m.Fields {
		a := area(p)
		if size[a]++; size[a] == 1 {
			areas = append(areas, a)
		}
	}
	slices.SortStableFunc(areas, func(a, b string) int { return size[b] - size[a] })
	const most = 3
	summary := text.Count(len(m.Fields), "field") + ": " + areas[0]
	for _, a := range areas[1:min(most, len(areas))] {
		summary += ", " + a
	}
	if len(areas) > most {
		summary += ", …"
	}
	return text.Safe(summary)
}

// area names the part of an object that p lies in.
func area(p object.Path) string {
	if len(p) > 1 && !p[1].Item {
		switch p[0].Field {
		case "metadata":
			return p[1:2].String()
		case "spec":
			return p[:2].String()
		}
	}
	return p[:min(1, len(p))].String()
}

// names returns the distinct names of managers, fit to print.
func names(managers []Manager) []string {
	var out []string
	for _, m := range managers {
		if name := text.Safe(m.Name); !slices.Contains(out, name) {
			out = append(out, name)
		}
	}
	return out
}
