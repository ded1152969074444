package splice_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	exactjson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source/splice"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// parsed returns what kubectl's own parser reads.
func parsed(t *rapid.T, text string) any {
	// kubectl ends the last line itself.
	data, err := yaml.YAMLToJSON([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	var v any
	if err == nil {
		err = exactjson.Unmarshal(data, &v)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return v
}

// edit is one change at a path: of the value there, or of its entries.
type edit struct {
	kind string
	path object.Path
}

// edited returns v with one change, somewhere at or under path.
func edited(t *rapid.T, v any, path object.Path) (any, edit) {
	kind := pick(t, "descend", "descend", "descend", "descend", "descend", "add", "remove", "set", "reorder")
	switch v := v.(type) {
	case object.Object:
		m, key := maps.Clone(v), anyKey(t)
		if _, has := m[key]; kind == "add" && !has {
			m[key] = anyValue(t, 2)
			return m, edit{kind, path}
		}
		if len(m) == 0 || kind == "set" {
			break
		}
		key = pick(t, slices.Sorted(maps.Keys(m))...)
		if kind == "remove" {
			delete(m, key)
			return m, edit{kind, path.Field(key)}
		}
		var e edit
		m[key], e = edited(t, m[key], path.Field(key))
		return m, e
	case []any:
		list := slices.Clone(v)
		if kind == "add" {
			return slices.Insert(list, rapid.IntRange(0, len(list)).Draw(t, ""), anyValue(t, 2)), edit{kind, path}
		}
		if len(list) == 0 || kind == "set" {
			break
		}
		i := rapid.IntRange(0, len(list)-1).Draw(t, "")
		switch kind {
		case "remove":
			return slices.Delete(list, i, i+1), edit{kind, path.Item(i)}
		case "reorder":
			return rapid.Permutation(list).Draw(t, ""), edit{kind, path}
		}
		var e edit
		list[i], e = edited(t, list[i], path.Item(i))
		return list, e
	case string:
		if kind == "descend" && v != "" {
			at := rapid.IntRange(0, len([]rune(v))).Draw(t, "")
			return string([]rune(v)[:at]) + anyString.Draw(t, "") + string([]rune(v)[at:]), edit{"set", path}
		}
	}
	return anyValue(t, 2), edit{"set", path}
}

// mayChange returns the lines that an edit may alter or remove.
func (a *author) mayChange(e edit, before any) span {
	of := func(p object.Path) span {
		if len(p) == 0 {
			return span{0, a.line()}
		}
		return a.spans[p.String()]
	}
	old, _ := e.path.Get(before)
	m, _ := old.(object.Object)
	list, _ := old.([]any)
	afterDash := len(e.path) > 0 && e.path[len(e.path)-1].Item && list != nil
	if e.kind == "add" && len(m)+len(list) > 0 && !a.bracketed[e.path.String()] && !afterDash {
		return span{-1, -1}
	}
	if len(e.path) == 0 {
		return of(nil)
	}
	parent := e.path[:len(e.path)-1]
	siblings, _ := parent.Get(before)
	m, _ = siblings.(object.Object)
	list, _ = siblings.([]any)
	// A comma, the line of a dash or that of an emptied key has to change too.
	sharesLine := a.bracketed[parent.String()] || len(parent) > 0 && of(parent).first == of(e.path).first
	// Of two items that read the same, either may be meant.
	twins := len(slices.DeleteFunc(slices.Clone(list), func(v any) bool { return !object.Equal(v, old) })) > 1
	if e.kind == "remove" && (sharesLine || len(m)+len(list) == 1) || twins {
		return of(parent)
	}
	return of(e.path)
}

func TestOneChangeLeavesAllOtherLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := newAuthor(t, false)
		a.document()
		above := pick(t, "", "# top\n\n", "---\n", "%YAML 1.1\n--- # first\n", "first: 1\n...\n---\n")
		below := pick(t, "", "", "---\n# last\nlast: 1\n", "...\n")
		ending := pick(t, "\n", "\n", "\r\n")
		spell := func(s string) string { return strings.ReplaceAll(s, "\n", ending) }
		before := parsed(t, a.String())
		want, e := edited(t, before, nil)

		data, err := splice.Rewrite("f.yaml", []byte(spell(above+a.String()+below)), strings.Count(above, "..."), want, nil)
		if err != nil {
			t.Fatalf("%v: %v to %#v in\n%s", err, e, want, a.String())
		}
		got, hasAbove := strings.CutPrefix(string(data), spell(above))
		got, hasBelow := strings.CutSuffix(got, spell(below))
		if !hasAbove || !hasBelow || spell(strings.ReplaceAll(got, ending, "\n")) != got || !object.Equal(parsed(t, got), want) {
			t.Fatalf("%v to %#v in\n%s\ngave\n%s", e, want, a.String(), data)
		}
		// A |+ block would take in the blank lines that come to follow it.
		takesBlanks := strings.Contains(a.String()+got, "+")
		free, rest := a.mayChange(e, before), slices.Collect(strings.Lines(got))
		for number, line := range slices.Collect(strings.Lines(spell(a.String()))) {
			if number >= free.first && number <= free.last || takesBlanks && strings.TrimSpace(line) == "" {
				continue
			}
			at := slices.Index(rest, line)
			if at < 0 {
				t.Fatalf("%v lost line %d of\n%s\nand gave\n%s", e, number+1, a.String(), got)
			}
			rest = rest[at+1:]
		}
	})
}

func TestManyChangesAmongAliases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := newAuthor(t, true)
		a.document()
		want := parsed(t, a.String())
		for range pick(t, 1, 2, 5) {
			want, _ = edited(t, want, nil)
		}
		text := strings.TrimSuffix(a.String(), pick(t, "", "\n"))
		if strings.HasSuffix(a.String(), "\n\n") {
			text = a.String()
		}
		got, err := splice.Rewrite("f.yaml", []byte(text), 0, want, nil)
		if err != nil || !object.Equal(parsed(t, string(got)), want) {
			t.Fatalf("%v: to %#v in\n%s\ngave\n%s", err, want, text, got)
		}
	})
}

func TestJSONStaysJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, other := anyJSON(t), "\n"+anyJSON(t)
		want := parsed(t, text)
		for range pick(t, 1, 2, 5) {
			m, _ := want.(object.Object)
			key := pick(t, "a", "b")
			m[key], _ = edited(t, m[key], nil)
		}
		data, err := splice.Rewrite("f.json", []byte(text+other), 0, want, nil)
		got, hasOther := strings.CutSuffix(string(data), other)
		oneLine := !strings.Contains(text, "\n")
		if err != nil || !hasOther || !json.Valid([]byte(got)) || !object.Equal(parsed(t, got), want) || oneLine && strings.Contains(got, "\n") {
			t.Fatalf("%v: to %#v in\n%s\ngave\n%s", err, want, text, data)
		}
	})
}
