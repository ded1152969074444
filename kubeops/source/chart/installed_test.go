package chart

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestTheFileThatSetsAValueIsTheOneThatChanges(t *testing.T) {
	t.Parallel()
	files := checkout(t, map[string]string{
		"common.yaml": "# for all\ncopies: 2 # enough\nlevel: warn\n",
		"prod.yaml":   "level: 'error'\n",
	})
	r := theRelease(t, files, nil, Options{Chart: shop, Values: []string{filepath.Join(files.Dir(), "common.yaml"), filepath.Join(files.Dir(), "prod.yaml")}})
	placed, _ := place(t, files, r, inWeb+"spec.replicas = 4", inWeb+"spec.revisionHistoryLimit = 9", inWeb+"MAIN.args[0] = --level=debug")
	want := map[string]string{"common.yaml": "# for all\ncopies: 4 # enough\nlevel: warn\n", "prod.yaml": "level: 'debug'\nhistory: 9\n"}
	if got := edited(placed.Files); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	wantSaid(t, placed.Notes, "seems to be named my.")
}

func TestFlagsForWhatHelmCreateMakes(t *testing.T) {
	t.Parallel()
	files := checkout(t, nil)
	dir := filepath.Join(files.Dir(), "shop")
	check(t, exec.Command("helm", "create", dir).Run())
	r := theRelease(t, files, nil, Options{Charts: []string{dir}})
	placed, others := place(t, files, r, inWeb+"MAIN.image = nginx:2", inWeb+"MAIN.resources = {limits: {memory: 1Gi}}",
		inWeb+"MAIN.livenessProbe = null", inWeb+"POD.tolerations = [{key: a}]")
	want := `--set-string image.tag=2 --set livenessProbe.httpGet=null --set resources.limits.memory=1Gi --set-json tolerations=[{"key":"a"}]`
	if got := strings.Join(placed.Flags, " "); got != want || others != nil || placed.Files.Edits() != nil {
		t.Errorf("flags %s, and also moved %q", got, others)
	}
	wantSaid(t, placed.Notes, "replace the whole list tolerations")
}

var echoChart = map[string]string{
	"Chart.yaml":         "{apiVersion: v2, name: echo, version: 1.0.0}",
	"templates/all.yaml": "apiVersion: v1\nkind: Echo\nmetadata: {name: echo}\nspec: {{ toJson .Values }}",
}

func TestHelmReadsFlagsAsTheyAreMeant(t *testing.T) {
	t.Parallel()
	c, err := load(checkout(t, echoChart).Dir())
	check(t, err)
	values := object.Object{"list": []any{"a,b", int64(1)}, "empty": object.Object{}, "half": 0.5, "big": int64(1) << 40, "yes": true}
	for i, s := range []string{"", "a,b", `a\b`, "{a}", "a=b", "a.b/c", "a[0]", "007", "12", "True", "null", "1.10", "--debug", " $(x) 'y' ", "two\nlines", "é"} {
		values[fmt.Sprint("text", i)] = s
		if s != "" {
			values[fmt.Sprint("key", i)] = object.Object{s: "v"}
			if p := object.Fields("a", s).Item(2); flagPath(flagName(p)).String() != p.String() {
				t.Errorf("%s is read back as %s", p, flagPath(flagName(p)))
			}
		}
	}
	documents, err := release{chart: c, name: "r", namespace: "n", layers: []layer{{values: values, asFlags: true}}}.render(t.Context())
	check(t, err)
	for _, e := range editsBetween(object.Map(documents[0].object, "spec"), values, nil) {
		t.Errorf("%s does not arrive as %q", e.path, e.value)
	}
}

func TestTheReleaseNameIsWorkedOut(t *testing.T) {
	t.Parallel()
	files := checkout(t, nil)
	for name, want := range map[string]string{"eu-shop": "eu", "eu-shop-worker": "eu", "shop": "shop", "shop-eu-worker": "shop-eu", "other": ""} {
		sought := web
		sought.Name = name
		found, skipped := Releases(t.Context(), files, nil, Options{Chart: shop, Objects: []object.Ref{sought}})
		if want == "" {
			wantSaid(t, skipped, "does not render deployment/other", "--release")
		} else if len(found) != 1 || found[0].Source.(*installed).original.name != want {
			t.Errorf("%s: found %v, skipped %v; want the release %s", name, found, skipped, want)
		}
	}
}

func TestAPackedChartWithAPackedSubchart(t *testing.T) {
	t.Parallel()
	files := checkout(t, nil)
	dir := filepath.Join(files.Dir(), "shop")
	check(t, os.CopyFS(dir, os.DirFS(shop)))
	check(t, exec.Command("helm", "package", dir+"/charts/cache", "-d", dir+"/charts").Run())
	check(t, os.RemoveAll(dir+"/charts/cache"))
	check(t, exec.Command("helm", "package", dir, "-d", files.Dir()).Run())
	for _, path := range []string{dir, dir + "-1.2.0.tgz"} {
		placed, _ := place(t, files, theRelease(t, files, nil, Options{Chart: path, Release: "my"}), "configmap/my-sessions data.memory = 1mb")
		if !slices.Equal(placed.Flags, []string{"--set", "sessions.memory=1"}) {
			t.Errorf("%s: %q", path, placed.Flags)
		}
	}
}

