package manifest

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestPrintOrder(t *testing.T) {
	const want = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels:
    app: web
    name: x
  finalizers:
  - a
  managedFields: []
spec:
  template:
    metadata: {}
    spec:
      containers:
      - name: app
        image: app:1.0
        command:
        - sh
        args:
        - -c
        - |
          echo hi
        env:
        - name: A
          value: "1"
zone:
- - 1
  - 2
- {}
status:
  ready: true
`
	if got := string(Print(mustDecode(t, want, nil))); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPrintValues(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{"plain text", "plain text"}, {"--flag=x", "--flag=x"}, {"128Mi", "128Mi"}, {"10.0.0.1", "10.0.0.1"}, {"🚀", "🚀"},
		{"", `""`}, {"yes", `"yes"`}, {"0755", `"0755"`}, {"0899", `"0899"`}, {"1e3", `"1e3"`}, {"1e999", `"1e999"`}, {"1_000", `"1_000"`},
		{"12:30", `"12:30"`}, {"2031-04-05", `"2031-04-05"`}, {"=", `"="`}, {"~", `"~"`}, {"*", `"*"`}, {"a: b", `"a: b"`},
		{`{"a":"it's"}`, `'{"a":"it''s"}'`},
		{"a\tb", `"a\tb"`}, {"\x1b[0m", `"\x1b[0m"`}, {"a\r\nb\r\n", `"a\r\nb\r\n"`}, {"\u202e", `"\u202e"`}, {"\n", `"\n"`},
		{"a \n\tb 🚀\n", "|\n  a \n  \tb 🚀"},
		{"a\n\nb", "|-\n  a\n\n  b"},
		{" a\nb", "|2-\n   a\n  b"},
		{"\n\ta\n", "|2\n\n  \ta"},
		{"a\n\n", "|+\n  a\n\n" + blockGuard},
		{int64(math.MaxInt64), "9223372036854775807"}, {21600000.0, "21600000"}, {0.5, "0.5"}, {1e-9, "1e-09"}, {1e30, "1e+30"},
		{nil, "null"}, {false, "false"}, {[]any{}, "[]"}, {object.Object{}, "{}"},
	} {
		if got := string(Print(object.Object{"v": c.value})); got != "v: "+c.want+"\n" {
			t.Errorf("%#v printed as %q, want %q", c.value, got, c.want)
		}
	}
}

var nested = object.Object{"spec": object.Object{
	"items": []any{object.Object{"name": "a", "text": "x\n # y\n"}, int64(3)},
	"on":    nil,
}}

func TestLines(t *testing.T) {
	var got []string
	for _, l := range Lines(nested) {
		got = append(got, fmt.Sprintf("%s <%s> <%s> %d %t", l.Path, l.Text[l.KeyStart:l.KeyEnd], l.Text[l.ValueStart:], l.Kind, l.Body))
	}
	want := fmt.Sprintf(`spec <spec> <> %[1]d false
spec.items <items> <> %[1]d false
spec.items[0].name <name> <a> %[2]d false
spec.items[0].text <text> <|> %[3]d false
spec.items[0].text <> <x> %[3]d true
spec.items[0].text <> < # y> %[3]d true
spec.items[1] <> <3> %[4]d false
spec.on <"on"> <null> %[5]d false`, Nested, String, Block, Number, Keyword)
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPrintCommented(t *testing.T) {
	comments := map[string]string{"spec.items[0]": "item", "spec.items[0].text": "helm", "spec.items[1]": "a\nb\x1b"}
	got := PrintCommented(nested, func(p object.Path) string { return comments[p.String()] })
	want := `spec:
  items:
  - name: a  # item
    text: |  # helm
      x
       # y
  - 3  # a\nb\x1b
  "on": null
`
	if !bytes.Equal(got, []byte(want)) {
		t.Errorf("got\n%s", got)
	}
}
