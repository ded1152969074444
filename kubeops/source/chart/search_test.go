package chart

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
)

const (
	inWeb    = "deployment/my-shop "
	inWorker = "deployment/my-shop-worker "
	inConfig = "configmap/my-shop "
)

func shopWith(t testing.TB, values string) (source.Files, source.Rendered) {
	t.Helper()
	files := checkout(t, map[string]string{"prod.yaml": values})
	return files, theRelease(t, files, nil, Options{Chart: shop, Release: "my", Values: []string{filepath.Join(files.Dir(), "prod.yaml")}})
}

func TestTheValuesThatMakeAChange(t *testing.T) {
	for name, c := range map[string]struct {
		values  string
		changes []string
		want    string
		others  []string
	}{
		"one of many ones":        {changes: []string{inWeb + "spec.replicas = 3"}, want: "copies: 3"},
		"a value with a schema":   {changes: []string{inWeb + "MAIN.imagePullPolicy = Always"}, want: "image: {pullPolicy: Always}"},
		"a value with no default": {changes: []string{inWeb + "spec.minReadySeconds = 20"}, want: "settle: 20"},
		"a value inside a with":   {changes: []string{inWeb + "POD.priorityClassName = high"}, want: "scheduling: {class: high}"},
		"a map with no default": {
			changes: []string{inWorker + "POD.affinity = {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}"},
			want:    "worker: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}",
		},
		"the tag that moves nothing else": {
			values: "image: {tag: v1}", changes: []string{inWorker + "MAIN.image ~ [v1, '1.10']"}, want: "{image: {tag: v1}, worker: {tag: '1.10'}}",
		},
		"a blank tag that is shared": {
			changes: []string{inWeb + "MAIN.image ~ ['1.4', '1.5']"}, want: "image: {tag: '1.5'}",
			others: []string{inWorker + "spec.template.spec.containers[name=worker].image"},
		},
		"repository and tag of two objects": {
			changes: []string{inWeb + "MAIN.image = registry.example/fix/web:2", inWorker + "MAIN.image = registry.example/fix/web:2"},
			want:    "image: {repository: fix/web, tag: '2'}",
		},
		"a registry with a port": {
			values:  "image: {tag: v1}",
			changes: []string{inWeb + "MAIN.image = local:5000/a/b/c:v2", inWorker + "MAIN.image = local:5000/a/b/c:v2"},
			want:    "image: {registry: 'local:5000', repository: a/b/c, tag: v2}",
		},
		"a digest": {
			changes: []string{inWeb + "MAIN.image ~ [':1.4', '@sha256:ab']", inWorker + "MAIN.image ~ [':1.4', '@sha256:ab']"},
			want:    "image: {digest: 'sha256:ab'}",
		},
		"arguments, one of which refuses a marker": {
			changes: []string{inWeb + "MAIN.args = [--level=debug, --format=text, --trace]"}, want: "{level: debug, format: text, extraArgs: [--trace]}",
		},
		"an argument that goes": {values: "extraArgs: [-a, -b]", changes: []string{inWeb + "MAIN.args[2] = null"}, want: "extraArgs: [-b]"},
		"a number":              {changes: []string{inWeb + "MAIN.env[0].value = '2048'"}, want: "maxBody: 2048"},
		"a large number":        {changes: []string{inWeb + "MAIN.env[0].value = '20000000'"}, want: "maxBody: '20000000'"},
		"a subtree": {
			changes: []string{inWeb + "MAIN.resources = {limits: {memory: 1Gi}, requests: {cpu: 1}}"},
			want:    "resources: {limits: {cpu: null, memory: 1Gi}, requests: {cpu: 1}}",
		},
		"a removal of one's own needs no null": {
			values: "nodeSelector: {disk: ssd, zone: a}", changes: []string{inWeb + "POD.nodeSelector.zone = null"}, want: "nodeSelector: {disk: ssd}",
		},
		"a map that goes takes one null": {changes: []string{inWeb + "MAIN.resources.limits = null"}, want: "resources: {limits: null}"},
		"a removal that would bare a default": {
			values: "resources: {limits: {cpu: 2}}", changes: []string{inWeb + "MAIN.resources.limits.cpu = null"}, want: "resources: {limits: {cpu: null}}",
		},
		"an annotation beside the chart's": {
			changes: []string{inWeb + `spec.template.metadata.annotations["a.b/c"] = "true"`}, want: `podAnnotations: {a.b/c: "true"}`,
		},
		"a list is copied from the defaults": {
			changes: []string{inWeb + "POD.tolerations += {key: gpu, operator: Exists}"},
			want:    "tolerations: [{key: spot, operator: Exists}, {key: gpu, operator: Exists}]",
		},
		"a field of a default item": {
			changes: []string{inWeb + "POD.tolerations[0].effect = NoSchedule"}, want: "tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]",
		},
		"a variable in a list": {changes: []string{inWeb + "MAIN.env += {name: DEBUG, value: '1'}"}, want: "extraEnv: [{name: DEBUG, value: '1'}]"},
		"a variable in a map":  {changes: []string{inWorker + "MAIN.env += {name: TRACE, value: '1'}"}, want: "settings: {TRACE: '1'}"},
		"a variable that the chart sorts": {
			changes: []string{inWorker + "MAIN.env += {name: DEBUG, value: 'on'}"}, want: "settings: {DEBUG: 'on'}",
			others: []string{inWorker + "spec.template.spec.containers[name=worker].env"},
		},
		"a variable that goes from a map": {values: "settings: {A: b}", changes: []string{inWorker + "MAIN.env[0] = null"}, want: "settings: {}"},
		"an item that the chart spells": {
			changes: []string{"ingress/my-shop spec.rules += {host: b.example, http: {paths: [{path: /b, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}"},
			want:    "hosts: [{host: shop.example, path: /}, {host: b.example, path: /b}]",
		},
		"a block that goes": {changes: []string{inWeb + "MAIN.livenessProbe = null"}, want: "probe: {enabled: false}"},
		"a block that comes, and differs": {
			changes: []string{inWeb + "MAIN.ports = [{name: metrics, containerPort: 9100, protocol: TCP}]"}, want: "metrics: {enabled: true, port: 9100}",
		},
		"lines of a config file": {
			changes: []string{inConfig + `data["app.ini"] ~ [idle = 1, idle = 4]`, inConfig + `data["app.ini"] ~ ["on\n", "on\nsearch = off\n"]`},
			want:    "{pool: {idle: 4}, features: {search: 'off'}}",
		},
		"a line between those of a list": {
			changes: []string{inConfig + `data.chain ~ ["auth;\n", "auth;\nuse limit;\n"]`}, want: "filters: [{name: auth}, {name: limit}, {name: gzip}]",
		},
		"a value in other units": {changes: []string{inConfig + "data.timeout = '300'"}, want: "timeoutMinutes: 5"},
		"YAML within a text": {
			values: "app: {db: {version: '1.10'}}", changes: []string{inConfig + `data.app = "db:\n  tls:\n    verify: true\n  version: \"1.20\"\n"`},
			want: "app: {db: {version: '1.20', tls: {verify: true}}}",
		},
		"a list within a line": {changes: []string{inConfig + "data.origins = b.example,c.example,d.example"}, want: "origins: [b.example, c.example, d.example]"},
		"a word that switches": {changes: []string{inConfig + "data.quorum = majority"}, want: "mode: replicated"},
		"a text keeps its template": {
			changes: []string{inConfig + "data.banner ~ [Come in, Go away]"}, want: `banner: "Welcome to {{ .Release.Name }}.\nWe are open.\nGo away.\n"`,
		},
		"a subchart and a global": {
			changes: []string{"configmap/my-sessions data.memory = 256mb", "configmap/my-sessions data.zone = b"},
			want:    "sessions: {memory: 256, global: {zone: b}}",
		},
		"a global that is set": {values: "global: {zone: a}", changes: []string{"configmap/my-sessions data.zone = b"}, want: "global: {zone: b}"},
		"two variables that the chart sorts": {
			changes: []string{inWorker + "MAIN.env += {name: B, value: x}", inWorker + "MAIN.env += {name: A, value: z}"}, want: "settings: {A: z, B: x}",
			others: []string{inWorker + "spec.template.spec.containers[name=worker].env"},
		},
		"an object that goes": {changes: []string{"configmap/my-sessions"}, want: "sessions: {enabled: false}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files, r := shopWith(t, c.values)
			placed, others := place(t, files, r, c.changes...)
			if got := edited(placed.Files)["prod.yaml"]; !object.Equal(parsed(t, got), parsed(t, c.want)) {
				t.Errorf("the values are\n%s\nwant %s", got, c.want)
			}
			if !slices.Equal(others, c.others) {
				t.Errorf("also moved %q, want %q", others, c.others)
			}
		})
	}
}

