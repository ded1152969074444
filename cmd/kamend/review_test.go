//go:build unix

package main

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const (
	newImage    = "s/web:1.4/web:1.5/"
	reviewIsOK  = "✓ ok ·"
	newSelector = "s/app: web/app: api/"
)

// onScreen runs kamend in a terminal.
func (u *user) onScreen(args ...string) *ptytest.Terminal {
	return ptytest.Start(u.t, u.command(args...), ptytest.Options{})
}

// reviewing creates the web Deployment, and edits it with sed commands.
func (u *user) reviewing(commands ...string) (object.Object, *ptytest.Terminal) {
	web := u.Create(u.t, u.ns, webDeployment)
	u.sed(commands...)
	return web, u.onScreen("edit", "deploy/web")
}

// ends checks the exit status, and what is left on the restored terminal.
func ends(term *ptytest.Terminal, code int, texts ...string) {
	if got := term.Wait(); got != code || !term.Restored() {
		term.Fatalf("exit status %d, want %d; terminal restored: %v", got, code, term.Restored())
	}
	for _, want := range texts {
		if !strings.Contains(strings.ReplaceAll(term.Screen(), "\n", ""), want) {
			term.Fatalf("want %q after the exit", want)
		}
	}
}

// leavesRollout leaves the screen that follows a push, and with that the program.
func leavesRollout(term *ptytest.Terminal, texts ...string) {
	term.WaitFor(following)
	term.Send(ptytest.Esc)
	ends(term, 0, texts...)
}

// gate returns a line of shell that waits, a wait for a script to reach it, and what lets it go on.
func (u *user) gate() (line string, reached, open func()) {
	return `touch "$HOME/reached"; until [ -e "$HOME/open" ]; do sleep 0.05; done`, func() {
		sandboxtest.Eventually(u.t, "the editor", func() error { _, err := os.Stat(filepath.Join(u.home, "reached")); return err })
	}, func() { u.file("open", "") }
}

const saveNewImage = `sed '` + newImage + `' "$1" > "$HOME/new" && cat "$HOME/new" > "$1"; `

// holding has a webhook keep dry runs, or else real writes, waiting until release.
func (u *user) holding(dryRuns bool, warnings ...string) (reached <-chan struct{}, release func()) {
	var on sync.Mutex
	active, arrived, released := false, make(chan struct{}), make(chan struct{})
	arrive, release := sync.OnceFunc(func() { close(arrived) }), sync.OnceFunc(func() { close(released) })
	u.Webhook(u.t, u.ns, sandboxtest.Webhook{Handle: func(r admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		on.Lock()
		holds := active && r.Kind.Kind == "Deployment" && *r.DryRun == dryRuns
		on.Unlock()
		if holds {
			arrive()
			<-released
		}
		return admissionv1.AdmissionResponse{Allowed: true, Warnings: warnings}
	}})
	u.t.Cleanup(release)
	on.Lock()
	defer on.Unlock()
	active = true
	return arrived, release
}

