package views

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
)

func TestAnOverlapInALongTextShowsTheDisputedLines(t *testing.T) {
	var file, shown strings.Builder
	for i := range 300 {
		fmt.Fprintf(&file, "key%d = old\n", i+1)
	}
	with := func(value string) change.Value {
		return change.Value{Content: strings.Replace(file.String(), "key150 = old", "key150 = "+value, 1), Present: true}
	}
	o := change.Overlap{Path: object.Fields("data", "app.conf"), Base: with("old"), Theirs: with("theirs"), Mine: with("mine")}
	for _, line := range Overlap(o, 80, 20)[:20] {
		shown.WriteString(line.String() + "\n")
	}
	for _, want := range []string{"Lines 149 to 151 of 300.", "key149 = old", "key150 = theirs", "key150 = mine"} {
		if !strings.Contains(shown.String(), want) {
			t.Errorf("the first screen lacks %q:\n%s", want, &shown)
		}
	}
}
