package gitops

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"slices"
	"strings"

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
	// deleted is the verdict on a deletion.
	deleted Verdict
	// by, if set, names the managing object. Otherwise that is its controller, if it has one.
	by func(object.Object) object.Ref
}

var rules = []rule{
	{
		on: controlledBy("SealedSecret.bitnami.com"), fate: finding.NextSync,
		reverts: func(e Edit, op change.Op) bool {
			return !op.Added || object.Annotation(e.Desired, "sealedsecrets.bitnami.com/patch") != "true"
		},
		message: "Its SealedSecret puts this back when that next changes, or its controller restarts. Seal the new value with kubeseal.",
		deleted: Verdict{Fate: finding.AtOnce, Message: "Its SealedSecret makes this again within seconds."},
	},
	{
		on: annotated("cert-manager.io/certificate-name", ""), by: certificateOf, fate: finding.AtOnce, managers: []string{"cert-manager-certificates-issuing"},
		reverts: func(e Edit, op change.Op) bool {
			namesIssuer := op.Path.Under(object.Fields("metadata", "annotations")) && strings.HasPrefix(op.Path[len(op.Path)-1].Field, "cert-manager.io/issuer-")
			return namesIssuer || (under("data", "tls.key")(e, op) || under("data", "tls.crt")(e, op)) && replacesKey(e)
		},
		message: "cert-manager issues a new certificate over this within moments. Point its users at another Secret instead.",
		deleted: Verdict{Fate: finding.AtOnce, Message: "cert-manager issues a new certificate, and makes this again within moments."},
	},
	{
		on: annotated("cert-manager.io/certificate-name", ""), by: certificateOf, fate: finding.AtOnce,
		reverts: func(e Edit, op change.Op) bool {
			return under("metadata")(e, op) && e.declaredBy([]string{"cert-manager-certificates-issuing"}, nil)(op) == yes
		},
		message: "cert-manager puts this back within seconds. Change its Certificate instead.",
	},
	{
		on: annotated("cert-manager.io/certificate-name", ""), by: certificateOf, fate: finding.NextSync,
		reverts: func(e Edit, op change.Op) bool {
			return under("data", "tls.crt")(e, op) || under("data", "ca.crt")(e, op)
		},
		message: "cert-manager writes this again when it next issues the certificate.",
	},
	{
		on: func(o object.Object) bool {
			return cmp.Or(object.Annotation(o, "cert-manager.io/inject-ca-from"), object.Annotation(o, "cert-manager.io/inject-ca-from-secret"), object.Annotation(o, "cert-manager.io/inject-apiserver-ca")) != ""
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
		// OLM compares only a hash that it keeps in a label, so an edit alone does not set it off.
		on: func(o object.Object) bool {
			return object.Label(o, "olm.owner.kind") == "ClusterServiceVersion" && o["kind"] == "Deployment"
		},
		by: serviceVersionOf, reverts: under("spec"), fate: finding.Unknown, managers: []string{"olm"},
		message: "OLM puts this back if it finds the operator not ready, as in a rollout, or upgrades it. Change its ClusterServiceVersion instead.",
		deleted: Verdict{Fate: finding.AtOnce, Message: "OLM makes this again within moments."},
	},
	{
		on: func(o object.Object) bool {
			return object.Label(o, "addonmanager.kubernetes.io/mode") == "Reconcile" && !isDerived(o)
		},
		reverts: func(e Edit, op change.Op) bool {
			return e.declaredByLastApplied([]string{"kubectl-client-side-apply"})(op) != no
		},
		fate: finding.OnInterval, managers: []string{"kubectl-client-side-apply"}, message: "The cluster's addon manager puts this back, usually within a minute.",
		deleted: Verdict{Fate: finding.OnInterval, Message: "The cluster's addon manager makes this again, usually within a minute."},
	},
	{
		on: func(o object.Object) bool {
			return object.Label(o, "kubernetes.io/bootstrapping") == "rbac-defaults"
		},
		reverts: func(e Edit, op change.Op) bool {
			return !op.Added && object.Annotation(e.Desired, "rbac.authorization.kubernetes.io/autoupdate") != "false" && !under("metadata")(e, op)
		},
		fate:    finding.NextSync,
		message: "The API server restores what this removes when it next starts, unless you annotate it rbac.authorization.kubernetes.io/autoupdate=false.",
		deleted: Verdict{Fate: finding.NextSync, Message: "The API server makes this again when it next starts."},
	},
	{
		on: annotated("apf.kubernetes.io/autoupdate-spec", "true"), fate: finding.OnInterval,
		reverts: func(e Edit, op change.Op) bool {
			return under("spec")(e, op) && object.Annotation(e.Desired, "apf.kubernetes.io/autoupdate-spec") != "false"
		},
		message: "The API server puts this back within a minute, unless you set the annotation apf.kubernetes.io/autoupdate-spec to false.",
		deleted: Verdict{Fate: finding.OnInterval, Message: "The API server makes this again within a minute."},
	},
	{
		on: func(o object.Object) bool {
			return o["kind"] == "ConfigMap" && object.RefOf(o).Name == "kube-root-ca.crt"
		},
		reverts: under("data"), fate: finding.AtOnce, message: "Kubernetes puts this back within seconds. Use a ConfigMap of your own.",
		deleted: Verdict{Fate: finding.AtOnce, Message: "Kubernetes makes this again at once."},
	},
	{
		on: func(o object.Object) bool {
			return object.Label(o, "kube-aggregator.kubernetes.io/automanaged") == "true"
		},
		reverts: under("spec"), fate: finding.AtOnce, message: "The API server puts this back within seconds.",
		deleted: Verdict{Fate: finding.AtOnce, Message: "The API server makes this again within seconds."},
	},
	{
		on: func(o object.Object) bool {
			return o["kind"] == "Endpoints" && (object.Label(o, "endpoints.kubernetes.io/managed-by") == "endpoint-controller" || writtenBy(o, "kube-controller-manager"))
		},
		// Its controller watches Endpoints only for their deletion.
		reverts: under("subsets"), fate: finding.NextSync, message: "Kubernetes puts this back when the Service or one of its Pods next changes. Change the Service's selector instead.",
		deleted: Verdict{Fate: finding.AtOnce, Message: "Kubernetes makes this again at once, from its Service."},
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
		return object.Annotation(o, key) != "" && (object.Annotation(o, key) == value || value == "" && secret.Is(o))
	}
}

func certificateOf(o object.Object) object.Ref {
	return object.Ref{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Namespace: object.RefOf(o).Namespace, Name: object.Annotation(o, "cert-manager.io/certificate-name")}
}

func serviceVersionOf(o object.Object) object.Ref {
	return object.Ref{APIVersion: "operators.coreos.com/v1alpha1", Kind: "ClusterServiceVersion", Namespace: object.RefOf(o).Namespace, Name: object.Label(o, "olm.owner")}
}

// replacesKey reports whether a TLS Secret no longer has the key that cert-manager asked for, with a certificate that fits it.
func replacesKey(e Edit) bool {
	decoded := func(key string) []byte {
		value, _ := base64.StdEncoding.DecodeString(object.String(e.Desired, "data", key))
		return value
	}
	_, err := tls.X509KeyPair(decoded("tls.crt"), decoded("tls.key"))
	return err != nil || !object.Equal(object.At(e.Live, "data", "tls.key"), object.At(e.Desired, "data", "tls.key"))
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
			v := r.deleted
			if !e.deletes() {
				v = Verdict{Fate: r.fate, Message: r.message}
			}
			if v.Fate == "" || !e.deletes() && !r.reverts(e, op) {
				continue
			}
			v.By, _ = object.Controller(e.Live)
			if r.by != nil {
				v.By = r.by(e.Live)
			}
			return v
		}
		return Verdict{}
	})
}
