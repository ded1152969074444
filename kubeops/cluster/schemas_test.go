package cluster_test

import (
	"errors"
	"net/http"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestAnAggregatedAPIWithoutOpenAPI(t *testing.T) {
	env := sandboxtest.Shared(t)
	api, proxy := env.AggregatedAPI(t), env.Link(t)
	c := connect(t, proxy.Kubeconfig)
	gadgets := awaitType(t, c, schema.FromAPIVersionAndKind(api.APIVersion, api.Kind))
	proxy.Clear()
	for range 2 {
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() {
				if _, err := c.Schema(t.Context(), gadgets.GVK()); !errors.Is(err, cluster.ErrNoSchema) {
					t.Errorf("Schema: %v", err)
				}
				if c.HonoursDryRun(t.Context(), gadgets) {
					t.Error("it is said to honour a dry run")
				}
			})
		}
		callers.Wait()
	}
	if len(proxy.Requests(under("/openapi"))) != 1 || len(proxy.Requests()) != 2 {
		t.Errorf("want one request for the schema and one for the APIService, got %v", proxy.Requests())
	}
	if connect(t, env.User(t, env.Namespace(t))).HonoursDryRun(t.Context(), gadgets) {
		t.Error("it is said to honour a dry run, to a user who cannot know")
	}
}

func TestANewDefinitionWithFewRights(t *testing.T) {
	env := sandboxtest.Shared(t)
	admin, widget := connect(t, env.Kubeconfig), newKind(t, env)
	user := connect(t, env.User(t, env.Namespace(t), rbacv1.PolicyRule{APIGroups: []string{widget.Group}, Resources: []string{"*"}, Verbs: []string{"*"}}))
	// The first kind is in a new group; the second joins a document that is cached.
	for _, gvk := range []schema.GroupVersionKind{widget, widget.GroupVersion().WithKind("Gizmo")} {
		_, err := write(t, admin, definitions, "", cluster.Create, definition(t, gvk, "size"))
		must(t, err)
		if !user.HonoursDryRun(t.Context(), awaitType(t, user, gvk)) {
			t.Errorf("%s is said not to honour a dry run", gvk.Kind)
		}
		if s, err := user.Schema(t.Context(), gvk); err != nil || s.Properties["spec"].Properties["size"] == nil {
			t.Errorf("the schema of %s: %v, %v", gvk.Kind, s, err)
		}
	}
}

func TestHonoursDryRunCostsNoRequestOfItsOwn(t *testing.T) {
	env := sandboxtest.Shared(t)
	gvk, proxy := newKind(t, env), env.Link(t)
	env.CreateObject(t, "", definition(t, gvk, "size"))
	c := connect(t, proxy.Kubeconfig)
	widgets := awaitType(t, c, gvk)
	_, err := c.Schema(t.Context(), gvk)
	must(t, err)
	proxy.Clear()
	if !c.HonoursDryRun(t.Context(), widgets) || !c.HonoursDryRun(t.Context(), configMaps) || len(proxy.Requests()) > 0 {
		t.Errorf("want yes twice and no request, but sent %v", proxy.Requests())
	}
}

func TestAServerThatHidesOpenAPI(t *testing.T) {
	env := sandboxtest.Shared(t)
	gvk := newKind(t, env)
	env.CreateObject(t, "", definition(t, gvk, "size"))
	for _, code := range []int{http.StatusForbidden, http.StatusNotFound} {
		proxy := env.Link(t)
		proxy.Fail(under("/openapi"), 100, code)
		c := connect(t, proxy.Kubeconfig)
		if !c.HonoursDryRun(t.Context(), awaitType(t, c, gvk)) {
			t.Errorf("%d: the APIService was not believed", code)
		}
		if _, err := c.Schema(t.Context(), gvk); !errors.Is(err, cluster.ErrNoSchema) || len(proxy.Requests(under("/openapi"))) > 2 {
			t.Errorf("%d: %v after %v", code, err, proxy.Requests(under("/openapi")))
		}
	}
}

func TestAFailedLookUpIsNotRemembered(t *testing.T) {
	env := sandboxtest.Shared(t)
	gvk, proxy := newKind(t, env), env.Link(t)
	env.CreateObject(t, "", definition(t, gvk, "size"))
	c := connect(t, proxy.Kubeconfig)
	widgets := awaitType(t, c, gvk)
	proxy.Fail(under("/"), 100, http.StatusBadGateway)
	if _, err := c.Schema(t.Context(), gvk); err == nil || errors.Is(err, cluster.ErrNoSchema) || c.HonoursDryRun(t.Context(), widgets) {
		t.Errorf("while the gateway is down: %v", err)
	}
	proxy.Clear()
	if !c.HonoursDryRun(t.Context(), widgets) {
		t.Error("the failure was remembered")
	}
}

func TestForgetType(t *testing.T) {
	env := sandboxtest.Shared(t)
	gvk, proxy := newKind(t, env), env.Link(t)
	c := connect(t, proxy.Kubeconfig)
	for _, field := range []string{"size", "colour", "weight"} {
		_, err := write(t, c, definitions, "", cluster.Apply, definition(t, gvk, field))
		must(t, err)
		c.ForgetType(gvk)
		proxy.Clear()
		if s, err := c.Schema(t.Context(), gvk); err != nil || s.Properties["spec"].Properties[field] == nil {
			t.Fatalf("the schema lacks %s: %v", field, err)
		}
		if awaitType(t, c, gvk); len(proxy.Requests(under("/apis"))) == 0 {
			t.Error("the types were not fetched again")
		}
	}
}

func TestTheDiskCacheIsOneClustersOwn(t *testing.T) {
	env := sandboxtest.Shared(t)
	proxy, dir := env.Link(t), t.TempDir()
	for _, test := range []struct {
		serverName string
		cached     bool
	}{{"", false}, {"", true}, {"example.com", false}, {"example.com", true}} {
		proxy.Clear()
		c := connect(t, proxy.Kubeconfig, func(f *genericclioptions.ConfigFlags) { f.CacheDir, f.TLSServerName = &dir, &test.serverName })
		if c.Info.ServerName != test.serverName {
			t.Errorf("ServerName = %q", c.Info.ServerName)
		}
		if s, err := c.Schema(t.Context(), awaitType(t, c, configMaps.GVK()).GVK()); err != nil || s.Properties["data"] == nil {
			t.Fatalf("%+v: Schema: %v", test, err)
		}
		if cached := len(proxy.Requests(under("/api"))) == 0; cached != test.cached {
			t.Errorf("%+v: sent %v", test, proxy.Requests())
		}
		// The server must take the tag, or the cache would save nothing.
		tag := proxy.Requests(under("/openapi"))[0].Header.Get("If-None-Match")
		var code int
		env.Client.Discovery().RESTClient().Get().AbsPath("/openapi/v3/api/v1").SetHeader("Accept", "application/json").
			SetHeader("If-None-Match", tag).Do(t.Context()).StatusCode(&code)
		if (code == http.StatusNotModified) != test.cached {
			t.Errorf("%+v: the server answers %d to the tag %q", test, code, tag)
		}
	}
}