func TestReviewFromTheListToTheServer(t *testing.T) {
	u := newUser(t)
	before := u.Create(t, u.ns, webDeployment)
	u.sed(newImage)
	term := u.onScreen()
	term.WaitFor("Deployments", "web")
	term.Send("e")
	term.WaitFor("-         image: shop/web:1.4", "+         image: shop/web:1.5", reviewIsOK+" patch (auto) · as kamend")
	term.Send("s")
	term.WaitFor("server-side  ✗ conflict      fixture", "replace      ✓ ok")
	term.Send("replace", ptytest.Enter, "m")
	term.WaitFor("Field manager", "fixture  updates")
	term.Send("on-call", ptytest.Enter)
	term.WaitFor(reviewIsOK + " replace · as on-call")
	term.Send("p")
	term.WaitFor(following, "deployment/web: pushed by replace as on-call")
	term.Send(ptytest.Esc)
	term.WaitFor("Deployments")

	after := u.Get(t, before)
	content := func(o object.Object) object.Object {
		for _, key := range []string{"managedFields", "resourceVersion", "generation"} {
			o = object.Without(o, "metadata", key)
		}
		return o
	}
	ops := change.Diff(content(before), content(after), nil)
	if len(ops) != 1 || ops[0].To != "shop/web:1.5" {
		t.Fatalf("the server changed by %v", ops)
	}
	if m := owners.NewIndex(after).Owning(ops[0].Path); len(m) != 1 || m[0].Name != "on-call" || len(m[0].Fields) != 1 {
		t.Fatalf("the image is owned by %v", m)
	}

	term.Send("H", ptytest.Enter)
	term.WaitFor("update by replace as on-call", "- image: shop/web:1.4")
	term.Send("u")
	term.WaitFor("+         image: shop/web:1.4", reviewIsOK)
	term.Send("p")
	term.WaitFor(following)
	term.Send(ptytest.Esc)
	term.WaitFor("History 2", "undo: image")
	u.has(before, webImage, `"shop/web:1.4"`)
	term.Send("q")
	ends(term, 0, "pushed by replace as on-call")
}

func TestReviewForcesAConflict(t *testing.T) {
	u := newUser(t)
	web := u.Apply(t, u.ns, "helm", webDeployment)
	u.sed(newImage)
	term := u.onScreen("edit", "deploy/web", "--server-side")
	term.WaitFor("✗ conflict", "f takes the fields")
	term.Send("p")
	term.WaitFor("Not pushed")
	term.Send("o")
	term.WaitFor("Field managers of deployment/web", "helm")
	term.Send(ptytest.Esc)
	term.WaitFor("✗ conflict")
	term.Send("f")
	term.WaitFor(reviewIsOK + " server-side · force")
	term.Send("p")
	leavesRollout(term, "pushed by server-side as kamend", "To undo: kamend undo deployment/web", "To put it in its source: kamend backport deployment/web")
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestReviewIgnoresKeysTypedBeforeIt(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	wait, reached, open := u.gate()
	u.editor(saveNewImage + wait)
	term := u.onScreen("edit", "deploy/web")
	reached()
	if strings.Contains(term.Output(), "\x1b[?1049h") {
		term.Fatalf("a screen was opened before the editor")
	}
	term.Send(strings.Repeat("p\r", 300), "ppp")
	term.WaitFor("ppp")
	open()
	term.WaitFor(reviewIsOK)
	term.Send("q")
	ends(term, 1, "Nothing was pushed", "Your edit is kept")
	u.has(web, webImage, `"shop/web:1.4"`)
}

func TestTypingAGoToInAReviewDoesNotPush(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.sed(newImage)
	for _, fromTheList := range []bool{false, true} {
		term := u.onScreen("edit", "deploy/web")
		if fromTheList {
			term.WaitFor("never pushed")
			term.Send(":deploy\r", "e")
			term.WaitFor("› resume")
			term.Send(ptytest.Enter)
		}
		term.WaitFor(reviewIsOK)
		term.Send(":pods")
		term.WaitFor("Go to", ":pods")
		term.Send(ptytest.Esc)
		term.WaitFor(reviewIsOK)
		term.Send(":pods\r")
		term.WaitFor("No Pods in "+u.ns, "Your edit is kept")
		term.Send("q")
		term.Wait()
		u.untouched(web)
	}
}

func TestReviewWaitsForTheDryRun(t *testing.T) {
	for name, warnings := range map[string][]string{"and pushes": nil, "and shows its warning": {"mind the freeze"}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			web := u.Create(t, u.ns, webDeployment)
			_, release := u.holding(true, warnings...)
			u.sed(newImage)
			term := u.onScreen("edit", "deploy/web")
			term.WaitFor("+         image: shop/web:1.5", "checking · ")
			term.Send("pp")
			term.WaitFor("waits for the dry run")
			release()
			if warnings != nil {
				term.WaitFor("more to show", "ind the freeze")
				u.has(web, webImage, `"shop/web:1.4"`)
				term.Send("p")
			}
			leavesRollout(term, "pushed by patch")
			u.has(web, webImage, `"shop/web:1.5"`)
		})
	}
}

