package flux

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kamend/kamend/kubeops/sandbox"
)

// kustomization has the fields of the real one that the stand-in knows.
type kustomization struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SourceRef corev1.LocalObjectReference `json:"sourceRef"`
		Path      string                      `json:"path"`
		Interval  metav1.Duration             `json:"interval"`
		Suspend   bool                        `json:"suspend"`
	} `json:"spec"`
	Status status `json:"status"`
}

type status struct {
	ObservedGeneration     int64              `json:"observedGeneration"`
	LastHandledReconcileAt string             `json:"lastHandledReconcileAt"`
	LastAppliedRevision    string             `json:"lastAppliedRevision"`
	Conditions             []metav1.Condition `json:"conditions"`
	Inventory              struct {
		Entries []entry `json:"entries"`
	} `json:"inventory"`
}

type entry struct {
	ID      string `json:"id"`
	Version string `json:"v"`
}

// run deploys a Kustomization, and writes in its status how that went.
func (c controller) run(ctx context.Context, k kustomization) error {
	failure := c.deploy(ctx, &k)
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "ReconciliationSucceeded", Message: "Applied revision: " + k.Status.LastAppliedRevision}
	if failure != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "ReconciliationFailed", failure.Error()
	}
	meta.SetStatusCondition(&k.Status.Conditions, ready)
	k.Status.ObservedGeneration, k.Status.LastHandledReconcileAt = k.Generation, k.Annotations[requestedAt]
	patch, err := json.Marshal(map[string]status{"status": k.Status})
	if err != nil {
		return err
	}
	_, err = c.cluster.Dynamic.Resource(kustomizations).Namespace(k.Namespace).
		Patch(ctx, k.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager}, "status")
	return errors.Join(failure, err)
}

// deploy notes in k's status what it has applied.
func (c controller) deploy(ctx context.Context, k *kustomization) error {
	rendered, err := c.render(ctx, *k)
	if err != nil {
		return err
	}
	objects, err := utils.ReadObjects(bytes.NewReader(rendered))
	if err != nil {
		return err
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return err
	}
	c.applier.SetOwnerLabels(objects, k.Name, k.Namespace)
	applied, err := c.applier.ApplyAll(ctx, objects, ApplyOptions())
	if err != nil {
		return err
	}
	// There is no commit, so what was rendered stands for one.
	k.Status.LastAppliedRevision, k.Status.Inventory.Entries = fmt.Sprintf("main@sha1:%x", sha1.Sum(rendered)), nil
	for _, e := range applied.Entries {
		k.Status.Inventory.Entries = append(k.Status.Inventory.Entries, entry{e.ObjMetadata.String(), e.GroupVersion})
	}
	return nil
}

func (c controller) render(ctx context.Context, k kustomization) ([]byte, error) {
	source, err := c.cluster.Dynamic.Resource(repositories).Namespace(k.Namespace).Get(ctx, k.Spec.SourceRef.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	url, _, _ := unstructured.NestedString(source.Object, "spec", "url")
	folder, isLocal := strings.CutPrefix(url, "file://")
	if !isLocal || !filepath.IsAbs(folder) {
		return nil, fmt.Errorf("the sandbox reads only file:///FOLDER, not %q", url)
	}
	var complaints bytes.Buffer
	kubectl := exec.CommandContext(ctx, c.cluster.Programs.Kubectl, "kustomize", filepath.Join(folder, k.Spec.Path))
	kubectl.Env, kubectl.Stderr = append(sandbox.Environ(c.cluster.Kubeconfig, c.cluster.Dir), "HOME="+c.cluster.Dir), &complaints
	rendered, err := kubectl.Output()
	if err != nil {
		return nil, fmt.Errorf("kustomize build failed: %w: %s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	return rendered, nil
}

// ApplyOptions are kustomize-controller's: it skips an object that is switched off, and takes over what kubectl wrote.
func ApplyOptions() ssa.ApplyOptions {
	options := ssa.DefaultApplyOptions()
	options.ExclusionSelector = map[string]string{group + "/reconcile": "disabled", group + "/ssa": "Ignore"}
	options.Cleanup = ssa.ApplyCleanupOptions{
		Annotations:   []string{corev1.LastAppliedConfigAnnotation},
		FieldManagers: []ssa.FieldManager{{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationUpdate}},
	}
	return options
}
