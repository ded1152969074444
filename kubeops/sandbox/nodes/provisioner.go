package nodes

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
)

// A provisioner makes a volume for each waiting claim. The controller manager binds them.
type provisioner struct{ client kubernetes.Interface }

// neverProvisioned says whether claim is of the storage class that has no disks.
func neverProvisioned(claim *corev1.PersistentVolumeClaim) bool {
	return ptr.Deref(claim.Spec.StorageClassName, "") == "missing"
}

func (p provisioner) tend(ctx context.Context, claim *tracked[*corev1.PersistentVolumeClaim]) {
	claim.repeat(ctx, p.provision)
}

func (p provisioner) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) time.Duration {
	if claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil || neverProvisioned(claim) {
		return done
	}
	name := "pvc-" + string(claim.UID)
	_, err := p.client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:               claim.Spec.Resources.Requests,
			AccessModes:            claim.Spec.AccessModes,
			VolumeMode:             claim.Spec.VolumeMode,
			StorageClassName:       ptr.Deref(claim.Spec.StorageClassName, ""),
			ClaimRef:               &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disks.example.com", VolumeHandle: name}},
		},
	}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return retry
	}
	return done
}
