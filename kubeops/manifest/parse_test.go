package manifest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

const head = "apiVersion: v1\nkind: Thing\n"

type failer interface{ Fatalf(string, ...any) }

func decodeOne(text string, s *schema.Schema) (object.Object, error) {
	docs, err := Parse("f.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	if len(docs) != 1 {
		return nil, fmt.Errorf("%d documents", len(docs))
	}
	return docs[0].Decode(s)
}

func mustDecode(t failer, text string, s *schema.Schema) object.Object {
	o, err := decodeOne(text, s)
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, text)
	}
	return o
}

func TestDecodeScalars(t *testing.T) {
	for _, c := range []struct {
		typed string
		as    schema.Type
		want  any
	}{
		{"yes", schema.Any, true}, {"no", schema.Boolean, false}, {"0755", schema.Integer, int64(493)}, {"1.10", schema.Any, 1.1},
		{"1e3", schema.Any, int64(1000)}, {"9007199254740993", schema.Any, int64(9007199254740993)},
		{"2010-10-10T0:00:00Z", schema.Any, "2010-10-10T0:00:00Z"}, {"12:30", schema.Any, "12:30"},
		{"yes", schema.String, "yes"}, {"1.10", schema.String, "1.10"}, {"4471e2", schema.String, "4471e2"}, {".inf", schema.String, ".inf"},
		{"null", schema.String, nil}, {"~", schema.String, nil}, {"", schema.String, nil}, {`"null"`, schema.String, "null"},
		{"8080", schema.IntOrString, int64(8080)}, {`"8080"`, schema.Integer, "8080"},
		{"0.5", schema.Quantity, 0.5}, {"9007199254740993", schema.Quantity, int64(9007199254740993)},
		{"12345678901.123456789", schema.Quantity, "12345678901.123456789"}, {"9223372036854775809", schema.Quantity, "9223372036854775809"},
		{"!!str 1", schema.Any, "1"}, {`!!int "1"`, schema.Any, int64(1)}, {"!!binary aGk=", schema.Any, "hi"},
		{"{n: 1, 007: 2, ~: 3}", schema.Any, object.Object{"n": int64(1), "007": int64(2), "~": int64(3)}},
	} {
		s := &schema.Schema{Properties: map[string]*schema.Schema{"v": {Items: &schema.Schema{Type: c.as}}}}
		if got := object.List(mustDecode(t, head+"v:\n- "+c.typed, s), "v")[0]; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s as %q is %#v, want %#v", c.typed, c.as, got, c.want)
		}
	}
}

