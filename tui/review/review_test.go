package review_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/tui/tuitest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const (
	isOK      = "✓ ok ·"
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: calm, size: small}}"
)

// rig is a namespace on the real server, and the options that a review there starts with.
type rig struct {
	t *testing.T
	*sandboxtest.Env
	ns      string
	options tui.Options
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, Env: sandboxtest.Shared(t)}
	r.ns = r.Namespace(t)
	r.options.Client = tuitest.Connect(t, sandboxtest.CacheDir(t), r.Kubeconfig, r.ns)
	return r
}

// edit opens objects in an editor that turns "calm" into "loud".
func (r *rig) edit(objects ...object.Object) *tuitest.Program {
	var targets []cluster.Target
	for _, o := range objects {
		ref := object.RefOf(o)
		kind, err := r.options.Client.TypeOf(r.t.Context(), ref.GVK())
		if err != nil {
			r.t.Fatal(err)
		}
		targets = append(targets, cluster.Target{Type: kind, Namespace: ref.Namespace, Name: ref.Name})
	}
	p := tuitest.Start(r.t, r.options, tui.Edit(targets, tidy.Clean))
	p.Editor = func(buffer string) string { return strings.ReplaceAll(buffer, "calm", "loud") }
	return p
}

func (r *rig) wantMode(o object.Object, want string) {
	r.t.Helper()
	if got := object.String(r.Get(r.t, o), "data", "mode"); got != want {
		r.t.Fatalf("the mode is %q, want %q", got, want)
	}
}

// hold has a webhook keep dry runs, or else real writes, waiting until release.
func (r *rig) hold(dryRuns bool, warnings ...string) (reached <-chan struct{}, release func()) {
	var active atomic.Bool
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive, release := sync.OnceFunc(func() { close(arrived) }), sync.OnceFunc(func() { close(released) })
	r.Webhook(r.t, r.ns, sandboxtest.Webhook{Handle: func(request admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		if active.Load() && *request.DryRun == dryRuns {
			arrive()
			<-released
		}
		return admissionv1.AdmissionResponse{Allowed: true, Warnings: warnings}
	}})
	r.t.Cleanup(release)
	active.Store(true)
	return arrived, release
}

// ends checks the status of each result, and what is printed on the way out.
func ends(t *testing.T, p *tuitest.Program, status report.Status, texts ...string) {
	t.Helper()
	outcome := p.Exit()
	if outcome.Err != nil || len(outcome.Results) == 0 {
		t.Fatalf("the outcome is %+v", outcome)
	}
	for _, r := range outcome.Results {
		if r.Status != status {
			t.Errorf("%s, want %s", r.Summary(), status)
		}
	}
	for _, want := range texts {
		if printed := strings.Join(outcome.Lines, "\n"); !strings.Contains(printed, want) {
			t.Errorf("want %q in\n%s", want, printed)
		}
	}
}

// golden leaves out the header and renames the namespace, which differs from run to run.
func (r *rig) golden(name string, p *tuitest.Program) {
	r.t.Helper()
	_, view, _ := strings.Cut(p.Screen(), "\n")
	screentest.Golden(r.t, name, strings.ReplaceAll(view, r.ns, "shop"))
}

func TestOnlyADrawnReviewIsPushed(t *testing.T) {
	r := newRig(t)
	app := r.Create(t, r.ns, configMap)
	p := r.edit(app)
	if p.Screen() != "" {
		t.Fatalf("a screen comes before the editor:\n%s", p.Screen())
	}
	p.Type("p\rp")
	p.WaitUndrawn(isOK)
	p.Type("p")
	p.WaitFor("the key came before the review was on the screen")
	r.wantMode(app, "calm")
	p.Type("p")
	ends(t, p, report.Pushed, "configmap/app: pushed by patch", "To undo: kamend undo configmap/app")
	if printed := strings.Join(p.Exit().Lines, "\n"); strings.Contains(printed, "backport") {
		t.Errorf("a backport is offered for an object with no source:\n%s", printed)
	}
	r.wantMode(app, "loud")
}

func TestAReloadMustBeDrawnToo(t *testing.T) {
	r := newRig(t)
	app := r.Create(t, r.ns, configMap)
	p := r.edit(app)
	p.WaitFor(isOK)
	r.Patch(t, app, "colleague", `{"data":{"size":"large"}}`)
	p.Type("\x12")
	p.WaitUndrawn(isOK, "size: large")
	p.Type("pq")
	ends(t, p, report.Previewed, "Nothing was pushed", "Your edit is kept")
	r.wantMode(app, "calm")
}