func TestReviewCancels(t *testing.T) {
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.editor("true")
	ends(u.onScreen("edit", "deploy/web"), 0, "Cancelled: nothing was changed.")
	ends(u.onScreen("edit", "-f", u.file("web.yaml", webDeployment)), 0, "apply -f pushes a file as it is")
	u.editor(`: > "$1"`)
	ends(u.onScreen("edit", "deploy/web"), 0, "the buffer was emptied")
	u.editor("exit 3")
	ends(u.onScreen("edit", "deploy/web"), 1, "exit status 3, so nothing was pushed")
	u.run("drafts").lacks("web")

	u.editor(saveNewImage + "exit 3")
	u.onScreen("edit", "deploy/web").WaitFor("The editor ended with exit status 3", "+         image: shop/web:1.5")
}

func TestReviewReopensWithTheReason(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.editor(`if grep -q '^#: ERROR on line' "$1"; then grep -c web:1.5 "$1" > "$HOME/reopened"; else ` + saveNewImage + `echo 'spec: twice' >> "$1"; fi`)
	ends(u.onScreen("edit", "deploy/web"), 1, "cannot be read", "Your edit is kept")
	if got, _ := os.ReadFile(filepath.Join(u.home, "reopened")); string(got) != "1\n" {
		t.Fatalf("the buffer did not reopen with the edit in it: %q", got)
	}

	// The draft is offered back. Mended, it is refused, and e has the error on top.
	u.editor(`if grep -q '^#: ERROR.*spec.replicas' "$1"; then e='s/replicas: -1/replicas: 2/'; else e='/twice/d;s/replicas: 3/replicas: -1/'; fi
sed "$e" "$1" > "$HOME/new" && cat "$HOME/new" > "$1"`)
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor("never pushed", "› resume", "start afresh", "discard")
	term.Send(ptytest.Enter)
	term.WaitFor("✗ rejected", "+   replicas: -1\n   ▌ ✗ error")
	term.Send(ptytest.Enter)
	term.WaitFor("Finding", "source: server")
	term.Send(ptytest.Esc, "e")
	term.WaitFor(reviewIsOK, "+   replicas: 2")
	term.Send("p")
	leavesRollout(term)
	u.has(web, webImage, `"shop/web:1.5"`)
	u.run("drafts").lacks("web")
}

func TestReviewRecreates(t *testing.T) {
	u := newUser(t)
	web, term := u.reviewing(newSelector)
	term.WaitFor("✗ rejected", "s offers recreate")
	term.Send("s", ptytest.Enter)
	term.WaitFor("› background", "orphan")
	term.Send(ptytest.Enter)
	term.WaitFor(reviewIsOK + " recreate (background)")
	term.Send("p", "yes", ptytest.Enter)
	term.WaitFor("The name is web", "name: yes")
	u.has(web, "spec.selector.matchLabels.app", `"web"`)
	term.Send(strings.Repeat(ptytest.Backspace, 3), "web", ptytest.Enter)
	leavesRollout(term, "recreated")
	u.has(web, "spec.selector.matchLabels.app", `"api"`)
}

func TestReviewSaysWhereAnInterruptedRecreateStands(t *testing.T) {
	u := newUser(t)
	u.Patch(t, u.Create(t, u.ns, webDeployment), "fixture", `{"metadata":{"finalizers":["example.com/hold"]}}`)
	u.sed(newSelector)
	term := u.onScreen("edit", "deploy/web", "--strategy", "recreate")
	term.WaitFor(reviewIsOK)
	term.Send("p", "web", ptytest.Enter)
	term.WaitFor("Waiting for deployment/web to go", "example.com/hold")
	term.Send("q")
	term.WaitFor("A push is under way")
	term.Send(ptytest.CtrlC)
	ends(term, 3, "was deleted and the new one not created", "The old object is saved", "Your edit is kept")
}

