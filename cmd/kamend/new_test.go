package main

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// fillsBlanks are sed commands that take each blank's own example, and else a word.
var fillsBlanks = []string{`s/"\{0,1\}FILL_IN"\{0,1\} *# such as \(.*\)/\1/`, `s/FILL_IN *# one of \([a-z]*\).*/\1/`, `s/FILL_IN *# integer.*/1/`, "s/FILL_IN/word/g"}

func TestEachSkeletonIsCreatedDeletedAndRestored(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.sed(fillsBlanks...)
	written := regexp.MustCompile(`(?m)^== \S+ (\w+)$`).FindAllStringSubmatch(string(must(os.ReadFile("../../kubeops/skeleton/kinds.txt"))), -1)
	if len(written) < 20 {
		t.Fatalf("only %d skeletons", len(written))
	}
	// The last two go by their schemas.
	for _, kind := range append(written, []string{"", "PriorityClass"}, []string{"", "Lease"}) {
		name := "made-" + u.ns
		u.run("new", kind[1], name, "--yes", "-o", "json").exits(0, `"action":"create"`).report("pushed")
		gone := u.run("delete", kind[1], name, "--yes", "--allow-data-loss").exits(0)
		if kind[1] != "Secret" && !strings.Contains(gone.stdout, "being deleted") {
			u.run("undo", kind[1]+"/"+name, "--yes").exits(0, "restored").lacks("managedFields")
			u.kubectl("", "delete", kind[1], name, "--wait=false")
		}
	}
}

func TestNewCustomResourceHasItsRequiredFields(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	crd := objecttest.Parse(t, definition("crates", "Crate", "a: {type: string}"))
	object.Map(object.List(crd, "spec", "versions")[0].(object.Object), "schema")["openAPIV3Schema"] = objecttest.Parse(t, `{type: object, properties: {spec: {
  type: object, required: [wood, slats, lid], properties: {
    wood: {type: string, enum: [oak, pine]}, lid: {type: boolean, default: true}, note: {type: string},
    slats: {type: array, items: {type: object, required: [width], properties: {width: {type: integer}}}}}}}}`)
	u.CreateObject(t, "", crd)
	u.sed(fillsBlanks...)
	sandboxtest.Eventually(t, "the schema", func() error {
		if got := u.run("new", "crate", "a", "--dry-run"); !strings.Contains(got.stdout, "wood: oak") {
			return errors.New(got.String())
		}
		return nil
	})
	u.run("new", "crate", "a", "--yes").exits(0, "created")
	u.has(u.named("test.example.com/v1", "Crate", "a"), "spec", `{"lid":true,"slats":[{"width":1}],"wood":"oak"}`)
}

func TestNewRefusesBlanksAndTakenNames(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.Create(t, u.ns, modeConfig)
	u.run("new", "cm", "mode", "--yes").exits(1, "exists already").lacks("editor")
	u.run("new", "cm", "--yes").exits(2, "a type and one name")

	u.editor(`cp "$1" "$HOME/seen"`)
	f := u.run("new", "deploy", "123", "--yes", "-o", "json").exits(1).finding("invalid")
	if lines := strings.Split(string(must(os.ReadFile(u.home+"/seen"))), "\n"); f.Line == 0 || !strings.Contains(lines[f.Line-1], "image: FILL_IN") {
		t.Errorf("%+v", f)
	}
	u.run("new", "sa", "robot", "--yes").exits(0, "created")

	u.sed("s/name: other/name: mode/", "s/FILL_IN/word/g")
	draft := u.run("new", "cm", "other", "--yes", "-o", "json").exits(1, "The name is taken").report("refused").Draft
	u.run("resume", draft, "--yes").exits(1, "The name is taken")
	u.untouched(config)

	u.sed("s/FILL_IN: FILL_IN/pass: hunter2/")
	for _, strategy := range []string{"auto", "server-side"} {
		var theirs object.Object
		u.viaLink().Before(link.Writes, func() { theirs = u.Create(t, u.ns, strings.Replace(modeSecret, "login", strategy, 1)) })
		u.run("new", "secret", strategy, "--yes", "--strategy", strategy).exits(1).lacks("hunter2")
		u.untouched(theirs)
	}
	u.stateLacks("hunter2")
}

func TestNewRefusesABadNameBeforeTheEditor(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.sed(fillsBlanks...)
	u.run("new", "deploy", "Bad_Name", "--yes").exits(2, "cannot be the name of a Deployment")
	u.run("new", "role", "Odd_Name", "--yes").exits(0)
}
