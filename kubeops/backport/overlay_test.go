package backport

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const (
	prodWeb  = "apps/v1 Deployment shop/prod-web"
	prodFile = "overlays/prod/kustomization.yaml"
	prod     = "namespace: shop\nnamePrefix: prod-\nresources:\n  - ../../base\n"
	// newPatchEntry is what the kustomization gains with a new patch.
	newPatchEntry = prodFile + "\n+patches:\n+  - path: deployment-web-patch.yaml\n"
	newPatchHead  = "overlays/prod/deployment-web-patch.yaml\n+apiVersion: apps/v1\n+kind: Deployment\n+metadata:\n+  name: web\n"
	patchHead     = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n"
)

var repository = tree{
	"base/kustomization.yaml":          "resources: [web.yaml, queue.yaml]\nconfigMapGenerator:\n  - name: common\n    literals: [ZONE=a]\n",
	"base/web.yaml":                    webManifest + "          envFrom:\n            - configMapRef: {name: common}\n",
	"base/queue.yaml":                  queue + "  shards:\n    - {id: a, size: 1}\n    - {id: b, size: 1}\n",
	prodFile:                           prod,
	"overlays/test/kustomization.yaml": "namespace: test\nresources: [../../base]\n",
}

func prodWith(more string) tree { return repository.with(tree{prodFile: prod + more}) }

