package gitops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/refs"
)

// scalerOf returns the object of a kind that targets a workload, or nil. A scaler leaves no mark on it,
// so it is sought for any object whose spec has one of the fields.
func (r reader) scalerOf(k kind, live object.Object, fields ...string) object.Object {
	ref := object.RefOf(live)
	has := slices.ContainsFunc(fields, func(field string) bool { return object.At(live, "spec", field) != nil })
	if ref.Namespace == "" || !has || len(r.finder.served(k)) == 0 {
		return nil
	}
	scalers, _ := r.list(k, cluster.Query{Namespace: ref.Namespace})
	for _, scaler := range scalers {
		if slices.ContainsFunc(refs.Of(scaler), func(r refs.Reference) bool { return r.Target.Same(ref) }) {
			return scaler
		}
	}
	return nil
}

const kedaManager = "keda"

type keda struct {
	scaler object.Object
	// locked is set if the user may not patch the scaler.
	locked bool
}

func findKEDA(r reader, live object.Object) keeper {
	scaledObjects := kind{"keda.sh", "scaledobjects"}
	scaler := r.scalerOf(scaledObjects, live, "replicas")
	if scaler == nil {
		return nil
	}
	return keda{scaler, r.startLocked(scaledObjects, object.RefOf(scaler))()}
}

func (keda) writesAs() []string { return []string{kedaManager} }

// Scale reports whether the verdicts speak for the workload's autoscaler, which is then KEDA's.
func (all Keepers) Scale() bool { return all.SpeakFor(kedaManager) }

func (k keda) judge(e Edit) []Verdict {
	by, from, to := object.RefOf(k.scaler), object.Int(e.Live, "spec", "replicas"), object.Int(e.Desired, "spec", "replicas")
	who, least, most := "KEDA's ScaledObject "+by.Name, object.Int(k.scaler, "spec", "minReplicaCount"), cmp.Or(object.Int(k.scaler, "spec", "maxReplicaCount"), 100)
	is := func(key string) bool { return object.Annotation(k.scaler, "autoscaling.keda.sh/"+key) == "true" }
	fixed := object.Annotation(k.scaler, "autoscaling.keda.sh/paused-replicas")
	v := Verdict{By: by, Pausable: true}
	switch {
	case fixed != "" && fixed != fmt.Sprint(to):
		v = Verdict{By: by, Fate: finding.NextSync, Message: fmt.Sprintf("%s is paused at %s replicas, and goes back to that when it is next reconciled.", who, fixed)}
	case fixed != "", is("paused"), is("paused-scale-in") && to > from && to <= most, is("paused-scale-out") && to < from && to >= max(least, 1):
		v = Verdict{}
	case to == 0 && (least == 0 || object.At(k.scaler, "spec", "idleReplicaCount") != nil):
		v.Fate, v.Message = finding.Unknown, who+" starts Pods again once a trigger is active."
	case to < least || to > most:
		v.Fate, v.Message = finding.OnInterval, fmt.Sprintf("%s moves this back to between %d and %d replicas within a minute.", who, least, most)
	case least == most:
		v = Verdict{}
	default:
		v.Fate, v.Message = finding.Unknown, fmt.Sprintf("%s may move this, as it scales between %d and %d replicas by load.", who, least, most)
	}
	return e.each(func(op change.Op) Verdict {
		if !op.Path.Under(object.Fields("spec", "replicas")) {
			return Verdict{}
		}
		return v
	})
}

func (k keda) isLocked(Edit) bool { return k.locked }

func (k keda) pauses(Edit, []change.Op) []option {
	return []option{{
		of: "KEDA's ScaledObject " + object.RefOf(k.scaler).Name, on: k.scaler, edits: []pause.Edit{pause.Set(k.scaler, pause.KEDASwitch, "true")},
		stops: "The workload does not scale with its load meanwhile.",
	}}
}

// vpa leaves the template as it is, and changes each Pod that is made from it.
type vpa struct{ scaler object.Object }

func findVPA(r reader, live object.Object) keeper {
	scaler := r.scalerOf(kind{"autoscaling.k8s.io", "verticalpodautoscalers"}, live, "template", "jobTemplate")
	if scaler == nil || object.At(scaler, "spec", "updatePolicy", "updateMode") == "Off" {
		return nil
	}
	return vpa{scaler}
}

func (vpa) writesAs() []string { return nil }

func (v vpa) judge(e Edit) []Verdict {
	return e.each(func(op change.Op) Verdict {
		at := slices.IndexFunc(op.Path, func(s object.Step) bool { return s.Field == "containers" })
		if at < 0 || len(op.Path) < at+3 || op.Path[at+2].Field != "resources" || !v.controls(op.Path[at+1], op.Path[at+3:]) {
			return Verdict{}
		}
		by := object.RefOf(v.scaler)
		return Verdict{Fate: finding.AtOnce, By: by, Message: fmt.Sprintf("VerticalPodAutoscaler %s gives each new Pod its own figures in place of these. Set its minAllowed instead.", by.Name)}
	})
}

// controls is given the rest of a path under a container's resources.
func (v vpa) controls(container object.Step, rest object.Path) bool {
	var policy object.Object
	for _, p := range object.Maps(v.scaler, "spec", "resourcePolicy", "containerPolicies") {
		if p["containerName"] == "*" && policy == nil || len(container.Keys) > 0 && p["containerName"] == container.Keys[0].Value {
			policy = p
		}
	}
	resources := []string{"cpu", "memory"}
	if policy["controlledResources"] != nil {
		resources = texts(object.List(policy, "controlledResources"))
	}
	switch {
	case policy["mode"] == "Off", len(rest) > 0 && rest[0].Field == "limits" && policy["controlledValues"] == "RequestsOnly":
		return false
	case len(rest) > 1:
		return slices.Contains(resources, rest[1].Field)
	}
	return true
}
