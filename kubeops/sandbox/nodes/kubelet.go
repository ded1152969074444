package nodes

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
)

// A kubelet runs the Pods of all the Nodes.
type kubelet struct {
	core   clientv1.CoreV1Interface
	events record.EventBroadcaster
	// minor is the version whose wording is used.
	minor     int
	addresses atomic.Int64
	logs      sync.Map // container ID to text
}

func newKubelet(ctx context.Context, client kubernetes.Interface, minor int) *kubelet {
	k := &kubelet{core: client.CoreV1(), events: record.NewBroadcaster(record.WithContext(ctx)), minor: minor}
	k.events.StartRecordingToSink(&clientv1.EventSinkImpl{Interface: k.core.Events("")})
	return k
}

// A worker takes one Pod through its life.
type worker struct {
	*kubelet
	pod        *corev1.Pod
	config     config
	recorder   record.EventRecorder
	containers []*container // init containers first
	startTime  metav1.Time
	// ip is set once the volumes are mounted.
	ip string
	// failedMounts holds the messages that were reported.
	failedMounts map[string]bool
	// written is the worker's own part of the status, as the server last took it.
	written corev1.PodStatus
	// unreported says that the last step is not written yet.
	unreported bool
}

func (k *kubelet) run(ctx context.Context, tracked *tracked[*corev1.Pod]) {
	pod := tracked.latest()
	w := &worker{
		kubelet: k, pod: pod, config: config{k.core, pod.Namespace},
		recorder:  k.events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName}),
		startTime: metav1.Now(), failedMounts: map[string]bool{}, unreported: true,
	}
	for i := range len(pod.Spec.InitContainers) + len(pod.Spec.Containers) {
		w.containers = append(w.containers, newContainer(w, i))
	}
	tracked.repeat(ctx, w.sync)
}

// sync takes one step and reports it.
func (w *worker) sync(ctx context.Context, pod *corev1.Pod) (wait time.Duration) {
	w.pod = pod
	ending := pod.DeletionTimestamp != nil
	if ending {
		w.stopAll()
	} else if !w.unreported {
		wait = w.advance(ctx)
	}
	w.unreported = w.report(ctx) != nil
	if !ending && w.unreported {
		return retry
	}
	if !ending {
		return wait
	}
	err := w.core.Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
	})
	if err != nil {
		return retry
	}
	return done
}

// advance moves each container whose turn it is, and returns the time until the next move.
func (w *worker) advance(ctx context.Context) time.Duration {
	if w.finished() {
		return idle
	}
	if w.ip == "" && !w.mountVolumes(ctx) {
		return retry
	}
	wait := idle
	for _, c := range w.containers {
		wait = min(wait, c.advance(ctx))
		if c.init && !c.letsNextStart() && !w.initialized() {
			break
		}
	}
	if w.finished() {
		for _, c := range w.containers {
			c.stop("Stopping container " + c.status.Name)
		}
	}
	return wait
}

func (w *worker) mountVolumes(ctx context.Context) (mounted bool) {
	mounted = true
	for _, volume := range w.pod.Spec.Volumes {
		err := w.config.mount(ctx, volume)
		if err == nil {
			continue
		}
		mounted = false
		message := fmt.Sprintf("MountVolume.SetUp failed for volume %q : %v", volume.Name, err)
		if !w.failedMounts[message] {
			w.failedMounts[message] = true
			w.recorder.Event(w.pod, corev1.EventTypeWarning, "FailedMount", message)
		}
	}
	if mounted {
		n := w.addresses.Add(1)
		w.ip = fmt.Sprintf("10.244.%d.%d", n/250%256, n%250+2)
	}
	return mounted
}

// stopAll ends a deleted Pod's containers. As on a real Node, those that were
// waiting for their start look like failures for the moment that the Pod remains.
func (w *worker) stopAll() {
	initialized := w.initialized()
	for _, c := range w.containers {
		c.stop("Stopping container " + c.status.Name)
		if c.status.State.Waiting != nil {
			c.abandon()
		}
		if !initialized && !c.sidecar && !c.status.Ready {
			break // the later ones never had their turn
		}
	}
}

// report sends only what changed since the last report, so a status that a
// test wrote stays until the Pod moves on.
func (w *worker) report(ctx context.Context) error {
	status := w.status()
	before, err := json.Marshal(corev1.Pod{Status: w.written})
	if err != nil {
		return err
	}
	// The uid keeps the patch from reaching a new Pod of the same name.
	after, err := json.Marshal(corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: w.pod.UID}, Status: status})
	if err != nil {
		return err
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, corev1.Pod{})
	if err != nil || string(patch) == fmt.Sprintf(`{"metadata":{"uid":%q}}`, w.pod.UID) {
		return err
	}
	_, err = w.core.Pods(w.pod.Namespace).Patch(ctx, w.pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	if err == nil {
		w.written = status
	}
	return err
}
