package cluster_test

import (
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestStreamReadsEveryPage(t *testing.T) {
	env := sandboxtest.Shared(t)
	ns, names := env.Namespace(t), ""
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		env.CreateObject(t, ns, configMap(name, nil))
	}
	query := cluster.Query{Namespace: ns, Fields: "metadata.name!=d"}
	must(t, cluster.StreamPages(connect(t, env.Kubeconfig), t.Context(), configMaps, query, 2, func(item []byte) error {
		names += object.RefOf(parse(t, `{"apiVersion":"v1","kind":"ConfigMap",`+string(item[1:]))).Name
		return nil
	}))
	if names != "abce" {
		t.Errorf("got %q", names)
	}
}
