//go:build unix

package main

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/link"
)

const lostEtcd = "rpc error: code = Unavailable desc = error reading from server: EOF"

func TestAWriteThatIsStoredAndAnsweredWith500IsPushed(t *testing.T) {
	for _, strategy := range []string{"patch", "recreate"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			web, proxy := u.Create(t, u.ns, webDeployment), u.viaLink()
			proxy.FailAfter(link.Writes, http.StatusInternalServerError, lostEtcd)
			u.sed("s/web:1.4/web:1.5/")
			u.run(with(yesJSON, "edit", "deploy/web", "--strategy", strategy)...).exits(0).report("pushed")
			u.has(web, webImage, `"shop/web:1.5"`)
			u.run("undo", "deploy/web", "--yes").exits(0)
			u.has(web, webImage, `"shop/web:1.4"`)
		})
	}
}

func TestAWriteThatArrivesLateIsSettledByTheHistory(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, proxy := u.Create(t, u.ns, webDeployment), u.viaLink()
	deliver := proxy.DeliverLate(link.Writes)
	u.sed("s/web:1.4/web:1.5/")
	u.run(with(yesJSON, "edit", "deploy/web")...).exits(3, "still may").report("unknown")
	u.run("history").exits(0, "unknown")
	deliver()
	u.Patch(t, web, "colleague", `{"spec": {"replicas": 9}}`)
	u.run("history").exits(0, "pushed").lacks("unknown")
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.has(web, webImage, `"shop/web:1.4"`)
	u.has(web, "spec.replicas", "9")
}

func TestAWriteThatNeverArrivedLeavesTheHistoryOnceItIsMadeAgain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	u.viaLink().CutBefore(link.Writes, link.Briefly)
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--yes").exits(1)
	u.run("history").exits(0, "No pushes")
	u.run("resume", "deploy/web", "--yes").exits(0)
	if got := u.run("history", "-o", "json").exits(0); strings.Count(got.stdout, "\n") != 1 {
		t.Errorf("want one record, got %s", got)
	}
}

// signalAfterTheWrite runs kamend, and signals it between the server's commit and its answer.
func (u *user) signalAfterTheWrite(signal syscall.Signal, args ...string) (exitStatus int) {
	return u.signalVia(u.viaLink(), signal, args...)
}

func (u *user) signalVia(proxy *link.Proxy, signal syscall.Signal, args ...string) (exitStatus int) {
	cmd, started := u.command(args...), make(chan struct{})
	proxy.After(link.Writes, func() {
		<-started
		_ = cmd.Process.Signal(signal)
	})
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	close(started)
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func TestAPushCanBeUndoneAfterKill9(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.sed("s/web:1.4/web:1.5/")
	u.signalAfterTheWrite(syscall.SIGKILL, "edit", "deploy/web", "--yes")
	u.has(web, webImage, `"shop/web:1.5"`)
	u.run("undo", "deploy/web", "--yes").exits(0).lacks("not known")
	u.has(web, webImage, `"shop/web:1.4"`)

	u.signalAfterTheWrite(syscall.SIGKILL, "edit", "deploy/web", "--yes", "--strategy", "recreate")
	u.run("history").exits(0, "failed")
	u.run("undo", "deploy/web", "--yes").exits(0, "restored")
	u.has(web, webImage, `"shop/web:1.4"`)

	secret := u.Create(t, u.ns, "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hunter2}}")
	u.sed(`s/^  a: .*/&\n  b: hunter3/`)
	u.signalAfterTheWrite(syscall.SIGKILL, "edit", "secret/s", "--yes")
	u.run("undo", "secret/s", "--yes").exits(0).lacks("hunter")
	u.has(secret, "data", `{"a": "aHVudGVyMg=="}`)
}

func TestUndoPassesOverWritesThatNeverArrived(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	proxy := u.viaLink()
	u.apply(webDeployment).exits(0)
	batch := "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n---\n" + strings.Replace(webDeployment, "web:1.4", "web:1.5", 1)
	u.signalVia(proxy, syscall.SIGKILL, "apply", "-f", u.file("all.yaml", batch), "--yes")
	u.has(u.named("apps/v1", "Deployment", "web"), webImage, `"shop/web:1.4"`)
	u.run("undo", "--dry-run").exits(0, "-kind: ConfigMap", "has not arrived").lacks("unchanged", "Pushed with it")
	u.run("undo", "deploy/web", "--dry-run").exits(0, "-kind: Deployment")
}

func TestAPushThatCompletesAfterASignalSucceeds(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			file := u.file("all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n---\n"+webDeployment)
			if status := u.signalAfterTheWrite(signal, "apply", "-f", file, "--yes"); status != 0 {
				t.Errorf("exit status %d", status)
			}
			u.has(u.named("apps/v1", "Deployment", "web"), webImage, `"shop/web:1.4"`)
		})
	}
}
