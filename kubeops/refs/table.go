package refs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

var (
	service        = object.Ref{APIVersion: "v1", Kind: "Service"}
	serviceAccount = object.Ref{APIVersion: "v1", Kind: "ServiceAccount"}
	claim          = object.Ref{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
	deployment     = object.Ref{APIVersion: "apps/v1", Kind: "Deployment"}
	role           = object.Ref{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role"}
	gateway        = object.Ref{APIVersion: "gateway.networking.k8s.io/v1", Kind: "Gateway"}

	clusterRole   = object.Ref{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole"}
	storageClass  = object.Ref{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}
	priorityClass = object.Ref{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"}
	runtimeClass  = object.Ref{APIVersion: "node.k8s.io/v1", Kind: "RuntimeClass"}
	ingressClass  = object.Ref{APIVersion: "networking.k8s.io/v1", Kind: "IngressClass"}
	gatewayClass  = object.Ref{APIVersion: "gateway.networking.k8s.io/v1", Kind: "GatewayClass"}
	clusterWide   = []object.Ref{clusterRole, storageClass, priorityClass, runtimeClass, ingressClass, gatewayClass}
)

// Source is a type whose objects name others, with what it takes to list it.
type Source struct {
	Group, Version, Resource, Kind string
	ClusterWide                    bool
}

// Type is as that of an object.Ref.
func (s Source) Type() string { return strings.TrimSuffix(s.Kind+"."+s.Group, ".") }

var (
	routeRows = []row{
		{"spec.rules.backendRefs", "name", service, Backend, chain(ofKind, inNamespace, portAt("port"))},
		{"spec.parentRefs", "name", gateway, Parent, chain(ofKind, inNamespace)},
	}
	bindingRows = []row{
		{"roleRef", "name", role, Grant, ofKind},
		{"roleRef", "name", clusterRole, Grant, ofKind},
		{"subjects", "name", serviceAccount, Subject, chain(ofKind, inNamespace)},
	}
	webhookRows = []row{{"webhooks.clientConfig.service", "name", service, Webhook, chain(inNamespace, portAt("port"))}}
)

// table has the types other than Pod specs, with their patterns from the object's top.
var table = []struct {
	Source
	rows []row
}{
	{Source{"", "v1", "serviceaccounts", "ServiceAccount", false}, []row{{"imagePullSecrets", "name", secret, ImagePull, nil}}},
	{Source{"", "v1", "persistentvolumeclaims", "PersistentVolumeClaim", false}, []row{{"spec", "storageClassName", storageClass, Storage, unlessBound}}},
	{Source{"apps", "v1", "statefulsets", "StatefulSet", false}, []row{{"spec.volumeClaimTemplates.spec", "storageClassName", storageClass, Storage, nil}}},
	{Source{"networking.k8s.io", "v1", "ingresses", "Ingress", false}, []row{
		{"spec.rules.http.paths.backend.service", "name", service, Backend, ingressPort},
		{"spec.defaultBackend.service", "name", service, Backend, ingressPort},
		{"spec.tls", "secretName", secret, TLS, unlessIssued},
		{"spec", "ingressClassName", ingressClass, Controller, nil},
	}},
	{Source{"gateway.networking.k8s.io", "v1", "httproutes", "HTTPRoute", false}, routeRows},
	{Source{"gateway.networking.k8s.io", "v1", "grpcroutes", "GRPCRoute", false}, routeRows},
	{Source{"gateway.networking.k8s.io", "v1", "gateways", "Gateway", false}, []row{
		{"spec.listeners.tls.certificateRefs", "name", secret, TLS, chain(ofKind, inNamespace, unlessIssued)},
		{"spec", "gatewayClassName", gatewayClass, Controller, nil},
	}},
	{Source{"autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler", false}, []row{{"spec.scaleTargetRef", "name", deployment, Scaled, ofAnyKind}}},
	{Source{"autoscaling.k8s.io", "v1", "verticalpodautoscalers", "VerticalPodAutoscaler", false}, []row{{"spec.targetRef", "name", deployment, Scaled, ofAnyKind}}},
	{Source{"keda.sh", "v1alpha1", "scaledobjects", "ScaledObject", false}, []row{{"spec.scaleTargetRef", "name", deployment, Scaled, ofAnyKind}}},
	{Source{"rbac.authorization.k8s.io", "v1", "rolebindings", "RoleBinding", false}, bindingRows},
	{Source{"rbac.authorization.k8s.io", "v1", "clusterrolebindings", "ClusterRoleBinding", true}, bindingRows[1:]},
	{Source{"admissionregistration.k8s.io", "v1", "validatingwebhookconfigurations", "ValidatingWebhookConfiguration", true}, webhookRows},
	{Source{"admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", true}, webhookRows},
}

// SourcesOf returns the types whose objects may name an object, and whether a Pod spec may.
func SourcesOf(target object.Ref) (sources []Source, pods bool) {
	mayName := func(r row) bool {
		_, isWorkload := podSpecs[target.Type()]
		return r.target.Type() == target.Type() || r.use == Scaled && isWorkload
	}
	for _, entry := range table {
		if slices.ContainsFunc(entry.rows, mayName) {
			sources = append(sources, entry.Source)
		}
	}
	return sources, slices.ContainsFunc(podTable, mayName)
}

// chain applies one refinement after another.
func chain(steps ...refinement) refinement {
	return func(r Reference, at, top place) []Reference {
		for _, step := range steps {
			refined := step(r, at, top)
			if len(refined) == 0 {
				return nil
			}
			r = refined[0]
		}
		return []Reference{r}
	}
}

// ofKind leaves out a reference that says it is to another kind than the row's.
func ofKind(r Reference, at, _ place) []Reference {
	kind, group := object.String(at.content, "kind"), object.String(at.content, "group")
	if kind != "" && kind != r.Target.Kind || group != "" && group != r.Target.GVK().Group {
		return nil
	}
	return []Reference{r}
}

func ofAnyKind(r Reference, at, _ place) []Reference {
	r.Target.APIVersion = cmp.Or(object.String(at.content, "apiVersion"), r.Target.APIVersion)
	r.Target.Kind = cmp.Or(object.String(at.content, "kind"), r.Target.Kind)
	return []Reference{r}
}

func inNamespace(r Reference, at, _ place) []Reference {
	r.Target.Namespace = cmp.Or(object.String(at.content, "namespace"), r.Target.Namespace)
	return []Reference{r}
}

func portAt(keys ...string) refinement {
	return func(r Reference, at, _ place) []Reference {
		if port := object.At(at.content, keys...); port != nil {
			r.Port, r.PartPath = fmt.Sprint(port), append(slices.Clip(at.path), object.Fields(keys...)...)
		}
		return []Reference{r}
	}
}

func ingressPort(r Reference, at, top place) []Reference {
	// With this port, AWS's controller takes the name for that of an annotation.
	if object.String(at.content, "port", "name") == "use-annotation" {
		return nil
	}
	return chain(portAt("port", "number"), portAt("port", "name"))(r, at, top)
}

// unlessIssued makes a certificate optional that cert-manager is asked to issue.
func unlessIssued(r Reference, _, top place) []Reference {
	for _, key := range []string{"cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme"} {
		r.Optional = r.Optional || object.At(top.content, "metadata", "annotations", key) != nil
	}
	return []Reference{r}
}

// unlessBound leaves out the class of a claim that has its volume, and needs the class no more.
func unlessBound(r Reference, at, _ place) []Reference {
	if object.String(at.content, "volumeName") != "" {
		return nil
	}
	return []Reference{r}
}

// unlessTemplated leaves out a volume that a StatefulSet replaces with its claim template of that name.
func unlessTemplated(r Reference, at, spec place) []Reference {
	if slices.ContainsFunc(spec.top.find("spec.volumeClaimTemplates.metadata"), func(p place) bool { return p.content["name"] == at.item["name"] }) {
		return nil
	}
	return []Reference{r}
}

// secretMakers are the types that have an operator make a Secret, with the fields that may name it.
// The first that is set counts.
var secretMakers = map[string][][]string{
	"Certificate.cert-manager.io":        {{"spec", "secretName"}},
	"ExternalSecret.external-secrets.io": {{"spec", "target", "name"}, {"metadata", "name"}},
	"SealedSecret.bitnami.com":           {{"metadata", "name"}},
}

// Makes returns the Secret that an operator will make for o, if any.
func Makes(o object.Object) (object.Ref, bool) {
	ref := object.RefOf(o)
	for _, keys := range secretMakers[ref.Type()] {
		if name := object.String(o, keys...); name != "" {
			return object.Ref{APIVersion: secret.APIVersion, Kind: secret.Kind, Namespace: ref.Namespace, Name: name}, true
		}
	}
	return object.Ref{}, false
}

// UsesOwnClaim returns a StatefulSet's use of a claim that it has made from a template for one
// of its Pods. Of leaves those out, since they need not exist beforehand.
func UsesOwnClaim(set object.Object, target object.Ref) (Reference, bool) {
	ref, first := object.RefOf(set), object.Int(set, "spec", "ordinals", "start")
	if target.Type() != claim.Type() || ref.Type() != "StatefulSet.apps" || ref.Namespace != target.Namespace {
		return Reference{}, false
	}
	for _, at := range (place{content: set}).find("spec.volumeClaimTemplates.metadata") {
		suffix, named := strings.CutPrefix(target.Name, object.String(at.content, "name")+"-"+ref.Name+"-")
		if ordinal, err := strconv.Atoi(suffix); named && err == nil && ordinal >= first && ordinal < first+object.Int(set, "spec", "replicas") {
			return Reference{Target: target, Path: at.path.Field("name"), Use: OwnClaim}, true
		}
	}
	return Reference{}, false
}
