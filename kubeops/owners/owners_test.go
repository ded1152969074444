package owners_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

const service = `
apiVersion: v1
kind: Service
metadata:
  name: dns
  labels: {app: dns}
  annotations: {note: x}
  managedFields:
  - manager: helm
    operation: Apply
    apiVersion: v1
    time: "2024-05-06T07:08:09Z"
    fieldsV1:
      f:metadata: {f:labels: {f:app: {}}}
      f:spec:
        f:selector: {}
        f:ports:
          'k:{"port":53,"protocol":"TCP"}': {.: {}, f:port: {}, f:name: {}}
          'k:{"port":99,"protocol":"TCP"}': {}
  - damaged
  - {manager: broken, operation: Update, fieldsV1: {"k:{": {}}}
  - {manager: hollow, operation: Update, fieldsV1: 7}
  - manager: "edit\e[2J"
    operation: Update
    apiVersion: v1
    fieldsV1:
      f:metadata: {f:annotations: {.: {}, f:note: {}}}
      f:spec: {f:ports: {'k:{"port":53,"protocol":"UDP"}': {.: {}, f:port: {}, f:protocol: {}}}}
spec:
  type: ClusterIP
  selector: {app: dns}
  ports: [{port: 53, protocol: UDP}, {port: 53, name: tcp}]
`

const editor = "edit\x1b[2J"

