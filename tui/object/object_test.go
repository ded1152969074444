package object

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/cluster"
	kubeobject "github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

var target = cluster.Target{Type: cluster.Type{Kind: "Secret"}, Namespace: "shop", Name: "db"}

func secretWith(encoded string) kubeobject.Object {
	return kubeobject.Object{"apiVersion": "v1", "kind": "Secret", "metadata": kubeobject.Object{"name": "db"}, "data": kubeobject.Object{"word": encoded}}
}

// open returns the screen with its first read in. No command is run, so no request is sent.
func open() *Model {
	m := New(screen.Env{Client: &cluster.Client{}}, target, false)
	m.Init()
	m.Update(screen.WindowMsg{Width: 70, Height: 9})
	m.Update(readMsg{read: 1, live: secretWith("b25l")})
	return m
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, open()) }

func TestView(t *testing.T) { screentest.Golden(t, "object-secret", open().View()) }

func TestTheEditorOpensTheViewThatIsShown(t *testing.T) {
	want := screen.Edit{Targets: []cluster.Target{target}, View: tidy.Raw}
	if got := screentest.Press(open(), "\t\te"); !reflect.DeepEqual(got, []screen.Request{want}) {
		t.Errorf("got %#v", got)
	}
}

func TestOnlyTheLastReadCountsAndAFailedOneKeepsTheObject(t *testing.T) {
	m := open()
	screentest.Press(m, "x\x12\x12")
	m.Update(readMsg{read: 3, err: errors.New("the link is cut")})
	m.Update(readMsg{read: 2, live: secretWith("dHdv")})
	if view := m.View(); !strings.Contains(view, "word: one") || !strings.Contains(view, "As last read. The link is cut") {
		t.Errorf("got\n%s", view)
	}
}
