package change

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// groupSteps splits ops by the field or item that they name at depth, and keeps
// their order. A removed item is named by the position that it had, and so is
// never one with an item that has that position now.
func groupSteps(ops []Op, depth int) (groups [][]Op) {
	type identity struct {
		name    string
		index   int
		removed bool
	}
	position := map[identity]int{}
	for _, op := range ops {
		step := op.Path[depth]
		id := identity{name: stepName(step)}
		if step.Item {
			id.removed = op.Removed && len(op.Path) == depth+1
		}
		if step.Item && len(step.Keys) == 0 {
			id.index = step.Index
		}
		if _, seen := position[id]; !seen {
			position[id], groups = len(groups), append(groups, nil)
		}
		groups[position[id]] = append(groups[position[id]], op)
	}
	return groups
}

// replayedList is a list while ops are laid on it.
type replayedList struct {
	*replayer
	path   object.Path
	spots  []spot
	schema *schema.Schema
	// source is the list as the ops left it where they were made, or nil.
	source []any
	// asLong says that this list and that one were as long before the ops.
	asLong bool
}

func (r *replayer) items(p object.Path, ops []Op, live, bare []any, s *schema.Schema) []any {
	l := replayedList{replayer: r, path: p, schema: s}
	for i, inBare := range locate(bare, live).reverse(len(live)) {
		l.spots = append(l.spots, spot{Value{live[i], true}, Value{pick(bare, inBare), inBare >= 0}})
	}
	l.readSource(ops)
	runs := l.runs(groupSteps(ops, len(p)))
	// Old positions hold until an item goes, and new ones once all have gone.
	for _, run := range slices.Backward(runs) {
		if l.removesUnkeyed(run[0]) {
			l.remove(run)
		}
	}
	for _, run := range runs {
		switch op := run[0]; {
		case l.removesUnkeyed(op):
		case len(l.step(op).Keys) > 0:
			l.layByKeys(run)
		case l.isWhole(op) && op.Added:
			l.add(run)
		default:
			l.layByPosition(run)
		}
	}
	return l.content()
}

func (l *replayedList) content() []any {
	items := make([]any, len(l.spots))
	for i, at := range l.spots {
		items[i] = at.live.Content
	}
	return items
}

func (l *replayedList) step(op Op) object.Step { return op.Path[len(l.path)] }

// isWhole reports whether op is about an item of this list, and not a part of one.
func (l *replayedList) isWhole(op Op) bool { return len(op.Path) == len(l.path)+1 }

func (l *replayedList) removesUnkeyed(op Op) bool {
	return l.isWhole(op) && op.Removed && len(l.step(op).Keys) == 0
}

// standsAlone reports whether an item means the same anywhere in the list. A
// word of a command line does not, unless it is a flag.
func (l *replayedList) standsAlone(item any) bool {
	name := l.path[len(l.path)-1].Field
	word, isWord := item.(string)
	return !isWord || strings.HasPrefix(word, "-") || name != "command" && !strings.HasSuffix(strings.ToLower(name), "args")
}

// runs joins each added or removed word of a command line to the one before it.
// A run that starts with such a word goes on, since Diff may have cut it mid-flag.
func (l *replayedList) runs(groups [][]Op) (runs [][]Op) {
	for _, group := range groups {
		op := group[0]
		if n := len(runs) - 1; n >= 0 && l.isWhole(op) && op.Added != op.Removed && (!l.standsAlone(op.item()) || !l.standsAlone(runs[n][0].item())) {
			last := runs[n][len(runs[n])-1]
			if l.isWhole(last) && last.Added == op.Added && last.Removed == op.Removed && l.step(last).Index+1 == l.step(op).Index {
				runs[n] = append(runs[n], op)
				continue
			}
		}
		runs = append(runs, group)
	}
	return runs
}

// item returns what op adds, or else what it changes or removes.
func (op Op) item() any {
	if op.Added {
		return op.To
	}
	return op.From
}

// find returns where the list has the items of a run in a row, or -1.
func (l *replayedList) find(run []Op, item func(Op) any) int {
	startsAt := func(start int) bool {
		for n, op := range run {
			if start+n >= len(l.spots) || !l.spots[start+n].holds(Value{item(op), true}, l.schema.Item()) {
				return false
			}
		}
		return true
	}
	if recorded := l.step(run[0]).Index; startsAt(recorded) {
		return recorded
	}
	for start := 0; start < len(l.spots) && l.standsAlone(item(run[0])); start++ {
		if startsAt(start) {
			return start
		}
	}
	return -1
}