func TestReviewFinishesAPushAfterASignal(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	reached, release := u.holding(false)
	u.sed(newImage)
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	<-reached
	term.Signal(syscall.SIGTERM)
	term.WaitGone("Review")
	release()
	ends(term, 0, "deployment/web: pushed by patch")
	u.has(web, webImage, `"shop/web:1.5"`)
	u.run("history").exits(0, "deployment/web")
}

func TestReviewFinishesAPushAfterAHangUp(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	reached, release := u.holding(false)
	u.sed(newImage)
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	<-reached
	term.Hangup()
	release()
	if code := term.Wait(); code != 0 {
		t.Errorf("exit status %d", code)
	}
	u.has(web, webImage, `"shop/web:1.5"`)
	u.run("drafts").lacks("web")
}

func TestReviewKeepsTheDraftOfAHangUp(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	wait, reached, open := u.gate()
	t.Cleanup(open)
	u.editor(saveNewImage + wait)
	term := u.onScreen("edit", "deploy/web")
	reached()
	term.Hangup()
	term.Wait()

	u.editor("true")
	term = u.onScreen()
	term.WaitFor("1 edit never pushed")
	term.Send("D", ptytest.Enter)
	term.WaitFor("+         image: shop/web:1.5", reviewIsOK)
	term.Send(ptytest.Esc)
	term.WaitFor("Drafts 1", "Your edit is kept")
	term.Send("d", ptytest.Enter)
	term.WaitFor("Drafts 1")
	term.Send("d", ptytest.Down, ptytest.Enter)
	term.WaitFor("Drafts 0", "Discarded")
	term.Send("q")
	if ends(term, 0); strings.Contains(term.Screen(), "resume") {
		term.Fatalf("a discarded draft is offered")
	}
	u.has(web, webImage, `"shop/web:1.4"`)
}

