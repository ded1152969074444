package rules

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/schema"
)

var corpus = flag.String("corpus", "", "a folder with crds.jsonl and objects/*.yaml, whose limits to sweep too")

const boundedDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.limits.example.com}
spec:
  group: limits.example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          status: {type: object, required: [phase], properties: {phase: {type: string}}}
          spec:
            type: object
            required: [size, mode, note]
            properties:
              size: {type: integer, minimum: 1, maximum: 9}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}
              step: {type: integer, multipleOf: 5}
              mode: {type: string, default: calm, minLength: 2, maxLength: 4}
              note: {type: string, nullable: true}
              address: {type: string, format: ipv4}
              share: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+%$'}
              tags: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: string, pattern: '^[a-z]+$'}}
              zones: {type: array, minItems: 1, maxItems: 2, items: {type: string, maxLength: 3}}
              members:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, weight]
                  properties: {name: {type: string}, weight: {type: integer, maximum: 100}, role: {type: string}}
`

const boundedObject = `
apiVersion: limits.example.com/v1
kind: Pool
metadata: {name: main}
spec:
  size: 3
  ratio: 0.5
  step: 10
  note: null
  address: 10.0.0.1
  share: 10%
  tags: {a.b/c: red}
  zones: [one]
  members: [{name: a, weight: 50}]
