package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/compare"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// Sides name the two places of a comparison.
type Sides struct{ Here, There string }

// Legend says which side is which, behind a label for each.
func (s Sides) Legend(here, there string) []Line {
	return []Line{Text(Bad, here).Add(Bad|Bold, s.Here), Text(Good, there).Add(Good|Bold, s.There)}
}

// ComparisonTally counts the objects of a comparison by their results.
func ComparisonTally(c compare.Comparison) string {
	var parts []string
	for _, result := range []compare.Result{compare.Different, compare.OnlyHere, compare.OnlyThere, compare.Same} {
		if n := c.Count(result); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(string(result), "-", " ")))
		}
	}
	if parts == nil {
		parts = []string{"no objects"}
	}
	if c.LeftOut > 0 {
		parts = append(parts, fmt.Sprintf("%d left out as made by the cluster", c.LeftOut))
	}
	return strings.Join(parts, ", ")
}

func pairName(ref object.Ref, withNamespace bool) string {
	if withNamespace && ref.Namespace != "" {
		return ref.String() + " in " + ref.Namespace
	}
	return ref.String()
}

// ComparisonText prints the diff of each object that differs, and lists those that only one side has.
func ComparisonText(c compare.Comparison, sides Sides, allNamespaces, reveal bool, theme Theme) string {
	var b strings.Builder
	put := func(lines ...Line) { b.WriteString(theme.RenderAll(lines) + "\n") }
	for _, p := range c.Pairs {
		if p.Result == compare.Different {
			put(append([]Line{Text(Bold, "=== "+pairName(p.Ref, allNamespaces))}, sides.Legend("--- here:  ", "+++ there: ")...)...)
			b.WriteString(DiffText(p.Diff(reveal), theme))
		}
	}
	for _, result := range []compare.Result{compare.OnlyHere, compare.OnlyThere} {
		heading := Text(Bold, "=== Only here, in "+sides.Here)
		if result == compare.OnlyThere {
			heading = Text(Bold, "=== Only there, in "+sides.There)
		}
		lines := []Line{heading}
		for _, p := range c.Pairs {
			if p.Result == result {
				lines = append(lines, Text(Plain, "  "+pairName(p.Ref, allNamespaces)))
			}
		}
		if len(lines) > 1 {
			put(lines...)
		}
	}
	put(Text(Plain, "Compared "+sides.Here+" with "+sides.There+": "+ComparisonTally(c)+"."))
	return b.String()
}

// Difference is a row of the table of a comparison: one of a pair's differences,
// or with Op -1 an object that only one side has.
type Difference struct{ Pair, Op int }

// Differences returns the rows of a comparison.
func Differences(c compare.Comparison) (rows []Difference) {
	for i, p := range c.Pairs {
		if p.Result == compare.OnlyHere || p.Result == compare.OnlyThere {
			rows = append(rows, Difference{i, -1})
		}
		for n := range p.Differences {
			rows = append(rows, Difference{i, n})
		}
	}
	return rows
}

// DifferenceGrid returns the table of some rows. It names the objects if there are several.
func DifferenceGrid(c compare.Comparison, rows []Difference, marked map[Difference]bool, allNamespaces, reveal bool) Grid {
	g := newGrid(" ", "NAME", "FIELD", "HERE", "THERE")
	for _, row := range rows {
		p, mark := c.Pairs[row.Pair], Text(Plain, " ")
		if marked[row] {
			mark = Text(Accent|Bold, "*")
		}
		name := p.Ref.Name
		if allNamespaces && p.Ref.Namespace != "" {
			name = p.Ref.Namespace + "/" + name
		}
		field, here, there := Text(Muted, "(whole object)"), Text(Bad, "exists"), Text(Good, "exists")
		switch p.Result {
		case compare.OnlyHere:
			there = Text(Muted, "(none)")
		case compare.OnlyThere:
			here = Text(Muted, "(none)")
		default:
			op := p.Differences[row.Op]
			field = Text(Plain, shortPath(op.Path))
			here, there = glance(op, !reveal && secret.IsRef(p.Ref) && secret.MayHold(op.Path))
		}
		g = append(g, []Line{mark, Text(Bold, name), field, here, there})
	}
	for i := range g {
		if len(c.Pairs) == 1 {
			g[i] = slices.Delete(g[i], 1, 2)
		}
	}
	return g
}

// shortPath spells a path from its last list or, without one, its last two fields. An item goes by its key alone.
func shortPath(p object.Path) string {
	from := max(len(p)-2, 0)
	for i, step := range p {
		if step.Item {
			from = i - 1
		}
	}
	var b strings.Builder
	for i, step := range p[from:] {
		switch {
		case len(step.Keys) > 0 && p[from+i-1].Field == "containers":
			b.Reset()
			b.WriteString(step.Keys[0].Value)
		case len(step.Keys) > 0:
			b.WriteString("[" + step.Keys[0].Value + "]")
		case step.Item:
			fmt.Fprintf(&b, "[%d]", step.Index)
		case step.Field == "value" && i > 0, step.Field == "spec" && i == 0:
		case b.Len() > 0:
			b.WriteString("." + step.Field)
		default:
			b.WriteString(step.Field)
		}
	}
	if b.Len() == 0 {
		return p.String()
	}
	return b.String()
}

// glance spells both values of a difference on a line each, from about where they start to differ.
func glance(op change.Op, masked bool) (here, there Line) {
	const before, most = 12, 200
	from, to := []rune(runTogether(op.From)), []rune(runTogether(op.To))
	number, lineHere, lineThere := firstDifferentLine(op)
	label := ""
	if number > 0 {
		from, to, label = []rune(lineHere), []rune(lineThere), fmt.Sprintf("%d: ", number)
	}
	same := 0
	for same < min(len(from), len(to)) && from[same] == to[same] {
		same++
	}
	cell := func(value []rune, absent bool, style Style) Line {
		switch {
		case absent:
			return Text(Muted, "(not set)")
		case masked:
			return Text(style, secret.Masked)
		case len(value) == 0:
			return Text(style, label+`""`)
		case same > before+1:
			value = append([]rune{'…'}, value[same-before/2:]...)
		}
		return Text(style, label+string(value)).Clip(most)
	}
	return cell(from, op.Added, Bad), cell(to, op.Removed, Good)
}

// firstDifferentLine returns the first line at which two multi-line texts differ. Its number is 0 for other values.
func firstDifferentLine(op change.Op) (number int, here, there string) {
	from, isText := op.From.(string)
	to, isTextToo := op.To.(string)
	if !isText || !isTextToo || !strings.Contains(from+to, "\n") {
		return 0, "", ""
	}
	a, b := slices.Collect(strings.Lines(from)), slices.Collect(strings.Lines(to))
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	const none = "(no such line)"
	here, there = append(a, none)[n], append(b, none)[n]
	if runTogether(here) == runTogether(there) {
		return n + 1, strconv.Quote(here), strconv.Quote(there) // only their spaces differ
	}
	return n + 1, runTogether(here), runTogether(there)
}

// DifferenceInFull names the object and the field of a row.
func DifferenceInFull(c compare.Comparison, row Difference, width int) Line {
	p := c.Pairs[row.Pair]
	l := Text(Muted, p.Ref.String())
	if row.Op >= 0 {
		l = Text(Muted, p.Differences[row.Op].Path.String())
	}
	return clipStart(l, width)
}
