package nodes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/events"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// A scheduler gives Pods to the Nodes that suit them, in turn. It weighs each
// Pod alone, so a Node never fills up, and it knows no taints.
type scheduler struct {
	client kubernetes.Interface
	// These Events have an eventTime, and unlike the kubelet's no lastTimestamp or count.
	events events.EventRecorder
	// minor is the version whose wording is used.
	minor int
	turn  atomic.Int64
}

func newScheduler(ctx context.Context, client kubernetes.Interface, minor int) (*scheduler, error) {
	broadcaster := events.NewBroadcaster(&events.EventSinkImpl{Interface: client.EventsV1()})
	context.AfterFunc(ctx, broadcaster.Shutdown)
	s := &scheduler{client: client, minor: minor, events: broadcaster.NewRecorder(scheme.Scheme, corev1.DefaultSchedulerName)}
	return s, broadcaster.StartRecordingToSinkWithContext(ctx)
}

// schedule is done once the watch shows the Pod on a Node.
func (s *scheduler) schedule(ctx context.Context, pod *corev1.Pod) time.Duration {
	if pod.Spec.NodeName != "" {
		return done
	}
	if pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0 || pod.Spec.SchedulerName != corev1.DefaultSchedulerName {
		return idle
	}
	suitable, whyNone, err := s.suitable(ctx, pod)
	if err != nil {
		return retry
	}
	if len(suitable) == 0 {
		s.refuse(ctx, pod, whyNone)
		return retry
	}
	node := suitable[int(s.turn.Add(1))%len(suitable)]
	err = s.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}, metav1.CreateOptions{})
	if err != nil {
		return retry
	}
	s.events.Eventf(pod, nil, corev1.EventTypeNormal, "Scheduled", "Binding", "Successfully assigned %s/%s to %s", pod.Namespace, pod.Name, node)
	return idle
}

// suitable returns the Nodes that could hold pod, and what to say if there is none.
func (s *scheduler) suitable(ctx context.Context, pod *corev1.Pod) (names []string, whyNone string, err error) {
	list, err := s.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, "", err
	}
	nodes := slices.DeleteFunc(list.Items, func(node corev1.Node) bool { return zones[node.Name] == "" })
	problem, err := s.claimProblem(ctx, pod)
	if problem != "" || err != nil {
		return nil, s.explain(len(nodes), problem), err
	}
	counts := map[string]int{}
	for _, node := range nodes {
		reasons := misfits(pod, &node)
		if len(reasons) == 0 {
			names = append(names, node.Name)
		}
		for _, reason := range reasons {
			counts[reason]++
		}
	}
	var counted []string
	for reason, count := range counts {
		counted = append(counted, fmt.Sprint(count, " ", reason))
	}
	slices.Sort(counted)
	return names, s.explain(len(nodes), strings.Join(counted, ", ")), nil
}

// explain adds what the scheduler's last resorts have to say.
func (s *scheduler) explain(nodes int, reasons string) string {
	claims, preemption := "", "Preemption is not helpful for scheduling"
	if s.minor == 34 {
		claims = "no new claims to deallocate, "
	}
	if s.minor < 34 && strings.Contains(reasons, "Insufficient") {
		preemption = "No preemption victims found for incoming pod"
	}
	return fmt.Sprintf("0/%[1]d nodes are available: %[2]s. %[3]spreemption: 0/%[1]d nodes are available: %[1]d %[4]s.", nodes, reasons, claims, preemption)
}

// claimProblem names a claim that will not bind. One that will is not waited for.
func (s *scheduler) claimProblem(ctx context.Context, pod *corev1.Pod) (string, error) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		name := volume.PersistentVolumeClaim.ClaimName
		claim, err := s.client.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			return fmt.Sprintf("persistentvolumeclaim %q not found", name), nil
		case err != nil:
			return "", err
		case neverProvisioned(claim):
			return "pod has unbound immediate PersistentVolumeClaims", nil
		}
	}
	return "", nil
}

// misfits says why node cannot hold pod.
func misfits(pod *corev1.Pod, node *corev1.Node) (reasons []string) {
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		return []string{"node(s) didn't match Pod's node affinity/selector"}
	}
	for name, wanted := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if wanted.Cmp(node.Status.Allocatable[name]) > 0 {
			reasons = append(reasons, "Insufficient "+string(name))
		}
	}
	return reasons
}

// refuse marks pod as unschedulable, unless it already says so.
func (s *scheduler) refuse(ctx context.Context, pod *corev1.Pod, message string) {
	if conditionOf(pod.Status.Conditions, corev1.PodScheduled).Message == message {
		return
	}
	pod = pod.DeepCopy()
	pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: message,
		LastTransitionTime: metav1.Now(), ObservedGeneration: pod.Generation,
	})
	if _, err := s.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err == nil {
		s.events.Eventf(pod, nil, corev1.EventTypeWarning, "FailedScheduling", "Scheduling", "%s", message)
	}
}
