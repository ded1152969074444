package review

import (
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
)

func TestWhatIsLeftOutKeepsItsPlace(t *testing.T) {
	batchOf := func(names string) (b push.Batch) {
		for _, name := range names {
			b = append(b, push.Item{Intent: intent.Repair{Ref: object.Ref{Name: string(name)}}})
		}
		return b
	}
	// An item that is left out is spelled as a capital.
	spell := func(kept push.Batch, out leftOut) (s string) {
		all, isKept := out.join(kept)
		for i, item := range all {
			name := item.Intent.Subject().Ref.Name
			if !isKept[i] {
				name = strings.ToUpper(name)
			}
			s += name
		}
		return s
	}
	kept, out := split(batchOf("abcd"), []bool{false, true, true, false})
	for name, c := range map[string][2]string{
		"as it is":                     {spell(kept, out), "AbcD"},
		"after half a push":            {spell(kept[1:], out), "AcD"},
		"in a reordered buffer":        {spell(out.again(batchOf("dbe"))), "Dbe"},
		"in one that repeats it":       {spell(out.again(batchOf("aab"))), "Aab"},
		"in one that has nothing else": {spell(out.again(batchOf("ad"))), "ad"},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %s, want %s", name, c[0], c[1])
		}
	}
}
