//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const (
	lampDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.help.example.com}
spec:
  group: help.example.com
  scope: Namespaced
  names: {kind: Lamp, plural: lamps}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [colour, watts]
            properties:
              colour: {type: string, pattern: '^[a-z]+$'}
              watts: {type: integer, description: How bright it is., default: 40, minimum: 1, maximum: 100}
              dim: {x-kubernetes-int-or-string: true}
              mood: {type: string, nullable: true}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
`
	deskLamp = `{apiVersion: help.example.com/v1, kind: Lamp, metadata: {name: desk}, spec: {colour: red, dim: 5, mood: null, extra: {any: [1]}}}`
	sizedPod = `
apiVersion: v1
kind: Pod
metadata: {name: app, labels: {tier: front}}
spec:
  containers:
  - {name: app, image: 'app:1', resources: {requests: {cpu: 100m}, limits: {cpu: 500m, memory: 1Gi}}}
`
	podLimit = "spec.containers[0].resources.limits.cpu"
)

func TestAQuestionIsRefusedWithoutAScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.Create(t, u.ns, `{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {word: hunter2}}`)
	u.sed("s/replicas: 3/replicas: ?/", "s/word: hunter2/word: ?/", newImage, "s/$/\r/")
	got := u.run("edit", "deploy,secret", "web", "--yes", "-o", "json").exits(exitRefused, "Your edit is kept").lacks("hunter2")
	if !strings.Contains(got.stderr, "Number of desired pods") || got.finding("syntax").Line == 0 {
		t.Fatal(got)
	}
	u.has(web, webImage, `"shop/web:1.4"`)

	u.editor("true")
	u.run("resume", got.reports()[0].Draft, "--yes").exits(0, "secret/web", "unchanged")
	u.has(web, webImage, `"shop/web:1.5"`)
	u.has(web, "spec.replicas", "3")
}

func TestAQuestionIsAnsweredInTheEditor(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	// This editor is called vi, so it is told the line.
	u.vars = append(u.vars, "EDITOR="+u.file("bin/vi", `#!/bin/sh
case "$1" in
+*) sed -n "${1#+}p" "$2" > "$HOME/at"; f=$2; e='s/# \(livenessProbe:\)$/\1/; s/# \(  grpc:\)/\1/; s/# \(    port: \)0\(.*gRPC\)/\181\2/';;
*) f=$1; e='s/^\( *\)image: .*/&\
\1livenessProbe: ?/';;
esac
sed "$e" "$f" > "$HOME/new" && cat "$HOME/new" > "$f"`))
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor(reviewIsOK, "+         livenessProbe:")
	term.Send("p")
	term.WaitFor("deployment/web: pushed")
	u.has(web, "spec.template.spec.containers[0].livenessProbe.grpc.port", "81")
	if at := string(must(os.ReadFile(filepath.Join(u.home, "at")))); at != "        # # livenessProbe: map\n" {
		t.Errorf("the editor opened at %q", at)
	}
}

func TestAnAnswerAloneIsNoChange(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.editor(`grep -q 'is answered' "$1" || { sed 's/replicas: 3/replicas: ?/' "$1" > "$HOME/new" && cat "$HOME/new" > "$1"; }`)
	ends(u.onScreen("edit", "deploy/web"), 0, "nothing was changed")
	ends(u.onScreen("edit", "-f", u.file("web.yaml", strings.Replace(webDeployment, "1.4", "1.5", 1))), 0, "nothing was changed")
	u.run("drafts").lacks("web")

	u.sed("s/replicas: 3/replicas: ?/")
	ends(u.onScreen("edit", "deploy/web"), exitRefused, "keeps saving the same question")
}

func TestHelpFromTheSchema(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, "", lampDefinition)
	u.Create(t, u.ns, deskLamp)
	u.Create(t, u.ns, webDeployment)
	u.Create(t, u.ns, sizedPod)

	t.Run("explain", func(*testing.T) {
		u.run("explain", "lamps.help.example.com.spec.watts").exits(0, "Default     40", "at least 1, at most 100", "How bright it is.")
		u.run("explain", "deployments.v1.apps.spec.selector").exits(0, "Required    yes", "Can change  no", "matchLabels: map of strings")
		u.run("explain", "deploy.spec.template.spec.containers[name=web].livenessProbe.periodSeconds").exits(0, "Default     10", "Can change  yes")
		u.run("explain", "deploy.spec.replcas").exits(2, `Did you mean "replicas"?`)
		u.run("explain", "deplyoments").exits(2, `did you mean "deployments"?`)
		u.run("__complete", "explain", "-n", u.ns, "lamps.help.example.com.spec.w").exits(0, "lamps.help.example.com.spec.watts\n")
	})

	t.Run("limits need no dry run", func(*testing.T) {
		u.sed("s/colour: red/watts: 500/")
		u.run("edit", "lamps/desk", "--dry-run=client").exits(exitRefused, "watts must be at most 100.", "spec needs the field colour.")
		u.run("edit", "lamps/desk", "--dry-run", "--read-only").exits(exitRefused, "watts must be at most 100.")
		partial := `{apiVersion: help.example.com/v1, kind: Lamp, metadata: {name: desk}, spec: {watts: 60}}`
		u.pipe(partial, "apply", "-f", "-", "--dry-run=client").exits(0).lacks("needs the field")
		u.pipe(strings.Replace(partial, "desk", "new", 1), "apply", "-f", "-", "--dry-run=client").exits(exitRefused, "needs the field colour")
	})

	t.Run("each document names a schema that it fits", func(t *testing.T) {
		for _, view := range []string{"clean", "raw"} {
			documents := strings.Split(u.buffer("edit", "lamps/desk", "deploy/web", "pod/app", "--view", view), "\n---\n")
			for _, document := range documents {
				o := must(must(manifest.Parse("", []byte(document)))[0].Decode(nil))
				if faults := faultsBySchemaFile(t, document, o); len(documents) != 3 || len(faults) > 0 {
					t.Errorf("%v in\n%s", faults, document)
				}
				if faults := faultsBySchemaFile(t, document, object.With(o, "x", "spec", "misspelled")); len(faults) != 1 {
					t.Errorf("a misspelled field of %s gives %v", object.RefOf(o), faults)
				}
			}
		}
	})

	t.Run("a cache that cannot be written", func(t *testing.T) {
		u.vars = append(u.vars, "XDG_CACHE_HOME="+u.file("no-folder", ""))
		if buffer := u.buffer("edit", "deploy/web"); strings.Contains(buffer, "yaml-language-server") {
			t.Error(buffer)
		}
	})
}

var modeline = regexp.MustCompile(`(?m)^# yaml-language-server: \$schema=(\S+)$`)

