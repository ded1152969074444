package edit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
)

// BenchmarkUsersOfConfig counts the round trips from the editor closing to the
// whole review of a ConfigMap, in a namespace of 10,000 Pods.
func BenchmarkUsersOfConfig(b *testing.B) {
	const roundTrip, pods = 100 * time.Millisecond, 10_000
	env := sandboxtest.Shared(b)
	ns := env.Namespace(b)
	const usesConfig = "envFrom: [{configMapRef: {name: c}}]"
	config := env.Create(b, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {mode: calm}}")
	env.Create(b, ns, strings.Replace(deployment, "args: [start]", usesConfig, 1))
	pod := objecttest.Parse(b, "{apiVersion: v1, kind: Pod, metadata: {labels: {pod-template-hash: a}}, spec: {containers: [{name: c, image: c, "+usesConfig+"}]}}")
	var g errgroup.Group
	g.SetLimit(32)
	for i := range pods {
		g.Go(func() error {
			_, err := env.Cluster.Create(b.Context(), ns, "fixture", object.Copy(object.With(pod, fmt.Sprint("p", i), "metadata", "name")))
			return err
		})
	}
	if err := g.Wait(); err != nil {
		b.Fatal(err)
	}
	proxy := env.Link(b)
	proxy.Delay(roundTrip)
	workspace := newWorkspace(b, proxy.Kubeconfig)
	for name, how := range map[string]Preparation{"finding": {}, "restarts": {RestartUsers: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				s := typeInto(b, workspace, config, "calm", "wild")
				time.Sleep(3 * time.Second) // the user types
				b.StartTimer()
				plans, restarted := Prepare(b.Context(), must(s.Batch(b.Context(), strategy.Options{})), how)
				review := plans.Try(b.Context())
				b.StopTimer()
				if review.Refused() != nil || len(restarted)+len(review.Trials[0].Restartable()) != 1 {
					b.Fatalf("want one user, got %+v", review.Trials[0].Findings)
				}
				s.Close()
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(roundTrip), "round-trips")
		})
	}
}
