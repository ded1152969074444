package backport

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// tree is the content of files by their names.
type tree map[string]string

func (files tree) with(more tree) tree {
	all := maps.Clone(files)
	maps.Copy(all, more)
	return all
}

// replacing returns the tree with a text of one file replaced.
func (files tree) replacing(name, old, new string) tree {
	if !strings.Contains(files[name], old) {
		panic(name + " lacks " + old)
	}
	return files.with(tree{name: strings.Replace(files[name], old, new, 1)})
}

// enter writes the files into a new folder, and makes that the working one.
func (files tree) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func readTree(t *testing.T) tree {
	files := tree{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// line returns a line of the report. Of is like "apps/v1 Deployment shop/web".
func line(of string, changes ...string) string {
	words := strings.Fields(of)
	namespace, name, _ := strings.Cut(words[2], "/")
	return fmt.Sprintf(`{"object": {"apiVersion": %q, "kind": %q, "namespace": %q, "name": %q}, "result": "pushed", "changes": [%s]}`+"\n",
		words[0], words[1], namespace, name, strings.Join(changes, ", "))
}

// op returns one of a line's changes. From and to are JSON, and "" is absent.
func op(path, from, to string) string {
	parts := []string{fmt.Sprintf(`"path": %q`, path)}
	if from != "" {
		parts = append(parts, `"from": `+from)
	}
	if to != "" {
		parts = append(parts, `"to": `+to)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func pushesOf(t *testing.T, lines string) Pushes {
	changes, err := recorded.Read(manifest.Source{Name: "fix.json", Data: []byte(lines)})
	if err != nil {
		t.Fatal(err)
	}
	return OfLines(changes)
}

// changedLines spells a plan's diffs with no context.
func changedLines(p *Plan) string {
	var b strings.Builder
	for _, d := range p.Diffs() {
		b.WriteString(filepath.ToSlash(d.Name) + "\n")
		for _, l := range d.Lines {
			if l.Op != textdiff.Same {
				b.WriteString(map[textdiff.Op]string{textdiff.Added: "+", textdiff.Removed: "-"}[l.Op] + l.Text + "\n")
			}
		}
	}
	return strings.TrimSpace(b.String())
}

// scene is a backport, and what must come of it.
type scene struct {
	name  string
	files tree
	// to is "." if it is left out.
	to, lines string
	overwrite bool
	// diff is the changed lines. Refusal, other and note are parts of the only such sentence.
	diff, refusal, other, note string
}

func (s scene) check(t *testing.T) {
	s.files.enter(t)
	request := Request{Pushes: pushesOf(t, s.lines), Dir: filepath.Clean(s.to), Overwrite: s.overwrite}
	p, err := Prepare(t.Context(), request)
	if !maps.Equal(readTree(t), s.files) {
		t.Fatal("preparing has changed a file")
	}
	if s.refusal != "" {
		if _, isRefusal := errors.AsType[Refusal](err); !isRefusal || !strings.Contains(err.Error(), s.refusal) {
			t.Fatalf("want a refusal with %q, got %v", s.refusal, err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := changedLines(p); got != strings.TrimSpace(s.diff) {
		t.Errorf("got the diff\n%s\nwant\n%s", got, strings.TrimSpace(s.diff))
	}
	var others []string
	for _, m := range p.Others {
		others = append(others, m.Message)
	}
	for what, pair := range map[string][2]string{"other change": {strings.Join(others, "\n"), s.other}, "note": {strings.Join(p.Notes, "\n"), s.note}} {
		if (pair[0] == "") != (pair[1] == "") || !strings.Contains(pair[0], pair[1]) {
			t.Errorf("want the %s %q, got %q", what, pair[1], pair[0])
		}
	}
	if err := p.Write(); err != nil {
		t.Fatal(err)
	}
	if again, err := Prepare(t.Context(), request); !strings.Contains(s.lines, `"kind", "from"`) && (err != nil || again.Files() != nil) {
		t.Errorf("a second backport is not empty: %v", err)
	}
}

const (
	web   = "apps/v1 Deployment shop/web"
	pod   = "spec.template.spec"
	first = pod + ".containers[name=web]"

	webManifest = `# The shop's front.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2 # one for each zone
  template:
    spec:
      containers:
        - name: web
          image: "shop/web:1.4"
          args: [--fast, --level=info]
          env:
            # See the runbook.
            - name: MODE
              value: calm
          ports:
            - containerPort: 80
          resources:
            limits: {cpu: 0.5}
        - name: proxy
          image: envoy:1.30
`
)

var (
	newImage = op(first+".image", `"shop/web:1.4"`, `"shop/web:1.5"`)
	scaled   = op("spec.replicas", "2", "5")
)
