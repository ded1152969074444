package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/source"
)

var (
	shop   = source.Resolve("../../../testdata/charts/shop")
	onPath sync.Once
)

// needsHelm puts helm at the end of PATH, so that another version can be tried from its start.
func needsHelm(t testing.TB) {
	t.Helper()
	helm := sandboxtest.Tool(t, binaries.Helm)
	onPath.Do(func() { check(t, os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(helm))) })
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkout writes files into a new folder.
func checkout(t testing.TB, contents map[string]string) source.Files {
	t.Helper()
	needsHelm(t)
	dir := t.TempDir()
	for name, content := range contents {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	files, err := source.Open(dir)
	check(t, err)
	return files
}

func parsed(t testing.TB, text string) object.Object {
	t.Helper()
	values, err := readValues("test", []byte(text))
	check(t, err)
	return values
}

var web = object.Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "prod", Name: "my-shop"}

func theRelease(t testing.TB, files source.Files, outer []source.Rendered, o Options) source.Rendered {
	t.Helper()
	if o.Objects == nil {
		o.Objects = []object.Ref{web}
	}
	found, skipped := Releases(t.Context(), files, outer, o)
	if len(found) != 1 {
		t.Fatalf("found %d releases; skipped %v", len(found), skipped)
	}
	return found[0]
}

var shorthands = strings.NewReplacer("POD", "spec.template.spec", "MAIN", "spec.template.spec.containers[0]")

// goalOf reads changes such as "deployment/web PATH = YAML". With += the value is
// appended to a list, with ~ one text replaces another, and null removes.
func goalOf(t testing.TB, before []object.Object, changes ...string) source.Goal {
	t.Helper()
	goal := source.Goal{Before: before}
	for _, c := range changes {
		words := strings.SplitN(c, " ", 4)
		i := slices.IndexFunc(goal.Wants, func(w source.Want) bool { return w.Ref().String() == words[0] })
		if i < 0 {
			n := slices.IndexFunc(before, func(o object.Object) bool { return object.RefOf(o).String() == words[0] })
			if n < 0 {
				t.Fatalf("%s is not rendered", words[0])
			}
			i, goal.Wants = len(goal.Wants), append(goal.Wants, source.Want{Have: before[n], Want: before[n]})
		}
		want := &goal.Wants[i].Want
		if len(words) == 1 {
			*want = nil
			continue
		}
		p, err := object.ParsePath(shorthands.Replace(words[1]))
		check(t, err)
		switch v := parsed(t, "v: "+words[3])["v"]; {
		case words[2] == "+=":
			*want = set(*want, p.Item(len(asA[[]any](get(*want, p)))), v)
		case words[2] == "~":
			*want = set(*want, p, strings.Replace(spell(get(*want, p)), spell(v.([]any)[0]), spell(v.([]any)[1]), 1))
		case v == nil:
			*want = object.Remove(*want, p)
		default:
			*want = set(*want, p, v)
		}
	}
	return goal
}

// place makes the changes, and returns what else moves in a fresh rendering.
func place(t testing.TB, files source.Files, r source.Rendered, changes ...string) (placed source.Placed, others []string) {
	t.Helper()
	goal := goalOf(t, r.Objects, changes...)
	placed, err := r.Place(t.Context(), files, goal)
	check(t, err)
	rendered := placed.Objects
	if placed.Flags == nil {
		rendered, err = r.Render(t.Context(), placed.Files)
		check(t, err)
	}
	fit := goal.Fit(rendered)
	if len(fit.Missing) > 0 {
		t.Errorf("missing: %v", fit.Missing)
	}
	for _, d := range fit.Others {
		others = append(others, d.Object.String()+" "+d.Path.String())
	}
	return placed, others
}

// edited returns the new content of each file that changes.
func edited(files source.Files) map[string]string {
	contents := map[string]string{}
	for _, e := range files.Edits() {
		name, _ := filepath.Rel(files.Dir(), e.Path)
		contents[name] = string(e.After)
	}
	return contents
}

func wantSaid(t testing.TB, said any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(said), part) {
			t.Errorf("want %q in: %v", part, said)
		}
	}
}
