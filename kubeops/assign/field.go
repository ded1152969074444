package assign

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
)

// Field is a single value that can be changed on one line, in some objects of one kind.
type Field struct {
	Label string
	Path  object.Path
	// Values are the different ones that the objects have, with "" for none.
	Values []string
	// Allowed are all values that it may hold, if they are few.
	Allowed []string
	// Masked is set for a Secret's value, which Values leave out.
	Masked bool

	// keepsEmpty is set where an empty text is a value, and does not remove the field.
	keepsEmpty bool
}

// longestValue is the most that a line of input holds.
const longestValue = 1024

// FieldAt returns the field at a path of o, whose items may be named by position.
func FieldAt(o object.Object, s *schema.Schema, path object.Path) (Field, error) {
	if slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}, path.String()) {
		return Field{}, errors.New("the kind, name and namespace cannot be set")
	}
	o, path = secret.Decode(o), slices.Clone(path)
	for i, step := range path {
		parent, _ := path[:i].Get(o)
		if list, _ := parent.([]any); step.Item && step.Index >= 0 && step.Index < len(list) {
			keyed := object.Step{Item: true, Index: step.Index, Keys: s.At(path[:i]).KeysOf(list[step.Index])}
			if len(matching(list, keyed, s.At(path[:i]))) == 1 {
				path[i] = keyed
			}
		}
	}
	f := Field{Path: path, Allowed: allowed(s.At(path)), Masked: secret.Is(o) && secret.MayHold(path)}
	v, _ := path.Get(o)
	spelled := ""
	switch v := v.(type) {
	case nil:
		if s.At(path).Is(schema.Boolean) && s.At(path).Default != true && !s.Custom {
			spelled = "false"
		}
	case object.Object, []any:
		return f, errors.New("this is not a single value")
	case string:
		spelled, f.keepsEmpty = v, schemaAt(s, path).Is(schema.String)
		if len(v) > longestValue || text.Safe(v) != v || f.Masked && path[0].Field == secret.Data {
			return f, errors.New("this value does not fit on a line")
		}
		if read, _ := (Assignment{Text: v}).value(schemaAt(s, path)); read != v && !s.At(path).Is(schema.Quantity) {
			spelled = strconv.Quote(v) // or it would come back as a number
		}
	default:
		spelled = fmt.Sprint(v)
	}
	if !f.Masked {
		f.Values = []string{spelled}
	}
	f.Label = Spell(path[max(len(path)-2, 0):])
	if n := len(path); n > 1 && !path[n-1].Item {
		f.Label = path[n-1].Field
	}
	return f, nil
}

// Set returns the assignment of what the user typed. The start of an allowed
// value stands for that value, and no text removes a field that is not a string.
func (f Field) Set(typed string) (Assignment, error) {
	if typed == "" {
		return Assignment{Path: f.Path, Unset: !f.keepsEmpty || f.Allowed != nil}, nil
	}
	if f.Allowed == nil || slices.Contains(f.Allowed, typed) {
		return Assignment{Path: f.Path, Text: typed}, nil
	}
	meant := slices.DeleteFunc(slices.Clone(f.Allowed), func(v string) bool { return !strings.HasPrefix(strings.ToLower(v), strings.ToLower(typed)) })
	if len(meant) != 1 {
		return Assignment{}, fmt.Errorf("%s is one of: %s", f.Label, strings.Join(f.Allowed, ", "))
	}
	return Assignment{Path: f.Path, Text: meant[0]}, nil
}
