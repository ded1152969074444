package tidy

import (
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestDefaultIsKnownOnlyWhereItIsTheSameForEveryObject(t *testing.T) {
	deployment, service := object.Ref{APIVersion: "apps/v1", Kind: "Deployment"}, object.Ref{APIVersion: "v1", Kind: "Service"}
	const container = "spec.template.spec.containers[name=web]."
	for _, c := range []struct {
		kind object.Ref
		path string
		want any
	}{
		{deployment, "spec.replicas", int64(1)},
		{deployment, "spec.strategy.rollingUpdate.maxSurge", "25%"},
		{deployment, container + "livenessProbe.httpGet.scheme", "HTTP"},
		{deployment, container + "image", nil},
		{deployment, container + "imagePullPolicy", nil},
		{deployment, "spec.template", nil},
		{service, "spec.type", "ClusterIP"},
		{service, "spec.ports[0].targetPort", nil},
		{object.Ref{APIVersion: "example.com/v1", Kind: "Deployment"}, "spec.replicas", nil},
	} {
		path, _ := object.ParsePath(c.path)
		if got := Default(c.kind, path, nil); got != c.want {
			t.Errorf("%s %s: got %v, want %v", c.kind.Kind, c.path, got, c.want)
		}
	}
}
