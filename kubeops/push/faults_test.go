package push_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

// The values of spec.mine: at the start, as kamend sets it, and as a colleague does.
const oldValue, myValue, theirValue = 1, 2, 3

// writeKind is one kind of write to the Knob k.
type writeKind struct {
	strategy strategy.Name
	// start makes the object, if there is one, and returns the intent.
	start func(r *rig) intent.Intent
	// made reports whether a version of the object shows the write. It is nil for a deletion.
	made func(o object.Object) bool
}

func hasMyValue(o object.Object) bool { return object.At(o, "spec", "mine") == int64(myValue) }

func editKnob(r *rig) intent.Intent {
	base := r.Apply(r.t, r.ns, "helm", knob("k", oldValue))
	return r.edit(intent.Subject{Ref: object.RefOf(base)}, base, "mine: 1", "mine: 2")
}

func newKnob(r *rig) intent.Intent { return r.files(knob("k", myValue))[0] }

var writeKinds = map[string]writeKind{
	"patch":       {strategy.Patch, editKnob, hasMyValue},
	"server-side": {strategy.ServerSide, editKnob, hasMyValue},
	"client-side": {strategy.ClientSide, editKnob, hasMyValue},
	"replace":     {strategy.Replace, editKnob, hasMyValue},
	"recreate":    {strategy.Recreate, editKnob, hasMyValue},
	"create":      {strategy.Patch, newKnob, hasMyValue},
	"apply new":   {strategy.ServerSide, newKnob, hasMyValue},
	"manifest": {strategy.Replace, func(r *rig) intent.Intent {
		r.Create(r.t, r.ns, knob("k", oldValue))
		return newKnob(r)
	}, hasMyValue},
	"scale": {strategy.Auto, func(r *rig) intent.Intent {
		subject := intent.Subject{Ref: object.RefOf(r.Create(r.t, r.ns, knob("k", oldValue))), Subresource: "scale"}
		target := cluster.Target{Type: must(r.cluster.TypeOf(r.t.Context(), subject.Ref.GVK())), Namespace: r.ns, Name: "k", Subresource: "scale"}
		return r.edit(subject, must(r.cluster.Get(r.t.Context(), target)), "replicas: 1", "replicas: 2")
	}, hasMyValue},
	"replace text": {strategy.Auto, func(r *rig) intent.Intent {
		ref := object.RefOf(r.Apply(r.t, r.ns, "helm", knob("k", oldValue)))
		// Any number matches, so the wish is the same whatever a colleague wrote before the review.
		toMine := must(must(match.Compile(`\d+`, true)).With("2"))
		return intent.Replace{Ref: ref, Paths: []object.Path{object.Fields("spec", "mine")}, Replacement: toMine}
	}, hasMyValue},
	"undo": {strategy.Auto, func(r *rig) intent.Intent {
		before := r.Apply(r.t, r.ns, "helm", knob("k", myValue))
		after := r.Patch(r.t, before, "kamend", `{"spec": {"mine": 1}}`)
		return intent.Undo{Of: intent.Subject{Ref: object.RefOf(before)}, Action: intent.Updating, Before: before, After: after}
	}, hasMyValue},
	"replay": {strategy.Auto, func(r *rig) intent.Intent {
		ref := object.RefOf(r.Create(r.t, r.ns, knob("k", oldValue)))
		ops := change.Diff(objecttest.Parse(r.t, knob("k", oldValue)), objecttest.Parse(r.t, knob("k", myValue)), nil)
		return intent.Replay{Of: intent.Subject{Ref: ref}, Changes: []recorded.Change{{Object: ref, Ops: ops}}}
	}, hasMyValue},
	"delete": {strategy.Auto, func(r *rig) intent.Intent {
		created := r.Create(r.t, r.ns, knob("k", oldValue))
		return intent.Undo{Of: intent.Subject{Ref: object.RefOf(created)}, Action: intent.Creating, After: created}
	}, nil},
	"release": {strategy.Auto, func(r *rig) intent.Intent {
		return intent.Release{Ref: object.RefOf(r.Apply(r.t, r.ns, "helm", knob("k", oldValue))), From: "helm", To: "heir"}
	}, func(o object.Object) bool {
		return slices.ContainsFunc(owners.Of(o), func(m owners.Manager) bool { return m.Name == "heir" })
	}},
	"repair": {strategy.Auto, func(r *rig) intent.Intent {
		created := r.Create(r.t, r.ns, knob("k", oldValue))
		r.Patch(r.t, created, "kubectl", `{"metadata": {"annotations": {"`+object.LastApplied+`": "{\"metadata\": {\"uid\": \"1\"}, \"spec\": {}}"}}}`)
		return intent.Repair{Ref: object.RefOf(created)}
	}, func(o object.Object) bool { return object.LastAppliedText(o) != "" && !tidy.Poisoned(o) }},
}

