//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

func TestBackportAsksBeforeItWrites(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.kubectl("", "apply", "-f", u.file("web.yaml", webDeployment))
	u.run("set", "deploy/web", "spec.replicas=5", "--yes").exits(0)
	for _, answer := range []struct {
		keys, replicas string
		code           int
	}{{"", "3", 1}, {"y", "5", 0}} {
		term := u.onScreen("backport", "deploy/web", "--to", ".")
		term.WaitFor("+  replicas: 5", "Write web.yaml? [y/N]")
		term.Send(answer.keys + ptytest.Enter)
		ends(term, answer.code)
		if got := u.read("web.yaml"); !strings.Contains(got, "replicas: "+answer.replicas) {
			t.Errorf("after %q, the file is\n%s", answer.keys, got)
		}
	}
}

func TestTheHistoryBackportsAPushAndLeadsToItsPause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.file("checkout/web.yaml", strings.Replace(webDeployment, "shop/web:1.4", "registry.example.com/web:1.0", 1))
	u.file("empty/README", "")
	u.hotfix(hotImage).exits(0)
	term := u.onScreen("deploy")
	term.WaitFor("web")
	term.Send("H")
	term.WaitFor("b backport")
	term.Send("b")
	term.WaitFor("Backport deployment/web", "Repository", "checkout folder:")
	term.Send("nowhere" + ptytest.Enter)
	term.WaitFor("here is no nowhere")
	term.Send("\x15empty" + ptytest.Enter)
	term.WaitFor("Nothing in empty deploys deployment/web", "Repository")
	term.Send("f\x15~/ch\t" + ptytest.Enter)
	term.WaitFor("image: shop/web:hot", "nothing else changes", "w write")
	if strings.Contains(u.read("checkout/web.yaml"), "hot") {
		t.Fatal("the file was written unasked")
	}
	term.Send("w")
	term.WaitFor("Wrote", "lift the pause", "Z pauses")
	if got := u.read("checkout/web.yaml"); got != strings.Replace(webDeployment, "1.4", "hot", 1) {
		t.Errorf("got\n%s", got)
	}
	term.Send("Z")
	term.WaitFor("u unpause")
	term.Send("u")
	term.WaitFor(reviewIsOK)
	term.Send("p")
	term.WaitFor("Unpaused Argo CD", "No hotfix")
	term.Send(ptytest.Esc)
	term.WaitFor("Commit the change")
	term.WaitGone("lift the pause")
	term.Send("q")
	ends(term, 0, "Wrote", "Commit the change", "Unpaused Argo CD")
}
