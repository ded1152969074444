package manifest

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kamend/kamend/kubeops/object"
)

// fewNodes is a number of children up to which searching them beats indexing.
const fewNodes = 32

// lookup finds entries and items as entry and item do. It indexes large maps and
// lists, since a review may ask for the line of each one.
type lookup struct {
	mu     sync.Mutex
	maps   map[*yaml.Node]map[string]int
	lists  map[keyedNode]keyViews
	finder object.Finder
}

// keyedNode is a list, and the names of the keys by which its items are sought.
type keyedNode struct {
	list  *yaml.Node
	names string
}

// keyViews holds each item's keys, as typed and as kubectl reads them.
type keyViews struct{ typed, decoded []any }

func (l *lookup) entry(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n.Kind != yaml.MappingNode || len(n.Content) <= fewNodes {
		return entry(n, name)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.maps == nil {
		l.maps = map[*yaml.Node]map[string]int{}
	}
	if l.maps[n] == nil {
		l.maps[n] = make(map[string]int, len(n.Content)/2)
		for i := 0; i < len(n.Content); i += 2 {
			l.maps[n][n.Content[i].Value] = i
		}
	}
	i, ok := l.maps[n][name]
	if !ok {
		return nil, nil
	}
	return n.Content[i], n.Content[i+1]
}

func (l *lookup) item(n *yaml.Node, step object.Step) *yaml.Node {
	if n.Kind != yaml.SequenceNode || len(n.Content) <= fewNodes || len(step.Keys) == 0 {
		return item(n, step)
	}
	views := l.keyViews(n, step.Keys)
	for _, keys := range [][]any{views.typed, views.decoded} {
		if i := l.finder.Find(step, keys); i >= 0 {
			return n.Content[i]
		}
	}
	return nil
}

func (l *lookup) keyViews(n *yaml.Node, keys []object.Key) keyViews {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.Name
	}
	id := keyedNode{n, strings.Join(names, "\n")}
	l.mu.Lock()
	defer l.mu.Unlock()
	views, ok := l.lists[id]
	if ok {
		return views
	}
	for _, c := range n.Content {
		typed, decoded := object.Object{}, object.Object{}
		for _, name := range names {
			if v := child(c, name); v != nil {
				typed[name] = v.Value
				decoded[name], _ = decode(v, nil, nil)
			}
		}
		views = keyViews{append(views.typed, typed), append(views.decoded, decoded)}
	}
	if l.lists == nil {
		l.lists = map[keyedNode]keyViews{}
	}
	l.lists[id] = views
	return views
}
