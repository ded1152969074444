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
