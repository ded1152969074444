package gitops

import (
	"encoding/json"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func TestARuleSelectsJustItsField(t *testing.T) {
	o := objecttest.Parse(t, `{spec: {a/b: x, items: [{name: first, args: [a]}, {name: 'q"\(', args: [a, b], a.b: x}],
  ports: [{port: 53, protocol: TCP, to: a}, {port: 53, protocol: UDP, to: b}, {port: 80, protocol: TCP, to: c}]}}`)
	item := object.Fields("spec", "items").Item(1, object.Key{Name: "name", Value: `q"\(`})
	port := func(at int, number string) object.Path {
		return object.Fields("spec", "ports").Item(at, object.Key{Name: "port", Value: number}, object.Key{Name: "protocol", Value: "TCP"}).Field("to")
	}
	for _, path := range []object.Path{object.Fields("spec", "a/b"), item.Field("a.b"), item.Field("args").Item(1), port(2, "80")} {
		rule := ruleFor(o, path)
		got, _ := json.Marshal(blindSpotOf([]object.Object{rule}).without(o))
		want, _ := json.Marshal(object.Remove(o, path))
		if string(got) != string(want) {
			t.Errorf("%s: %v leaves %s", path, rule, got)
		}
	}
	if rule := ruleFor(o, port(0, "53")); rule != nil {
		t.Errorf("%v would select both ports", rule)
	}
}
