package splice

import (
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// slot is one entry of a collection as it will be: an old one with its goal, or a new one.
type slot struct {
	// old is the index of the entry that is kept, or -1.
	old int
	goal
	added part
}

var byName = &schema.Schema{ListKeys: []string{"name"}}

func planItems(n *node, want []any, g goal) []slot {
	before, _ := n.content.([]any)
	keys := g.schema
	if !keys.Keyed() && allNamed(before) && allNamed(want) {
		keys = byName
	}
	list := fresh{value: want, path: g.path, like: n}
	slots := make([]slot, len(want))
	for i, old := range change.Align(before, want, keys) {
		slots[i] = slot{old: old, goal: goal{want[i], g.path.Item(i), g.schema.Item(), n.lined}}
		if old < 0 {
			slots[i].added = list.item(i, want[i])
		}
	}
	return slots
}

func allNamed(list []any) bool {
	return !slices.ContainsFunc(list, func(item any) bool {
		m, _ := item.(object.Object)
		return m["name"] == nil
	})
}

// planFields keeps the fields in their order, and puts new ones last, but above a Pod template. There they
// also win over what a merge key brings in.
func (e *editor) planFields(n *node, g goal) []slot {
	want, _ := g.want.(object.Object)
	var slots []slot
	// says is what the slots so far come to.
	says := object.Object{}
	merges := slices.ContainsFunc(n.entries, entry.merges)
	for i, en := range n.entries {
		if en.key.Anchor != "" {
			e.values[en.key.Anchor] = en.key.content
		}
		if en.merges() {
			source := e.mergeGoal(en.value, want)
			// Nothing takes a merged field away, so then the others are written out.
			if fields := merged(source); hasAll(want, fields) {
				slots = append(slots, slot{old: i, goal: goal{want: source, path: g.path, lined: n.lined}})
				maps.Copy(says, fields)
			}
			continue
		}
		name := en.name()
		v, wanted := want[name]
		if !wanted {
			continue
		}
		if old, _ := n.content.(object.Object); merges && !object.Equal(old[name], en.value.content) {
			// A later merge key wins over this field. It stays as it is, unless the field changes.
			if !object.Equal(old[name], v) {
				continue
			}
			v = en.value.content
		}
		slots = append(slots, slot{old: i, goal: goal{v, g.path.Field(name), g.schema.Field(name), n.lined}})
		says[name] = v
	}
	missing := slices.DeleteFunc(manifest.KeysOf(want, g.path), func(name string) bool {
		v, ok := says[name]
		return ok && (!merges || object.Equal(v, want[name]))
	})
	if len(missing) == 0 {
		return slots
	}
	var added []slot
	for _, p := range (fresh{value: want, path: g.path, like: n}).fields(missing) {
		added = append(added, slot{old: -1, added: p})
	}
	at := len(slots)
	if !merges && at > 0 && isPodTemplate(g.path, n.entries[slots[at-1].old].name()) {
		at--
	}
	return slices.Insert(slots, at, added...)
}

// isPodTemplate reports whether a field is a workload's template, far below which nobody looks for the others.
func isPodTemplate(parent object.Path, name string) bool {
	return len(parent) > 0 && parent[len(parent)-1].Field == "spec" && (name == "template" || name == "jobTemplate")
}

func hasAll(m, fields object.Object) bool {
	for name := range fields {
		if _, ok := m[name]; !ok {
			return false
		}
	}
	return true
}
