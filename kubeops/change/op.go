package change

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
)

// Op is one difference. The path of a removed list item is where it was, and
// of any other item where it is.
type Op struct {
	Path           object.Path
	From, To       any
	Added, Removed bool
	// Follows is set only in a Set, on an added or removed list item that is not
	// the first. It names the item before it.
	Follows object.Path
}

// Paths returns the paths of ops.
func Paths(ops []Op) []object.Path {
	paths := make([]object.Path, len(ops))
	for i, op := range ops {
		paths[i] = op.Path
	}
	return paths
}

// OfEmptyMap reports whether op only adds or removes a map with nothing in it.
func (op Op) OfEmptyMap() bool {
	return op.Added && object.Equal(op.To, object.Object{}) || op.Removed && object.Equal(op.From, object.Object{})
}

// RenamedItem returns the path that an item had, if op changes one of its keys.
func (op Op) RenamedItem() (object.Path, bool) {
	n := len(op.Path)
	if n < 2 || op.Added || op.Removed {
		return nil, false
	}
	keys := slices.Clone(op.Path[n-2].Keys)
	i := slices.IndexFunc(keys, func(k object.Key) bool { return k.Name == op.Path[n-1].Field })
	if i < 0 {
		return nil, false
	}
	keys[i].Value = fmt.Sprint(op.From)
	return op.Path[:n-2].Item(-1, keys...), true
}

func (op Op) sameValues(other Op) bool {
	return op.Added == other.Added && op.Removed == other.Removed && object.Equal(op.From, other.From) && object.Equal(op.To, other.To)
}

// MarshalJSON spells op as the report does: an addition has no "from", and a
// removal no "to".
func (op Op) MarshalJSON() ([]byte, error) {
	spelled := struct {
		Path    object.Path `json:"path"`
		From    *any        `json:"from,omitempty"`
		To      *any        `json:"to,omitempty"`
		Follows object.Path `json:"follows,omitempty"`
	}{Path: op.Path, Follows: op.Follows}
	if !op.Added {
		spelled.From = &op.From
	}
	if !op.Removed {
		spelled.To = &op.To
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(spelled)
	return b.Bytes(), err
}

// UnmarshalJSON reads what MarshalJSON writes, with integers exact.
func (op *Op) UnmarshalJSON(data []byte) error {
	var paths struct{ Path, Follows object.Path }
	if err := json.Unmarshal(data, &paths); err != nil {
		return err
	}
	var values object.Object
	if err := utiljson.Unmarshal(data, &values); err != nil {
		return err
	}
	from, to := field(values, "from"), field(values, "to")
	*op = Op{Path: paths.Path, From: from.Content, To: to.Content, Added: !from.Present, Removed: !to.Present, Follows: paths.Follows}
	return nil
}

// IsRestart reports whether op sets or removes the time of a restart, and nothing else.
// The annotation may come or go with the maps that hold it.
func (op Op) IsRestart() bool {
	if len(op.Path) == 0 || !object.RestartedAtPath.Under(op.Path) {
		return false
	}
	v := op.To
	if op.Removed {
		v = op.From
	}
	for _, step := range object.RestartedAtPath[len(op.Path):] {
		m, _ := v.(object.Object)
		if len(m) != 1 {
			return false
		}
		v = m[step.Field]
	}
	return v != nil
}
