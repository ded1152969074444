package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/tidy"
)

// keepers are the types in which each kind of workload keeps its revisions.
var keepers = map[string]cluster.Type{deployment: cluster.ReplicaSets, statefulSet: cluster.ControllerRevisions, daemonSet: cluster.ControllerRevisions}

// Revision is a Pod template that a workload has had. Its JSON is for scripts: fields are only added.
type Revision struct {
	Object object.Ref `json:"object"`
	Number int64      `json:"revision"`
	// Time is when the template was first used. A rollback gives it a new number, and keeps its time.
	Time    time.Time `json:"time"`
	Cause   string    `json:"changeCause"`
	Current bool      `json:"current"`
	// Against is the revision before it of those that are kept, or 0 for the oldest, which has no Changes.
	Against int64       `json:"against,omitempty"`
	Changes []change.Op `json:"changes"`
	// Diff is Changes for the eye. That of the oldest has its template on both sides.
	Diff report.Diff `json:"-"`

	template, annotations object.Object
}

// History is a workload with the revisions that the cluster keeps of it, newest first.
type History struct {
	Live      object.Object
	Revisions []Revision
}

// HasRevisions reports whether the cluster keeps revisions of ref's type.
func HasRevisions(ref object.Ref) bool {
	_, kept := keepers[ref.Type()]
	return kept
}

// ReadHistory reads a workload and its revisions.
func ReadHistory(ctx context.Context, c *cluster.Client, t cluster.Target) (History, error) {
	if !HasRevisions(t.Ref()) {
		return History{}, fmt.Errorf("the cluster keeps no revisions of %s, only of Deployments, StatefulSets and DaemonSets", t.Ref())
	}
	var fields *schema.Schema
	var g errgroup.Group
	g.Go(func() error {
		fields, _ = c.Schema(ctx, t.Type.GVK()) // without it, list items are matched by likeness
		return nil
	})
	live, kept, err := readKept(ctx, c, t)
	if err = cmp.Or(err, g.Wait()); err != nil {
		return History{}, err
	}
	return NewHistory(live, kept, fields), nil
}

func readKept(ctx context.Context, c *cluster.Client, t cluster.Target) (live object.Object, kept []object.Object, err error) {
	live, err = c.Get(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	selector, err := selectorOf(live)
	if err != nil {
		return nil, nil, err
	}
	keeper := keepers[t.Ref().Type()]
	kept, err = c.List(ctx, keeper, cluster.Query{Namespace: t.Namespace, Labels: selector})
	if apierrors.IsForbidden(err) {
		err = fmt.Errorf("the revisions of %s are kept in %s, which you may not list in namespace %s", t.Ref(), keeper, t.Namespace)
	}
	return live, kept, err
}

// NewHistory picks a workload's revisions from ReplicaSets or ControllerRevisions.
func NewHistory(live object.Object, kept []object.Object, s *schema.Schema) History {
	h := History{Live: live}
	for _, o := range controlledBy(live, kept) {
		r := readRevision(o)
		if r.Number > 0 && r.template != nil {
			r.Object, r.template = object.RefOf(live), spelledLike(r.template, h.template())
			h.Revisions = append(h.Revisions, r)
		}
	}
	slices.SortStableFunc(h.Revisions, func(a, b Revision) int {
		return cmp.Or(cmp.Compare(b.Number, a.Number), b.Time.Compare(a.Time))
	})
	for i := range h.Revisions {
		r := &h.Revisions[i]
		before := r.template
		if i+1 < len(h.Revisions) {
			before, r.Against = h.Revisions[i+1].template, h.Revisions[i+1].Number
		}
		r.Diff = templateDiff(r.Object, before, r.template, s)
		r.Changes = append([]change.Op{}, r.Diff.Changes...)
	}
	h.markCurrent()
	return h
}

func (h History) template() object.Object { return object.Map(h.Live, "spec", "template") }

func readRevision(o object.Object) Revision {
	r := Revision{annotations: object.Map(o, "metadata", "annotations")}
	r.Cause = object.String(r.annotations, intent.ChangeCause)
	r.Time, _ = time.Parse(time.RFC3339, object.String(o, "metadata", "creationTimestamp")) // the server always sets it
	if object.RefOf(o).Type() == replicaSet {
		r.Number, _ = strconv.ParseInt(object.String(r.annotations, "deployment.kubernetes.io/revision"), 10, 64) // 0 leaves it out
		r.template = object.Without(object.Map(o, "spec", "template"), "metadata", "labels", "pod-template-hash")
		return r
	}
	r.Number, _ = o["revision"].(int64)
	r.template = object.Without(object.Map(o, "data", "spec", "template"), "$patch")
	return r
}

// spelledLike gives a template the "creationTimestamp: null" of the live one, or takes it
// out. Servers before 1.34 write it, and a ControllerRevision outlives an upgrade.
func spelledLike(template, live object.Object) object.Object {
	stamp, written := object.Map(live, "metadata")["creationTimestamp"]
	if written {
		return object.With(template, stamp, "metadata", "creationTimestamp")
	}
	return object.Without(template, "metadata", "creationTimestamp")
}

func templateDiff(ref object.Ref, before, after object.Object, s *schema.Schema) report.Diff {
	holding := func(template object.Object) object.Object {
		return object.Object{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": object.Object{"name": ref.Name}, "spec": object.Object{"template": template}}
	}
	state := intent.State{Subject: intent.Subject{Ref: ref}, Live: holding(before), Schema: s}
	return report.Change{State: state, Action: intent.Updating, View: tidy.Clean, Result: holding(after)}.Diff(false)
}

// markCurrent marks the revision that has the live template. There is none
// while the controller has yet to see a new template, or holds it back in a pause.
func (h History) markCurrent() {
	at := slices.IndexFunc(h.Revisions, func(r Revision) bool { return object.Equal(r.template, h.template()) })
	seen := object.Equal(object.At(h.Live, "status", "observedGeneration"), object.At(h.Live, "metadata", "generation"))
	if at < 0 && len(h.Revisions) > 0 && seen && object.At(h.Live, "spec", "paused") != true {
		at = 0 // it was stored before the server had all of today's defaults
	}
	if at >= 0 {
		h.Revisions[at].Current = true
	}
}

// Rollback returns the intent to go back to a revision. With 0 that is the newest one that is not current.
func (h History) Rollback(number int64) (intent.Rollback, error) {
	at := slices.IndexFunc(h.Revisions, func(r Revision) bool { return r.Number == number || number == 0 && !r.Current })
	switch ref := object.RefOf(h.Live); {
	case len(h.Revisions) == 0:
		return intent.Rollback{}, fmt.Errorf("the cluster has no revision of %s to go back to", ref)
	case at < 0 && number == 0:
		return intent.Rollback{}, fmt.Errorf("%s has no earlier revision: the cluster keeps only %s, which is current", ref, h.numbers())
	case at < 0:
		return intent.Rollback{}, fmt.Errorf("%s has no revision %d; the cluster keeps %s", ref, number, h.numbers())
	}
	r := h.Revisions[at]
	if r.Current {
		r.template = h.template()
	}
	return intent.Rollback{Seen: h.Live, Revision: r.Number, Template: r.template, Annotations: r.annotations}, nil
}

func (h History) numbers() string {
	var numbers []string
	for _, r := range slices.Backward(h.Revisions) {
		numbers = append(numbers, strconv.FormatInt(r.Number, 10))
	}
	if len(numbers) == 1 {
		return "revision " + numbers[0]
	}
	return "revisions " + strings.Join(numbers, ", ")
}
