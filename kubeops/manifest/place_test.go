package manifest

import (
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestLineOf(t *testing.T) {
	o := object.Object{
		"block": "\none\n\n  two\n", "quoted": "a\r\nb\r\n",
		"list": []any{object.Object{"name": "a", "args": []any{"x", "y\nz"}}, object.Object{"name": "b"}},
	}
	for _, c := range []struct {
		path string
		line int
		want string
	}{
		{"block", 2, "  one"}, {"block", 4, "    two"}, {"block", 9, "    two"}, {"quoted", 2, `quoted: "a\r\nb\r\n"`},
		{"list[name=b].name", 0, "- name: b"}, {"list[name=a].args[0]", 0, "  - x"}, {"list[0].args[1]", 2, "    z"},
		{"list[name=c].name", 0, ""}, {"list[5]", 0, ""}, {"block.inner", 0, ""},
	} {
		path, _ := object.ParsePath(c.path)
		got := ""
		if at := LineOf(o, object.Place{Path: path, Line: c.line}); at >= 0 {
			got = Lines(o)[at].Text
		}
		if got != c.want {
			t.Errorf("line %d of %s is %q, want %q", c.line, c.path, got, c.want)
		}
	}
}
