package main

import (
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/tidy"
)

func TestAHotfixIsPausedAfterItsPush(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"argo-selfheal", "flux-plain", "helm-drift-enabled"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			u := onCallUnder(t, id)
			u.hotfix(webImage+"=registry.example.com/web:1.0").exits(0, "nothing to pause")
			u.run("set", "deploy/web", hotImage, "--yes").exits(0, "add --pause")
			// The command names the field, so it needs no history.
			other := u.colleague(mayOn("*", "*", "*"))
			for _, want := range []string{"To lift the pause", "A pause already holds this"} {
				other.run("set", "deploy/web", hotImage, "--pause", "--yes").exits(0, want)
				u.holds("web")
			}
			u.run("set", "deploy/web", webImage+"=shop/web:hotter", "--dry-run").exits(0).lacks("within")
			u.unpause("deploy/web").exits(0, "Unless its source")

			// A file names none, so the last push does.
			u.file("web.yaml", jsonText(object.WithoutServerMetadata(object.WithoutLastApplied(tidy.Show(u.Get(t, u.setUp.Target()), tidy.Clean, nil)))))
			u.run("apply", "-f", "web.yaml", "--strategy", "patch", "--pause", "--yes").exits(0, "field: "+webImage, "To lift the pause")
			u.unpause("deploy/web").exits(0)
			u.leftNoTrace()
		})
	}
}

func TestAPauseCoversANamedFieldThatIsPushedAlready(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.run("set", "deploy/web", hotImage, "--yes").exits(0)
	u.hotfix(hotImage, hotReplicas).exits(0)
	u.has(u.setUp.Manager(), argoEnabled, "false")
}

func TestAHotfixThatIsRevertedBeforeItsPauseIsReported(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.run("set", "deploy/web", hotReplicas, "--yes").exits(0)
	u.viaLink().After(link.Writes, func() { u.Patch(t, u.setUp.Target(), "argocd-controller", `{"spec": {"replicas": 2}}`) })
	u.hotfix(hotReplicas).exits(exitPartial, "was changed before the pause could hold it", "To remove that").lacks("Paused ")
}

func TestAOneFieldPauseFollowsItsListItem(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	const mode = "spec.template.spec.containers[name=web].env[name=MODE].value"
	u.hotfix(hotImage).exits(0, "Paused Argo CD application "+u.ns+" for web.image.")
	u.hotfix(mode+"=wild").exits(0, "for MODE.value.")
	containers := object.List(u.Get(t, u.setUp.Target()), "spec", "template", "spec", "containers")
	containers = append([]any{object.Object{"name": "first", "image": "a"}}, containers...)
	u.Patch(t, u.setUp.Target(), "someone", jsonText(object.With(nil, containers, "spec", "template", "spec", "containers")))
	for _, again := range []string{webImage + "=shop/web:hotter", mode + "=wilder"} {
		u.run("set", "deploy/web", again, "--dry-run").exits(0).lacks("reverts this")
	}
}

func TestPausableIsSetIfAPauseWouldBeMade(t *testing.T) {
	t.Parallel()
	check := func(u *user, want bool, edit ...string) {
		t.Helper()
		set := append([]string{"set", "deploy/web", "--dry-run", "-o", "json"}, edit...)
		offered, paused := u.run(set...).exits(0), u.run(append(set, "--pause")...)
		made := strings.Contains(paused.stdout, "This pauses") && !strings.Contains(paused.stdout, `"severity":"error"`)
		if strings.Contains(offered.stdout, `"pausable":true`) != want || strings.Contains(u.run(append(set[:3:3], edit...)...).stdout, "add --pause") != want || made != want {
			t.Errorf("%v: want pausable %t, got %s and %s", edit, want, offered, paused)
		}
	}
	manual, stopped := onCallUnder(t, "argo-manual"), onCallUnder(t, "argo-selfheal")
	stopped.Patch(t, stopped.setUp.Manager(), "operator", `{"spec": {"syncPolicy": {"automated": {"enabled": false}}}}`)
	for _, u := range []*onCall{manual, stopped} {
		check(u.user, true, hotImage)
		check(u.user, false, hotImage, hotReplicas)
	}
	for id, group := range map[string]string{"argo-selfheal": "argoproj.io", "helm-drift-enabled": "helm.toolkit.fluxcd.io"} {
		reader := onCallUnder(t, id).colleague(mayOn("apps", "deployments", "get", "patch"), mayOn(group, "*", "get", "list"))
		check(reader, false, hotImage)
		reader.run("set", "deploy/web", hotImage, "--dry-run").exits(0, "You cannot pause it: you may not patch the")
	}
}

func TestAPauseSaysNothingOfItsManagersLastApplied(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	u.Patch(t, u.setUp.Manager(), "someone", jsonText(object.Put(nil, object.LastAppliedPath, `{"metadata": {"resourceVersion": "1"}}`)))
	u.run("set", "application/"+u.ns, "-n", u.setUp.Home, "spec.project=other", "--dry-run").exits(0, "holds server state")
	u.hotfix(hotImage).exits(0).lacks("server state")
	u.unpause("deploy/web").exits(0).lacks("server state")
}

func TestAPauseIsNotCarriedElsewhere(t *testing.T) {
	t.Parallel()
	for _, setUp := range []string{"flux-plain", "argo-selfheal"} {
		u := onCallUnder(t, setUp)
		other := u.Namespace(t)
		twin := u.Create(t, other, jsonText(object.Without(tidy.Fresh(u.setUp.Target(), nil, true), "metadata", "namespace")))
		report := u.hotfix(hotImage, "-o", "json").exits(0).stdout
		u.run("compare", "deploy/web", "--with-namespace", other).exits(1, "shop/web:hot").lacks("kamend/pause", "reconcile")
		u.pipe(report, "replay", "-f", "-", "-n", other, "--yes").exits(0, "That pause is not replayed")
		u.has(twin, webImage, `"shop/web:hot"`)
		u.hasNoMark(twin)
		u.run("history", "deploy/web").exits(0, "image")
		lifted := u.run("unpause", "deploy/web", "--yes", "-o", "json").exits(0).stdout
		u.pipe(lifted, "replay", "-f", "-", "--yes").exits(1, "only made or lifted a pause")
	}
}
