//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

func TestFindInTheBrowser(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, config := u.Create(t, u.ns, webOnOldDB), u.Create(t, u.ns, iniConfig)
	u.Create(t, u.ns, dbLogin)
	// Only an editor that is known to take +LINE is given one.
	u.vars = append(u.vars, "EDITOR="+u.file("vim", "#!/bin/sh\necho \"opened at <$(sed -n \"${1#+}p\" \"$2\" | sed 's/^ *//')>\"\nread -r _\n"))
	proxy := u.viaLink()
	release := make(chan struct{})
	proxy.Before(listOf("cronjobs"), func() { <-release })
	proxy.Fail(listOf("ingresses"), 1, http.StatusInternalServerError)
	term := u.onScreen("list", "deploy")
	term.WaitFor("web")
	term.Send("F", "db.old", ptytest.Enter)
	term.WaitFor("3 lines in 2 objects", "Searching")
	close(release)
	term.WaitFor("Not searched: ingresses")
	term.Send("j", ptytest.Enter)
	term.WaitFor("›    spare = db.old")
	term.Send(ptytest.Esc)
	term.WaitFor("3 lines in 2 objects")
	term.Send("e")
	term.WaitFor("opened at <spare = db.old>")
	term.Send(ptytest.Enter)
	term.WaitFor("Cancelled")

	term.Send("r", "db.new", ptytest.Enter)
	term.WaitFor("Review 2 objects", "Not searched: ingresses", reviewIsOK)
	term.Send(" ", "j ", ptytest.Enter)
	term.WaitFor("Review configmap/app", "left out: deployment/web", reviewIsOK)
	term.Send("p")
	term.WaitFor("Left out: deployment/web", "1 line in 1 object")
	u.has(config, `data["app.ini"]`, `"[db]\nhost = db.new\nport = 5432\n\nspare = db.new\n"`)
	u.has(web, modeValue, `"postgres://db.old/shop?a=<b>"`)

	term.Send("t", "secrets", ptytest.Enter)
	term.WaitFor("secret/login", "(hidden)")
	term.Send("x")
	term.WaitFor("sam:hunter2@db.old")

	// The clean view hides this default.
	term.Send(":find ClusterFirst", ptytest.Enter, ptytest.Enter)
	term.WaitFor("[defaults]", "›      dnsPolicy: ClusterFirst")
	term.Send(ptytest.Esc)
	term.WaitFor("Find ClusterFirst")
	term.Send("e")
	term.WaitFor("opened at <dnsPolicy: ClusterFirst>")
	term.Send(ptytest.Enter)
	term.WaitFor("Cancelled")
	u.run("drafts").exits(0, "no drafts")
}

func TestLeavingOutWhatIsRefusedKeepsItsEdit(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	open := u.Create(t, u.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: open}, data: {mode: calm}}`)
	shut := u.Create(t, u.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: shut}, immutable: true, data: {mode: calm}}`)
	u.sed("s/wild/wilder/", "s/calm/wild/")
	term := u.onScreen("edit", "cm/open", "cm/shut")
	term.WaitFor("space leaves objects out")
	term.Send(" ", "g j ", ptytest.Enter)
	term.WaitFor("Nothing would be left to push")
	term.Send("k ", ptytest.Enter)
	term.WaitFor("Review configmap/open", "left out: configmap/shut", reviewIsOK)
	term.Send("e")
	term.WaitFor("wilder", "left out: configmap/shut", reviewIsOK)
	term.Send("p")
	ends(term, 0, "Left out: configmap/shut", "Your edit is kept")
	u.has(open, "data.mode", `"wilder"`)
	u.has(shut, "data.mode", `"calm"`)

	u.editor("true")
	reports := u.run("resume", "cm/shut", "--dry-run", "-o", "json").exits(1, "wilder").reports()
	if len(reports) != 2 || reports[0].Result == "refused" && len(reports[0].Changes) > 0 || len(reports[1].Changes) != 1 {
		t.Errorf("want only the edit of shut in the draft, got %+v", reports)
	}
}

func TestLeavingOutChecksTheRestAgain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file := u.file("both.yaml", strings.Join([]string{modeConfig, running("Deployment", "web", readsMode, "")}, "\n---\n"))
	term := u.onScreen("apply", "-f", file)
	term.WaitFor("Review 2 objects", reviewIsOK)
	term.WaitGone("1 warning")
	term.Send(" ", " ", ptytest.Enter)
	term.WaitFor("Review deployment/web", reviewIsOK, "1 warning")
	term.Send(" ", "g ", ptytest.Enter)
	term.WaitFor("Review 2 objects", reviewIsOK)
	term.WaitGone("1 warning")
	term.Send("p")
	term.WaitFor("Pushed 2 objects")
}
