package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/secret"
)

type externalSecret struct {
	ref     object.Ref
	manager string
	// policy is "" if it is not known, and unread then says why.
	policy string
	unread unread
	spec   object.Object
}

const externalSecretsManager = "externalsecrets.external-secrets.io/"

func findExternalSecret(r reader, live object.Object) keeper {
	if !secret.Is(live) {
		return nil
	}
	s := externalSecret{ref: object.Ref{APIVersion: "external-secrets.io/v1", Kind: "ExternalSecret", Namespace: object.RefOf(live).Namespace}}
	for _, entry := range object.Maps(live, "metadata", "managedFields") {
		if name, is := strings.CutPrefix(object.String(entry, "manager"), externalSecretsManager); is {
			s.ref.Name, s.manager = name, object.String(entry, "manager")
		}
	}
	switch owner, _ := object.Controller(live); {
	case owner.Type() == s.ref.Type():
		s.ref, s.policy = owner, "Owner"
		return s
	case s.manager == "" && object.Label(live, "reconcile.external-secrets.io/managed") == "":
		return nil
	}
	k := kind{"external-secrets.io", "externalsecrets"}
	r.expect(k)
	o, err := r.get(k, s.ref.Namespace, s.ref.Name)
	if s.unread = whyUnread(err); err == nil {
		s.ref, s.policy = object.RefOf(o), cmp.Or(object.String(o, "spec", "target", "creationPolicy"), "Owner")
		s.spec = object.Map(o, "spec")
	}
	return s
}

func (s externalSecret) writesAs() []string { return []string{s.manager} }

func (s externalSecret) judge(e Edit) []Verdict {
	who := strings.TrimSpace("ExternalSecret " + s.ref.Name)
	return e.each(func(op change.Op) Verdict {
		sure := yes
		if strings.HasSuffix(s.policy, "Merge") {
			sure = s.sets(e, op)
		}
		v := reverts(sure, who, s.ref, finding.AtOnce, "within seconds")
		switch {
		case s.policy == "None", !secret.Holds(op.Path) && !e.deletes(), sure == no:
			return Verdict{}
		case s.policy == "":
			return unknown(yes, who, s.ref, s.unread)
		case s.policy == "Orphan":
			v = reverts(yes, who, s.ref, finding.OnInterval, "at its next refresh")
		}
		v.Message += " Change the value at its provider."
		return v
	})
}

// sets is for a Secret into which it merges its own keys.
func (s externalSecret) sets(e Edit, op change.Op) certainty {
	if e.deletes() && s.policy == "Merge" {
		return no // it makes no Secret
	}
	if e.deletes() || slices.ContainsFunc(e.index.Touching(op.Path), func(m owners.Manager) bool { return m.Name == s.manager }) {
		return yes
	}
	key := op.Path[len(op.Path)-1].Field
	switch {
	case object.At(s.spec, "target", "template", "data", key) != nil,
		slices.ContainsFunc(object.Maps(s.spec, "data"), func(item object.Object) bool { return item["secretKey"] == key }):
		return yes
	case s.spec["dataFrom"] != nil && !op.Added:
		return maybe
	}
	return no
}
