package cases

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kamend/kamend/kubeops/object"
)

// Route is a path as the files spell it: map keys and list positions.
type Route []any

// Path returns r as a path.
func (r Route) Path() (p object.Path) {
	for _, step := range r {
		if i, ok := step.(int64); ok {
			p = p.Item(int(i))
		} else {
			p = p.Field(fmt.Sprint(step))
		}
	}
	return p
}

// Step is one thing that the user does to the buffer: set a path to a value,
// delete a path, append an item to a list, or replace text with text.
type Step struct {
	Set     Route  `json:"set"`
	To      any    `json:"to"`
	Delete  Route  `json:"delete"`
	Append  Route  `json:"append"`
	Item    any    `json:"item"`
	Replace string `json:"replace"`
	With    string `json:"with"`
}

// Steps is a whole edit.
type Steps []Step

// Apply returns a copy of o after every step but those that replace text.
// Setting makes the maps on the way; deleting what is absent does nothing.
func (steps Steps) Apply(o object.Object) (object.Object, error) {
	var root any = object.Copy(o)
	for _, s := range steps {
		var err error
		switch {
		case s.Set != nil:
			root, err = rewrite(root, s.Set.Path(), func(any) any { return runtime.DeepCopyJSONValue(s.To) })
		case s.Append != nil:
			root, err = rewrite(root, s.Append.Path(), func(v any) any {
				list, _ := v.([]any)
				return append(list, runtime.DeepCopyJSONValue(s.Item))
			})
		case len(s.Delete) > 0:
			root, err = remove(root, s.Delete.Path())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", slices.Concat(s.Set, s.Append, s.Delete).Path(), err)
		}
	}
	out, _ := root.(object.Object)
	return out, nil
}

// ApplyText returns a buffer after the steps that replace text, each of which
// replaces its first occurrence.
func (steps Steps) ApplyText(buffer string) (string, error) {
	for _, s := range steps {
		if !strings.Contains(buffer, s.Replace) {
			return "", fmt.Errorf("the buffer does not hold %q", s.Replace)
		}
		buffer = strings.Replace(buffer, s.Replace, s.With, 1)
	}
	return buffer, nil
}

func remove(root any, p object.Path) (any, error) {
	if _, ok := p.Get(root); !ok {
		return root, nil
	}
	last := p[len(p)-1]
	return rewrite(root, p[:len(p)-1], func(parent any) any {
		switch parent := parent.(type) {
		case []any:
			return slices.Delete(parent, last.Index, last.Index+1)
		case object.Object:
			delete(parent, last.Field)
		}
		return parent
	})
}

func rewrite(v any, p object.Path, f func(any) any) (_ any, err error) {
	if len(p) == 0 {
		return f(v), nil
	}
	if p[0].Item {
		list, _ := v.([]any)
		i := p[0].Index
		if i < 0 || i >= len(list) {
			return nil, fmt.Errorf("no item %d", i)
		}
		list[i], err = rewrite(list[i], p[1:], f)
		return list, err
	}
	m, ok := v.(object.Object)
	if !ok && v != nil {
		return nil, fmt.Errorf("%s is not in a map", p[0].Field)
	}
	if m == nil {
		m = object.Object{}
	}
	m[p[0].Field], err = rewrite(m[p[0].Field], p[1:], f)
	return m, err
}
