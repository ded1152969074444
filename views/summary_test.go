package views

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/verdict"
)

// changed is the update of an object of a kind, by ops.
func changed(kind, namespace, name string, ops ...change.Op) Reviewed {
	return Reviewed{
		Member: Member{object.Ref{Kind: kind, Namespace: namespace, Name: name}, strings.ToLower(kind) + "s"},
		Action: intent.Updating, Diff: report.Diff{Changes: ops},
	}
}

func container(name string) object.Path {
	return object.Fields("spec", "template", "spec", "containers").Item(0, object.Key{Name: "name", Value: name})
}

// fleet is one change to containers that are named after their Deployments.
func fleet(namespaces []string, names ...string) (batch []Reviewed) {
	for _, namespace := range namespaces {
		for _, name := range names {
			at := container(name).Field("image")
			r := changed("Deployment", namespace, name, change.Op{Path: at, From: "shop:1.4", To: "shop:1.5"})
			r.Diff.Findings = []finding.Finding{{Severity: finding.Warning, Path: at, Message: "To fix it later: kamend release deployment/" + name + " -n " + namespace}}
			batch = append(batch, r)
		}
	}
	return batch
}

func summaryBody(batch []Reviewed, keys string) string {
	var c Changes
	c.SetSummary(Summarize(batch))
	c.Layout(80, 40)
	typeInto(&c, keymap.Review, keys)
	return rendered(Theme{}, c.Layout(80, 40).Body)
}

func TestSummaryScreens(t *testing.T) {
	batch := fleet([]string{"us", "eu", "asia"}, "api", "cart", "search", "web")
	replicas := object.Fields("spec", "replicas")
	batch[5].Diff.Changes = append(batch[5].Diff.Changes, change.Op{Path: replicas, From: int64(3), To: int64(1)})
	batch[5].Diff.Marks = []verdict.Mark{{Path: replicas, Label: "default"}}
	golden(t, "summary", summaryBody(batch, ""))

	mixed := []Reviewed{
		changed("ConfigMap", "shop", "same"),
		changed("ConfigMap", "shop", "nginx", change.Op{Path: object.Fields("data", "conf"), From: "a;\nb;\nc;\nd;\ne;\nf;\n", To: "a;\nb;\nc;\nd;\ne;\ng;\n"}),
		changed("Service", "shop", "new"), changed("Job", "shop", "old"),
		changed("Pod", "shop", "bad", change.Op{Path: object.Fields("spec", "tolerations").Item(0), To: object.Object{"key": "gpu"}, Added: true}),
	}
	mixed[0].Unchanged, mixed[2].Action, mixed[3].Action = true, intent.Creating, intent.Deleting
	mixed[4].Diff.Findings = []finding.Finding{{Severity: finding.Error, Path: object.Fields("spec", "nodeName"), Message: "This cannot change."}}
	for _, name := range []string{"api", "cart", "web"} {
		r := changed("Deployment", "shop", name, change.Op{Path: object.Fields("spec", "template", "metadata", "annotations", "restartedAt"), To: "noon", Added: true})
		r.Diff.Findings = []finding.Finding{{Severity: finding.Note, Message: "This rolls out 3 Pods."}}
		mixed = append(mixed, r)
	}
	golden(t, "summary-mixed", summaryBody(mixed, ""))
}

func TestASummarySpellsALongPathOnce(t *testing.T) {
	limit, other := container("app").Field("resources").Field("limits").Field("cpu"), container("side").Field("args").Item(0)
	var batch []Reviewed
	for _, name := range []string{"a", "b", "c"} {
		r := changed("Deployment", "shop", name, change.Op{Path: other, To: "x", Added: true},
			change.Op{Path: container("app").Field("image"), From: "a", To: "b"}, change.Op{Path: limit, From: "1", To: "2"})
		r.Diff.Findings = []finding.Finding{{Severity: finding.Note, Path: limit, Message: "Mind this."}}
		batch = append(batch, r)
	}
	got := summaryBody(batch, "")
	if strings.Count(got, "containers[name=app]") != 1 || !strings.Contains(got, "containers[name=side]") ||
		!strings.Contains(got, "  …resources.limits\n") || !strings.Contains(got, "…resources.limits.cpu: Mind this.") {
		t.Errorf("got\n%s", got)
	}
}

func TestANameThatAllShareIsNoStandIn(t *testing.T) {
	op := change.Op{Path: container("app").Field("image"), From: "a", To: "b"}
	got := summaryBody([]Reviewed{changed("Deployment", "shop", "app", op), changed("Deployment", "shop", "api", op), changed("Deployment", "shop", "web", op)}, "")
	if !strings.Contains(got, "3 deployments  app, api, web") || !strings.Contains(got, "[name=app]") || strings.Contains(got, "NAME") {
		t.Errorf("got\n%s", got)
	}
}

func TestASummaryHasEachChangeUnderExactlyItsObjects(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		var batch []Reviewed
		want := map[string]bool{}
		for i := range rapid.IntRange(summaryFrom, 8).Draw(t, "objects") {
			r := changed("ConfigMap", "shop", fmt.Sprint("o", i))
			for _, key := range []string{"j", "k", "l"} {
				// The number and its text are different values.
				to := rapid.SampledFrom([]any{nil, int64(1), "1", "two"}).Draw(t, "to")
				if to != nil {
					r.Diff.Changes = append(r.Diff.Changes, change.Op{Path: object.Fields("data", key), To: to, Added: true})
					want[r.Name+" "+strings.TrimSpace(newDiff(nil, object.Object{key: to}, nil, nil).text(Theme{}))] = true
				}
			}
			batch = append(batch, r)
		}
		for _, g := range Summarize(batch).groups {
			rows, _, _ := g.changeRows(layout{})
			for _, m := range g.members {
				for _, row := range rows[1:] {
					said := m.Name + " " + row.text.String()
					if !want[said] {
						t.Fatalf("%q is not so, or is said twice", said)
					}
					delete(want, said)
				}
			}
		}
		if len(want) > 0 {
			t.Fatalf("hidden: %v", want)
		}
	})
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("web-", i))
	}
	return names
}

func TestManyNamesLeaveTheChangeInSight(t *testing.T) {
	batch := fleet([]string{"shop"}, numbered(200)...)
	folded, unfolded := summaryBody(batch, ""), summaryBody(batch, "z")
	if above, _, found := strings.Cut(folded, "+ image: shop:1.5"); !found || strings.Count(above, "\n") > 10 || !strings.Contains(above, "more lines of names") {
		t.Errorf("got\n%s", folded)
	}
	if !strings.Contains(unfolded, "web-199") {
		t.Errorf("unfolded:\n%s", unfolded)
	}
}

func BenchmarkSummary(b *testing.B) {
	for _, n := range []int{100, 1000} {
		batch := fleet([]string{"shop"}, numbered(n)...)
		for i := range batch {
			batch[i].Diff.Changes = append(batch[i].Diff.Changes, change.Op{Path: object.Fields("spec", "replicas"), From: int64(0), To: int64(i)})
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Summarize(batch).rows(layout{width: 78})
			}
		})
	}
}