// A linkFault arms a fault, and returns what to do once kamend has reported.
type linkFault func(p *link.Proxy, at link.Match) (afterwards func())

var linkFaults = map[string]linkFault{
	"cut before": func(p *link.Proxy, at link.Match) func() { p.CutBefore(at, link.Briefly); return func() {} },
	"cut after":  func(p *link.Proxy, at link.Match) func() { p.CutAfter(at, link.Briefly); return func() {} },
	"lost etcd": func(p *link.Proxy, at link.Match) func() {
		p.FailAfter(at, 500, "rpc error: code = Unavailable")
		return func() {}
	},
	"504 and lost": func(p *link.Proxy, at link.Match) func() { p.Fail(at, 1, http.StatusGatewayTimeout); return func() {} },
	"504 and late": func(p *link.Proxy, at link.Match) func() { return p.DeliverLate(at) },
}

// What a colleague does. Each writes under kamend's own name, so that managedFields give nothing away.
const (
	writesOther = "writes another field"
	writesSame  = "writes the same field"
	deletes     = "deletes it"
)

// scenario is one write with a colleague and a fault, each before the nth request about the object.
type scenario struct {
	kind, colleague, fault string
	colleagueAt, faultAt   int
}

// Each step of each kind of write meets each thing that a colleague can do, and
// each fault of the link. The seed chooses what else happens in that run, and when.
func TestTheReportedOutcomeMatchesTheServer(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 11))
	colleagues, faults := []string{writesOther, writesSame, deletes}, slices.Sorted(maps.Keys(linkFaults))
	var scenarios []scenario
	for _, kind := range slices.Sorted(maps.Keys(writeKinds)) {
		steps := play(t, scenario{kind: kind})
		orNone := func(names []string) string { return append(slices.Clone(names), "", "")[random.IntN(len(names)+2)] }
		for step := 1; step <= steps; step++ {
			for _, colleague := range colleagues {
				scenarios = append(scenarios, scenario{kind, colleague, orNone(faults), step, 1 + random.IntN(steps+1)})
			}
			for _, fault := range faults {
				scenarios = append(scenarios, scenario{kind, orNone(colleagues), fault, 1 + random.IntN(steps+1), step})
			}
		}
	}
	// Most of the time is spent waiting for lost writes, so many run at once.
	var g errgroup.Group
	g.SetLimit(24)
	for _, s := range scenarios {
		g.Go(func() error {
			t.Run(fmt.Sprintf("%s/%s at %d/%s at %d", s.kind, s.colleague, s.colleagueAt, s.fault, s.faultAt), func(t *testing.T) { play(t, s) })
			return nil
		})
	}
	_ = g.Wait() // no function fails
	t.Logf("%d scenarios", len(scenarios))
}

// play runs a scenario, checks it, and returns how many requests about the object kamend made.
func play(t *testing.T, s scenario) (steps int) {
	r, kind := newRig(t), writeKinds[s.kind]
	r.defineKnobs()
	in := kind.start(r)
	k := object.Object{"apiVersion": "push.example.com/v1", "kind": "Knob", "metadata": object.Object{"name": "k", "namespace": r.ns}}
	w := witness{start: r.Get(t, k), made: kind.made}
	resource := r.Resource(t, k)
	events := must(resource.Watch(t.Context(), metav1.ListOptions{ResourceVersion: must(resource.List(t.Context(), metav1.ListOptions{})).GetResourceVersion()}))
	defer events.Stop()

	isStep := func(request link.Request) bool { return strings.Contains(request.URL.Path, "/knobs") }
	r.proxy.Before(func(request link.Request) bool {
		if !isStep(request) {
			return false
		}
		if steps++; steps != s.colleagueAt || s.colleague == "" {
			return false
		}
		var err error
		switch options := (metav1.PatchOptions{FieldManager: "kamend"}); s.colleague {
		case writesOther:
			_, err = resource.Patch(t.Context(), "k", types.MergePatchType, []byte(`{"spec": {"theirs": 1}}`), options)
		case writesSame:
			_, err = resource.Patch(t.Context(), "k", types.MergePatchType, []byte(`{"spec": {"mine": 3}}`), options)
		case deletes:
			err = resource.Delete(t.Context(), "k", metav1.DeleteOptions{})
		}
		w.colleagueDeleted = err == nil && s.colleague == deletes
		return false
	}, func() {})
	afterwards := func() {}
	if s.fault != "" {
		afterwards = linkFaults[s.fault](r.proxy, func(request link.Request) bool { return isStep(request) && steps == s.faultAt })
	}

	review := r.review(strategy.Options{Strategy: kind.strategy, Force: true}, in)
	result := r.push(review)[0]
	r.proxy.Clear()
	afterwards()
	r.Create(t, r.ns, knob("end", 0))
	w.read(events)
	if s.fault == "" && s.colleague == "" && result.Status != report.Pushed {
		t.Errorf("on a calm day:\n%s", explain(result))
	}
	for _, problem := range slices.Concat(w.checkOutcome(result), w.checkNothingUnseenIsLost(review.Trials[0]), w.checkHistory(r, result)) {
		t.Errorf("%s\n%s%s", problem, explain(result), w)
	}
	return steps
}

