package backport

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/textdiff"
)

const (
	scaledDiff = "web.yaml\n-  replicas: 2 # one for each zone\n+  replicas: 5 # one for each zone"
	queue      = "apiVersion: shop.example/v1\nkind: Queue\nmetadata: {name: orders}\nspec:\n  size: 1\n"
	settings   = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  app.ini: |\n    a = 1\n    b = 2\n    c = 3\n    d = 4\n"
	password   = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: hunter2-again\n  pin: \"42\"\n"
)

func TestPlainManifests(t *testing.T) {
	shop := tree{"web.yaml": webManifest, "README.md": "web", "broken.yaml": "a: [", "other/settings.yaml": settings}
	const probe = "          livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 0}"
	withProbe := shop.replacing("web.yaml", "          args:", probe+"\n          args:")
	const policy = ` # {"$imagepolicy": "flux-system:web"}`
	automated := shop.replacing("web.yaml", `:1.4"`, `:1.4"`+policy)
	withNamespace := func(namespace string) string {
		return strings.Replace(webManifest, "  name: web\n", "  name: web\n  namespace: "+namespace+"\n", 1)
	}
	for _, s := range []scene{
		{name: "a value keeps its comment", files: shop, lines: line(web, scaled), diff: scaledDiff},
		{name: "a value keeps its quotes", files: shop, lines: line(web, newImage), diff: `
web.yaml
-          image: "shop/web:1.4"
+          image: "shop/web:1.5"`},
		{name: "an item is added, and a word of the arguments changed", files: shop,
			lines: line(web, op(first+".env[name=DEBUG]", "", `{"name": "DEBUG", "value": "1"}`), op(first+".args[1]", `"--level=info"`, `"--level=debug"`)), diff: `
web.yaml
-          args: [--fast, --level=info]
+          args: [--fast, --level=debug]
+            - name: DEBUG
+              value: "1"`},
		{name: "a quantity in another spelling, and a port without its protocol", files: shop,
			lines: line(web, op(first+".resources.limits.cpu", `"500m"`, `"1"`), op(first+".ports[containerPort=80,protocol=TCP].name", "", `"http"`)), diff: `
web.yaml
+              name: http
-            limits: {cpu: 0.5}
+            limits: {cpu: "1"}`},
		{name: "a default is spelled out, and hidden values are left alone", files: shop, lines: line(web,
			op("spec.strategy.rollingUpdate", `{"maxSurge": "25%", "maxUnavailable": "25%"}`, ""), op("spec.strategy.type", `"RollingUpdate"`, `"Recreate"`),
			op(pod+".serviceAccount", "", `"web"`), op(pod+".serviceAccountName", "", `"web"`)), diff: `
web.yaml
+  strategy:
+    type: Recreate
+      serviceAccountName: web`},
		{name: "a zero that the server dropped", files: withProbe, lines: line(web, op(first+".livenessProbe.initialDelaySeconds", "", "30")),
			diff: "web.yaml\n-" + probe + "\n+" + strings.Replace(probe, ": 0", ": 30", 1)},
		{name: "a removal of what has such a zero", files: withProbe, diff: "web.yaml\n-" + probe,
			lines: line(web, op(first+".livenessProbe", `{"tcpSocket": {"port": 80}, "timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}`, ""))},
		{name: "the source has a removal as a zero", files: withProbe, lines: line(web, op(first+".livenessProbe.initialDelaySeconds", "30", ""))},
		{name: "a removal", files: shop, lines: line(web, op(pod+".containers[name=proxy]", `{"name": "proxy", "image": "envoy:1.30"}`, "")),
			diff: "web.yaml\n-        - name: proxy\n-          image: envoy:1.30"},
		{name: "a text merges by line", files: shop.replacing("other/settings.yaml", "a = 1", "a = 9"),
			lines: line("v1 ConfigMap shop/settings", op(`data["app.ini"]`, `"a = 1\nb = 2\nc = 3\nd = 4\n"`, `"a = 1\nb = 2\nc = 3\nd = 5\n"`)),
			diff:  "other/settings.yaml\n-    d = 4\n+    d = 5"},
		{name: "an item of a List, in JSON", files: tree{"all.json": `{"apiVersion": "v1", "kind": "List", "items": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
   "spec": {"replicas": 2}}
]}`}, lines: line(web, scaled), diff: "all.json\n" + `-   "spec": {"replicas": 2}}` + "\n" + `+   "spec": {"replicas": 5}}`},
		{name: "the source has it already", files: shop.replacing("web.yaml", "replicas: 2", "replicas: 5"), lines: line(web, scaled)},
		{name: "one push after another", files: shop.replacing("web.yaml", "replicas: 2", "replicas: 3"),
			lines: line(web, op("spec.replicas", "1", "2")) + line(web, op("spec.replicas", "2", "3")) + line(web, op("spec.replicas", "3", "5")),
			diff:  strings.Replace(scaledDiff, ": 2", ": 3", 1)},
		{name: "a restart and Flux's switch stay in the cluster", files: shop, lines: line(web, scaled,
			op(`spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]`, "", `"2026-01-02T03:04:05Z"`),
			op(`metadata.annotations["kustomize.toolkit.fluxcd.io/reconcile"]`, "", `"disabled"`)), diff: scaledDiff},
		{name: "so does what the server counts", files: shop, lines: line(web, scaled, op("metadata.generation", "1", "2"),
			op("metadata.resourceVersion", `"7"`, `"9"`), op(`metadata.annotations["deployment.kubernetes.io/revision"]`, `"1"`, `"2"`)), diff: scaledDiff},
		{name: "the namespace decides", files: tree{"web.yaml": withNamespace("shop"), "test.yaml": withNamespace("test")}, lines: line(web, scaled), diff: scaledDiff},
		{name: "a namespace counts for more than none", files: tree{"web.yaml": withNamespace("shop"), "any.yaml": webManifest},
			lines: line(web, scaled), diff: scaledDiff, note: "also in any.yaml:2"},
		{name: "a custom resource's default", files: tree{"q.yaml": queue}, lines: line("shop.example/v1 Queue shop/orders", op("spec.retries", "3", "5")),
			diff: "q.yaml\n+  retries: 5", note: "taken for a default"},
		{name: "a Secret's label", files: tree{"db.yaml": password}, lines: line("v1 Secret shop/db", op("metadata.labels.tier", "", `"back"`)),
			diff: "db.yaml\n+  labels:\n+    tier: back"},
		{name: "a new object", files: shop, lines: line("v1 ConfigMap shop/flags", op("apiVersion", "", `"v1"`), op("kind", "", `"ConfigMap"`),
			op("metadata.name", "", `"flags"`), op("metadata.namespace", "", `"shop"`), op("data.on", "", `"yes"`)),
			diff: "configmap-flags.yaml\n+apiVersion: v1\n+kind: ConfigMap\n+metadata:\n+  name: flags\n+  namespace: shop\n+data:\n+  \"on\": \"yes\""},
		{name: "a deleted Secret goes unseen", files: tree{"all.yaml": queue + "---\n" + password},
			lines: line("v1 Secret shop/db", op("kind", `"Secret"`, "")),
			diff:  "all.yaml\n----\n-apiVersion: v1\n-kind: Secret\n-metadata:\n-  name: db\n-stringData:\n-  password: (hidden)\n-  pin: \"(hidden)\""},
		{name: "overwriting", files: shop.replacing("web.yaml", "replicas: 2", "replicas: 3"), lines: line(web, scaled), overwrite: true,
			diff: strings.Replace(scaledDiff, ": 2", ": 3", 1), note: "overwritten"},
		{name: "one of two files is named", files: shop.with(tree{"copy.yaml": webManifest}), to: "web.yaml", lines: line(web, scaled), diff: scaledDiff},
		{name: "a new object goes into the named file", files: shop, to: "web.yaml", lines: line("v1 ConfigMap shop/flags", op("apiVersion", "", `"v1"`),
			op("kind", "", `"ConfigMap"`), op("metadata.name", "", `"flags"`)), diff: "web.yaml\n+---\n+apiVersion: v1\n+kind: ConfigMap\n+metadata:\n+  name: flags"},
		{name: "a copy in a hidden folder is no rival", files: shop.with(tree{".cache/web.yaml": webManifest}), lines: line(web, scaled), diff: scaledDiff},
		{name: "a hidden folder that is named", files: tree{".k8s/web.yaml": webManifest}, to: ".k8s", lines: line(web, scaled), diff: ".k8s/" + scaledDiff},
		{name: "a generated file", files: tree{"web.yaml": "---\n# Made by cdk8s.\n# DO NOT EDIT.\n" + webManifest}, lines: line(web, scaled), diff: scaledDiff, note: "not to be edited"},
		{name: "a warning about something else", files: shop.replacing("web.yaml", "# See the runbook.", "# Do not edit."), lines: line(web, scaled), diff: scaledDiff},
		{name: "an image that Flux sets", files: automated, lines: line(web, newImage), note: "image automation",
			diff: "web.yaml\n-          image: \"shop/web:1.4\"" + policy + "\n+          image: \"shop/web:1.5\"" + policy},
		{name: "a field beside such an image", files: automated, lines: line(web, scaled), diff: scaledDiff},

		{name: "another file is named", files: shop, to: "other/settings.yaml", lines: line(web, scaled), refusal: "Nothing in other/settings.yaml deploys"},
		{name: "a values file is named", files: tree{"values.yaml": "replicas: 2\n"}, to: "values.yaml", lines: line(web, scaled), refusal: "pass the file with --values"},
		{name: "a hidden folder", files: tree{".github/ci.yaml": "on: push", ".k8s/web.yaml": webManifest}, lines: line(web, scaled), refusal: "Try .k8s."},
		{name: "a variable with no braces", files: shop.replacing("web.yaml", "web:1.4", "web:$TAG"), lines: line(web, newImage), overwrite: true, refusal: "filled in from $TAG"},
		{name: "another value", files: shop.replacing("web.yaml", "replicas: 2", "replicas: 3"), lines: line(web, scaled),
			refusal: "In web.yaml, spec.replicas of deployment/web is 3, but the push changed it from 2 to 5"},
		{name: "a value that is gone", files: shop.replacing("web.yaml", "replicas: 2", "paused: false"), lines: line(web, scaled), refusal: "is unset"},
		{name: "an item that is gone", files: shop.replacing("web.yaml", "- name: web", "- name: app"), lines: line(web, newImage), refusal: "does not have"},
		{name: "the same line of a text", files: shop.replacing("other/settings.yaml", "d = 4", "d = 9"),
			lines: line("v1 ConfigMap shop/settings", op(`data["app.ini"]`, `"a = 1\nb = 2\nc = 3\nd = 4\n"`, `"a = 1\nb = 2\nc = 3\nd = 5\n"`)), refusal: "changed lines"},
		{name: "one of two objects does not fit", files: shop, lines: line(web, scaled) + line("v1 Service shop/web", op("spec.type", `"ClusterIP"`, `"NodePort"`)),
			refusal: "Nothing in this folder deploys service/web"},
		{name: "two files", files: shop.with(tree{"copy.yaml": webManifest}), lines: line(web, scaled), refusal: "2 possible sources: copy.yaml:2 and web.yaml:2"},
		{name: "twice in a file", files: tree{"web.yaml": webManifest + "---\n" + webManifest}, lines: line(web, scaled), refusal: "web.yaml:2 and web.yaml:26. Remove the one"},
		{name: "another namespace", files: tree{"web.yaml": withNamespace("test")}, lines: line(web, scaled), refusal: "pass --source-namespace test"},
		{name: "another version", files: tree{"q.yaml": queue}, lines: line("shop.example/v2 Queue shop/orders", op("spec.length", "1", "2")), refusal: "as shop.example/v1"},
		{name: "a variable", files: shop.replacing("web.yaml", "web:1.4", "web:${TAG}"), lines: line(web, newImage), overwrite: true, refusal: "filled in from ${TAG}"},
		{name: "a template", files: shop.replacing("web.yaml", "replicas: 2", "{{- if .Big }}\n  replicas: 2"), lines: line(web, scaled), refusal: "web.yaml is a template"},
		{name: "a template by its name", files: tree{"web.yaml.j2": webManifest}, lines: line(web, scaled), refusal: "web.yaml.j2 is a template"},
		{name: "a broken file", files: shop.replacing("web.yaml", "  template:", " template:"), lines: line(web, scaled), refusal: "cannot be read: web.yaml:"},
		{name: "an encrypted file", files: tree{"web.yaml": webManifest + "sops:\n  mac: ENC[x]\n"}, lines: line(web, scaled), refusal: "encrypted with SOPS"},
		{name: "a file that is all encrypted", files: tree{"web.yaml": "apiVersion: ENC[a]\nkind: ENC[b]\nsops:\n  mac: ENC[x]\n"}, lines: line(web, scaled), refusal: "web.yaml, which is encrypted"},
		{name: "a Secret's value", files: tree{"db.yaml": password}, lines: line("v1 Secret shop/db", op("stringData.pin", `"42"`, `"43"`)), refusal: "never written"},
		{name: "a Secret's mask", files: tree{"db.yaml": password},
			lines: line("v1 Secret shop/db", op("metadata.annotations.old", "", `"(hidden, changed)"`)), refusal: "never written"},
		{name: "a status", files: shop, lines: line(web, op("status.replicas", "1", "2")), refusal: "Nothing in the change"},
	} {
		t.Run(s.name, s.check)
	}
}

