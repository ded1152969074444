package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// An input of growth times the size may cost mostGrowth times the CPU.
const growth, mostGrowth = 10, 15

// scalingRow holds the CPU seconds for an input of size 1, small and growth × small.
type scalingRow struct {
	name  string
	small int
	cpu   [3]float64
}

// ratio leaves out what an input of size 1 costs. With start-up counted in, a
// quadratic could pass for linear.
func (r scalingRow) ratio() float64 { return (r.cpu[2] - r.cpu[0]) / (r.cpu[1] - r.cpu[0]) }

type scalingTable []scalingRow

func (t scalingTable) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Scaling\n\n| CPU time of | n | for 1 | for n | for %d n | growth, less the time for 1 | target |\n| --- | ---: | ---: | ---: | ---: | ---: | --- |\n", growth)
	for _, r := range t {
		target := verdict(fmt.Sprintf("%d×", mostGrowth), r.cpu[1] > r.cpu[0] && r.ratio() <= mostGrowth)
		fmt.Fprintf(&b, "| %s | %d | %.0f ms | %.0f ms | %.0f ms | %.1f× | %s |\n", r.name, r.small, 1000*r.cpu[0], 1000*r.cpu[1], 1000*r.cpu[2], r.ratio(), target)
	}
	return b.String()
}

// scaling measures how the CPU time of a whole command grows with its input.
func (r *rig) scaling() (t scalingTable) {
	for _, s := range shapes {
		for _, w := range rewrites {
			for _, verb := range []string{"edit", "apply"} {
				row := scalingRow{name: fmt.Sprintf("`%s`, %s all %s", verb, s.name, w.name), small: s.small}
				if !r.cases.MatchString(row.name) {
					continue
				}
				var cpu [3]samples
				for range r.runs {
					for i, n := range []int{1, s.small, growth * s.small} {
						cpu[i].add(r.cpuToPush(verb, s.ofSize(n), w, n))
					}
				}
				// Other work on the machine can only add to a process's CPU time.
				for i := range cpu {
					row.cpu[i] = slices.Min(cpu[i])
				}
				progress("%s: %.3f s", row.name, row.cpu)
				t = append(t, row)
			}
		}
	}
	return t
}

// cpuToPush stores objects in a new namespace, and returns the CPU seconds that
// kamend takes to rewrite their n words, print the diff and push.
func (r *rig) cpuToPush(verb string, objects []object.Object, w rewrite, n int) float64 {
	r.namespaces++
	ns := fmt.Sprintf("scaling-%d", r.namespaces)
	r.must(r.cluster.CreateNamespace(r.ctx, ns))
	var fill errgroup.Group
	fill.SetLimit(8)
	for _, o := range objects {
		fill.Go(func() error {
			_, err := r.cluster.Apply(r.ctx, ns, "kamend", o)
			return err
		})
	}
	r.must(fill.Wait())

	file, script := filepath.Join(r.cluster.Dir, "rewritten.yaml"), filepath.Join(r.cluster.Dir, "rewrite")
	r.must(os.WriteFile(file, bytes.ReplaceAll(manifest.PrintAll(objects), []byte(w.from), []byte(w.to)), 0o600))
	r.must(os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nexec sed -i s/%s/%s/ \"$1\"\n", w.from, w.to), 0o700))
	args := []string{"-f", file}
	if verb == "edit" {
		args = []string{strings.ToLower(object.RefOf(objects[0]).Kind), "-l", scalingLabel, "--copy"}
	}
	cmd := r.command(r.warm, r.kamend, append([]string{verb, "--yes", "-n", ns}, args...)...)
	// Each run has its own history, and goes past the slow link.
	cmd.Env = append(cmd.Env, "KUBE_EDITOR="+script, "KUBECONFIG="+r.cluster.Kubeconfig, "XDG_STATE_HOME="+filepath.Join(r.cluster.Dir, ns))
	printed, _ := r.timed(cmd)
	if shown, stored := strings.Count(printed, w.to), r.takeAway(ns, objects[0], w.to); shown < n || stored != n {
		r.t.Fatalf("%s printed %d and stored %d of %d changes", cmd, shown, stored, n)
	}
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// takeAway deletes the objects of one kind in ns, and returns how often word
// was in their names and contents.
func (r *rig) takeAway(ns string, like object.Object, word string) (count int) {
	resource, err := r.cluster.Resource(ns, like)
	r.must(err)
	list, err := resource.List(r.ctx, metav1.ListOptions{})
	r.must(err)
	for _, item := range list.Items {
		data, err := json.Marshal([]any{item.GetName(), item.Object["data"], item.Object["spec"]})
		r.must(err)
		count += bytes.Count(data, []byte(word))
	}
	r.must(resource.DeleteCollection(r.ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
	return count
}
