//go:build unix

package main

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/cmd/internal/story"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/demo"
	"github.com/kamend/kamend/kubeops/sandbox/flux"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/testdata/shop"
)

// otherBinary, if set, is the absolute path of a kamend to play the incident with, such as a release's.
const otherBinary = "KAMEND_TEST_BINARY"

const bankTimeout = "spec.template.spec.containers[name=payments].env[name=BANK_TIMEOUT].value"

var (
	bothNamespaces = []string{shop.Namespace, shop.Staging}
	fixedTimeout   = strconv.Quote(story.Fixed)
)

func TestTheIncidentIsSolved(t *testing.T) {
	u := newResponder(t)
	p := u.diagnoses(story.Fixed)
	p.Edit(story.Fixed)
	p.Pause()
	p.Push("healthy")
	u.afterFlux(shop.Namespace, fixedTimeout)
	u.afterFlux(shop.Staging, story.Broken)

	p.Replay(shop.Staging)
	p.Pause()
	p.Push("healthy")
	u.afterFlux(shop.Staging, fixedTimeout)

	for _, ns := range bothNamespaces {
		p.Pauses(ns)
		p.Backport()
		u.checkSource()
		u.writesOverlay(p, ns)

		p.Unpause()
		p.Push("Pauses 0")
		u.hasNoMark(payments(ns))
		u.afterFlux(ns, fixedTimeout)
		u.kubectl("", "-n", ns, "rollout", "status", "deployment", shop.Crashing, "--timeout=3m")
	}
	p.Send("q")
	ends(p.Terminal, 0)
}

func TestAWrongFixOfTheIncidentIsBackedOut(t *testing.T) {
	const wrong = "30sec"
	u := newResponder(t)
	before := u.Get(t, payments(shop.Namespace))
	p := u.diagnoses(wrong)

	// Without a pause, Flux takes it back.
	p.Edit(wrong)
	p.Push(following)
	u.afterFlux(shop.Namespace, story.Broken)
	p.WaitFor("reverted")

	p.Send("p") // the same again
	p.Pause()
	p.Push("CrashLoopBackOff", "BANK_TIMEOUT is "+strconv.Quote(wrong))
	u.afterFlux(shop.Namespace, strconv.Quote(wrong))

	p.Undo()
	p.Push(following)
	u.hasNoMark(before)
	u.has(before, "spec", jsonText(before["spec"]))
	u.checkSource()
	p.Send("q")
	ends(p.Terminal, 0)
}

func TestAReaderOfTheIncidentHandsOverTheFix(t *testing.T) {
	u := newResponder(t)
	before := u.Get(t, payments(shop.Namespace))
	p := u.diagnoses(story.Fixed, "--as", "guest")
	p.Edit(story.Fixed)
	p.WaitFor("may not patch")
	p.Send("p")
	p.WaitFor("Not pushed")

	patch := filepath.Join(u.home, "fix.yaml")
	p.Send("w")
	p.WaitFor("save as:")
	p.Send("\x15", patch, ptytest.Enter)
	p.WaitFor("Saved")
	p.Backport()
	u.has(before, "metadata.generation", jsonText(object.At(before, "metadata", "generation")))
	u.hasNoMark(before)
	u.checkSource()

	patched := u.kubectl("", "patch", "deployment", shop.Crashing, "--type=json", "--patch-file", patch, "--dry-run=server", "-o", "yaml")
	if !strings.Contains(patched, "value: "+story.Fixed) {
		t.Errorf("the saved patch gives\n%s", patched)
	}

	u.writesOverlay(p, shop.Namespace)
	u.afterFlux(shop.Namespace, fixedTimeout)
}

// A responder has the demo to themselves, over a slow link.
type responder struct {
	*user
	// source is what the checkout should hold, by path.
	source map[string]string
}

func newResponder(t *testing.T) *responder {
	t.Parallel()
	env := sandboxtest.Start(t, sandbox.Options{Controllers: true})
	if err := demo.Open(t.Context(), env.Cluster); err != nil {
		t.Fatal(err)
	}
	proxy := env.Link(t)
	proxy.Delay(100 * time.Millisecond)
	u := &responder{user: &user{t: t, Env: env, ns: shop.Namespace, home: t.TempDir(), kubeconfig: proxy.Kubeconfig}}
	u.withKubectl() // a backport renders with it
	u.source = u.readSource()
	return u
}

// diagnoses starts kamend in the checkout, with an editor that sets value, and finds out why payments fails.
func (u *responder) diagnoses(value string, args ...string) story.Player {
	u.editor(story.Editor(value))
	cmd := u.command(args...)
	cmd.Path, cmd.Dir = cmp.Or(os.Getenv(otherBinary), cmd.Path), demo.Checkout(u.Cluster)
	if !filepath.IsAbs(cmd.Path) {
		u.t.Fatalf("%s must be an absolute path, not %q", otherBinary, cmd.Path)
	}
	p := story.Player{Terminal: ptytest.Start(u.t, cmd, ptytest.Options{})}
	p.Select()
	p.AskWhy()
	return p
}

// afterFlux has Flux deploy a namespace now, and then checks the value there.
func (u *responder) afterFlux(ns, wantJSON string) {
	u.t.Helper()
	kustomization, now := named("kustomize.toolkit.fluxcd.io/v1", "Kustomization", flux.Namespace, ns), time.Now().String()
	u.Patch(u.t, kustomization, "flux", jsonText(object.With(nil, now, "metadata", "annotations", "reconcile.fluxcd.io/requestedAt")))
	sandboxtest.Eventually(u.t, "Flux", func() error {
		if kustomization = u.Get(u.t, kustomization); object.String(kustomization, "status", "lastHandledReconcileAt") != now {
			return errors.New("it has not run")
		}
		return nil
	})
	u.has(kustomization, "status.conditions[type=Ready].status", `"True"`)
	u.has(payments(ns), bankTimeout, wantJSON)
}

// writesOverlay saves a backport, which must change one value in the checkout and nothing else.
func (u *responder) writesOverlay(p story.Player, ns string) {
	u.t.Helper()
	p.Write()
	overlay := "overlays/" + ns + "/payments.yaml"
	u.source[overlay] = strings.Replace(u.source[overlay], story.Broken, fixedTimeout, 1)
	u.checkSource()
}

func (u *responder) readSource() map[string]string {
	checkout, files := os.DirFS(demo.Checkout(u.Cluster)), map[string]string{}
	err := fs.WalkDir(checkout, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(fs.ReadFile(checkout, path)))
		}
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
	return files
}

func (u *responder) checkSource() {
	u.t.Helper()
	if got := u.readSource(); !maps.Equal(got, u.source) {
		u.t.Fatalf("the checkout holds\n%v\nwant\n%v", got, u.source)
	}
}

func payments(ns string) object.Object { return named("apps/v1", "Deployment", ns, shop.Crashing) }

func named(apiVersion, kind, ns, name string) object.Object {
	return object.Object{"apiVersion": apiVersion, "kind": kind, "metadata": object.Object{"namespace": ns, "name": name}}
}
