package object

import (
	"maps"
	"slices"
)

// Put returns o with v at p. If p ends in a list item, v is inserted there.
// Where p leads nowhere, o is returned as it is.
func Put(o Object, p Path, v any) Object {
	return rewrite(o, p, func(m Object, k string) { m[k] = v }, func(list []any, s Step) []any {
		return slices.Insert(list, min(max(s.Index, 0), len(list)), v)
	}).(Object)
}

// Remove returns o less the field or list item at p.
func Remove(o Object, p Path) Object {
	return rewrite(o, p, func(m Object, k string) { delete(m, k) }, func(list []any, s Step) []any {
		if i := s.Find(list); i >= 0 {
			return slices.Delete(list, i, i+1)
		}
		return list
	}).(Object)
}

// MapText returns a copy of v with f applied to each string value.
func MapText(v any, f func(string) string) any {
	switch v := v.(type) {
	case string:
		return f(v)
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = MapText(item, f)
		}
		return out
	case Object:
		out := make(Object, len(v))
		for k, inner := range v {
			out[k] = MapText(inner, f)
		}
		return out
	}
	return v
}

// rewrite copies the containers on the way to the end of p, and hands the last
// one to inMap or inList.
func rewrite(v any, p Path, inMap func(Object, string), inList func([]any, Step) []any) any {
	step, last := p[0], len(p) == 1
	if list, ok := v.([]any); ok && step.Item {
		list = slices.Clone(list)
		if last {
			return inList(list, step)
		}
		if i := step.Find(list); i >= 0 {
			list[i] = rewrite(list[i], p[1:], inMap, inList)
		}
		return list
	}
	m, ok := v.(Object)
	if !ok && v != nil || step.Item {
		return v
	}
	out := make(Object, len(m)+1)
	maps.Copy(out, m)
	if last {
		inMap(out, step.Field)
	} else if inner := rewrite(m[step.Field], p[1:], inMap, inList); inner != nil {
		out[step.Field] = inner
	}
	if v == nil && len(out) == 0 {
		return nil
	}
	return out
}

// Has reports whether o has a value at p.
func Has(o Object, p Path) bool {
	_, ok := p.Get(o)
	return ok
}
