package chart

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/text"
)

// running limits how many helms run at once.
var running = make(chan struct{}, min(runtime.GOMAXPROCS(0), 4))

var errNoHelm = errors.New("helm is not on PATH")

// document is a rendered object.
type document struct {
	object   object.Object
	template string
	// repeatsKey is set if a map has a key twice. Helm takes the last, and other tools refuse it.
	repeatsKey bool
}

func objectsOf(documents []document) []object.Object {
	objects := make([]object.Object, len(documents))
	for i, d := range documents {
		objects[i] = d.object
	}
	return objects
}

// render runs helm template, which asks no cluster and, for a chart on disk, no repository.
func (r release) render(ctx context.Context) ([]document, error) {
	running <- struct{}{}
	defer func() { <-running }()
	dir, err := os.MkdirTemp("", "kamend-helm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	args, err := r.arguments(dir)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "helm", args...)
	if cmd.Err != nil {
		return nil, errNoHelm
	}
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(dir, "none"), "HELM_DEBUG=false")
	output, err := cmd.Output()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), r.refusal(cmp.Or(stderr.String(), err.Error())))
	}
	return readDocuments(string(output))
}

// arguments writes the files that they name into dir, where helm is to run.
func (r release) arguments(dir string) ([]string, error) {
	args := append([]string{"template", "--skip-tests", "--namespace=" + r.namespace}, r.options...)
	for i, l := range r.layers {
		if l.asFlags {
			args = append(args, flagsFor(l.values, nil)...)
			continue
		}
		name := fmt.Sprintf("values-%d.yaml", i+1)
		if err := os.WriteFile(filepath.Join(dir, name), l.text(), 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--values="+name)
	}
	for _, p := range r.parameters {
		args = append(args, flagFor(p.path, p.value)...)
	}
	path, err := r.chart.writeTo(dir)
	return append(args, "--", r.name, path), err
}

// refusal makes one safe line of what helm said, which may quote a value that is bound for a Secret.
func (r release) refusal(said string) error {
	if _, after, found := strings.Cut(said, "Error: "); found {
		said = after
	}
	said, _, _ = strings.Cut(said, "Use --debug flag")
	hidden := object.Object{}
	walk(r.given(), nil, func(p object.Path, v any) {
		if s, isText := v.(string); isText && confidential.MatchString(p.String()) {
			hidden[p.String()] = s
		}
	})
	said = secret.Scrub(said, secretOf(hidden))
	return errors.New("helm says: " + text.Safe(strings.TrimSuffix(strings.Join(strings.Fields(said), " "), ".")))
}

var (
	separator  = regexp.MustCompile(`(?m)^---[ \t\r]*$`)
	sourceLine = regexp.MustCompile(`(?m)^# Source: (.*)$`)
)

// readDocuments reads as Helm does when it installs: a bare 8080 is a number wherever it stands.
func readDocuments(output string) (documents []document, err error) {
	template := ""
	for _, piece := range separator.Split(output, -1) {
		if line := sourceLine.FindStringSubmatch(piece); line != nil {
			template = line[1]
		}
		o, strictErr := decode([]byte(piece), yaml.YAMLToJSONStrict)
		if strictErr != nil {
			o, err = decode([]byte(piece), yaml.YAMLToJSON)
		}
		if err != nil {
			return nil, fmt.Errorf("%s does not render as an object", text.Safe(template))
		}
		objects := []any{o}
		if strings.HasSuffix(object.String(o, "kind"), "List") && o["items"] != nil {
			objects = object.List(o, "items")
		}
		for _, item := range objects {
			if o, _ := item.(object.Object); object.String(o, "kind") != "" {
				documents = append(documents, document{o, template, strictErr != nil})
			}
		}
	}
	return documents, nil
}

// counterpart returns the index of d, one of from, in another rendering, or -1. If its
// name has changed, it is known by its place among those of its kind and template.
func counterpart(d document, from, in []document) int {
	ref := object.RefOf(d.object)
	alike := func(all []document) (indexes []int, same int) {
		same = -1
		for i, other := range all {
			if object.RefOf(other.object) == ref && same < 0 {
				same = i
			}
			if other.template == d.template && other.object["kind"] == d.object["kind"] {
				indexes = append(indexes, i)
			}
		}
		return indexes, same
	}
	there, same := alike(in)
	if same >= 0 {
		return same
	}
	here, own := alike(from)
	for n, i := range here {
		if i == own && len(here) == len(there) {
			return there[n]
		}
	}
	return -1
}
