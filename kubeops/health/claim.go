package health

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/object"
)

func judgeClaim(s Snapshot) Status {
	claim := object.Typed[corev1.PersistentVolumeClaim](s.Object)
	has, wants := claim.Status.Capacity.Storage(), claim.Spec.Resources.Requests.Storage()
	switch {
	case claim.Status.Phase == corev1.ClaimLost:
		return Status{Progress: "It has no volume.", Problems: []Problem{{Reason: "Lost", Message: "Its volume no longer exists.", Weight: Final, Key: "lost"}}}
	case claim.Status.Phase != corev1.ClaimBound:
		return Status{Progress: "It has no volume yet.", Problems: s.bindingProblems(claim)}
	case has.Cmp(*wants) < 0:
		return Status{Progress: fmt.Sprintf("It has %s, and is to grow to %s.", has, wants), Problems: s.growthProblems(claim)}
	}
	return Status{Done: true, Progress: fmt.Sprintf("It is bound to a volume of %s.", has)}
}

func (s Snapshot) bindingProblems(claim *corev1.PersistentVolumeClaim) []Problem {
	// A provisioner says Provisioning before each try, so that event tells nothing.
	e := s.lastEvent(claim.UID, withReason("ProvisioningFailed", "FailedBinding", "VolumeMismatch", "WaitForFirstConsumer", "WaitForPodScheduled"))
	switch {
	case e == nil, e.Reason == "WaitForPodScheduled":
		return nil
	case e.Reason == "WaitForFirstConsumer":
		return []Problem{{Reason: e.Reason, Message: "It gets a volume only once a Pod uses it.", Weight: Hold, Key: e.Reason}}
	}
	return []Problem{{Reason: e.Reason, Message: saying("It gets no volume", e.Message), Weight: Fault, Key: "binding", Since: e.FirstTimestamp.Time}}
}

func (s Snapshot) growthProblems(claim *corev1.PersistentVolumeClaim) []Problem {
	p := Problem{Reason: "VolumeResizeFailed", Weight: Fault, Key: "growth"}
	if strings.HasSuffix(string(claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage]), "Infeasible") {
		p.Weight = Final
	}
	for _, kind := range []corev1.PersistentVolumeClaimConditionType{corev1.PersistentVolumeClaimControllerResizeError, corev1.PersistentVolumeClaimNodeResizeError} {
		if c := conditionOf(s.Object, string(kind)); c.isTrue() {
			p.Message, p.Since = saying("The volume cannot grow", c.Message), c.LastTransitionTime.Time
			return []Problem{p}
		}
	}
	if conditionOf(s.Object, string(corev1.PersistentVolumeClaimFileSystemResizePending)).isTrue() {
		return []Problem{{Reason: "FileSystemResizePending", Message: "The disk has grown. Its file system grows once a running Pod has it mounted.", Key: "growth"}}
	}
	e := s.lastEvent(claim.UID, withReason(p.Reason))
	if e == nil {
		return nil
	}
	p.Message, p.Since = saying("The volume cannot grow", e.Message), e.FirstTimestamp.Time
	return []Problem{p}
}