func TestWhatCannotBeRendered(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, content, values, release, want string }{
		{file: "Chart.yaml", content: "{apiVersion: v2, name: echo, version: 1.0.0, dependencies: [{name: db, version: 1.0.0}]}", want: "missing in charts/ directory: db"},
		{file: "Chart.yaml", content: "{}", want: "no Chart.yaml with a name"},
		{file: "templates/a.yaml", content: `{{ required "give \x1b[2Ja host" .Values.host }}`, want: `give \x1b[2Ja host. Name the release's values with --values`},
		{file: "templates/a.yaml", content: `{{ fail (print "weak: " .Values.db.password) }}`, values: "db: {password: hunter2hunter2}", want: "weak: (hidden)"},
		{values: "a: [b", want: "prod.yaml"},
		{values: "- a", want: "prod.yaml is not a map of values"},
		{values: "{a: b, sops: {mac: x}}", want: "encrypted"},
		{release: "--help", want: "invalid release name"},
	} {
		contents := maps.Clone(echoChart)
		contents["prod.yaml"] = c.values
		if c.file != "" {
			contents[c.file] = c.content
		}
		files := checkout(t, contents)
		o := Options{Chart: files.Dir(), Release: c.release, Objects: []object.Ref{web}}
		if c.values != "" {
			o.Values = []string{filepath.Join(files.Dir(), "prod.yaml")}
		}
		_, skipped := Releases(t.Context(), files, nil, o)
		wantSaid(t, skipped, "Cannot render the chart", c.want)
	}
}

func TestWithoutHelm(t *testing.T) {
	files := checkout(t, nil)
	t.Setenv("PATH", files.Dir())
	_, skipped := Releases(t.Context(), files, nil, Options{Chart: shop, Objects: []object.Ref{web}})
	wantSaid(t, skipped, "helm is not on PATH")
}

func TestNothingIsFetchedOrLeftBehind(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("helm asked for %s", r.URL) }))
	defer server.Close()
	contents := maps.Clone(echoChart)
	contents["values.yaml"], contents[schemaFile] = "size: 1", fmt.Sprintf(`{"$ref": "%s/schema.json"}`, server.URL)
	files, temp := checkout(t, contents), t.TempDir()
	t.Setenv("TMPDIR", temp)
	r := theRelease(t, files, nil, Options{Chart: files.Dir(), Objects: []object.Ref{{APIVersion: "v1", Kind: "Echo", Name: "echo"}}})
	place(t, files, r, "echo/echo spec.size = 2")
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTheChartsOwnValuesLoseAKeyWithNoNull(t *testing.T) {
	t.Parallel()
	contents := maps.Clone(echoChart)
	contents["values.yaml"] = "limits:\n  cpu: 1\n  memory: 1Gi\n"
	files := checkout(t, contents)
	o := Options{Chart: files.Dir(), Values: []string{filepath.Join(files.Dir(), "values.yaml")}, Objects: []object.Ref{{APIVersion: "v1", Kind: "Echo", Name: "echo"}}}
	placed, _ := place(t, files, theRelease(t, files, nil, o), "echo/echo spec.limits.cpu = null")
	if got := edited(placed.Files)["values.yaml"]; got != "limits:\n  memory: 1Gi\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnObjectThatNeedsItsTypeToBeServed(t *testing.T) {
	t.Parallel()
	files := checkout(t, map[string]string{"Chart.yaml": echoChart["Chart.yaml"], "templates/all.yaml": `
{{- if and (.Capabilities.APIVersions.Has "a.example/v1") (.Capabilities.APIVersions.Has "a.example/v1/Monitor") }}
apiVersion: a.example/v1
kind: Monitor
metadata: {name: web}
spec: {every: {{ .Values.every | default "1m" }}}
{{- end }}`})
	r := theRelease(t, files, nil, Options{Chart: files.Dir(), Objects: []object.Ref{{APIVersion: "a.example/v1", Kind: "Monitor", Name: "web"}}})
	if placed, _ := place(t, files, r, "monitor/web spec.every = 5m"); !slices.Equal(placed.Flags, []string{"--set", "every=5m"}) {
		t.Errorf("flags %q", placed.Flags)
	}
}

func TestARefusalNamesTheSwitchThatLeavesAFieldOut(t *testing.T) {
	t.Parallel()
	files := checkout(t, map[string]string{"prod.yaml": "autoscaling: {enabled: true}"})
	dir := filepath.Join(files.Dir(), "shop")
	check(t, exec.Command("helm", "create", dir).Run())
	r := theRelease(t, files, nil, Options{Chart: dir, Release: "my", Values: []string{filepath.Join(files.Dir(), "prod.yaml")}})
	_, err := r.Place(t.Context(), files, goalOf(t, r.Objects, moreCopies))
	wantSaid(t, err, "because of autoscaling.enabled", "shop/templates/deployment.yaml")
}
