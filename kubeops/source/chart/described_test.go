package chart

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/plain"
)

// repository has the shop in charts/shop, and deploys app.yaml.
func repository(t *testing.T, contents map[string]string) (source.Files, []source.Rendered, Options) {
	t.Helper()
	files := checkout(t, contents)
	dir := filepath.Join(files.Dir(), "charts", "shop")
	check(t, os.CopyFS(dir, os.DirFS(shop)))
	app := plain.File{Path: filepath.Join(files.Dir(), "app.yaml"), Name: "app.yaml"}
	objects, err := app.Render(t.Context(), files)
	check(t, err)
	return files, []source.Rendered{{Source: app, Objects: objects}}, Options{Charts: []string{dir}, Objects: []object.Ref{web}}
}

const (
	helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: my, namespace: prod}
spec:
`
	fromGit = helmRelease + "  chart: {spec: {chart: ./charts/shop, sourceRef: {kind: GitRepository, name: all}}}\n"

	application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: my, namespace: argocd}
spec:
  destination: {namespace: prod}
`
	inGit = application + "  source:\n    path: charts/shop\n    helm:\n"

	sharedValues = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: shared, namespace: prod}, data: {values.yaml: 'copies: 2', count: '7'}}\n"
	moreCopies   = inWeb + "spec.replicas = 4"
)

func TestWhereADescribedReleaseTakesAChange(t *testing.T) {
	for name, c := range map[string]struct {
		// In these files, «old|new» is what changes.
		files   map[string]string
		changes []string
		notes   []string
	}{
		"Flux: values": {files: map[string]string{"app.yaml": fromGit + "  values:\n    copies: «2|4» # enough\n"}},
		"Flux: a chart by name, in another version": {
			files: map[string]string{"app.yaml": helmRelease + "  chart: {spec: {chart: shop, version: 1.3.0, sourceRef: {kind: HelmRepository}}}\n«|  values:\n    copies: 4\n»"},
			notes: []string{"version 1.2.0 of the chart, but the release uses 1.3.0"},
		},
		"Flux: chartRef": {files: map[string]string{"app.yaml": helmRelease + "  chartRef: {kind: OCIRepository, name: oci}\n  values: {copies: «2|4»}\n" +
			"---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: oci, namespace: prod}, spec: {url: 'oci://registry.example/shop'}}\n"}},
		"Flux: valuesFrom": {
			files: map[string]string{"app.yaml": fromGit + "  valuesFrom: [{kind: ConfigMap, name: shared}, {kind: Secret, name: keys}]\n«|  values:\n    copies: 4\n»" + sharedValues},
			notes: []string{"overrides the one in the ConfigMap shared", "without the values in the Secret keys"},
		},
		"Flux: valuesFiles": {
			files: map[string]string{
				"prod.yaml": "level: warn",
				"app.yaml":  helmRelease + "  chart: {spec: {chart: charts/shop, valuesFiles: [charts/shop/values.yaml, prod.yaml]}}\n«|  values:\n    level: debug\n»",
			},
			changes: []string{inWeb + "MAIN.args[0] ~ [warn, debug]"},
		},
		"Flux: a post-renderer of another field": {
			files: map[string]string{"app.yaml": fromGit + "  postRenderers: [{kustomize: {patches: [{patch: 'spec: {paused: true}'}]}}]\n  values: {copies: «2|4»}\n"},
			notes: []string{"without the HelmRelease's postRenderers"},
		},
		"Argo CD: no values yet": {files: map[string]string{"app.yaml": application + "  source:\n    path: charts/shop\n«|    helm:\n      valuesObject:\n        copies: 4\n»"}},
		"Argo CD: a text block":  {files: map[string]string{"app.yaml": inGit + "      values: |\n        # busy\n        copies: «2|4»\n"}},
		"Argo CD: valuesObject hides the text": {
			files: map[string]string{"app.yaml": inGit + "      values: 'copies: 4'\n      valuesObject:\n        level: warn\n«|        copies: 4\n»"},
		},
		"Argo CD: parameters win": {
			files: map[string]string{"app.yaml": inGit + "      valuesObject: {copies: 3}\n      parameters:\n      - name: copies\n        value: '«2|4»'\n" +
				"      - name: worker.tag\n        value: «v1|'2'»\n«|        forceString: true\n»      - {name: 'tolerations[0].key', value: «a|b»}\n" +
				"      - {name: 'extraArgs[0]', value: x}\n"},
			changes: []string{moreCopies, inWorker + "MAIN.image ~ [v1, '2']", inWeb + "POD.tolerations[0].key = b"},
		},
		"Argo CD: the last file of its own": {files: map[string]string{
			"app.yaml":  inGit + "      valueFiles: [/prod.yaml, values.yaml, ../../eu.yaml, none.yaml]\n      ignoreMissingValueFiles: true\n",
			"prod.yaml": "copies: 9\n", "eu.yaml": "level: warn\n«|copies: 4\n»",
		}},
		"Argo CD: never the chart's own values": {
			files: map[string]string{"app.yaml": inGit + "      valueFiles: [values.yaml]\n«|      valuesObject:\n        copies: 4\n»"},
		},
		"Argo CD: not a file that another reads": {
			files: map[string]string{
				"common.yaml": "copies: 2\n",
				"app.yaml": inGit + "      valueFiles: [/common.yaml]\n«|      valuesObject:\n        copies: 4\n»---\n" +
					strings.NewReplacer("prod", "test", "name: my", "name: test").Replace(inGit) + "      releaseName: my\n      valueFiles: [/common.yaml]\n",
			},
			notes: []string{"common.yaml, which stays as it is"},
		},
		"Argo CD: a file of another source": {files: map[string]string{
			"app.yaml":      application + "  sources:\n  - {ref: config}\n  - {chart: shop, helm: {valueFiles: [$config/env/prod.yaml]}}\n",
			"env/prod.yaml": "copies: «2|4»\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, want := map[string]string{}, map[string]string{}
			for name, content := range c.files {
				before[name] = oldOrNew.ReplaceAllString(content, "$1")
				if before[name] != content {
					want[name] = oldOrNew.ReplaceAllString(content, "$2")
				}
			}
			if c.changes == nil {
				c.changes = []string{moreCopies}
			}
			files, outer, o := repository(t, before)
			placed, others := place(t, files, theRelease(t, files, outer, o), c.changes...)
			if got := edited(placed.Files); !maps.Equal(got, want) || others != nil {
				t.Errorf("got  %q\nwant %q\nalso moved %q", got, want, others)
			}
			wantSaid(t, placed.Notes, c.notes...)
		})
	}
}

