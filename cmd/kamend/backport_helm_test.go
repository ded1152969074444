package main

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

const (
	shopContainer = "spec.template.spec.containers[name=web]"
	shopPassword  = "correct-horse-battery"
	// In shopValues, «old|new» is what shopHotfix changes.
	shopValues = `# Production.
password: ` + shopPassword + `
db: {login: part-of-a-url, adminToken: only-its-hash}
copies: «2|5» # enough for a weekday
image:
  tag: "«1.4|1.10»"
worker: {tag: "1.4"}
«|extraEnv:
- name: DEBUG
  value: "1"
podAnnotations:
  example.com/incident: "4711"
probe:
  enabled: false
resources:
  limits:
    memory: 1Gi
»`
)

var shopHotfix = []string{
	"set", "deploy/my-shop", "--yes", "spec.replicas=5", shopContainer + ".image=registry.example/shop/web:1.10",
	shopContainer + ".env[name=DEBUG].value=1", shopContainer + ".resources.limits.memory=1Gi", "--unset", shopContainer + ".livenessProbe",
	`spec.template.metadata.annotations["example.com/incident"]=4711`,
}

// beforeAndAfter returns both versions of a text in which «old|new» marks each change.
func beforeAndAfter(marked string) (before, after string) {
	for part := range strings.SplitSeq(marked, "»") {
		same, changed, _ := strings.Cut(part, "«")
		was, is, _ := strings.Cut(changed, "|")
		before, after = before+same+was, after+same+is
	}
	return before, after
}

// withShopChart puts helm on the user's PATH, and the chart in src/charts/shop.
func (u *user) withShopChart() *user {
	u.t.Helper()
	u.vars = append(u.vars, "PATH="+filepath.Dir(sandboxtest.Tool(u.t, binaries.Helm))+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err := os.CopyFS(filepath.Join(u.home, "src/charts/shop"), os.DirFS("../../testdata/charts/shop")); err != nil {
		u.t.Fatal(err)
	}
	return u
}

// upgrade deploys the chart as the release "my".
func (u *user) upgrade(flags ...string) {
	u.t.Helper()
	if out, err := u.Helm(u.t, append([]string{"upgrade", "--install", "my", filepath.Join(u.home, "src/charts/shop"), "-n", u.ns}, flags...)...); err != nil {
		u.t.Fatalf("helm upgrade %q: %v\n%s", flags, err, out)
	}
}

// upgradesToNoEffect checks that deploying again meets no conflict, and leaves the objects' content as it is.
func (u *user) upgradesToNoEffect(flags ...string) {
	u.t.Helper()
	contents := func() (all []any) {
		for _, o := range []object.Object{
			u.named("apps/v1", "Deployment", "my-shop"), u.named("apps/v1", "Deployment", "my-shop-worker"),
			u.named("v1", "ConfigMap", "my-shop"), u.named("v1", "ConfigMap", "my-sessions"),
		} {
			live := u.Get(u.t, o)
			all = append(all, live["spec"], live["data"])
		}
		return all
	}
	before := contents()
	u.upgrade(flags...)
	if after := contents(); !object.Equal(before, after) {
		u.t.Fatalf("deploying again changed\n%v\nto\n%v", before, after)
	}
}

// sources returns the content of each file under src.
func (u *user) sources() map[string]string {
	u.t.Helper()
	contents := map[string]string{}
	err := fs.WalkDir(os.DirFS(u.home), "src", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[name] = u.read(name)
		}
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
	return contents
}

// hasSources checks every file under src.
func (u *user) hasSources(want map[string]string) {
	u.t.Helper()
	got := u.sources()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[name] != want[name] {
			u.t.Fatalf("%s is\n%s\nwant\n%s", name, got[name], want[name])
		}
	}
}

// shopOwner has deployed the chart with src/prod.yaml, and returns the flags that do so.
func shopOwner(t *testing.T, flags ...string) (*user, []string) {
	t.Helper()
	u := newUser(t).withShopChart()
	values, _ := beforeAndAfter(shopValues)
	flags = append(flags, "--values", u.file("src/prod.yaml", values))
	u.upgrade(flags...)
	return u, flags
}

func (u *user) backportToValues(target string, flags ...string) outcome {
	u.t.Helper()
	return u.run(append([]string{"backport", target, "--to", "src", "--values", "src/prod.yaml"}, flags...)...)
}

