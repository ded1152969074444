package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestALinkThatFailsDuringThePush(t *testing.T) {
	for name, c := range map[string]struct {
		fault         func(*link.Proxy)
		result, image string
		code, writes  int
	}{
		"cut before":        {func(p *link.Proxy) { p.CutBefore(link.Writes, link.Briefly) }, "refused", "1.4", 1, 1},
		"cut after":         {func(p *link.Proxy) { p.CutAfter(link.Writes, link.Briefly) }, "pushed", "1.5", 0, 1},
		"cut for good":      {func(p *link.Proxy) { p.CutAfter(link.Writes, link.UntilHealed) }, "unknown", "1.5", 3, 1},
		"a gateway timeout": {func(p *link.Proxy) { p.Fail(link.Writes, 1, 504) }, "unknown", "1.4", 3, 1},
		"429s":              {func(p *link.Proxy) { p.Throttle(link.Writes, 2) }, "pushed", "1.5", 0, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			web, proxy := u.Create(t, u.ns, webDeployment), u.viaLink()
			c.fault(proxy)
			u.sed("s/web:1.4/web:1.5/")
			u.run(with(yesJSON, "edit", "deploy/web")...).exits(c.code).report(c.result)
			u.has(web, webImage, `"shop/web:`+c.image+`"`)
			if sent := proxy.Requests(link.Writes); len(sent) != c.writes {
				t.Errorf("sent %v", sent)
			}
			if proxy.Heal(); c.code != 0 {
				u.run("resume", "deploy/web", "--yes").exits(0)
			}
			u.has(web, webImage, `"shop/web:1.5"`)
			u.run("drafts").exits(0, "no drafts")
		})
	}
}

func TestADraftSurvives(t *testing.T) {
	const save = `sed s/web:1.4/web:1.5/ "$1" > "$HOME/b" && cp "$HOME/b" "$1"; `
	for name, script := range map[string]string{
		"a hang-up":        save + "kill -HUP $(cat $HOME/pid)",
		"kill -9":          save + "kill -9 $(cat $HOME/pid)",
		"a crashed editor": save + "kill -SEGV $$",
		"a failing editor": save + "exit 1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			web := u.Create(t, u.ns, webDeployment)
			u.editor(`until [ -s "$HOME/pid" ]; do sleep 0.05; done; ` + script + "; sleep 1")
			cmd := u.command("edit", "deploy/web", "--yes")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			u.file("pid", fmt.Sprint(cmd.Process.Pid))
			if cmd.Wait() == nil {
				t.Fatal("kamend reported success")
			}
			u.untouched(web)
			u.run("drafts").exits(0, "deployment/web")
			u.run("resume", "deploy/web", "--yes").exits(0)
			u.has(web, webImage, `"shop/web:1.5"`)
		})
	}
}

func TestASwapFileOutlivesAHangUp(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.editor(`echo unsaved > "$1.swp"; exit 1`)
	u.run("edit", "deploy/web", "--yes").exits(1, "Your edit is kept")
	u.editor("exit 1")
	u.run("edit", "deploy/web", "--yes").exits(1).lacks("Your edit is kept")
	if swaps := must(filepath.Glob(filepath.Join(u.home, ".local/state/kamend/drafts/*/*.swp"))); len(swaps) != 1 {
		t.Errorf("swap files: %v", swaps)
	}
}

func TestTwoKamendsKeepApart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.editor(`sed s/web:1.4/web:1.5/ "$1" > "$HOME/b" && cp "$HOME/b" "$1"; touch "$HOME/open"; until [ -e "$HOME/done" ]; do sleep 0.05; done`)
	first := u.command("edit", "deploy/web", "--yes")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = first.Process.Kill() })
	sandboxtest.Eventually(t, "the editor opens", func() error { _, err := os.Stat(filepath.Join(u.home, "open")); return err })
	id := strings.Split(u.run("drafts", "-o", "json").exits(0).stdout, `"`)[3]
	u.run("resume", id, "--yes").exits(2, "in use")
	u.run("drafts", "--discard", id).exits(2, "in use")
	u.sed("s/replicas: 3/replicas: 4/")
	u.run("edit", "deploy/web", "--yes").exits(0)
	u.file("done", "")
	if err := first.Wait(); err != nil {
		t.Fatal(err)
	}
	u.has(web, webImage, `"shop/web:1.5"`)
	u.has(web, "spec.replicas", "4")
}

func TestAnotherClusterAndARestart(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.Start(t, sandbox.Options{}))
	web, proxy := u.Create(t, u.ns, webDeployment), u.viaLink()
	u.sed("s/web:1.4/web:1.5/")
	proxy.Before(func(r link.Request) bool { return r.URL.Query().Has("dryRun") }, proxy.Cut)
	id := u.run(with(yesJSON, "edit", "deploy/web")...).exits(2, "Your edit is kept").report("refused").Draft
	u.Restart(t)
	proxy.Heal()

	u.kubeconfig = sandboxtest.Shared(t).Kubeconfig
	u.run("resume", id, "--yes").exits(1, "another cluster")
	u.kubeconfig = proxy.Kubeconfig
	u.run("resume", id, "--yes").exits(0)
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestAHomeThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	blocked := u.file("blocked", "")
	u.vars = append(u.vars, "XDG_STATE_HOME="+blocked, "XDG_CACHE_HOME="+blocked, "TMPDIR="+t.TempDir())
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--dry-run").exits(0, "Your edit is kept")
	u.run("resume", "deploy/web", "--yes").exits(0, "not in the history")
	u.has(web, webImage, `"shop/web:1.5"`)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
	bomb := head + "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for want, manifest := range map[string]string{
		"alias":  bomb,
		"nest":   head + "data: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"MiB":    head + "# " + strings.Repeat("x", 33<<20),
		"server": head + "data: {a: " + strings.Repeat("x", 4<<20) + "}",
	} {
		u.apply(manifest).exits(2, want)
	}
}
