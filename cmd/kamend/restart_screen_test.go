//go:build unix

package main

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const (
	offersRestart = "r also restarts deployment/web."
	hasRestart    = "r takes out the restart of deployment/web."
)

// awaitRestart waits for a restart later than the one that the workload had.
func (u *user) awaitRestart(workload object.Object, before string) {
	sandboxtest.Eventually(u.t, "the restart", func() error {
		if u.restartedAt(workload) == before {
			return errors.New("not yet")
		}
		return nil
	})
}

func TestAKeyAddsRestartsToTheReviewOfConfig(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.Create(t, u.ns, modeConfig)
	web := u.Create(t, u.ns, running("Deployment", "web", readsMode, ""))
	u.sed("s/wild/wilder/", "s/calm/wild/")
	proxy := u.viaLink()
	term := u.onScreen("edit", "cm/mode")
	term.WaitFor("deployment/web will not see this", offersRestart)
	term.Send("r")
	term.WaitFor(hasRestart, "restartedAt")
	term.Send("r")
	term.WaitFor(offersRestart)
	term.WaitGone("restartedAt")
	term.Send("r")
	term.WaitFor(hasRestart)
	term.Send("e")
	term.WaitFor("wilder", hasRestart, reviewIsOK)

	// The restart is still due if the push stops between the two.
	proxy.Fail(func(r link.Request) bool { return link.Writes(r) && strings.HasSuffix(r.URL.Path, "/deployments/web") }, 1, http.StatusForbidden)
	term.Send("p")
	term.WaitFor("checks the change again")
	u.has(config, "data.MODE", `"wilder"`)
	term.Send("p")
	term.WaitFor("Review deployment/web", reviewIsOK)
	term.Send("p")
	u.awaitRestart(web, "")
}

func TestRestartFromTheListAndTheObjectView(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, modeConfig)
	api := u.Create(t, u.ns, running("Deployment", "api", mountsMode, ""))
	web := u.Create(t, u.ns, running("Deployment", "web", readsMode, ""))
	term := u.onScreen("list", "deploy")
	term.WaitFor("api", "web")
	term.Send("j", ptytest.Enter)
	term.WaitFor("kind: Deployment")
	term.Send("r")
	term.WaitFor("Review deployment/web", "restartedAt", reviewIsOK)
	term.Send("p")
	u.awaitRestart(web, "")

	before := u.restartedAt(web)
	term = u.onScreen("list", "cm")
	term.WaitFor("mode")
	term.Send("r")
	term.WaitFor("Review 2 objects", reviewIsOK)
	term.Send("p")
	u.awaitRestart(api, "")
	u.awaitRestart(web, before)
}
