package splice_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source/splice"
)

func TestRead(t *testing.T) {
	one := object.Object{"a": int64(1)}
	for text, want := range map[string][]splice.Document{
		"":                                   {{nil, 1}},
		"# c\n":                              {{nil, 1}},
		"# c\n---\na: 1\n":                   {{one, 3}},
		"a: 1\n---\n# c\n---\n- on\n---\n":   {{one, 1}, {nil, 2}, {[]any{true}, 5}, {nil, 6}},
		"{\"a\":1}\n\n{\"a\":\n1}":           {{one, 1}, {one, 3}},
		"[\t\"\\/\", 9007199254740993]":      {{[]any{"/", int64(1<<53 + 1)}, 1}},
		"- &x {a: 1}\n- *x\n- <<: *x\n":      {{[]any{one, one, one}, 1}},
		"{on: 1, 'on': 1, 010: 1, 1.50: 1}":  {{object.Object{"true": int64(1), "on": int64(1), "8": int64(1), "1.5": int64(1)}, 1}},
		"kind: List\nitems:\n- a: 1\n...\n#": {{object.Object{"kind": "List", "items": []any{one}}, 1}},
	} {
		if got, err := splice.Read("f", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestAppend(t *testing.T) {
	for _, c := range []struct{ file, before, after string }{
		{"f.yaml", "", "b:\n- \"1\"\n"},
		{"f.json", "", "{\n  \"b\": [\n    \"1\"\n  ]\n}\n"},
		{"f.yaml", "# c\n", "# c\nb:\n- \"1\"\n"},
		{"f.yaml", "a: 1\n---\n", "a: 1\n---\nb:\n- \"1\"\n"},
		{"f.yaml", "a:\r\n  - 'x'\r\n# c", "a:\r\n  - 'x'\r\n# c\r\n---\r\nb:\r\n  - '1'"},
		{"f.yaml", "{\"a\": 1}\n---\n{\"a\": 2}\n", "{\"a\": 1}\n---\n{\"a\": 2}\n---\n{\"b\": [\"1\"]}\n"},
		{"f.json", "{\"a\":1}\n", "{\"a\":1}\n{\"b\":[\"1\"]}\n"},
		{"f.json", "{\n\t\"a\": 1\n}\n", "{\n\t\"a\": 1\n}\n{\n\t\"b\": [\n\t\t\"1\"\n\t]\n}\n"},
	} {
		got, err := splice.Append(c.file, []byte(c.before), object.Object{"b": []any{"1"}})
		if err != nil || string(got) != c.after {
			t.Errorf("%q: got %q, %v, want %q", c.before, got, err, c.after)
		}
	}
}

func TestDelete(t *testing.T) {
	for _, c := range []struct {
		before   string
		document int
		after    string
	}{
		{"a: 1\n", 0, ""},
		{"# licence\n\n# on a\na: 1\n---\nb: 1\n", 0, "# licence\n\nb: 1\n"},
		{"# licence\n---\na: 1\n---\nb: 1\n", 0, "# licence\n---\nb: 1\n"},
		{"a: 1\n--- # b\n# on b\nb: 1\n\n# on c\n---\nc: 1\n", 1, "a: 1\n# on c\n---\nc: 1\n"},
		{"a: 1\r\n---\r\nb: 1", 1, "a: 1"},
		{"a: 1\n---\n# c\n---\nb: 1\n", 1, "a: 1\n---\nb: 1\n"},
		{"a: 1\n---\n---\nb: 1\n", 0, "---\n---\nb: 1\n"},
		{"a: 1\n...\n%YAML 1.1\n---\nb: 1\n", 1, "a: 1\n...\n"},
		{"{\"a\":1}\n{\n\"b\":1\n}\n{\"c\":1}\n", 1, "{\"a\":1}\n{\"c\":1}\n"},
		{"{\"a\":1} {\"b\":1}\n", 0, "{\"b\":1}\n"},
	} {
		got, err := splice.Delete("f", []byte(c.before), c.document)
		if err != nil || string(got) != c.after {
			t.Errorf("%q: got %q, %v, want %q", c.before, got, err, c.after)
		}
	}
}

func TestRefusals(t *testing.T) {
	var deep any
	for range manifest.MaxDepth + 1 {
		deep = []any{deep}
	}
	const cannot = "kamend cannot write this change without altering something else"
	for _, c := range []struct {
		text     string
		document int
		want     any
		message  string
	}{
		{"a: 1\n", 1, nil, "f: there is no document 2: the file has 1"},
		{"a: 1\na: hunter2\n", 0, nil, "f:2: duplicate key"},
		{"a: 1\nb: {{ .Values.hunter2 }}\n", 0, nil, "f:2: a key must be text"},
		{"a: 1\nb: 1\n", 0, object.Object{"a": int64(1), "b": "hunter2\xff"}, "f:2: " + cannot},
		{"a: &x hunter2\n*x : 1\n", 0, object.Object{"a": "b", "hunter2": int64(1)}, "f:1: " + cannot},
		{"a: 1\nb: 'x'\u2028c: 1\n", 0, nil, "f:2: kamend cannot change a file with YAML written like this"},
		{"a: 1\n", 0, deep, "f:1: with this change, maps and lists nest deeper"},
	} {
		got, err := splice.Rewrite("f", []byte(c.text), c.document, c.want, nil)
		refusal, ok := errors.AsType[*manifest.Error](err)
		if !ok || got != nil || !strings.HasPrefix(refusal.Error(), c.message) || strings.Contains(refusal.Error(), "hunter2") {
			t.Errorf("%q: got %q, %v, want %s", c.text, got, err, c.message)
		}
	}
}
