package rules

import (
	"fmt"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/dynamic"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/secret"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type lab struct {
	*cases.Lab
	env    *sandboxtest.Env
	client *cluster.Client
}

var labs = map[string]*lab{}

func openLab(t *testing.T, name string) *lab {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if labs[name] == nil {
		env := sandboxtest.Shared(t)
		labs[name] = &lab{Lab: cases.NewLab(t, env, name, must(cases.Verdicts(name+".yaml"))), env: env}
	}
	l := labs[name]
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &l.env.Kubeconfig, sandboxtest.CacheDir(t)
	l.client = must(cluster.Connect(flags, false))
	return l
}

// probe is a live object, and the means to try edits on it.
type probe struct {
	Update
	resource     dynamic.ResourceInterface
	subresources []string
}

func (l *lab) probe(t *testing.T, fixture, subresource string) probe {
	o := l.Create(t, fixture)
	ref := object.RefOf(o)
	p := probe{resource: l.env.Resource(t, o), Update: Update{Subresource: subresource, Minor: l.env.Minor}}
	if subresource != "" {
		p.subresources = []string{subresource}
	}
	p.Live = secret.Decode(must(p.resource.Get(t.Context(), ref.Name, metav1.GetOptions{}, p.subresources...)).Object)
	p.Live = object.Without(p.Live, "metadata", "managedFields")
	p.HasStatus = must(l.client.TypeOf(t.Context(), ref.GVK())).Has("status")
	if subresource != "scale" {
		p.Schema = must(l.client.Schema(t.Context(), ref.GVK()))
	}
	for _, need := range l.Fixtures[fixture].Needs {
		if class := l.Fixtures[need].Object; class["kind"] == "StorageClass" {
			p.Expandable = new(class["allowVolumeExpansion"] == true)
		}
	}
	return p
}

// dryRun returns what the server would store.
func (p probe) dryRun(t *testing.T, desired object.Object) (object.Object, error) {
	body := &unstructured.Unstructured{Object: object.Copy(secret.Encode(desired))}
	options := metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"}
	for {
		result, err := p.resource.Update(t.Context(), body, options, p.subresources...)
		if err == nil {
			return secret.Decode(result.Object), nil
		}
		if !apierrors.IsConflict(err) {
			return nil, err
		}
		// The server's own controllers write to some fixtures.
		version := must(p.resource.Get(t.Context(), body.GetName(), metav1.GetOptions{})).GetResourceVersion()
		if version == body.GetResourceVersion() {
			return nil, err
		}
		body.SetResourceVersion(version)
	}
}

func (p probe) check(desired object.Object) []finding.Finding {
	p.Desired = desired
	return Check(p.Update)
}

// unmoved reports whether result has at path what the live object has.
func (p probe) unmoved(result object.Object, path object.Path) bool {
	before, _ := path.Get(p.Live)
	after, _ := path.Get(result)
	return object.Equal(before, after)
}

func TestCases(t *testing.T) {
	cover := coverage{broken: map[*rule]bool{}, passed: map[*rule]bool{}}
	complete := true
	for _, name := range []string{"verdicts", "rules"} {
		l := openLab(t, name)
		tally := map[cases.Verdict]int{}
		for _, c := range l.Cases {
			verdict := c.VerdictOn(l.env.Minor)
			if verdict == cases.Unavailable || l.Fixtures[c.Fixture].Since > l.env.Minor {
				complete = false
				continue
			}
			tally[verdict]++
			p := l.probe(t, c.Fixture, c.Subresource)
			p.Desired = must(c.Edit.Apply(p.Live))
			t.Run(name+"/"+c.ID, func(t *testing.T) {
				checkVerdict(t, p, c, verdict)
				checkFindings(t, p, c, verdict)
			})
			cover.add(p.Update, verdict)
			if p.Minor = 30; c.DiffersOn["1.30"] == cases.Immutable {
				cover.add(p.Update, cases.Immutable)
			}
		}
		t.Logf("%s on 1.%d: %v", name, l.env.Minor, tally)
	}
	// Only the newest server serves every kind.
	if complete {
		for _, c := range versionCases() {
			cover.add(c.Update, c.verdict)
		}
		cover.check(t)
	}
}

// checkVerdict holds the case itself to the server.
func checkVerdict(t *testing.T, p probe, c cases.Case, verdict cases.Verdict) {
	result, err := p.dryRun(t, p.Desired)
	switch refused := verdict == cases.Immutable || verdict == cases.Invalid; {
	case refused != (err != nil):
		t.Errorf("recorded as %s, but the server says: %v", verdict, err)
	case verdict == cases.Ignored && !p.unmoved(result, c.Field):
		t.Errorf("recorded as ignored, but the server changes %s", c.Field)
	}
}

func checkFindings(t *testing.T, p probe, c cases.Case, verdict cases.Verdict) {
	found := p.check(p.Desired)
	switch {
	case verdict == cases.Accepted:
		if found = append(found, Validate(p.Desired, p.Schema)...); len(found) > 0 {
			t.Errorf("flagged an accepted edit: %+v", found)
		}
		return
	case verdict == cases.Invalid:
		// An edit that no new object could hold may break a rule too, but not one of a schema.
		if slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Source == finding.Schema && f.Kind != finding.Invalid }) {
			t.Errorf("called an invalid edit immutable: %+v", found)
		}
		return
	case verdict == cases.Ignored && len(c.DiffersOn) > 0:
		return // Only a dry run shows what a feature gate drops.
	case len(found) == 0:
		t.Errorf("missed an %s edit", verdict)
	}
	for _, f := range found {
		if string(f.Kind) != string(verdict) || !f.Path.Under(c.Field) || len(f.Message) > 130 {
			t.Errorf("got %+v, want a short %s finding under %s", f, verdict, c.Field)
		}
		t.Logf("%s: %s", f.Path, f.Message)
	}
}

// coverage records the rules that some case breaks, and those whose fields
// some case changes without breaking them.
type coverage struct{ broken, passed map[*rule]bool }

func (c coverage) add(u Update, verdict cases.Verdict) {
	e := newEdit(u)
	if verdict == cases.Immutable || verdict == cases.Ignored {
		for _, r := range e.rules() {
			if r.ignored == (verdict == cases.Ignored) && len(r.broken(e)) > 0 {
				c.broken[r] = true
			}
		}
	}
	if verdict != cases.Accepted {
		return
	}
	for _, op := range change.Diff(u.Live, u.Desired, u.Schema) {
		for i := range allRules {
			r := &allRules[i]
			fields := parsePatterns(r.fields)
			if (r.kinds == nil || slices.Contains(r.kinds, e.ref.Type())) && r.subresource == u.Subresource && (fields.cover(op.Path) || fields.inside(op.Path)) {
				c.passed[r] = true
			}
		}
	}
}

func (c coverage) check(t *testing.T) {
	for i := range allRules {
		r := &allRules[i]
		name := fmt.Sprint(r.kinds, r.fields, r.condition)
		if !c.broken[r] {
			t.Errorf("no case breaks the rule %s", name)
		}
		// The conditions on deletion only choose between two rules, and no edit passes both.
		if r.condition != "" && !c.passed[r] && !slices.Contains(r.fields, "metadata.deletionTimestamp") && r.fields[0] != "metadata.deletionGracePeriodSeconds" {
			t.Errorf("no accepted case meets the condition of %s", name)
		}
	}
	t.Logf("%d rules", len(allRules))
}
