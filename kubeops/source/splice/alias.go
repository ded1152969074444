package splice

import (
	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
)

// anchors follows what each alias would stand for in the text written so far.
// An alias stays where that is what is wanted, and is written out otherwise.
type anchors struct {
	values map[string]any
	// followed are the anchors that an alias has stayed with.
	followed map[*node]bool
	// moving are the anchors that leave a changed value for the first alias that
	// wants the old one, so that the aliases after it can stay.
	moving map[*node]bool
}

func newAnchors(moving map[*node]bool) anchors {
	return anchors{values: map[string]any{}, followed: map[*node]bool{}, moving: moving}
}

// define notes that n comes to hold v, and returns the anchor that it keeps.
func (a anchors) define(n *node, v any) string {
	if n.Anchor == "" || a.moving[n] {
		return ""
	}
	a.values[n.Anchor] = v
	return n.Anchor
}

func (e *editor) alias(n *node, g goal) {
	now, defined := e.values[n.Value]
	if defined && object.Equal(now, g.want) {
		e.followed[n.target] = true
		return
	}
	anchor := ""
	if object.Equal(n.content, g.want) && n != n.target.lastAlias && !e.followed[n.target] {
		anchor = n.Value
		e.values[anchor], e.moving[n.target], e.followed[n.target] = g.want, true, true
	}
	e.replace(n, g, anchor, n.target)
}

// mergeGoal returns what the value n of a merge key should be in a map that is
// to read as want: as it was, unless its anchors changed just as the map does.
func (a anchors) mergeGoal(n *node, want object.Object) any {
	if n.Kind == yaml.SequenceNode {
		list := make([]any, len(n.entries))
		for i, item := range n.entries {
			list[i] = a.mergeGoal(item.value, want)
		}
		return list
	}
	old, _ := n.content.(object.Object)
	now, ok := a.values[n.Value].(object.Object)
	if n.Kind != yaml.AliasNode || !ok {
		return n.content
	}
	for name := range now {
		if _, wanted := want[name]; !wanted {
			return old
		}
	}
	return now
}
