package object

import (
	"context"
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
	return kubeobject.Object{"apiVersion": "v1", "kind": "Secret", "metadata": kubeobject.Object{"name": "db", "resourceVersion": encoded}, "data": kubeobject.Object{"word": encoded}}
}

// open returns the screen with its first read in. No command is run, so no request is sent.
func open() *Model {
	m := New(screen.Env{Ctx: context.Background(), Client: &cluster.Client{}}, target, false)
	m.Init()
	m.Update(screen.WindowMsg{Width: 70, Height: 9})
	see(m, secretWith("b25l"))
	return m
}

func see(m *Model, objects ...kubeobject.Object) {
	m.Update(watchedMsg{from: m.feed, Watched: cluster.Watched{Read: true, Objects: objects}})
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, open()) }

func TestView(t *testing.T) { screentest.Golden(t, "object-secret", open().View()) }

func TestTheEditorOpensTheViewThatIsShown(t *testing.T) {
	want := screen.Edit{Targets: []cluster.Target{target}, View: tidy.Raw}
	if got := screentest.Press(open(), "\t\te"); !reflect.DeepEqual(got, []screen.Request{want}) {
		t.Errorf("got %#v", got)
	}
}

func wantIn(t *testing.T, m *Model, texts ...string) {
	t.Helper()
	for _, want := range texts {
		if !strings.Contains(m.View(), want) {
			t.Errorf("want %q in\n%s", want, m.View())
		}
	}
}

func TestOnlyTheLastWatchCountsAndAFailedOneKeepsTheObject(t *testing.T) {
	m := open()
	old := m.feed
	screentest.Press(m, "x\x12")
	m.Update(watchedMsg{from: m.feed, Watched: cluster.Watched{Err: errors.New("the link is cut")}})
	m.Update(watchedMsg{from: old, Watched: cluster.Watched{Read: true, Objects: []kubeobject.Object{secretWith("dHdv")}}})
	wantIn(t, m, "word: one", "Not live. The link is cut")
	if old.ctx.Err() == nil {
		t.Error("the earlier watch goes on")
	}
}

func TestAChangedSecretIsMarkedAndStaysMasked(t *testing.T) {
	m := open()
	see(m, secretWith("dHdv"))
	wantIn(t, m, "●  word: (hidden, changed)", "● Changed at")
	see(m)
	wantIn(t, m, "word: (hidden", "Deleted at")
	see(m, kubeobject.With(secretWith("dHdv"), "another", "metadata", "uid"))
	wantIn(t, m, "made again")
}

func TestAnUpdateKeepsTheReadersPlace(t *testing.T) {
	withKeys := func(keys string) kubeobject.Object {
		o := secretWith(keys)
		for _, key := range keys {
			o = kubeobject.With(o, "b25l", "data", "key-"+string(key))
		}
		return o
	}
	m := open()
	see(m, withKeys("efghijklmnopqrstuvwx"))
	screentest.Press(m, strings.Repeat("j", 15))
	before := m.page.Body[0].String()
	see(m, withKeys("abcdefghijklmnopqrstuvwx"))
	if after := m.page.Body[0].String(); after != before || !strings.Contains(after, "key-") {
		t.Errorf("the top line was %q, and is %q", before, after)
	}
}

func TestLeavingEndsTheWatch(t *testing.T) {
	m := open()
	m.Update(screen.ClosedMsg{})
	if m.feed.ctx.Err() == nil {
		t.Error("the watch goes on")
	}
}
