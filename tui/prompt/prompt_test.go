package prompt_test

import (
	"reflect"
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/views"
)

func TestCopyName(t *testing.T) {
	web := cluster.Target{Name: "web"}
	for keys, want := range map[string]screen.Request{
		"\r":          screen.Close{Reply: screen.Copy{Target: web, Name: "web-copy"}},
		"\x15 q:j \r": screen.Close{Reply: screen.Copy{Target: web, Name: "q:j"}},
		"\x15web\r":   screen.Notify{Line: views.Notice(views.Bad, "The copy needs a name of its own")},
		"x\x1b":       screen.Close{},
	} {
		got := screentest.Press(prompt.CopyName(screen.Env{Client: &cluster.Client{}}, web), keys)
		if !reflect.DeepEqual(got, []screen.Request{want}) {
			t.Errorf("%q asks for %#v, want %#v", keys, got, want)
		}
	}
}

func TestTheTypedLineIsTheLastToGiveWay(t *testing.T) {
	m := prompt.New(screen.Env{}, prompt.Options{Question: views.Text(views.Plain, "Type web to go on."), Label: "name: ", Value: "we"})
	for height, want := range map[int]string{
		20: " Type web to go on.\n No.\n name: we",
		2:  " Type web to go on.\n name: we",
		1:  " name: we",
	} {
		m.Update(screen.WindowMsg{Width: 40, Height: height, Notice: views.Text(views.Plain, "No.")})
		if got := m.View(); got != want {
			t.Errorf("in %d rows: %q", height, got)
		}
	}
}
