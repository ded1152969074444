package edit

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/textdiff"
	"github.com/kamend/kamend/kubeops/tidy"
)

// large returns objects of about the given size as JSON: one of many small
// fields, and one of long text.
func large(size int) map[string]object.Object {
	var env []any
	for i := range size / 50 {
		env = append(env, object.Object{"name": fmt.Sprintf("SETTING_%06d", i), "value": fmt.Sprintf("value-%08d", i)})
	}
	var text strings.Builder
	for i := range size / 40 {
		fmt.Fprintf(&text, "setting_%06d = value-%08d; # ok\n", i, i)
	}
	named := object.Object{"apiVersion": "v1", "metadata": object.Object{"name": "large"}}
	container := object.Object{"name": "c", "image": "c:1", "imagePullPolicy": "IfNotPresent", "env": env}
	return map[string]object.Object{
		"fields": object.With(object.With(named, "Pod", "kind"), []any{container}, "spec", "containers"),
		"text":   object.With(object.With(named, "ConfigMap", "kind"), text.String(), "data", "app.conf"),
	}
}

// BenchmarkLargeObject times tidy, print, parse and both diffs, and reports it
// as a multiple of what sigs.k8s.io/yaml needs only to marshal the object.
func BenchmarkLargeObject(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		for shape, live := range large(size) {
			b.Run(fmt.Sprintf("%s/%dkB", shape, size/1000), func(b *testing.B) {
				var marshalling time.Duration
				for b.Loop() {
					shown := tidy.Show(live, tidy.Clean, nil)
					buffer := string(manifest.Print(shown))
					typed := strings.Replace(buffer, "value-00000777", "changed", 1)
					edited := must(must(manifest.Parse("", []byte(typed)))[0].Decode(nil))
					desired := change.ApplyEdit(live, shown, edited, nil)
					_, after := change.Frame(live, desired, shown, nil)
					lines := textdiff.Compare(strings.Split(buffer, "\n"), strings.Split(string(manifest.Print(after)), "\n"))
					if len(change.Diff(live, desired, nil)) != 1 || len(textdiff.Hunks(lines, 0)) != 1 {
						b.Fatal("want one change")
					}
					b.StopTimer()
					started := time.Now()
					must(yaml.Marshal(live))
					marshalling += time.Since(started)
					b.StartTimer()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(marshalling), "x-marshal")
			})
		}
	}
}

// BenchmarkAllOutcomes counts the round trips from the editor closing to the
// last strategy's outcome.
func BenchmarkAllOutcomes(b *testing.B) {
	const roundTrip = 100 * time.Millisecond
	env := sandboxtest.Shared(b)
	proxy := env.Link(b)
	proxy.Delay(roundTrip)
	web, workspace := env.Create(b, env.Namespace(b), deployment), newWorkspace(b, proxy.Kubeconfig)
	for name, edit := range map[string][2]string{"accepted": {"c:1", "c:2"}, "immutable": {"      a: b", "      a: c"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				s := typeInto(b, workspace, web, edit[0], edit[1])
				time.Sleep(time.Second) // the user types
				b.StartTimer()
				prepared := plans(b, s)
				var wg sync.WaitGroup
				for _, way := range strategy.All {
					wg.Go(func() { prepared.With(strategy.Options{Strategy: way.Name}).Try(b.Context()) })
				}
				wg.Wait()
				b.StopTimer()
				s.Close()
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(roundTrip), "round-trips")
		})
	}
}
