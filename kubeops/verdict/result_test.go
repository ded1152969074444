package verdict

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

// edit is pairs of old and new text in objecttest.Deployment.
type edit []string

func (e edit) of(t *testing.T) object.Object { return objecttest.Parse(t, objecttest.Deployment, e...) }

func attempt(live, desired object.Object) Attempt {
	a := Attempt{Action: intent.Updating, Desired: desired, Manager: "kamend"}
	a.Ref, a.Live, a.Schema, a.HasStatus = object.RefOf(desired), live, objecttest.DeploymentSchema(), true
	a.Ops = change.Diff(live, desired, a.Schema)
	return a
}

// expect checks that got has a line for each wanted one, which it starts with.
func expect(t *testing.T, got string, want ...string) {
	t.Helper()
	lines := strings.FieldsFunc(got, func(r rune) bool { return r == '\n' })
	ok := len(lines) == len(want)
	for i := range min(len(lines), len(want)) {
		ok = ok && strings.HasPrefix(lines[i], want[i])
	}
	if !ok {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

var (
	scaled  = edit{"replicas: 3", "replicas: 4"}
	stamped = edit{"replicas: 3", "replicas: 4", "labels: {app: web},\n", "labels: {app: web, stamp: a},\n"}
)

func TestDryRun(t *testing.T) {
	const env = "spec.template.spec.containers[name=web].env"
	for name, c := range map[string]struct {
		desired, result   edit
		applies, manifest bool
		shown             string
		want              []string
	}{
		"as asked": {desired: scaled, result: edit{"replicas: 3", "replicas: 4", `"7"`, `"7", generation: 2`}, shown: "[spec.replicas]"},
		"a webhook adds a label": {
			desired: scaled, result: stamped, shown: "[metadata.labels.stamp spec.replicas]",
			want: []string{`warning mutated metadata.labels.stamp: The server, or a webhook, adds metadata.labels.stamp with the value "a"`},
		},
		"a webhook keeps the old value": {desired: scaled, shown: "[]", want: []string{"error ignored spec.replicas: The server would keep the old value"}},
		"a zero that is a value":        {desired: edit{"replicas: 3", "replicas: 0"}, manifest: true, shown: "[]", want: []string{"error ignored spec.replicas"}},
		"a false that is none":          {desired: edit{"replicas: 3", "replicas: 3, paused: false"}, shown: "[]"},
		"a removed default comes back": {
			desired: edit{"revisionHistoryLimit: 10, ", ""}, shown: "[]", want: []string{"note mutated spec.revisionHistoryLimit: This is the default"},
		},
		"a default in a new item is left out": {
			desired: edit{"containers: [", "containers: [{name: side, image: 'side:1'}, "},
			result:  edit{"containers: [", "containers: [{name: side, image: 'side:1', imagePullPolicy: IfNotPresent}, "},
			shown:   "[spec.template.spec.containers[name=side]]",
		},
		"an apply leaves another manager's field": {
			desired: edit{" labels: {app: web},\n", "\n"}, applies: true, shown: "[]",
			want: []string{"error ignored metadata.labels.app: This would stay, since helm manages it too"},
		},
		"an apply leaves the item that was renamed": {
			desired: edit{"DEBUG", "TRACE"}, result: edit{"env: [", `env: [{name: TRACE, value: "1"}, `}, applies: true, shown: "[" + env + "[name=TRACE]]",
			want: []string{"error ignored " + env + "[name=DEBUG]: Leaving this out of an apply does not remove it"},
		},
		"an apply drops what was not touched": {
			desired: scaled, result: edit{"replicas: 3", "replicas: 4", " labels: {app: web},\n", "\n"}, applies: true, shown: "[metadata.labels.app spec.replicas]",
			want: []string{"error drops metadata.labels.app: Applying as kamend would also remove"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := attempt(edit{}.of(t), c.desired.of(t))
			a.Applies = c.applies
			if c.manifest {
				a.Manifest = a.Desired
			}
			v := DryRun(a, c.result.of(t), false)
			expect(t, objecttest.Spell(v.Findings), c.want...)
			if got := fmt.Sprint(change.Paths(change.Diff(a.Live, v.Shown, a.Schema))); got != c.shown {
				t.Errorf("the diff shows %s", got)
			}
		})
	}
}

func TestStored(t *testing.T) {
	const differs = ": The result differs from the review. "
	restamped := edit{"replicas: 3", "replicas: 4", "labels: {app: web},\n", "labels: {app: web, stamp: b},\n"}
	for name, c := range map[string]struct {
		reviewed, stored edit
		exact            bool
		ours             string
		want             []string
	}{
		"as reviewed": {reviewed: stamped, stored: stamped, exact: true, ours: "[metadata.labels.stamp spec.replicas]"},
		"another value than the dry run's": {
			reviewed: stamped, stored: restamped, ours: "[metadata.labels.stamp spec.replicas]",
			want: []string{"warning mutated metadata.labels.stamp" + differs + `The server, or a webhook, set metadata.labels.stamp to "b"`},
		},
		"something that the review did not show": {
			reviewed: scaled, stored: stamped, exact: true, ours: "[metadata.labels.stamp spec.replicas]",
			want: []string{"warning mutated metadata.labels.stamp" + differs},
		},
		"the same on a busy object": {
			reviewed: scaled, stored: stamped, ours: "[spec.replicas]", want: []string{"note concurrent-change : At the same moment another writer"},
		},
		"the change was undone": {reviewed: scaled, exact: true, ours: "[]", want: []string{"error ignored spec.replicas" + differs}},
	} {
		t.Run(name, func(t *testing.T) {
			a := attempt(edit{}.of(t), scaled.of(t))
			a.Desired = c.reviewed.of(t)
			v := Stored(a, change.Diff(a.Live, a.Desired, a.Schema), c.stored.of(t), c.exact)
			expect(t, objecttest.Spell(v.Findings), c.want...)
			if got := fmt.Sprint(change.Paths(change.Diff(a.Live, v.Actual, a.Schema))); got != c.ours {
				t.Errorf("the push changed %s", got)
			}
		})
	}
}

func TestArrival(t *testing.T) {
	live, expected := edit{}.of(t), edit{"replicas: 3", "replicas: 4", "web:1", "web:2"}.of(t)
	later := func(e ...string) object.Object { return append(edit{`"7"`, `"8"`}, e...).of(t) }
	for name, c := range map[string]struct {
		before, after, current object.Object
		want                   Fate
	}{
		"the same version":            {live, expected, live, Absent},
		"both values":                 {live, expected, later("replicas: 3", "replicas: 4", "web:1", "web:2"), Arrived},
		"one value, then overwritten": {live, expected, later("replicas: 3", "replicas: 9", "web:1", "web:2"), Arrived},
		"one old value and one new":   {live, expected, later("web:1", "web:2"), Unclear},
		"another field":               {live, expected, later("DEBUG", "TRACE"), Overtaken},
		"both overwritten":            {live, expected, later("replicas: 3", "replicas: 9", "web:1", "web:9"), Unclear},
		"deleted since":               {live, expected, nil, Unclear},
		"a new manager":               {live, edit{"helm", "heir"}.of(t), later("helm", "heir"), Arrived},
		"the old manager":             {live, edit{"helm", "heir"}.of(t), later(), Overtaken},
		"a delete":                    {live, nil, nil, Arrived},
		"a delete that waits":         {live, nil, later("uid: u1", "uid: u1, deletionTimestamp: now"), Arrived},
		"no delete":                   {live, nil, live, Absent},
		"no create":                   {nil, live, nil, Absent},
		"a create":                    {nil, live, later("helm", "kamend"), Arrived},
		"someone else's create":       {nil, expected, later(), Overtaken},
	} {
		w := Unanswered{State: attempt(c.before, live).State, Expected: c.after, Manager: "kamend"}
		if got := Arrival(w, c.current); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
