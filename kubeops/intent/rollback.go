package intent

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

// ChangeCause is the annotation in which people and tools say why a revision was made.
const ChangeCause = "kubernetes.io/change-cause"

// bookkeeping are the annotations that describe a Deployment or a ReplicaSet
// itself, and so stay as they are in a rollback. kubectl has the same list.
var bookkeeping = []string{
	object.LastApplied, "deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history",
	"deployment.kubernetes.io/desired-replicas", "deployment.kubernetes.io/max-replicas", "deprecated.deployment.rollback.to",
}

// Rollback is the intent to give a workload the Pod template of one of its
// revisions. The result is that of kubectl rollout undo.
type Rollback struct {
	// Seen is the workload as it was when the revision was chosen.
	Seen     object.Object
	Revision int64
	Template object.Object
	// Annotations are the revision's. Only a Deployment gets them back.
	Annotations object.Object
}

// Subject implements Intent.
func (r Rollback) Subject() Subject { return Subject{Ref: object.RefOf(r.Seen)} }

// Goal implements Intent. The template is replaced whole and never merged, as a
// mix of two would be no revision at all.
func (r Rollback) Goal(now State) Goal {
	g := newGoal(now, Updating)
	if now.Live == nil || object.UID(now.Live) != object.UID(r.Seen) && !now.Answers.AcceptGone {
		g.applyChange(r.Seen, change.Between(r.Seen, r.restore(r.Seen), g.Schema))
		return g
	}
	if object.Equal(templateOf(now.Live), r.Template) {
		g.Desired = now.Live
		return g
	}
	g.Desired = r.restore(now.Live)
	g.add(finding.NewNote(finding.Undo, finding.Rule, nil, fmt.Sprintf("This goes back to the Pod template of revision %d.", r.Revision)))
	if !object.Equal(templateOf(now.Live), templateOf(r.Seen)) {
		g.add(finding.NewWarning(finding.ConcurrentChange, finding.Server, nil,
			"Someone changed the template after the revisions were read. This takes their change back too."))
	}
	if object.At(now.Live, "spec", "paused") == true {
		g.add(finding.NewWarning(finding.Rollout, finding.Rule, nil, "No Pod goes back while the Deployment is paused. Set spec.paused to false to resume it."))
	}
	g.warnOfAnnotations(r.Revision)
	return g
}

func templateOf(workload object.Object) object.Object {
	return object.Map(workload, "spec", "template")
}

func (r Rollback) restore(live object.Object) object.Object {
	restored := object.With(live, r.Template, "spec", "template")
	if object.RefOf(live).Type() != "Deployment.apps" {
		return restored
	}
	for key := range object.Map(live, "metadata", "annotations") {
		if !slices.Contains(bookkeeping, key) && !pause.IsMark(key) {
			restored = object.Without(restored, "metadata", "annotations", key)
		}
	}
	for key, value := range r.Annotations {
		if !slices.Contains(bookkeeping, key) && !pause.IsMark(key) {
			restored = object.With(restored, value, "metadata", "annotations", key)
		}
	}
	return restored
}

// warnOfAnnotations points at those that change, since a tool may rely on one that it set later.
func (g *Goal) warnOfAnnotations(revision int64) {
	before, after := object.Map(g.Live, "metadata", "annotations"), object.Map(g.Desired, "metadata", "annotations")
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if key != ChangeCause && !object.Equal(before[key], after[key]) {
			g.add(finding.NewWarning(finding.Undo, finding.Rule, object.Fields("metadata", "annotations", key),
				fmt.Sprintf("The annotation %s also goes back to how it was at revision %d, as with kubectl.", key, revision)))
		}
	}
}
