package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// saveLate replaces text in the buffer whose path the editor wrote to ~/path, as
// an editor does that is still open.
func (u *user) saveLate(old, replacement string) {
	u.t.Helper()
	path := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(u.home, "path")))))
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)
	}
	if err != nil {
		u.t.Errorf("the late save is lost: %v", err)
	}
}

const (
	notePath  = `echo "$1" > "$HOME/path"; `
	saveImage = `sed s/web:1.4/web:1.5/ "$1" > "$HOME/b" && cp "$HOME/b" "$1"; `
)

func TestASaveAfterTheEditorReturnedIsKept(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.editor(notePath)
	u.run("edit", "deploy/web", "--yes").exits(0, "Cancelled", "--wait", "kamend resume")
	u.run("drafts").exits(0, "no drafts")
	u.saveLate("replicas: 3", "replicas: 4")
	u.run("resume", "deploy/web", "--yes").exits(0)
	u.has(web, "spec.replicas", "4")

	// This one saves, and goes on in the background.
	u.editor(notePath + saveImage + `(until [ -e "$HOME/done" ] || [ ! -d "$HOME" ]; do sleep 0.1; done) >/dev/null 2>&1 &`)
	u.run("edit", "deploy/web", "--yes").exits(0, "pushed").lacks("--wait")
	u.saveLate("replicas: 4", "replicas: 5")
	u.file("done", "")
	u.run("resume", "deploy/web", "--yes").exits(0)
	u.has(web, "spec.replicas", "5")
	u.run("drafts").exits(0, "no drafts")
}

func TestASaveDuringTheCheckOrThePushIsKept(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, proxy := u.Create(t, u.ns, webDeployment), u.viaLink()
	u.editor(notePath + saveImage)
	proxy.Before(func(r link.Request) bool { return r.URL.Query().Has("dryRun") }, func() { u.saveLate("web:1.5", "web:1.6") })
	u.run("edit", "deploy/web", "--yes").exits(1, "saved again", "Your edit is kept")
	u.untouched(web)

	proxy.Before(link.Writes, func() { u.saveLate("replicas: 3", "replicas: 4") })
	u.run("resume", "deploy/web", "--yes").exits(0, "Your edit is kept")
	u.run("resume", "deploy/web", "--yes").exits(0).lacks("Your edit is kept")
	u.has(web, webImage, `"shop/web:1.6"`)
	u.has(web, "spec.replicas", "4")
}

func TestALateSaveGoesOnFromWhatWasPushed(t *testing.T) {
	for name, c := range map[string]struct{ edit, flags, late, object, want string }{
		"the same field":     {"", "", "replicas: 5", "web", "5"},
		"back to the start":  {"", "", "replicas: 3", "web", "3"},
		"after a recreate":   {"", "--strategy recreate", "replicas: 5", "web", "5"},
		"of a copy":          {"-e 's/^  name: web/  name: two/'", "--copy", "replicas: 5", "two", "5"},
		"of the subresource": {"", "--subresource scale", "replicas: 5", "web", "5"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.Create(t, u.ns, webDeployment)
			u.editor(notePath + `sed -e 's/replicas: 3/replicas: 4/' ` + c.edit + ` "$1" > "$HOME/b" && cp "$HOME/b" "$1"`)
			u.viaLink().Before(link.Writes, func() { u.saveLate("replicas: 4", c.late) })
			u.run(append([]string{"edit", "deploy/web", "--yes"}, strings.Fields(c.flags)...)...).exits(0, "Your edit is kept")
			u.run("resume", "deploy/"+c.object, "--yes").exits(0, "-  replicas: 4").lacks("Someone else", "Your edit is kept")
			u.has(u.named("apps/v1", "Deployment", c.object), "spec.replicas", c.want)
		})
	}
}

func TestALateSaveStillOverlapsWithAChangeThatTheBufferNeverShowed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, proxy := u.Create(t, u.ns, webDeployment), u.viaLink()
	u.editor(notePath + saveImage)
	u.run("edit", "deploy/web", "--dry-run").exits(0)
	u.Patch(t, web, "colleague", `{"spec": {"replicas": 9}}`)
	proxy.Before(link.Writes, func() {
		u.saveLate("replicas: 3", "replicas: 4")
		u.saveLate("web:1.5", "web:1.6")
	})
	u.run("resume", "deploy/web", "--yes").exits(0, "Your edit is kept")
	if got := u.run("resume", "deploy/web", "--yes").exits(1, "set it to 9"); strings.Count(got.stdout, "Someone else") != 1 {
		t.Errorf("want one overlap, got %s", got)
	}
}

