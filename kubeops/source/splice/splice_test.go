package splice_test

import (
	"encoding/binary"
	"testing"
	"unicode/utf16"

	"github.com/kamend/kamend/kubeops/schema"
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
		{"add above a Pod template", "spec:\n  # on it\n  template:\n    a: 1\n", "spec:\n  replicas: 3\n  # on it\n  template:\n    a: 1\n"},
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
		{"a comma on a line of its own", "[\n  1\n  ,\n  2\n]\n", "[\n  3\n  ,\n  2\n]\n"},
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

func TestScalars(t *testing.T) {
	checkRewrites(t, "f.yaml", []rewrite{
		{"quotes stay", "a: 'x' # 1\nb: \"x\"\n", "a: 'it''s' # 1\nb: \"\\\"\"\n"},
		{"single quotes cannot escape", "a: 'x'\n", "a: \"\\x1b\"\n"},
		{"a number has none", "a: \"1\"\n", "a: 1\n"},
		{"lookalikes", "- a\n", "- a\n- \"no\"\n- \"0o17\"\n- \"1e3\"\n- \"1:30\"\n- \"2001-01-01\"\n- \"~\"\n- \"\"\n"},
		{"the file's quote mark", "a: 'x'\nb: z\n", "a: 'x'\nb: '1'\n'on': c\n"},
		{"other spellings stay", "a: yes\nb: 0x10\nc: 1.50\nd: 1\n", "a: yes\nb: 0x10\nc: 1.50\nd: 2\n"},
		{"a key is what kubectl reads", "y: 1\n0x10: 1\n", "y: 2\n0x10: 2\n"},
		{"the base stays", "a: 0644\nb: 0o644\nc: 0x1f\nd: 0\n", "a: 0400\nb: 0o400\nc: 0xa0\nd: 9\n"},
		{"tag and anchor stay", "a: !!str &x b # c\n", "a: !!str &x d # c\n"},
		{"a tag that does not suit goes", "a: !!str 1\nb: &x !!binary YQ==\n", "a: 2\nb: &x c\n"},
		{"on the next line", "a: # c\n  x\n", "a: # c\n  z\n"},
		{"wide characters", "ключ: {日本: 🚀, b: 1} # é\n", "ключ: {日本: 🚀, b: 2} # é\n"},
		{"a line separator", "a: \"x\u2028y\"\nb: 1\n", "a: \"x\u2028y\"\nb: 2\n"},
		{"escaped lines stay escaped", "a: \"x\\ny\"\n", "a: \"x\\nz\"\n"},
		{"bare lines", "a: one two\n  three four\n  five\n", "a: one 2\n  three and four\n  five\n"},
		{"the word at a break", "a: one two\n  three four\n", "a: one 2\n  3 four\n"},
		{"bare lines with a fixed space", "a: one\n  two\u00a0\nb: 1\n", "a: one\n  two\u00a0\nb: 2\n"},
		{"bare lines that need quotes", "a: one\n  two\n", "a: \"one: two\"\n"},
		{"single-quoted lines", "a: 'it''s\n\n  two\n  three'\n", "a: 'it''s\n\n  2\n  three\n\n  four'\n"},
		{"double-quoted lines", "a: \"one\\n\\\n  \\ two x\\\n  y three\n  four\"\n", "a: \"one\\n\\\n  \\ two x\\\n  y 3\n  four\"\n"},
		{"joined lines", "a: \"one=1\\n\\\n  two=2\\n\\\n  three=3\\n\"\n", "a: \"one=1\\n\\\n  two=5\\n\\\n  three=3\\n\"\n"},
	})
}

func TestBlockText(t *testing.T) {
	checkRewrites(t, "f.yaml", []rewrite{
		{"one line", "a: | # c\n     x: 1\n  \n     \n     z: 2\n\nb: 1\n", "a: | # c\n     x: 1\n  \n     \n     z: 3\n\nb: 1\n"},
		{"stays a block", "a: |-\n  x\n  z\n", "a: |-\n  x\n"},
		{"loses its last newline", "a: |\n  x\n", "a: |-\n  x\n"},
		{"gains one", "a: |-\n  x\n\nb: 1\n", "a: |\n  x\n\nb: 1\n"},
		{"gains two", "a: |\n  x\n\n\nb: 1\n", "a: |+\n  x\n\nb: 1\n"},
		{"keeps its +", "a: |+\n  x\n\n", "a: |+\n  x\n"},
		{"keeps its number", "a: |-2\n   x\n", "a: |-2\n  z\n"},
		{"needs a number", "- a: |\n      x\n", "- a: |4\n       x\n"},
		{"was empty", "a: |\nb: 1\n", "a: |\n  x\nb: 1\n"},
		{"becomes empty", "a: | # c\n  x\nb: 1\n", "a: \"\" # c\nb: 1\n"},
		{"becomes a map", "a: |\n  x\n", "a:\n  b: 1\n"},
		{"is new", "a: x # c\nb:\n- 1\n", "a: | # c\n  x\n  z\nb:\n- |-\n  x\n  z\n"},
		{"a key after it", "a: |\n  # text\n\n# c\n", "a: |\n  # text\nb: 1\n\n# c\n"},
		{"would take in a comment", "a: x\n  # c\n", "a: \"x\\n\"\n  # c\n"},
		{"would take in a blank line", "a: |+\n  x\n\nb: 1\n\nc: 1\n", "a: |+\n  x\n\nc: 1\n"},
		{"folded", "a: >-\n  one two\n  three\n\n  four\nb: 1\n", "a: >-\n  one 2\n  three\n\n  four\n\n  five\nb: 1\n"},
		{"folded with indented lines", "a: >\n  if\n    one\n  end\n", "a: >\n  if\n    one\n    two\n  end\n"},
	})
}

func TestAliases(t *testing.T) {
	checkRewrites(t, "f.yaml", []rewrite{
		{"elsewhere", "a: &x 1\nb: *x\nc: 1\n", "a: &x 1\nb: *x\nc: 2\n"},
		{"all users alike", "a: &x\n  k: 1\nb: *x\nc:\n  <<: *x\n", "a: &x\n  k: 2\nb: *x\nc:\n  <<: *x\n"},
		{"under an alias", "a: &x\n  z: 'q'\n  m: \"1\"\n  p: '1'\n  k: 1\nb: *x # c\nc: *x\n", "a: &x\n  z: 'q'\n  m: \"1\"\n  p: '1'\n  k: 1\nb: # c\n  z: 'q'\n  m: \"1\"\n  p: '1'\n  k: 2\nc: *x\n"},
		{"under an anchor with one alias", "a: &x 1\nb: *x\n", "a: &x 2\nb: 1\n"},
		{"the anchor moves", "a: &x # c\n  k: 1\nb: *x\nc: *x\n", "a: # c\n  k: 2\nb: &x\n  k: 1\nc: *x\n"},
		{"it moves to an item", "- &x\n  k: 1\n- *x\n- *x\n", "-\n  k: 2\n- &x\n  k: 1\n- *x\n"},
		{"it moves between brackets", "[&x 1, *x, *x]\n", "[2, &x 1, *x]\n"},
		{"the anchor is removed", "a: &x [1]\nb: *x\nc: *x\n", "b: &x [1]\nc: *x\n"},
		{"an alias comes first", "- name: a\n  v: &x 1\n- name: b\n  v: *x\n", "- name: b\n  v: 1\n- name: a\n  v: &x 1\n"},
		{"a name used twice", "a: &x 1\nb: *x\nc: &x 2\nd: *x\n", "a: &x 1\nb: *x\nc: &x 3\nd: 2\n"},
		{"override a merge", "a: &x {k: 1, l: 1}\nb:\n  <<: *x\n", "a: &x {k: 1, l: 1}\nb:\n  <<: *x\n  k: 2\n"},
		{"change what is merged", "a: &x {k: 1, l: 1}\nb:\n  <<: *x\n", "a: &x {k: 2, l: 1}\nb:\n  <<: *x\n  k: 1\n"},
		{"add to what is merged", "a: &x {k: 1}\nb:\n  <<: *x\n", "a: &x {k: 1, l: 1}\nb:\n  <<: {k: 1}\n"},
		{"remove a merged field", "a: &x {k: 1, l: 1}\nb:\n  <<: *x\n  m: 1\n", "a: &x {k: 1, l: 1}\nb:\n  m: 1\n  l: 1\n"},
		{"a field above its merge", "a: &x {k: 1}\nb:\n  k: 0\n  <<: *x\n", "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"},
	})
}

func TestEncodings(t *testing.T) {
	inUTF16 := func(s string) string {
		data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(s)))
		return string(data)
	}
	checkRewrites(t, "f.yaml", []rewrite{
		{"CRLF", "a: |\r\n  x\r\n", "a: |\r\n  x\r\n  z\r\nb:\r\n  c: 1\r\n"},
		{"CR", "a: 1\rb: 1\r", "a: 2\rb: 1\rc: 1\r"},
		{"mixed", "a: 1\nb: 1\r\nc: 1\nd: 1\r\n", "a: 2\nb: 2\r\nc: 1\nd: 1\r\ne: 1\r\n"},
		{"marks", "\ufeffa: 1\nb: 1\n\ufeff---# c\nd: 1\n", "\ufeffb: 1\n\ufeff---# c\nd: 1\n"},
		{"UTF-16", inUTF16("\ufeffa: 🚀\r\n"), inUTF16("\ufeffa: 🚀\r\nb: é\r\n")},
		{"add with no last newline", "a: 1\r\nb: 1", "a: 1\r\nb: 1\r\nc: 1"},
		{"remove with no last newline", "a: 1\nb: 1", "a: 1"},
		{"a new last block gets its newline", "a: 1", "a: |\n  x\n"},
		{"an old one does not", "a: 1\nb: |\n  x", "a: 2\nb: |\n  x"},
		{"a directive", "%YAML 1.1\n--- # c\na: 1\n...\n", "%YAML 1.1\n--- # c\na: 1\nb: 1\n...\n"},
	})
}

func TestSchemaPairsItems(t *testing.T) {
	ports := &schema.Schema{ListKeys: []string{"port"}}
	before, after := "- port: 1 # a\n  v: 1\n- port: 2 # b\n  v: 2\n", "- port: 2 # b\n  v: 1\n- port: 1 # a\n  v: 2\n"
	got, err := splice.Rewrite("f.yaml", []byte(before), 0, content(t, after), ports)
	if err != nil || string(got) != after {
		t.Errorf("got %q, %v", got, err)
	}
}
