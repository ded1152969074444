package history

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/tui/table"
)

func open() *Model {
	m := New(screen.Env{}, nil)
	m.Init()
	m.Update(screen.WindowMsg{Width: 80, Height: 10})
	m.Update(table.LoadedMsg[pushes]{Load: 1, Data: pushes{damaged: []error{errors.New("cut short")}, records: []store.Record{
		{ID: "aaa", Object: object.Ref{Kind: "ConfigMap", Name: "api"}}, {ID: "bbb", Object: object.Ref{Kind: "ConfigMap", Name: "web"}},
	}}})
	return m
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, open()) }

func TestUndoTakesTheRowUnderTheFilter(t *testing.T) {
	m := open()
	if got := screentest.Press(m, "/WEB\ru"); !reflect.DeepEqual(got, []screen.Request{screen.Undo{RecordIDs: []string{"bbb"}}}) {
		t.Errorf("got %#v", got)
	}
	if view := m.View(); !strings.Contains(view, "History 1") || !strings.Contains(view, "1 record cannot be read: cut short") {
		t.Errorf("got\n%s", view)
	}
}

func TestKeysWaitWhileTheRowsAreReadAgain(t *testing.T) {
	m := open()
	m.Update(screen.ResumedMsg{Pushed: true})
	if !m.Waits(keymap.Undo) || m.Waits(keymap.Back) {
		t.Error("an undo should wait for the new rows, and going back should not")
	}
}
