package find

import (
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func TestIsControlled(t *testing.T) {
	for item, want := range map[string]bool{
		`{"kind":"Pod","metadata":{"labels":{"a":"b"},"ownerReferences":[{"name":"a"},{"controller":true}]}}`: true,
		`{"metadata":{"ownerReferences":[{"controller":false},{"name":"a"}]}}`:                                false,
		`{"spec":{"metadata":{"ownerReferences":[{"controller":true}]}},"metadata":{"name":"a"}}`:             false,
		`{"metadata":{"annotations":{"ownerReferences":"[{\"controller\":true}]"}}}`:                          false,
		`["ownerReferences"]`: false,
	} {
		if isControlled([]byte(item)) != want {
			t.Errorf("%s: want %v", item, want)
		}
	}
}

func TestWhatPeopleEdit(t *testing.T) {
	all := []string{"list", "patch"}
	for _, c := range []struct {
		cluster.Type
		want bool
	}{
		{cluster.Type{Resource: "configmaps", Verbs: all}, true},
		{cluster.Type{Group: "shop.example.com", Resource: "events", Verbs: all}, true},
		{cluster.Type{Group: "events.k8s.io", Resource: "events", Verbs: all}, false},
		{cluster.Type{Group: "custom.metrics.k8s.io", Resource: "pods", Verbs: all}, false},
		{cluster.Type{Resource: "componentstatuses", Verbs: []string{"get", "list"}}, false},
	} {
		if peopleEdit(c.Type) != c.want {
			t.Errorf("%s: want %v", c.Type, c.want)
		}
	}
	for document, want := range map[string]bool{
		`{apiVersion: v1, kind: Endpoints, metadata: {name: db}}`:                                                                  false,
		`{apiVersion: v1, kind: Endpoints, metadata: {labels: {endpoints.kubernetes.io/managed-by: endpoint-controller}}}`:         true,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt}}`:                                                    true,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {labels: {kubernetes.io/bootstrapping: rbac-defaults}}}`: true,
	} {
		if isKeptByKubernetes(objecttest.Parse(t, document)) != want {
			t.Errorf("%s: want %v", document, want)
		}
	}
}
