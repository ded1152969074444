package cluster_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

var (
	configMaps  = cluster.Type{Version: "v1", Resource: "configmaps", Kind: "ConfigMap", Namespaced: true}
	definitions = cluster.Type{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions", Kind: "CustomResourceDefinition"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect returns a client with an empty disk cache.
func connect(t *testing.T, kubeconfig string, adjust ...func(*genericclioptions.ConfigFlags)) *cluster.Client {
	t.Helper()
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &kubeconfig, sandboxtest.CacheDir(t)
	for _, f := range adjust {
		f(flags)
	}
	c, err := cluster.Connect(flags, false)
	must(t, err)
	return c
}

// variant returns a changed copy of a sandbox's kubeconfig.
func variant(t *testing.T, kubeconfig string, change func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(kubeconfig)
	must(t, err)
	change(config.Clusters[sandbox.Context], config.AuthInfos[config.Contexts[sandbox.Context].AuthInfo])
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

func parse(t *testing.T, document string) object.Object {
	t.Helper()
	objects, err := sandbox.Parse([]byte(document))
	must(t, err)
	return objects[0]
}

func configMap(name string, data map[string]any) object.Object {
	return object.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object.Object{"name": name}, "data": data}
}

func write(t *testing.T, c *cluster.Client, kind cluster.Type, ns string, method cluster.Method, o object.Object) (object.Object, error) {
	target := cluster.Target{Type: kind, Namespace: ns, Name: object.RefOf(o).Name}
	reply, err := c.Write(t.Context(), target, cluster.Write{Method: method, Body: o, Manager: "test"})
	return reply.Object, err
}

// stored reports whether the ConfigMap "a" exists.
func stored(t *testing.T, env *sandboxtest.Env, ns string) bool {
	return env.Get(t, object.With(configMap("a", nil), ns, "metadata", "namespace")) != nil
}

// definition declares a namespaced kind in v1, whose spec has one string field.
func definition(t *testing.T, gvk schema.GroupVersionKind, field string) object.Object {
	return parse(t, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]ss.%[1]s},
		spec: {group: %[1]s, scope: Namespaced, names: {kind: %[3]s, plural: %[2]ss}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true,
		properties: {%[4]s: {type: string}}}}}}}]}}`, gvk.Group, strings.ToLower(gvk.Kind), gvk.Kind, field))
}

// newKind names a kind in a group that no other test uses.
func newKind(t *testing.T, env *sandboxtest.Env) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: env.Namespace(t) + ".example.com", Version: "v1", Kind: "Widget"}
}

// awaitType returns as soon as discovery lists a kind, which is before OpenAPI does.
func awaitType(t *testing.T, c *cluster.Client, gvk schema.GroupVersionKind) (found cluster.Type) {
	t.Helper()
	sandboxtest.Eventually(t, gvk.Kind, func() (err error) {
		found, err = c.TypeOf(t.Context(), gvk)
		return err
	})
	return found
}

func under(prefix string) link.Match {
	return func(r link.Request) bool { return strings.HasPrefix(r.URL.Path, prefix) }
}
