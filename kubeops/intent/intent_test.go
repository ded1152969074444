package intent

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/tidy"
)

func web(t *testing.T, oldNew ...string) object.Object {
	return objecttest.Parse(t, objecttest.Deployment, oldNew...)
}

func document(t *testing.T, text string) *manifest.Document {
	t.Helper()
	docs, err := manifest.Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs[0]
}

// edited is the intent of replacing text in the Deployment's buffer.
func edited(t *testing.T, old, replacement string) Intent {
	t.Helper()
	o := Opened{Subject: Subject{Ref: object.RefOf(web(t))}, View: tidy.Clean, Base: web(t), Schema: objecttest.DeploymentSchema()}
	o.Shown = Show(o.Base, o.View, "", o.Schema)
	in, changed, err := Edit(o, document(t, strings.Replace(string(manifest.Print(o.Shown)), old, replacement, 1)))
	if err != nil || !changed {
		t.Fatalf("changed = %v, %v", changed, err)
	}
	return in
}

func goal(in Intent, live object.Object, answers Answers) Goal {
	return in.Goal(State{Subject: in.Subject(), Live: live, Schema: objecttest.DeploymentSchema(), HasStatus: true, Answers: answers})
}

// spell gives a goal's action, its changes, and the kinds of its findings.
func spell(g Goal) string {
	said := string(g.Action)
	if g.Live != nil && g.Desired != nil {
		for _, op := range change.Diff(g.Live, g.Desired, g.Schema) {
			said += fmt.Sprintf(" %s=%v", op.Path[len(op.Path)-1].Field, op.To)
		}
	}
	for _, f := range g.Findings {
		said += fmt.Sprintf(" (%s %s)", f.Severity, f.Kind)
	}
	return said
}

