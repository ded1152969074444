package owners

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kamend/kamend/kubeops/object"
)

const (
	opApply  = "Apply"
	opUpdate = "Update"
	fieldsV1 = "FieldsV1"
	// self is kamend's default manager name.
	self = "kamend"
)

// entry is one decoded item of managedFields.
type entry struct {
	name, subresource, apiVersion string
	applies                       bool
	time                          time.Time
	set                           *fieldpath.Set
}

// same reports whether the server takes two entries for one manager. Updates
// are kept apart by API version, and applies are not.
func (e *entry) same(other *entry) bool {
	return e.name == other.name && e.applies == other.applies && e.subresource == other.subresource &&
		(e.applies || e.apiVersion == other.apiVersion)
}

// placeholder keeps managedFields from being empty, after which the server
// stops tracking and makes the next apply conflict with "before-first-apply".
// The server drops an entry that owns nothing, so this one owns the name, on
// which nobody can conflict.
func placeholder(apiVersion string) *entry {
	return &entry{name: self, apiVersion: apiVersion, set: fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "name"))}
}

// table is the whole of managedFields.
type table []*entry

// entriesOf decodes the entries of o, less damaged ones and the placeholder.
func entriesOf(o object.Object) table {
	var t table
	for _, raw := range object.List(o, "metadata", "managedFields") {
		e, err := decode(raw)
		if err != nil {
			continue
		}
		if p := placeholder(e.apiVersion); !e.same(p) || !e.set.Equals(p.set) {
			t = append(t, e)
		}
	}
	return t
}

// find returns the entry of the same manager as like, or nil.
func (t table) find(like *entry) *entry {
	if i := slices.IndexFunc(t, like.same); i >= 0 {
		return t[i]
	}
	return nil
}

// ensure is find, but adds an entry that owns nothing if there is none.
func (t *table) ensure(like *entry) *entry {
	if e := t.find(like); e != nil {
		return e
	}
	e := *like
	e.set = fieldpath.NewSet()
	*t = append(*t, &e)
	return &e
}

// encode returns the entries that own something, or else the placeholder.
func (t table) encode(o object.Object) []any {
	var out []any
	for _, e := range t {
		if !e.set.Empty() {
			out = append(out, e.encode())
		}
	}
	if len(out) == 0 {
		return []any{placeholder(object.String(o, "apiVersion")).encode()}
	}
	return out
}

func (e *entry) encode() object.Object {
	// A set that was read from JSON always goes back to JSON.
	data, _ := e.set.ToJSON()
	var fields object.Object
	_ = json.Unmarshal(data, &fields)

	m := object.Object{"operation": opUpdate, "apiVersion": e.apiVersion, "fieldsType": fieldsV1, "fieldsV1": fields}
	if e.name != "" {
		m["manager"] = e.name
	}
	if e.applies {
		m["operation"] = opApply
	}
	if e.subresource != "" {
		m["subresource"] = e.subresource
	}
	if !e.time.IsZero() {
		m["time"] = e.time.UTC().Format(time.RFC3339)
	}
	return m
}

func decode(raw any) (*entry, error) {
	m, ok := raw.(object.Object)
	if !ok {
		return nil, errors.New("an entry must be a map")
	}
	data, err := json.Marshal(object.Map(m, "fieldsV1"))
	if err != nil {
		return nil, fmt.Errorf("fieldsV1: %w", err)
	}
	e := &entry{
		name:        object.String(m, "manager"),
		subresource: object.String(m, "subresource"),
		apiVersion:  object.String(m, "apiVersion"),
		applies:     object.String(m, "operation") == opApply,
		set:         fieldpath.NewSet(),
	}
	e.time, _ = parseTime(object.String(m, "time"))
	if err := e.set.FromJSON(bytes.NewReader(data)); err != nil {
		return nil, fmt.Errorf("fieldsV1: %w", err)
	}
	if e.set.Empty() {
		return nil, errors.New("fieldsV1 names no field, so the server would drop the entry")
	}
	return e, nil
}

// parseTime reads RFC 3339, and the looser spellings that YAML allows.
func parseTime(s string) (time.Time, bool) {
	for _, layout := range []string{"2006-1-2T15:4:5Z07:00", "2006-1-2 15:4:5Z07:00", "2006-1-2T15:4:5", "2006-1-2 15:4:5", "2006-1-2"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC().Truncate(time.Second), true
		}
	}
	return time.Time{}, false
}
