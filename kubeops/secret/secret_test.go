package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func sample(data object.Object) object.Object {
	return object.Object{"apiVersion": "v1", "kind": "Secret", "data": data}
}

func TestDecodeAndEncode(t *testing.T) {
	stored := sample(object.Object{"text": "aGk=", "empty": "", "binary": "AP8=", "escape": "G1sySg==", "broken": "!"})
	decoded := Decode(stored)
	if got := fmt.Sprint(decoded[StringData], decoded[Data]); got != "map[empty: text:hi] map[binary:AP8= broken:! escape:G1sySg==]" {
		t.Error(got)
	}
	if !object.Equal(Encode(decoded), stored) {
		t.Errorf("encoded again: %v", Encode(decoded))
	}
	if other := object.With(stored, "ConfigMap", "kind"); !object.Equal(Decode(other), other) || !object.Equal(Mask(other), other) {
		t.Error("a ConfigMap was taken for a Secret")
	}
}

func TestMaskShowsWhichKeysChanged(t *testing.T) {
	before := sample(object.Object{"same": "value1", "changed": "value2"})
	after := object.With(sample(object.Object{"same": "value1", "changed": "value3"}), `{"data":{"a":"value4"}}`, "metadata", "annotations", "kapp/original")
	after["dta"] = object.Object{"typo": "value5"}
	a, b := Mask(before), MaskChanged(before, after)
	if strings.Contains(fmt.Sprint(a, b), "value") {
		t.Errorf("a value shows: %v %v", a, b)
	}
	if object.At(a, Data, "same") != object.At(b, Data, "same") || object.At(a, Data, "changed") == object.At(b, Data, "changed") {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestScrub(t *testing.T) {
	o := object.With(sample(nil), "pass\"<word>\n", StringData, "k")
	got := Scrub(`pass"<word> "pass\"<word>\n" "pass\"\u003cword\u003e\n" cGFzcyI8d29yZD4K`, o)
	if want := `(hidden) "(hidden)" "(hidden)" (hidden)`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestMaskFindsValuesOutOfPlace(t *testing.T) {
	stored := sample(object.Object{"password": "aHVudGVyMg==", "user": "cG9zdGdyZXM="})
	stored = object.With(stored, object.Object{"name": "postgres"}, "metadata")
	for name, keys := range map[string][]string{
		"under metadata":                {"metadata", "stringData", "k"},
		"a key under metadata":          {"metadata", "k"},
		"under labels":                  {"metadata", "labels", "stringData", "k"},
		"under type":                    {"type", "k"},
		"an annotation that repeats it": {"metadata", "annotations", "dsn"},
	} {
		if got := fmt.Sprint(Mask(object.With(stored, "db://me:hunter2@host", keys...))); strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", name, got)
		}
	}
	noted := object.With(stored, object.Object{"old": "was hunter2", "release": "postgres"}, "metadata", "annotations")
	rotated := object.With(noted, "bmV3LXdvcmQ=", Data, "password")
	if got := fmt.Sprint(object.At(MaskChanged(noted, rotated), "metadata", "annotations")); got != "map[old:(hidden) release:postgres]" {
		t.Errorf("annotations: %s", got)
	}
}

func TestScrubFindsAPartOfAValue(t *testing.T) {
	o := object.With(sample(nil), "first-line-of-it\npin=4711\nswordfish-and-more\n", StringData, "k")
	for message, want := range map[string]string{
		`line 3 is weak: "swordfish-and-more"`: `line 3 is weak: "(hidden)"`,
		"starts with first-lin...":             "starts with (hidden)...",
		"4711 is too short":                    "(hidden) is too short",
		"nothing of it is here":                "nothing of it is here",
	} {
		if got := Scrub(message, o); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
