package edit

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/spelling"
	"github.com/kamend/kamend/kubeops/strategy"
)

type emptyField struct {
	path  object.Path
	value any
}

// emptyFields lists an empty value for each field that v could have and lacks.
func emptyFields(p object.Path, v any, s *schema.Schema) (fields []emptyField) {
	if list, ok := v.([]any); ok && len(list) > 0 {
		return emptyFields(p.Item(0), list[0], s.Item())
	}
	m, ok := v.(object.Object)
	if !ok || s == nil {
		return nil
	}
	empty := map[schema.Type]any{
		schema.String: "", schema.Integer: int64(0), schema.IntOrString: int64(0), schema.Boolean: false, schema.Array: []any{}, schema.Object: object.Object{},
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		value, hasEmpty := empty[s.Field(name).Type]
		switch inner, present := m[name]; {
		case present:
			fields = append(fields, emptyFields(p.Field(name), inner, s.Field(name))...)
		case hasEmpty && name != "namespace" && name != "managedFields":
			fields = append(fields, emptyField{p.Field(name), value})
		}
	}
	return fields
}

// withAccepted returns o with as many of the fields as the server takes together.
func withAccepted(o object.Object, fields []emptyField, accepts func(object.Object) bool) (_ object.Object, added int) {
	all := o
	for _, f := range fields {
		all = object.Put(all, f.path, f.value)
	}
	if len(fields) == 0 || accepts(all) {
		return all, len(fields)
	}
	if len(fields) == 1 {
		return o, 0
	}
	o, first := withAccepted(o, fields[:len(fields)/2], accepts)
	o, second := withAccepted(o, fields[len(fields)/2:], accepts)
	return o, first + second
}

// Each kind's manifest gets an empty value in every field where the server takes
// one, as it would from kubectl. kamend must apply that, and then find it unchanged.
func TestTheServersSpellingIsNoRefusal(t *testing.T) {
	env := sandboxtest.Shared(t)
	w := newWorkspace(t, env.Kubeconfig)
	w.Client.Info.Namespace = env.Namespace(t)
	total := 0
	for i, written := range must(cases.Kinds(env.Minor)) {
		ref, way := object.RefOf(written), []strategy.Name{strategy.Auto, strategy.ClientSide}[i%2]
		t.Run(fmt.Sprintf("%s/%s/%s", way, ref.Kind, ref.Name), func(t *testing.T) {
			resource := must(env.Cluster.Resource(w.Client.Info.Namespace, written))
			keepsAll := func(o object.Object) (accepted, kept bool) {
				made, err := resource.Create(t.Context(), &unstructured.Unstructured{Object: o}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
				return err == nil, err == nil && change.Contains(made.Object, spelling.AsStored(written))
			}
			_, keptAsWritten := keepsAll(written)
			fields := emptyFields(nil, written, must(w.Client.Schema(t.Context(), ref.GVK())))
			// An empty selector is a value. It asks to drop the one that the server makes for a Job.
			fields = slices.DeleteFunc(fields, func(f emptyField) bool { return ref.Kind == "Job" && f.path.String() == "spec.selector" })
			// While their gates are off, a create is not checked for these, and every later write of the object is refused.
			gated := []string{"spec.managedBy", "spec.successPolicy", "spec.volumeAttributesClassName"}
			fields = slices.DeleteFunc(fields, func(f emptyField) bool { return env.Minor < 34 && slices.Contains(gated, f.path.String()) })
			padded, added := withAccepted(written, fields, func(o object.Object) bool {
				// An empty source of a feature that is off makes the server drop its whole volume.
				accepted, kept := keepsAll(o)
				return accepted && kept == keptAsWritten
			})
			total += added
			file := must(w.Apply([]manifest.Source{{Name: "kind.yaml", Data: manifest.Print(padded)}}))
			created := file.Push(t.Context(), plans(t, file).With(strategy.Options{Strategy: way}).Try(t.Context()), push.Consent{}, nil)[0]
			expectCalm(t, "creating", created.Findings())
			if created.Status != report.Pushed {
				t.FailNow()
			}
			defer env.Purge(t, created.After)

			again := plans(t, file)
			for _, name := range []strategy.Name{strategy.Auto, strategy.Patch, strategy.Replace} {
				trial := again.With(strategy.Options{Strategy: name}).Try(t.Context()).Trials[0]
				expectCalm(t, "applying again by "+string(name), trial.Findings)
				if !trial.Unchanged {
					t.Errorf("applying again by %s changes %v", name, change.Paths(trial.Diff(true).Changes))
				}
			}
		})
	}
	t.Logf("%d empty fields", total)
}

func TestANullNeverClaimsWhatTheServerFillsIn(t *testing.T) {
	env := sandboxtest.Shared(t)
	w := newWorkspace(t, env.Kubeconfig)
	w.Client.Info.Namespace = env.Namespace(t)
	for _, document := range []string{
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {volumeMode: null, storageClassName: null, " +
			"accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: null, selector: {matchLabels: {a: b}}, " +
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}",
	} {
		file := must(w.Apply([]manifest.Source{{Name: "null.yaml", Data: []byte(document)}}))
		for i, want := range []report.Status{report.Pushed, report.Unchanged, report.Unchanged} {
			if r := file.Push(t.Context(), plans(t, file).Try(t.Context()), push.Consent{}, nil)[0]; r.Status != want {
				t.Errorf("apply %d: %s, want %s", i+1, r.Summary(), want)
			}
		}
	}
}
