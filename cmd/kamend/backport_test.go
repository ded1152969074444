package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

// read returns a file of the user's home.
func (u *user) read(name string) string {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.home, name))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(data)
}

// withKubectl puts the sandbox's kubectl first on the user's PATH.
func (u *user) withKubectl() {
	u.vars = append(u.vars, "PATH="+filepath.Dir(u.Programs.Kubectl)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// redeploys checks that deploying again meets no conflict, and leaves the object's content as it is.
func (u *user) redeploys(o object.Object, deploy ...string) {
	u.t.Helper()
	before := u.Get(u.t, o)
	u.kubectl("", deploy...)
	after := u.Get(u.t, o)
	if !object.Equal(before["spec"], after["spec"]) || !object.Equal(before["data"], after["data"]) {
		u.t.Fatalf("deploying again changed\n%v\nto\n%v", before, after)
	}
}

// wideHotfix changes, adds and removes fields, and changes a default.
var wideHotfix = []string{
	"set", "deploy/web", "--yes", "spec.replicas=5", webImage + "=shop/web:1.5", "spec.strategy.type=Recreate", "--unset", "metadata.labels.app",
	"spec.template.spec.containers[name=web].env[name=DEBUG].value=1", "spec.template.spec.containers[name=web].resources.limits.cpu=0.5",
	`spec.template.spec.containers[name=side]={image: "side:1", ports: [{containerPort: 99}]}`,
}

func TestAHotfixGoesTheWholeWayRound(t *testing.T) {
	for _, source := range []string{"manifest", "overlay"} {
		for _, how := range []string{"--server-side=false", "--server-side=true"} {
			t.Run(source+how, func(t *testing.T) {
				t.Parallel()
				u := newUser(t)
				u.withKubectl()
				deploy := []string{"apply", how, "-f", u.file("src/base/web.yaml", "# The front.\n"+webDeployment)}
				if source == "overlay" {
					u.file("src/base/kustomization.yaml", "resources: [web.yaml]\n")
					overlay := u.file("src/prod/kustomization.yaml", "namespace: "+u.ns+"\nresources: [../base]\nimages:\n- {name: shop/web, newTag: \"1.4\"}\n")
					deploy = []string{"apply", how, "-k", filepath.Dir(overlay)}
				}
				u.kubectl("", deploy...)
				web := u.named("apps/v1", "Deployment", "web")
				u.run(wideHotfix...).exits(0)

				u.run("backport", "deploy/web", "--to", "src", "--dry-run").exits(0, "+", "no file is changed")
				u.run("backport", "deploy/web", "--to", "src").exits(2, "no terminal")
				if u.read("src/base/web.yaml") != "# The front.\n"+webDeployment {
					t.Fatal("a file was written unasked")
				}
				written := u.run("backport", "deploy/web", "--to", "src", "--yes").exits(0, "Wrote src", "Commit the change")
				if isLeftAlone := u.read("src/base/web.yaml") == "# The front.\n"+webDeployment; isLeftAlone != (source == "overlay") {
					t.Errorf("the base is now\n%s", u.read("src/base/web.yaml"))
				}
				u.redeploys(web, deploy...)
				u.run("backport", "deploy/web", "--to", "src", "--yes").exits(0, "already").lacks("Wrote")

				// Only a server-side apply needs the fields back, for its next change to them.
				release := "kamend release deployment/web --field-manager kamend -n " + u.ns
				if how == "--server-side=false" {
					written.lacks(release)
					return
				}
				written.exits(0, release)
				u.run("release", "deploy/web", "--field-manager", "kamend", "--yes").exits(0)
				u.redeploys(web, deploy...)
			})
		}
	}
}

func TestAGeneratedConfigMapGoesHome(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.withKubectl()
	u.file("src/app.conf", "workers 2\r\nlog info\r\n")
	dir := filepath.Dir(u.file("src/kustomization.yaml", "namePrefix: prod-\nconfigMapGenerator:\n- name: app\n  files: [app.conf]\n"))
	name := strings.Fields(u.kubectl("", "apply", "-k", dir))[0]
	u.run("set", name, "data.app.conf=workers 8\r\nlog info\r\n", "--yes").exits(0)
	u.run("backport", name, "--to", "src", "--yes").exits(0, "Wrote src/app.conf", "new hash")
	if got := u.read("src/app.conf"); got != "workers 8\r\nlog info\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestARecordedChangeNeedsNoCluster(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-appset")
	report := u.hotfix(hotImage, "-o", "json").exits(0).stdout
	history := u.run("history", "-o", "json").exits(0).stdout
	manifest := strings.Replace(webDeployment, "shop/web:1.4", "registry.example.com/web:1.0", 1)
	for name, lines := range map[string]string{"report": report, "history": history, "CRLF": "\ufeff" + strings.ReplaceAll(report, "\n", "\r\n")} {
		laptop := &user{t: t, ns: "other", home: t.TempDir(), kubeconfig: filepath.Join(t.TempDir(), "none")}
		laptop.file("web.yaml", manifest)
		var got struct {
			Result string
			Files  []string
			Left   []struct{ Command string }
		}
		laptop.pipe(lines, "backport", "-f", "-").exits(2, "--to DIR")
		laptop.pipe(lines, "backport", "-f", "-", "--to", ".", "--values", "lost.yaml", "--yes").exits(2, "lost.yaml: no such file")
		out := laptop.pipe(lines, "backport", "-f", "-", "--to", ".", "--yes", "-o", "json").exits(0)
		if err := json.Unmarshal([]byte(out.stdout), &got); err != nil || got.Result != "written" || len(got.Files) != 1 || len(got.Left) != 2 ||
			got.Left[1].Command != "kamend unpause deployment/web -n "+u.ns {
			t.Errorf("%s: got %s", name, out)
		}
		if got := laptop.read("web.yaml"); got != strings.Replace(webDeployment, "1.4", "hot", 1) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestBackportTakesEarlierPushesOnlyWhereItMust(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.kubectl("", "apply", "-f", u.file("web.yaml", webDeployment))
	for _, value := range []string{"spec.replicas=9", webImage + "=shop/web:1.5", "spec.minReadySeconds=3"} {
		u.run("set", "deploy/web", value, "--yes").exits(0)
	}
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.run("set", "deploy/web", webImage+"=shop/web:1.6", "--yes").exits(0)
	u.run("restart", "deploy/web", "--yes").exits(0)

	u.run("backport", "deploy/web", "--to", ".", "--yes").exits(0, "also lacks what was pushed earlier to deployment/web: spec.replicas.", "--all")
	want := strings.Replace(webDeployment, "1.4", "1.6", 1)
	if got := u.read("web.yaml"); got != want {
		t.Fatalf("got\n%s", got)
	}
	u.run("backport", "deploy/web", "--to", ".", "--yes", "--all").exits(0).lacks("also lacks")
	if got := u.read("web.yaml"); got != strings.Replace(want, "replicas: 3", "replicas: 9", 1) {
		t.Errorf("got\n%s", got)
	}
}

func TestBackportRefusals(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.withKubectl()
	const overlay = "resources: [web.yaml, worker.yaml]\nimages:\n- {name: shop/web, newTag: \"1.4\"}\n"
	u.file("src/web.yaml", webDeployment)
	u.file("src/worker.yaml", strings.Replace(webDeployment, "name: web", "name: worker", 1))
	u.kubectl("", "apply", "-k", filepath.Dir(u.file("src/kustomization.yaml", overlay)))
	u.run("backport", "deploy/web", "--to", "src", "--yes").exits(1, "no push to deployment/web")
	u.run("set", "deploy/web", webImage+"=shop/web:1.5", "--yes").exits(0)

	u.run("backport", "deploy/web").exits(1, "does not say where")
	u.run("backport", "deploy/web", "--yes").exits(2, "--to DIR")
	u.run("backport", "deploy/web", "--to", "nowhere", "--yes").exits(2, "nowhere: no such file")
	u.run("backport", "nosuch", "--to", "src", "--yes").exits(2, `no push "nosuch"`)
	u.pipe("{", "backport", "-f", "-", "--to", "src", "--yes").exits(2, "stdin:1")
	u.run("backport", "deploy/web", "--to", "src", "--yes").exits(1, "also changes deployment/worker", "--allow-other-changes")
	if u.read("src/kustomization.yaml") != overlay {
		t.Fatal("a refused backport has changed a file")
	}
	u.run("backport", "deploy/web", "--to", "src", "--yes", "--allow-other-changes").exits(0, "Wrote")
}

func TestBackportSaysWhereTheSourceIs(t *testing.T) {
	t.Parallel()
	u := onCallUnder(t, "argo-selfheal")
	source := object.Map(u.setUp.Manager(), "spec", "source")
	u.run("backport", "deploy/web").exits(0, "Argo CD Application", object.String(source, "repoURL"), object.String(source, "path"))
	u.run("backport", "deploy/web", "-o", "json").exits(0, `"repository":"`+object.String(source, "repoURL"))
}
