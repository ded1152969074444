package drafts

import (
	"reflect"
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/tui/table"
)

func open(t *testing.T) *Model {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	m := New(screen.Env{Client: &cluster.Client{}})
	m.Init()
	m.Update(screen.WindowMsg{Width: 80, Height: 10})
	m.Update(table.LoadedMsg[stored]{Load: 1, Data: stored{drafts: edit.Previews(m.workspace.Store, []store.Listed{{Draft: store.Draft{ID: "aaa"}}, {Draft: store.Draft{ID: "bbb"}}})}})
	return m
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, open(t)) }

func TestResume(t *testing.T) {
	if got := screentest.Press(open(t), "j\r"); !reflect.DeepEqual(got, []screen.Request{screen.Resume{DraftID: "bbb"}}) {
		t.Errorf("got %#v", got)
	}
}

func TestDiscardingAsksFirstAndKeepsByDefault(t *testing.T) {
	for keys, want := range map[string]screen.Request{"\r": screen.Close{}, "↓\r": screen.Close{Reply: discardMsg{"bbb"}}} {
		question := screentest.Press(open(t), "jd")[0].(screen.Open).Model
		if got := screentest.Press(question, keys); !reflect.DeepEqual(got, []screen.Request{want}) {
			t.Errorf("%q: got %#v", keys, got)
		}
	}
}