func (l *replayedList) remove(run []Op) {
	if at := l.find(run, Op.item); at >= 0 {
		l.spots = slices.Delete(l.spots, at, at+len(run))
		return
	}
	// The flag may be there with another value. Otherwise it is gone already.
	at := l.find(run[:1], Op.item)
	if at < 0 {
		return
	}
	end := at + 1
	for end < min(at+len(run), len(l.spots)) && !l.standsAlone(l.spots[end].live.Content) {
		end++
	}
	var was []any
	for _, op := range run {
		was = append(was, op.From)
	}
	theirs := Value{l.content()[at:end], true}
	if !l.merger.choose(Overlap{Path: l.path.Item(at), Base: Value{was, true}, Theirs: theirs}).Present {
		l.spots = slices.Delete(l.spots, at, end)
	}
}

func (l *replayedList) add(run []Op) {
	if l.find(run, Op.item) >= 0 {
		return
	}
	at := min(l.step(run[0]).Index, len(l.spots))
	// Between a flag and a plain word, only the object's owner knows whether the word is that flag's value.
	if l.standsAlone(run[0].To) && at > 0 && at < len(l.spots) && l.standsAlone(l.spots[at-1].live.Content) && !l.standsAlone(l.spots[at].live.Content) {
		l.ByPosition = append(l.ByPosition, l.path.Item(at))
	}
	for n, op := range run {
		l.put(at+n, op.to(), false)
	}
}

func (l *replayedList) layByPosition(ops []Op) {
	op, at := ops[0], l.step(ops[0]).Index
	byPosition := false
	if l.isWhole(op) {
		was, is := l.find(ops, Op.item), l.find(ops, func(op Op) any { return op.To })
		if was == at || was >= 0 && is != at {
			at = was
		} else if is >= 0 {
			return
		} else if at, byPosition = l.counterpart(op); at < 0 {
			l.Missing = append(l.Missing, l.path.Item(l.step(op).Index))
			return
		}
	}
	switch {
	case at < len(l.spots):
		before := l.spots[at]
		l.put(at, l.value(l.path.Item(at), ops, l.spots[at], l.schema.Item()), true)
		byPosition = byPosition || !l.isWhole(op) && !l.isTheOnlyOne(before, ops)
		if byPosition && !before.live.Equal(l.spots[at].live) {
			l.ByPosition = append(l.ByPosition, l.path.Item(at))
		}
	default:
		l.Missing = append(l.Missing, l.path.Item(at))
	}
}

func (l *replayedList) layByKeys(ops []Op) {
	op, step, items := ops[0], l.step(ops[0]), l.content()
	at, old := step.Find(items), l.beforeRename(ops).Find(items)
	if at < 0 {
		at = old
	}
	if at >= 0 {
		l.put(at, l.value(l.path.Item(at, step.Keys...), ops, l.spots[at], l.schema.Item()), true)
		if old >= 0 && old != at { // both names are here, and the old one was to go
			stale := l.spots[old].live
			l.put(old, l.merger.choose(Overlap{Path: l.path.Item(old, l.beforeRename(ops).Keys...), Base: stale, Theirs: stale}), true)
		}
		return
	}
	p := l.path.Item(-1, step.Keys...)
	if !l.isWhole(op) && (len(ops) > 1 || l.path[len(l.path)-1].Field != "env" || op.Path[len(p)].Field != "value") {
		l.Missing = append(l.Missing, p)
		return
	}
	// A variable's name and value are all of it, so it can be made.
	v := l.value(p, ops, spot{}, l.schema.Item())
	if fields, _ := v.Content.(object.Object); v.Present && !l.isWhole(op) {
		v.Content = object.With(fields, step.Keys[0].Value, step.Keys[0].Name)
	}
	l.put(l.placeFor(op, items), v, false)
}

// beforeRename returns the step to the item of ops, with the keys that it had.
func (l *replayedList) beforeRename(ops []Op) object.Step {
	step := l.step(ops[0])
	step.Keys = slices.Clone(step.Keys)
	for _, op := range ops {
		old, renamed := op.RenamedItem()
		if !renamed || len(old) != len(l.path)+1 {
			continue
		}
		for i, key := range old[len(l.path)].Keys {
			if key.Name == op.Path[len(old)].Field {
				step.Keys[i] = key
			}
		}
	}
	return step
}

// placeFor returns the position for a new keyed item: as recorded if that is known, and otherwise last.
func (l *replayedList) placeFor(op Op, items []any) int {
	if len(op.Follows) == len(op.Path) {
		if before := op.Follows[len(l.path)].Find(items); before >= 0 {
			return before + 1
		}
	}
	if l.step(op).Index == 0 {
		return 0
	}
	return len(items)
}

// put inserts v, or has it replace the item at a position. An absent v inserts nothing.
func (l *replayedList) put(at int, v Value, replace bool) {
	if replace && v.Equal(l.spots[at].live) {
		return
	}
	if replace {
		l.spots = slices.Delete(l.spots, at, at+1)
	}
	if v.Present {
		l.spots = slices.Insert(l.spots, at, spot{v, v})
	}
}
