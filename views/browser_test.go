package views

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/object"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("..", "testdata", "screens", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got {
		t.Errorf("%s differs (%v); if that is meant, run go test ./views -update\n%s", path, err, got)
	}
}

func rendered(theme Theme, lines []Line) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(strings.ReplaceAll(theme.Render(l), "\x1b", `\e`) + "\n")
	}
	return b.String()
}

func podList(t testing.TB, more int) *List {
	t.Helper()
	rows := []string{
		`["checkout-6f467ffd89-bdkjt","1/2","CrashLoopBackOff","14 (25m ago)","2d3h","10.0.3.7","ip-10-0-3-17.eu-west-1.compute.internal"]`,
		`["kube-prometheus-stack-admission-create-with-a-long-name-x7k2p","0/1","Completed",0,"41d",null,"ノード壱"]`,
		`["web-bdddbbc88-9v4b2","1/1","Running",0,"35m","10.0.3.12","\u001b]0;title\u0007"]`,
	}
	for i := range more {
		rows = append(rows, fmt.Sprintf(`["worker-5c5b6f4d9-%05d","1/1","Running",0,"%dm","10.0.4.%d","node-%d"]`, i, 10+i%170, i%250, i%40))
	}
	table, err := listing.Read(strings.NewReader(`{"columnDefinitions":[{"name":"Name","format":"name"},{"name":"Ready"},{"name":"Status"},`+
		`{"name":"Restarts"},{"name":"Age"},{"name":"IP","priority":1},{"name":"Node","priority":1}],"rows":[{"cells":`+strings.Join(rows, `},{"cells":`)+`}]}`), "shop")
	if err != nil {
		t.Fatal(err)
	}
	return &List{Table: table, Rows: table.Rows, Marked: map[listing.Key]bool{table.Rows[1].Key: true}}
}

// framed returns a page in a window, with its escape characters spelled out.
func framed(theme Theme, f Frame, p Page, width, height int) string {
	view := f.Render(theme, width, height, theme.RenderAll(p.Lines(width, PageHeight(height))))
	return strings.ReplaceAll(view, "\x1b", `\e`) + "\n"
}

func listFrame(theme Theme, l *List, h Header, width, height int) string {
	f := Frame{Header: h, Help: keymap.Map{}.Binding(keymap.List, keymap.Help)}
	for _, action := range []keymap.Action{keymap.Open, keymap.Edit, keymap.Search, keymap.GoTo} {
		f.Keys = append(f.Keys, keymap.Map{}.Binding(keymap.List, action))
	}
	body, _ := l.Layout(width, BodyHeight(PageHeight(height)), time.Time{})
	return framed(theme, f, Page{Title: Text(Bold, "Pods"), Body: body}, width, height)
}

var (
	calm    = Header{Context: "staging", Namespace: "shop", User: "ada"}
	guarded = Header{
		Context: "arn:aws:eks:eu-west-1:123456789012:cluster/prod-eu", Namespace: "shop", User: "ada as deployer",
		Stale: "12s", ReadOnly: true, Protected: true,
	}
)

func TestListScreens(t *testing.T) {
	golden(t, "list", listFrame(Theme{}, podList(t, 30), calm, 80, 24))
	golden(t, "list-guarded", listFrame(Theme{}, podList(t, 0), guarded, 80, 9))
	golden(t, "list-tiny", listFrame(Theme{}, podList(t, 0), calm, 30, 5))
	golden(t, "list-colours", listFrame(themeIn(t, "auto"), podList(t, 1), calm, 80, 9))
	golden(t, "list-16-colours", listFrame(themeIn(t, "light", "TERM=xterm"), podList(t, 1), guarded, 80, 9))

	wide := podList(t, 0)
	wide.Wide, wide.SortedBy, wide.Descending = true, "Age", true
	var frames string
	for range 3 {
		frames += listFrame(Theme{}, wide, calm, 80, 6)
		wide.Scroll(2)
	}
	golden(t, "list-wide", frames)
	golden(t, "list-ascii", listFrame(Theme{ascii: true}, wide, calm, 80, 9))
}

