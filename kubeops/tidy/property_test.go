package tidy_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/tidy"
)

// projects reports whether part is whole less some map fields and list items.
func projects(part, whole any) bool {
	switch part := part.(type) {
	case object.Object:
		m, ok := whole.(object.Object)
		for key, v := range part {
			if w, has := m[key]; !has || !projects(v, w) {
				return false
			}
		}
		return ok
	case []any:
		list, ok := whole.([]any)
		for _, item := range part {
			i := slices.IndexFunc(list, func(w any) bool { return projects(item, w) })
			if i < 0 {
				return false
			}
			list = list[i+1:]
		}
		return ok
	}
	return part == whole
}

var junk = []any{
	nil, true, "", "None", "1e999999999", int64(1), 0.5,
	[]any{}, []any{nil}, []any{"x", object.Object{}, []any{}}, object.Object{}, object.Object{"name": []any{}, "k:{": nil},
}

// damaged returns v with a value somewhere inside it removed, doubled or replaced.
func damaged(t *rapid.T, v any) any {
	if rapid.IntRange(0, 7).Draw(t, "deeper") < 7 {
		if m, _ := v.(object.Object); len(m) > 0 {
			key := rapid.SampledFrom(slices.Sorted(maps.Keys(m))).Draw(t, "key")
			if rapid.IntRange(0, 9).Draw(t, "remove") == 9 {
				return object.Without(m, key)
			}
			return object.With(m, damaged(t, m[key]), key)
		}
		if list, _ := v.([]any); len(list) > 0 {
			i := rapid.IntRange(0, len(list)-1).Draw(t, "item")
			return slices.Replace(slices.Clone(list), i, i+rapid.IntRange(0, 1).Draw(t, "replace"), damaged(t, list[i]))
		}
	}
	return rapid.SampledFrom(junk).Draw(t, "junk")
}

func TestAnyContentIsProjectedAndLeftUnchanged(t *testing.T) {
	s := newServer(t, sandboxtest.Shared(t))
	var objects []object.Object
	for _, manifest := range corpus(t, s.Minor) {
		placed := object.With(manifest, s.namespaceFor(manifest), "metadata", "namespace")
		live, err := s.Resource(t, placed).Create(t.Context(), &unstructured.Unstructured{Object: manifest}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		must(t, err)
		objects = append(objects, live.Object, withLastApplied(live.Object, manifest))
	}
	custom := &schema.Schema{Custom: true, Default: object.Object{}}
	custom.Items, custom.Values, custom.Properties = custom, custom, map[string]*schema.Schema{"name": {Default: "app"}, "type": nil}

	must(t, flag.Set("rapid.seed", "1"))
	must(t, flag.Set("rapid.checks", "3000"))
	must(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, func(t *rapid.T) {
		sound := objects[rapid.IntRange(0, 1<<20).Draw(t, "object")%len(objects)]
		o := sound
		for range rapid.IntRange(0, 4).Draw(t, "faults") {
			if m, ok := damaged(t, o).(object.Object); ok {
				o = object.With(object.With(m, sound["kind"], "kind"), sound["apiVersion"], "apiVersion")
			}
		}
		kind := rapid.SampledFrom([]*schema.Schema{nil, nil, nil, custom}).Draw(t, "schema")
		before := spell([]any{o, sound})

		defaults, clean := tidy.Show(o, tidy.Defaults, kind), tidy.Show(o, tidy.Clean, kind)
		for name, pair := range map[string][2]object.Object{
			"defaults": {defaults, o}, "clean": {clean, defaults}, "bare": {tidy.Bare(o, kind), o},
			"recreated": {tidy.Fresh(o, kind, false), o}, "copied": {tidy.Fresh(o, kind, true), defaults},
			"restorable": {tidy.Restorable(o), o}, "healed": {tidy.Healed(withLastApplied(sound, o), kind), o},
		} {
			if !projects(pair[0], pair[1]) {
				t.Fatalf("%s: %s\nis no part of %s", name, spell(pair[0]), spell(pair[1]))
			}
		}
		shown := tidy.Show(sound, tidy.Clean, nil)
		if adjusted := tidy.WithSideEffects(sound, shown, sound); !object.Equal(adjusted, sound) {
			t.Fatalf("no change settles as %s", spell(adjusted))
		}
		tidy.WithSideEffects(sound, shown, o)
		tidy.WithSideEffects(o, clean, sound)
		if spell([]any{o, sound}) != before {
			t.Fatal("an argument was changed")
		}
	})
}

// BenchmarkShow tidies an applied Deployment with ever more containers.
func BenchmarkShow(b *testing.B) {
	for _, count := range []int{1, 120, 1200} {
		var written, stored []any
		fields := object.Object{}
		for i := range count {
			c := fmt.Sprintf(`name: c%d, image: "app:1.0", env: [{name: A, value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]`, i)
			written = append(written, parse(b, "{"+c+", ports: [{containerPort: 80}], livenessProbe: {httpGet: {port: 80}}}"))
			stored = append(stored, parse(b, "{"+c+`, ports: [{containerPort: 80, protocol: TCP}], resources: {},
				imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File,
				livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, failureThreshold: 3}}`))
			fields[fmt.Sprintf(`k:{"name":"c%d"}`, i)] = parse(b, `{"f:image": {}, "f:ports": {'k:{"containerPort":80,"protocol":"TCP"}': {}}}`)
		}
		head, at := parse(b, "{apiVersion: apps/v1, kind: Deployment}"), []string{"spec", "template", "spec", "containers"}
		entry := object.With(object.Object{"operation": "Apply"}, fields, "fieldsV1", "f:spec", "f:template", "f:spec", "f:containers")
		o := object.With(object.With(head, stored, at...), []any{entry}, "metadata", "managedFields")
		o = withLastApplied(o, object.With(head, written, at...))
		size := len(spell(o))
		b.Run(fmt.Sprintf("%dkB", size/1000), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				tidy.Show(o, tidy.Clean, nil)
			}
		})
	}
}