func TestASecretBesideTheChangeIsNotShown(t *testing.T) {
	tree{"all.yaml": password + "---\n" + settings}.enter(t)
	p, err := Prepare(t.Context(), Request{Pushes: pushesOf(t, line("v1 ConfigMap shop/settings", op("data.b", "", `"c"`))), Dir: "."})
	if err != nil {
		t.Fatal(err)
	}
	masked := 0
	for _, l := range p.Diffs()[0].Lines {
		if strings.Contains(l.Text, "hunter2") || strings.Contains(l.Text, "42") {
			t.Errorf("the diff has %q", l.Text)
		}
		if l.Op == textdiff.Same && strings.Contains(l.Text, "(hidden)") {
			masked++
		}
	}
	if masked != 2 {
		t.Errorf("%d lines are masked, want 2", masked)
	}
}

func TestAFolderThatCannotBeReadIsOnlyNamed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every folder")
	}
	tree{"web.yaml": webManifest}.enter(t)
	if err := os.Mkdir("data", 0); err != nil {
		t.Fatal(err)
	}
	p, err := Prepare(t.Context(), Request{Dir: ".", Pushes: pushesOf(t, line(web, scaled))})
	if err != nil {
		t.Fatal(err)
	}
	if changedLines(p) != scaledDiff || !strings.Contains(strings.Join(p.Notes, " "), "The folder data was not searched: permission denied") {
		t.Errorf("got %s with the notes %q", changedLines(p), p.Notes)
	}
}

