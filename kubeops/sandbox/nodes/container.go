package nodes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const (
	// flakyFor is how long a flaky image cannot be pulled.
	flakyFor = 2 * time.Second
	// probePeriod is the default of a probe.
	probePeriod = 10 * time.Second
)

// A container moves from state to state as its fate has it.
type container struct {
	worker        *worker
	index         int // among the init containers and then the others
	init, sidecar bool
	// status is copied into reports, so what it points to is replaced and never changed.
	status corev1.ContainerStatus
	// due is the time of the next move.
	due time.Time

	// The rest starts afresh when the image changes.
	image                string
	pulled               bool
	failedPulls, crashes int
}

func newContainer(w *worker, index int) *container {
	c := &container{worker: w, index: index, init: index < len(w.pod.Spec.InitContainers)}
	spec := c.spec()
	c.image = spec.Image
	c.sidecar = c.init && ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(false)}
	if len(w.pod.Spec.InitContainers) > 0 {
		c.wait("PodInitializing", "")
	} else {
		c.wait("ContainerCreating", "")
	}
	return c
}

func (c *container) spec() *corev1.Container {
	spec := &c.worker.pod.Spec
	if c.init {
		return &spec.InitContainers[c.index]
	}
	return &spec.Containers[c.index-len(spec.InitContainers)]
}

func (c *container) hasRun() bool { return c.status.ContainerID != "" }

// letsNextStart says whether an init container has done its part.
func (c *container) letsNextStart() bool {
	if c.sidecar {
		return *c.status.Started
	}
	return c.status.Ready
}

// restarts says whether a terminated container will run again.
func (c *container) restarts() bool {
	policy, failed := c.worker.pod.Spec.RestartPolicy, c.status.State.Terminated.ExitCode != 0
	return c.sidecar || failed && policy != corev1.RestartPolicyNever || !c.init && policy == corev1.RestartPolicyAlways
}

// advance makes the move that is due, if any, and returns the time until the next.
func (c *container) advance(ctx context.Context) time.Duration {
	if c.status.State.Terminated != nil && !c.restarts() {
		return idle
	}
	if image := c.spec().Image; image != c.image {
		c.stop(fmt.Sprintf("Container %s definition changed, will be restarted", c.status.Name))
		c.image, c.pulled, c.failedPulls, c.crashes = image, false, 0, 0
		wait := c.start(ctx)
		c.due = time.Now().Add(wait)
	} else if !time.Now().Before(c.due) {
		wait := c.move(ctx)
		c.due = time.Now().Add(wait)
	}
	return max(0, time.Until(c.due))
}

func (c *container) move(ctx context.Context) time.Duration {
	state := c.status.State
	fate, _ := fateOf(c.image)
	switch {
	case state.Running != nil && fate == unready:
		c.event(corev1.EventTypeWarning, "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503")
		return probePeriod
	case state.Running != nil:
		return idle
	case state.Terminated != nil && c.crashes > 1: // the first restart has no back-off
		pod, delay := c.worker.pod, backOff(c.crashes-1)
		name := fmt.Sprintf("%s_%s(%s)", pod.Name, pod.Namespace, pod.UID)
		c.event(corev1.EventTypeWarning, "BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", c.status.Name, name))
		c.wait("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", delay, c.status.Name, name))
		return delay
	case state.Waiting != nil && state.Waiting.Reason == "ErrImagePull" && fate == missing:
		message := fmt.Sprintf("Back-off pulling image %q", c.image)
		c.event(corev1.EventTypeNormal, "BackOff", message)
		c.event(corev1.EventTypeWarning, "Failed", "Error: ImagePullBackOff")
		if c.worker.minor >= 32 {
			message += ": ErrImagePull: " + state.Waiting.Message
		}
		c.wait("ImagePullBackOff", message)
		return backOff(c.failedPulls)
	}
	return c.start(ctx)
}

// backOff is the kubelet's wait after the nth failure in a row.
func backOff(n int) time.Duration { return min(10*time.Second<<min(n-1, 5), 5*time.Minute) }

