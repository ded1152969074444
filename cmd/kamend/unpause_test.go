package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
)

func TestAColleagueSeesAPauseAndLiftsIt(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	u.hotfix(hotImage).exits(0)
	reads := mayOn("apps", "deployments", "get", "list")
	u.colleague(reads).run("pauses").exits(0, "you may not list", "applicationsets")

	other := u.colleague(reads, mayOn("argoproj.io", "*", "get", "list", "patch"))
	other.run("pauses").exits(0, "deployment/web", "Argo CD application")
	other.run("pauses", "-n", u.setUp.Home).exits(0, "No hotfix in namespace")
	if got := other.heldHotfixes("-A", "-n", u.setUp.Home); got != "web" {
		t.Fatalf("-A lists %q", got)
	}
	lifted := other.unpause("deploy/web").exits(0, "reverts the hotfix in deployment/web within seconds")
	if strings.Index(lifted.stdout, "Unless its source") > strings.Index(lifted.stdout, "ignoreApplicationDifferences:") {
		t.Errorf("the fate of the hotfix does not come first: %s", lifted)
	}
	u.has(u.setUp.Target(), webImage, `"shop/web:hot"`)
	u.leftNoTrace()
}

func TestAUserOfOneNamespaceSeesItsPauses(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "flux-plain")
	u.kubeconfig = u.User(t, u.ns, mayOn("apps", "deployments", "get", "list", "patch"))
	u.hotfix(hotImage).exits(0, "This pauses")
	u.run("pauses", "-A").exits(0, "deployment/web", "may not list across namespaces")
	u.unpause("deploy/web").exits(0, "may revert the hotfix")
	u.leftNoTrace()
}

func TestAPauseStaysWhileAnotherHotfixNeedsIt(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"argo-selfheal", "argo-appset"} {
		for _, order := range [][2]string{{"web", "api"}, {"api", "web"}} {
			t.Run(id+" "+order[0]+" first", func(t *testing.T) {
				t.Parallel()
				u := onCallUnder(t, id)
				u.sibling(strings.Replace(webDeployment, "  name: web\n", "  name: api\n", 1))
				u.hotfix(hotImage, hotReplicas).exits(0)
				second := []string{"set", "deploy/api", hotImage, hotReplicas}
				u.run(append(second, "--dry-run")...).exits(0, "once another hotfix's pause is lifted")
				u.run(append(second, "--pause", "--yes")...).exits(0)
				u.run("undo", "deploy/"+order[0], "--yes").exits(0, "the hotfix in deployment/"+order[1])
				u.has(u.setUp.Manager(), argoEnabled, "false")
				u.holds(order[1])
				u.unpause("deploy/" + order[1]).exits(0)
				u.leftNoTrace()
			})
		}
	}
}

func TestEachObjectOfABatchHasItsOwnPause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.sibling(strings.Replace(webDeployment, "  name: web\n", "  name: api\n", 1))
	proxy := u.viaLink()
	u.hotfix("deploy/api", hotImage).exits(0)
	if writes := proxy.Requests(link.Writes); len(writes) != 3 {
		t.Fatalf("want one write of the Application, and one of each Deployment: %v", writes)
	}
	u.holds("api web")
	u.unpause("deploy/web").exits(0, "within seconds", "the hotfix in deployment/api")
	u.has(u.setUp.Manager(), "spec.syncPolicy.syncOptions", `["RespectIgnoreDifferences=true"]`)
	u.has(u.setUp.Manager(), "spec.ignoreDifferences[0].name", `"api"`)
	u.run("undo", "--batch", "deploy/web", "--yes").exits(0)
	u.leftNoTrace()
}

