package gitops_test

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/gitops"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/sandbox/cases"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func endsIn(name string) link.Match {
	return func(r link.Request) bool { return path.Base(r.URL.Path) == name }
}

// inEditor does what opening an object does, and returns the edit that the user leaves with.
func (s scene) inEditor(c *push.Cluster, o object.Object, typing time.Duration) intent.Intent {
	ref := object.RefOf(o)
	c.Prefetch(s.t.Context(), cluster.Target{Type: must(c.TypeOf(s.t.Context(), ref.GVK())), Namespace: ref.Namespace, Name: ref.Name}, o)
	edit := s.intent(c, o, image("2"))
	time.Sleep(typing)
	return edit
}

func TestAfterTheEditorAChainOfManagersIsReadAnewAndAtOnce(t *testing.T) {
	env, up := sandboxtest.WithTools(t), cases.LoadSetUp(t, "argo-selfheal")
	proxy := env.Link(t)
	s := newScene(t, env).with(proxy.Kubeconfig)
	c := push.NewCluster(s.client)
	edit := s.inEditor(c, up.Target(), 0)
	arrived := func(names ...string) error {
		if slices.ContainsFunc(names, func(name string) bool { return len(proxy.Requests(endsIn(name))) == 0 }) {
			return errors.New("not asked yet")
		}
		return nil
	}
	sandboxtest.Eventually(t, "the prefetch", func() error { return arrived("default", "argocd-cm") })
	time.Sleep(time.Second) // younger answers are not asked for again
	s.arrange(up.Manager(), "spec: {syncPolicy: null}")
	proxy.Clear()

	// The first link is not answered until the rest, and the dry run, have been asked for.
	released := make(chan struct{})
	proxy.Before(endsIn("applications"), func() { <-released })
	done := make(chan push.Review, 1)
	go func() { done <- c.Batch(s.Options, edit).Prepare(t.Context()).Try(t.Context()) }()
	func() {
		defer close(released)
		sandboxtest.Eventually(t, "the other requests", func() error {
			if len(proxy.Requests(func(r link.Request) bool { return r.URL.Query().Has("dryRun") })) == 0 {
				return errors.New("no dry run yet")
			}
			return arrived("default", "argocd-cm")
		})
	}()
	if found := asJSON((<-done).Trials[0].Findings); !strings.Contains(found, "manual sync") {
		t.Errorf("the review goes by what was read before the editor: %s", found)
	}
	for _, name := range []string{"applications", "default", "argocd-cm"} {
		if asked := proxy.Requests(endsIn(name)); len(asked) != 1 {
			t.Errorf("%s: %v", name, asked)
		}
	}
}

func TestAnObjectWithNoMarksCostsNoRequest(t *testing.T) {
	env := sandboxtest.WithTools(t)
	proxy, ns := env.Link(t), env.Namespace(t)
	client := newScene(t, env).with(proxy.Kubeconfig).client
	must(client.Types(t.Context()))
	asked := func(f *gitops.Finder, document string) (resources []string) {
		proxy.Clear()
		if keepers := f.Keepers(t.Context(), env.Create(t, ns, document)); keepers != nil {
			t.Errorf("%s has %v", document, keepers)
		}
		for _, r := range proxy.Requests() {
			resources = append(resources, path.Base(r.URL.Path))
		}
		return slices.Sorted(slices.Values(resources))
	}
	finder := gitops.NewFinder(client)
	if got := asked(finder, strings.Replace(password, "NAME", "s", 1)); got != nil {
		t.Errorf("a Secret costs %v", got)
	}
	// These two leave no mark, so they are listed once, where they are installed.
	if got := asked(finder, web); !slices.Equal(got, []string{"scaledobjects", "verticalpodautoscalers"}) {
		t.Errorf("a Deployment costs %v", got)
	}
	if got := asked(finder, strings.Replace(deployment, "NAME", "api", 1)); got != nil {
		t.Errorf("a second Deployment costs %v", got)
	}
}

// BenchmarkReview counts the round trips from the editor closing to the whole review.
func BenchmarkReview(b *testing.B) {
	const roundTrip = 300 * time.Millisecond
	env := sandboxtest.WithTools(b)
	proxy := env.Link(b)
	proxy.Delay(roundTrip)
	s := newScene(b, env).with(proxy.Kubeconfig)
	for _, id := range []string{"argo-appset", "flux-parent", "helm-parent"} {
		b.Run(id, func(b *testing.B) {
			target := cases.LoadSetUp(b, id).Target()
			for b.Loop() {
				b.StopTimer()
				c := push.NewCluster(s.client)
				edit := s.in(b).inEditor(c, target, 3*time.Second)
				b.StartTimer()
				if found := asJSON(c.Batch(s.Options, edit).Prepare(b.Context()).Try(b.Context()).Trials[0].Findings); !strings.Contains(found, "reverts this") {
					b.Fatal(found)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(roundTrip), "round-trips")
		})
	}
}