func TestEveryWidgetIsWholeAtEverySize(t *testing.T) {
	list, pager, live := podList(t, 30), &Pager{}, sampleObject(t)
	list.Wide = true
	pager.SetLines(Help(keymap.Map{}.Help(keymap.List)))
	typeInto(pager, keymap.Text, "/界e")
	picker := NewPicker("pick: ", []Choice{{Value: "界界界", Detail: Text(Muted, "detail"), About: Paragraph(Plain, "More about it.", 80)}})
	for width := 1; width <= 50; width++ {
		for height := 1; height <= 11; height++ {
			body := BodyHeight(PageHeight(height))
			noticed := pager.Layout(width, body)
			noticed.Notice = Notice(Bad, strings.Repeat("A long message. ", 9))
			for _, view := range []string{
				listFrame(Theme{}, list, guarded, width, height),
				framed(Theme{}, Frame{}, noticed, width, height),
				framed(Theme{}, Frame{}, picker.Layout(width, body), width, height),
				framed(Theme{}, Frame{}, Page{Body: Owners(live, time.Time{}, width)}, width, height),
			} {
				if w, h := lipgloss.Size(strings.TrimSuffix(view, "\n")); w > width || h != height {
					t.Fatalf("at %dx%d:\n%s", width, height, view)
				}
			}
		}
	}
}

func TestTheFooterHasOnlyWholeKeys(t *testing.T) {
	whole := regexp.MustCompile(`\n( enter view(  e edit(  / search(  : go to)?)?)?)? +\? help\n$`)
	for width := 8; width <= 60; width++ {
		if view := listFrame(Theme{}, podList(t, 0), calm, width, 9); !whole.MatchString(view) {
			t.Errorf("at %d columns:\n%s", width, view)
		}
	}
}

// bubbletea sends each line that differs from the last frame's, whole.
func TestCursorMovesChangeFewLines(t *testing.T) {
	const moves, mostOnAverage = 300, 4
	list, changed := podList(t, 200), 0
	before := strings.Split(listFrame(Theme{}, list, calm, 120, 40), "\n")
	for i := range moves {
		list.Cursor.Move([]int{1, -1}[2*i/moves], len(list.Rows))
		after := strings.Split(listFrame(Theme{}, list, calm, 120, 40), "\n")
		for y := range after {
			if after[y] != before[y] {
				changed++
			}
		}
		before = after
	}
	if changed < 2*moves || changed > mostOnAverage*moves {
		t.Errorf("%d moves changed %d lines", moves, changed)
	}
}

func BenchmarkFrame(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		b.Run(fmt.Sprint(n, " rows"), func(b *testing.B) {
			list, theme := podList(b, n), themeIn(b, "auto")
			for b.Loop() {
				list.Cursor.At = (list.Cursor.At + 1) % n
				listFrame(theme, list, calm, 120, 40)
			}
		})
	}
}

// searchable is a Pager or Changes.
type searchable interface {
	Scope(keymap.Scope) keymap.Scope
	Handlers(...keymap.Handler) []keymap.Handler
	Type(tea.KeyMsg)
}

func typeInto(widget searchable, scope keymap.Scope, keys string) {
	for _, r := range keys {
		key := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}
		if r == '\r' {
			key = tea.KeyMsg{Type: tea.KeyEnter}
		}
		if handler, found := (keymap.Map{}).Bind(widget.Scope(scope), widget.Handlers()...).Match(key); found {
			handler.Run()
		} else {
			widget.Type(key)
		}
	}
}

