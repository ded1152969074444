package overlap_test

import (
	"reflect"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/tui/overlap"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/views"
)

func overlapAt(key, base, theirs, mine string) change.Overlap {
	value := func(s string) change.Value { return change.Value{Content: s, Present: true} }
	return change.Overlap{Path: object.Fields("data", key), Base: value(base), Theirs: value(theirs), Mine: value(mine)}
}

func open(kind string, overlaps ...change.Overlap) *overlap.Model {
	m := overlap.New(screen.Env{}, overlap.Options{
		Ref: object.RefOf(object.Object{"apiVersion": "v1", "kind": kind, "metadata": object.Object{"name": "db"}}), Overlaps: overlaps,
		Reply: func(answers intent.Answers) tea.Msg { return answers },
	})
	m.Update(screen.WindowMsg{Width: 80, Height: 22})
	return m
}

func TestEachOverlapMustBeDrawnBeforeItIsAnswered(t *testing.T) {
	mode, size := overlapAt("mode", "calm", "quiet", "loud"), overlapAt("size", "s", "m", "l")
	m := open("ConfigMap", mode, size)
	for _, step := range []struct{ shows, keys string }{{"Overlap 1 of 2", "tm"}, {"Overlap 2 of 2", "m"}} {
		if got := screentest.Press(m, "t"); got != nil || !strings.Contains(m.View(), step.shows) {
			t.Fatalf("a key before the drawing asked for %#v, and left\n%s", got, m.View())
		}
		m.Update(screen.DrawnMsg{Revision: m.State().Revision})
		for _, key := range screentest.Keys(step.keys) {
			m.Update(key)
		}
	}
	want := intent.Answers{}.Choose(mode, mode.Theirs).Choose(size, size.Mine)
	if got := m.TakeRequests(); !reflect.DeepEqual(got, []screen.Request{screen.Close{Reply: want}}) {
		t.Errorf("got %#v", got)
	}
}

func TestEveryKeyIsHandled(t *testing.T) {
	screentest.HandlesItsKeys(t, open("ConfigMap", overlapAt("mode", "a", "b", "c")))
}

func TestASecretIsMaskedUntilAsked(t *testing.T) {
	m := open("Secret", overlapAt("word", "b25l", "dHdv", "dGhyZWU="))
	if view := m.View(); strings.Contains(view, "three") || strings.Contains(view, "dGhyZWU") {
		t.Errorf("shown unasked:\n%s", view)
	}
	screentest.Press(m, "x")
	if !strings.Contains(m.View(), "+ word: three") {
		t.Errorf("not revealed:\n%s", m.View())
	}
	want := screen.Notify{Line: views.Notice(views.Plain, "This change has no buffer to edit.")}
	if got := screentest.Press(m, "e"); !reflect.DeepEqual(got, []screen.Request{want}) {
		t.Errorf("the edit key asks for %#v", got)
	}
}