func TestAPushThatWaitsForItsDryRun(t *testing.T) {
	begin := func(t *testing.T, warnings ...string) (*rig, object.Object, *tuitest.Program, func()) {
		r := newRig(t)
		r.options.Protected = func(string) bool { return true }
		app := r.Create(t, r.ns, configMap)
		_, release := r.hold(true, warnings...)
		p := r.edit(app)
		p.WaitFor("+   mode: loud", "checking ·")
		p.Type("p")
		p.WaitFor("waits for the dry run")
		return r, app, p, release
	}
	t.Run("takes the confirmation that was typed ahead", func(t *testing.T) {
		r, app, p, release := begin(t)
		p.Type("app\r")
		release()
		ends(t, p, report.Pushed)
		r.wantMode(app, "loud")
	})
	t.Run("stops at a new warning, and drops the keys", func(t *testing.T) {
		r, app, p, release := begin(t, "mind the freeze")
		p.Type("papp\r")
		release()
		p.WaitFor("more to show", "ind the freeze")
		p.Lacks("to go on")
		p.Type("q")
		ends(t, p, report.Previewed)
		r.wantMode(app, "calm")
	})
	for name, keys := range map[string]string{"is called off by esc": "\x1b", "is called off by a go-to": ":pods\x1b"} {
		t.Run(name, func(t *testing.T) {
			r, app, p, release := begin(t)
			p.Type(keys)
			release()
			p.WaitFor(isOK)
			p.Lacks("to go on")
			p.Type("q")
			ends(t, p, report.Previewed)
			r.wantMode(app, "calm")
		})
	}
}

func TestAConflictOffersItsWayOut(t *testing.T) {
	r := newRig(t)
	app := r.Apply(t, r.ns, "helm", configMap)
	r.options.Push.Strategy = strategy.ServerSide
	p := r.edit(app)
	p.WaitFor("✗ conflict", "f takes the fields")
	if footer := p.Footer(); strings.Contains(footer, "p push") || !strings.Contains(footer, "f force") {
		t.Errorf("the footer of a conflict is %q", footer)
	}
	p.Type("p")
	p.WaitFor("Not pushed, because of the error")
	p.Type("spatch\r")
	p.WaitFor(isOK + " patch")
	if footer := p.Footer(); !strings.Contains(footer, "p push") || strings.Contains(footer, "f force") {
		t.Errorf("the footer without a conflict is %q", footer)
	}
	p.Type("sserver\rf")
	p.WaitFor(isOK + " server-side · force")
	p.Type("p")
	ends(t, p, report.Pushed, "pushed by server-side")
	r.wantMode(app, "loud")
}

func TestDisabledKeysSayWhy(t *testing.T) {
	r := newRig(t)
	p := r.edit(r.Create(t, r.ns, configMap))
	p.WaitFor(isOK)
	r.golden("review-screen", p)
	for key, want := range map[string]string{
		"d": "aggregated API", "x": "Only a Secret", "\r": "There are no findings.", "O": "No other object controls configmap/app.", "R": "needs no repair",
	} {
		p.Type(key)
		p.WaitFor(want, isOK)
	}
}

func TestEveryConfirmationIsAskedAndNoneTwice(t *testing.T) {
	r := newRig(t)
	r.options.Protected, r.options.Push.Strategy = func(string) bool { return true }, strategy.Recreate
	app, db := r.Create(t, r.ns, configMap), r.Create(t, r.ns, strings.Replace(configMap, "app", "db", 1))
	p := r.edit(app, db)
	p.WaitFor(isOK)
	p.Type("p")
	p.WaitFor("is protected. This pushes 2 objects. This deletes", "Type app to go on")
	p.Type("app\r")
	p.WaitFor("This deletes configmap/db", "Type db to go on")
	p.Lacks("is protected")
	p.Type("\x1bp")
	p.WaitFor("Type app to go on")
	p.Type("app\rapp\r")
	p.WaitFor("The name is db; nothing was pushed")
	r.wantMode(app, "calm")
	p.Type("\x15db\r")
	ends(t, p, report.Pushed, "configmap/app: recreated", "configmap/db: recreated")
}

func TestAnOverlapIsAskedOnceThroughAnotherEdit(t *testing.T) {
	r := newRig(t)
	app := r.Create(t, r.ns, configMap)
	p := r.edit(app)
	p.WaitFor(isOK)
	r.Patch(t, app, "colleague", `{"data":{"mode":"quiet"}}`)
	p.Type("p")
	p.WaitFor("Overlap 1 of 1", "+ mode: quiet")
	p.Type("\x1b")
	p.WaitFor("p shows the overlap")
	p.Type("p")
	p.WaitFor("Overlap 1 of 1")
	p.Type("m")
	p.WaitFor(isOK, "-   mode: quiet")
	p.Editor = func(buffer string) string { return strings.ReplaceAll(buffer, "small", "tiny") }
	p.Type("e")
	p.WaitFor(isOK, "+   size: tiny")
	p.Type("p")
	ends(t, p, report.Pushed)
	r.wantMode(app, "loud")
}

