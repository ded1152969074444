package owners

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kamend/kamend/kubeops/object"
)

// The API server's limits.
const (
	maxNameLength = 128
	maxUpdaters   = 10
)

// Normalize returns hand-written managedFields as the server would store them.
// The server keeps its own entries, in silence, when it cannot read those that
// it is sent; such entries are an error here. No entries, or one empty entry,
// ask the server to forget all owners and are returned as they are.
func Normalize(entries []any) ([]any, error) {
	if isReset(entries) {
		return entries, nil
	}
	var t table
	updaters := 0
	for i, raw := range entries {
		e, err := decodeStrictly(raw)
		if err == nil && t.find(e) != nil {
			err = fmt.Errorf("it repeats entry %d's manager and operation, and the server would keep only one", slices.IndexFunc(t, e.same))
		}
		if err != nil {
			return nil, fmt.Errorf("metadata.managedFields[%d]: %w", i, err)
		}
		if t = append(t, e); !e.applies {
			updaters++
		}
	}
	if updaters > maxUpdaters {
		return nil, fmt.Errorf("metadata.managedFields has %d Update entries, and the server merges those past %d", updaters, maxUpdaters)
	}
	return t.encode(nil), nil
}

func isReset(entries []any) bool {
	return len(entries) == 0 || object.Equal(entries, []any{object.Object{}})
}

func decodeStrictly(raw any) (*entry, error) {
	m, ok := raw.(object.Object)
	if !ok {
		return decode(raw)
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		switch key {
		case "fieldsV1":
		case "manager", "operation", "apiVersion", "time", "fieldsType", "subresource":
			if _, ok := m[key].(string); !ok && m[key] != nil {
				return nil, fmt.Errorf("%s must be a string", key)
			}
		default:
			return nil, fmt.Errorf("unknown field %q; an entry has manager, operation, apiVersion, time, fieldsType, fieldsV1 and subresource", key)
		}
	}
	op, when, kind := object.String(m, "operation"), object.String(m, "time"), object.String(m, "fieldsType")
	_, isTime := parseTime(when)
	switch {
	case !strings.EqualFold(op, opApply) && !strings.EqualFold(op, opUpdate):
		return nil, fmt.Errorf("operation must be Apply or Update, not %q", op)
	case object.String(m, "apiVersion") == "":
		return nil, errors.New("apiVersion is missing; give the version in which its fields are spelled")
	case kind != "" && !strings.EqualFold(kind, fieldsV1):
		return nil, fmt.Errorf("fieldsType must be FieldsV1, not %q", kind)
	case when != "" && !isTime:
		return nil, fmt.Errorf("time %q is not like 2010-10-10T00:00:00Z", when)
	}
	if err := errors.Join(checkName(object.String(m, "manager")), checkFields(m["fieldsV1"], "fieldsV1")); err != nil {
		return nil, err
	}
	e, err := decode(m)
	if err != nil {
		return nil, err
	}
	e.applies = strings.EqualFold(op, opApply)
	return e, nil
}

func checkName(name string) error {
	switch {
	case len(name) > maxNameLength:
		return fmt.Errorf("a manager's name has at most %d bytes, not %d", maxNameLength, len(name))
	case strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("the manager's name %q has a character that is not printable", name)
	}
	return nil
}

// checkFields finds the keys that the server's reader would skip or refuse.
func checkFields(v any, where string) error {
	m, ok := v.(object.Object)
	if !ok && v != nil {
		return fmt.Errorf("%s must be a map, such as {}", where)
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if key != "." {
			if _, err := fieldpath.DeserializePathElement(key); err != nil {
				return fmt.Errorf(`%s has the key %q; a key is like f:name, k:{"name":"web"}, v:"value" or "."`, where, key)
			}
		}
		if err := checkFields(m[key], fmt.Sprintf("%s[%q]", where, key)); err != nil {
			return err
		}
	}
	return nil
}

// SameEntries reports whether two managedFields give the same fields to the
// same managers, in any order and spelling. Times count where both have one.
func SameEntries(a, b []any) bool {
	if isReset(a) || isReset(b) {
		return isReset(a) == isReset(b)
	}
	within := func(some, others []any) bool {
		var t table
		for _, raw := range others {
			if e, err := decode(raw); err == nil {
				t = append(t, e)
			}
		}
		return !slices.ContainsFunc(some, func(raw any) bool {
			e, err := decode(raw)
			if err != nil {
				return !slices.ContainsFunc(others, func(other any) bool { return object.Equal(raw, other) })
			}
			o := t.find(e)
			return o == nil || o.apiVersion != e.apiVersion || !o.set.Equals(e.set) ||
				!o.time.IsZero() && !e.time.IsZero() && !o.time.Equal(e.time)
		})
	}
	return len(a) == len(b) && within(a, b) && within(b, a)
}