func TestAMissingFileIsBadInputAndNoRefusal(t *testing.T) {
	tree{"web.yaml": webManifest}.enter(t)
	for _, r := range []Request{{Dir: "lost"}, {Dir: ".", Values: []string{"lost"}}, {Dir: ".", Chart: "lost"}} {
		r.Pushes = pushesOf(t, line(web, scaled))
		if _, err := Prepare(t.Context(), r); err == nil || errors.As(err, new(Refusal)) || err.Error() != "lost: no such file or directory" {
			t.Errorf("%+v: got %v", r, err)
		}
	}
}

func TestWriting(t *testing.T) {
	files := tree{"in/web.yaml": webManifest, "in/settings.yaml": settings}
	prepare := func(t *testing.T) (*Plan, error) {
		return Prepare(t.Context(), Request{Dir: "in", Pushes: pushesOf(t, line(web, scaled)+line("v1 ConfigMap shop/settings", op("data.b", "", `"c"`)))})
	}
	must := func(t *testing.T, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Run("a file keeps its permissions, and a link stays one", func(t *testing.T) {
		files.enter(t)
		must(t, os.Rename("in/web.yaml", "in/web.txt"))
		must(t, os.Symlink("web.txt", "in/web.yaml"))
		must(t, os.Chmod("in/web.txt", 0o640))
		p, err := prepare(t)
		must(t, err)
		must(t, p.Write())
		info, err := os.Stat("in/web.txt")
		must(t, err)
		if after := readTree(t); len(after) != 2 || !strings.Contains(after["in/web.txt"], "replicas: 5") || info.Mode().Perm() != 0o640 {
			t.Errorf("got %v with the mode %v", after, info.Mode())
		}
	})
	t.Run("a link that leads outside is not written through", func(t *testing.T) {
		files.enter(t)
		must(t, os.Rename("in/web.yaml", "web.yaml"))
		must(t, os.Symlink("../web.yaml", "in/web.yaml"))
		if _, err := prepare(t); err == nil || !strings.Contains(err.Error(), "outside in") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("one file that has changed since stops all", func(t *testing.T) {
		files.enter(t)
		p, err := prepare(t)
		must(t, err)
		meanwhile := files.with(tree{"in/web.yaml": webManifest + "# more\n"})
		must(t, os.WriteFile("in/web.yaml", []byte(meanwhile["in/web.yaml"]), 0o644))
		if err := p.Write(); err == nil || !strings.Contains(err.Error(), "changed since") || !maps.Equal(readTree(t), meanwhile) {
			t.Errorf("got %v and %v", err, readTree(t))
		}
	})
}
