package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// argsFor names an object on the command line, whatever its kind.
func argsFor(o object.Object) []string {
	ref := object.RefOf(o)
	gvk := ref.GVK()
	args := []string{"edit", strings.TrimSuffix(gvk.Kind+"."+gvk.Version+"."+gvk.Group, ".") + "/" + ref.Name}
	if ref.Namespace != "" {
		args = append(args, "-n", ref.Namespace)
	}
	return args
}

// buffer returns what the editor is given.
func (u *user) buffer(args ...string) string {
	u.t.Helper()
	u.editor(`cp "$1" "$HOME/buffer"`)
	u.run(append(args, "--dry-run=client")...).exits(0, "Cancelled")
	return string(must(os.ReadFile(filepath.Join(u.home, "buffer"))))
}

// types makes the editor save the buffer as the steps leave it, and returns that text.
func (u *user) types(buffer string, steps cases.Steps) string {
	u.t.Helper()
	if slices.ContainsFunc(steps, func(s cases.Step) bool { return s.Replace == "" }) {
		shown := must(must(manifest.Parse("buffer", []byte(buffer)))[0].Decode(nil))
		buffer = string(manifest.Print(must(steps.Apply(shown))))
	}
	buffer = must(steps.ApplyText(buffer))
	u.editor(`cp ` + u.file("typed", buffer) + ` "$1"`)
	return buffer
}

func TestRecordedEdits(t *testing.T) {
	for _, c := range must(cases.Edits()) {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			for i, strategy := range []string{"auto", "replace", "client-side", "server-side"} {
				u := newUser(t)
				for _, need := range c.Needs {
					if i == 0 || need["kind"] != "CustomResourceDefinition" {
						u.CreateObject(t, u.ns, need)
					}
				}
				live := u.CreateObject(t, u.ns, c.Object)
				buffer := u.buffer(argsFor(live)...)
				for _, want := range c.Shows {
					if !strings.Contains(buffer, want) {
						t.Errorf("the buffer lacks %q:\n%s", want, buffer)
					}
				}
				u.types(buffer, c.Edit)
				got := u.run(append(argsFor(live), "--yes", "-o", "json", "--force-conflicts", "--strategy", strategy)...)
				if strategy == "server-side" && got.code == exitRefused {
					// An apply cannot remove what another manager owns. Then nothing may be written.
					t.Logf("server-side: %s", got.stdout)
					u.has(live, "metadata.resourceVersion", `"`+object.String(live, "metadata", "resourceVersion")+`"`)
					continue
				}
				for _, f := range got.exits(0).report("pushed").Findings {
					namesNothing := f.Kind == "reference" && len(c.Needs) == 0 // the case makes no such object, so the warning is true
					if f.Severity != "note" && f.Kind != "server-warning" && f.Kind != "rollout" && !namesNothing {
						t.Errorf("%s: a false alarm: %+v", strategy, f)
					}
				}
				for _, e := range c.Expect {
					if strategy == "client-side" && strings.Contains(e.At.Path().String(), "last-applied") {
						continue
					}
					if err := e.Check(u.Get(t, live)); err != nil {
						t.Errorf("%s: %v", strategy, err)
					}
				}
			}
		})
	}
}

// TestVerdicts runs each recorded edit through the whole product: the buffer,
// the rules and the server's dry run.
func TestVerdicts(t *testing.T) {
	// Cluster-wide fixtures would reach other tests: with a second ServiceCIDR,
	// a dry run checks a Service's IP against either range, at random.
	env := sandboxtest.Start(t, sandbox.Options{})
	for _, name := range []string{"verdicts", "rules"} {
		corpus := must(cases.Verdicts(name + ".yaml"))
		lab, cache := cases.NewLab(t, env, name, corpus), t.TempDir()
		var mu sync.Mutex
		immutable, foundOffline := 0, 0
		t.Run(name, func(t *testing.T) {
			for _, c := range corpus.Cases {
				verdict := c.VerdictOn(env.Minor)
				if verdict == cases.Unavailable || corpus.Fixtures[c.Fixture].Since > env.Minor {
					continue
				}
				live := lab.Create(t, c.Fixture)
				t.Run(c.ID, func(t *testing.T) {
					t.Parallel()
					u := &user{t: t, Env: env, ns: "default", home: t.TempDir(), kubeconfig: env.Kubeconfig, vars: []string{"XDG_CACHE_HOME=" + cache}}
					u.memoryFolder()
					args := append(argsFor(live), "--subresource", c.Subresource)
					if name == "rules" && live["kind"] != "Secret" {
						args = append(args, "--view", "raw") // these edits are written against the whole object
					}
					typed := u.types(u.buffer(args...), c.Edit)
					got := u.run(append(args, "--dry-run", "-o", "json")...)
					if name == "rules" && verdict == cases.Immutable && strings.Contains(got.stdout, `"name":"recreate","outcome":"rejected"`) &&
						!strings.Contains(got.stdout, `"kind":"immutable"`) {
						// This corpus says only that a rule is broken. What is refused as a new object too is invalid.
						got.exits(1).finding("invalid")
					} else {
						checkVerdict(t, got, c, verdict, typed)
					}
					offline := u.run(append(args, "--dry-run=client", "-o", "json")...)
					if verdict == cases.Accepted && offline.code != 0 {
						t.Errorf("rules alone refuse an accepted edit: %s", offline)
					}
					mu.Lock()
					defer mu.Unlock()
					if verdict == cases.Immutable {
						immutable++
						if strings.Contains(offline.stdout, `"kind":"immutable"`) {
							foundOffline++
						}
					}
				})
			}
		})
		t.Logf("%s: rules alone find %d of %d immutable edits", name, foundOffline, immutable)
		if foundOffline*10 < immutable*9 {
			t.Error("that is under 90%")
		}
	}
}

func checkVerdict(t *testing.T, got outcome, c cases.Case, verdict cases.Verdict, typed string) {
	var errors []jsonFinding
	for _, f := range got.reports()[0].Findings {
		if f.Severity == "error" {
			errors = append(errors, f)
		}
	}
	if verdict == cases.Accepted {
		got.exits(0)
		return
	}
	got.exits(1).report("refused")
	doc := must(manifest.Parse("typed", []byte(typed)))[0]
	right := slices.ContainsFunc(errors, func(f jsonFinding) bool {
		path := must(object.ParsePath(f.Path))
		kind := strings.Replace(f.Kind, "unknown-field", "invalid", 1)
		// A case that only an older server refuses names no field.
		atField := c.Field == nil || doc.Line(path) >= doc.Line(c.Field) && len(path) >= len(c.Field) && path[len(c.Field)-1].Field == c.Field[len(c.Field)-1].Field
		return kind == string(verdict) && atField && len(path) > 0 && f.Line > 0 && (f.Line == doc.Line(path) || f.Line == doc.Line(path[:len(path)-1]))
	})
	if !right || verdict != cases.Immutable && slices.ContainsFunc(errors, func(f jsonFinding) bool { return f.Kind == "immutable" }) {
		t.Errorf("want %s at %s, got %+v", verdict, c.Field, errors)
	}
}
