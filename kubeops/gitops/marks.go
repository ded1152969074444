package gitops

import (
	"cmp"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// rule is a tool that is known by the object alone.
type rule struct {
	// on reports whether the tool manages an object.
	on func(object.Object) bool
	// reverts reports whether it takes a change back.
	reverts  func(Edit, change.Op) bool
	fate     finding.Fate
	message  string
	managers []string
	// by, if set, names the managing object. Otherwise that is its controller, if it has one.
	by func(object.Object) object.Ref
}

var rules = []rule{
	{
		on: controlledBy("SealedSecret.bitnami.com"), fate: finding.NextSync,
		reverts: func(e Edit, op change.Op) bool {
			return !op.Added || annotation(e.Desired, "sealedsecrets.bitnami.com/patch") != "true"
		},
		message: "Its SealedSecret puts this back when that next changes, or its controller restarts. Seal the new value with kubeseal.",
	},
	{
		on: annotated("cert-manager.io/certificate-name", ""), by: certificateOf, fate: finding.AtOnce, managers: []string{"cert-manager-certificates-issuing"},
		reverts: func(e Edit, op change.Op) bool {
			return replacesKey(e) && (under("data", "tls.key")(e, op) || under("data", "tls.crt")(e, op))
		},
		message: "cert-manager issues a new certificate over this within moments. Point its users at another Secret instead.",
	},
	{
		on: annotated("cert-manager.io/certificate-name", ""), by: certificateOf, fate: finding.NextSync,
		reverts: func(e Edit, op change.Op) bool {
			return !replacesKey(e) && under("data", "tls.crt")(e, op) || under("data", "ca.crt")(e, op)
		},
		message: "cert-manager writes this again when it next issues the certificate.",
	},
	{
		on: func(o object.Object) bool {
			return cmp.Or(annotation(o, "cert-manager.io/inject-ca-from"), annotation(o, "cert-manager.io/inject-ca-from-secret")) != ""
		},
		reverts: func(_ Edit, op change.Op) bool {
			return len(op.Path) > 0 && op.Path[len(op.Path)-1].Field == "caBundle"
		},
		fate: finding.AtOnce, managers: []string{"cert-manager-cainjector"}, message: "cert-manager's CA injector puts this back within seconds.",
	},
	{
		on:      func(o object.Object) bool { return o["kind"] == "ClusterRole" && o["aggregationRule"] != nil },
		reverts: func(e Edit, op change.Op) bool { return under("rules")(e, op) && e.Desired["aggregationRule"] != nil },
		fate:    finding.AtOnce, managers: []string{"clusterrole-aggregation-controller"},
		message: "This role's rules are gathered from other roles, and are put back within seconds. Add a ClusterRole that its aggregationRule selects.",
	},
	{
		on: func(o object.Object) bool { return label(o, "olm.owner") != "" && o["kind"] == "Deployment" }, reverts: under("spec"), fate: finding.Unknown, managers: []string{"olm"},
		message: "OLM may put this back, whenever it finds the operator unhealthy or upgrades it. Set it in the Subscription's config.",
	},
	{
		on: func(o object.Object) bool {
			return label(o, "addonmanager.kubernetes.io/mode") == "Reconcile" && !isDerived(o)
		},
		reverts: func(e Edit, op change.Op) bool {
			return e.declaredByLastApplied([]string{"kubectl-client-side-apply"})(op) != no
		},
		fate: finding.OnInterval, managers: []string{"kubectl-client-side-apply"}, message: "The cluster's addon manager puts this back, usually within a minute.",
	},
	{
		on: func(o object.Object) bool {
			return label(o, "kubernetes.io/bootstrapping") == "rbac-defaults" && o["aggregationRule"] == nil
		},
		reverts: func(e Edit, op change.Op) bool {
			return !op.Added && annotation(e.Desired, "rbac.authorization.kubernetes.io/autoupdate") != "false" && !under("metadata")(e, op)
		},
		fate:    finding.NextSync,
		message: "The API server restores what this takes away when it next starts, unless you set the annotation rbac.authorization.kubernetes.io/autoupdate to false.",
	},
	{
		on: annotated("apf.kubernetes.io/autoupdate-spec", "true"), fate: finding.OnInterval,
		reverts: func(e Edit, op change.Op) bool {
			return under("spec")(e, op) && annotation(e.Desired, "apf.kubernetes.io/autoupdate-spec") != "false"
		},
		message: "The API server puts this back within a minute, unless you set the annotation apf.kubernetes.io/autoupdate-spec to false.",
	},
	{
		on: func(o object.Object) bool {
			return o["kind"] == "ConfigMap" && object.RefOf(o).Name == "kube-root-ca.crt"
		},
		reverts: under("data"), fate: finding.AtOnce, message: "Kubernetes puts this back within seconds. Use a ConfigMap of your own.",
	},
	{
		on:      func(o object.Object) bool { return label(o, "kube-aggregator.kubernetes.io/automanaged") == "true" },
		reverts: under("spec"), fate: finding.AtOnce, message: "The API server puts this back within seconds.",
	},
	{
		on: func(o object.Object) bool {
			return o["kind"] == "Endpoints" && (label(o, "endpoints.kubernetes.io/managed-by") == "endpoint-controller" || writtenBy(o, "kube-controller-manager"))
		},
		reverts: under("subsets"), fate: finding.AtOnce, message: "Kubernetes puts this back from the Service's Pods. Change the Service's selector instead.",
	},
}

func under(keys ...string) func(Edit, change.Op) bool {
	return func(_ Edit, op change.Op) bool { return op.Path.Overlaps(object.Fields(keys...)) }
}

func controlledBy(kind string) func(object.Object) bool {
	return func(o object.Object) bool {
		owner, _ := object.Controller(o)
		return owner.Type() == kind
	}
}

// annotated tests for an annotation with a value, or with "" for any. A request for a certificate bears its Secret's marks.
func annotated(key, value string) func(object.Object) bool {
	return func(o object.Object) bool {
		return annotation(o, key) != "" && (annotation(o, key) == value || value == "" && secret.Is(o))
	}
}

func certificateOf(o object.Object) object.Ref {
	return object.Ref{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Namespace: object.RefOf(o).Namespace, Name: annotation(o, "cert-manager.io/certificate-name")}
}

// replacesKey reports whether a TLS Secret no longer has the key that cert-manager asked for, with a certificate.
func replacesKey(e Edit) bool {
	return !object.Equal(object.At(e.Live, "data", "tls.key"), object.At(e.Desired, "data", "tls.key")) || object.String(e.Desired, "data", "tls.crt") == ""
}

// marks are the rules that hold for one object.
type marks []rule

func findByMarks(_ reader, live object.Object) keeper {
	found := marks(slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !r.on(live) }))
	if len(found) == 0 {
		return nil
	}
	return found
}

func (m marks) writesAs() (managers []string) {
	for _, r := range m {
		managers = append(managers, r.managers...)
	}
	return managers
}

func (m marks) judge(e Edit) []Verdict {
	return e.each(func(op change.Op) Verdict {
		for _, r := range m {
			if !r.reverts(e, op) {
				continue
			}
			by, _ := object.Controller(e.Live)
			if r.by != nil {
				by = r.by(e.Live)
			}
			return Verdict{Fate: r.fate, By: by, Message: r.message}
		}
		return Verdict{}
	})
}