var oldOrNew = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

func TestWhatOverridesAHelmReleasesValues(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string]string{
		"  valuesFrom: [{kind: ConfigMap, name: shared, valuesKey: count, targetPath: copies}]\n" + sharedValues:    "copies is set by the ConfigMap shared",
		"  postRenderers: [{kustomize: {patches: [{target: {kind: Deployment}, patch: 'spec: {replicas: 2}'}]}}]\n": "postRenderers seem to set spec.replicas",
	} {
		files, outer, o := repository(t, map[string]string{"app.yaml": fromGit + spec})
		r := theRelease(t, files, outer, o)
		_, err := r.Place(t.Context(), files, goalOf(t, r.Objects, moreCopies))
		wantSaid(t, err, want)
	}
}

func TestAChartThatIsNotHere(t *testing.T) {
	t.Parallel()
	remote := helmRelease + "  chart: {spec: {chart: shop, version: 1.2.0, sourceRef: {kind: HelmRepository}}}\n"
	files, outer, o := repository(t, map[string]string{"app.yaml": remote + "---\n" + strings.NewReplacer("name: my", "name: db", "shop", "db").Replace(remote)})
	o.Charts = nil
	found, skipped := Releases(t.Context(), files, outer, o)
	if len(found) != 0 || len(skipped) != 1 {
		t.Errorf("found %v, skipped %v", found, skipped)
	}
	wantSaid(t, skipped, "the HelmRelease my in app.yaml: its chart shop 1.2.0 is not here", "helm pull", "--chart")
	o.Chart = shop
	wantSaid(t, theRelease(t, files, outer, o).Source, "the HelmRelease my in app.yaml")
}

func TestABrokenDescriptionIsNotPassedOverForItsChart(t *testing.T) {
	t.Parallel()
	files, outer, o := repository(t, map[string]string{"app.yaml": inGit + "      valueFiles: [gone.yaml]\n"})
	found, skipped := Releases(t.Context(), files, outer, o)
	if found != nil {
		t.Errorf("found %v", found)
	}
	wantSaid(t, skipped, "the Application my in app.yaml: gone.yaml")
}

func TestFluxNamesARelease(t *testing.T) {
	for spec, want := range map[string]string{
		"{}":                                     "prod my",
		"{targetNamespace: eu}":                  "eu eu-my",
		"{targetNamespace: eu, releaseName: it}": "eu it",
		"{targetNamespace: " + strings.Repeat("a", 52) + "}": strings.Repeat("a", 52) + " " + strings.Repeat("a", 40) + "-7dba2503822e",
	} {
		if name, namespace := (flux{}).identity(parsed(t, helmRelease+"  "+spec)); namespace+" "+name != want {
			t.Errorf("%s: got %s %s", spec, namespace, name)
		}
	}
}
