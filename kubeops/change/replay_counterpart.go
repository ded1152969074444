package change

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// readSource looks the list up in the object that ops were made on.
func (l *replayedList) readSource(ops []Op) {
	content, _ := ops[0].Path[:len(l.path)].Get(l.after)
	l.source, _ = content.([]any)
	length := len(l.source)
	for _, op := range ops {
		if l.isWhole(op) && op.Added {
			length--
		} else if l.isWhole(op) && op.Removed {
			length++
		}
	}
	l.asLong = length == len(l.spots)
}

// counterpart returns the position of the item that op is about, in a list that has
// neither its old value nor its new one. It is -1 if nothing speaks for any item.
func (l *replayedList) counterpart(op Op) (at int, byPosition bool) {
	name, at := flagName(op.From), l.step(op).Index
	var named []int
	for i, item := range l.content() {
		if name != "" && flagName(item) == name {
			named = append(named, i)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], false
	case at >= len(l.spots):
		return -1, false
	case l.source == nil:
		// A report has only the position. That is too little to take one flag for another.
		if !isFlag(op.From) && !isFlag(l.spots[at].live.Content) {
			return at, true
		}
	case l.asLong || l.agreesAt(at-1) && l.agreesAt(at+1):
		return at, true
	}
	return -1, false
}

// isTheOnlyOne reports whether ops, which reach into an item, can only mean the list's
// one item: it has come to be the source's or, with no source, it had their old values.
func (l *replayedList) isTheOnlyOne(was spot, ops []Op) bool {
	if len(l.spots) != 1 {
		return false
	}
	if l.source != nil {
		return len(l.source) == 1 && within(l.spots[0].live.Content, l.source[0])
	}
	return !slices.ContainsFunc(ops, func(op Op) bool {
		old, has := op.Path[len(l.path)+1:].Get(was.live.Content)
		return !op.Added && (!has || !within(op.From, old))
	})
}

// agreesAt reports whether the list and its source have the same at a position, or both nothing.
func (l *replayedList) agreesAt(i int) bool {
	if i < 0 || i >= len(l.source) || i >= len(l.spots) {
		return i < 0 || i >= len(l.source) && i >= len(l.spots)
	}
	return object.Equal(l.source[i], l.spots[i].live.Content)
}

func isFlag(item any) bool {
	word, _ := item.(string)
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "\n")
}

// flagName returns the --name of --name=value, and "" for any other item.
func flagName(item any) string {
	word, _ := item.(string)
	name, _, hasValue := strings.Cut(word, "=")
	if !hasValue || !isFlag(name) {
		return ""
	}
	return name
}
