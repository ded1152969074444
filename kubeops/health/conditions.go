package health

import (
	"cmp"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/object"
)

type condition struct{ metav1.Condition }

func (c condition) isTrue() bool { return c.Status == metav1.ConditionTrue }

// conditionOf returns the zero condition if o has none of that type.
func conditionOf(o object.Object, kind string) condition {
	for _, item := range object.List(o, "status", "conditions") {
		if c, _ := item.(object.Object); c["type"] == kind {
			return condition{*object.Typed[metav1.Condition](c)}
		}
	}
	return condition{}
}

// badConditions are what controllers commonly say of an object in trouble, the gravest first.
// Ready is also False while work is under way, so that alone is no failure.
var badConditions = []struct {
	kind   string
	status metav1.ConditionStatus
	weight Weight
}{
	{"Stalled", metav1.ConditionTrue, Fault},
	{"Failed", metav1.ConditionTrue, Fault},
	{"Degraded", metav1.ConditionTrue, Fault},
	{"Accepted", metav1.ConditionFalse, Fault},
	{"Ready", metav1.ConditionFalse, Delay},
	{"Ready", metav1.ConditionUnknown, Delay},
	{"Available", metav1.ConditionFalse, Delay},
}

// judgeConditions is for every kind that has no judgement of its own.
func judgeConditions(s Snapshot) Status {
	generation := int64(object.Int(s.Object, "metadata", "generation"))
	if seen := object.Int(s.Object, "status", "observedGeneration"); seen > 0 && int64(seen) < generation {
		return unobserved(0)
	}
	for _, bad := range badConditions {
		c := conditionOf(s.Object, bad.kind)
		switch {
		case c.ObservedGeneration > 0 && c.ObservedGeneration < generation:
			return unobserved(0)
		case c.Status == bad.status:
			statement := "Its condition " + c.Type + " is " + string(c.Status)
			return Status{Progress: "It is not ready.", Problems: []Problem{{
				Reason: cmp.Or(c.Reason, c.Type), Message: saying(statement, c.Message), Weight: bad.weight, Key: c.Type, Since: c.LastTransitionTime.Time,
			}}}
		}
	}
	// An error means a status of a shape of its own, which says nothing that kamend can read.
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: s.Object})
	switch {
	case err == nil && result.Status == kstatus.FailedStatus:
		return Status{Progress: "It is not ready.", Problems: []Problem{{Reason: "Failed", Message: saying("It has failed", result.Message), Weight: Fault, Key: "failed"}}}
	case err == nil && result.Status != kstatus.CurrentStatus:
		return Status{Progress: saying("It is not ready yet", result.Message)}
	case len(object.List(s.Object, "status", "conditions")) == 0:
		return Status{Done: true, Progress: "It is stored, and has no conditions to judge it by."}
	}
	return Status{Done: true, Progress: "Its conditions show no trouble."}
}