`

func TestLimitsAreWordedForTheirField(t *testing.T) {
	versions := object.List(parse(boundedDefinition), "spec", "versions")
	s := schema.FromDefinition(object.Map(asMap(versions[0]), "schema", "openAPIV3Schema"), nil)
	valid := parse(boundedObject)
	with := func(old, now string) object.Object { return parse(strings.Replace(boundedObject, old, now, 1)) }
	for name, c := range map[string]struct {
		live, desired object.Object
		want          string
	}{
		"a new object":        {nil, valid, ""},
		"a bound":             {valid, with("size: 3", "size: 0"), "spec.size: size must be at least 1."},
		"an exclusive bound":  {valid, with("0.5", "1"), "spec.ratio: ratio must be less than 1."},
		"a pattern":           {valid, with("red", "Red"), `spec.tags["a.b/c"]: a.b/c must match the pattern ^[a-z]+$.`},
		"a length in letters": {valid, with("[one]", "[ééé, four]"), "spec.zones[1]: an item of zones must have at most 3 characters."},
		"a count":             {valid, with("[one]", "[]"), "spec.zones: zones must have at least 1 item."},
		"a missing field":     {valid, with(", weight: 50", ""), "spec.members[name=a].weight: an item of members needs the field weight."},
		"a wrong type":        {valid, with("size: 3", "size: many"), ""},
		"an old fault":        {with("weight: 50", "weight: 500"), with("weight: 50", "weight: 500, role: x"), ""},
		"an ignored status":   {valid, object.With(valid, object.Object{}, "status"), ""},
	} {
		var got []string
		for _, f := range CheckLimits(Update{Live: c.live, Desired: c.desired, Schema: s, HasStatus: true}) {
			got = append(got, f.Path.String()+": "+f.Message)
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// TestLimitsSweep removes each required field, and sets each bounded one to both
// sides of its bounds. What CheckLimits refuses, the server must refuse too. Of a
// custom resource, it must also foresee each refusal.
func TestLimitsSweep(t *testing.T) {
	l := openLab(t, "rules")
	objects := append(must(cases.Kinds(l.env.Minor)), parse(boundedDefinition), parse(boundedObject))
	ours := len(objects)
	objects = append(objects, corpusObjects(t)...)
	type tally struct{ edits, refused, foreseen, wrong int }
	tallies := map[bool]*tally{true: {}, false: {}}
	namespace := l.env.Namespace(t)
	// Many kinds share the Pod's fields. Without -wide, each is tried in one of them.
	tried := map[string]bool{}
	isNew := func(step cases.Step) bool {
		p := slices.Concat(step.Set, step.Delete).Path()
		id := fmt.Sprint(p[max(len(p)-3, 0):], step.To)
		isNew := !tried[id]
		tried[id] = true
		return isNew || *wide
	}
	for i, o := range objects {
		if i < ours && !*wide && object.RefOf(o).Name == "minimal" {
			continue
		}
		if i >= ours {
			o = object.Without(o, "metadata", "namespace")
		}
		live, err := l.env.Cluster.Create(t.Context(), namespace, "sweep", o)
		if err != nil {
			t.Logf("left out: %.200v", err) // it needs a namespace of its own, or a newer server
		}
		if ref := object.RefOf(live); err != nil || ref.Kind == "CustomResourceDefinition" {
			continue
		}
		gvk := object.RefOf(live).GVK()
		p := probe{resource: l.env.Resource(t, live), Update: Update{
			Live: object.Without(live, "metadata", "managedFields"), Schema: must(l.client.Schema(t.Context(), gvk)),
			HasStatus: must(l.client.TypeOf(t.Context(), gvk)).Has("status"),
		}}
		if found := CheckLimits(Update{Desired: o, Schema: p.Schema, HasStatus: p.HasStatus}); len(found) > 0 {
			t.Errorf("%s was created, but flagged: %+v", object.RefOf(o), found)
		}
		sum := tallies[p.Schema.Custom]
		for _, step := range limitEdits(nil, object.Without(p.Live, "status"), p.Schema) {
			if !isNew(step) {
				continue
			}
			p.Desired = must(cases.Steps{step}.Apply(p.Live))
			found := CheckLimits(p.Update)
			_, err := p.dryRun(t, p.Desired)
			path := slices.Concat(step.Set, step.Delete).Path()
			sum.edits++
			switch {
			case err == nil && len(found) > 0:
				sum.wrong++
				t.Errorf("%s %s: accepted, but flagged: %+v", object.RefOf(o), path, found)
			case err == nil:
			case !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err):
			case len(found) > 0 || len(Validate(p.Desired, p.Schema)) > 0:
				sum.refused++
				sum.foreseen++
			case p.Schema.Custom && i < ours && strings.Contains(err.Error(), " in body "):
				t.Errorf("%s %s: missed: %v", object.RefOf(o), path, err)
			default:
				sum.refused++
				t.Logf("not foreseen: %s %s: %.200v", gvk.Kind, path, err)
			}
		}
		l.env.Purge(t, live)
	}
	t.Logf("custom resources: %+v; built-in kinds: %+v", *tallies[true], *tallies[false])
	if custom, builtIn := tallies[true], tallies[false]; custom.foreseen < 15 || builtIn.foreseen < builtIn.refused/3 {
		t.Error("too few refusals are foreseen")
	}
}

func corpusObjects(t *testing.T) (all []object.Object) {
	if *corpus == "" {
		return nil
	}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(*corpus, "crds.jsonl"))))) {
		all = append(all, must(sandbox.Parse([]byte(line)))...)
	}
	for _, file := range must(filepath.Glob(filepath.Join(*corpus, "objects", "*.yaml"))) {
		all = append(all, must(sandbox.Parse(must(os.ReadFile(file))))...)
	}
	t.Logf("%d objects in %s", len(all), *corpus)
	return all
}

func limitEdits(at cases.Route, v any, s *schema.Schema) (steps cases.Steps) {
	if s == nil {
		return nil
	}
	below := func(step any) cases.Route { return append(slices.Clip(at), step) }
	for _, to := range edgeValues(v, s) {
		steps = append(steps, cases.Step{Set: at, To: to})
	}
	for _, name := range slices.Sorted(maps.Keys(asMap(v))) {
		if slices.Contains(s.Required, name) {
			steps = append(steps, cases.Step{Delete: below(name)})
		}
		steps = append(steps, limitEdits(below(name), asMap(v)[name], s.Field(name))...)
	}
	for i, item := range asList(v) {
		steps = append(steps, limitEdits(below(int64(i)), item, s.Items)...)
	}
	return steps
}

// edgeValues returns values at each limit of s and just beyond it.
func edgeValues(v any, s *schema.Schema) (values []any) {
	if s.Is(schema.String) && checkedFormats[s.Format] != "" {
		values = append(values, "no such thing")
	}
	l := s.Limits
	if l == nil {
		return values
	}
	if l.Pattern != "" {
		values = append(values, "No match!")
	}
	for _, bound := range []*float64{l.Minimum, l.Maximum, l.MultipleOf} {
		if bound != nil {
			values = append(values, int64(*bound)-1, int64(*bound), int64(*bound)+1)
		}
	}
	sizes := func(least, most *int64) (all []int) {
		if least != nil && *least > 0 {
			all = append(all, int(*least)-1, int(*least))
		}
		if most != nil && *most < 5000 {
			all = append(all, int(*most), int(*most)+1)
		}
		return all
	}
	for _, n := range sizes(l.MinLength, l.MaxLength) {
		values = append(values, strings.Repeat("a", n))
	}
	for _, n := range sizes(l.MinItems, l.MaxItems) {
		// Copies of an item within the bounds would be refused as twins.
		if list := asList(v); len(list) > 0 && (n <= 1 || l.MaxItems != nil && n > int(*l.MaxItems)) {
			values = append(values, slices.Repeat(list[:1], n))
		}
	}
	for _, n := range sizes(l.MinProperties, l.MaxProperties) {
		if m := (object.Object{}); s.Values.Is(schema.String) {
			for i := range n {
				m[strings.Repeat("k", i+1)] = "a"
			}
			values = append(values, m)
		}
	}
	return values
}

// TestLimitsExcuseWhatTheServerDoes tightens a definition under a stored object.
func TestLimitsExcuseWhatTheServerDoes(t *testing.T) {
	l := openLab(t, "rules")
	renamed := strings.NewReplacer("limits.example.com", "ratchet.example.com")
	l.env.Apply(t, "", "test", renamed.Replace(boundedDefinition))
	live := l.env.Create(t, l.env.Namespace(t), renamed.Replace(boundedObject))
	l.env.Apply(t, "", "test", strings.NewReplacer(
		"maximum: 9", "maximum: 2", "maxLength: 3", "maxLength: 2", "required: [name, weight]", "required: [name, weight, role]",
	).Replace(renamed.Replace(boundedDefinition)))
	p := probe{resource: l.env.Resource(t, live), Update: Update{Live: object.Without(live, "metadata", "managedFields"), HasStatus: true}}
	sandboxtest.Eventually(t, "the tighter definition", func() error {
		l.client.ForgetType(object.RefOf(live).GVK())
		p.Schema = must(l.client.Schema(t.Context(), object.RefOf(live).GVK()))
		_, err := p.dryRun(t, object.With(p.Live, int64(4), "spec", "size"))
		if err == nil || *p.Schema.At(object.Fields("spec", "size")).Limits.Maximum != 2 {
			return errors.New("the old one holds")
		}
		return nil
	})
	for _, step := range []cases.Step{
		{Set: cases.Route{"spec", "step"}, To: int64(15)},
		{Set: cases.Route{"spec", "size"}, To: int64(4)},
		{Set: cases.Route{"spec", "zones"}, To: []any{"one", "a"}},
		{Set: cases.Route{"spec", "members", int64(0), "weight"}, To: int64(60)},
		{Set: cases.Route{"spec", "members"}, To: append([]any{parse("{name: b, weight: 1, role: x}")}, object.List(live, "spec", "members")...)},
	} {
		p.Desired = must(cases.Steps{step}.Apply(p.Live))
		_, err := p.dryRun(t, p.Desired)
		if found := CheckLimits(p.Update); (err != nil) != (len(found) > 0) {
			t.Errorf("%s: the server says %v, and the check %+v", step.Set.Path(), err, found)
		}
	}
}