func TestMetadataIsTextWithoutASchema(t *testing.T) {
	got := mustDecode(t, head+"metadata: {name: 007, namespace: no, generation: 2, labels: {v: 1.10}, annotations: {a: on}}", nil)["metadata"]
	want := object.Object{
		"name": "007", "namespace": "no", "generation": int64(2),
		"labels": object.Object{"v": "1.10"}, "annotations": object.Object{"a": "on"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestAnchorsAndMergesMeanWhatKubectlMeans(t *testing.T) {
	for _, body := range []string{
		"a: &a {x: 1, z: [2]}\nb: *a\nc: {<<: *a, x: 2}\nd: {x: 2, <<: *a}",
		"a: &a {x: 1}\nb: &b {x: 2, z: 3, <<: {w: 0}}\nc: {<<: [*a, *b]}",
		"a: &k key\nb: {*k : 1, '<<': 2}",
	} {
		want, err := kubectl([]byte(head + body))
		if got := mustDecode(t, head+body, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot %v, want %v (%v)", body, got, want, err)
		}
	}
}

func inUTF16(s string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = head + "text: |\n  a/🚀\n  b\n"
	const asJSON = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\":\"Thing\",\n\t\"text\": \"a\\/\\ud83d\\ude80\\nb\\n\"\n}"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	want := mustDecode(t, clean, nil)
	for name, text := range map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": bom + crlf, "no final newline": strings.TrimSpace(clean),
		"UTF-16LE": inUTF16(bom+crlf, binary.LittleEndian), "UTF-16BE": inUTF16(bom+crlf, binary.BigEndian),
		"UTF-16 without a mark": inUTF16(clean, binary.LittleEndian),
		"empty documents":       "---\n# a\n--- # b\n" + clean + "...\n---\nnull\n---",
		"joined with marks":     bom + "# a\n" + bom + "---\n" + bom + clean,
		"directive":             "%YAML 1.2\n---\n" + clean,
		"JSON":                  asJSON, "JSON after a comment": "# a\n---\n" + asJSON, "JSON in UTF-16": inUTF16(bom+asJSON, binary.LittleEndian),
		"JSON before a comment": asJSON + "\n# a\n",
		"flow":                  `{apiVersion: v1, kind: Thing, text: "a/🚀\nb\n",}`,
	} {
		if got, err := decodeOne(text, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestDocumentsAndLists(t *testing.T) {
	docs, err := Parse("f.yaml", []byte(`# comment
apiVersion: v1
kind: List
items:
- {apiVersion: a/v1, kind: A, metadata: {name: 1.10, namespace: no}}
- apiVersion: v1
  kind: PodList
  items:
  - metadata: {name: p}
---
{"apiVersion": "v1", "kind": "B"} {"apiVersion": "v1", "kind": "List", "items": null}
{"apiVersion": "v1", "kind": "C"}
---
apiVersion: a/v1
kind: AllowList
metadata: {name: mine}
items: [a]
`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range docs {
		got = append(got, fmt.Sprint(d.File, ":", d.Start(), " ", d.Ref().APIVersion, " ", d.Ref().Namespace, " ", d.Ref()))
	}
	want := []string{"f.yaml:5 a/v1 no a/1.10", "f.yaml:9 v1  pod/p", "f.yaml:11 v1  b/", "f.yaml:12 v1  c/", "f.yaml:14 a/v1  allowlist/mine"}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	if pod, err := docs[1].Decode(nil); err != nil || object.RefOf(pod) != docs[1].Ref() {
		t.Errorf("the item is %v, %v", pod, err)
	}
}

func TestLine(t *testing.T) {
	docs, err := Parse("", []byte("---\n---\n"+head+"note: 'a\u2028b'\n"+`spec:
  ports:
  - port: 53
    protocol: UDP
  - name: 1.10
    port: 0x35
  args:
    - a
    - b
`))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"": 3, "status.x": 3, "spec": 6, "spec.ports[1].port": 11, "spec.args[1]": 14, "spec.args[2]": 12, "spec.args.x": 12, "spec[0]": 6,
		"spec.ports[port=53,protocol=UDP].protocol": 9, "spec.ports[port=53,protocol=TCP].protocol": 10,
		"spec.ports[name=1.10]": 10, "spec.ports[port=80]": 7,
	} {
		path, err := object.ParsePath(text)
		if got := docs[0].Line(path); err != nil || got != want {
			t.Errorf("%s is on line %d, want %d (%v)", text, got, want, err)
		}
	}
}

// In each case » marks the line at fault. No message may hold the word hunter2.
var faults = []struct{ text, says string }{
	{head + "spec:\n  a: 1\n  b: 2\n» c: hunter2\n  d: 1\n", "line up"},
	{head + "spec:\n  a: 1\n»    b: hunter2\n  c: 1\n", "indentation"},
	{head + "spec:\n  a: \"1\"\n\n  # note\n»    b: hunter2\n", "line up"},
	{head + "spec:\n  a: 1\n»\tb: hunter2\n  c: 1\n", "tab"},
	{head + "spec:\n»\ta: hunter2\n", "tab"},
	{head + "a: |\n  x\n  y\n»\thunter2\nb: 1\n", "tab"},
	{head + "spec:\n  a: 1\n»  b hunter2\n\n  # note\n  c: 1\n", "colon"},
	{head + "spec:\n  a: 1\n»  b:hunter2\n", "colon"},
	{head + "spec:\n»  a hunter2\n  b: 1\n", "colon"},
	{head + "spec:\n»- name:hunter2\n  b: 1\n", "colon"},
	{head + "»spec\n  a: hunter2\n", "colon"},
	{"»apiVersion v1\nkind: A\n", "colon"},
	{"»a: b: hunter2\n", "quotes"},
	{head + "spec:\n  - a: 1\n  - b: 1\n»  c: hunter2\n", "list items"},
	{head + "spec:\n  a: 1\n»  - hunter2\n", "line up"},
	{head + "»a: - hunter2\n", "own line"},
	{head + "»a: \"hunter2\nb: 1\nc: 2\n", "quote opens"},
	{head + "»a: \"hunter2\nb: 1\nc: \"2\"\nd: 1\n", "quote opens"},
	{head + "»a: 'hunter2\nb: 1\n---\n" + head, "quote opens"},
	{head + "»a: 'it's hunter2'\nb: 1\n", "quotes"},
	{head + "a: \"x\n»  \\qhunter2\"\n", "escape"},
	{head + "»a: [hunter2, b\nc: 1\nd: 2\n", "closing ]"},
	{head + "a: {\n  b: 1,\n»  c: \"hunter2\"\n  d: 2,\n}\n", "comma"},
	{head + "»a: *hunter2tag\nb: 1\n", "starts with *"},
	{head + "»a: !hunter2\n", "starts with !"},
	{head + "»a: !!int hunter2\n", "!!int"},
	{head + "»a: @hunter2\n", "starts with @"},
	{head + "»a: |hunter2\n", "after | or >"},
	{head + "»a: hunter2\x1b\n", "control character"},
	{head + "»a: hunter2\xff\n", "UTF-8"},
	{head + "»a: .inf\n", "infinite"},
	{head + "»a: {{ .Values.hunter2 }}\n", "template"},
	{head + "»<<<<<<< HEAD\na: 1\n=======\n", "merge conflict"},
	{"»```yaml\n" + head + "```\n", "code fence"},
	{"»// exported today\n{\n  \"kind\": \"Thing\"\n}\n", "// comments"},
	{head + "»a:\u00a0hunter2\nb: 1\n", "no-break space"},
	{head + "»a: &a [*a]\n", "part of"},
	{head + "a:\n»  <<: hunter2\n", "merges"},
	{head + "a:\n  b: hunter2\n  c: 1\n»  \"b\": hunter3\n", `duplicate key "b": it is already on line 4`},
	{head + "---\n" + head + "»kind: B\n", "already on line 5"},
	{head + "---\n" + head + "a:\n  b: 1\n» c: 1\n", "line up"},
	{"  a: 1\n»b: hunter2\n", "outside the document"},
	{head + "---\n# note\n»hunter2\n", "not a Kubernetes object"},
	{"\n»kind: A\n", "no apiVersion"},
	{"»apiVersion: v1\nkind: [A]\n", "no kind"},
	{"apiVersion: v1\nkind: List\n»items: hunter2\n", "must be a list"},
	{"apiVersion: v1\nkind: List\nitems:\n»- a: 1\n", "no apiVersion and no kind"},
	{"{\n»\t\"a\": \"hunter2\"\n\t\"b\": 1\n}", "comma"},
	{"{\"a\": 1}\n{\n\"a\": 1,\n»\"b\": \"\\hunter2\"}", "escape"},
	{"{\n\"a\": {\n»\"b\": \"hunter2\"}\n\n", "ends before"},
	{"{\n\"a\": 1,\n»\"a\": 2}", "duplicate"},
}

func TestFaultsHaveTheRightLine(t *testing.T) {
	for _, c := range faults {
		before, after, _ := strings.Cut(c.text, "»")
		_, err := decodeOne(before+after, nil)
		e, ok := errors.AsType[*Error](err)
		if want := 1 + strings.Count(before, "\n"); !ok || e.Line != want || e.File != "f.yaml" || e.Limit ||
			!strings.Contains(e.Message, c.says) || strings.Contains(e.Message, "hunter2") {
			t.Errorf("%q\ngot %v\nwant line %d and %q", c.text, err, want, c.says)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := head + "a0: &a0 [x, x]\n"
	for i := 1; i < 80; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	nest := func(n int, inner string) string { return strings.Repeat("[", n) + inner + strings.Repeat("]", n) }
	for name, c := range map[string]struct{ text, says string }{
		"size":          {strings.Repeat(" ", MaxBytes+1), "MiB"},
		"dense":         {head + "a: [" + strings.Repeat("1,", maxValues) + "]", "keys and values"},
		"comments":      {strings.Repeat("#\n\n", maxValues), "keys and values"},
		"documents":     {strings.Repeat("---\n", maxDocuments+1), "documents"},
		"deep":          {head + "a: " + nest(MaxDepth, "1"), "nest"},
		"deep and wide": {head + "a: " + nest(MaxDepth-1, strings.Repeat("1,", maxValues/12)), "keys and values"},
		"very deep":     {head + "a: " + nest(20_000, ""), "nest"},
		"deep JSON":     {`{"a":` + nest(20_000, "") + "}", "nest"},
		"deep by alias": {head + "a: &a " + nest(150, "1") + "\nb: " + nest(150, "*a"), "nest"},
		"alias bomb":    {bomb, "aliases"},
		"long aliases":  {head + "a: &a " + strings.Repeat("x", MaxBytes>>8) + "\nb: [" + strings.Repeat("*a,", 300) + "]", "aliases"},
	} {
		_, err := Parse("f", []byte(c.text))
		if e, ok := errors.AsType[*Error](err); !ok || !e.Limit || !strings.Contains(e.Message, c.says) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	mustDecode(t, head+"a: "+nest(MaxDepth-1, "1"), nil)
}