func TestPickerRanks(t *testing.T) {
	choices := []Choice{{Value: "endpoints"}, {Value: "podtemplates"}, {Value: "pods", Aliases: []string{"po"}}, {Value: "deployments"}}
	for query, want := range map[string]string{
		"": "endpoints podtemplates pods deployments", "PO": "pods podtemplates endpoints deployments",
		"pod": "podtemplates pods pod", "dplm": "deployments dplm", "zz": "zz",
	} {
		p := NewPicker(":", choices)
		p.Other = "as typed"
		p.Type(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(query)})
		var got []string
		for _, c := range p.shown {
			got = append(got, c.Value)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestPagerFindsMatchesInsideLongLines(t *testing.T) {
	p := &Pager{}
	p.SetLines([]Line{Text(Plain, "Needle"), Text(Plain, strings.Repeat("hay ", 500)+"needle"+strings.Repeat(" hay", 500)), Text(Plain, "end")})
	p.Resize(40, 5)
	for _, step := range [][3]string{{"/needle\r", "Needle", "1 of 2"}, {"n", "needle", "2 of 2"}, {"n", "Needle", "1 of 2"}, {"/Nee\r", "Needle", "1 of 1"}, {"G", "end", "1 of 1"}} {
		typeInto(p, keymap.Text, step[0])
		if page := p.Layout(40, 5); !strings.Contains(Join(page.Body...).String(), step[1]) || !strings.Contains(page.Status.String(), step[2]) {
			t.Errorf("after %q:\n%s%s", step[0], rendered(Theme{}, page.Body), page.Status)
		}
	}
}

func sampleObject(t *testing.T) (o object.Object) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(`
apiVersion: v1
kind: Secret
metadata:
  name: database
  labels: {app: web}
  managedFields:
  - {manager: helm, operation: Apply, apiVersion: v1, time: "2025-03-01T09:00:00Z", fieldsType: FieldsV1,
     fieldsV1: {"f:data": {"f:password": {}}, "f:metadata": {"f:labels": {"f:app": {}}}}}
  - {manager: "kubectl-edit\e[2J", operation: Update, apiVersion: v1, time: "2025-03-04T11:30:00Z", fieldsType: FieldsV1,
     fieldsV1: {"f:data": {"f:user": {}}, "f:metadata": {"f:labels": {"f:app": {}}}}}
data: {password: aHVudGVyMg==, user: YWRh}`), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestOwnersScreens(t *testing.T) {
	now := time.Date(2025, 3, 4, 12, 0, 0, 0, time.UTC)
	golden(t, "owners", rendered(Theme{}, Owners(sampleObject(t), now, 60)))
	golden(t, "owners-text", OwnersText(sampleObject(t), now))
}

func TestImmutableMarksFollowItemsPastHiddenOnes(t *testing.T) {
	item := func(name string) any { return object.Object{"name": name, "size": int64(1)} }
	whole := object.Object{"items": []any{item("hidden"), item("a"), item("b")}, "on": true}
	shown := object.Object{"items": []any{item("a"), item("b")}, "on": true}
	golden(t, "object-colours", rendered(themeIn(t, "dark"), Object(shown, whole, []object.Path{object.Fields("items").Item(1).Field("size")})))
}

func TestAWideListKeepsAnImagesTag(t *testing.T) {
	for image, want := range map[string]string{
		"registry.example.com/shop/team/web:1.4.12":                               "web:1.4.12",
		"registry.example.com/a-name-that-is-long-by-itself:1.4.12":               ":1.4.12",
		"registry.example.com/web:1.4.12@sha256:" + strings.Repeat("0123", 16):    "web:1.4.12@…",
		"registry.example.com/web:1.4.12,docker.io/envoyproxy/envoy:v1.31-latest": "web:1.4.12,…",
	} {
		table, err := listing.Read(strings.NewReader(`{"columnDefinitions":[{"name":"Name","format":"name"},{"name":"Ready"},{"name":"Up-to-date"},{"name":"Available"},`+
			`{"name":"Containers","priority":1},{"name":"Images","priority":1},{"name":"Selector","priority":1}],`+
			`"rows":[{"cells":["checkout-workers","1/1",1,1,"web","`+image+`","app=web"]}]}`), "shop")
		if err != nil {
			t.Fatal(err)
		}
		lines, _ := (&List{Table: table, Rows: table.Rows, Wide: true}).Layout(80, 5, time.Time{})
		if got := lines[1].String(); !strings.Contains(got, want) {
			t.Errorf("want %q in %q", want, got)
		}
	}
}
