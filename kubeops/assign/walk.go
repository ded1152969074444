package assign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// applyAt returns v, which lies at a start of the path, with the rest of the assignment made in it.
func (a Assignment) applyAt(v any, root *schema.Schema, at object.Path) (any, error) {
	if len(at) == len(a.Path) {
		a.edit.replaced = append(a.edit.replaced, at)
		return a.value(schemaAt(root, at))
	}
	list, isList := v.([]any)
	m, isMap := v.(object.Object)
	s := schemaAt(root, at)
	isList = isList || v == nil && s.Is(schema.Array)
	switch step := a.Path[len(at)]; {
	case step.Item && (isList || v == nil && s == nil):
		return a.applyToItems(list, root, at)
	case step.Item:
		return nil, Miss(place(at) + " is not a list")
	case isList:
		return nil, Miss(fmt.Sprintf("%s is a list; name an item in brackets, as in %s, or all by [*]", place(at), Spell(exampleItem(list, s, at))))
	case !isMap && v != nil:
		return nil, Miss(place(at) + " is a single value, and has no fields")
	}
	return a.applyToField(m, root, at)
}

func (a Assignment) applyToField(m object.Object, root *schema.Schema, at object.Path) (any, error) {
	name, rest, s := a.Path[len(at)].Field, a.Path[len(at)+1:], schemaAt(root, at)
	old, present := m[name]
	unknown := s != nil && len(s.Properties) > 0 && s.Field(name) == nil && !s.Open
	// An unknown field that can be set is left to the review, which knows where it may belong.
	needsItems := slices.ContainsFunc(rest, func(step object.Step) bool { return step.Item })
	if !present && (a.Unset || unknown && needsItems) {
		names := slices.Collect(maps.Keys(m))
		if s != nil && s.Properties[name] != nil {
			return nil, Miss(Spell(at.Field(name)) + " is not set")
		} else if unknown {
			names = slices.Collect(maps.Keys(s.Properties))
		}
		return nil, Miss(fmt.Sprintf("%s has no %q%s", place(at), name, suggest(name, names)))
	}
	out := object.Object{}
	maps.Copy(out, m)
	if a.Unset && len(rest) == 0 {
		delete(out, name)
		return out, nil
	}
	changed, err := a.applyAt(old, root, at.Field(name))
	out[name] = changed
	return out, err
}

// applyToItems passes over the items that lack the rest of the path, as long as one has it.
func (a Assignment) applyToItems(list []any, root *schema.Schema, at object.Path) (any, error) {
	step, s, isLast := a.Path[len(at)], schemaAt(root, at), len(at)+1 == len(a.Path)
	found := a.edit.matching(list, at, step, s)
	switch {
	case len(found) > 1 && !isEvery(step):
		return nil, fmt.Errorf("%s matches %d items; name one by its position, as in %s", Spell(a.Path[:len(at)+1]), len(found), Spell(at.Item(found[0])))
	case len(found) == 0:
		err := a.checkNewItem(list, s, at)
		if err != nil {
			return nil, err
		}
		found, list = []int{len(list)}, append(slices.Clip(list), withKeys(nil, step, s))
	}
	out, matched := slices.Clone(list), false
	var miss error
	for _, i := range slices.Backward(found) {
		if a.Unset && isLast {
			a.edit.removed, matched = append(a.edit.removed, at.Item(i)), true
			continue
		}
		item, err := a.applyAt(list[i], root, at.Item(i, s.KeysOf(list[i])...))
		switch {
		case errors.As(err, new(Miss)):
			miss = err
		case err != nil:
			return nil, err
		case isLast:
			out[i], matched = withKeys(item, step, s), true
		default:
			out[i], matched = item, true
		}
	}
	if !matched {
		return nil, miss
	}
	return out, nil
}

// matching returns the positions of the items that step names.
func matching(list []any, step object.Step, s *schema.Schema) (found []int) {
	for i, item := range list {
		lacks := func(k object.Key) bool { return keyOf(item, k.Name, s) != k.Value }
		if isEvery(step) || len(step.Keys) == 0 && i == step.Index || len(step.Keys) > 0 && !slices.ContainsFunc(step.Keys, lacks) {
			found = append(found, i)
		}
	}
	return found
}

// keyOf returns a field of an item of the list s as text, or its default.
func keyOf(item any, name string, s *schema.Schema) string {
	m, _ := item.(object.Object)
	v := m[name]
	if field := s.Item().Field(name); v == nil && field != nil {
		v = field.Default
	}
	if v == nil {
		return ""
	}
	return fmt.Sprint(v)
}

// withKeys gives an item those keys of step that it lacks.
func withKeys(item any, step object.Step, s *schema.Schema) any {
	for _, k := range step.Keys {
		m, isMap := item.(object.Object)
		if (!isMap && item != nil) || m[k.Name] != nil {
			continue
		}
		v, err := Assignment{Text: k.Value}.value(s.Item().Field(k.Name))
		if err != nil {
			v = k.Value // the review says that it does not fit
		}
		item = object.With(m, v, k.Name)
	}
	return item
}

// checkNewItem refuses to add the item that the path names, unless that is surely
// meant: the whole item is given, or it is a name with a value, as in env.
func (a Assignment) checkNewItem(list []any, s *schema.Schema, at object.Path) error {
	step, rest := a.Path[len(at)], a.Path[len(at)+1:]
	switch {
	case len(step.Keys) == 0 && len(list) == 0:
		return Miss(place(at) + " has no items")
	case len(step.Keys) == 0:
		return Miss(fmt.Sprintf("%s has only %s, counted from 0", place(at), text.Count(len(list), "item")))
	case !a.Unset && len(rest) == 0:
		return nil
	}
	key := step.Keys[0]
	var names []string
	for _, item := range list {
		if name := keyOf(item, key.Name, s); name != "" {
			names = append(names, name)
		}
	}
	lacks := fmt.Sprintf("%s has no item %s", place(at), object.Path{step})
	isPair := !a.Unset && len(step.Keys) == 1 && key.Name == "name" && s.Item().Field("value") != nil &&
		(rest[0].Field == "value" || rest[0].Field == "valueFrom")
	slip := slices.IndexFunc(names, func(name string) bool { return isSlip(key.Value, name) })
	switch hint := suggest(key.Value, names); {
	case isPair && slip < 0:
		return nil
	case isPair:
		return fmt.Errorf("%s; did you mean %q? To add it all the same, give the whole item: %s={value: ...}", lacks, names[slip], object.Path{at[len(at)-1], step})
	case hint == "" && names != nil:
		return Miss(lacks + "; it has " + text.List(names))
	default:
		return Miss(lacks + hint)
	}
}

// isSlip reports whether typed is name but for its case or one letter. PEER_2 is no slip for PEER_1.
func isSlip(typed, name string) bool {
	const shortest = 5
	letters := func(s string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(s), unicode.IsDigit), "")
	}
	return strings.EqualFold(typed, name) || len(name) >= shortest && text.Distance(letters(typed), letters(name), 2) == 1
}

func suggest(typed string, names []string) string {
	near := text.Nearest(typed, slices.Sorted(slices.Values(names)))
	if near == "" || near == typed {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", near)
}

func exampleItem(list []any, s *schema.Schema, at object.Path) object.Path {
	last := at[len(at)-1:]
	if len(list) == 0 {
		return last.Item(0)
	}
	return last.Item(0, s.KeysOf(list[0])...)
}

func place(at object.Path) string { return cmp.Or(Spell(at), "the object") }
