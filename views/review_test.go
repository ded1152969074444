package views

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/verdict"
)

const reviewed = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
      - {name: proxy, image: "envoy:1.31"}
      - name: web
        image: shop/web:1.4
        command: [/bin/web, --listen, ":8080", --log, json, --workers, "4"]
        env: [{name: MODE, value: calm}]
`

func edited(t *testing.T, document string, replacements ...string) (o object.Object) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(strings.NewReplacer(replacements...).Replace(document)), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func pathOf(t *testing.T, s string) object.Path {
	t.Helper()
	p, err := object.ParsePath(s)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func hotfix(t *testing.T) (*Diff, []finding.Finding) {
	findings := []finding.Finding{
		{Severity: finding.Warning, Path: pathOf(t, "spec.template.spec.containers[name=web].image"), Message: "The next helm upgrade will fail with a conflict. To avoid that, push as manager helm: m on screen, or --field-manager helm."},
		{Severity: finding.Note, Message: "This rolls out 3 Pods."},
	}
	marks := []verdict.Mark{{Path: pathOf(t, "spec.template.spec.terminationGracePeriodSeconds"), Label: "default"}}
	return newDiff(edited(t, reviewed), edited(t, reviewed, "web:1.4", "web:1.5", "60", "30"), findings, marks), findings
}

func reviewFrame(theme Theme, c *Changes, findings []finding.Finding, width, height int) string {
	p := c.Layout(width, BodyHeight(PageHeight(height)))
	p.Title = Text(Muted, "Review ").Add(Bold, "deployment/web")
	p.Status = StatusBar{
		Outcome: Outcome([]*push.Trial{{Outcome: verdict.OK, Checked: true}}), Auto: true, Findings: findings,
		Options: strategy.Options{Strategy: strategy.Patch, Manager: "kamend"},
	}.Line(width - 2)
	return framed(theme, Frame{Header: Header{Context: "prod", Namespace: "shop", User: "ada"}}, p, width, height)
}

func TestReviewScreens(t *testing.T) {
	d, findings := hotfix(t)
	var c Changes
	c.SetDiffs(d)
	golden(t, "review", reviewFrame(Theme{}, &c, findings, 80, 24))
	golden(t, "review-colours", reviewFrame(themeIn(t, "dark", "TERM=xterm-256color", "LANG=C.UTF-8"), &c, findings, 80, 24))
	golden(t, "review-ascii", reviewFrame(Theme{ascii: true}, &c, findings, 80, 24))
	golden(t, "review-wide", reviewFrame(Theme{}, &c, findings, 140, 20))
	golden(t, "review-narrow", reviewFrame(Theme{}, &c, findings, 36, 30))
	golden(t, "review-text", d.text(Theme{}))
	for width := range 50 {
		for _, height := range []int{1, 3, 8} {
			typeInto(&c, keymap.Review, "nv")
			if lines := strings.Count(reviewFrame(Theme{}, &c, findings, width, height), "\n"); lines != height {
				t.Fatalf("%d lines at %dx%d", lines, width, height)
			}
		}
	}
}

func TestFindingsFollowTheirLines(t *testing.T) {
	const container = "spec.template.spec.containers"
	before := edited(t, reviewed)
	after := edited(t, reviewed, `      - {name: proxy, image: "envoy:1.31"}`+"\n", "", "calm", "loud")
	for path, want := range map[string]string{
		container + "[name=web].env[name=MODE].value": "+          value: loud",
		container + "[name=web]":                      "+          value: loud",
		container + "[name=proxy]":                    "-        image: envoy:1.31",
		"spec.replicas":                               "   replicas: 3",
		"spec.paused":                                 "",
	} {
		d := newDiff(before, after, []finding.Finding{{Severity: finding.Error, Path: pathOf(t, path), Message: "Here."}}, nil)
		above, _, found := strings.Cut("\n"+d.text(Theme{}), "\n  ✗ error: ")
		if got := above[strings.LastIndex(above, "\n")+1:]; !found || got != want {
			t.Errorf("%s is under %q, want %q", path, got, want)
		}
	}
}

func TestWrappingHidesNoChange(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-c語]{1,300}`).Draw(t, "value")
		o := layout{width: rapid.IntRange(8, 200).Draw(t, "width"), split: rapid.Bool().Draw(t, "split")}
		var got strings.Builder
		for _, row := range newDiff(object.Object{"k": int64(1)}, object.Object{"k": value}, nil, nil).rows(o) {
			if row.text.Width() > o.width {
				t.Fatalf("%q is wider than %d", row.text, o.width)
			}
			got.WriteString(strings.Map(func(r rune) rune {
				if strings.ContainsRune("abc語", r) {
					return r
				}
				return -1
			}, row.text.String()))
		}
		if got.String() != value {
			t.Fatalf("shown as %q", got.String())
		}
	})
}

