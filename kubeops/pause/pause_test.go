package pause

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

const respect = "RespectIgnoreDifferences=true"

var web = object.Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}

func tool(t *testing.T, apiVersion, kind, metadata, spec string) object.Object {
	return objecttest.Parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: shop, namespace: ops, %s}, spec: {%s}}", apiVersion, kind, metadata, spec))
}

func app(t *testing.T, spec string) object.Object {
	return tool(t, "argoproj.io/v1alpha1", "Application", "", spec)
}

func pauseOf(id string, edits ...Edit) Pause {
	return Pause{
		ID: id, For: web, Lift: LiftCommand(web), Of: "Argo CD application shop", By: "ann", At: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Holder: edits[0].Object, Edits: edits,
	}
}

func oneOf[T any](r *rand.Rand, all ...T) T { return all[r.IntN(len(all))] }

// Pauses are made and lifted at random, each from nothing but the records in the objects.
func TestLiftingInAnyOrderLeavesTheObjectsAsTheyWere(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		metadata := func() string { return oneOf(r, "", "labels: {a: b}", "annotations: {a: b}") }
		were := []object.Object{
			tool(t, "argoproj.io/v1alpha1", "ApplicationSet", metadata(), oneOf(r, "", "ignoreApplicationDifferences: []", "ignoreApplicationDifferences: [{name: x}]")),
			tool(t, "argoproj.io/v1alpha1", "Application", metadata(), oneOf(r, "", "ignoreDifferences: [],", "ignoreDifferences: [{kind: X}],")+oneOf(r,
				"", "syncPolicy: {}", "syncPolicy: {automated: {}}", "syncPolicy: {automated: {enabled: true}, syncOptions: []}", "syncPolicy: {automated: {prune: true}, syncOptions: [A=b]}")),
			tool(t, "helm.toolkit.fluxcd.io/v2", "HelmRelease", metadata(), oneOf(r, "", "suspend: false")),
		}
		set, application, release := were[0], were[1], were[2]
		off := oneOf(r, Set(application, ArgoEnabled, false), Set(application, ArgoAutomated, nil))
		narrow := func(n int) []Edit {
			return []Edit{Append(application, ArgoIgnores, object.Object{"name": fmt.Sprint(n)}), Append(application, ArgoOptions, respect)}
		}
		ways := [][]Edit{narrow(1), narrow(2), {Set(release, FluxSuspend, true)}, {Set(release, FluxSwitch, "disabled"), Set(release, FluxSuspend, true)}}
		if object.Has(application, ArgoAutomated) {
			ways = append(ways, []Edit{off}, []Edit{Append(set, ArgoSetIgnores, object.Object{"name": "shop"}), off}, []Edit{Set(release, FluxSuspend, true), off})
		}

		now := slices.Clone(were)
		for made := 0; ; {
			var standing []Pause
			for _, o := range now {
				found, damaged := In(o)
				if standing = append(standing, found...); damaged != nil {
					t.Fatalf("seed %d: %v", seed, damaged)
				}
			}
			for _, p := range standing {
				if slices.ContainsFunc(now, func(o object.Object) bool { return !p.StandsIn(o) }) {
					t.Fatalf("seed %d: %v does not stand in %v", seed, p, now)
				}
			}
			var step func(object.Ref, object.Object) object.Object
			if made < 5 && (standing == nil || r.IntN(3) > 0) {
				step = pauseOf(fmt.Sprint(made), oneOf(r, ways...)...).Make
				made++
			} else if standing != nil {
				lifted := []Pause{oneOf(r, standing...)}
				step = func(ref object.Ref, o object.Object) object.Object {
					return Lift(ref, o, lifted, Without(standing, lifted))
				}
			} else {
				break
			}
			for i, o := range now {
				now[i] = step(object.RefOf(o), o)
			}
		}
		if !reflect.DeepEqual(now, were) {
			t.Fatalf("seed %d: got\n%v, want\n%v", seed, now, were)
		}
	}
}

