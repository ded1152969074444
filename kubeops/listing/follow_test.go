package listing

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// follower keeps every table that was published.
type follower struct {
	t      *testing.T
	mu     sync.Mutex
	tables []Table
}

func connect(t *testing.T, kubeconfig string) *cluster.Client {
	t.Helper()
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig = &kubeconfig
	client, err := cluster.Connect(flags, true)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func follow(t *testing.T, kubeconfig, typeName string, query cluster.Query) *follower {
	t.Helper()
	kind, _ := Known(typeName)
	f, source := &follower{t: t}, Source{connect(t, kubeconfig), kind, query, func(f func()) { go f() }}
	go source.Follow(t.Context(), func(table Table) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.tables = append(f.tables, table)
	})
	return f
}

func (f *follower) until(what string, done func(Table) bool) (last Table) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, what, func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if len(f.tables) > 0 {
			last = f.tables[len(f.tables)-1]
		}
		if !done(last) {
			return errors.Join(fmt.Errorf("rows %q", names(last)), last.Err)
		}
		return nil
	})
	return last
}

func (f *follower) shows(want string) Table {
	f.t.Helper()
	return f.until("fresh rows "+want, func(t Table) bool { return t.Complete && t.Err == nil && t.Stale.IsZero() && names(t) == want })
}

func names(t Table) string {
	var all []string
	for _, r := range t.Rows {
		all = append(all, r.Name)
	}
	return strings.Join(all, " ")
}

func configMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
}

func proxy(t *testing.T, env *sandboxtest.Env) *link.Proxy {
	t.Helper()
	p, err := link.Start(env.Config, filepath.Join(t.TempDir(), "kubeconfig"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func watches(r link.Request) bool { return r.URL.Query().Has("watch") }

func lists(r link.Request) bool { return r.URL.Query().Has("limit") }

func TestASmallPageComesFirst(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	ns, p := env.Namespace(t), proxy(t, env)
	var want []string
	for i := range firstPage + 5 {
		want = append(want, fmt.Sprintf("c%03d", i))
		env.Create(t, ns, configMap(want[i]))
	}
	release := make(chan struct{})
	p.Before(func(r link.Request) bool { return r.URL.Query().Get("resourceVersion") == "0" }, func() { <-release })
	f := follow(t, p.Kubeconfig, "cm", cluster.Query{Namespace: ns})
	f.until("the first page", func(t Table) bool { return len(t.Rows) == firstPage && !t.Complete })
	close(release)
	f.shows(strings.Join(want, " "))
	if first := p.Requests()[0]; !lists(first) || first.URL.Query().Get("includeObject") != "None" {
		t.Errorf("the first request is %s, want the bare rows", first)
	}
}

func TestChangesArriveInOneNamespaceAndAcrossAll(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	b := env.Create(t, ns, configMap("b"))
	one := follow(t, env.Kubeconfig, "cm", cluster.Query{Namespace: ns})
	all := follow(t, env.Kubeconfig, "cm", cluster.Query{Fields: "metadata.namespace=" + ns})
	one.shows("b")
	all.shows("b")
	a := env.Create(t, ns, configMap("a"))
	env.Patch(t, a, "test", `{"data":{"x":"1","y":"2"}}`)
	env.Delete(t, b)
	if r := one.shows("a").Rows[0]; r.Namespace != ns || r.cell(2) != "2" {
		t.Errorf("in one namespace: %+v", r)
	}
	if r := all.shows("a").Rows[0]; r.Namespace != ns || r.cell(0) != ns || r.cell(3) != "2" {
		t.Errorf("across all: %+v", r)
	}
}

func TestALostLinkIsStaleAndHeals(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*link.Proxy){"cut": (*link.Proxy).Cut, "silent": (*link.Proxy).Silence} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := sandboxtest.Shared(t)
			ns, p := env.Namespace(t), proxy(t, env)
			env.Create(t, ns, configMap("a"))
			f := follow(t, p.Kubeconfig, "cm", cluster.Query{Namespace: ns})
			f.shows("a")
			lose(p)
			f.until("stale rows", func(t Table) bool { return !t.Stale.IsZero() && t.Err != nil && names(t) == "a" })
			env.Create(t, ns, configMap("b"))
			p.Heal()
			f.shows("a b")
		})
	}
}

func TestAnExpiredWatchListsAgain(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	ns, p := env.Namespace(t), proxy(t, env)
	p.Fail(watches, 1, http.StatusGone)
	f := follow(t, p.Kubeconfig, "cm", cluster.Query{Namespace: ns})
	f.until("a second watch", func(Table) bool { return len(p.Requests(watches)) > 1 })
	env.Create(t, ns, configMap("a"))
	f.shows("a")
	if n := len(p.Requests(lists)); n < 3 {
		t.Errorf("%d lists, want the bare rows, their notes, and one more after the 410", n)
	}
}

func TestAnExpiryInsideTheStreamIsOneToo(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	// The server's cache of a new type starts well after version 1.
	env.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: knobs.example.com},
  spec: {group: example.com, scope: Cluster, names: {plural: knobs, kind: Knob},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	kind := cluster.Type{Group: "example.com", Version: "v1", Resource: "knobs"}
	f := &feed{Source: Source{connect(t, env.Kubeconfig), kind, cluster.Query{}, func(f func()) { go f() }}, version: "1"}
	if err := f.watch(t.Context()); err != nil || f.version != "" {
		t.Errorf("a watch from version 1 gives %v and goes on from %q, want a list", err, f.version)
	}
}

func TestOneWhoMayNotWatchGetsPolling(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	ns := env.Namespace(t)
	user := env.User(t, ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"list"}})
	f := follow(t, user, "cm", cluster.Query{Namespace: ns})
	f.until("polling", func(t Table) bool { return t.Polling })
	env.Create(t, ns, configMap("a"))
	f.shows("a")
	follow(t, user, "pods", cluster.Query{Namespace: ns}).until("a refusal", func(t Table) bool { return apierrors.IsForbidden(t.Err) })
}

func TestKnownTypesAreTheServers(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	client := connect(t, sandboxtest.Shared(t).Kubeconfig)
	for _, e := range everywhere {
		known, _ := Known(e.kind)
		served, err := client.Resolve(context.Background(), e.kind)
		if err != nil || served.GVK() != known.GVK() || served.Resource != known.Resource || served.Namespaced != known.Namespaced ||
			e.short != "" && !slices.Contains(served.ShortNames, e.short) {
			t.Errorf("%+v is served as %+v, %v", known, served, err)
		}
	}
}
