package main

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

var yesJSON = []string{"--yes", "-o", "json"}

func with(args []string, more ...string) []string { return slices.Concat(more, args) }

// ownedBy checks who manages a field of the live object.
func (u *user) ownedBy(obj object.Object, path string, want ...string) {
	u.t.Helper()
	var got []string
	for _, m := range owners.NewIndex(u.Get(u.t, obj)).Owning(must(object.ParsePath(path))) {
		got = append(got, m.Name)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		u.t.Fatalf("%s is owned by %v, want %v", path, got, want)
	}
}

// untouched checks that the object has not been written since it was read.
func (u *user) untouched(obj object.Object) {
	u.t.Helper()
	u.has(obj, "metadata.resourceVersion", fmt.Sprintf("%q", object.String(obj, "metadata", "resourceVersion")))
}

// viaLink sends the user's requests through a proxy.
func (u *user) viaLink() *link.Proxy {
	proxy := u.Link(u.t)
	u.kubeconfig = proxy.Kubeconfig
	return proxy
}

func TestEachStrategyMakesExactlyTheChange(t *testing.T) {
	for _, strategy := range []string{"patch", "server-side", "client-side", "replace"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			web := u.Create(t, u.ns, webDeployment)
			u.sed("s/web:1.4/web:1.5/")
			r := u.run(with(yesJSON, "edit", "deploy/web", "--strategy", strategy, "--field-manager", "oncall", "--force-conflicts")...).exits(0).report("pushed")
			if got := fmt.Sprintf("%s %s %s", r.Strategy, r.FieldManager, r.Changes); got != strategy+` oncall [map[from:"shop/web:1.4" path:"`+webImage+`" to:"shop/web:1.5"]]` {
				t.Errorf("the report says %s", got)
			}
			if ops := change.Diff(object.Map(web, "spec"), object.Map(u.Get(t, web), "spec"), nil); len(ops) != 1 || ops[0].To != "shop/web:1.5" {
				t.Errorf("the spec changed by %v", ops)
			}
			u.ownedBy(web, webImage, "oncall")
			u.ownedBy(web, "spec.replicas", "fixture")
			u.run("drafts").exits(0, "no drafts")
		})
	}
}

func TestDryRunsWriteNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, proxy := u.Apply(t, u.ns, "helm", webDeployment), u.viaLink()
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--dry-run=client").exits(0, "-", "shop/web:1.5", "would be pushed", "kamend resume")
	u.run("edit", "deploy/web", "--yes", "--read-only").exits(1, "--read-only")
	if sent := proxy.Requests(func(r link.Request) bool { return r.Method != http.MethodGet }); len(sent) > 0 {
		t.Errorf("sent more than reads: %v", sent)
	}
	got := u.run("edit", "deploy/web", "--dry-run", "-o", "json").exits(0)
	want := `[{patch ok } {server-side conflict helm owns ` + webImage + `} {client-side ok } {replace ok } {recreate ok }]`
	if s := fmt.Sprint(got.report("previewed").Strategies); s != want {
		t.Errorf("strategies = %s", s)
	}
	if f := got.finding("managed"); !strings.Contains(f.Message, "kamend release deployment/web --field-manager kamend -n "+u.ns) {
		t.Errorf("finding = %+v", f)
	}
	if sent := proxy.Requests(link.Writes); len(sent) > 0 {
		t.Errorf("wrote: %v", sent)
	}
	u.untouched(web)
}

func TestCancellingAndFaultyBuffers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	for _, script := range []string{"true", `: > "$1"`, `echo '# a remark' >> "$1"`} {
		u.editor(script)
		u.run(with(yesJSON, "edit", "deploy/web")...).exits(0, "Cancelled").report("unchanged")
	}
	u.run("drafts").exits(0, "no drafts")

	lines := strings.Split(u.buffer("edit", "deploy/web"), "\n")
	replicas := slices.Index(lines, "  replicas: 3") + 1
	for _, c := range []struct {
		sed, kind, says string
		line            int
	}{
		{`s/replicas: 3/replicas: [3/`, "syntax", "", replicas},
		{`/replicas: 3/{p;s/3/4/;}`, "syntax", "replicas", replicas + 1},
		{`$a ---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}`, "syntax", "second document", len(lines) + 1},
		{`s/replicas: 3/replicas: three/`, "invalid", "integer", replicas},
		{`s/replicas: 3/replcias: 3/`, "unknown-field", "replicas", replicas},
		{`s/replicas: 3/replicas: -1/`, "invalid", "greater than or equal to 0", replicas},
		{`s/^kind: Deployment/kind: StatefulSet/`, "syntax", "kind cannot change", slices.Index(lines, "kind: Deployment") + 1},
	} {
		u.sed(c.sed)
		got := u.run(with(yesJSON, "edit", "deploy/web")...).exits(1, "kamend resume")
		if f := got.finding(c.kind); f.Line != c.line || !strings.Contains(f.Message, c.says) || got.report("refused").Draft == "" {
			t.Errorf("%s: got %+v, want line %d", c.sed, f, c.line)
		}
	}
	u.untouched(web)
}

