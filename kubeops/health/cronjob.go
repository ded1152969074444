package health

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/kamend/kamend/kubeops/object"
)

// jobsOf returns the Jobs that a CronJob has made since its last success, the newest first.
// One that failed earlier may outlast the Job that succeeded.
func jobsOf(cron object.Object, jobs []object.Object) []object.Object {
	// These times are in UTC, and so sort as text.
	created := func(job object.Object) string { return object.String(job, "metadata", "creationTimestamp") }
	own := slices.DeleteFunc(slices.Clone(jobs), func(job object.Object) bool {
		return !Snapshot{Object: cron}.isOwned(job) || created(job) < object.String(cron, "status", "lastSuccessfulTime")
	})
	slices.SortFunc(own, func(a, b object.Object) int { return cmp.Compare(created(b), created(a)) })
	return own
}

// judgeCronJob goes by its latest Job, and while that runs well by the last that ended.
func judgeCronJob(s Snapshot) Status {
	if s.Before != nil {
		// The Jobs that it has were made from the old template.
		return Status{Done: true, Progress: "Its next Job gets the change."}
	}
	status := Status{Done: true, Progress: "No failed Job is seen since its last success."}
	if object.At(s.Object, "status", "lastSuccessfulTime") == nil {
		status.Progress = "No failed Job of it is seen."
	}
	for _, job := range jobsOf(s.Object, s.Revisions) {
		run := s
		run.Object = job
		judged := judgeJob(run)
		status.Pods = append(status.Pods, judged.Pods...)
		for _, p := range judged.Problems {
			if p.Weight == Final {
				p.Since = conditionOf(job, string(batchv1.JobFailed)).LastTransitionTime.Time
			}
			if p.Weight >= Fault {
				p.Message = "Job " + object.RefOf(job).Name + ": " + p.Message
				status.Problems = append(status.Problems, p)
			}
		}
		if status.Problems != nil {
			status.Progress = "Its Job " + object.RefOf(job).Name + " has not succeeded."
		}
		if status.Problems != nil || HasEnded(job) {
			break
		}
	}
	return status
}
