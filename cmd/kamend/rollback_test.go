//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// seenByController waits until the controller has made a revision of the workload's template, and returns the workload.
func (u *user) seenByController(workload object.Object) (live object.Object) {
	u.t.Helper()
	sandboxtest.Eventually(u.t, "the controller", func() error {
		live = u.Get(u.t, workload)
		if seen := object.At(live, "status", "observedGeneration"); seen != object.At(live, "metadata", "generation") {
			return fmt.Errorf("it has seen generation %v", seen)
		}
		return nil
	})
	return live
}

// revised makes the workload web, with three revisions.
func (u *user) revised(kind string) object.Object {
	web := u.Create(u.t, u.ns, strings.NewReplacer("Deployment", kind, "  replicas: 3\n", "").Replace(webDeployment))
	for _, patch := range []string{
		`{"metadata": {"annotations": {"kubernetes.io/change-cause": "release 1.5, which has a cause far too long for one line of a terminal"}},
		  "spec": {"template": {"spec": {"containers": [{"name": "web", "image": "shop/web:1.5", "env": [{"name": "MODE", "value": "calm"}]}]}}}}`,
		`{"metadata": {"annotations": {"kubernetes.io/change-cause": "debug", "team": "shop", "` + object.LastApplied + `": "{}"}},
		  "spec": {"template": {"metadata": {"labels": {"debug": "on"}},
		    "spec": {"containers": [{"name": "web", "image": "shop/web:1.5", "env": [{"name": "MODE", "value": "loud"}]}, {"name": "tap", "image": "tap"}]}}}}`,
	} {
		u.seenByController(web)
		u.Patch(u.t, web, "ci", patch)
	}
	return u.seenByController(web)
}

func TestRollbackEndsAsKubectlDoes(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			env, name := sandboxtest.WithControllers(t), strings.ToLower(kind)+"/web"
			u, twin := newUserOf(t, env), newUserOf(t, env)
			mine, theirs := u.revised(kind), twin.revised(kind)
			same := func(a, b object.Object) {
				t.Helper()
				for _, path := range []object.Path{object.Fields("spec"), object.Fields("metadata", "annotations")} {
					x, _ := path.Get(a)
					if y, _ := path.Get(b); !object.Equal(x, y) {
						t.Fatalf("%s is\n%v, want\n%v", path, x, y)
					}
				}
			}
			for _, to := range []string{"--to-revision=0", "--to-revision=1", "--to-revision=0"} {
				u.run("rollback", name, to, "--yes", "-o", "json").exits(0).report("pushed")
				if out, err := u.Kubectl(t, "", "-n", twin.ns, "rollout", "undo", name, to); err != nil {
					t.Fatal(out)
				}
				same(u.seenByController(mine), twin.seenByController(theirs))
			}
			u.run("rollback", name, "--to-revision=6", "--yes", "-o", "json").exits(0).report("unchanged")
			u.run("undo", name, "--yes").exits(0)
			u.has(mine, webImage, `"shop/web:1.4"`)
		})
	}
}

func TestRevisionsWithoutAScreen(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithControllers(t))
	web := u.revised("Deployment")
	listed := u.run("history", "deploy/web", "--revisions").exits(0, "3 current", "image web:1.4 → 1.5", "release 1.5", "the oldest")
	for line := range strings.SplitSeq(listed.stdout, "\n") {
		if len([]rune(line)) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
	u.run("history", "deploy/web", "--revisions", "-o", "json").exits(0, `"revision":3`, `"changeCause":"debug","current":true`, `"changes":[]`,
		`"current":false,"against":1,"changes":[{"path":"`+webImage+`","from":"shop/web:1.4","to":"shop/web:1.5"}]`)
	u.run("rollback", "deploy/web", "--dry-run").exits(0, "revision 2", "The annotation team also goes back").lacks("last-applied")
	u.run("rollback", "deploy/web", "--to-revision=7", "--yes").exits(2, "no revision 7", "revisions 1, 2, 3")
	u.run("rollback", "deploy/web", "--to-revision=-1", "--yes").exits(2, "a number from 1")
	u.run("rollback", "deploy/gone", "--yes").exits(2, "not found")
	u.run("rollback", "cm/web", "--yes").exits(2, "keeps no revisions of configmap/web")
	u.run("history", "--revisions").exits(2, "name a workload")

	proxy := u.Link(t)
	u.kubeconfig = proxy.Kubeconfig
	proxy.Before(link.Writes, func() { u.Patch(t, web, "ci", `{"spec": {"template": {"spec": {"hostname": "late"}}}}`) })
	u.run("rollback", "deploy/web", "--yes", "-o", "json").exits(1).report("refused")
	u.has(web, "spec.template.spec.hostname", `"late"`)

	u.Patch(t, web, "ci", `{"spec": {"paused": true}}`)
	u.run("rollback", "deploy/web", "--to-revision=1", "--yes").exits(0, "No Pod goes back while the Deployment is paused")

	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get", "patch"}})
	u.run("rollback", "deploy/web", "--yes").exits(2, "kept in replicasets.apps, which you may not list")
}

func TestRollbackFromTheList(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithControllers(t))
	web := u.revised("Deployment")
	term := u.onScreen("deploy")
	term.WaitFor("› web")
	term.Send("Vu")
	term.WaitFor("Revisions of deployment/web 3", "This is the current revision.")
	term.Send("j\r")
	term.WaitFor("Revision 2 of deployment/web, against 1", "image: shop/web:1.5", "u roll back")
	term.Send("u")
	term.WaitFor("Review deployment/web", reviewIsOK)
	term.Send("p")
	sandboxtest.Eventually(t, "the rollback", func() error {
		if containers := object.List(u.Get(t, web), "spec", "template", "spec", "containers"); len(containers) != 1 {
			return fmt.Errorf("%d containers", len(containers))
		}
		return nil
	})
	u.has(web, webImage, `"shop/web:1.5"`)
}
