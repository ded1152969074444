package splice_test

import (
	"testing"

	"github.com/kamend/kamend/kubeops/source/splice"
)

// rewrite is a case whose first document is to read as that of after, and then have its bytes.
type rewrite struct{ name, before, after string }

func content(t testing.TB, text string) any {
	t.Helper()
	documents, err := splice.Read("want", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0].Content
}

func checkRewrites(t *testing.T, file string, cases []rewrite) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := splice.Rewrite(file, []byte(c.before), 0, content(t, c.after), nil)
			if err != nil || string(got) != c.after {
				t.Errorf("got %q, %v\nwant %q", got, err, c.after)
			}
		})
	}
}

func TestBlockCollections(t *testing.T) {
	checkRewrites(t, "f.yaml", []rewrite{
		{"set", "# top\na:   1  # one\n\nb: 2\n", "# top\na:   3  # one\n\nb: 2\n"},
		{"add before the next one's comment", "a:\n  b: 1\n\n# on c\nc: 2\n", "a:\n  b: 1\n  d: 3\n\n# on c\nc: 2\n"},
		{"add after comments under the last", "a:\n  b: 1\n  # c: 2\n", "a:\n  b: 1\n  # c: 2\nd: 3\n"},
		{"remove", "a: 1\n# on b\nb: # gone\n  c: 2 # gone\nd: 3\n", "a: 1\n# on b\nd: 3\n"},
		{"remove an item's first key", "- a: 1 # gone\n  b: 2\n", "- b: 2\n"},
		{"remove it above a comment", "- a: 1\n  # on b\n  b: 2\n", "- # on b\n  b: 2\n"},
		{"replace an item's only key", "- a: 1\n", "- b: 2\n"},
		{"remove the last field", "a: # stays\n  # on b\n  b: 1\nc: 2\n", "a: {} # stays\n  # on b\nc: 2\n"},
		{"remove the last item", "a:\n- 1\nc: 2\n", "a: []\nc: 2\n"},
		{"empty an item", "- a: 1\n- b\n", "- {}\n- b\n"},
		{"empty a document", "# top\na: 1\n", "# top\n{}\n"},
		{"fill {}", "a: {} # stays\n  # b: 2\n", "a: # stays\n  b: 1\n  # b: 2\n"},
		{"fill []", "a: []\nb:\n  - 1\n", "a:\n  - 2\nb:\n  - 1\n"},
		{"fill null", "a:\nb: ~\nc:  # stays\n", "a:\n  d: 1\nb:\n- 1\nc: 2  # stays\n"},
		{"fill an item", "- {}\n-\n", "- a: 1\n  b: 2\n- c\n"},
		{"fill a document", "{}\n", "a: 1\n"},
		{"fill one on its marker", "--- {}\n", "---\na: 1\n"},
		{"fill an empty file", "", "a:\n  b:\n  - 1\n"},
		{"fill comments", "# values\n", "# values\na: 1\n"},
		{"fill above the end", "--- # a\n...\n---\nb: 1\n", "--- # a\na: 1\n...\n---\nb: 1\n"},
		{"a list becomes a map", "a:\n- 1\n", "a:\n  b: 1\n"},
		{"four spaces", "a:\n    b:\n        -   c: 1\n", "a:\n    b:\n        -   c: 1\nd:\n    e:\n        -   name: x\n            f: 2\n"},
		{"the style of other documents", "a: 1\n---\nb:\n   - 'x'\n", "a: 1\nc:\n   - 'on'\n---\nb:\n   - 'x'\n"},
		{"insert first", "l:\n# on b\n- b\n", "l:\n- a\n# on b\n- b\n"},
		{"insert first after a dash", "- - b\n", "- - a\n  - b\n"},
		{"an item like its siblings", "- value: 'x'\n  name: a\n", "- value: 'x'\n  name: a\n- value: 'z'\n  name: b\n"},
		{"a bracketed item like its siblings", "- { a: 1 }\n", "- { a: 1 }\n- { a: 2 }\n"},
		{"spaced items", "- a\n\n- b\n", "- a\n\n- b\n\n- c\n"},
		{"reorder and change", "l:\n# on a\n- name: a # 1\n  v: 1\n\n# on b\n- name: b # 2\n", "l:\n# on b\n- name: b # 2\n\n# on a\n- name: a # 1\n  v: 2\n"},
		{"remove one and change the next", "- name: a # 1\n  v: 1\n- name: b # 2\n  v: 2\n", "- name: b # 2\n  v: 1\n"},
		{"explicit keys", "? a\n: 1\n? b\n", "? a\n: 2\n? b\n: 3\n"},
		{"a key that repeats", "a: 1\na: 1\n", "a: 2\na: 2\n"},
	})
}

