package assign

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Edit makes several assignments in one object. Each path means what it meant in
// the object as the user saw it, whatever the others remove or rename.
type Edit struct {
	seen, now object.Object
	schema    *schema.Schema
	// removed are items that stay until the end, so that the others keep their positions.
	removed []object.Path
	// replaced are the places that got a new value, of which seen knows nothing.
	replaced []object.Path
}

// NewEdit starts an edit of o, as the server stores it.
func NewEdit(o object.Object, s *schema.Schema) *Edit { return &Edit{seen: o, now: o, schema: s} }

// Make makes an assignment. The error is a Miss if the path matches nothing.
func (e *Edit) Make(a Assignment) error {
	a.edit = e
	result, err := a.apply(e.now, e.schema)
	if err == nil {
		e.now = result
	}
	if a.Unset && errors.As(err, new(Miss)) {
		a.edit = NewEdit(e.seen, e.schema)
		if _, errAsSeen := a.apply(e.seen, e.schema); errAsSeen == nil {
			return nil // another assignment has removed it
		}
	}
	return err
}

// Places returns the paths that were given a value, be it the one that they had.
func (e *Edit) Places() []object.Path { return e.replaced }

// Result returns the object with all assignments made.
func (e *Edit) Result() object.Object {
	o := e.now
	slices.SortFunc(e.removed, comparePlaces)
	e.removed = slices.CompactFunc(e.removed, func(a, b object.Path) bool { return comparePlaces(a, b) == 0 })
	for _, p := range slices.Backward(e.removed) {
		o = object.Remove(o, p.WithoutKeys())
	}
	return o
}

// matching returns the positions of the items that step names in the list at a
// path: by the keys that they had, or else by those that they have been given.
func (e *Edit) matching(list []any, at object.Path, step object.Step, s *schema.Schema) []int {
	isNew := slices.ContainsFunc(e.replaced, func(p object.Path) bool { return len(p) <= len(at) && comparePlaces(p, at[:len(p)]) == 0 })
	if len(step.Keys) > 0 && !isNew {
		content, _ := at.WithoutKeys().Get(e.seen)
		seen, _ := content.([]any)
		if found := matching(seen[:min(len(seen), len(list))], step, s); found != nil {
			return found
		}
	}
	return matching(list, step, s)
}

// comparePlaces orders paths by their fields and positions.
func comparePlaces(a, b object.Path) int {
	return slices.CompareFunc(a, b, func(x, y object.Step) int {
		return cmp.Or(cmp.Compare(x.Field, y.Field), cmp.Compare(x.Index, y.Index))
	})
}