func TestARecordIsPlainAndReadsBack(t *testing.T) {
	set := tool(t, "argoproj.io/v1alpha1", "ApplicationSet", "", "")
	off := Set(app(t, "syncPolicy: {automated: {enabled: true}}"), ArgoEnabled, false)
	off.Owners = []Owner{{"argocd-controller", true}, {"a b", false}}
	p := pauseOf("abc", Append(set, ArgoSetIgnores, object.Object{"name": "shop"}), off)
	p.Fields = []object.Path{object.Fields("spec", "replicas")}
	want := `paused: Argo CD application shop
by: ann
at: 2026-01-02T03:04:05Z
lift: kamend unpause deployment/web -n shop
for: apps/v1 Deployment shop/web
field: spec.replicas
add: spec.ignoreApplicationDifferences {"name":"shop"}
in: argoproj.io/v1alpha1 Application ops/shop
set: spec.syncPolicy.automated.enabled false
was: true
applier: argocd-controller
owner: a b
`
	if got := p.record(); got != want {
		t.Errorf("the record is\n%s", got)
	}
	if got, damaged := In(p.Make(p.Holder, set)); damaged != nil || !reflect.DeepEqual(got, []Pause{p}) {
		t.Errorf("got %v, %v", got, damaged)
	}

	p.By = "ann\nset: spec.suspend true"
	forged := object.Put(p.Make(p.Holder, set), p.recordPath(), strings.Replace(p.record(), "-n shop", "-n shop; reboot", 1))
	if got, _ := In(forged); len(got) != 1 || len(got[0].Edits) != 2 || got[0].Lift != p.Lift {
		t.Errorf("a name added a line, or the command came from the record: %v", got)
	}
}

func TestOnlyWhatKamendWritesIsARecord(t *testing.T) {
	const about, other = "for: apps/v1 Deployment shop/web\n", "in: argoproj.io/v1alpha1 Application ops/shop\n"
	application := object.RefOf(app(t, ""))
	scaler := object.Ref{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Namespace: "shop", Name: "web"}
	twin := web
	twin.Name = "twin"
	for _, c := range []struct {
		holder       object.Ref
		record, want string
	}{
		{web, "", "line 1"},
		{web, about, "changes nothing"},
		{web, "for: web\n", "names no object"},
		{web, about + "at: noon\n", "line 2"},
		{web, about + "was: 1\n", "not expected"},
		{web, about + "set: spec.replicas {\n", "line 2"},
		{web, about + "set:\n", "line 2"},
		{web, about + "set: spec.replicas 2\nwas: 0\n", "no such change"},
		{web, about + "set: spec.suspend true\n", "no such change"},
		{web, about + other + "set: spec.syncPolicy.automated.enabled false\n", "no such change"},
		{scaler, about + other + "set: spec.syncPolicy.automated.enabled false\n", "no such change"},
		{twin, about + "set: " + FluxSwitch.String() + ` "disabled"`, "made for deployment/web"},
		{application, about + "set: spec.syncPolicy.automated.enabled true\nwas: false\n", "no such change"},
		{application, about + "add: spec.syncPolicy.syncOptions \"Prune=false\"\n", "no such change"},
		{application, about + "add: spec.ignoreDifferences {}\nwas: [{}]\n", "no such change"},
	} {
		if _, err := parse(c.holder, c.record); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %v, want %q", c.record, err, c.want)
		}
	}
}

func TestStepsKeepTheOrderOfEachPause(t *testing.T) {
	chain := func(names ...string) (p Pause) {
		p.Holder.Name = names[0]
		for _, name := range names {
			p.Edits = append(p.Edits, Edit{Object: object.Ref{Name: name}})
		}
		return p
	}
	ranks := map[string]int{}
	for _, step := range Steps([]Pause{chain("app", "scaler"), chain("set", "app"), chain("app"), chain("root", "set")}) {
		ranks[step.Ref.Name] = step.Rank
	}
	if want := map[string]int{"root": 0, "set": 1, "app": 2, "scaler": 3}; !reflect.DeepEqual(ranks, want) {
		t.Errorf("got %v", ranks)
	}
}