func TestANewObjectGoesAmongTheChartsExtras(t *testing.T) {
	t.Parallel()
	files, r := shopWith(t, "")
	const added = "{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}"
	placed, err := r.Place(t.Context(), files, source.Goal{Before: r.Objects, Wants: []source.Want{{Want: parsed(t, added)}}})
	check(t, err)
	if got := edited(placed.Files)["prod.yaml"]; !object.Equal(parsed(t, got), parsed(t, "extraObjects: ["+added+"]")) {
		t.Errorf("the values are\n%s", got)
	}
}

func TestWhatNoValueReaches(t *testing.T) {
	for change, want := range map[string][]string{
		inWeb + "POD.terminationGracePeriodSeconds = 60":           {"No value", "spec.template.spec.terminationGracePeriodSeconds", "shop/templates/web.yaml"},
		inWeb + "spec.template.metadata.annotations.team = other":  {"No value", "annotations.team"}, // podAnnotations would repeat the key
		inWeb + "spec.replicas = 99":                               {"spec.replicas", "a new value for copies", "helm says", "50"},
		inConfig + "data.timeout = '90'":                           {"No setting of timeoutMinutes", "shop/templates/config.yaml"},
		inConfig + `data["app.ini"] ~ ["on\n", "on\nads = off\n"]`: {"in another order"},
		"ingress/my-shop": {"removes ingress/my-shop", "shop/templates/ingress.yaml"},
		"secret/my-shop stringData.password = hunter2": {"never written"},
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			files, r := shopWith(t, "")
			_, err := r.Place(t.Context(), files, goalOf(t, r.Objects, change))
			wantSaid(t, err, want...)
		})
	}
}

