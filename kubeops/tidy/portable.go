package tidy

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Portable returns what o would have in any place that got the same manifest. It
// has no default, spelled out or not, and nothing that its cluster chose for it.
// Like Show, it only leaves things out.
func Portable(o object.Object, s *schema.Schema) object.Object {
	root := survey(o, s, claimsOn(o))
	dropLocal(root)
	return root.without(func(n *node, empty bool) bool {
		switch {
		case empty && n.shell != solid:
			return true
		case n.origin == allocated, n.origin == nodePort:
			return !n.claimedBy(person)
		}
		return n.origin != written && n.origin != handy
	})
}

// WithoutOwn returns o, which may be only a part of an object, less what a
// cluster makes for each object anew. Defaults stay.
func WithoutOwn(o object.Object) object.Object {
	return survey(o, nil, nil).without(func(n *node, empty bool) bool {
		return n.origin == nodePort || n.origin >= allocated || empty && n.shell == void && !object.IsEmpty(n.value)
	})
}

func dropLocal(root *node) {
	root.at("metadata", "namespace").drop()
	restarted := root.at("spec", "template", "metadata", "annotations")
	if restarted.at("kubectl.kubernetes.io/restartedAt") != nil {
		restarted.markVoid()
		restarted.at("kubectl.kubernetes.io/restartedAt").drop()
	}
	dropIdentities(root.at("spec"))
	for _, owner := range root.each("metadata", "ownerReferences") {
		dropIdentities(owner)
	}
	switch object.RefOf(root.content()).Type() {
	case "Secret", "ServiceAccount":
		dropUnique(root)
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		for _, hook := range root.each("webhooks") {
			dropInjected(root, hook.at("clientConfig", "caBundle"))
		}
	case "CustomResourceDefinition.apiextensions.k8s.io":
		dropInjected(root, root.at("spec", "conversion", "webhook", "clientConfig", "caBundle"))
	case "APIService.apiregistration.k8s.io":
		dropInjected(root, root.at("spec", "caBundle"))
	}
}

// dropIdentities takes the uid out of each reference to an object at or under n.
func dropIdentities(n *node) {
	if n.text("uid") != "" && n.text("name") != "" && n.text("kind") != "" {
		n.at("uid").drop()
		n.at("resourceVersion").drop()
	}
	for key, v := range n.content() {
		switch v.(type) {
		case object.Object, []any:
			dropIdentities(n.at(key))
		}
	}
	for _, item := range n.each() {
		dropIdentities(item)
	}
}

// injectors are the annotations that ask a controller to write a CA bundle.
var injectors = []string{
	"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
	"service.beta.openshift.io/inject-cabundle",
}

// dropInjected keeps a CA bundle only if a manifest spells it.
func dropInjected(root, bundle *node) {
	injected := !bundle.declared()
	for _, key := range injectors {
		injected = injected || root.at("metadata", "annotations", key) != nil
	}
	if injected {
		bundle.drop()
	}
}