func TestWhiteSpaceAndEscapesShow(t *testing.T) {
	d := newDiff(object.Object{"ini": "a = 1\nb = 2\n"}, object.Object{"ini": "a = 1  \nb = 2\n"},
		[]finding.Finding{{Severity: finding.Warning, Message: "\x1b]0;title\a"}}, nil)
	if got := d.text(Theme{}); !strings.Contains(got, "+  a = 1··\n") || strings.ContainsAny(got, "\x1b\a") {
		t.Errorf("got %q", got)
	}
}

func TestMovingAboutAReview(t *testing.T) {
	d, findings := hotfix(t)
	var c Changes
	c.SetDiffs(d)
	screen := func() string { return rendered(Theme{}, c.Layout(80, 8).Body) }
	screen()
	for _, want := range []string{"rolls out", "shop/web:1.4", "helm upgrade", "Seconds: 60", "rolls out"} {
		typeInto(&c, keymap.Review, "n")
		_, picked, _ := strings.Cut(screen(), "›")
		picked, _, _ = strings.Cut(picked, "\n")
		if !strings.Contains(picked, want) {
			t.Fatalf("want the cursor on %q:\n%s", want, screen())
		}
		if got, _ := c.Finding(); want == "helm upgrade" && got.Message != findings[0].Message {
			t.Errorf("the finding at the cursor is %q", got.Message)
		}
	}
	typeInto(&c, keymap.Review, "/matchLabels")
	if !strings.Contains(screen(), "matchLabels") {
		t.Errorf("the search missed a folded line:\n%s", screen())
	}
}

func TestSearchFindsAWordThatIsWrapped(t *testing.T) {
	for pad := range 40 {
		var c Changes
		c.SetDiffs(newDiff(nil, object.Object{"k": strings.Repeat("x", pad) + "Needle"}, nil, nil))
		c.Layout(40, 8)
		typeInto(&c, keymap.Review, "/needle")
		if status := c.Layout(40, 8).Status.String(); !strings.Contains(status, "1 of 1") {
			t.Errorf("after %d letters: %q", pad, status)
		}
	}
}

func TestOverlapAndRecordScreens(t *testing.T) {
	value := func(s string) change.Value { return change.Value{Content: s, Present: true} }
	golden(t, "overlap", rendered(Theme{}, Overlap(change.Overlap{
		Path: pathOf(t, "spec.containers[name=web].image"), Base: value("web:1.4"), Theirs: value("web:2.0"), Mine: value("web:1.5"),
	}, 80, 20)))

	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	web, origin := object.RefOf(edited(t, reviewed)), store.Origin{Context: "prod", User: "ada"}
	record := store.Record{
		ID: "wbk8g6", Time: now.Add(-time.Hour), Origin: origin, Object: web, Action: "update", Strategy: "patch", FieldManager: "helm", Result: "pushed",
		Changes: []change.Op{
			{Path: pathOf(t, "spec.replicas"), From: int64(3), To: int64(9007199254740993)},
			{Path: pathOf(t, "spec.paused"), To: true, Added: true},
		},
	}
	lost := record
	lost.ID, lost.Result, lost.Undoes = "p2x7rd", "unknown", record.ID
	golden(t, "history-text", HistoryText([]store.Record{lost, record}, now, 80)+HistoryText([]store.Record{record}, now, HistoryWideFrom))
	var c Changes
	c.SetDiffs(RecordDiffs(record)...)
	golden(t, "history-record", rendered(Theme{}, c.Layout(80, 20).Body))

	drafts := []edit.Preview{
		{
			Listed:    store.Listed{Draft: store.Draft{ID: "a7c2mm", Time: now.Add(-time.Minute), Origin: origin, Objects: []object.Ref{web}}, Edited: true},
			Documents: []edit.Typed{{Ref: web, Diff: report.Typed(edited(t, reviewed), edited(t, reviewed, "calm", "loud"))}},
		},
		{Listed: store.Listed{Draft: store.Draft{ID: "q9d4tt", Time: now.Add(-72 * time.Hour), Origin: store.Origin{Context: strings.Repeat("staging-", 9)}, Objects: []object.Ref{web}}}},
	}
	here := func(o store.Origin) bool { return o == origin }
	golden(t, "drafts", rendered(Theme{}, Drafts(drafts, now, here).Window(&Cursor{}, 80, 20))+"\n"+rendered(Theme{}, DraftChange(drafts[0], 80)))
}