func TestUndoLeavesAPauseThatWasMadeAfterItsOwnWasLifted(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	u.sibling(modeConfig)
	u.hotfix(hotImage).exits(0)
	u.unpause("deploy/web").exits(0)
	u.run("set", "cm/mode", "data.MODE=wild", "--pause", "--yes").exits(0)
	u.run("undo", "--batch", "deploy/web", "--yes").exits(0)
	u.has(u.setUp.Manager(), argoEnabled, "false")
	u.holds("mode")

	// The undo of a lifting makes all of the pause again, with its record.
	u.unpause("cm/mode").exits(0)
	u.run("undo", "application/"+u.ns, "-n", u.setUp.Home, "--yes").exits(0)
	u.has(u.setUp.Manager(), argoEnabled, "false")
	u.unpause("cm/mode").exits(0)
	u.leftNoTrace()
}

func TestASecondHotfixOfAnObjectKeepsTheFirstsPause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "flux-plain")
	u.hotfix(hotImage).exits(0)
	u.hotfix(hotReplicas).exits(0)
	u.holds("web web")
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.has(u.setUp.Target(), fluxSwitch, `"disabled"`)
	u.unpause("deploy/web").exits(0, "Flux Kustomization")
	u.leftNoTrace()
}

func TestWhatOthersPausedIsNeverLifted(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "helm-drift-enabled")
	u.hotfix(hotImage).exits(0)
	u.Patch(t, u.setUp.Manager(), "flux", `{"spec": {"suspend": false}}`)
	u.Patch(t, u.setUp.Manager(), "flux", `{"spec": {"suspend": true}}`)
	u.remember()
	u.unpause("deploy/web").exits(0, "Manager flux has set spec.suspend itself")
	u.has(u.setUp.Manager(), "spec.suspend", "true")
	u.holds("")

	// A rule that was there already stays, although the pause needed just that one.
	u = onCallUnder(t, "argo-selfheal")
	u.Patch(t, u.setUp.Manager(), "argocd-server", `{"spec": {"ignoreDifferences": [
  {"group": "apps", "kind": "Deployment", "name": "web", "namespace": "`+u.ns+`", "jsonPointers": ["/spec/replicas"]}]}}`)
	u.remember()
	u.hotfix(hotReplicas).exits(0, "This pauses")
	u.unpause("deploy/web").exits(0)
	u.leftNoTrace()
}

func TestThePauseOfADeletedObjectCanBeLifted(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.run("delete", "deploy/web", "--pause", "--yes").exits(0)
	u.unpause("deploy/web").exits(0, "creates it again")
	u.has(u.setUp.Manager(), argoEnabled, "")
}

func TestAKillBetweenPauseAndPushLeavesItListed(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	proxy, paused, killed := u.viaLink(), make(chan struct{}), make(chan struct{})
	proxy.After(link.Writes, func() {
		close(paused)
		<-killed
	})
	cmd := u.command("set", "deploy/web", hotImage, "--pause", "--yes")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-paused
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	close(killed)
	u.has(u.setUp.Target(), webImage, `"registry.example.com/web:1.0"`)
	other := u.colleague(mayOn("*", "*", "*"))
	other.holds("web")
	other.unpause("deploy/web").exits(0, "Nothing will revert").lacks("Unless its source")
	u.leftNoTrace()
}

func TestUnpauseWarnsOnlyOfAHotfixThatMayBeThere(t *testing.T) {
	t.Parallel()
	const original = webImage + "=registry.example.com/web:1.0"
	u := onCallUnder(t, "argo-selfheal")
	u.hotfix(hotImage).exits(0)
	u.run("set", "deploy/web", original, "--yes").exits(0)
	u.run("unpause", "deploy/web", "--dry-run").exits(0, "Nothing will revert "+webImage).lacks("Unless its source")

	// A sync that respects the pause applies the live value, so last-applied no longer tells what the source has.
	u.run("set", "deploy/web", hotImage, "--yes").exits(0)
	synced := strings.Replace(object.LastAppliedText(u.setUp.Target()), "registry.example.com/web:1.0", "shop/web:hot", 1)
	u.Patch(t, u.setUp.Target(), "argocd-controller", jsonText(object.Put(nil, object.LastAppliedPath, synced)))
	u.unpause("deploy/web").exits(0, "Unless its source")
}

