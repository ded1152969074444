package change

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/object"
)

// reported returns ops as they are read back from a report.
func reported(ops []Op) (read []Op) {
	data, _ := json.Marshal(ops)
	_ = json.Unmarshal(data, &read)
	return read
}

func TestReplay(t *testing.T) {
	for name, c := range map[string]struct{ before, after, live, want, remarks string }{
		"by keys":             {"env: [{name: a, v: 1}]", "env: [{name: a, v: 2}]", "env: [{name: z}, {name: a, v: 1}]", "env: [{name: z}, {name: a, v: 2}]", ""},
		"done already":        {"v: 1", "v: 2", "v: 2", "v: 2", ""},
		"a third value":       {"v: 1", "v: 2", "v: 3", "v: 2", "overlap v"},
		"an equal quantity":   {"cpu: 500m", "cpu: 1", "cpu: '0.5'", "cpu: 1", ""},
		"a missing item":      {"env: [{name: a, v: 1}]", "env: [{name: a, v: 2}]", "env: [{name: z}]", "env: [{name: z}]", "missing env[name=a]"},
		"a missing variable":  {"env: [{name: a, value: x}]", "env: [{name: a, value: z}]", "", "env: [{name: a, value: z}]", "overlap env[name=a].value"},
		"a removed item":      {"env: [{name: a}, {name: b}]", "env: [{name: b}]", "env: [{name: b}, {name: a, hidden: 1}]", "env: [{name: b}]", ""},
		"one that differs":    {"env: [{name: a}, {name: b}]", "env: [{name: b}]", "env: [{name: a, v: 1}]", "env: []", "overlap env[name=a]"},
		"a removed list":      {"env: [{name: a}]", "", "env: [{name: a}, {name: z}]", "env: [{name: z}]", ""},
		"a rename":            {"env: [{name: a, v: 1}]", "env: [{name: b, v: 1}]", "env: [{name: a, v: 7}]", "env: [{name: b, v: 7}]", ""},
		"onto a taken name":   {"env: [{name: a}]", "env: [{name: b}]", "env: [{name: a}, {name: b}]", "env: [{name: b}]", "overlap env[name=a]"},
		"a new port number":   {"ports: [{port: 1}]", "ports: [{port: 2}]", "ports: [{port: 1, protocol: UDP}, {port: 1, protocol: TCP}]", "ports: [{port: 1, protocol: UDP}, {port: 2, protocol: TCP}]", ""},
		"a move":              {"env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", "env: [{name: z}, {name: a, v: 1}, {name: b}]", "env: [{name: z}, {name: b}, {name: a, v: 1}]", ""},
		"a flag elsewhere":    {"args: [--a=1]", "args: [--a=2]", "args: [--z, --a=1]", "args: [--z, --a=2]", ""},
		"a flag by its name":  {"args: [--a, --n=2]", "args: [--a, --n=3]", "args: [--z, --v, --n=5]", "args: [--z, --v, --n=3]", "overlap args[2]"},
		"no such flag":        {"args: [--a, --n=2]", "args: [--a, --n=3]", "args: [--z, --v]", "args: [--z, --v]", "missing args[1]"},
		"a word stays put":    {"args: [--a, x]", "args: [--a, z]", "args: [--a, w, --b, x]", "args: [--a, z, --b, x]", "overlap args[1]position args[1]"},
		"a flag and its word": {"args: [--a, x, --b, x]", "args: [--b, x]", "args: [--b, x, --a, x]", "args: [--b, x]", ""},
		"with another word":   {"args: [--b, --a, x]", "args: [--b]", "args: [--a, w, --b]", "args: [--b]", "overlap args[0]"},
		"a repeated word":     {"args: [--a, x]", "args: [--a, x, --b, x]", "args: [--a, x]", "args: [--a, x, --b, x]", ""},
		"a repeated flag":     {"args: [-e, a, -e, b]", "args: [-e, b]", "args: [-e, b]", "args: [-e, b]", ""},
		"a word cut off":      {"args: [--z, --a, x]", "args: [--a, x, --b, x]", "args: [--z, --a, x]", "args: [--a, x, --b, x]", ""},
		"inside by position":  {"rules: [{v: 1}]", "rules: [{v: 2}]", "rules: [{v: 1}, {v: 1}]", "rules: [{v: 2}, {v: 1}]", "position rules[0]"},
		"the only item":       {"rules: [{v: 1}]", "rules: [{v: 2}]", "rules: [{v: 1}]", "rules: [{v: 2}]", ""},
		"another only item":   {"rules: [{v: 1}]", "rules: [{v: 2}]", "rules: [{v: 7}]", "rules: [{v: 2}]", "overlap rules[0].vposition rules[0]"},
		"past the end":        {"rules: [{w: 1}, {v: 1}]", "rules: [{w: 1}, {v: 2}]", "rules: [{w: 1}]", "rules: [{w: 1}]", "missing rules[1]"},
		"no map there":        {"m: {v: 1}", "m: {v: 2}", "m: text", "m: text", "missing m.v"},
	} {
		t.Run(name, func(t *testing.T) {
			ops, live, remarks := reported(Diff(parse(t, c.before), parse(t, c.after), testSchema)), parse(t, c.live), ""
			got := Replay(ops, nil, live, view(live).(object.Object), testSchema, func(o Overlap) Value {
				remarks += fmt.Sprint("overlap ", o.Path)
				return o.Mine
			})
			for word, paths := range map[string][]object.Path{"missing ": got.Missing, "position ": got.ByPosition} {
				for _, p := range paths {
					remarks += word + p.String()
				}
			}
			check(t, got.Object, c.want)
			if remarks != c.remarks {
				t.Errorf("got %q, want %q", remarks, c.remarks)
			}
		})
	}
}