func TestOneSentenceForEachWayOfNotGettingThere(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	check := func(want string, args ...string) {
		t.Helper()
		if got := u.run(args...).exits(2, want); strings.Count(got.stderr, "\n") != 1 {
			t.Errorf("want one line, got %s", got)
		}
	}
	check(`no resource type "wombats"`, "get", "wombats")
	check(`"nope" not found`, "edit", "deploy/nope", "--yes")
	check("no terminal", "edit", "deploy/web")
	check("no strategy", "edit", "deploy/web", "--yes", "--strategy", "hope")
	check("-o json needs", "edit", "deploy/web", "-o", "json")
	check("unknown flag", "edit", "--frobnicate")
	check("no scale subresource", "edit", "cm/x", "--yes", "--subresource", "scale")
	gone := u.Create(t, "", definition("fads", "Fad", "a: {type: string}"))
	u.run("get", "fads").exits(0, "No objects")
	u.Purge(t, gone)
	sandboxtest.Eventually(t, "the cached type is found gone", func() error {
		if got := u.run("get", "fad/x"); !strings.Contains(got.stderr, "no resource type") {
			return fmt.Errorf("%s", got)
		}
		return nil
	})
	check("no-such-file", "apply", "-f", "no-such-file", "--yes")

	u.kubeconfig = u.file("expired", fmt.Sprintf(`{"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}], "users": [{"name": "c", "user": {"token": "old"}}]}`, u.Config.Host))
	check("log in again", "get", "deploy/web")
	u.viaLink().Cut()
	check("cannot reach", "get", "deploy/web")
	u.kubeconfig = filepath.Join(u.home, "absent")
	check("no cluster is configured", "get", "deploy/web")
}