// witness knows every version that the object had. A nil one is a deletion.
type witness struct {
	start            object.Object
	versions         []object.Object
	made             func(object.Object) bool
	colleagueDeleted bool
}

func (w *witness) read(events watch.Interface) {
	for e := range events.ResultChan() {
		o := e.Object.(*unstructured.Unstructured)
		switch {
		case o.GetName() == "end":
			return
		case e.Type == watch.Deleted:
			w.versions = append(w.versions, nil)
		default:
			w.versions = append(w.versions, o.Object)
		}
	}
}

func (w witness) String() (said string) {
	for _, o := range append([]object.Object{w.start}, w.versions...) {
		said += fmt.Sprintf("  version %q of %q: %v\n", object.Version(o), object.UID(o), o["spec"])
	}
	return said
}

func (w witness) last() object.Object {
	return append([]object.Object{w.start}, w.versions...)[len(w.versions)]
}

func (w witness) shows(o object.Object) bool {
	if w.made == nil {
		return o == nil
	}
	return o != nil && w.made(o)
}

func (w witness) everMade() bool { return slices.ContainsFunc(w.versions, w.shows) }

func (w witness) kamendDeleted() bool {
	deletions := len(slices.DeleteFunc(slices.Clone(w.versions), func(o object.Object) bool { return o != nil }))
	return deletions > 1 || deletions == 1 && !w.colleagueDeleted
}

func (w witness) checkOutcome(r push.Result) (problems []string) {
	// A write that came and went with the object leaves the server as "refused" says.
	written := w.kamendDeleted() || w.everMade() && !w.colleagueDeleted
	switch {
	case r.Status == report.Pushed && !w.everMade():
		return []string{"reported as pushed, but never made"}
	case r.Status == report.Unchanged && !w.shows(w.last()):
		return []string{"reported as unchanged, but the object lacks it"}
	case r.Status == report.Refused && written:
		return []string{"reported as refused, but written"}
	case r.Status == report.Failed && !w.everMade() && !w.kamendDeleted() && !w.colleagueDeleted:
		return []string{"reported as written in part, but nothing was"}
	}
	return nil
}

// checkNothingUnseenIsLost looks for a colleague's value that goes although the diff did not show that.
func (w witness) checkNothingUnseenIsLost(reviewed *push.Trial) (problems []string) {
	shown := reviewed.Diff(true).Before
	all := append([]object.Object{w.start}, w.versions...)
	for i, before := range all[:len(all)-1] {
		after := all[i+1]
		if after == nil && w.colleagueDeleted {
			continue
		}
		if after == nil && reviewed.Action == intent.Recreating {
			if i+2 == len(all) {
				continue // it stopped halfway, and says so
			}
			after = all[i+2]
		}
		for field, value := range map[string]int64{"mine": theirValue, "theirs": 1} {
			at := object.Fields("spec", field)
			lost := change.Contains(before, object.Put(object.Object{}, at, value)) && object.At(after, "spec", field) != value
			if lost && object.At(shown, "spec", field) != value && object.At(shown, "spec", "replicas") != value {
				problems = append(problems, "the colleague's "+at.String()+" was lost unseen")
			}
		}
	}
	return problems
}

func (w witness) checkHistory(r *rig, result push.Result) (problems []string) {
	recorded := "none"
	if records := r.records(); len(records) > 0 {
		recorded = records[0].Result
	}
	switch {
	case result.Status.Wrote() && recorded == "none":
		return []string{"there is no record"}
	case recorded == "pushed" && !w.everMade():
		return []string{"the history says pushed, but it was never made"}
	case result.Status == report.Unknown && w.shows(w.last()) && recorded != "pushed":
		return []string{"the object has the write, but the history says " + recorded}
	case result.Status == report.Refused && recorded != "none" && !w.colleagueDeleted:
		return []string{"a refused write is in the history as " + recorded}
	}
	return nil
}