func TestReplayGoesByPositionOnlyInAListThatIsAlike(t *testing.T) {
	before, after := parse(t, "args: [a, b, c]"), parse(t, "args: [a, B, c]")
	for has, want := range map[string]string{
		"[p, q, r]": "[p, B, r]", "[a, q, c, d]": "[a, B, c, d]", "[a, q, r, c]": "[a, q, r, c]", "[a]": "[a]",
	} {
		live := parse(t, "args: "+has)
		got := Replay(reported(Diff(before, after, testSchema)), after, live, live, testSchema, KeepMine)
		check(t, got.Object, "args: "+want)
		if (got.Missing != nil) != (has == want) || (got.ByPosition != nil) != (has != want) {
			t.Errorf("%s: missing %v, by position %v", has, got.Missing, got.ByPosition)
		}
	}
}

func TestReplayWarnsIfTheOnlyItemIsAnother(t *testing.T) {
	before, after := parse(t, "rules: [{w: a, v: 1}]"), parse(t, "rules: [{w: a, v: 2}]")
	for has, warns := range map[string]bool{"[{w: a, v: 1}]": false, "[{w: b, v: 1}]": true} {
		live := parse(t, "rules: "+has)
		if got := Replay(reported(Diff(before, after, testSchema)), after, live, live, testSchema, KeepMine); (got.ByPosition != nil) != warns {
			t.Errorf("%s: by position %v", has, got.ByPosition)
		}
	}
}

// withoutTwins keeps the first of the items that are alike, or that have one name.
// A report cannot say which twin is meant in another object.
func withoutTwins(o object.Object) object.Object {
	for name, id := range map[string]func(any) string{"env": func(item any) string { return keyOf(item, testSchema.Field("env")) }, "rules": content} {
		seen := map[string]bool{}
		o = object.With(o, slices.DeleteFunc(slices.Clone(object.List(o, name)), func(item any) (twin bool) {
			twin, seen[id(item)] = seen[id(item)], true
			return twin
		}), name)
	}
	return o
}

func TestReplayProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyObject(false).Draw(t, "a"), anyObject(false).Draw(t, "b")
		replay := func(ops []Op, live object.Object) object.Object {
			if misfit, ok := Consistent(ops); !ok {
				t.Fatalf("%s is taken for a misfit", misfit)
			}
			given := object.Copy(live)
			got := Replay(ops, nil, live, live, testSchema, func(o Overlap) Value { t.Fatalf("an overlap at %s", o.Path); return o.Mine })
			same(t, "the given object", live, given)
			return got.Object
		}
		same(t, "a Set on its own object", replay(Between(a, b, testSchema), a), b)
		same(t, "a Set on its result", replay(Between(a, b, testSchema), b), b)

		a, b = withoutTwins(a), withoutTwins(b)
		// A report does not spell where a new keyed item goes.
		byName := func(o object.Object) object.Object {
			return object.With(o, slices.SortedFunc(slices.Values(object.List(o, "env")), func(x, y any) int { return slices.Compare([]byte(content(x)), []byte(content(y))) }), "env")
		}
		same(t, "a report on its own object", byName(replay(reported(Diff(a, b, testSchema)), a)), byName(b))
	})
}

func TestReplayTakesAnyConsistentChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ops := reported(Diff(anyObject(true).Draw(t, "a"), anyObject(true).Draw(t, "b"), testSchema))
		live := anyObject(true).Draw(t, "live")
		got := Replay(ops, nil, live, view(live).(object.Object), testSchema, KeepTheirs).Object
		for name, v := range live {
			if !slices.ContainsFunc(ops, func(op Op) bool { return op.Path[0].Field == name }) {
				same(t, "a field that the change does not name", got[name], v)
			}
		}
	})
}
