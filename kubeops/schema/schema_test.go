package schema_test

import (
	"fmt"
	"testing"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/schema"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func TestSchemasAsTheServerPublishesThem(t *testing.T) {
	env := sandboxtest.Shared(t)
	env.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: dials.example.com}, spec: {
  group: example.com, scope: Cluster, names: {plural: dials, kind: Dial}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {
  type: object, properties: {turns: {type: integer, nullable: true, default: 3}}}}}]}}`)
	proxy, cache := env.Link(t), t.TempDir()
	fetch := func(apiVersion, kind string) *schema.Schema {
		flags := genericclioptions.NewConfigFlags(false)
		flags.KubeConfig, flags.CacheDir = &proxy.Kubeconfig, &cache
		c, err := cluster.Connect(flags, false)
		if err != nil {
			t.Fatal(err)
		}
		s, err := c.Schema(t.Context(), runtimeschema.FromAPIVersionAndKind(apiVersion, kind))
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	deployment, dial := fetch("apps/v1", "Deployment"), fetch("example.com/v1", "Dial")
	at := func(path string) *schema.Schema {
		p, _ := object.ParsePath(path)
		return deployment.At(p)
	}
	container := "spec.template.spec.containers[0]"
	for _, c := range [][2]any{
		{at(container + ".ports").KeysOf(object.Object{"containerPort": int64(53)}), "[{containerPort 53} {protocol TCP}]"},
		{at(container + ".resources.limits.cpu").Type, schema.Quantity},
		{at(container + ".livenessProbe.httpGet.port").Type, schema.IntOrString},
		{at(container + ".args").Atomic, true},
		{at("spec.selector").Atomic, true},
		{at("spec.template").Atomic, false},
		{at("metadata.finalizers").Set, true},
		{at("metadata.labels.any").Type, schema.String},
		{deployment.Custom, false},
		{dial.Custom, true},
		{dial.Field("turns").Nullable, true},
	} {
		if fmt.Sprint(c[0]) != fmt.Sprint(c[1]) {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
	if fetch("apiextensions.k8s.io/v1", "CustomResourceDefinition").Custom {
		t.Error("a definition is itself built in")
	}
	fetch("apps/v1", "StatefulSet")
	if sent := proxy.Requests(func(r link.Request) bool {
		return r.URL.Path == "/openapi/v3/apis/apps/v1" && r.Header.Get("If-None-Match") == ""
	}); len(sent) != 1 {
		t.Errorf("the document was not cached: %v", sent)
	}
}