func TestAHelmHotfixGoesTheWholeWayRound(t *testing.T) {
	for _, how := range []string{"--server-side=false", "--server-side=true"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			u, deploy := shopOwner(t, how)
			want := u.sources()
			u.run(shopHotfix...).exits(0)

			written := u.backportToValues("deploy/my-shop", "--yes").exits(0, "=== src/prod.yaml\n", "+copies: 5", "Wrote src/prod.yaml", "Commit the change").lacks("seems to be named", shopPassword)
			_, want["src/prod.yaml"] = beforeAndAfter(shopValues)
			u.hasSources(want)
			u.upgradesToNoEffect(deploy...)
			u.backportToValues("deploy/my-shop", "--yes").exits(0, "already").lacks("Wrote")

			// Only a server-side apply needs the fields back, for its next change to them.
			release := "kamend release deployment/my-shop --field-manager kamend -n " + u.ns
			if how == "--server-side=false" {
				written.lacks(release)
			} else {
				written.exits(0, release)
				u.run("release", "deploy/my-shop", "--field-manager", "kamend", "--yes").exits(0)
			}
			u.upgrade(append(deploy, "--set", "copies=6,image.tag=v2")...)
			u.has(u.named("apps/v1", "Deployment", "my-shop"), "spec.replicas", "6")
		})
	}
}

func TestFlagsForAReleaseWithNoValuesFile(t *testing.T) {
	t.Parallel()
	u := newUser(t).withShopChart()
	own := []string{"--set", "copies=2,level=warn"}
	u.upgrade(own...)
	want := u.sources()
	u.run("set", "deploy/my-shop", "--yes", "spec.replicas=5", shopContainer+".env[name=DEBUG].value=it's on",
		`spec.template.metadata.annotations["example.com/why"]=slow, $HOME`).exits(0)

	out := u.run("backport", "deploy/my-shop", "--to", "src", "--yes").exits(0, "helm upgrade", "--values", "replace the whole list extraEnv").lacks("Wrote", "Commit")
	u.hasSources(want)
	// The line is to be pasted into a shell.
	_, line, _ := strings.Cut(out.stdout, "  --set")
	line, _, _ = strings.Cut("--set"+line, "\n")
	flags := strings.Split(strings.TrimSpace(string(must(exec.Command("sh", "-c", `printf '%s\n' `+line).Output()))), "\n")
	u.upgradesToNoEffect(append(own, flags...)...)

	var got struct{ Flags []string }
	out = u.run("backport", "deploy/my-shop", "--to", "src/charts/shop", "--dry-run", "-o", "json").exits(0)
	if err := json.Unmarshal([]byte(out.stdout), &got); err != nil || !slices.Equal(got.Flags, flags) {
		t.Errorf("want the flags %q, got %s", flags, out)
	}

	// The chart's default is 1, and yet the next upgrade would bring back 5.
	u.run("set", "deploy/my-shop", "--yes", "spec.replicas=1", "spec.minReadySeconds=9").exits(0)
	u.run("backport", "deploy/my-shop", "--to", "src", "--yes").exits(1, "already gives spec.replicas", "--values").lacks("settle=9")
	u.run("set", "deploy/my-shop", "--yes", "--unset", shopContainer+".env[name=DEBUG]").exits(0)
	u.run("backport", "deploy/my-shop", "--to", "src", "--yes").exits(1, "already gives "+shopContainer+".env[name=DEBUG]")
}

func TestAFieldThatNoValueReaches(t *testing.T) {
	t.Parallel()
	u, _ := shopOwner(t)
	want := u.sources()
	// A value does reach the replicas, but half a hotfix is not written.
	u.run("set", "deploy/my-shop", "--yes", "spec.replicas=5", "spec.template.spec.terminationGracePeriodSeconds=60").exits(0)
	u.backportToValues("deploy/my-shop", "--yes").exits(1, "No value", "spec.template.spec.terminationGracePeriodSeconds", "shop/templates/web.yaml")
	u.hasSources(want)
}

func TestAReleaseWhoseValuesOrChartAreElsewhere(t *testing.T) {
	t.Parallel()
	u, _ := shopOwner(t, "--set", "copies=3")
	want := u.sources()
	u.run("set", "deploy/my-shop", "--yes", "spec.replicas=5").exits(0)
	u.backportToValues("deploy/my-shop", "--yes").exits(1, "is 2, but the push changed it from 3 to 5", "--set flags", "--overwrite")
	u.run("backport", "deploy/my-shop", "--to", t.TempDir(), "--yes").exits(1, "Nothing in", "--chart", "helm pull")
	u.hasSources(want)
}

func TestAValueThatMovesOtherFields(t *testing.T) {
	t.Parallel()
	u, deploy := shopOwner(t)
	want := u.sources()
	u.run("set", "deploy/my-shop", "--yes", shopContainer+".image=registry.example/fix/web:1.4").exits(0)

	const also = "also changes deployment/my-shop-worker"
	u.backportToValues("deploy/my-shop", "--dry-run").exits(0, also, "+  repository: fix/web")
	u.backportToValues("deploy/my-shop", "--yes").exits(1, also, "--allow-other-changes")
	u.hasSources(want)
	u.backportToValues("deploy/my-shop", "--yes", "--allow-other-changes").exits(0, also, "Wrote")
	u.upgrade(deploy...)
	u.has(u.named("apps/v1", "Deployment", "my-shop-worker"), "spec.template.spec.containers[name=worker].image", `"registry.example/fix/web:1.4"`)
}

