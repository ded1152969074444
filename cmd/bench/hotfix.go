package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/cmd/internal/ptytest"
)

// breakingEditor gives the image a tag that is not there, and waits for a key.
const breakingEditor = "#!/bin/sh\nsed -i 's/shop:2.14.1/shop:missing/' \"$1\"\necho edited\nread -r _\n"

// hotfix edits a Deployment beside the namespace's Pods, and pushes a bad image.
func (r *rig) hotfix() paragraph {
	progress("a hotfix")
	script := filepath.Join(r.cluster.Dir, "breaking-editor")
	r.must(os.WriteFile(script, []byte(breakingEditor), 0o700))
	var reviewed, told samples
	for range r.runs {
		d := r.ownDeployment()
		cmd := r.command(r.warm, r.kamend, "edit", "deploy/"+d.Name, "-n", namespace)
		cmd.Env = append(cmd.Env, "KUBE_EDITOR="+script)
		r.inTerminal(cmd, func(term *ptytest.Terminal, _ time.Time) {
			term.WaitFor("edited")
			time.Sleep(2 * time.Second) // a person's time in the editor, in which look-ups go on
			closed := time.Now()
			term.Send(ptytest.Enter)
			term.WaitFor("✓ ok")
			reviewed.add(since(closed))
			term.Send("p")
			term.WaitFor("Following the push")
			pod := r.startRollout(d.Name)
			term.WaitFor(pod)
			failing := time.Now()
			r.failPull(pod)
			term.WaitFor("cannot be pulled")
			told.add(since(failing))
			r.must(r.client.CoreV1().Pods(namespace).Delete(r.ctx, pod, metav1.DeleteOptions{})) // the browsers count the Pods
		})
	}
	trips := reviewed.median() / r.delay.Seconds()
	return paragraph(fmt.Sprintf("Beside %d Pods, the review is whole %s after the editor closes, or %.1f round trips. %s. "+
		"A new Pod's failure is on the screen %s after its status is written, at worst. %s.", r.pods,
		inSeconds.show(reviewed.median()), trips, verdict("At most 3", trips <= 3), inSeconds.show(told.worst()), verdict("Within 1 s", told.worst() <= 1)))
}

// ownDeployment makes a Deployment that selects none of the Pods so far.
func (r *rig) ownDeployment() *appsv1.Deployment {
	r.hotfixes++
	d := r.deployment()
	d.Name = fmt.Sprintf("hotfix-%d", r.hotfixes)
	d.Spec.Selector.MatchLabels = map[string]string{"app": d.Name}
	d.Spec.Template.Labels = d.Spec.Selector.MatchLabels
	d, err := r.client.AppsV1().Deployments(namespace).Create(r.ctx, d, metav1.CreateOptions{})
	r.must(err)
	return d
}

// startRollout writes what the controllers would, and returns the new Pod's name.
func (r *rig) startRollout(name string) string {
	apps := r.client.AppsV1()
	d, err := apps.Deployments(namespace).Get(r.ctx, name, metav1.GetOptions{})
	r.must(err)
	ownedBy := func(owner metav1.Object, kind string) metav1.ObjectMeta {
		ref := metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))
		return metav1.ObjectMeta{Name: owner.GetName() + "-x", Labels: d.Spec.Template.Labels, OwnerReferences: []metav1.OwnerReference{*ref}}
	}
	set := &appsv1.ReplicaSet{ObjectMeta: ownedBy(d, "Deployment"), Spec: appsv1.ReplicaSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template}}
	set, err = apps.ReplicaSets(namespace).Create(r.ctx, set, metav1.CreateOptions{})
	r.must(err)
	pod, err := r.client.CoreV1().Pods(namespace).Create(r.ctx, &corev1.Pod{ObjectMeta: ownedBy(set, "ReplicaSet"), Spec: d.Spec.Template.Spec}, metav1.CreateOptions{})
	r.must(err)
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1}
	_, err = apps.Deployments(namespace).UpdateStatus(r.ctx, d, metav1.UpdateOptions{})
	r.must(err)
	return pod.Name
}

func (r *rig) failPull(pod string) {
	const status = `{"status":{"containerStatuses":[{"name":"shop","image":"","imageID":"","ready":false,"restartCount":0,"state":{"waiting":{"reason":"ImagePullBackOff"}}}]}}`
	_, err := r.client.CoreV1().Pods(namespace).Patch(r.ctx, pod, types.MergePatchType, []byte(status), metav1.PatchOptions{FieldManager: "kubelet"}, "status")
	r.must(err)
}
