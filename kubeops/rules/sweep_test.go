package rules

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

var wide = flag.Bool("wide", false, "sweep the fixtures of verdicts.yaml too, and add each field that a fixture lacks")

// TestSweep changes and removes each field of each fixture in turn, and holds
// Check, Validate and Fixed to what the server makes of it.
func TestSweep(t *testing.T) {
	corpora := []string{"rules"}
	if *wide {
		corpora = append(corpora, "verdicts")
	}
	var edits, flagged atomic.Int64
	for _, corpus := range corpora {
		l := openLab(t, corpus)
		for _, name := range slices.Sorted(maps.Keys(l.Fixtures)) {
			f := l.Fixtures[name]
			// A schema has too many fields, and 1.30 has no VolumeAttributesClass.
			if f.Since > l.env.Minor || slices.Contains([]string{"crd-queue", "crd-database", "volumeattributesclass"}, name) {
				continue
			}
			var group errgroup.Group
			group.SetLimit(4)
			sweep := func(p probe, steps cases.Steps) {
				fixed := Fixed(p.Live, p.Schema, p.Minor)
				for _, step := range steps {
					group.Go(func() error {
						edits.Add(1)
						desired := must(cases.Steps{step}.Apply(p.Live))
						found := p.check(desired)
						if len(found) > 0 {
							flagged.Add(1)
						}
						if fault := p.judge(t, step, desired, found, fixed); fault != "" {
							t.Errorf("%s %s: set %s to %v, delete %s: %.300s", name, p.Subresource, step.Set.Path(), step.To, step.Delete.Path(), fault)
						}
						return nil
					})
				}
			}
			p := l.probe(t, name, "")
			sweep(p, mutations(nil, p.Live, p.Schema))
			if p.HasStatus && !f.Deleted {
				sweep(l.probe(t, name, "status"), metadataEdits)
			}
			_ = group.Wait()
		}
	}
	t.Logf("%d edits, %d flagged", edits.Load(), flagged.Load())
}

var metadataEdits = cases.Steps{
	{Set: cases.Route{"metadata", "labels", "swept"}, To: "yes"},
	{Set: cases.Route{"metadata", "annotations", "swept"}, To: "yes"},
	{Set: cases.Route{"metadata", "finalizers"}, To: []any{"example.com/swept"}},
	{Set: cases.Route{"metadata", "ownerReferences"}, To: []any{object.Object{"apiVersion": "v1", "kind": "Node", "name": "a", "uid": "b"}}},
}

// judge returns what is wrong with the findings on one edit, or "".
func (p probe) judge(t *testing.T, step cases.Step, desired object.Object, found []finding.Finding, fixed []object.Path) string {
	path := slices.Concat(step.Set, step.Delete).Path()
	result, err := p.dryRun(t, desired)
	if err != nil {
		// The server tells a few empty maps from absent ones; those are left to the dry run.
		emptyMap := object.Equal(step.To, object.Object{})
		if len(found) == 0 && !emptyMap && p.Subresource == "" && (apierrors.IsInvalid(err) || apierrors.IsForbidden(err)) && p.creatable(t, desired) {
			return "missed: " + err.Error()
		}
		return ""
	}
	unmoved := p.unmoved(result, path)
	// A field that the server lacks or has gated off is dropped, whatever a rule says.
	old, _ := path.Get(p.Live)
	had := old != nil
	dropped := unmoved && !had && (!object.IsEmpty(step.To) || droppedWhenEmpty.MatchString(path.String()))
	moved := func(f finding.Finding) bool { return !p.unmoved(result, f.Path) }
	switch invalid := Validate(desired, p.Schema); {
	case len(invalid) > 0 && !unmoved:
		return fmt.Sprintf("accepted, but called invalid: %+v", invalid)
	case finding.Has(found, finding.Immutable) && !dropped, slices.ContainsFunc(found, moved):
		return fmt.Sprintf("accepted, but flagged: %+v", found)
	case len(found) == 0 && unmoved && !object.IsEmpty(step.To) && (had || p.Subresource != "") && !derived.MatchString(path.String()):
		return "ignored, but not flagged"
	case step.Set != nil && !unmoved && p.Subresource == "" && slices.ContainsFunc(fixed, path.Under):
		return "accepted, but marked as fixed"
	}
	return ""
}

// derived matches the fields that the server fills from another spelling, or from their type.
var derived = regexp.MustCompile(`\.serviceAccount$|^spec\.podCIDRs|^spec\.volumeClaimTemplates\[\d\]\.(apiVersion|kind)$`)

// droppedWhenEmpty matches the fields whose empty value is a change, but one that 1.34 drops.
var droppedWhenEmpty = regexp.MustCompile(`(\]\.restartPolicy|hostnameOverride|fileKeyRef|clusterTrustBundle|podCertificate|dataSource|capacity)$`)

func (p probe) creatable(t *testing.T, desired object.Object) bool {
	o := object.Without(secret.Encode(desired), "status")
	for _, name := range []string{"uid", "resourceVersion", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		o = object.Without(o, "metadata", name)
	}
	_, err := p.resource.Create(t.Context(), &unstructured.Unstructured{Object: o}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err == nil || apierrors.IsAlreadyExists(err)
}

func mutations(at cases.Route, v any, s *schema.Schema) (steps cases.Steps) {
	switch at.Path().String() {
	case "apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.resourceVersion", "metadata.managedFields", "metadata.selfLink", "status":
		return nil
	case "", "metadata":
	default:
		if v != nil {
			steps = append(steps, cases.Step{Delete: at})
		}
	}
	below := func(step any) cases.Route { return append(slices.Clip(at), step) }
	switch v := v.(type) {
	case object.Object:
		names := maps.Clone(v)
		if *wide && s != nil {
			for name := range s.Properties {
				names[name] = nil
			}
		}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			steps = append(steps, mutations(below(name), v[name], s.Field(name))...)
		}
	case []any:
		for i, item := range v {
			steps = append(steps, mutations(below(int64(i)), item, s.Item())...)
		}
	default:
		for _, to := range otherValues(v, s) {
			if !object.Equal(to, v) {
				steps = append(steps, cases.Step{Set: at, To: to})
			}
		}
	}
	return steps
}

// otherValues returns values that are likely to be valid in place of v.
func otherValues(v any, s *schema.Schema) []any {
	n, isInt := v.(int64)
	text, isText := v.(string)
	_, isBool := v.(bool)
	switch {
	case s != nil && len(s.Enum) > 0:
		return s.Enum
	case s != nil && s.Format == "date-time":
		return []any{"2020-01-01T00:00:00.000000Z"}
	case s != nil && s.Format == "byte":
		return []any{"/w=="}
	case s.Is(schema.Quantity):
		return []any{"50m", "3Gi"}
	case isInt:
		return []any{n + 1, n - 1}
	case isText:
		return []any{text + "x"}
	case isBool || s.Is(schema.Boolean):
		return []any{true, false}
	case s.Is(schema.Integer):
		return []any{int64(0), int64(2)}
	case s.Is(schema.String):
		return []any{"", "x"}
	case s.Is(schema.Array):
		return []any{[]any{}}
	case s.Is(schema.Object):
		return []any{object.Object{}}
	}
	return nil
}
