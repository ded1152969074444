//go:build unix

package main

import (
	"testing"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

const ctrlD = "\x04"

func TestScalingTakesFourKeys(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	term := u.onScreen("list", "deploy")
	term.WaitFor("› web", "= set")
	term.Send("=", "7", ptytest.Enter) // ahead of the answer that fills the dialog
	term.WaitFor("replicas: 7", reviewIsOK)
	term.Send("p")
	term.WaitFor(following)
	u.has(web, "spec.replicas", "7")
}

func TestSettingMarkedRowsAndTheValueUnderTheCursor(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	api := u.Create(t, u.ns, workloadYAML("Deployment", "api", goodImage+", imagePullPolicy: Never", "replicas: 0,"))
	web := u.Create(t, u.ns, workloadYAML("Deployment", "web", goodImage, "replicas: 2,"))
	b := u.browser()
	b.WaitFor("api", "web")
	b.Send(" ", " ", "=")
	b.matches(`Set api and web.*replicas +0 and 2.*image +shop/app:1`)
	b.Send("\x0e", "\x7f", "2", ptytest.Enter)
	b.WaitFor("Review 2 objects", reviewIsOK)
	b.Send("p")
	b.WaitFor(following)
	u.has(api, appImage, `"shop/app:2"`)
	u.has(web, appImage, `"shop/app:2"`)
	u.has(web, "spec.replicas", "2")

	b.Send(ptytest.Esc)
	b.WaitFor("Deployments 2")
	b.Send("g", ptytest.Enter, "=")
	b.WaitFor("cannot be set")
	b.Send("G", "=")
	b.WaitFor("Always | IfNotPresent | Never")
	b.Send("\t", ptytest.Enter)
	b.WaitFor("imagePullPolicy: Always", reviewIsOK)
	b.Send("p")
	b.WaitFor("pushed")
	u.has(api, "spec.template.spec.containers[0].imagePullPolicy", `"Always"`)
}

func TestARefusedSetIsMendedInTheEditor(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.editor(`line=$(sed -n 's/^#: ERROR on line \([0-9]*\).*/\1/p' "$1"); sed "${line}s/minReady:/minReadySeconds:/" "$1" > "$HOME/new" && cat "$HOME/new" > "$1"`)
	term := u.onScreen("set", "deploy/web", "spec.minReady=5", "spec.revisionHistoryLimit=4")
	term.WaitFor("Unknown field")
	term.Send("e")
	term.WaitFor("minReadySeconds: 5", reviewIsOK)
	term.Send("p")
	ends(term, 0, "pushed")
	u.has(web, "spec.minReadySeconds", "5")
	u.has(web, "spec.revisionHistoryLimit", "4")
}

func TestAnEmptyListOffersANewObject(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// It fills in one blank each time.
	u.editor(`awk '!done && !/^#/ && sub(/FILL_IN/, "word") { done = 1 } 1' "$1" > "$HOME/new" && cat "$HOME/new" > "$1"`)
	term := u.onScreen("list", "secrets")
	term.WaitFor("n makes one")
	term.Send("n", "login", ptytest.Enter)
	term.WaitFor("This still says FILL_IN")
	term.Send("e")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor("created", "› login")
	u.has(u.named("v1", "Secret", "login"), "data", `{"word":"d29yZA=="}`)
}

func TestDeletingOnTheScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	held, last := u.Create(t, u.ns, heldConfig), u.configMaps("a", "b")
	term := u.onScreen("list", "cm")
	term.WaitFor("› a", "held")
	term.Send(" ", " ", ctrlD)
	term.WaitFor("Review 2 objects", reviewIsOK, "delete (background)")
	term.Send("p")
	term.WaitFor(`"delete 2"`)
	term.Send("a", ptytest.Enter)
	term.WaitFor("nothing was pushed")
	u.untouched(last)
	term.Send("\x7f", "delete 2", ptytest.Enter)
	term.WaitFor("Deleted 2 objects", "› held")
	if u.exists(last) {
		t.Fatal("b is still there")
	}

	term.Send(ptytest.Enter, ctrlD)
	term.WaitFor("Finalizers may hold up", reviewIsOK)
	term.Send("p")
	term.WaitFor("Type held")
	term.Send("held", ptytest.Enter)
	term.WaitFor(following, "waits for 1 finalizer", "The deletion goes on")
	u.Patch(t, held, "them", `{"metadata": {"finalizers": null}}`)
	term.WaitFor("It is gone")
	term.Send("u")
	term.WaitFor("This undoes", reviewIsOK)
	term.Send("p")
	term.WaitFor("configmap/held: restored")
	u.has(held, "metadata.finalizers", `["example.com/hold"]`)
}

func TestADeletionFromTheListIsUndoneWithOneKey(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.configMaps("a")
	term := u.onScreen("list", "cm")
	term.WaitFor("› a")
	term.Send(ctrlD)
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor("Type a")
	term.Send("a", ptytest.Enter)
	term.WaitFor("configmap/a: deleted", "u undo")
	term.Send("u")
	term.WaitFor("This undoes", reviewIsOK)
	term.Send("p")
	term.WaitFor("configmap/a: restored", "› a")
	if !u.exists(config) {
		t.Error("it is not back")
	}
	term.Send("u")
	term.WaitFor("Nothing was just pushed")
	term.Send("q")
	term.WaitFor("To redo: kamend undo configmap/a")
}