func TestOverlays(t *testing.T) {
	sandboxtest.KubectlOnPath(t)
	const (
		generated = "v1 ConfigMap shop/prod-app-5t9b2g4h6k"
		rehashed  = "new hash"
		addsDebug = "+- op: add\n+  path: /spec/template/spec/containers/0/env/-\n+  value:\n+    name: DEBUG\n+    value: \"1\""
	)
	variant := repository.with(tree{"overlays/prod-eu/kustomization.yaml": "commonAnnotations: {region: eu}\nresources:\n  - ../prod\n"})
	unlisted := tree{"kustomization.yaml": "resources: [web.yaml]\n", "web.yaml": webManifest, "old.yaml": webManifest}
	debug := op(first+".env[name=DEBUG]", "", `{"name": "DEBUG", "value": "1"}`)
	generator := prodWith("configMapGenerator:\n  - name: app\n    literals:\n      - LEVEL=\"info\" # quiet\n      - OLD=1\n    files: [conf=app.conf]\n    envs: [app.env]\n").
		with(tree{"overlays/prod/app.conf": "a\nb\n", "overlays/prod/app.env": "# Pool\r\nPOOL=5\r\nTTL=1\r\n"})
	worker := strings.Replace(webManifest, "  name: web\n", "  name: worker\n", 1)
	twoUsers := repository.replacing("base/kustomization.yaml", "web.yaml", "web.yaml, worker.yaml").with(tree{
		"base/worker.yaml": worker, prodFile: prod + "images:\n  - {name: shop/web, newTag: \"1.4\"}\n",
	})
	for _, s := range []scene{
		{name: "an image's tag", files: prodWith("images:\n  - name: shop/web\n    newTag: \"1.7\" # by CI\n"),
			lines: line(prodWeb, op(first+".image", `"shop/web:1.7"`, `"shop/web:1.10"`)),
			diff:  prodFile + "\n-    newTag: \"1.7\" # by CI\n+    newTag: \"1.10\" # by CI"},
		{name: "an image's registry, and a digest", files: prodWith("images:\n  - name: shop/web\n    newName: eu:5000/web\n    newTag: v1\n"), to: "overlays/prod",
			lines: line(prodWeb, op(first+".image", `"eu:5000/web:v1"`, `"us:5000/web@sha256:abc"`)),
			diff:  prodFile + "\n-    newName: eu:5000/web\n-    newTag: v1\n+    newName: us:5000/web\n+    digest: sha256:abc"},
		{name: "replicas", files: prodWith("replicas:\n  - {name: web, count: 4}\n"), lines: line(prodWeb, op("spec.replicas", "4", "6")),
			diff: prodFile + "\n-  - {name: web, count: 4}\n+  - {name: web, count: 6}"},
		{name: "a patch in a file", files: prodWith("patches:\n  - path: big.yaml\n").with(tree{"overlays/prod/big.yaml": patchHead + "spec:\n  replicas: 4\n"}),
			lines: line(prodWeb, op("spec.replicas", "4", "6"), newImage), diff: `
overlays/prod/big.yaml
-  replicas: 4
+  replicas: 6
+  template:
+    spec:
+      containers:
+      - name: web
+        image: shop/web:1.5`},
		{name: "the last of two patches", files: prodWith("patchesStrategicMerge: [a.yaml, b.yaml]\n").
			with(tree{"overlays/prod/a.yaml": patchHead + "spec:\n  replicas: 4\n", "overlays/prod/b.yaml": patchHead + "spec:\n  replicas: 4\n"}),
			lines: line(prodWeb, op("spec.replicas", "4", "6")), diff: "overlays/prod/b.yaml\n-  replicas: 4\n+  replicas: 6"},
		{name: "an inline JSON patch", files: prodWith(`patches:
  - target: {kind: Deployment}
    patch: |-
      # For the sale.
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: POOL, value: "5"}
`), lines: line(prodWeb, op(first+".env[name=POOL].value", `"5"`, `"9"`)),
			diff: prodFile + "\n-        value: {name: POOL, value: \"5\"}\n+        value: {name: POOL, value: \"9\"}"},
		{name: "what a patch added goes with its lines", files: prodWith("patches:\n  - path: big.yaml\n").
			with(tree{"overlays/prod/big.yaml": patchHead + "spec:\n  replicas: 4\n  minReadySeconds: 5\n"}),
			lines: line(prodWeb, op("spec.minReadySeconds", "5", "")), diff: "overlays/prod/big.yaml\n-  minReadySeconds: 5"},
		{name: "a new patch, and the base is left alone", files: repository, lines: line(prodWeb, scaled, op(first+".resources.limits", `{"cpu": "500m"}`, "")),
			diff: newPatchHead + "+spec:\n+  replicas: 5\n+  template:\n+    spec:\n+      containers:\n+      - name: web\n+        resources:\n+          limits: null\n" + newPatchEntry},
		{name: "a base with one overlay is left alone too", files: repository.with(tree{"overlays/test/kustomization.yaml": "resources: []\n"}), lines: line(prodWeb, scaled),
			diff: newPatchHead + "+spec:\n+  replicas: 5\n" + newPatchEntry},
		{name: "the order of a list is kept", files: repository, lines: line(prodWeb, op(pod+".containers[name=proxy].image", `"envoy:1.30"`, `"envoy:1.31"`)), diff: `
overlays/prod/deployment-web-patch.yaml
+- op: test
+  path: /spec/template/spec/containers/1/name
+  value: proxy
+- op: replace
+  path: /spec/template/spec/containers/1/image
+  value: envoy:1.31
` + newPatchEntry + "+    target:\n+      kind: Deployment\n+      name: web"},
		{name: "new items are added, and the base's are not copied", files: repository, lines: line(prodWeb, debug,
			op(first+".env[name=POOL]", "", `{"name": "POOL", "value": "9"}`), op(first+".args[1]", `"--level=info"`, `"--level=debug"`)), diff: `
overlays/prod/deployment-web-patch.yaml
+- op: test
+  path: /spec/template/spec/containers/0/name
+  value: web
+- op: test
+  path: /spec/template/spec/containers/0/args/1
+  value: --level=info
+- op: replace
+  path: /spec/template/spec/containers/0/args/1
+  value: --level=debug
` + addsDebug + `
+- op: add
+  path: /spec/template/spec/containers/0/env/-
+  value:
+    name: POOL
+    value: "9"
` + newPatchEntry + "+    target:\n+      kind: Deployment\n+      name: web"},
		{name: "the object's JSON patch is extended", lines: line(prodWeb, debug), diff: "overlays/prod/web.yaml\n" + addsDebug,
			files: prodWith("patches:\n  - {path: web.yaml, target: {kind: Deployment, name: web}}\n").
				with(tree{"overlays/prod/web.yaml": "- op: test\n  path: /spec/template/spec/containers/0/name\n  value: web\n"})},
		{name: "the kustomization stands for its folder", files: repository, to: prodFile, lines: line(prodWeb, scaled), diff: newPatchHead + "+spec:\n+  replicas: 5\n" + newPatchEntry},
		{name: "a variant is named", files: variant, to: "overlays/prod-eu", lines: line(prodWeb, scaled),
			diff: strings.ReplaceAll(newPatchHead+"+spec:\n+  replicas: 5\n"+newPatchEntry, "prod/", "prod-eu/")},
		{name: "a layer that the overlays have in common", lines: line(prodWeb, scaled), diff: newPatchHead + "+spec:\n+  replicas: 5\n" + newPatchEntry,
			files: repository.with(tree{"overlays/common/kustomization.yaml": prod, prodFile: "commonAnnotations: {a: b}\nresources:\n  - ../common\n"})},
		{name: "a copy that the overlay does not list", files: unlisted, lines: line(web, scaled), diff: scaledDiff, note: "old.yaml:2, which no kustomization lists"},
		{name: "such a copy is named", files: unlisted, to: "old.yaml", lines: line(web, scaled), diff: strings.Replace(scaledDiff, "web.yaml", "old.yaml", 1)},
		{name: "an item is tested once", files: repository, lines: line(prodWeb, debug, op(first+".args", `["--fast", "--level=info"]`, `["--level=info"]`)), diff: `
overlays/prod/deployment-web-patch.yaml
+- op: test
+  path: /spec/template/spec/containers/0/name
+  value: web
+- op: test
+  path: /spec/template/spec/containers/0/args/0
+  value: --fast
+- op: remove
+  path: /spec/template/spec/containers/0/args/0
` + addsDebug + "\n" + newPatchEntry + "+    target:\n+      kind: Deployment\n+      name: web"},
		{name: "the base is named", files: repository, to: "base", lines: line(web, scaled), diff: "base/" + scaledDiff, note: "every overlay on it"},
		{name: "a file of the base is named", files: repository, to: "base/web.yaml", lines: line(web, scaled), diff: "base/" + scaledDiff, note: "every overlay on it"},
		{name: "a custom resource's list is not copied", files: repository, lines: line("shop.example/v1 Queue shop/prod-orders", op("spec.shards[id=b].size", "1", "2")), diff: `
` + prodFile + `
+patches:
+  - path: queue-orders-patch.yaml
+    target:
+      kind: Queue
+      name: orders
overlays/prod/queue-orders-patch.yaml
+- op: test
+  path: /spec/shards/1/id
+  value: b
+- op: replace
+  path: /spec/shards/1/size
+  value: 2`},
		{name: "the overlay's own resource", files: repository.with(tree{prodFile: prod + "  - worker.yaml\n", "overlays/prod/worker.yaml": worker}),
			lines: line("apps/v1 Deployment shop/prod-worker", scaled), diff: strings.Replace(scaledDiff, "web.yaml", "overlays/prod/worker.yaml", 1)},
		{name: "a folder that only gathers overlays", files: prodWith("replicas:\n  - {name: web, count: 4}\n").with(tree{"clusters/eu/kustomization.yaml": "resources: [../../overlays/prod]\n"}),
			lines: line(prodWeb, op("spec.replicas", "4", "6")), diff: prodFile + "\n-  - {name: web, count: 4}\n+  - {name: web, count: 6}"},
		{name: "a literal, a file and a variable", files: generator, note: rehashed, lines: line(generated,
			op("data.LEVEL", `"info"`, `"debug"`), op("data.OLD", `"1"`, ""), op("data.NEW", "", `"x y"`), op("data.conf", `"a\nb\n"`, `"a\nc\n"`), op("data.POOL", `"5"`, `"9"`)), diff: `
overlays/prod/app.conf
-b
+c
overlays/prod/app.env
-POOL=5
+POOL=9
` + prodFile + `
-      - LEVEL="info" # quiet
-      - OLD=1
+      - LEVEL="debug" # quiet
+      - NEW=x y`},
		{name: "a generator of the base", files: repository, note: rehashed, lines: line("v1 ConfigMap shop/prod-common-5t9b2g4h6k", op("data.ZONE", `"a"`, `"b"`)),
			diff: "overlays/prod/configmap-common-patch.yaml\n+apiVersion: v1\n+kind: ConfigMap\n+metadata:\n+  name: common\n+data:\n+  ZONE: b\n" +
				prodFile + "\n+patches:\n+  - path: configmap-common-patch.yaml"},
		{name: "a reference to a generated name keeps following it", files: generator,
			lines: line(prodWeb, op(first+".envFrom", "", `[{"configMapRef": {"name": "prod-app-5t9b2g4h6k"}}]`)),
			diff:  newPatchHead + "+spec:\n+  template:\n+    spec:\n+      containers:\n+      - name: web\n+        envFrom:\n+        - configMapRef:\n+            name: app\n" + newPatchEntry},
		{name: "a new object", files: repository, to: "overlays/prod", lines: line("v1 ConfigMap shop/prod-flags", op("apiVersion", "", `"v1"`), op("kind", "", `"ConfigMap"`),
			op("metadata.name", "", `"prod-flags"`), op("metadata.namespace", "", `"shop"`), op("data.a", "", `"b"`)),
			diff: "overlays/prod/configmap-flags.yaml\n+apiVersion: v1\n+kind: ConfigMap\n+metadata:\n+  name: flags\n+data:\n+  a: b\n" + prodFile + "\n+  - configmap-flags.yaml"},
		{name: "a deletion", files: repository, lines: line(prodWeb, op("kind", `"Deployment"`, "")), diff: newPatchHead + "+$patch: delete\n" + newPatchEntry},
		{name: "a value that two objects share", files: twoUsers, lines: line(prodWeb, newImage), other: "deployment/prod-worker",
			diff: prodFile + "\n-  - {name: shop/web, newTag: \"1.4\"}\n+  - {name: shop/web, newTag: \"1.5\"}"},
		{name: "a shared value that is an item's key", lines: line("shop.example/v1 Queue shop/prod-orders", op("spec.size", "80", "81")), other: ".containerPort would change to 81",
			files: prodWith("replacements:\n  - source: {kind: Queue, fieldPath: spec.size}\n    targets: [{select: {kind: Deployment}, fieldPaths: [" + pod + ".containers.0.ports.0.containerPort]}]\n" +
				"patches:\n  - patch: '{apiVersion: shop.example/v1, kind: Queue, metadata: {name: orders}, spec: {size: 80}}'\n"),
			diff: prodFile + "\n-  - patch: '{apiVersion: shop.example/v1, kind: Queue, metadata: {name: orders}, spec: {size: 80}}'" +
				"\n+  - patch: '{apiVersion: shop.example/v1, kind: Queue, metadata: {name: orders}, spec: {size: 81}}'"},
		{name: "both of them were pushed", files: twoUsers, lines: line(prodWeb, newImage) + line("apps/v1 Deployment shop/prod-worker", newImage),
			diff: prodFile + "\n-  - {name: shop/web, newTag: \"1.4\"}\n+  - {name: shop/web, newTag: \"1.5\"}"},
		{name: "a base that is deployed as it is", files: repository, lines: line("apps/v1 Deployment dev/web", scaled), other: "in the overlay overlays/test",
			diff: strings.Replace(scaledDiff, "web.yaml", "base/web.yaml", 1)},

		{name: "an overlay and its variant", files: variant, lines: line(prodWeb, scaled), refusal: "the overlay overlays/prod and the overlay overlays/prod-eu"},
		{name: "two overlays", files: repository.with(tree{"overlays/eu/kustomization.yaml": prod}), lines: line(prodWeb, scaled), refusal: "the overlay overlays/eu and the overlay overlays/prod"},
		{name: "another value", files: prodWith("replicas:\n  - {name: web, count: 4}\n"), lines: line(prodWeb, scaled), refusal: "In the overlay overlays/prod, spec.replicas"},
		{name: "an overlay that does not render", files: prodWith("  - lost.yaml\n"), lines: line(prodWeb, scaled), refusal: "Cannot render the overlay overlays/prod: overlays/prod/lost.yaml is missing."},
		{name: "a replacement", files: prodWith(`replacements:
  - source: {kind: Queue, fieldPath: spec.size}
    targets: [{select: {kind: Deployment}, fieldPaths: [spec.replicas]}]
`), lines: line(prodWeb, op("spec.replicas", "1", "5")), refusal: "a replacement or a transformer"},
		{name: "a new object, and no overlay named", files: repository, lines: line("v1 ConfigMap shop/flags", op("kind", "", `"ConfigMap"`)), refusal: "Name the overlay"},
	} {
		t.Run(s.name, s.check)
	}
}