func TestWhatIsRandomDoesNotMove(t *testing.T) {
	t.Parallel()
	files := checkout(t, map[string]string{
		"chart/Chart.yaml":  "{apiVersion: v2, name: dice, version: 1.0.0}",
		"chart/values.yaml": "size: 1",
		"chart/templates/all.yaml": `
apiVersion: v1
kind: ConfigMap
metadata:
  name: dice
  annotations: {at: "{{ now.UnixNano }}"}
data:
  ca: {{ (genCA "x" 1).Cert | quote }}
  conf: |
    size = {{ .Values.size }}
    seed = {{ randAlphaNum 12 }}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate-{{ randAlpha 8 | lower }}}}
`})
	r := theRelease(t, files, nil, Options{Chart: filepath.Join(files.Dir(), "chart"), Objects: []object.Ref{{APIVersion: "v1", Kind: "ConfigMap", Name: "dice"}}})
	placed, others := place(t, files, r, "configmap/dice data.conf ~ [size = 1, size = 2]")
	if !slices.Equal(placed.Flags, []string{"--set", "size=2"}) || others != nil {
		t.Errorf("flags %q, and also moved %q", placed.Flags, others)
	}
}

// BenchmarkAThousandValues has 100 components, with values that look alike and templates that refuse markers.
func BenchmarkAThousandValues(b *testing.B) {
	contents := map[string]string{"chart/Chart.yaml": "{apiVersion: v2, name: big, version: 1.0.0}"}
	values := object.Object{}
	for i := range 100 {
		name := fmt.Sprint("c", i)
		values[name] = parsed(b, "{enabled: true, n: 1, m: 1, mode: a, repo: app, tag: '', class: '', notes: {}, more: [], limits: {cpu: 1}}")
		contents["chart/templates/"+name+".yaml"] = strings.ReplaceAll(`{{- with .Values.NAME }}{{ if .enabled }}
{{- if ne .mode "a" }}{{ fail "mode" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, annotations: {{ toJson .notes }}}
spec:
  replicas: {{ .m }}
  paused: false
  template:
    spec:
      containers:
        - {name: app, image: "{{ .repo }}:{{ .tag | default 1 }}", env: {{ toJson .more }}, resources: {limits: {{ toJson .limits }}}}
{{ end }}{{ end }}`, "NAME", name)
	}
	contents["chart/values.yaml"] = string(manifest.Print(values))
	files := checkout(b, contents)
	o := Options{Chart: filepath.Join(files.Dir(), "chart"), Objects: []object.Ref{{APIVersion: "apps/v1", Kind: "Deployment", Name: "c57"}}}
	for _, change := range []string{"spec.replicas = 2", "MAIN.image = app:2", "MAIN.env += {name: A, value: b}", "spec.paused = true"} {
		b.Run(change, func(b *testing.B) {
			for b.Loop() {
				r := theRelease(b, files, nil, o)
				_, err := r.Place(b.Context(), files, goalOf(b, r.Objects, "deployment/c57 "+change))
				if (err != nil) != strings.Contains(change, "paused") {
					b.Fatal(err)
				}
			}
		})
	}
}
