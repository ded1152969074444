package pause

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// Manager is the field manager of a pause's own writes. Flux would undo those of a kubectl.
const Manager = "kamend"

// Owner is a field manager.
type Owner struct {
	Name    string `json:"name"`
	Applies bool   `json:"applies,omitempty"`
}

func (m Owner) operation() string {
	if m.Applies {
		return "Apply"
	}
	return "Update"
}

// owns takes the keys of a fieldsV1.
func (m Owner) owns(o object.Object, keys []string) bool {
	return slices.ContainsFunc(object.ManagedFields(o), func(item any) bool {
		entry, _ := item.(object.Object)
		return entry["manager"] == m.Name && entry["operation"] == m.operation() && object.At(object.Map(entry, "fieldsV1"), keys...) != nil
	})
}

func ownersOf(o object.Object, path object.Path) (all []Owner) {
	for _, m := range owners.NewIndex(o).Touching(path) {
		all = append(all, Owner{m.Name, m.Applies})
	}
	return all
}

// TakenOverBy names the manager that has since set the same switch itself, whose pause it
// then is, or returns "". Flux's annotation is written with the hotfix, under any name.
func (e Edit) TakenOverBy(o object.Object) string {
	if e.To == nil || e.Path.Under(FluxSwitch) || !e.Holds(o) {
		return ""
	}
	now := ownersOf(o, e.Path)
	if len(now) == 0 || slices.ContainsFunc(now, func(m Owner) bool { return m.Name == Manager }) {
		return ""
	}
	return now[0].Name
}

// After returns the edit with the owners that its field had before any of the earlier pauses.
func (e Edit) After(earlier []Pause) Edit {
	for _, p := range earlier {
		if at := slices.IndexFunc(p.Edits, e.sameField); at >= 0 {
			e.Owners = p.Edits[at].Owners
		}
	}
	return e
}

// EarlierOwners returns an object with only managedFields, which say who had the fields of live that the pauses took.
func EarlierOwners(live object.Object, pauses []Pause) object.Object {
	ref := object.RefOf(live)
	var order []Owner
	fields := map[Owner]object.Object{}
	for _, e := range editsOf(ref, pauses) {
		var keys []string
		for _, step := range e.Path {
			keys = append(keys, "f:"+step.Field)
		}
		for _, m := range e.Owners {
			if fields[m] == nil {
				order = append(order, m)
			}
			fields[m] = object.With(fields[m], fieldSet(e.From, m), keys...)
			// The map around the field stays its owner's too. Once emptied, it is the writer's, so that no longer shows.
			around, _ := parent(e.Path).Get(live)
			itself := append(slices.Clone(keys[:len(keys)-1]), ".")
			if m.owns(live, itself) || object.IsEmpty(around) && !m.Applies {
				fields[m] = object.With(fields[m], object.Object{}, itself...)
			}
		}
	}
	entries := []any{}
	for _, m := range order {
		entries = append(entries, object.Object{"manager": m.Name, "operation": m.operation(), "apiVersion": ref.APIVersion, "fieldsType": "FieldsV1", "fieldsV1": fields[m]})
	}
	return object.Put(nil, object.ManagedFieldsPath, entries)
}

// fieldSet spells a value as managedFields do. Only an update owns a map beside its keys.
func fieldSet(value any, m Owner) object.Object {
	set := object.Object{}
	content, _ := value.(object.Object)
	for key, v := range content {
		set["f:"+key] = fieldSet(v, m)
	}
	if len(set) > 0 && !m.Applies {
		set["."] = object.Object{}
	}
	return set
}
