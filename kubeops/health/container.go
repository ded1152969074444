package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/object"
)

// container is one of a Pod's, with its status.
type container struct {
	corev1.Container
	status corev1.ContainerStatus
	pod    *corev1.Pod
	// runsOnce is set for an init container that is no sidecar.
	runsOnce bool
}

func containersOf(pod *corev1.Pod) (all []container) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		at := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name })
		if at >= 0 {
			all = append(all, container{spec, statuses[at], pod, i < len(pod.Spec.InitContainers) && spec.RestartPolicy == nil})
		}
	}
	return all
}

var pullFailures = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable"}

func (s Snapshot) containerProblem(c container) *Problem {
	state, last := c.status.State, c.status.LastTerminationState.Terminated
	switch {
	case state.Running != nil:
		return s.runningProblem(c)
	case state.Terminated != nil:
		mayEnd := c.runsOnce || c.pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
		if mayEnd && state.Terminated.ExitCode == 0 {
			return nil
		}
		return s.crash(c, state.Terminated)
	case state.Waiting == nil, slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, state.Waiting.Reason):
		return nil
	case slices.Contains(pullFailures, state.Waiting.Reason):
		return &Problem{Reason: state.Waiting.Reason, Message: saying("The image "+c.Image+" cannot be pulled", s.pullCause(c)), Weight: Fault}
	case state.Waiting.Reason == "CrashLoopBackOff" && last != nil:
		return s.crash(c, last)
	}
	return &Problem{Reason: state.Waiting.Reason, Message: saying("Container "+c.Name+" cannot start", state.Waiting.Message), Weight: Fault}
}

// pullCause returns the end of the runtime's chain of errors, such as "not found".
func (s Snapshot) pullCause(c container) string {
	message := c.status.State.Waiting.Message
	// Before 1.32 or so, a back-off's message has no cause.
	if strings.HasPrefix(message, "Back-off") && strings.HasSuffix(message, `"`) {
		e := s.lastEvent(c.pod.UID, func(e *corev1.Event) bool { return strings.HasPrefix(e.Message, `Failed to pull image "`+c.Image) })
		if e == nil {
			return ""
		}
		message = e.Message
	}
	// Each link of the chain repeats the image's name, so the cause follows its last mention.
	_, tag, _ := strings.Cut(c.Image[strings.LastIndex(c.Image, "/")+1:], ":")
	for _, mention := range []string{`": `, ":" + cmp.Or(tag, "latest") + ": "} {
		if at := strings.LastIndex(message, mention); at >= 0 {
			message = message[at+len(mention):]
		}
	}
	return message
}

func (s Snapshot) crash(c container, end *corev1.ContainerStateTerminated) *Problem {
	p := &Problem{
		Reason: "CrashLoopBackOff", Weight: Fault, Message: fmt.Sprintf("Container %s crashed with exit code %d.", c.Name, end.ExitCode),
		Crash: &Crash{Container: c.Name, Previous: c.status.State.Terminated == nil, Restarts: int(c.status.RestartCount)},
	}
	if c.pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
		p.Reason = "Error"
	}
	killed := s.lastEvent(c.pod.UID, func(e *corev1.Event) bool {
		return c.isProbeFailure(e) && !strings.HasPrefix(e.Message, "Readiness") && !LastSeen(e).Before(end.StartedAt.Time)
	})
	switch limit, limited := c.Resources.Limits[corev1.ResourceMemory]; {
	case end.Reason == "OOMKilled" && limited:
		p.Reason, p.Message = end.Reason, fmt.Sprintf("Container %s ran out of memory. Its limit is %s.", c.Name, limit.String())
	case end.Reason == "OOMKilled":
		p.Reason, p.Message = end.Reason, fmt.Sprintf("Container %s ran out of memory. It has no limit, so its node may be full.", c.Name)
	case end.Reason == "StartError", end.Reason == "ContainerCannotRun":
		p.Message, p.Crash = saying("Container "+c.Name+" cannot start", end.Message), nil
	case killed != nil && slices.Contains([]int32{0, 137, 143}, end.ExitCode):
		p.Reason, p.Message = probeFailed, saying("Container "+c.Name+" was killed", killed.Message)
	case end.ExitCode == 0:
		p.Message = fmt.Sprintf("Container %s ended with exit code 0, but is meant to keep running.", c.Name)
	}
	return p
}

const probeFailed = "ProbeFailed"

func (c container) isProbeFailure(e *corev1.Event) bool {
	return e.Reason == "Unhealthy" && strings.HasSuffix(e.InvolvedObject.FieldPath, "{"+c.Name+"}")
}

func (s Snapshot) runningProblem(c container) *Problem {
	started, last := c.status.State.Running.StartedAt.Time, c.status.LastTerminationState.Terminated
	ready := c.status.Ready || c.runsOnce
	// The kubelet also ends a container to give it a new image, which is no crash.
	crashed := last != nil && !s.replacedImage(c)
	switch {
	case crashed && !ready && c.status.RestartCount > 1 && s.Now.Sub(started) < 10*time.Minute:
		return s.crash(c, last)
	case crashed && s.Now.Sub(started) < Patience:
		// Between two crashes a container looks well. After just one it may stay so.
		p := s.crash(c, last)
		p.Weight, p.Message = Delay, p.Message+" It has just started again."
		return p
	case ready:
		return nil
	}
	return s.probeProblem(c, started)
}

// replacedImage reports whether a container's last end is the one that the followed push caused, or is older.
func (s Snapshot) replacedImage(c container) bool {
	before := object.Typed[corev1.Pod](s.Before)
	return before.UID == c.pod.UID && slices.ContainsFunc(containersOf(before), func(old container) bool {
		return old.Name == c.Name && old.Image != c.Image && c.status.RestartCount <= old.status.RestartCount+1
	})
}

func (s Snapshot) probeProblem(c container, started time.Time) *Problem {
	e := s.lastEvent(c.pod.UID, func(e *corev1.Event) bool { return c.isProbeFailure(e) && !LastSeen(e).Before(started) })
	probe := c.ReadinessProbe
	switch {
	case c.StartupProbe != nil && (c.status.Started == nil || !*c.status.Started):
		// A startup probe is meant to fail for a while. Once that is too long, the kubelet kills the container.
		if e != nil {
			return &Problem{Reason: probeFailed, Message: saying("Container "+c.Name+" has not started yet", e.Message)}
		}
	case e != nil && strings.HasPrefix(e.Message, "Readiness"):
		return &Problem{Reason: probeFailed, Message: saying("Container "+c.Name+" is not ready", e.Message), Weight: Fault, Since: started}
	case probe != nil:
		if due := started.Add(time.Duration(probe.InitialDelaySeconds+probe.PeriodSeconds) * time.Second); s.Now.After(due) {
			return &Problem{Reason: probeFailed, Message: "Container " + c.Name + " does not pass its readiness probe.", Weight: Fault, Since: due}
		}
	}
	return nil
}
