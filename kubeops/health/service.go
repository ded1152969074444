package health

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// judgeService shows the Pods behind a Service. Their trouble is their workload's, and a
// Service may rightly wait for its Pods, so it fails only if a push has pointed it at none.
func judgeService(s Snapshot) Status {
	if NeedsOf(s.Object).Selector == "" || s.PodsUnread {
		return judgeConditions(s)
	}
	status, ready := Status{Done: true}, 0
	for _, pod := range s.Pods {
		row := s.describe(pod, true)
		if row.State == Ready {
			ready++
		}
		status.Pods = append(status.Pods, row)
	}
	sortPods(status.Pods)
	status.Progress = fmt.Sprintf("Ready: %d of the %s that it selects.", ready, text.Count(len(s.Pods), "Pod"))
	if len(s.Pods) > 0 {
		return status
	}
	status.Progress = "It selects no Pod now."
	if s.Before != nil && !object.Equal(object.At(s.Before, "spec", "selector"), object.At(s.Object, "spec", "selector")) {
		status.Problems = []Problem{{Reason: "NoPods", Message: "Its new selector matches no Pod, so requests to it fail.", Weight: Fault, Key: "selector"}}
	}
	return status
}
