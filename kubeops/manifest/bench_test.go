package manifest

import (
	"fmt"
	"strings"
	"testing"

	kyaml "sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
)

// large returns an object that prints as about size bytes of short fields.
func large(size int) object.Object {
	var rules []any
	for i := range size / 100 {
		rules = append(rules, object.Object{
			"name": fmt.Sprint("rule-", i), "port": int64(i),
			"match": object.Object{"host": "shop.example", "paths": []any{"/a", "/b"}},
		})
	}
	return thing(rules)
}

func BenchmarkManifest(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		o := large(size)
		text := string(Print(o))
		asJSON, _ := kyaml.YAMLToJSON([]byte(text))
		for _, c := range []struct {
			name string
			run  func()
		}{
			{"sigs.k8s.io-yaml-Marshal", func() { _, _ = kyaml.Marshal(o) }},
			{"Print", func() { Print(o) }},
			{"Lines", func() { Lines(o) }},
			{"Parse", func() { mustDecode(b, text, nil) }},
			{"ParseJSON", func() { mustDecode(b, string(asJSON), nil) }},
			{"FaultAtEnd", func() { _, _ = decodeOne(text+" a: 1\n", nil) }},
		} {
			b.Run(fmt.Sprintf("%s/%dkB", c.name, size/1000), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					c.run()
				}
			})
		}
	}
}

// BenchmarkDensest shows the memory of the costliest files within the limits.
func BenchmarkDensest(b *testing.B) {
	for name, c := range map[string]struct {
		line   string
		values int
	}{"items": {"- a\n", 1}, "maps": {"- a: b\n", 3}, "comments": {"- a # b\n", 3}} {
		b.Run(name, func(b *testing.B) {
			text := head + "v:\n" + strings.Repeat(c.line, maxValues/c.values-10)
			b.ReportAllocs()
			for b.Loop() {
				mustDecode(b, text, nil)
			}
		})
	}
}
