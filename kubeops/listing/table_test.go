package listing

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

var epoch = time.Unix(1_000_000, 0)

func tableOf(columns []Column, rows ...[]string) Table {
	t := Table{Columns: columns}
	for i, cells := range rows {
		t.Rows = append(t.Rows, newRow(Key{Name: fmt.Sprint(i)}, cells, columns, epoch))
	}
	return t
}

func cellsOf(rows []*Row, column int) (cells []string) {
	for _, r := range rows {
		cells = append(cells, r.cell(column))
	}
	return cells
}

func TestSortUsesTheTrueOrder(t *testing.T) {
	for _, c := range []struct {
		column Column
		want   []string
	}{
		{Column{age: true}, []string{"9s", "100s", "5m3s", "59m", "3h5m", "47h", "2d1h", "400d", "2y10d", "<unknown>"}},
		{Column{}, []string{"45s", "5m", "3h"}},
		{Column{}, []string{"500m", "2", "1k", "900Mi", "1G", "1Gi", "2Ti", "<none>"}},
		{Column{}, []string{"-3", "0.25", "0.5", "9", "10"}},
		{Column{}, []string{"0", "2 (5m ago)", "10 (3s ago)"}},
		{Column{}, []string{"2/10", "10/10"}},
		{Column{}, []string{"10.0.0.9", "10.0.0.10", "10.0.1.1"}},
		{Column{}, []string{"1e999999999", "9e999999999"}},
		{Column{Identifies: true}, []string{"api", "web", "web-2", "web-10", "web-99999999999999999999999"}},
	} {
		var rows [][]string
		for _, cell := range slices.Backward(c.want) {
			rows = append(rows, []string{cell})
		}
		table := tableOf([]Column{c.column}, rows...)
		if got := cellsOf(table.Sort(table.Rows, 0, false), 0); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
		present := slices.DeleteFunc(slices.Clone(c.want), IsAbsent)
		slices.Reverse(present)
		if got := cellsOf(table.Sort(table.Rows, 0, true), 0); !slices.Equal(got[:len(present)], present) {
			t.Errorf("descending: got %q, want %q first", got, present)
		}
	}
}

func TestAgesSortByWhenTheyWereRead(t *testing.T) {
	table := tableOf([]Column{{age: true}}, []string{"5s"})
	table.Rows = append(table.Rows, newRow(Key{}, []string{"30s"}, table.Columns, epoch.Add(time.Minute)))
	if got := cellsOf(table.Sort(table.Rows, 0, false), 0); got[0] != "30s" {
		t.Errorf("got %q; what was 5s old a minute ago is the older", got)
	}
}

func TestAgesAdvanceAndSayWhen(t *testing.T) {
	for age := time.Second; age < 20*year; age += age/7 + time.Second {
		written := duration.HumanDuration(age)
		table := tableOf([]Column{{age: true}, {}, {}}, []string{written, "3 (" + written + " ago)", written})
		r := table.Rows[0]
		cell, changes := table.Cell(r, 0, epoch)
		before, _ := table.Cell(r, 0, changes.Add(-time.Second))
		after, _ := table.Cell(r, 0, changes)
		if cell != written || before != written || after == written && age < 8*year {
			t.Fatalf("%s shows as %s, then %s just before %v and %s then", written, cell, before, changes.Sub(epoch), after)
		}
		if restarts, _ := table.Cell(r, 1, changes); restarts != "3 ("+after+" ago)" {
			t.Fatalf("restarts show as %q at %s", restarts, after)
		}
		if other, changes := table.Cell(r, 2, changes); other != written || !changes.IsZero() {
			t.Fatalf("%s, which is no age, became %s", written, other)
		}
	}
}

func TestFilter(t *testing.T) {
	table := tableOf([]Column{{}, {}, {age: true}, {Wide: true}},
		[]string{"web-1", "Running", "5m", "node-a"}, []string{"web-2", "Error", "7m", "node-b"}, []string{"db", "Running", "5m", "node-b"})
	for _, c := range []struct {
		filter string
		wide   bool
		want   string
	}{
		{"", false, "web-1 web-2 db"}, {"WEB", false, "web-1 web-2"}, {"running web", false, "web-1"}, {"!running", false, "web-2"},
		{"!", false, "web-1 web-2 db"}, {"5m", false, ""}, {"node-b", false, ""}, {"node-b", true, "web-2 db"},
	} {
		if got := strings.Join(cellsOf(table.Filter(c.filter, c.wide), 0), " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.filter, got, c.want)
		}
	}
}

func TestHealth(t *testing.T) {
	for row, want := range map[[2]string][2]Health{
		{"1/1", "Running"}: {Neutral, Healthy}, {"0/1", "Running"}: {Waiting, Healthy}, {"0/1", "Completed"}: {Finished, Finished},
		{"0/1", "Init:CrashLoopBackOff"}: {Waiting, Failing}, {"0/1", "Init:0/2"}: {Waiting, Waiting},
		{"False", "NotReady"}: {Failing, Failing}, {"True", "Ready,SchedulingDisabled"}: {Healthy, Waiting},
	} {
		table := tableOf([]Column{{Name: "Ready"}, {Name: "Status"}}, row[:])
		if got := [2]Health{table.Health(table.Rows[0], 0), table.Health(table.Rows[0], 1)}; got != want {
			t.Errorf("%q: got %v, want %v", row, got, want)
		}
	}
}

func podPage(n int) string {
	var b strings.Builder
	b.WriteString(`{"metadata":{"resourceVersion":"7"},"columnDefinitions":[{"name":"Name","format":"name"},{"name":"Ready"},` +
		`{"name":"Status"},{"name":"Restarts"},{"name":"Age"},{"name":"IP","priority":1},{"name":"Node","priority":1}],"rows":[`)
	for i := range n {
		if i > 0 {
			b.WriteByte(',')
		}
		fmt.Fprintf(&b, `{"cells":["checkout-7d9c5b6f4-%05d","1/1","Running",%d,"%dm","10.0.%d.%d","node-%d"],"object":null}`, i, i%7, 10+i*31%170, i/250, i%250, i%40)
	}
	return b.String() + "]}"
}

func read(page string) (Table, error) { return Read(strings.NewReader(page), "shop") }

func TestAPageThatIsCutOffIsAnError(t *testing.T) {
	page := podPage(2)
	for n := range len(page) {
		if _, err := read(page[:n]); err == nil {
			t.Fatalf("no error for %s", page[:n])
		}
	}
	if table, err := read(page); err != nil || len(table.Rows) != 2 {
		t.Errorf("the whole page: %d rows, %v", len(table.Rows), err)
	}
}

func TestPlainListsGetNamesAndAges(t *testing.T) {
	table, err := read(`{"items":[{"metadata":{"name":"a\u001b[2J"}}]}`)
	if err != nil || table.Rows[0].Name != "a\x1b[2J" || table.Rows[0].cell(0) != `a\x1b[2J` || table.Columns[1].Name != "Age" {
		t.Errorf("got %+v, %v", table, err)
	}
}

func BenchmarkTenThousandPods(b *testing.B) {
	page := podPage(10_000)
	table, err := read(page)
	if err != nil {
		b.Fatal(err)
	}
	run := func(name string, f func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				f()
			}
		})
	}
	run("load", func() { _, _ = read(page) })
	run("filter", func() { table.Filter("0421 running", false) })
	run("sort", func() { table.Sort(table.Rows, 4, false) })
}