func TestTextSurvivesAnEditorThatSavesForWindows(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cm := u.Create(t, u.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: conf},
  data: {nginx.conf: "events {} \n\tworkers 4;\n# 🚀\n", dos.ini: "a=1\r\nb=2\r\n", bell: "\e]0;x\a"}}`)
	u.editor(`{ printf '\357\273\277'; sed -e 's/workers 4/workers 8/' -e "s/\$/$(printf '\r')/" "$1"; } > "$HOME/b" && cp "$HOME/b" "$1"`)
	u.run("edit", "cm/conf", "--yes").exits(0, "workers 8;").lacks("\x1b", "\a")
	u.has(cm, "data", `{"nginx.conf": "events {} \n\tworkers 8;\n# 🚀\n", "dos.ini": "a=1\r\nb=2\r\n", "bell": "\u001b]0;x\u0007"}`)
	u.run("get", "cm/conf", "-o", "json").exits(0).lacks("\x1b")
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	b64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	manifest := `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: old-hunter2, spare: spare-value}, data: {blob: AP8=}}`
	u.kubectl(manifest, "apply", "-f", "-")
	db := object.Object{"apiVersion": "v1", "kind": "Secret", "metadata": object.Object{"name": "db", "namespace": u.ns}}
	values := []string{"hunter2", "spare-value", b64("old-hunter2"), b64("new-hunter2"), b64("spare-value")}
	if buffer := u.buffer("edit", "secret/db"); !strings.Contains(buffer, "stringData:\n  password: old-hunter2") || !strings.Contains(buffer, "data:\n  blob: AP8=") {
		t.Errorf("buffer:\n%s", buffer)
	}

	u.sed(`s/password: old-hunter2/password: |\n    old-hunter2/`)
	if f := u.run("edit", "secret/db", "--dry-run", "-o", "json").exits(0).lacks(values...).finding("whitespace"); f.Path != "stringData.password" {
		t.Errorf("finding = %+v", f)
	}
	u.sed("s/old-hunter2/new-hunter2/", "s/^stringData:/stringDta:/")
	u.run("edit", "secret/db", "--dry-run", "-o", "json").exits(1, "stringData").lacks(values...)
	u.sed("s/old-hunter2/new-hunter2/", "/spare/d")
	u.run("edit", "secret/db", "--dry-run", "--show-secrets").exits(0, "old-hunter2", "new-hunter2")
	u.run("edit", "secret/db", "--dry-run", "--view", "raw", "-o", "json").lacks(values...)
	u.run(with(yesJSON, "edit", "secret/db")...).exits(0, "stringData.password", "stringData.spare").lacks(values...)
	u.has(db, "data", `{"password": "`+b64("new-hunter2")+`", "blob": "AP8="}`)
	if applied := fmt.Sprint(object.At(u.Get(t, db), "metadata")); strings.Contains(applied, "old-hunter2") || strings.Contains(applied, "spare-value") {
		t.Errorf("old values live on: %s", applied)
	}

	u.run(with(yesJSON, "undo", "secret/db")...).exits(1, "never keeps a Secret's values").report("refused")
	u.sed("s/password: .*/password: #hunter2/")
	u.run("edit", "secret/db", "--dry-run").exits(0, "warning").lacks(values...)
	u.sed("s/password: .*/password: long #hunter2/")
	u.run("edit", "secret/db", "--dry-run").exits(0, "is a comment").lacks(values...)
	for _, typo := range [][2]string{{"Secret", "secret"}, {"v1", "core/v1"}} {
		u.apply(strings.Replace(manifest, typo[0], typo[1], 1)).exits(2).lacks(values...)
	}
	u.sed(`s/^stringData:/&\n  extra: more-hunter2/`)
	u.run("edit", "secret/db", "--yes").exits(0).lacks(values...)
	u.run("undo", "secret/db", "--yes").exits(0)
	u.has(db, "data.extra", "")
	u.run("edit", "secret/db", "--yes").exits(0)
	u.Patch(t, db, "colleague", `{"stringData": {"extra": "theirs"}}`)
	u.run("undo", "secret/db", "--yes").exits(1, "may have been written since")

	u.sed("s/password: .*/password: [other-hunter2]/")
	u.run(with(yesJSON, "edit", "secret/db", "--server-side")...).exits(1).lacks(values...)
	u.Create(t, u.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}")
	u.sed(`$a ---\napiVersion: v1\nkind: Secret\nmetadata: {name: pasted}\nstringData: {a: pasted-hunter2}`)
	u.run("edit", "cm/c", "--yes").exits(1, "second document", "Your edit is kept")
	for _, args := range [][]string{{"history", "-o", "json"}, {"drafts", "-o", "json"}, {"owners", "secret/db"}} {
		u.run(args...).exits(0).lacks(values...)
	}
	err := filepath.WalkDir(filepath.Join(u.home, ".local"), func(path string, d fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		for _, v := range values {
			if strings.Contains(string(data), v) {
				t.Errorf("%s holds %s", path, v)
			}
		}
		if info, _ := d.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestSubresources(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Patch(t, u.Create(t, u.ns, webDeployment), "controller", `{"status": {"replicas": 3, "observedGeneration": 1}}`, "status")
	for i, strategy := range []string{"patch", "server-side", "replace"} {
		flags := with(yesJSON, "edit", "deploy/web", "--strategy", strategy, "--force-conflicts", "--subresource")
		u.sed(fmt.Sprintf("s/^  replicas: %d/  replicas: %d/", 3+i, 4+i))
		u.run(append(slices.Insert(flags, 6, "scale"), "--field-manager", "m"+strategy)...).exits(0)
		u.has(web, "spec.replicas", fmt.Sprint(4+i))
	}
	u.sed(`/^status:/,$s/replicas: 3/replicas: 2/`)
	u.run("edit", "deploy/web", "--yes", "--view", "raw").exits(1, "--subresource status")
	u.run("edit", "deploy/web", "--yes", "--subresource", "status").exits(0)
	u.has(web, "status.replicas", "2")
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.has(web, "status.replicas", "3")
}

func TestScalingKnowsTheParentsManagers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Apply(t, u.ns, "helm", webDeployment)
	u.sed("/^  replicas: 3/d")
	u.run("edit", "deploy/web", "--subresource", "scale", "--yes").exits(0, "next helm upgrade", "replicas: 0", "every Pod stops")
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.has(web, "spec.replicas", "3")
	u.ownedBy(web, "spec.replicas", "helm")
}

func TestKeysWithDotsAndKeysWithNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cm := u.Apply(t, u.ns, "ci", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {app.v2.conf: old, app: old}}")
	u.sed("s/conf: old/conf:/", `$a \  added:`)
	if f := u.run(with(yesJSON, "edit", "cm/c", "--server-side")...).exits(1).finding("conflict"); f.Path != `data["app.v2.conf"]` {
		t.Errorf("finding = %+v", f)
	}
	u.run("edit", "cm/c", "--yes").exits(0)
	u.has(cm, "data", `{"app.v2.conf": "", "app": "old", "added": ""}`)
}

func TestDefaultsInTheDiff(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment+"      terminationGracePeriodSeconds: 60\n")
	u.sed("/terminationGrace/d", "s/web:1.4/web:latest/", `s/^  replicas: 3/&\n  strategy: {type: Recreate}/`)
	got := u.run("edit", "deploy/web", "--yes").exits(0, "(default)", "rollingUpdate", "imagePullPolicy stays IfNotPresent")
	got.lacks("dnsPolicy", "webhook")
	u.has(web, "spec.template.spec.terminationGracePeriodSeconds", "30")
}

func TestSeveralObjectsInOneBuffer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var all []object.Object
	for _, name := range []string{"a", "b", "c"} {
		all = append(all, u.Create(t, u.ns, strings.Replace(webDeployment, "name: web", "name: "+name, 1)))
	}
	u.sed("s/web:1.4/web:1.5/", `/^  name: c/,$s/replicas: 3/replicas: -1/`)
	if got := u.run(with(yesJSON, "edit", "deploy", "-l", "app=web")...).exits(1, "Not pushed, since deployment/c is refused").reports(); len(got) != 3 {
		t.Errorf("%d reports", len(got))
	}
	u.untouched(all[0])
	u.sed(`/^  name: c/,$b`, "s/web:1.4/web:1.5/")
	if got := fmt.Sprint(results(u.run(with(yesJSON, "edit", "deploy", "a", "b", "c")...).exits(0))); got != "[pushed pushed unchanged]" {
		t.Error(got)
	}
	u.has(all[1], webImage, `"shop/web:1.5"`)
	u.untouched(all[2])
	u.run("undo", "deploy/a", "--dry-run").exits(0, "This undoes push", "as it is: deployment/b. undo --batch")
	u.sed("1,/^---/d", "s/^  name: c/  name: d/")
	u.run("edit", "deploy", "a", "c", "--dry-run").exits(0, "The original, deployment/c")
}

func results(o outcome) (all []string) {
	for _, r := range o.reports() {
		all = append(all, r.Result)
	}
	return all
}

func TestProtectedContextsAndConfigDefaults(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.file(".config/kamend/config.yaml", "protectedContexts: ['sand*']\nstrategy: replace\nfieldManager: alice\n")
	u.sed("s/web:1.4/web:1.5/")
	u.run("edit", "deploy/web", "--yes").exits(1, "--confirm-context sandbox")
	u.run("edit", "deploy/web", "--yes", "--confirm-context", "staging").exits(1)
	u.untouched(web)
	u.run("edit", "deploy/web", "--yes", "--confirm-context", "sandbox").exits(0, "pushed by replace as alice")
	u.run("release", "deploy/web", "--field-manager", "alice", "--yes", "--confirm-context", "sandbox").exits(0, "released")
}

func TestGet(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, webDeployment)
	clean := u.run("get", "deploy/web").exits(0, "image: shop/web:1.4").lacks("dnsPolicy", "managedFields", "status")
	u.run("get", "Deployment", "--view", "defaults").exits(0, "dnsPolicy").lacks("managedFields")
	u.run("get", "deployments.v1.apps", "web", "--view", "raw", "-o", "json").exits(0, `"managedFields"`)
	export := must(u.Kubectl(t, "", "get", "deploy", "-n", u.ns, "-o", "yaml"))
	u.kubeconfig = filepath.Join(u.home, "absent")
	if piped := u.pipe(export, "get", "-f", "-").exits(0); piped.stdout != clean.stdout {
		t.Errorf("from a pipe:\n%s\nfrom the cluster:\n%s", piped.stdout, clean.stdout)
	}
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Apply(t, u.ns, "helm", webDeployment)
	for typed, want := range map[string]string{
		"edit deploym":                       "deployments",
		"edit deploy/":                       "deploy/web",
		"get deploy ":                        "web",
		"edit deploy/web --field-manager ":   "helm\nkamend",
		"edit deploy/web --strategy ":        "server-side",
		"get deploy --context ":              "sandbox",
		"get deploy --namespace kube-sys":    "kube-system",
		"release deploy/web --to hel":        "helm",
		"edit deploy/web --subresource stat": "status",
	} {
		u.run(slices.Concat([]string{"__complete", "-n", u.ns}, strings.Split(typed, " "))...).exits(0, want+"\n")
	}
	// kubectl completes a plugin's words by running this name.
	asPlugin := u.command("-n", u.ns, "edit", "deploy/")
	asPlugin.Args[0] = "kubectl_complete-amend"
	if out, err := asPlugin.Output(); err != nil || !strings.HasPrefix(string(out), "deploy/web\n") {
		t.Errorf("as kubectl's completer: %v: %s", err, out)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		u.run("completion", shell).exits(0, "__complete")
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	root := newCLI().rootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if !strings.Contains(cmd.Example, "kamend") {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