func TestBrackets(t *testing.T) {
	checkRewrites(t, "f.yaml", []rewrite{
		{"set", "a: { b: 1,c: 2 } # x\n", "a: { b: 1,c: 3 } # x\n"},
		{"add", "a: [\"b\", \"c\"]\nd: { e: 1 }\n", "a: [\"b\", \"c\", \"d\"]\nd: { e: 1, f: { g: [1, 2] } }\n"},
		{"remove", "a: [1, 2, 3, 4, 5]\n", "a: [2, 4]\n"},
		{"remove all", "a: [ 1 ] # x\n", "a: [] # x\n"},
		{"reorder", "[a, 'b', \"c\"]\n", "[\"c\", a, 'b']\n"},
		{"quote a comma", "a: [b]\n", "a: [\"b,c\"]\n"},
		{"wrapped", "a: [1, 2,\n    3, 4]\n", "a: [1,\n    3, 4]\n"},
		{"aligned", "a: [1, # one\n    2, # two\n    3]\n", "a: [1, # one\n    3,\n    4]\n"},
		{"an entry a line", "a: [\n  1, # one\n  2 # two\n]\n", "a: [\n  1, # one\n  2, # two\n  3\n]\n"},
		{"a last comma", "a: [\n  1,\n  # on 2\n  2,\n]\n", "a: [\n  1,\n  # on 2\n]\n"},
		{"a key alone", "{a, b: }\n", "{a: 1, b: 2 }\n"},
		{"a pair with no braces", "[a: 1, c]\n", "[{a: 1, b: 2}, c]\n"},
	})
}

func TestJSON(t *testing.T) {
	checkRewrites(t, "f.json", []rewrite{
		{"tabs", "{\n\t\"a\": null\n}\n", "{\n\t\"a\": \"<\\n\",\n\t\"b\": {\n\t\t\"c\": [\n\t\t\t1\n\t\t]\n\t}\n}\n"},
		{"remove the last", "{\n  \"a\": 1.0,\n  \"b\": 2\n}", "{\n  \"a\": 1.0\n}"},
		{"fill and empty", "{\n    \"a\": {},\n    \"b\": [\n        1\n    ]\n}\n", "{\n    \"a\": {\n        \"c\": 1\n    },\n    \"b\": []\n}\n"},
		{"minified", `{"a":"\u00e9\/","b":[1]}`, `{"a":"\u00e9\/","b":[1,2],"c":{"d":"x","e":true}}`},
		{"a list", "[\n\t{\"op\": \"add\"}\n]\n", "[\n\t{\"op\": \"add\"},\n\t{\"op\": \"test\"}\n]\n"},
		{"cuddled", "[{\n  \"a\": 1\n}]\n", "[{\n  \"a\": 1\n}, {\n  \"a\": 2\n}]\n"},
		{"a stream", "{\"a\":1}{\"a\":1}\n", "{\"a\":2}{\"a\":1}\n"},
		{"an empty object", "{}\n", "{\n  \"a\": 1\n}\n"},
		{"exact integers", `{"a":9007199254740992}`, `{"a":9007199254740993}`},
	})
}