// pushing returns a review whose push the server has been sent, and holds until release.
func pushing(t *testing.T) (r *rig, app object.Object, p *tuitest.Program, release func()) {
	r = newRig(t)
	app = r.Create(t, r.ns, configMap)
	reached, release := r.hold(false)
	p = r.edit(app)
	p.WaitFor(isOK)
	p.Type("p")
	p.WaitOn(reached)
	return r, app, p, release
}

func TestAPushUnderWayIsNotLeft(t *testing.T) {
	r, app, p, release := pushing(t)
	for _, keys := range []string{"q", "\x1b", "e", ":pods\r", ":q\r"} {
		p.Type("j" + keys)
		p.WaitFor("A push is under way", "pushing ·")
	}
	// The review closes under the prompt, which goes on taking the letters.
	p.Type(":se")
	release()
	p.WaitFor("Go to", "configmap/app: pushed")
	p.Type("crets\r")
	p.WaitFor("No Secrets in " + r.ns)
	p.Type("q")
	ends(t, p, report.Pushed)
	r.wantMode(app, "loud")
}

func TestASignalLetsAPushFinish(t *testing.T) {
	r, app, p, release := pushing(t)
	p.Signal()
	release()
	ends(t, p, report.Pushed, "configmap/app: pushed")
	r.wantMode(app, "loud")
}

func TestASignalKeepsAReviewAsADraft(t *testing.T) {
	r := newRig(t)
	p := r.edit(r.Create(t, r.ns, configMap))
	p.WaitFor(isOK)
	p.Signal()
	if o := p.Exit(); !errors.Is(o.Err, context.Canceled) || !strings.Contains(strings.Join(o.Lines, " "), "Your edit is kept") {
		t.Errorf("the outcome is %+v", o)
	}
}

func TestAnAggregatedAPIGetsADryRunOnlyOnRequest(t *testing.T) {
	r := newRig(t)
	api := r.AggregatedAPI(t)
	gadget := r.Create(t, r.ns, "{apiVersion: "+api.APIVersion+", kind: Gadget, metadata: {name: g}, spec: {mode: calm}}")
	before := len(api.Writes())
	p := r.edit(gadget)
	p.WaitFor("▲ unchecked ·", "d sends a dry run", "d dry run")
	p.Type("s")
	p.WaitFor("patch        ▲ unchecked", "replace      ▲ unchecked")
	if writes := api.Writes()[before:]; len(writes) > 0 {
		t.Fatalf("the review sent %v", writes)
	}
	// This server stores a dry run, and the user must hear of it.
	p.Type("\x1bd")
	p.WaitFor("This server stored the dry run")
	p.Type("q")
	ends(t, p, report.Failed, "gadget", "stored the dry run")
}

func TestABufferThatIsSavedAgainIsReviewedAgain(t *testing.T) {
	r := newRig(t)
	o := r.Create(t, r.ns, configMap)
	p := r.edit(o)
	p.WaitFor(isOK, "mode: loud")
	p.Editor = func(buffer string) string { return strings.ReplaceAll(buffer, "loud", "quiet") }
	p.SaveAgain()
	p.Type("p")
	p.WaitFor(isOK, "mode: quiet", "the buffer was saved again")
	r.wantMode(o, "calm")
	p.Type("p")
	ends(t, p, report.Pushed)
	r.wantMode(o, "quiet")
}

func TestThePatchIsSavedOrCopied(t *testing.T) {
	r := newRig(t)
	t.Chdir(t.TempDir())
	p := r.edit(r.Create(t, r.ns, configMap))
	p.WaitFor(isOK)
	p.Type("w")
	r.golden("review-prompt", p)
	p.Type("\rw\r")
	p.WaitFor("is not overwritten", "save as: configmap-app.patch.yaml")
	p.Type("\x15other\ry")
	saved, err := os.ReadFile("other")
	if err != nil || string(saved) != p.Clipboard || !strings.Contains(p.Clipboard, "value: loud") {
		t.Errorf("saved %q (%v), and copied %q", saved, err, p.Clipboard)
	}
}

func TestManyObjectsOpenOnASummary(t *testing.T) {
	r := newRig(t)
	other := r.Namespace(t)
	var objects []object.Object
	for _, ns := range []string{r.ns, other} {
		for _, name := range []string{"api", "web"} {
			objects = append(objects, r.Create(t, ns, strings.Replace(configMap, "app", name, 1)))
		}
	}
	p := r.edit(objects...)
	p.WaitFor(isOK, "ns (several)", "4 objects in 2 namespaces", "4 configmaps", "in "+r.ns+": api, web", "in "+other+": api, web", "Each object in full")
	summary, _, _ := strings.Cut(p.Screen(), "Each object in full")
	if strings.Count(summary, "+ mode: loud") != 1 {
		t.Errorf("want the change once in\n%s", summary)
	}
	p.Type("p")
	ends(t, p, report.Pushed, "4 configmaps: pushed by patch as kamend", "in "+other+": api, web", "undo --batch configmap/api", "-n "+r.ns)
	r.wantMode(objects[3], "loud")
}