func TestReviewSettlesOverlaps(t *testing.T) {
	u := newUser(t)
	web, term := u.reviewing(newImage, "s/replicas: 3/replicas: 4/")
	term.WaitFor(reviewIsOK)
	u.Patch(t, web, "colleague", `{"spec":{"replicas":9,"template":{"spec":{"containers":[{"name":"web","image":"shop/web:2.0"}]}}}}`)
	term.Send("p")
	term.WaitFor("Overlap 1 of 2", "replicas: 3", "+ replicas: 9", "+ replicas: 4")
	term.Send("t")
	term.WaitFor("Overlap 2 of 2", "+ image: shop/web:2.0")
	term.Send("m")
	term.WaitFor(reviewIsOK, "-         image: shop/web:2.0")
	term.Send("p")
	leavesRollout(term)
	u.has(web, "spec.replicas", "9")
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestReviewAsksBeforeRevivingAnObject(t *testing.T) {
	u := newUser(t)
	web, term := u.reviewing(newImage)
	term.WaitFor(reviewIsOK)
	u.Delete(t, web)
	term.Send("p")
	term.WaitFor("was deleted since you saw it", "go on anyway")
	term.Send("p", ptytest.Down, ptytest.Enter)
	term.WaitFor("deployment/web · create", reviewIsOK)
	if u.Get(t, web) != nil {
		t.Fatal("it was created before the push")
	}
	term.Send("p")
	leavesRollout(term, "created")
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestReviewConfirmsACopyInAProtectedContext(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.file(".config/kamend/config.yaml", `protectedContexts: ["*"]`)
	u.editor("true")
	term := u.onScreen()
	term.WaitFor("web")
	term.Send("c", ptytest.Enter)
	term.WaitFor("deployment/web-copy · create", reviewIsOK)
	term.Send("p")
	term.WaitFor("Is the new name or namespace meant?")
	term.Send(ptytest.Enter)
	term.WaitFor("is protected. Type web-copy")
	twin := object.With(web, "web-copy", "metadata", "name")
	if u.Get(t, twin) != nil {
		t.Fatal("it was created before its name was typed")
	}
	term.Send("web-copy", ptytest.Enter)
	term.WaitFor("deployment/web-copy: created")
	u.has(twin, webImage, `"shop/web:1.4"`)
}

func TestReviewOfSeveralObjectsMasksSecrets(t *testing.T) {
	u := newUser(t)
	settings := u.Create(t, u.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {mode: old-mode}}")
	secret := u.Create(t, u.ns, "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: old-word}}")
	u.sed("s/old-/new-/")
	term := u.onScreen("edit", "cm/db", "secret/db")
	term.WaitFor("2 objects", "configmap/db", "secret/db", "+   mode: new-mode", "+   password:", reviewIsOK)
	if strings.Contains(term.Screen(), "-word") {
		term.Fatalf("a Secret's value was shown unasked")
	}
	term.Send("x")
	term.WaitFor("+   password: new-word")
	term.Send("p")
	ends(term, 0, "configmap/db: pushed", "secret/db: pushed")
	u.has(settings, "data.mode", `"new-mode"`)
	u.has(secret, "data.password", `"`+base64.StdEncoding.EncodeToString([]byte("new-word"))+`"`)
}

func TestReviewSavesAndCopiesThePatch(t *testing.T) {
	u := newUser(t)
	u.vars = append(u.vars, "STY=1.screen")
	web, term := u.reviewing(newImage)
	term.WaitFor(reviewIsOK)
	term.Send("w", ptytest.Enter)
	term.WaitFor("Saved deployment-web.patch.yaml")
	term.Send("w", ptytest.Enter)
	term.WaitFor("is not overwritten")
	term.Send(ptytest.Esc, "y")
	term.WaitFor("clipboard")
	path := filepath.Join(u.home, "deployment-web.patch.yaml")
	patch, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the patch file is %v: %v", info, err)
	}
	if !strings.Contains(term.Output(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString(patch)) {
		t.Error("the patch was not sent to the clipboard")
	}
	if !strings.Contains(term.Output(), "\x1bP\x1b]52;c;") {
		t.Error("the patch was not wrapped for GNU screen")
	}
	if out, err := u.Kubectl(t, "", "-n", u.ns, "patch", "deploy/web", "--type=json", "--patch-file", path); err != nil {
		t.Fatal(out)
	}
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestReviewTellsAReaderThatTheyCannotWrite(t *testing.T) {
	u := newUser(t)
	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get"}})
	_, term := u.reviewing(newImage)
	term.WaitFor("+         image: shop/web:1.5", "✗ cannot write")
}

func TestReviewOpensTheOwner(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.Create(t, u.ns, strings.NewReplacer("Deployment", "ReplicaSet", "  name: web\n  labels", "  name: web-1\n  ownerReferences: [{apiVersion: apps/v1, "+
		"kind: Deployment, name: web, controller: true, uid: "+object.String(web, "metadata", "uid")+"}]\n  labels").Replace(webDeployment))
	u.sed(newImage)
	term := u.onScreen("edit", "rs/web-1")
	term.WaitFor("O edits deployment/web")
	term.Send("O")
	term.WaitFor("Review deployment/web", reviewIsOK)
	term.Send("p")
	leavesRollout(term, "deployment/web: pushed", "Your edit is kept")
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestReviewRepairsAndComesBack(t *testing.T) {
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	export, _ := u.Kubectl(t, "", "-n", u.ns, "get", "deploy/web", "-o", "yaml")
	if out, err := u.Kubectl(t, export, "apply", "-f", "-"); err != nil {
		t.Fatal(out)
	}
	u.sed(newImage)
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor("R reviews a repair")
	term.Send("R")
	term.WaitFor("deployment/web · repair", reviewIsOK)
	term.Send("p")
	term.WaitFor("deployment/web: repaired", "+         image: shop/web:1.5", reviewIsOK)
	term.Send("p")
	leavesRollout(term, "repaired", "pushed by patch")
	applied := object.String(u.Get(t, web), "metadata", "annotations", object.LastApplied)
	if applied == "" || slices.ContainsFunc([]string{`"uid"`, `"resourceVersion"`}, func(key string) bool { return strings.Contains(applied, key) }) {
		t.Fatalf("last-applied is %s", applied)
	}
}

func TestReviewOfManifestsOnStandardInput(t *testing.T) {
	u := newUser(t)
	cmd := u.command("apply", "-f", "-")
	cmd.Stdin = strings.NewReader(webDeployment)
	term := ptytest.Start(t, cmd, ptytest.Options{})
	term.WaitFor("deployment/web · create", reviewIsOK)
	term.Send("p")
	leavesRollout(term, "created by server-side")
}

func TestDraftsOfDryRunsAreToldApartAndNotTheDefault(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	for _, replicas := range []string{"5", "7"} {
		u.sed("s/replicas: 3/replicas: " + replicas + "/")
		u.run("edit", "deploy/web", "--dry-run").exits(0)
	}
	u.run("drafts").exits(0, "dry run  replicas: 5", "dry run  replicas: 7")
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor("› start afresh", "dry run · replicas: 5", "dry run · replicas: 7")
}

func TestTheEditorReopensAtTheErrorUnderAShortHeader(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	// Only an editor of a known name is given a line.
	vim := u.file("bin/vim", `#!/bin/sh
case $1 in
+*) { grep -c '^#:' "$2"; sed -n "${1#+}p" "$2"; } > "$HOME/reopened" ;;
*) echo 'spec: twice' >> "$1" ;;
esac`)
	u.vars = append(u.vars, "EDITOR="+vim)
	ends(u.onScreen("edit", "deploy/web"), 1, "cannot be read")
	got, _ := os.ReadFile(filepath.Join(u.home, "reopened"))
	height, line, _ := strings.Cut(string(got), "\n")
	if rows, err := strconv.Atoi(height); err != nil || rows > 4 || line != "spec: twice\n" {
		t.Errorf("it opened at %q, under %s lines", line, height)
	}
}

func TestAnUntouchedCopySaysThatQuittingReviewsIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.editor(`cp "$1" "$HOME/opened"`)
	term := u.onScreen()
	term.WaitFor("web")
	term.Send("c", ptytest.Enter)
	term.WaitFor("deployment/web-copy · create")
	if got, _ := os.ReadFile(filepath.Join(u.home, "opened")); !strings.Contains(string(got), "Quit to review it") {
		t.Errorf("the buffer was\n%s", got)
	}
}

func TestADefaultThatStaysIsExplained(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.sed("s/web:1.4/web:latest/")
	u.run("edit", "deploy/web", "--dry-run").exits(0, "imagePullPolicy stays IfNotPresent: it was filled in from the old value")
}

func TestAPrintedReviewOfManyEndsOnASummary(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	other := u.Namespace(t)
	for _, at := range [][2]string{{u.ns, "a"}, {u.ns, "b"}, {other, "a"}} {
		manifest := "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: " + at[0] + ", name: " + at[1] + ", labels: {of: " + u.ns + "}}, data: {mode: calm}}"
		u.Create(t, at[0], manifest)
	}
	u.sed("s/calm/loud/")
	u.run("edit", "cm", "-A", "-l", "of="+u.ns, "--yes").
		exits(0, "=== Summary\n3 configmaps\n", "  in "+u.ns+": a, b\n", "configmap/a in "+other+": pushed", "configmap/a in "+u.ns+": pushed")
}
