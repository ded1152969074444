package change

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Items is a list made ready for many tests of what it holds. It is not safe
// for concurrent use. A nil *Items is empty.
type Items struct{ search *search }

// NewItems returns the Items of list.
func NewItems(list []any) *Items { return &Items{newSearch(list)} }

// Has reports whether some item equals v.
func (items *Items) Has(v any) bool {
	return items != nil && items.search.first(v, 0, len(items.search.list), object.Equal) >= 0
}

// Subset reports whether each item of part equals some item of whole.
func Subset(part, whole []any) bool {
	items := NewItems(whole)
	return !slices.ContainsFunc(part, func(v any) bool { return !items.Has(v) })
}
