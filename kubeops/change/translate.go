package change

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Translate respells a path into from as the path to the same place in to,
// with the keys that its items have there. It stops at an item that to lacks.
// For many paths, use a Translator.
func Translate(p object.Path, from, to any, s *schema.Schema) object.Path {
	return NewTranslator(from, to, s).Translate(p)
}

// Translator is Translate for many paths between the same two values. It aligns
// each list once. It is not safe for concurrent use.
type Translator struct {
	from, to any
	schema   *schema.Schema
	fields   map[string]*Translator
	// In a list, inTo pairs from's items with to's, whose keys are in keys.
	inTo   pairing
	keys   [][]object.Key
	items  map[int]*Translator
	finder object.Finder
}

// NewTranslator returns a Translator of paths into from.
func NewTranslator(from, to any, s *schema.Schema) *Translator {
	return &Translator{from: from, to: to, schema: s}
}

// Translate is the function Translate, on t's values.
func (t *Translator) Translate(p object.Path) (out object.Path) {
	for _, step := range p {
		if !step.Item {
			out, t = out.Field(step.Field), t.field(step.Field)
			continue
		}
		j, item := t.item(step)
		if item == nil {
			break
		}
		out, t = out.Item(j, t.keys[j]...), item
	}
	return out
}

func (t *Translator) field(name string) *Translator {
	if t.fields == nil {
		t.fields = map[string]*Translator{}
	}
	if t.fields[name] == nil {
		a, b, _ := both[object.Object](t.from, t.to)
		t.fields[name] = NewTranslator(a[name], b[name], t.schema.Field(name))
	}
	return t.fields[name]
}

// item returns the position in to of the item that step names in from, and the
// Translator for its insides, which is nil if either list lacks it.
func (t *Translator) item(step object.Step) (int, *Translator) {
	a, b, _ := both[[]any](t.from, t.to)
	if t.items == nil {
		t.inTo, t.keys, t.items = align(a, b, t.schema).reverse(len(a)), uniqueKeys(b, t.schema), map[int]*Translator{}
	}
	i := t.finder.Find(step, a)
	if i < 0 || t.inTo[i] < 0 {
		return -1, nil
	}
	if t.items[i] == nil {
		t.items[i] = NewTranslator(a[i], b[t.inTo[i]], t.schema.Item())
	}
	return t.inTo[i], t.items[i]
}
