package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestLinesInShortAndLongMapsAndLists(t *testing.T) {
	for _, n := range []int{3, 3 * fewNodes} {
		var data, ports strings.Builder
		for i := range n {
			fmt.Fprintf(&data, "  key%d: a\n", i)
			fmt.Fprintf(&ports, "- {port: 0x%x}\n", i)
		}
		docs, err := Parse("", []byte("apiVersion: v1\nkind: A\ndata:\n"+data.String()+"ports:\n"+ports.String()))
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]int{"data.absent": 3, "ports[port=absent]": n + 4, "ports[999]": n + 4}
		for i := range n {
			want[fmt.Sprintf("data.key%d", i)] = 4 + i
			for _, step := range []string{"%d", "port=0x%x", "port=%d,protocol=TCP"} {
				want[fmt.Sprintf("ports["+step+"]", i)] = n + 5 + i
			}
		}
		for spelled, line := range want {
			path, err := object.ParsePath(spelled)
			if got := docs[0].Line(path); err != nil || got != line {
				t.Errorf("among %d, %s is on line %d, want %d: %v", n, spelled, got, line, err)
			}
		}
	}
}
