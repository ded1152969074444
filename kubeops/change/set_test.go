package change

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/object"
)

func TestASetIsAppliedToAnotherObject(t *testing.T) {
	for name, c := range map[string]struct{ before, after, other, want, overlaps string }{
		"other items, in another order": {
			"env: [{name: a, v: 1}, {name: b}]", "env: [{name: a, v: 2}, {name: b}]",
			"env: [{name: z}, {name: a, v: 1, w: 1}]", "env: [{name: z}, {name: a, v: 2, w: 1}]", "[]",
		},
		"an item goes behind the one that it followed": {
			"env: [{name: a}, {name: b}]", "env: [{name: a}, {name: new}, {name: b}]",
			"env: [{name: z}, {name: a}, {name: b}]", "env: [{name: z}, {name: a}, {name: new}, {name: b}]", "[]",
		},
		"a key left to its default": {
			"ports: [{port: 80, v: 1}]", "ports: [{port: 80, v: 2}]",
			"ports: [{port: 80, protocol: UDP, v: 1}, {port: 80, protocol: TCP, v: 1}]",
			"ports: [{port: 80, protocol: UDP, v: 1}, {port: 80, protocol: TCP, v: 2}]", "[]",
		},
		"it holds the new value already": {"a: 1", "a: 2", "a: 2", "a: 2", "[]"},
		"it holds neither value":         {"a: 1", "a: 2", "a: 3", "a: 3", "[a]"},
		"the item is missing":            {"env: [{name: a, v: 1}]", "env: [{name: a, v: 2}]", "env: [{name: z}]", "env: [{name: z}]", "[env[name=a]]"},
		"a list without keys differs":    {"rules: [a]", "rules: [b]", "rules: [a, c]", "rules: [a, c]", "[rules]"},
	} {
		t.Run(name, func(t *testing.T) {
			overlaps := []object.Path{}
			set := Between(parse(t, c.before), parse(t, c.after), testSchema)
			check(t, set.Apply(parse(t, c.other), testSchema, func(o Overlap) Value {
				overlaps = append(overlaps, o.Path)
				return o.Theirs
			}), c.want)
			if fmt.Sprint(overlaps) != c.overlaps {
				t.Errorf("overlaps = %v", overlaps)
			}
		})
	}
}

func TestSetProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyObject(true).Draw(t, "a"), anyObject(true).Draw(t, "b")
		noOverlap := func(o Overlap) Value { t.Fatalf("an overlap at %s", o.Path); return o.Mine }
		var stored Set
		data, err := json.Marshal(Between(a, b, testSchema))
		if err != nil || json.Unmarshal(data, &stored) != nil {
			t.Fatalf("%s: %v", data, err)
		}
		same(t, "applied", stored.Apply(a, testSchema, noOverlap), b)
		same(t, "applied twice", stored.Apply(b, testSchema, noOverlap), b)
		same(t, "taken back", stored.Invert().Apply(b, testSchema, noOverlap), a)
	})
}

func TestAnOpIsSpelledAsInTheReport(t *testing.T) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(Diff(parse(t, "gone: 1, limit: 1"), parse(t, "limit: null, new: '<b>'"), testSchema)); err != nil {
		t.Fatal(err)
	}
	if want := `[{"path":"gone","from":1},{"path":"limit","from":1,"to":null},{"path":"new","to":"<b>"}]` + "\n"; b.String() != want {
		t.Errorf("got %s", b.String())
	}
}

func TestCovers(t *testing.T) {
	diff := func(before, after string) []Op { return Diff(parse(t, before), parse(t, after), testSchema) }
	reviewed := diff("a: 1, env: [{name: x, v: 1}]", "a: 2, env: [{name: x, v: 2}]")
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"a: 2, env: [{name: z}, {name: x, v: 1}]", "a: 2, env: [{name: z}, {name: x, v: 2}]", true},
		{"a: 50", "a: 2", false},
		{"", "a: 2", false},
		{"a: 1, b: 1", "a: 2", false},
	} {
		if got := Covers(reviewed, diff(c.before, c.after)); got != c.want {
			t.Errorf("{%s} to {%s}: covered = %v", c.before, c.after, got)
		}
	}
}

func TestAnIndexFindsWhatAScanFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := anyObject(true).Draw(t, "a"), anyObject(true).Draw(t, "b"), anyObject(true).Draw(t, "c")
		ops := Diff(a, b, testSchema)
		index := NewIndex(ops)
		for _, p := range Paths(Diff(b, c, testSchema)) {
			count := func(test func(object.Path) bool) int {
				return len(slices.DeleteFunc(Paths(ops), func(q object.Path) bool { return !test(q) }))
			}
			same(t, "under "+p.String(), len(slices.Collect(index.Under(p))), count(func(q object.Path) bool { return q.Under(p) }))
			same(t, "near "+p.String(), len(slices.Collect(index.Overlapping(p))), count(p.Overlaps))
			same(t, "touching "+p.String(), index.Touches(p), count(p.Overlaps) > 0)
		}
	})
}

func TestALargeOldValueIsNotSentAsATest(t *testing.T) {
	live := parse(t, "metadata: {uid: u, resourceVersion: '7'}, page: "+strings.Repeat("x", maxTestBytes))
	got, _ := json.Marshal(Patch(live, object.With(live, "short", "page"), testSchema, false))
	want := `[{"op":"test","path":"/metadata/uid","value":"u"},{"op":"replace","path":"/page","value":"short"},` +
		`{"op":"replace","path":"/metadata/resourceVersion","value":"7"}]`
	if string(got) != want {
		t.Errorf("got %.300s", got)
	}
}
