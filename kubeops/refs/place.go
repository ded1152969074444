package refs

import (
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// place is a map inside an object.
type place struct {
	content object.Object
	path    object.Path
	// item is the outermost list item on the way here, such as a container or a volume.
	item object.Object
	// top is set in a Pod spec's own place, and is the whole object.
	top *place
}

// find returns the maps that a pattern leads to. Its steps are joined by dots,
// a|b is either field, and a step that holds a list stands for each of its items.
func (p place) find(pattern string) []place {
	places := []place{p}
	if pattern == "" {
		return places
	}
	for step := range strings.SplitSeq(pattern, ".") {
		var next []place
		for _, from := range places {
			for field := range strings.SplitSeq(step, "|") {
				next = append(next, from.under(field)...)
			}
		}
		places = next
	}
	return places
}

func (p place) under(field string) (places []place) {
	if content := object.Map(p.content, field); content != nil {
		return []place{{content: content, path: p.path.Field(field), item: p.item}}
	}
	for i, v := range object.List(p.content, field) {
		content, _ := v.(object.Object)
		var keys []object.Key
		if name := object.String(content, "name"); name != "" {
			keys = []object.Key{{Name: "name", Value: name}}
		}
		next := place{content: content, path: p.path.Field(field).Item(i, keys...), item: p.item}
		if next.item == nil {
			next.item = content
		}
		places = append(places, next)
	}
	return places
}
