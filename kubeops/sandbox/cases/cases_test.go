package cases

import (
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestFilesLoad(t *testing.T) {
	edits, err := Edits()
	if err != nil || len(edits) == 0 {
		t.Fatalf("%d edits, %v", len(edits), err)
	}
	corpus, err := Verdicts("verdicts.yaml")
	if err != nil || len(corpus.Cases) == 0 {
		t.Fatalf("%d cases, %v", len(corpus.Cases), err)
	}
	for _, c := range corpus.Cases {
		if corpus.Fixtures[c.Fixture].Object == nil || len(c.Edit) == 0 {
			t.Errorf("%s has no fixture or no edit", c.ID)
		}
	}
	if v := object.At(corpus.Fixtures["priorityclass"].Object, "value"); v != int64(1000) {
		t.Errorf("an integer loads as %#v", v)
	}
}

func TestApply(t *testing.T) {
	before := object.Object{"list": []any{"a", "b"}, "gone": true}
	steps := Steps{
		{Set: Route{"new", "key"}, To: nil},
		{Delete: Route{"list", int64(0)}},
		{Append: Route{"list"}, Item: "c"},
		{Delete: Route{"gone"}},
		{Replace: "x", With: "y"},
	}
	got, err := steps.Apply(before)
	want := object.Object{"list": []any{"b", "c"}, "new": object.Object{"key": nil}}
	if err != nil || !object.Equal(got, want) || before["gone"] != true {
		t.Errorf("got %v, %v, and left %v", got, err, before)
	}
	if (Expectation{At: Route{"new", "key"}, Absent: true}).Check(got) == nil {
		t.Error("a null passed for absent")
	}
	if _, err := (Steps{{Set: Route{"list", int64(5)}}}).Apply(before); err == nil {
		t.Error("set an item past the end")
	}
	if text, err := steps.ApplyText("x x"); text != "y x" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}
