package health

import (
	"cmp"
	"slices"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/object"
)

type condition struct{ metav1.Condition }

func (c condition) isTrue() bool { return c.Status == metav1.ConditionTrue }

// conditionsOf returns an object's, with those that the Gateway API keeps for each parent or listener.
func conditionsOf(o object.Object) (all []condition) {
	holders := []any{o["status"]}
	for _, field := range []string{"parents", "ancestors", "listeners"} {
		holders = append(holders, object.List(o, "status", field)...)
	}
	for _, holder := range holders {
		holder, _ := holder.(object.Object)
		for _, item := range object.List(holder, "conditions") {
			c, _ := item.(object.Object)
			all = append(all, condition{*object.Typed[metav1.Condition](c)})
		}
	}
	return all
}

// conditionOf returns the zero condition if o has none of that type.
func conditionOf(o object.Object, kind string) condition {
	for _, c := range conditionsOf(o) {
		if c.Type == kind {
			return c
		}
	}
	return condition{}
}

// badConditions are what controllers commonly say of an object in trouble, by type and status.
// Ready is also False while work is under way, so that alone is no failure.
var badConditions = map[string]Weight{
	"Stalled True": Fault, "Failed True": Fault, "Degraded True": Fault,
	"Accepted False": Fault, "ResolvedRefs False": Fault, "Synced False": Fault,
	"Ready False": Delay, "Ready Unknown": Delay, "Available False": Delay, "Healthy False": Delay, "Programmed False": Delay,
}

func (c condition) trouble() (w Weight, bad bool) {
	// Argo CD's conditions have no status, and are there only while they hold.
	if strings.HasSuffix(c.Type, "Error") && (c.isTrue() || c.Status == "") || c.Reason == "ProgressDeadlineExceeded" {
		return Fault, true
	}
	w, bad = badConditions[c.Type+" "+string(c.Status)]
	return w, bad
}

// badPhases are the same for a status that is one word.
var badPhases = map[string]Weight{"Failed": Fault, "Degraded": Fault, "Error": Fault, "Pending": Delay, "Progressing": Delay}

// judgeConditions is for every kind that has no judgement of its own.
func judgeConditions(s Snapshot) Status {
	generation, conditions := int64(object.Int(s.Object, "metadata", "generation")), conditionsOf(s.Object)
	lags := func(seen int64) bool { return seen > 0 && seen < generation }
	if lags(int64(object.Int(s.Object, "status", "observedGeneration"))) {
		return unobserved(0)
	}
	created := object.Typed[metav1.ObjectMeta](object.Map(s.Object, "metadata")).CreationTimestamp
	var problems []Problem
	for _, c := range conditions {
		weight, bad := c.trouble()
		if lags(c.ObservedGeneration) && (bad || slices.Contains([]string{"Ready", "Available", "Accepted"}, c.Type)) {
			return unobserved(0)
		}
		if bad {
			problems = append(problems, Problem{
				Reason: cmp.Or(c.Reason, c.Type), Message: saying("Its condition "+c.Type+" is "+cmp.Or(string(c.Status), "set"), c.Message),
				Weight: weight, Key: c.Type, Since: cmp.Or(c.LastTransitionTime, created).Time,
			})
		}
	}
	phase := cmp.Or(object.String(s.Object, "status", "health", "status"), object.String(s.Object, "status", "phase"))
	if weight, bad := badPhases[phase]; bad {
		detail := cmp.Or(object.String(s.Object, "status", "health", "message"), object.String(s.Object, "status", "message"))
		problems = append(problems, Problem{Reason: phase, Message: saying("Its status is "+phase, detail), Weight: weight, Key: "phase", Since: created.Time})
	}
	// An error means a status of a shape of its own, which says nothing more that kamend can read.
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: s.Object})
	switch {
	case problems != nil:
		return Status{Progress: "It is not ready.", Problems: problems}
	case err == nil && result.Status == kstatus.FailedStatus:
		return Status{Progress: "It is not ready.", Problems: []Problem{{Reason: "Failed", Message: saying("It has failed", result.Message), Weight: Fault, Key: "failed"}}}
	case err == nil && result.Status != kstatus.CurrentStatus:
		return Status{Progress: saying("It is not ready yet", result.Message)}
	case len(conditions) == 0:
		return Status{Done: true, Progress: "It is stored, and has no conditions to judge it by."}
	}
	return Status{Done: true, Progress: "Its conditions show no trouble."}
}