func TestANewPatchHasTheOverlaysLineEndings(t *testing.T) {
	sandboxtest.KubectlOnPath(t)
	repository.with(tree{prodFile: strings.ReplaceAll(prod, "\n", "\r\n")}).enter(t)
	p, err := Prepare(t.Context(), Request{Dir: ".", Pushes: pushesOf(t, line(prodWeb, scaled))})
	if err == nil {
		err = p.Write()
	}
	want := strings.ReplaceAll(patchHead+"spec:\n  replicas: 5\n", "\n", "\r\n")
	if got := readTree(t)["overlays/prod/deployment-web-patch.yaml"]; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnOverlayNeedsItsProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	// The base has the object too, and must not be taken for its source.
	scene{files: repository.replacing(prodFile, "namePrefix: prod-\n", ""), lines: line(web, scaled), refusal: "needs kustomize or kubectl"}.check(t)
}

func TestABaseBehindALinkIsRendered(t *testing.T) {
	sandboxtest.KubectlOnPath(t)
	repository.replacing(prodFile, "../../base", "../shared").enter(t)
	if err := os.Symlink(filepath.Join("..", "base"), "overlays/shared"); err != nil {
		t.Fatal(err)
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	p, err := Prepare(t.Context(), Request{Dir: "overlays/prod", Pushes: pushesOf(t, line(prodWeb, scaled))})
	if err != nil || len(p.Files()) != 2 {
		t.Fatalf("got %v", err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("a copy of the files is left: %v", left)
	}
}
