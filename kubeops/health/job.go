package health

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/text"

	"github.com/kamend/kamend/kubeops/object"
)

// HasEnded reports whether o is a Job that has completed or given up. Its verdict stands when it is cleaned up.
func HasEnded(o object.Object) bool {
	return object.RefOf(o).Type() == "Job.batch" && (conditionOf(o, string(batchv1.JobComplete)).isTrue() || conditionOf(o, string(batchv1.JobFailed)).isTrue())
}

// judgeJob calls a Job done when it has completed, and not when it has started.
func judgeJob(s Snapshot) Status {
	job := object.Typed[batchv1.Job](s.Object)
	status := Status{Pods: s.ownPods(func(*corev1.Pod) bool { return true }), Ready: int(job.Status.Succeeded), Wanted: max(object.Int(s.Object, "spec", "completions"), 1)}
	sortPods(status.Pods)
	status.Progress = fmt.Sprintf("Completed: %d of %s. Running: %d.", status.Ready, text.Count(status.Wanted, "Pod"), job.Status.Active)
	if conditionOf(s.Object, string(batchv1.JobComplete)).isTrue() {
		status.Done, status.Ready, status.Progress = true, status.Wanted, "It has completed."
		return status
	}
	failed := conditionOf(s.Object, string(batchv1.JobFailed))
	for _, pod := range slices.Backward(status.Pods) {
		if pod.Problem == nil {
			continue
		}
		p := *pod.Problem
		switch {
		case failed.isTrue():
			p.Weight, p.Message = Final, p.Message+" "+saying("The Job has given up", failed.Message)
		case p.Weight == Final:
			p.Weight = Delay // whether the Job tries again is for its controller to say
		}
		status.Problems = append(status.Problems, p)
	}
	switch {
	case failed.isTrue():
		status.Problems = append(status.Problems, Problem{Reason: failed.Reason, Message: saying("The Job has given up", failed.Message), Weight: Final, Key: "failed"})
	case job.Spec.Suspend != nil && *job.Spec.Suspend:
		status.hold("Suspended", "Nothing runs: the Job is suspended. Set spec.suspend to false to start it.")
	case job.Status.Active == 0:
		status.Problems = append(status.Problems, s.refusalInEvents(status.Pods)...)
	}
	return status
}
