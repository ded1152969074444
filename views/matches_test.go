package views

import (
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/match"
)

func TestAnExcerptFitsAndHasTheMatchInSight(t *testing.T) {
	pattern, _ := match.Compile("db.old", false)
	for _, filler := range []string{"x", "日", "\x1b", "é "} {
		for _, before := range []int{0, 1, 33, 57_000} {
			for _, after := range []int{0, 34, 57_000} {
				for _, width := range []int{12, 39, 76} {
					line := pattern.Lines(strings.Repeat(filler, before) + "db.old" + strings.Repeat(filler, after))[0]
					got := excerpt(line, width)
					isCut := got.String() != Text(Plain, line.Text).String()
					if got.Width() > width || !strings.Contains(got.String(), "db.old") || isCut != strings.Contains(got.String(), "…") {
						t.Errorf("%d and %d of %q in %d cells: %q", before, after, filler, width, got)
					}
				}
			}
		}
	}
}
