package explain

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		must(0, os.WriteFile(path, []byte(got), 0o644))
	}
	if want := string(must(os.ReadFile(path))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

var root = Root(must(schema.ParseManual(must(os.ReadFile("testdata/pools.json")))), object.Ref{APIVersion: "example.com/v1", Kind: "Pool"})

const pool = `apiVersion: example.com/v1
kind: Pool
metadata:
  name: main
spec:
  engine: kafka
  members:
  - name: a
    script: |
      one: ?
      ?
      - ?
  - name: b
    weight: 2
  probe: {}
  size: 3
  tags:
    mark: "?"
  zones:
  - east
  - west
`

func edited(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(pool) }

func read(text string) (object.Object, error) {
	docs, err := manifest.Parse("", []byte(text))
	if err != nil {
		return nil, err
	}
	return docs[0].Decode(root.Schema)
}

func answer(typed string) Answered {
	var asked []Asked
	for _, q := range must(manifest.Questions([]byte(typed))) {
		asked = append(asked, Asked{Question: q, Root: root, Earlier: []object.Object{must(read(pool))}})
	}
	return Answer([]byte(typed), asked)
}

var commentMark = regexp.MustCompile(`(?m)^( *)# `)

func TestAnswers(t *testing.T) {
	var all strings.Builder
	for _, c := range []struct {
		name, typed string
		// means is what the answered text must come to, if not pool.
		means string
	}{
		{"over a value", edited("size: 3", "size: ?"), ""},
		{"a new map", edited("  size: 3\n", "  size: 3\n  check: ?\n"), ""},
		{"a slip", edited("  size: 3\n", "  size: 3\n  chek: ?\n"), ""},
		{"a slip over a value", edited("size: 3", "sise: ?"), ""},
		{"an unknown field", edited("  size: 3\n", "  size: 3\n  weight: ?\n"), ""},
		{"alone", edited("  size: 3\n", "  ?\n  size: 3\n"), ""},
		{"alone in a new map", edited("  size: 3\n", "  size: 3\n  check:\n    ?\n"), ""},
		{"alone over a map", edited(`mark: "?"`, "?"), ""},
		{"a new item", edited("  - name: b\n", "  - ?\n  - name: b\n"), ""},
		{"over an item", edited("- east", "- ?"), ""},
		{"over all items", edited("  - east\n  - west\n", "  - ?\n"), ""},
		{"over an item's key, after a block of text", edited("- name: b", "- name: ?  # mine"), ""},
		{"first in an item", edited("- name: b", "- script: ?\n    name: b"), ""},
		{"all of a new item", edited("  probe:", "  - weight: ?\n  probe:"), ""},
		{"above a value", edited("  members:\n", "  members: ?\n"), ""},
		{"twice", edited("  size: 3\n", "  size: ?\n  size: 3\n"), ""},
		{"over an empty map", edited("probe: {}", "probe: ?"), ""},
		{"in an empty map", edited("probe: {}", "probe:\n    port: ?"), ""},
		{"all of a new map", edited("  size: 3\n", "  size: 3\n  check:\n    port: ?\n    path: ?\n"), ""},
		{"over the kind", edited("kind: Pool", "kind: ?"), ""},
		{"where anything goes", edited("  size: 3\n", "  size: 3\n  extra:\n    any: ?\n"), ""},
		{"beside other edits", edited("size: 3", "size: 4", "weight: 2", "weight: ?", "  - east\n", ""), edited("size: 3", "size: 4", "  - east\n", "")},
	} {
		got := answer(c.typed)
		text := string(got.Text)
		all.WriteString("--- " + c.name + "\n" + changedPart(text))
		if c.means == "" {
			c.means = pool
		}
		if o, err := read(text); err != nil || !object.Equal(o, must(read(c.means))) {
			t.Errorf("%s: the answer is a change (%v):\n%s", c.name, err, text)
		}
		if _, err := read(commentMark.ReplaceAllString(text, "$1")); err != nil && !strings.Contains(text, "delete the {}") {
			t.Errorf("%s: uncommented, %v:\n%s", c.name, err, text)
		}
		lines := strings.Split(text, "\n")
		if first := strings.Split(c.typed, "\n"); !slices.Equal(lines[:got.Line-1], first[:got.Line-1]) || lines[got.Line-1] == first[got.Line-1] {
			t.Errorf("%s: the answer does not start on line %d:\n%s", c.name, got.Line, text)
		}
		if slices.ContainsFunc(lines, func(l string) bool { return ansi.StringWidth(l) > 80 || strings.Contains(l, "\x1b") }) {
			t.Errorf("%s: a line is too wide, or unsafe:\n%s", c.name, text)
		}
	}
	golden(t, "answers", all.String())
}

// changedPart leaves out the lines at either end that text shares with pool.
func changedPart(text string) string {
	was, now := strings.SplitAfter(pool, "\n"), strings.SplitAfter(text, "\n")
	for len(was) > 1 && was[1] == now[1] {
		was, now = was[1:], now[1:]
	}
	for len(was) > 2 && was[len(was)-2] == now[len(now)-2] && was[len(was)-3] == now[len(now)-3] {
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	return strings.Join(now, "")
}

func TestWhatIsNoQuestion(t *testing.T) {
	for _, text := range []string{pool, edited("kafka", "'?'"), edited("kafka", "what?"), edited("kafka", "\"a\n    b: ?\n    c\""), edited("kafka", "a\n    ?"), edited("size: 3", "size: 3 # b: ?")} {
		if got, err := manifest.Questions([]byte(text)); len(got) > 0 || err != nil {
			t.Errorf("got %d questions and %v in\n%s", len(got), err, text)
		}
	}
	_, err := manifest.Questions([]byte(edited("engine: kafka", "engine: ?", "size: 3", "size: 3: 4")))
	if err == nil || !strings.HasPrefix(err.Error(), "line 16") {
		t.Errorf("want the fault that is not the question, got %v", err)
	}
}

func TestAnyQuestionsLeaveTheObjectAsItWas(t *testing.T) {
	want := must(read(pool))
	printed := manifest.Lines(want)
	rapid.Check(t, func(t *rapid.T) {
		var typed strings.Builder
		for _, l := range printed {
			asks := !l.Body && l.Kind != manifest.Block && rapid.IntRange(0, 5).Draw(t, "asks") == 5
			if !l.Body && l.KeyEnd > l.KeyStart && !strings.Contains(l.Text, "- ") && rapid.IntRange(0, 9).Draw(t, "lone") == 9 {
				typed.WriteString(strings.Repeat(" ", l.KeyStart) + "?\n")
			}
			if asks {
				l.Text = strings.TrimRight(l.Text[:l.ValueStart], " ") + " ?"
			}
			typed.WriteString(l.Text + "\n")
		}
		text := string(answer(typed.String()).Text)
		if got, err := read(text); err != nil || !object.Equal(got, want) {
			t.Fatalf("%v; typed\n%s\nanswered\n%s", err, &typed, text)
		}
	})
}

func TestAnswersHoldNoValue(t *testing.T) {
	typed := edited("  - east\n  - west\n", "  - ?  # private\n")
	if said := strings.Join(answer(typed).Answers, ""); !strings.Contains(said, "zones") || strings.Contains(said, "east") || strings.Contains(said, "private") {
		t.Error(said)
	}
}

func find(path string) (Field, error) { return root.Find(must(object.ParsePath(path))) }

func TestPages(t *testing.T) {
	var all []string
	for _, path := range []string{"", "spec", "spec.engine", "spec.size", "spec.members[name=a].weight", "spec.members.name", "spec.zones[*]", "spec.tags.any"} {
		all = append(append(all, "--- "+path), must(find(path)).Page(34, 80)...)
	}
	for _, path := range []string{"spec.sise", "spec.weight", "spec.size.x", "spec.size[0]", "spec.extra.x"} {
		_, err := find(path)
		all = append(all, "--- "+path, err.Error())
	}
	golden(t, "pages", strings.Join(all, "\n")+"\n")
}

func TestComplete(t *testing.T) {
	for typed, want := range map[string]string{
		"":                       "apiVersion kind metadata spec",
		"sp":                     "spec spec.",
		"spec.e":                 "spec.engine spec.extra",
		"spec.si":                "spec.size",
		"spec.members.w":         "spec.members.weight",
		"spec.members[name=a].n": "spec.members[name=a].name",
		"nothing.":               "",
	} {
		if got := strings.Join(root.Complete(typed), " "); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestATemplateCanBeUpdated(t *testing.T) {
	const fixed = "The image. Cannot be updated. See more."
	for kind, want := range map[string]string{"Deployment": "The image. See more.", "Job": fixed} {
		image := `{"type": "object", "properties": {"image": {"type": "string", "description": "` + fixed + `"}}}`
		manual := must(schema.ParseManual([]byte(`{"components": {"schemas": {"a": {"type": "object",
  "x-kubernetes-group-version-kind": [{"group": "apps", "version": "v1", "kind": "` + kind + `"}],
  "properties": {"spec": {"type": "object", "properties": {"template": ` + image + `, "other": ` + image + `}}}}}}}`)))
		top := Root(manual, object.Ref{APIVersion: "apps/v1", Kind: kind})
		for place, said := range map[string]string{"template": want, "other": fixed} {
			if got := must(top.Find(object.Fields("spec", place, "image"))).Description; got != said {
				t.Errorf("%s, %s: %q", kind, place, got)
			}
		}
	}
}