func TestAPauseThatNoLongerHoldsIsMarked(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	u.hotfix(hotImage).exits(0)
	u.run("pauses").exits(0, "web.image").lacks("NOT HOLDING", "no longer holds")
	u.Patch(t, u.setUp.Manager(), "operator", `{"spec": {"syncPolicy": {"automated": {"enabled": true}}}}`)
	u.run("pauses").exits(0, "NOT HOLDING", "The pause for deployment/web no longer holds: "+argoEnabled)
	u.run("pauses", "-o", "json").exits(0, `"lapsed":"`+argoEnabled)
	u.hotfix(hotImage).exits(0, "Paused Argo CD")
	u.run("pauses").exits(0).lacks("NOT HOLDING")
}

func TestUndoDoesNotSayThatItLeavesThePauseThatItLifts(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "helm-parent")
	declaresNoSuspension(u)
	u.hotfix(hotImage).exits(0, "Paused Flux HelmRelease "+u.ns+".", "To keep that pause in place, this also pauses Flux Kustomization")
	u.run("undo", "deploy/web", "--dry-run").exits(0).lacks("rest of that batch")

	u = onCallUnder(t, "argo-selfheal")
	u.sibling(strings.Replace(webDeployment, "  name: web\n", "  name: api\n", 1))
	u.hotfix("deploy/api", hotImage).exits(0)
	u.run("undo", "deploy/web", "--dry-run").exits(0, "rest of that batch as it is: deployment/api.")
}

func TestADamagedRecordIsReportedAndChangesNothing(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "helm-suspended")
	own := "paused: \x1b[31mall\nfor: apps/v1 Deployment " + u.ns + "/web\n"
	records := object.Object{
		"kamend/pause-garbled": "{{{",
		"kamend/pause-field":   own + "set: spec.replicas 2\nwas: 0\n",
		"kamend/pause-reach":   own + fmt.Sprintf("in: helm.toolkit.fluxcd.io/v2 HelmRelease %s/%s\nset: spec.suspend true\n", u.setUp.Home, u.ns),
	}
	u.Patch(t, u.setUp.Target(), "someone", jsonText(object.Object{"metadata": object.Object{"annotations": records, "labels": object.Object{"kamend/paused": "true"}}}))
	u.remember()
	u.run("pauses").exits(0, "kamend/pause-garbled", "no such change to spec.replicas", "no such change to spec.suspend").lacks("\x1b")
	u.unpause("deploy/web").exits(exitRefused, "is no record of a pause")
	u.wroteNothing()
}

func TestACopyAndARollbackCarryNoPause(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "flux-plain")
	u.hotfix(hotImage).exits(0)
	web := u.Get(t, u.setUp.Target())
	u.sed("s/^  name: web$/  name: twin/")
	u.run("edit", "deploy/web", "--yes", "--copy").exits(0)
	u.hasNoMark(object.With(web, "twin", "metadata", "name"))

	// The Deployment controller copies a Deployment's annotations to its ReplicaSet.
	revision := func(n string, annotations object.Object, template any) {
		owner := object.Object{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": object.UID(web), "controller": true}
		u.CreateObject(t, u.ns, object.Object{
			"apiVersion": "apps/v1", "kind": "ReplicaSet", "spec": object.Object{"selector": object.At(web, "spec", "selector"), "template": template},
			"metadata": object.Object{
				"name": "web-" + n, "labels": object.Object{"app": "web"}, "ownerReferences": []any{owner},
				"annotations": object.With(annotations, n, "deployment.kubernetes.io/revision"),
			},
		})
	}
	revision("1", nil, object.At(u.setUp.Target(), "spec", "template"))
	revision("2", object.Map(web, "metadata", "annotations"), object.At(web, "spec", "template"))
	u.run("rollback", "deploy/web", "--to-revision", "1", "--yes").exits(0)
	u.holds("web")
	u.unpause("deploy/web").exits(0)
	u.run("rollback", "deploy/web", "--to-revision", "2", "--yes").exits(0)
	u.has(web, webImage, `"shop/web:hot"`)
	u.leftNoTrace()
}