func parse(t testing.TB, document string) object.Object {
	t.Helper()
	var o object.Object
	data, err := yaml.YAMLToJSON([]byte(document))
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func path(t testing.TB, s string) object.Path {
	t.Helper()
	p, err := object.ParsePath(s)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func names(managers []owners.Manager) string {
	var all []string
	for _, m := range managers {
		all = append(all, m.Name)
	}
	return strings.Join(all, " ")
}

func TestOf(t *testing.T) {
	o := parse(t, service)
	got := owners.Of(o)
	if names(got) != "helm "+editor || !got[0].Applies || got[1].Applies || got[0].Time.Second() != 9 {
		t.Fatalf("managers = %+v", got)
	}
	const want = "[metadata.labels.app spec.ports[port=53,protocol=TCP].name spec.ports[port=53,protocol=TCP].port spec.ports[port=99,protocol=TCP] spec.selector]"
	if fields := got[0].Fields; fmt.Sprint(fields) != want || fields[1][2].Index != 1 || fields[3][2].Index != -1 {
		t.Errorf("fields = %#v", fields)
	}
	if s := got[0].Summary(); s != "5 fields: spec.ports, labels, spec.selector" {
		t.Errorf("Summary = %q", s)
	}
	if !owners.Applies(o, "helm", "") || owners.Applies(o, "helm", "status") || owners.Applies(o, editor, "") {
		t.Error("Applies is wrong")
	}
}

func TestIndex(t *testing.T) {
	x := owners.NewIndex(parse(t, service))
	for _, c := range []struct{ path, owning, touching string }{
		{"spec", "", "helm " + editor},
		{"spec.type", "", ""},
		{"spec.selector.app", "helm", "helm"},
		{"spec.selector.new", "helm", "helm"},
		{"metadata.labels.new", "", ""},
		{"metadata.annotations.new", "", ""},
		{"spec.ports[0].port", editor, editor},
		{"spec.ports[1].name", "helm", "helm"},
		{"spec.ports[name=tcp]", "helm", "helm"},
		{"spec.ports[port=53,protocol=UDP].name", "", ""},
		{"spec.ports[7].port", "", ""},
	} {
		p := path(t, c.path)
		if owning, touching := names(x.Owning(p)), names(x.Touching(p)); owning != c.owning || touching != c.touching {
			t.Errorf("%s: owning %q and touching %q, want %q and %q", c.path, owning, touching, c.owning, c.touching)
		}
	}
}

func TestAppliedByNobodyIsNil(t *testing.T) {
	if got := owners.AppliedBy(parse(t, service), editor, ""); got != nil {
		t.Errorf("AppliedBy = %v", got)
	}
}

func TestReleaseTakesAnEmptiedMapAlong(t *testing.T) {
	o := parse(t, service)
	entries, released, err := owners.Release(o, editor, path(t, "metadata.annotations.note"), "")
	if err != nil || fmt.Sprint(released) != "[metadata.annotations.note]" {
		t.Fatalf("released %v, %v", released, err)
	}
	if got := owners.NewIndex(object.With(o, entries, "metadata", "managedFields")).Touching(path(t, "metadata.annotations")); got != nil {
		t.Errorf("annotations are still owned by %q", names(got))
	}
}

func TestReleaseErrors(t *testing.T) {
	for _, c := range []struct{ from, field, to, want string }{
		{"nobody", "", "", `service/dns has no manager "nobody"; it has helm, edit\x1b[2J`},
		{"helm", "metadata.annotations", "", `it belongs to edit\x1b[2J`},
		{"helm", "spec.type", "", "nobody does (the object's managers: helm, "},
		{"helm", "spec.typo", "", "there is no such field"},
		{"helm", "spec.selector.app", "", "spec.selector is managed only as a whole"},
		{"helm", "spec.ports[1].port", "", "release spec.ports[1] instead"},
		{"helm", "", "helm", "to itself"},
		{"helm", "", strings.Repeat("x", 129), "at most 128 bytes"},
	} {
		if _, _, err := owners.Release(parse(t, service), c.from, path(t, c.field), c.to); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestNormalizeErrors(t *testing.T) {
	const good = `{manager: m, operation: Apply, apiVersion: v1, fieldsV1: {"f:data": {}}}`
	with := func(old, now string) string { return strings.Replace(good, old, now, 1) }
	many := good
	for i := range 11 {
		many += "," + with("m, operation: Apply", fmt.Sprint("m", i, ", operation: Update"))
	}
	for entries, want := range map[string]string{
		"text":                              "[0]: an entry must be a map",
		with("Apply", "Patch"):              "Apply or Update",
		with("manager", "manger"):           `unknown field "manger"`,
		with("manager: m", "manager: 1"):    "manager must be a string",
		with("manager: m", "time: noon"):    `time "noon"`,
		with("manager: m", "fieldsType: x"): "must be FieldsV1",
		with(": m", `: "a\tb"`):             "not printable",
		with("f:data", "data"):              `the key "data"`,
		with("f:data", "x:data"):            `the key "x:data"`,
		with("{}", "1"):                     `fieldsV1["f:data"] must be a map`,
		with(`"f:data": {}`, ""):            "names no field",
		good + "," + good:                   "[1]: it repeats entry 0",
		many:                                "11 Update entries",
	} {
		if _, err := owners.Normalize(object.List(parse(t, "e: ["+entries+"]"), "e")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entries, err, want)
		}
	}
}

func TestSameEntries(t *testing.T) {
	const (
		a = `{manager: a, operation: Apply, apiVersion: v1, time: "2010-10-10T0:00:00Z", fieldsV1: {"f:x": {}}}`
		b = `{manager: b, operation: Update, apiVersion: v1, fieldsV1: {"f:y": {}}}`
	)
	list := func(s string) []any { return object.List(parse(t, "e: ["+s+"]"), "e") }
	for other, want := range map[string]bool{
		b + "," + a: true,
		b + "," + strings.Replace(a, "T0:", "T00:", 1):     true,
		b + "," + strings.Replace(a, "2010", "2011", 1):    false,
		b + "," + strings.Replace(a, "f:x", "f:z", 1):      false,
		b + "," + strings.Replace(a, "Apply", "Update", 1): false,
		a + "," + a: false,
		a + ",junk": false,
		"":          false,
	} {
		if got := owners.SameEntries(list(a+","+b), list(other)); got != want {
			t.Errorf("%s: got %v", other, got)
		}
	}
}

func consequence(o object.Object, manager string, changed []object.Path) string {
	said, _ := owners.Consequence(o, manager, changed, func(string) bool { return false })
	return said
}

func TestConsequenceOfEachChoice(t *testing.T) {
	changed := []object.Path{path(t, "spec.selector.app")}
	argo := parse(t, strings.Replace(service, "manager: helm", "manager: argocd-controller", 1))
	for want, got := range map[string]string{
		"The next helm upgrade works, and overwrites this.":              consequence(parse(t, service), "helm", changed),
		"The next apply by argocd-controller conflicts or reverts this.": consequence(argo, "kamend", changed),
		`Recorded as the work of edit\x1b[2J, which may overwrite it.`:   consequence(parse(t, service), editor, []object.Path{path(t, "spec.type")}),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkOwningEveryLine indexes an object of 10,000 lines and asks about each.
func BenchmarkOwningEveryLine(b *testing.B) {
	var env []any
	var lines []object.Path
	fields := object.Object{}
	for i := range 5000 {
		name := fmt.Sprint("V", i)
		env = append(env, object.Object{"name": name, "value": "x"})
		fields[`k:{"name":"`+name+`"}`] = object.Object{".": object.Object{}, "f:name": object.Object{}, "f:value": object.Object{}}
		item := object.Fields("env").Item(i, object.Key{Name: "name", Value: name})
		lines = append(lines, item.Field("name"), item.Field("value"))
	}
	entry := object.Object{"manager": "m", "fieldsV1": object.Object{"f:env": fields}}
	o := object.With(object.Object{"env": env}, []any{entry}, "metadata", "managedFields")
	for b.Loop() {
		x := owners.NewIndex(o)
		for _, p := range lines {
			if len(x.Owning(p)) != 1 {
				b.Fatal(p)
			}
		}
	}
}
