package tidy

import "github.com/kamend/kamend/kubeops/object"

// edit is one map of an object as it is live, as it was shown, and as it is
// desired. Any may be nil. desired is WithSideEffects's own copy, and is changed in place.
type edit struct {
	live, shown, desired object.Object
	// file is the map as a manifest states it, if the change comes from one. No list item has it.
	file object.Object
}

func (e edit) at(keys ...string) edit {
	return edit{object.Map(e.live, keys...), object.Map(e.shown, keys...), object.Map(e.desired, keys...), object.Map(e.file, keys...)}
}

// each returns the desired items of a list, each with the item that it was.
func (e edit) each(key string) []edit {
	desired := object.List(e.desired, key)
	live := counterparts(desired, object.List(e.live, key))
	shown := counterparts(live, object.List(e.shown, key))
	items := make([]edit, len(desired))
	for i := range items {
		items[i].live, _ = live[i].(object.Object)
		items[i].shown, _ = shown[i].(object.Object)
		items[i].desired, _ = desired[i].(object.Object)
	}
	return items
}

func (e edit) changed(key string) bool { return !object.Equal(e.live[key], e.desired[key]) }

// hidden reports whether the user neither saw nor touched any of what is
// desired at key.
func (e edit) hidden(key string) bool {
	_, seen := e.shown[key]
	inner := e.at(key)
	if inner.desired == nil || seen && len(inner.shown) == 0 {
		return !seen && !e.changed(key)
	}
	for field := range inner.desired {
		if !inner.hidden(field) {
			return false
		}
	}
	return inner.live != nil
}

// shed removes the fields that are hidden.
func (e edit) shed(keys ...string) {
	for _, key := range keys {
		if e.hidden(key) {
			delete(e.desired, key)
		}
	}
}

// shedUnchanged removes fields even if they were shown. It is for those that
// the server drops rather than refuses.
func (e edit) shedUnchanged(keys ...string) {
	for _, key := range keys {
		if !e.changed(key) || e.hidden(key) {
			delete(e.desired, key)
		}
	}
}

// set removes the field if v is empty.
func (e edit) set(key string, v any) {
	if object.IsEmpty(v) {
		delete(e.desired, key)
	} else if e.desired != nil {
		e.desired[key] = v
	}
}

// keepStated puts back the spelling of a value that a file has dropped, if it still has the other.
func (e edit) keepStated(a, b string) {
	for stated, other := range map[string]string{a: b, b: a} {
		if !object.IsEmpty(e.file[stated]) && object.IsEmpty(e.desired[other]) && e.live[other] != nil {
			e.set(other, object.Copy(e.live)[other])
		}
	}
}

// alias keeps two spellings of one value in step, if only one was changed.
func (e edit) alias(a, b string) {
	e.keepStated(a, b)
	switch {
	case e.changed(a) && !e.changed(b):
		e.set(b, e.desired[a])
	case e.changed(b) && !e.changed(a):
		e.set(a, e.desired[b])
	}
}

// aliasFirst is alias for a value and the list that starts with it.
func (e edit) aliasFirst(one, many string) {
	e.keepStated(one, many)
	list := object.List(e.desired, many)
	switch {
	case e.changed(one) == e.changed(many):
	case e.changed(many) && len(list) > 0:
		e.set(one, list[0])
	case e.changed(many) || object.IsEmpty(e.desired[one]):
		e.set(one, nil)
		e.set(many, nil)
	case len(list) > 1 && e.desired[one] != "None":
		list[0] = e.desired[one]
	default:
		e.set(many, []any{e.desired[one]})
	}
}