func TestASwapFileGoesOnlyWhenItIsDiscarded(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	swaps := func() int {
		return len(must(filepath.Glob(filepath.Join(u.home, ".local/state/kamend/drafts/*/.*.swp"))))
	}
	for i, saved := range []string{"", saveImage} {
		u.editor(saved + `echo unsaved > "$(dirname "$1")/.$(basename "$1").swp"; echo old > "$1~"; exit 1`)
		u.run("edit", "deploy/web", "--yes").exits(1)
		u.run("resume", "deploy/web", "--dry-run").exits(0, "Your edit is kept")
		got := u.run("resume", "deploy/web", "--yes").exits(0, "may hold unsaved text")
		if swaps() != 1 {
			t.Fatalf("case %d: %d swap files", i, swaps())
		}
		_, id, _ := strings.Cut(got.stderr, "--discard ")
		u.run("drafts", "--discard", id[:6]).exits(0)
	}
	u.editor(`sed s/calm/loud/ "$1" > "$1~" && cp "$1~" "$1"`)
	u.run("edit", "deploy/web", "--yes").exits(0).lacks("unsaved")
	u.run("drafts").exits(0, "no drafts")
}

func TestAFileThatIsToBeRecoveredIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	const swap = `"$(dirname "$1")/.$(basename "$1").swp"`
	u.editor(saveImage + `touch -t 202001010000 "$1"; cp "$1" ` + swap + `; touch -t 202001020000 ` + swap + `; exit 1`)
	u.run("edit", "deploy/web", "--yes").exits(1)
	u.editor(`cmp "$1" ` + swap + ` && [ ` + swap + ` -nt "$1" ] && echo "It can be recovered."; read -r _; exit 1`)
	u.onScreen("resume").WaitFor("It can be recovered.")
}

// stateLacks checks that no file in the state folder holds a text.
func (u *user) stateLacks(text string) {
	u.t.Helper()
	_ = filepath.WalkDir(filepath.Join(u.home, ".local"), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			u.t.Errorf("%s holds %s", path, text)
		}
		return nil
	})
}

func TestASecretInABrokenFileStaysHidden(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const head = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"
	u.editor(`echo >> "$1"`)
	for _, file := range []string{
		`{"apiVersion": "v1", "kind": "Secret" "metadata": {"name": "s"}, "data": {"k": "hunter2x"}}`,
		"{\n    \"apiVersion\": \"v1\",\n    \"kind\": \"Secret\"\n    \"data\": {\"k\": \"hunter2x\"}\n}",
		head + "  stringData:\n    k: hunter2x\n",
		head + "  labels:\n    stringData:\n      k: hunter2x\n",
		head + "stringData:\nk: hunter2x\n",
		head + "stringData:\n  k: hunter2x: more\n",
		head + "stringData:\n  k: *hunter2x\n",
		head + "stringData:\n  k: !hunter2x\n  l: \"hunter2x\n",
		"apiVersion: v1\nmetadata:\n  name: s\n  kind: Secret\ndata:\n  k: hunter2x\n",
		"apiVersion: v1\nmetadata:\n  name: s\ndata:\n  k: hunter2x\n",
	} {
		for _, strategy := range []string{"auto", "patch"} {
			if got := u.run("edit", "-f", u.file("secret.yaml", file), "--yes", "--strategy", strategy).lacks("hunter2x"); got.code == 0 {
				t.Errorf("%q was taken: %s", file, got)
			}
		}
	}
	u.stateLacks("hunter2x")
}

func TestASecretsValueStaysHiddenWhereItIsRepeated(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const manifest = "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {dsn: 'db://me:hunter2x@host'}}, stringData: {k: hunter2x, ini: \"a=b\\ntoken swordfish\\n\"}}"
	u.pipe(manifest, "apply", "-f", "-", "--yes").exits(0, "dsn: (hidden)").lacks("hunter2x", "Undo cannot")
	u.sed("s/hunter2x/hunter3x/")
	u.run("edit", "secret/s", "--yes").exits(0, "Undo cannot bring the old value back").lacks("hunter")
	u.Webhook(t, u.ns, sandboxtest.Webhook{Handle: func(admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{Result: &metav1.Status{Message: `line 2 is weak: "token swordfish"`}}
	}})
	u.sed("s/a=b/a=c/")
	u.run(with(yesJSON, "edit", "secret/s")...).exits(1, "line 2 is weak").lacks("swordfish")
	u.stateLacks("hunter")
}

func TestABareUndoGoesFurtherBackEachTime(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	for _, edit := range []string{"s/calm/loud/", "s/web:1.4/web:bad/"} {
		u.sed(edit)
		u.run("edit", "deploy/web", "--yes").exits(0)
	}
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.run("history", "-o", "json").exits(0, `"undoneBy"`)
	u.run("history").exits(0, "undone")
	u.run("undo", "--dry-run").exits(0, "+          value: calm").lacks("web:bad")
	u.run("undo", "deploy/web", "--yes").exits(0, "+        image: shop/web:bad")
	u.run("undo", "--dry-run").exits(0, "-        image: shop/web:bad")
}

func TestARecreateThatChangedAnAtomicListIsUndone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	db := u.Create(t, u.ns, `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}]}}`)
	u.sed("s/10Gi/20Gi/")
	u.run("edit", "sts/db", "--yes", "--strategy", "recreate").exits(0)
	u.run("undo", "sts/db", "--yes", "--strategy", "recreate").exits(0).lacks("volumeMode")
	u.has(db, "spec.volumeClaimTemplates[0].spec.resources.requests.storage", `"10Gi"`)
}
