package splice_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source/splice"
)

// BenchmarkRewrite changes 500 items of a list that takes 3 MiB as YAML.
func BenchmarkRewrite(b *testing.B) {
	var text strings.Builder
	text.WriteString("items:\n")
	for i := 0; text.Len() < 3<<20; i++ {
		fmt.Fprintf(&text, "# Worker %d of the shop.\n- name: worker-%[1]d\n  image: 'registry.example/shop/worker:1.%[1]d' # pinned\n"+
			"  args: [--queue, orders]\n  config: |\n    threads = 4\n    queue = orders-%[1]d\n", i)
	}
	want, _ := content(b, text.String()).(object.Object)
	minified, _ := json.Marshal(want)
	items := object.List(want, "items")
	for i := range 500 {
		item, _ := items[i*len(items)/500].(object.Object)
		item["image"], item["config"], item["limits"] = "worker:2", "threads = 8\n", object.Object{"cpu": "1"}
		delete(item, "args")
	}
	for _, c := range [][2]string{{"YAML", text.String()}, {"CRLF", strings.ReplaceAll(text.String(), "\n", "\r\n")}, {"JSON", string(minified)}} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := splice.Rewrite("f", []byte(c[1]), 0, want, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