func TestAFoldNamesWhereTheChangeIs(t *testing.T) {
	got := newDiff(edited(t, reviewed), edited(t, reviewed, "replicas: 3", "replicas: 9"), nil, nil).text(Theme{})
	if first, _, _ := strings.Cut(got, "\n"); !strings.HasSuffix(first, "lines · spec") {
		t.Errorf("got\n%s", got)
	}
}

func TestASmallChangeInALongLineIsAShortDiff(t *testing.T) {
	panels := strings.Repeat(`{"title":"CPU","span":12},`, 1100)
	dashboards := func(refresh string) object.Object {
		return object.Object{"a.json": panels + `"refresh":"` + refresh + `",` + panels, "b.json": panels + panels}
	}
	var c Changes
	d := newDiff(dashboards("30s"), dashboards("45s"), nil, nil)
	c.SetDiffs(d)
	page := c.Layout(80, 18)
	for _, got := range []string{d.text(Theme{}), rendered(Theme{}, page.Body)} {
		if len(got) > 1000 || !strings.Contains(got, "30s") || !strings.Contains(got, "45s") || !strings.Contains(got, "b.json") {
			t.Errorf("got %d bytes:\n%.2000s", len(got), got)
		}
	}
	if rows := d.rows(layout{width: 80, unfolded: true}); len(rows) < 6*len(panels)/80 {
		t.Errorf("unfolded, it has only %d rows", len(rows))
	}
}

func TestEachOfTwoFindingsOnALineShowsItsOwnText(t *testing.T) {
	at := pathOf(t, "spec.replicas")
	findings := []finding.Finding{{Severity: finding.Warning, Path: at, Message: "First."}, {Severity: finding.Error, Path: at, Message: "Second."}}
	var c Changes
	c.SetDiffs(newDiff(edited(t, reviewed), edited(t, reviewed, "replicas: 3", "replicas: 9"), findings, nil))
	c.Layout(80, 18)
	typeInto(&c, keymap.Review, "n")
	for _, want := range findings {
		typeInto(&c, keymap.Review, "n")
		if got, _ := c.Finding(); got.Message != want.Message {
			t.Errorf("got %q, want %q", got.Message, want.Message)
		}
	}
}

func TestAnOverlapInALongListOpensOnAllThreeVersions(t *testing.T) {
	args := func(replacements ...string) change.Value {
		list := edited(t, "args: [--a, --b, --c, --d, --e, --f, --g, --h, --i, --j, --k, --level=1]", replacements...)["args"]
		return change.Value{Content: list, Present: true}
	}
	o := change.Overlap{Path: pathOf(t, "spec.containers[name=web].args"), Base: args(), Theirs: args("--b", "--theirs", "=1", "=2"), Mine: args("=1", "=3")}
	golden(t, "overlap-args", rendered(Theme{}, Overlap(o, 80, 20)[:20]))
	o.Theirs, o.Mine = args("--", "--their-"), args("--", "--my-")
	if got := rendered(Theme{}, Overlap(o, 80, 20)[:20]); !strings.Contains(got, " mine ") || strings.Count(got, "more lines below") != 2 {
		t.Errorf("got\n%s", got)
	}
}

func TestTheHistoryFitsEightyColumns(t *testing.T) {
	r := store.Record{ID: "wbk8g6", Object: object.Ref{Kind: "Deployment", Namespace: "payments", Name: "checkout-worker"}, Action: "update", Result: "pushed"}
	for _, field := range []string{"terminationGracePeriodSeconds", "progressDeadlineSeconds"} {
		r.Changes = append(r.Changes, change.Op{Path: object.Fields("spec", field)})
	}
	got := HistoryText([]store.Record{r}, r.Time, 80)
	for line := range strings.Lines(got) {
		if cells(strings.TrimSpace(line)) > 80 || !strings.Contains(got, "deployment/checkout-worker") {
			t.Errorf("got\n%s", got)
		}
	}
}