func TestGoals(t *testing.T) {
	subject := Subject{Ref: object.RefOf(web(t))}
	later := func(oldNew ...string) object.Object { return web(t, append(oldNew, `"7"`, `"8"`)...) }
	file := func(rest string) Intent {
		return File{Doc: document(t, "{apiVersion: apps/v1, kind: Deployment, "+rest+"}"), Namespace: "shop", OnlyNamespace: "shop"}
	}
	scale, rename := edited(t, "replicas: 3", "replicas: 4"), edited(t, "name: web", "name: twin")
	set, err := Set(Opened{Subject: subject, Base: web(t), Shown: web(t)}, web(t, "replicas: 3", "replicas: 4"))
	if err != nil {
		t.Fatal(err)
	}
	undo := Undo{Of: subject, Action: Updating, Before: web(t, "web:1", "web:0"), After: web(t)}
	rollback := Rollback{Seen: web(t), Revision: 1, Template: templateOf(web(t, "web:1", "web:0"))}
	replay := func(overwrite bool) Intent {
		ops := change.Diff(web(t), web(t, "web:1", "web:2"), objecttest.DeploymentSchema())
		return Replay{Of: subject, Changes: []recorded.Change{{Object: subject.Ref, Ops: ops}}, Overwrite: overwrite}
	}
	for name, c := range map[string]struct {
		in      Intent
		live    object.Object
		answers Answers
		want    string
	}{
		"an edit":                   {in: scale, live: web(t), want: "update replicas=4"},
		"a restart":                 {in: Restart{Ref: subject.Ref, At: time.Unix(60, 0)}, live: object.Put(web(t), object.RestartedAtPath, "then"), want: "update kubectl.kubernetes.io/restartedAt=1970-01-01T00:01:00.000Z"},
		"an edit and a restart":     {in: AndRestart{scale, time.Unix(60, 0)}, live: object.Put(web(t), object.RestartedAtPath, "then"), want: "update replicas=4 kubectl.kubernetes.io/restartedAt=1970-01-01T00:01:00.000Z"},
		"a value that is set":       {in: set, live: later("web:1", "web:2"), want: "update replicas=4 (note concurrent-change)"},
		"set over another change":   {in: set, live: later("replicas: 3", "replicas: 9"), want: "update replicas=4 (error concurrent-change)"},
		"a new object":              {in: New(file("metadata: {name: web}").(File)), want: "create"},
		"with a blank":              {in: New(file("metadata: {name: web, labels: {a: FILL_IN}}").(File)), want: "create (error invalid)"},
		"with a name that is taken": {in: New(file("metadata: {name: web}").(File)), live: web(t), want: "create (error invalid)"},
		"a restart of nothing":      {in: Restart{Ref: subject.Ref}, want: "update (error invalid)"},
		"a restart of a Job":        {in: Restart{Ref: object.Ref{APIVersion: "batch/v1", Kind: "Job"}}, live: web(t), want: "update (error invalid)"},
		"beside another change":     {in: scale, live: later("web:1", "web:2"), want: "update replicas=4 (note concurrent-change)"},
		"over another change":       {in: scale, live: later("replicas: 3", "replicas: 9"), want: "update replicas=4 (error concurrent-change)"},
		"of a deleted object":       {in: scale, want: "update replicas=4 (error concurrent-change)"},
		"of one made again":         {in: scale, live: later("u1", "u2"), want: "update replicas=4 (error concurrent-change)"},
		"that revives it":           {in: scale, answers: Answers{AcceptGone: true}, want: "create"},
		"a new name":                {in: rename, want: "create (warning copy)"},
		"a name that is taken":      {in: rename, live: web(t), want: "create (error invalid)"},
		"a partial file":            {in: file("metadata: {name: web}, spec: {replicas: 5}"), live: web(t), want: "update replicas=5"},
		"a file for a new object":   {in: file("metadata: {name: web}"), want: "create"},
		"a file for elsewhere":      {in: file("metadata: {name: web, namespace: other}"), want: "create (error invalid)"},
		"an undo beside a change":   {in: undo, live: later("replicas: 3", "replicas: 9"), want: "update image=web:0 (note undo)"},
		"an undo over a change":     {in: undo, live: later("web:1", "web:2"), want: "update image=web:0 (note undo) (error concurrent-change)"},
		"the undo of a create":      {in: Undo{Of: subject, After: web(t)}, live: web(t), want: "delete (note undo) (warning deletes)"},
		"the undo of a delete":      {in: Undo{Of: subject, Before: web(t)}, want: "create (note undo)"},
		"an impossible undo":        {in: Undo{Of: subject, Impossible: "no"}, live: web(t), want: "update (error invalid)"},
		"a rollback":                {in: rollback, live: later("replicas: 3", "replicas: 9"), want: "update image=web:0 (note undo)"},
		"a rollback over a change":  {in: rollback, live: later("web:1", "web:2"), want: "update image=web:0 (note undo) (warning concurrent-change)"},
		"a rollback that is done":   {in: rollback, live: later("web:1", "web:0"), want: "update"},
		"a rollback of a successor": {in: rollback, live: later("u1", "u2"), want: "update image=web:0 (error concurrent-change)"},
		"a replay":                  {in: replay(false), live: later("replicas: 3", "replicas: 9"), want: "update image=web:2"},
		"a replay that is done":     {in: replay(false), live: later("web:1", "web:2"), want: "update"},
		"a replay over a change":    {in: replay(false), live: later("web:1", "web:0"), want: "update image=web:2 (error concurrent-change)"},
		"a replay that overwrites":  {in: replay(true), live: later("web:1", "web:0"), want: "update image=web:2 (note concurrent-change)"},
		"a replay on nothing":       {in: replay(false), want: "update (error invalid)"},
		"a release by a stranger":   {in: Release{Ref: subject.Ref, From: "nobody"}, live: web(t), want: "release (error invalid)"},
		"a repair that is needless": {in: Repair{Ref: subject.Ref}, live: web(t), want: "repair"},
	} {
		if got := spell(goal(c.in, c.live, c.answers)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAChoiceLapsesIfTheFieldChangesAgain(t *testing.T) {
	in, theirs := edited(t, "replicas: 3", "replicas: 4"), web(t, "replicas: 3", "replicas: 9", `"7"`, `"8"`)
	overlap := goal(in, theirs, Answers{}).Overlaps[0]
	answers := Answers{}.Choose(overlap, overlap.Mine)
	if got := spell(goal(in, theirs, answers)); got != "update replicas=4 (note concurrent-change)" {
		t.Errorf("once chosen: %s", got)
	}
	if g := goal(in, web(t, "replicas: 3", "replicas: 8", `"7"`, `"9"`), answers); len(g.Overlaps) != 1 {
		t.Errorf("after a new change: %s", spell(g))
	}
}
