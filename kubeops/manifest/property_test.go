package manifest

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	kyaml "sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// kubectl reads one document as kubectl does.
func kubectl(data []byte) (o object.Object, err error) {
	if data, err = kyaml.YAMLToJSON(data); err == nil {
		err = kjson.Unmarshal(data, &o)
	}
	return o, err
}

func joined(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 6), func(s []string) string { return strings.Join(s, "") })
}

var (
	numberish = joined("0", "1", "7", "9", "-", "+", ".", "_", "e", "E", "0x", "0b", "0o", "f", ":1", "9223372036854775807", "inf", "y", "No", "2001-1-1")
	anyString = rapid.OneOf(rapid.String(), numberish, joined("\n", "\n", "\n", " ", "\t", "a", "#", "---", "🚀"), joined(
		"\n", " ", "\t", "\r", "a", "-", "?", ":", "#", ",", "[", "{", "&", "*", "!", "|", ">", "'", `"`, `\`, "%", "<<", "---", "...", "~", "null",
		"\u0085", "\u00a0", "\u2028", bom, "\x7f", "\x00", strings.Repeat("é", 499)))
)

func anyValue(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 7).Draw(t, "kind"); {
	case kind == 0 && depth > 0:
		list := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			list = append(list, anyValue(t, depth-1))
		}
		return list
	case kind == 1 && depth > 0:
		m := object.Object{}
		for range rapid.IntRange(0, 3).Draw(t, "fields") {
			m[anyString.Draw(t, "key")] = anyValue(t, depth-1)
		}
		return m
	case kind == 3:
		return rapid.Int64().Draw(t, "int")
	case kind == 4:
		return rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(t, "float")
	case kind == 5:
		return rapid.SampledFrom([]any{nil, true, false}).Draw(t, "keyword")
	}
	return anyString.Draw(t, "string")
}

func thing(v any) object.Object { return object.Object{"apiVersion": "v1", "kind": "Thing", "v": v} }

func checkRoundTrip(t failer, o object.Object) {
	printed := string(Print(o))
	if strings.ContainsFunc(printed, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		t.Fatalf("a control character in %q", printed)
	}
	lines := strings.Split(printed, "\n")
	for strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	asJSON, _ := kjson.Marshal(o)
	for name, text := range map[string]string{
		"as printed": printed, "blank lines added": printed + "\n\n", "blank lines dropped": strings.Join(lines, "\n"),
		"followed":  printed + "\n# note\n---\n# note\n",
		"CRLF":      bom + strings.ReplaceAll(printed, "\n", "\r\n"),
		"commented": string(PrintCommented(o, object.Path.String)),
	} {
		if got := mustDecode(t, text, nil); !object.Equal(got, o) {
			t.Fatalf("%s: %q\ngot  %#v\nwant %#v", name, text, got, o)
		}
	}
	if got, err := kubectl([]byte(printed)); err != nil || !object.Equal(got, o) {
		t.Fatalf("kubectl reads %q\nas %#v (%v)", printed, got, err)
	}
	var want object.Object
	if err := kjson.Unmarshal(asJSON, &want); err != nil || !object.Equal(mustDecode(t, string(asJSON), nil), want) {
		t.Fatalf("JSON %s is read differently (%v)", asJSON, err)
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkRoundTrip(t, thing(anyValue(t, 4))) })
}

func TestLinesAgreeWithPrintAndLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := thing(anyValue(t, 4))
		docs, err := Parse("", Print(o))
		if err != nil {
			t.Fatal(err)
		}
		var all strings.Builder
		lines := Lines(o)
		for i, l := range lines {
			all.WriteString(l.Text + "\n")
			first := slices.IndexFunc(lines, func(other Line) bool { return other.Path.Under(l.Path) })
			if got := docs[0].Line(l.Path); got != first+1 {
				t.Fatalf("line %d: %s is found on %d, want %d", i+1, l.Path, got, first+1)
			}
		}
		if all.String() != string(Print(o)) {
			t.Fatalf("the lines are %q", all.String())
		}
	})
}

func TestBareScalarsMeanWhatKubectlMeans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := head + "v: " + numberish.Draw(t, "scalar") + "\n"
		got, err := decodeOne(text, nil)
		want, wantErr := kubectl([]byte(text))
		if (err == nil) != (wantErr == nil) || !object.Equal(got, want) {
			t.Fatalf("%q is %#v (%v), want %#v (%v)", text, got["v"], err, want["v"], wantErr)
		}
	})
}

func TestRecordedCasesMeanWhatKubectlMeans(t *testing.T) {
	for name, key := range map[string]string{"edits.yaml": "cases:\n", "verdicts.yaml": ""} {
		data, err := os.ReadFile("../../testdata/cases/" + name)
		if err != nil {
			t.Fatal(err)
		}
		text := head + key + string(data)
		got := mustDecode(t, text, nil)
		if want, err := kubectl([]byte(text)); err != nil || !object.Equal(got, want) {
			t.Errorf("%s is read differently (%v)", name, err)
		}
		if !object.Equal(mustDecode(t, string(Print(got)), nil), got) {
			t.Errorf("%s changes when printed", name)
		}
	}
}

func TestMostValuesIsAnUpperBound(t *testing.T) {
	var count func(n *yaml.Node) int
	count = func(n *yaml.Node) int {
		total := 1
		for _, c := range n.Content {
			total += count(c)
		}
		return total
	}
	soup := joined("- ", "-\n", "-\u0085", "? ", ": ", "a: ", "a", ",", "[", "]", "{", "}", "[]", "{a}", "[a: ]", "\n", " ")
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(soup.Draw(t, "text") + "\n")
		if roots, _, _ := readYAML(text); len(roots) > 0 && count(roots[0]) > mostValues(text) {
			t.Fatalf("%q has %d nodes, not at most %d", text, count(roots[0]), mostValues(text))
		}
	})
}

func FuzzPrint(f *testing.F) {
	f.Add("<<", " a\n\tb \n\n", 0.1)
	f.Add("007", "yes", 1e21)
	f.Fuzz(func(t *testing.T, key, value string, number float64) {
		if utf8.ValidString(key) && utf8.ValidString(value) && !math.IsNaN(number) && !math.IsInf(number, 0) {
			checkRoundTrip(t, thing([]any{number, []any{value}, object.Object{key: value}}))
		}
	})
}

// FuzzAgainstKubectl compares whole values, leaving out what is meant to differ: keys that
// kubectl respells, and the bare ! tag, which the node parser does not report.
func FuzzAgainstKubectl(f *testing.F) {
	f.Add("- 0o17\n- [1_0.5, 'a''b', \"\\x41\"]\n- &a >-\n  x\n\n  z\n- *a # c\n- - |+\n    a\n\n")
	f.Fuzz(func(t *testing.T, value string) {
		text, err := Normalize([]byte(head + "v:\n" + value))
		if err != nil || strings.ContainsAny(value, "!:?{") || strings.Contains(value, "---") {
			return
		}
		got, err := decodeOne(string(text), nil)
		if want, wantErr := kubectl(text); err == nil && wantErr == nil && !object.Equal(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range faults {
		f.Add([]byte(strings.Replace(c.text, "»", "", 1)))
	}
	f.Add([]byte(head + "a: &a {b: [1, 2.5]}\nc:\n  <<: *a\n  d: >-\n    x\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		docs, err := Parse("f", data)
		if e, ok := errors.AsType[*Error](err); err != nil {
			if last := 1 + bytes.Count(data, []byte("\n")) + bytes.Count(data, []byte("\r")); !ok || e.Line > last+1 || e.Line < 1 && !e.Limit {
				t.Fatalf("got %v in %d lines", err, last)
			}
		}
		for _, d := range docs {
			if o, err := d.Decode(nil); err == nil && !object.Equal(mustDecode(t, string(Print(o)), nil), o) {
				t.Fatalf("%#v changes when printed", o)
			}
		}
	})
}
