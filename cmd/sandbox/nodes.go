package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

// nodes plays the scheduler, the kubelets and a disk provisioner, so that
// rollouts finish and claims bind. No container ever runs.
type nodes struct {
	core  clientv1.CoreV1Interface
	names []string
	// Only the Pod watcher touches these.
	scheduled, started int
}

// startNodes marks the cluster's Nodes ready and serves them until exit.
func startNodes(ctx context.Context, client kubernetes.Interface) error {
	n := &nodes{core: client.CoreV1()}
	list, err := n.core.Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	version, err := client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	for _, node := range list.Items {
		n.names = append(n.names, node.Name)
		status := fmt.Sprintf(`{"status":{"nodeInfo":{"kubeletVersion":%q},"conditions":[{"type":"Ready","status":"True","reason":"KubeletReady"}]}}`, version.GitVersion)
		_, err := n.core.Nodes().Patch(ctx, node.Name, types.MergePatchType, []byte(status), metav1.PatchOptions{FieldManager: "kubelet"}, "status")
		if err != nil {
			return err
		}
		// Admission taints a new Node as not ready.
		_, err = n.core.Nodes().Patch(ctx, node.Name, types.MergePatchType, []byte(`{"spec":{"taints":null}}`), metav1.PatchOptions{FieldManager: "kube-controller-manager"})
		if err != nil {
			return err
		}
	}
	ctx = context.WithoutCancel(ctx) // the command may well survive an interrupt
	go follow(ctx, n.core, "pods", &corev1.Pod{}, n.advance)
	go follow(ctx, n.core, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{}, n.provision)
	return nil
}

// follow calls handle for each new or changed object, and again every few
// seconds, which is all the retrying that a failure needs.
func follow[T runtime.Object](ctx context.Context, core clientv1.CoreV1Interface, resource string, kind T, handle func(context.Context, T) error) {
	_, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(core.RESTClient(), resource, metav1.NamespaceAll, fields.Everything()),
		ObjectType:    kind,
		ResyncPeriod:  5 * time.Second,
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { _ = handle(ctx, obj.(T)) },
			UpdateFunc: func(_, obj any) { _ = handle(ctx, obj.(T)) },
		},
	})
	controller.RunWithContext(ctx)
}

// advance takes a Pod one step through its life.
func (n *nodes) advance(ctx context.Context, pod *corev1.Pod) (err error) {
	pods := n.core.Pods(pod.Namespace)
	switch {
	case pod.DeletionTimestamp != nil:
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: ptr.To[int64](0),
			Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
		})
	case pod.Spec.NodeName == "":
		n.scheduled++
		err = pods.Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
			Target:     corev1.ObjectReference{Kind: "Node", Name: n.names[n.scheduled%len(n.names)]},
		}, metav1.CreateOptions{FieldManager: "kube-scheduler"})
	case pod.Status.Phase == corev1.PodPending:
		n.started++
		ip := fmt.Sprintf("10.244.%d.%d", n.started/250%256, n.started%250+2)
		_, err = pods.UpdateStatus(ctx, started(pod, ip), metav1.UpdateOptions{FieldManager: "kubelet"})
	}
	return err
}

// started returns pod as running or, if it is a Job's, as finished.
func started(pod *corev1.Pod, ip string) *corev1.Pod {
	pod, now := pod.DeepCopy(), metav1.Now()
	phase, ready := corev1.PodRunning, corev1.ConditionTrue
	state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "Job" {
		phase, ready = corev1.PodSucceeded, corev1.ConditionFalse
		state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}}
	}
	status := &pod.Status
	status.Phase, status.StartTime, status.PodIP = phase, &now, ip
	status.Conditions = append(status.Conditions,
		corev1.PodCondition{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: now},
		corev1.PodCondition{Type: corev1.ContainersReady, Status: ready, LastTransitionTime: now},
		corev1.PodCondition{Type: corev1.PodReady, Status: ready, LastTransitionTime: now})
	for _, c := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses,
			corev1.ContainerStatus{Name: c.Name, Image: c.Image, State: state, Ready: phase == corev1.PodRunning})
	}
	return pod
}

// provision makes a volume for a waiting claim; the controller manager binds them.
func (n *nodes) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil {
		return nil
	}
	name := "pvc-" + string(claim.UID)
	_, err := n.core.PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:               claim.Spec.Resources.Requests,
			AccessModes:            claim.Spec.AccessModes,
			VolumeMode:             claim.Spec.VolumeMode,
			StorageClassName:       ptr.Deref(claim.Spec.StorageClassName, ""),
			ClaimRef:               &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disks.example.com", VolumeHandle: name}},
		},
	}, metav1.CreateOptions{FieldManager: "csi-provisioner"})
	return err
}
