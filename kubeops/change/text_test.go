package change

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

// oneToALine turns "abc" into three lines.
func oneToALine(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }

func secretHolding(text string) object.Object {
	return object.Object{"apiVersion": "v1", "kind": "Secret", "data": object.Object{"f": base64.StdEncoding.EncodeToString([]byte(text))}}
}

func TestTextMergesByLine(t *testing.T) {
	for name, holding := range map[string]func(string) object.Object{
		"a ConfigMap": func(s string) object.Object { return object.Object{"data": object.Object{"f": s}} },
		"a Secret":    secretHolding,
		"a list":      func(s string) object.Object { return object.Object{"rules": []any{"x", object.Object{"expr": s}}} },
	} {
		in := func(letters string) object.Object { return holding(oneToALine(letters)) }
		for _, c := range []struct{ mine, theirs, keptMine, keptTheirs string }{
			{"Abcde", "abcdE", "AbcdE", "AbcdE"},
			{"AbXde", "abYdE", "AbXdE", "AbYdE"},
		} {
			set := Between(in("abcde"), in(c.mine), nil)
			if got := set.Apply(in(c.theirs), nil, KeepMine); !object.Equal(got, in(c.keptMine)) {
				t.Errorf("%s, %v: keeping mine gives %v", name, c, got)
			}
			if got := set.Rebase(in("abcde"), in(c.theirs), nil, KeepTheirs); !object.Equal(got, in(c.keptTheirs)) {
				t.Errorf("%s, %v: keeping theirs gives %v", name, c, got)
			}
		}
		pushed := Between(in("abcde"), in("Abcde"), nil)[0]
		if !pushed.LinesStandIn(in("AbcdE")) || pushed.LinesStandIn(in("abcdE")) {
			t.Errorf("%s: only a change of the pushed line is a revert", name)
		}
	}
}

func TestWhatIsNoTextStaysOneValue(t *testing.T) {
	list := func(items ...any) object.Object { return object.Object{"args": items} }
	for name, c := range map[string][3]object.Object{
		"binary":            {secretHolding("a\n\x00\nc\n"), secretHolding("A\n\x00\nc\n"), secretHolding("a\n\x00\nC\n")},
		"two items changed": {list("a\nb\nc", "x"), list("A\nb\nc", "x"), list("a\nb\nC", "y")},
		"removed":           {{"f": "a\nb\nc"}, {"f": "A\nb\nc"}, {}},
	} {
		set := Between(c[0], c[1], nil)
		if !object.Equal(set.Apply(c[2], nil, KeepMine), c[1]) || !object.Equal(set.Apply(c[2], nil, KeepTheirs), c[2]) {
			t.Errorf("%s: the versions were merged", name)
		}
	}
}

func TestCoversTheSameLinesOnly(t *testing.T) {
	op := func(from, to string) []Op {
		return []Op{{Path: object.Fields("f"), From: oneToALine(from), To: oneToALine(to)}}
	}
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"abcdE", "AbcdE", true},
		{"abcdE", "Abcde", false}, // it takes their line back
		{"abcdE", "AbCdE", false},
		{"aBcde", "ABcde", true},
		{"aXbcde", "AXbcde", false}, // a line was put in beside it
		{"Xbcde", "Abcde", false},
	} {
		if got := Covers(op("abcde", "Abcde"), op(c.from, c.to)); got != c.want {
			t.Errorf("%s to %s: got %v", c.from, c.to, got)
		}
	}
}
