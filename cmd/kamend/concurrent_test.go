package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
)

// meanwhile runs a colleague's write at one of the moments at which it can fall.
func (u *user) meanwhile(moment string, write func()) {
	proxy := u.viaLink()
	switch moment {
	case "while editing":
		reads := 0
		proxy.Meanwhile(func(r link.Request) bool {
			if strings.Contains(r.URL.Path, "/namespaces/") && !strings.HasSuffix(r.URL.Path, "autoscalers") {
				reads++
			}
			return reads == 2
		}, write)
	case "before the check":
		proxy.Meanwhile(func(r link.Request) bool { return r.URL.Query().Has("dryRun") }, write)
	default:
		proxy.Meanwhile(link.Writes, write)
	}
}

func TestAColleaguesWrite(t *testing.T) {
	for _, moment := range []string{"while editing", "before the check", "before the push"} {
		for _, strategy := range []string{"patch", "server-side", "client-side", "replace", "recreate"} {
			t.Run(moment+"/"+strategy, func(t *testing.T) {
				t.Parallel()
				u := newUser(t)
				web := u.Create(t, u.ns, webDeployment)
				args := with(yesJSON, "edit", "deploy/web", "--strategy", strategy, "--force-conflicts")

				u.sed("s/web:1.4/web:1.5/")
				u.meanwhile(moment, func() {
					u.kubectl("", "patch", "deploy/web", "-p", `{"spec": {"replicas": 7, "template": {"spec": {"containers": [{"name": "first", "image": "x:1"}]}}}}`)
				})
				u.run(args...).exits(0).lacks(`"mutated"`).report("pushed")
				u.has(web, webImage, `"shop/web:1.5"`)
				u.has(web, "spec.replicas", "7")
				u.has(web, "spec.template.spec.containers[0].image", `"x:1"`)

				u.sed("s/replicas: 7/replicas: 8/")
				u.meanwhile(moment, func() { u.Patch(t, web, "colleague", `{"spec": {"replicas": 9}}`) })
				if f := u.run(args...).exits(1).lacks(`"kind":"conflict"`).finding("concurrent-change"); f.Path != "spec.replicas" {
					t.Errorf("finding = %+v", f)
				}
				u.has(web, "spec.replicas", "9")

				u.sed("s/web:1.5/web:1.6/")
				u.meanwhile(moment, func() { u.Delete(t, web); u.Create(t, u.ns, strings.Replace(webDeployment, "1.4", "1.5", 1)) })
				u.run(args...).exits(1, "deleted and made again")
				u.has(u.named("apps/v1", "Deployment", "web"), webImage, `"shop/web:1.5"`)

				u.meanwhile(moment, func() { u.Delete(t, u.named("apps/v1", "Deployment", "web")) })
				u.run(args...).exits(1, "was deleted")
				if u.Get(t, u.named("apps/v1", "Deployment", "web")) != nil {
					t.Error("the object was revived")
				}
			})
		}
	}
}

func TestAColleaguesRuleIsNotDeleted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const rule = `{"apiGroups": [""], "resources": ["%s"], "verbs": ["get"]}`
	role := u.Create(t, u.ns, "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: ["+fmt.Sprintf(rule, "pods")+"]}")
	u.sed("s/- get/- list/")
	u.meanwhile("before the push", func() {
		u.Patch(t, role, "colleague", `{"rules": [`+fmt.Sprintf(rule, "pods")+","+fmt.Sprintf(rule, "nodes")+"]}")
	})
	if f := u.run(with(yesJSON, "edit", "role/r")...).exits(1).finding("concurrent-change"); f.Path != "rules" {
		t.Errorf("finding = %+v", f)
	}
	u.has(role, "rules[1].resources", `["nodes"]`)
}

func TestTheReviewSaysWhatWasMergedIn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.sed("s/web:1.4/web:1.5/")
	u.meanwhile("while editing", func() { u.Patch(t, web, "controller", `{"status": {"replicas": 1}}`, "status") })
	u.run("edit", "deploy/web", "--dry-run").exits(0, "status", "merged in")
	u.Patch(t, web, "colleague", `{"spec": {"replicas": 9}}`)
	u.run("resume", "deploy/web", "--yes").exits(0, "spec.replicas changed", "merged in")
	u.has(web, "spec.replicas", "9")
}

func TestUndo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Apply(t, u.ns, "helm", webDeployment)
	u.sed("s/web:1.4/web:1.5/", `s/^      containers:/&\n      - {name: side, image: "side:1"}/`)
	u.run("edit", "deploy/web", "--yes").exits(0)
	u.Patch(t, web, "colleague", `{"spec": {"replicas": 9}}`)
	u.run("history", "deploy/web", "-o", "wide").exits(0, "deployment/web", "patch", "kamend")
	u.run("undo", "--yes").exits(2, "name the push")
	u.run("undo", "deploy/web", "--yes").exits(0, "deployment/web: undone by patch")
	if live := u.Get(t, web); !object.Equal(object.At(live, "spec", "template"), object.At(web, "spec", "template")) {
		t.Errorf("the template is %v", object.At(live, "spec", "template"))
	}
	u.has(web, "spec.replicas", "9")
	u.ownedBy(web, webImage, "helm")

	u.run("release", "deploy/web", "--field-manager", "helm", "--yes").exits(0)
	u.ownedBy(web, webImage)
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.ownedBy(web, webImage, "helm")

	u.sed("s/replicas: 9/replicas: 2/")
	u.run("edit", "deploy/web", "--yes").exits(0)
	u.Patch(t, web, "colleague", `{"spec": {"replicas": 5}}`)
	u.run(with(yesJSON, "undo", "deploy/web")...).exits(1).finding("concurrent-change")

	cm := u.named("v1", "ConfigMap", "c")
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}").exits(0)
	if r := u.run(with(yesJSON, "undo", "cm/c")...).exits(0).report("pushed"); r.Action != "delete" || u.Get(t, cm) != nil {
		t.Errorf("report = %+v", r)
	}
	u.run("undo", "cm/c", "--yes").exits(0)
	u.has(cm, "data.a", `"b"`)
}