// start pulls the image, resolves the environment and runs the container, as far as it gets.
func (c *container) start(ctx context.Context) time.Duration {
	fate, _ := fateOf(c.image)
	if !c.pulled {
		c.event(corev1.EventTypeNormal, "Pulling", fmt.Sprintf("Pulling image %q", c.image))
		switch {
		case fate == slow:
			return idle
		case fate == missing:
			c.failPull("NotFound", fullName(c.image)+": not found")
			return glance
		case fate == flaky && c.failedPulls == 0:
			c.failPull("Unknown", "unexpected status from HEAD request: 503 Service Unavailable")
			return flakyFor
		}
		c.pulled = true
		c.event(corev1.EventTypeNormal, "Pulled", fmt.Sprintf("Successfully pulled image %q in 412ms (412ms including waiting). Image size: 31457280 bytes.", c.image))
	}
	env, err := c.worker.config.environment(ctx, c.spec())
	if err != nil {
		if waiting := c.status.State.Waiting; waiting == nil || waiting.Message != err.Error() {
			c.event(corev1.EventTypeWarning, "Failed", "Error: "+err.Error())
		}
		c.wait("CreateContainerConfigError", err.Error())
		return retry
	}
	return c.run(env)
}

// failPull words its error as containerd does.
func (c *container) failPull(code, cause string) {
	message := fmt.Sprintf("rpc error: code = %s desc = failed to pull and unpack image %[2]q: failed to resolve reference %[2]q: %s", code, fullName(c.image), cause)
	c.failedPulls++
	c.event(corev1.EventTypeWarning, "Failed", fmt.Sprintf("Failed to pull image %q: %s", c.image, message))
	c.event(corev1.EventTypeWarning, "Failed", "Error: ErrImagePull")
	c.wait("ErrImagePull", message)
}

// run starts the container. One that exits does so before it is seen running.
func (c *container) run(env map[string]string) time.Duration {
	pod, s := c.worker.pod, &c.status
	if c.hasRun() {
		s.RestartCount++
	}
	s.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, pod.UID, s.Name, s.RestartCount)))
	s.Image, s.ImageID = fullName(c.image), fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(c.image)))
	c.enter(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}})
	c.announceStart()

	fate, exitCode := fateOf(c.image)
	owner := metav1.GetControllerOf(pod)
	defer func() { c.worker.logs.Store(s.ContainerID, logText(s.Name, c.image, env, s.State)) }()
	switch {
	case fate == oom:
		c.exit(137, "OOMKilled")
	case fate == crash && exitCode == 0:
		c.exit(0, "Completed")
	case fate == crash || complaint(env) != "":
		c.exit(exitCode, "Error")
	case fate == unready:
		return 0
	case !c.sidecar && (c.init || owner != nil && owner.Kind == "Job"):
		c.exit(0, "Completed")
	default:
		s.Ready = true
		return idle
	}
	c.crashes++
	return glance
}

func (c *container) announceStart() {
	created, started := "Created container: "+c.status.Name, "Started container "+c.status.Name
	if c.worker.minor < 32 {
		created = "Created container " + c.status.Name
	} else if c.worker.minor >= 35 {
		created, started = "Container created", "Container started"
	}
	c.event(corev1.EventTypeNormal, "Created", created)
	c.event(corev1.EventTypeNormal, "Started", started)
}

// stop ends the container in good order, if it runs.
func (c *container) stop(why string) {
	if c.status.State.Running != nil {
		c.event(corev1.EventTypeNormal, "Killing", why)
		c.exit(0, "Completed")
	}
}

// abandon ends a container that waits for a start that will not come.
func (c *container) abandon() {
	s := &c.status
	s.State, s.LastTerminationState = s.LastTerminationState, corev1.ContainerState{}
	if s.State.Terminated == nil {
		s.State.Terminated = &corev1.ContainerStateTerminated{
			ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was terminated",
		}
	}
}

func (c *container) exit(code int32, reason string) {
	c.enter(corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, ContainerID: c.status.ContainerID,
		StartedAt: c.status.State.Running.StartedAt, FinishedAt: metav1.Now(),
	}})
	c.status.Ready = c.init && !c.sidecar && code == 0
}

func (c *container) wait(reason, message string) {
	if !c.hasRun() {
		c.status.Image = c.image
	}
	c.enter(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

func (c *container) enter(state corev1.ContainerState) {
	if c.status.State.Terminated != nil {
		c.status.LastTerminationState = c.status.State
	}
	c.status.State, c.status.Ready, c.status.Started = state, false, new(state.Running != nil)
}

func (c *container) event(kind, reason, message string) {
	pod, list := c.worker.pod, "containers"
	if c.init {
		list = "initContainers"
	}
	c.worker.recorder.Event(&corev1.ObjectReference{
		APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, ResourceVersion: pod.ResourceVersion,
		FieldPath: fmt.Sprintf("spec.%s{%s}", list, c.status.Name),
	}, kind, reason, message)
}
