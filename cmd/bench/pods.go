package main

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

const (
	fewestPods = 100 // more than a screen holds
	mostPods   = 100_000
	churnRate  = 100 // changes a second
	// podPrefix starts every Pod's name.
	podPrefix = "shop-"
)

//go:embed deployment.yaml
var deploymentYAML []byte

var podPattern = regexp.MustCompile(podPrefix + `\d{5}`)

// podNumber is in one Pod's name, and nowhere else in any row.
func podNumber(i int) string { return fmt.Sprintf("%05d", i) }

func podName(i int) string { return podPrefix + podNumber(i) + "-7d9f8b6c5d-x2k4p" }

func (r *rig) deployment() *appsv1.Deployment {
	d := &appsv1.Deployment{}
	r.must(yaml.UnmarshalStrict(deploymentYAML, d))
	return d
}

// growTo adds running Pods until there are size of them.
func (r *rig) growTo(size int) {
	progress("creating %d Pods", size-r.pods)
	template := r.deployment().Spec.Template
	group, ctx := errgroup.WithContext(r.ctx)
	group.SetLimit(32)
	for i := r.pods; i < size && ctx.Err() == nil; i++ {
		group.Go(func() error { return r.createPod(ctx, template.DeepCopy(), i) })
	}
	r.must(group.Wait())
	r.pods = size
}

// createPod writes what a ReplicaSet's controller and then a kubelet would.
func (r *rig) createPod(ctx context.Context, template *corev1.PodTemplateSpec, i int) error {
	pods := r.client.CoreV1().Pods(namespace)
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, pod.Spec.NodeName = podName(i), fmt.Sprintf("node-%d", i/100)
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "shop-7d9f8b6c5d", UID: "5c1f6f0e-8a43-4d6b-9a57-3f2b7c1d9e84", Controller: ptr.To(true),
	}}
	pod, err := pods.Create(ctx, pod, metav1.CreateOptions{FieldManager: "kube-controller-manager"})
	if err != nil {
		return err
	}
	now, container, status := metav1.Now(), pod.Spec.Containers[0], &pod.Status
	status.Phase, status.StartTime = corev1.PodRunning, &now
	status.PodIP, status.HostIP = fmt.Sprintf("10.%d.%d.%d", 100+i/25_000, i/100%250, 2+i%100), fmt.Sprintf("10.0.%d.%d", i/25_000, 1+i/100%250)
	for _, kind := range []corev1.PodConditionType{corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
	status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: container.Name, Image: container.Image, Ready: true, Started: ptr.To(true),
		ImageID: fmt.Sprintf("registry.example.com/shop@sha256:%064x", 1), ContainerID: fmt.Sprintf("containerd://%064x", i),
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
	}}
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{FieldManager: "kubelet"})
	return err
}

func (r *rig) setRestarts(pod, count int) error {
	patch := fmt.Sprintf(`[{"op":"replace","path":"/status/containerStatuses/0/restartCount","value":%d}]`, count)
	_, err := r.client.CoreV1().Pods(namespace).Patch(r.ctx, podName(pod), types.JSONPatchType, []byte(patch), metav1.PatchOptions{FieldManager: "kubelet"}, "status")
	return err
}

// churn changes one Pod after another, from the top of the list, until stop is
// called. That returns the first Pod's new restart count, and the changes a
// second that the server took.
func (r *rig) churn() (stop func() (restarts int, rate float64)) {
	r.restarts++
	ctx, cancel := context.WithCancel(r.ctx)
	r.t.Cleanup(cancel)
	var group errgroup.Group
	began, sent, first := time.Now(), 0, 0
	group.Go(func() error {
		for ; ctx.Err() == nil; sent++ {
			pod, count := sent%r.pods, r.restarts+sent/r.pods
			if pod == 0 {
				first = count
			}
			group.Go(func() error { return r.setRestarts(pod, count) })
			time.Sleep(time.Until(began.Add(time.Duration(sent+1) * time.Second / churnRate)))
		}
		return nil
	})
	return func() (int, float64) {
		cancel()
		r.must(group.Wait())
		r.restarts = first
		return first, float64(sent) / since(began)
	}
}
