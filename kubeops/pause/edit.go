package pause

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Edit is one field's part in a pause.
type Edit struct {
	Object object.Ref  `json:"object"`
	Path   object.Path `json:"path"`
	// Item is added to the list at Path. If it is nil, the field goes From one value To another, and nil is none.
	Item any `json:"item,omitempty"`
	From any `json:"from,omitempty"`
	To   any `json:"to,omitempty"`
	// NewParent is set if the map that holds the field was not there.
	NewParent bool `json:"newParent,omitempty"`
	// Owners are the managers that had the field, and get it back.
	Owners []Owner `json:"owners,omitempty"`
}

// Set returns the edit that gives a field of o a value, or with nil removes it.
func Set(o object.Object, path object.Path, to any) Edit {
	e := newEdit(o, path)
	e.From, _ = path.Get(o)
	e.To = to
	return e
}

// Append returns the edit that adds an item to a list of o.
func Append(o object.Object, path object.Path, item any) Edit {
	e := newEdit(o, path)
	e.Item = item
	if list, _ := path.Get(o); object.Equal(list, []any{}) {
		e.From = list
	}
	return e
}

func newEdit(o object.Object, path object.Path) Edit {
	e := Edit{Object: object.RefOf(o), Path: path, NewParent: !inMetadata(path) && !object.Has(o, parent(path))}
	if object.Has(o, path) {
		e.Owners = ownersOf(o, path)
	}
	return e
}

// Same reports whether two edits bring about the same.
func (e Edit) Same(other Edit) bool {
	return e.sameField(other) && object.Equal(e.Item, other.Item) && object.Equal(e.To, other.To)
}

func (e Edit) sameField(other Edit) bool {
	return e.Object.Same(other.Object) && e.Path.String() == other.Path.String()
}

func (e Edit) isItem(v any) bool { return object.Equal(v, e.Item) }

// Holds reports whether o is as the edit leaves it.
func (e Edit) Holds(o object.Object) bool {
	now, _ := e.Path.Get(o)
	if list, _ := now.([]any); e.Item != nil {
		return slices.ContainsFunc(list, e.isItem)
	}
	return object.Equal(now, e.To)
}

func (e Edit) make(o object.Object) object.Object {
	now, _ := e.Path.Get(o)
	switch list, _ := now.([]any); {
	case e.Holds(o):
		return o
	case e.Item != nil:
		return object.Put(o, e.Path, append(slices.Clip(list), e.Item))
	case e.To == nil:
		return object.Remove(o, e.Path)
	}
	return object.Put(o, e.Path, e.To)
}

// lift leaves a field alone that someone has written since.
func (e Edit) lift(o object.Object) object.Object {
	now, _ := e.Path.Get(o)
	list, _ := now.([]any)
	switch {
	case !e.Holds(o), e.TakenOverBy(o) != "":
		return o
	case e.Item != nil && len(list) > 1:
		return object.Put(o, e.Path, slices.DeleteFunc(slices.Clone(list), e.isItem))
	case e.From != nil:
		return object.Put(o, e.Path, e.From)
	}
	return remove(o, e.Path, e.NewParent)
}

// remove also takes out the map that held the field, if that is now empty and was not there before.
func remove(o object.Object, path object.Path, newParent bool) object.Object {
	if !object.Has(o, path) {
		return o
	}
	o = object.Remove(o, path)
	if rest, _ := parent(path).Get(o); object.IsEmpty(rest) && (newParent || inMetadata(path)) {
		return object.Remove(o, parent(path))
	}
	return o
}

func parent(path object.Path) object.Path { return path[:len(path)-1] }

func inMetadata(path object.Path) bool { return path[0].Field == "metadata" }
