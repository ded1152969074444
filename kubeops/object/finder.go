package object

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

const (
	// shortList is a length up to which searching a list beats indexing it.
	shortList = 16
	// mostKeys bounds the subsets of a step's keys that a Finder looks up.
	mostKeys = 6
)

// Finder is for looking up many paths in the same objects. It gives the answers
// of Step.Find and Path.Get, but indexes each long list the first time that it
// has to search it. The lists must not change meanwhile.
//
// The zero value is ready, and safe for concurrent use. A nil *Finder searches.
type Finder struct {
	mu sync.Mutex
	// lists holds the first position of each spelling of an item's keys.
	lists map[keyedList]map[string]int
}

// keyedList identifies a list, and the names by which it is indexed.
type keyedList struct {
	first  *any
	length int
	names  string
}

// Get is p.Get(root).
func (f *Finder) Get(p Path, root any) (value any, present bool) {
	value = root
	for _, s := range p {
		if s.Item {
			list, _ := value.([]any)
			i := f.Find(s, list)
			if i < 0 {
				return nil, false
			}
			value = list[i]
			continue
		}
		m, _ := value.(Object)
		if value, present = m[s.Field]; !present {
			return nil, false
		}
	}
	return value, true
}

// Has is Has(o, p).
func (f *Finder) Has(o Object, p Path) bool {
	_, ok := f.Get(p, o)
	return ok
}

// Find is s.Find(list).
func (f *Finder) Find(s Step, list []any) int {
	if f == nil || len(list) <= shortList || len(s.Keys) == 0 || len(s.Keys) > mostKeys || s.heldAtIndex(list) == len(s.Keys) {
		return s.Find(list)
	}
	// An item may hold any subset of the keys. The largest subset wins.
	index, found, best := f.index(list, s.Keys), -1, 0
	for subset := uint(1); subset < 1<<len(s.Keys); subset++ {
		i, ok := index[spellHeld(s.Keys, func(n int) (string, bool) { return s.Keys[n].Value, subset&(1<<n) != 0 })]
		if held := bits.OnesCount(subset); ok && (held > best || held == best && i < found) {
			found, best = i, held
		}
	}
	if best > 0 && s.heldAtIndex(list) == best {
		return s.Index
	}
	return found
}

func (f *Finder) index(list []any, keys []Key) map[string]int {
	id := keyedList{&list[0], len(list), spellHeld(keys, func(n int) (string, bool) { return keys[n].Name, true })}
	f.mu.Lock()
	defer f.mu.Unlock()
	if index, ok := f.lists[id]; ok {
		return index
	}
	index := make(map[string]int, len(list))
	for i := len(list) - 1; i >= 0; i-- {
		item, _ := list[i].(Object)
		index[spellHeld(keys, func(n int) (string, bool) {
			v, ok := item[keys[n].Name]
			return keyText(v), ok
		})] = i
	}
	if f.lists == nil {
		f.lists = map[keyedList]map[string]int{}
	}
	f.lists[id] = index
	return index
}

// spellHeld joins a text for each key that is held, so that no two differing
// choices are spelled alike.
func spellHeld(keys []Key, held func(n int) (string, bool)) string {
	var b strings.Builder
	for n := range keys {
		if text, ok := held(n); ok {
			b.WriteString(strconv.Itoa(len(text)) + ":" + text)
		}
		b.WriteByte(',')
	}
	return b.String()
}

// keyText spells a field's value as a Key holds it.
func keyText(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return fmt.Sprint(v)
}