// faultsBySchemaFile validates o by the file that a document names. The validator
// knows neither references nor conditions, so they are spelled out for it.
func faultsBySchemaFile(t *testing.T, document string, o object.Object) []error {
	named := modeline.FindStringSubmatch(document)
	if named == nil {
		t.Fatalf("no schema is named in\n%s", document)
	}
	var file object.Object
	must(0, json.Unmarshal(must(os.ReadFile(named[1])), &file))
	var inline func(v any) any
	inline = func(v any) any {
		m, isMap := v.(object.Object)
		if ref, isRef := m["$ref"].(string); isRef {
			return inline(object.At(file, strings.Split(ref, "/")[1:]...))
		} else if !isMap {
			return v
		}
		out := object.Object{}
		for key, child := range m {
			out[key] = inline(child)
		}
		return out
	}
	var faults []error
	for _, part := range []string{"if", "then"} {
		var s spec.Schema
		must(0, json.Unmarshal(must(json.Marshal(inline(file[part]))), &s))
		faults = append(faults, validate.NewSchemaValidator(&s, nil, "", strfmt.Default).Validate(o).Errors...)
	}
	return faults
}

func TestResize(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	pod := u.Create(t, u.ns, sizedPod)
	u.sed("s/cpu: 500m/cpu: 700m/")
	if u.Minor < rules.ResizeSince {
		u.run("edit", "pod/app", "--subresource", "resize", "--yes").exits(2, "needs Kubernetes 1.33")
		return
	}
	u.run("edit", "pod/app", "--dry-run=client").exits(exitRefused, "--subresource resize")
	for _, strategy := range []string{"auto", "patch", "replace"} {
		u.run("edit", "pod/app", "--subresource", "resize", "--strategy", strategy, "--yes").exits(0)
		u.has(pod, podLimit, `"700m"`)
		u.run("undo", "pod/app", "--yes").exits(0)
		u.has(pod, podLimit, `"500m"`)
	}
	u.sed("s/cpu: 500m/cpu: 700m/", "s/front/back/")
	u.run("edit", "pod/app", "--subresource", "resize", "--yes").exits(exitRefused, "would ignore")
	u.has(pod, podLimit, `"500m"`)
}

func TestTheReviewOffersAResize(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithNodes(t))
	if u.Minor < rules.ResizeSince {
		t.Skip("this server has no resize subresource")
	}
	pod := u.Create(t, u.ns, sizedPod)
	u.run("status", "pod/app", "--wait").exits(0)
	u.sed("s/cpu: 500m/cpu: 700m/")
	term := u.onScreen("edit", "pod/app")
	term.WaitFor("Z reviews this as a resize in place")
	term.Send("Z")
	term.WaitFor(reviewIsOK, "· resize")
	term.Send("p")
	term.WaitFor("pod/app: pushed")
	u.has(pod, podLimit, `"700m"`)
	u.run("undo", "pod/app", "--yes").exits(0)
	u.has(pod, podLimit, `"500m"`)
}

func TestTheObjectViewExplainsTheFieldAtItsCursor(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	term := u.onScreen("list", "deploy")
	term.WaitFor("web")
	term.Send(ptytest.Enter)
	term.WaitFor("›apiVersion")
	term.Send("/replicas", ptytest.Enter)
	term.WaitFor("›  replicas: 3")
	term.Send("j", "i")
	term.WaitFor("spec.selector", "Can change  no")
	term.Send(ptytest.Esc)
	term.WaitFor("›  selector:")
}
