package breakage

// The API server takes a workload whose Pods it will refuse. This file finds that out beforehand.

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// refusedPods goes by the namespace's limits first, since reading them needs no
// right to make Pods, and says more than the server's refusal would.
func refusedPods(w world, c Change) []finding.Finding {
	newTemplate, namespace := c.templateChanges(), c.Ref().Namespace
	if c.Ref().Kind == "Pod" || !newTemplate && podCount(c.After) <= podCount(c.Before) {
		return nil
	}
	tried := func() answer { return answer{} }
	if newTemplate && w.mayDryRun && !w.changesAdmission(namespace) {
		tried = w.survey.tryPod(w.ctx, samplePod(c.After))
	}
	ranges, limits := w.list(limitRanges, namespace), w.list(quotas, namespace)
	var typed []*corev1.LimitRange
	for _, o := range ranges().objects {
		typed = append(typed, object.Typed[corev1.LimitRange](o))
	}
	findings := outOfRange(c, typed)
	if findings == nil && ranges().whole {
		findings = overQuota(c, typed, limits().objects)
	}
	if refusal := admissionRefusal(tried().err); findings == nil && refusal != "" {
		f := warning(c.firstTemplateChange(), nil, "The server takes this, but would refuse its Pods: %s", text.Sentence(refusal))
		f.Source, f.Detail = finding.Server, text.Safe(tried().err.Error())
		return []finding.Finding{f}
	}
	return findings
}

// changesAdmission reports whether the batch changes what admits Pods, so that a dry run now would not tell.
func (w world) changesAdmission(namespace string) bool {
	_, changesNamespace := w.changed[identity{kind: "Namespace", name: namespace}]
	return changesNamespace || w.pushed[identity{kind: "LimitRange", namespace: namespace}] != nil
}

// samplePod returns a Pod such as a workload's controller would make.
func samplePod(workload object.Object) object.Object {
	ref, template := object.RefOf(workload), cleanTemplate(workload)
	name := strings.TrimRight(ref.Name[:min(len(ref.Name), 40)], "-.")
	// Policies that forbid bare Pods go by this.
	owner := object.Object{"apiVersion": ref.APIVersion, "kind": ref.Kind, "name": name, "uid": "dry-run", "controller": true}
	if ref.Kind == "Deployment" {
		owner["kind"] = "ReplicaSet"
	}
	metadata := object.Object{"namespace": ref.Namespace, "generateName": name + "-", "ownerReferences": []any{owner}}
	for _, field := range []string{"labels", "annotations"} {
		if v := object.At(template, "metadata", field); v != nil {
			metadata[field] = v
		}
	}
	pod := object.Object{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}
	for _, item := range object.List(workload, "spec", "volumeClaimTemplates") {
		claim, _ := item.(object.Object)
		volume := object.String(claim, "metadata", "name")
		others := slices.DeleteFunc(slices.Clone(object.List(pod, "spec", "volumes")), func(v any) bool {
			other, _ := v.(object.Object)
			return other["name"] == volume
		})
		pod = object.With(pod, append(others, object.Object{"name": volume, "persistentVolumeClaim": object.Object{"claimName": volume}}), "spec", "volumes")
	}
	return pod
}

var (
	// notAVerdict matches refusals that say nothing of the real Pods: of the user's own
	// rights, of the dry run, of room that the old Pods hold, and of what has a finding of its own.
	notAVerdict = regexp.MustCompile(`cannot create resource|does not support dry run|exceeded quota|status unknown for quota|` +
		`error looking up service account|no PriorityClass with name|RuntimeClass "[^"]*" not found|cannot set blockOwnerDeletion|cannot set an ownerRef`)
	refusalPreamble = regexp.MustCompile(`^(pods|Pod) "[^"]*" is (forbidden|invalid): `)
)

// admissionRefusal returns why the server would refuse a Pod, or "".
func admissionRefusal(err error) string {
	denied := apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || err != nil && cluster.Refused(err) && strings.Contains(err.Error(), "denied the request")
	if !denied || notAVerdict.MatchString(err.Error()) {
		return ""
	}
	const longest = 240
	said := []rune(strings.Join(strings.Fields(refusalPreamble.ReplaceAllString(err.Error(), "")), " "))
	if len(said) > longest {
		return string(said[:longest]) + "…"
	}
	return string(said)
}
