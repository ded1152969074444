//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

const (
	offersPause = "P adds a pause"
	hasPause    = "P reviews this without a pause."
)

func TestAKeyAddsThePauseAndTheFollowScreenUndoesIt(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	u.sed("s/web:1.0/web:hot/")
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor("self-heals", offersPause)
	term.Send("P")
	term.WaitFor("Review 3 objects", hasPause, "None of its objects", "+ image: registry.example.com/web:hot", "+ enabled: false")
	term.Send(" ")
	term.WaitFor("The pause goes with its change. P takes it out.")
	term.Send("P")
	term.WaitFor("Review deployment/web", offersPause)
	term.Send("P")
	term.WaitFor("Review 3 objects", reviewIsOK)
	term.Send("p")
	term.WaitFor(following, "Paused Argo CD")
	if strings.Contains(term.Screen(), "applicationset/") {
		term.Fatalf("a managing object is followed")
	}
	u.has(u.setUp.Manager(), argoEnabled, "false")
	term.Send("u")
	term.WaitFor("Review 3 objects", reviewIsOK)
	term.Send("p")
	term.WaitGone("Review 3 objects")
	term.WaitFor(following)
	u.leftNoTrace()
}

func TestAPauseIsNamedOnExitAndABareUndoLiftsIt(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "helm-drift-enabled")
	term := u.onScreen("set", "deploy/web", hotImage, "--pause")
	term.WaitFor(hasPause, reviewIsOK)
	term.Send("p")
	leavesRollout(term, "Paused Flux HelmRelease "+u.ns, "To lift the pause: kamend unpause deployment/web -n "+u.ns)
	term = u.onScreen("undo")
	term.WaitFor("Review 2 objects", reviewIsOK)
	term.Send("p")
	leavesRollout(term)
	u.has(u.setUp.Target(), webImage, `"registry.example.com/web:1.0"`)
	u.leftNoTrace()
}

func TestAPushIsPausedFromTheHistory(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.run("set", "deploy/web", hotImage, "--yes").exits(0)
	term := u.onScreen("list", "deploy")
	term.WaitFor("web")
	term.Send("H")
	term.WaitFor("pushed")
	term.Send("P")
	term.WaitFor("This pauses Argo CD application", reviewIsOK)
	term.Send("p")
	term.WaitFor("Paused ")
	u.holds("web")
}

func TestTheBrowserShowsAColleaguesPauseAndLiftsIt(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.hotfix(hotImage).exits(0)
	other := u.colleague(mayOn("apps", "deployments", "get", "list", "watch"), mayOn("argoproj.io", "applications", "get", "list", "patch"))
	term := other.onScreen("list", "deploy")
	term.WaitFor("A pause holds a hotfix in deployment/web. Z lists pauses.")
	term.Send("Z")
	term.WaitFor("Pauses", "Argo CD application")
	term.Send("u")
	term.WaitFor("Unless its source has the fix by now", reviewIsOK)
	term.Send("p")
	term.WaitFor("is held by a pause")
	u.leftNoTrace()
	term.Send(ptytest.Esc)
	term.WaitFor("READY")
	term.WaitGone("A pause holds")
}

func TestARevertedPushIsMadeAgainWithAPause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "flux-plain")
	u.sed("s/web:1.0/web:hot/")
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor(following)
	u.kubectl("", "set", "image", "deploy/web", "web=registry.example.com/web:1.0", "--field-manager", "kustomize-controller")
	term.WaitFor("reverted", "p reviews pushing it again")
	term.Send("p")
	term.WaitFor(reviewIsOK, offersPause)
	term.Send("P")
	term.WaitFor(reviewIsOK, hasPause)
	term.Send("p")
	term.WaitFor(following, "Paused Flux")
	u.has(u.setUp.Target(), webImage, `"registry.example.com/web:hot"`)
	u.holds("web")
}

func TestAReaderIsLedToTheSource(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "flux-plain").colleague(mayOn("*", "*", "get", "list"))
	u.file("web.yaml", strings.Replace(webDeployment, "shop/web:1.4", "registry.example.com/web:1.0", 1))
	u.sed("s/web:1.0/web:hot/")
	term := u.onScreen("edit", "deploy/web")
	term.WaitFor("cannot write", "w saves the change", "b writes it into the source")
	if strings.Contains(term.Screen(), offersPause) {
		term.Fatalf("a pause is offered to one who may not write")
	}
	term.Send("b")
	term.WaitFor("checkout folder:")
	term.Send(ptytest.Enter)
	term.WaitFor("web:hot", "w write")
	term.Send("w")
	term.WaitFor("Wrote web.yaml")
	if got := u.read("web.yaml"); !strings.Contains(got, "web:hot") {
		t.Errorf("got\n%s", got)
	}
}