func TestASecretOfAReleaseStaysOutOfFilesAndOutput(t *testing.T) {
	t.Parallel()
	const rotated = "tr0ub4dor-and-3"
	hidden := []string{"part-of-a-url", "only-its-hash"}
	for _, s := range []string{shopPassword, rotated} {
		hidden = append(hidden, s, base64.StdEncoding.EncodeToString([]byte(s)))
	}
	u, _ := shopOwner(t)
	want := u.sources()
	u.run("set", "secret/my-shop", "--yes", "stringData.password="+rotated).exits(0)
	u.backportToValues("secret/my-shop", "--yes").exits(1, "never written").lacks(hidden...)
	u.run("backport", "secret/my-shop", "--to", "src", "--dry-run", "-o", "json").exits(1, "never written").lacks(hidden...)
	u.hasSources(want)

	// The passwords are on the lines before the one that changes.
	u.run("set", "deploy/my-shop", "--yes", "spec.replicas=5").exits(0)
	u.backportToValues("deploy/my-shop", "--yes").exits(0, "password:", "+copies: 5").lacks(hidden...)
	want["src/prod.yaml"] = strings.Replace(want["src/prod.yaml"], "copies: 2", "copies: 5", 1)
	u.hasSources(want)
}

func TestARecordedHelmChangeNeedsNoCluster(t *testing.T) {
	t.Parallel()
	u, deploy := shopOwner(t)
	lines := u.run("set", "configmap/my-sessions", "--yes", "data.memory=256mb", "-o", "json").exits(0).stdout +
		u.run("set", "deploy/my-shop", "--yes", "spec.replicas=5", "-o", "json").exits(0).stdout

	laptop := (&user{t: t, ns: "other", home: t.TempDir(), kubeconfig: filepath.Join(t.TempDir(), "none")}).withShopChart()
	before := u.read("src/prod.yaml")
	laptop.file("src/prod.yaml", before)
	laptop.pipe(lines, "backport", "-f", "-", "--to", "src", "--values", "src/prod.yaml", "--yes").exits(0, "seems to be named my.", "Wrote src/prod.yaml")
	after := laptop.read("src/prod.yaml")
	if after != strings.Replace(before, "copies: 2", "copies: 5", 1)+"sessions:\n  memory: 256\n" {
		t.Fatalf("got\n%s", after)
	}
	u.file("src/prod.yaml", after)
	u.upgradesToNoEffect(deploy...)
}

// Neither tool runs here, so helm deploys the values that the description has.
func TestAHotfixGoesIntoTheValuesOfAHelmReleaseOrAnApplication(t *testing.T) {
	for name, c := range map[string]struct {
		description string
		valuesAt    []string
	}{
		"Flux": {`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: my, namespace: NS}
spec:
  interval: 10m
  chart:
    spec: {chart: ./charts/shop, sourceRef: {kind: GitRepository, name: all}}
  values:
    copies: «2|5» # enough
«|    level: debug
»`, []string{"spec", "values"}},
		"Argo CD": {`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop-in-prod, namespace: argocd}
spec:
  source:
    path: charts/shop
    helm:
      releaseName: my
      values: |
        copies: «2|5» # enough
«|        level: debug
»  destination: {namespace: NS}
`, []string{"spec", "source", "helm", "values"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).withShopChart()
			before, after := beforeAndAfter(strings.ReplaceAll(c.description, "NS", u.ns))
			u.file("src/apps/shop.yaml", before)
			describedValues := func() string {
				var description object.Object
				if err := yaml.Unmarshal([]byte(u.read("src/apps/shop.yaml")), &description); err != nil {
					t.Fatal(err)
				}
				values, isText := object.At(description, c.valuesAt...).(string)
				if !isText {
					values = string(must(yaml.Marshal(object.At(description, c.valuesAt...))))
				}
				return "--values=" + u.file("values.yaml", values)
			}
			u.upgrade(describedValues())
			want := u.sources()
			u.run("set", "deploy/my-shop", "--yes", "spec.replicas=5", shopContainer+".args[0]=--level=debug").exits(0)

			u.run("backport", "deploy/my-shop", "--to", "src", "--yes").exits(0, "Wrote src/apps/shop.yaml").lacks("also changes", "--set")
			want["src/apps/shop.yaml"] = after
			u.hasSources(want)
			u.upgradesToNoEffect(describedValues())
		})
	}
}
