package rules

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

var (
	reservedWords = strings.Fields(`true false null in as break const continue else for function if import let loop
		package namespace return var void while`)
	escaper = strings.NewReplacer("__", "__underscores__", ".", "__dot__", "-", "__dash__", "/", "__slash__")
)

// escape spells a property's name as a rule does.
func escape(name string) string {
	if slices.Contains(reservedWords, name) {
		return "__" + name + "__"
	}
	return escaper.Replace(name)
}

// celValue gives v the type that the server's rules see.
func celValue(v any, s *schema.Schema) ref.Val {
	switch v := v.(type) {
	case object.Object:
		fields := make(map[ref.Val]ref.Val, len(v))
		for key, child := range v {
			value := celValue(child, s.Field(key))
			if s != nil && s.Properties[key] != nil {
				if child == nil {
					continue // To has(), a null field is absent.
				}
				fields[types.String(escape(key))] = value
			}
			// Newer servers take a reserved word unescaped too.
			fields[types.String(key)] = value
		}
		return types.NewRefValMap(types.DefaultTypeAdapter, fields)
	case []any:
		items := make([]ref.Val, len(v))
		for i, item := range v {
			items[i] = celValue(item, s.Item())
		}
		list := types.NewRefValList(types.DefaultTypeAdapter, items)
		if s != nil && (s.Set || s.Keyed()) {
			return unordered{list}
		}
		return list
	case int64:
		if s.Is(schema.Number) {
			return types.Double(v)
		}
	case string:
		if s.Is(schema.String) {
			return formatted(v, s.Format)
		}
	}
	return types.DefaultTypeAdapter.NativeToValue(v)
}

func formatted(text, format string) ref.Val {
	var v any = text
	var err error
	switch format {
	case "byte":
		v, err = base64.StdEncoding.DecodeString(text)
	case "date":
		v, err = time.Parse(time.DateOnly, text)
	case "date-time":
		v, err = time.Parse(time.RFC3339, text)
	case "duration":
		v, err = time.ParseDuration(text)
	}
	if err != nil {
		return types.WrapErr(err)
	}
	return types.DefaultTypeAdapter.NativeToValue(v)
}

// unordered is a set or a keyed list, which equals any order of its items.
type unordered struct{ traits.Lister }

func (l unordered) Equal(other ref.Val) ref.Val {
	list, ok := other.(traits.Lister)
	if !ok || l.Size() != list.Size() {
		return types.False
	}
	if l.Lister.Equal(list) == types.True {
		return types.True
	}
	for it := list.Iterator(); it.HasNext() == types.True; {
		if found := l.Contains(it.Next()); found != types.True {
			return found
		}
	}
	return types.True
}

// Add would have to merge the two lists, so such a rule is left to the dry run.
func (unordered) Add(ref.Val) ref.Val { return types.NewErr("cannot join unordered lists") }
