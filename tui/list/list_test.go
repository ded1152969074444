package list

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

// pods returns a list that has asked for its rows. No command is run, so no request is sent.
func pods(t *testing.T) *Model {
	m := Start(screen.Env{Ctx: t.Context(), Client: &cluster.Client{}}, "pods", cluster.Query{Namespace: "shop"})
	m.Init()
	m.Update(screen.WindowMsg{Width: 60, Height: 7, Spinner: "*"})
	return m
}

// rows returns the message of the present feed for Pods of some names.
func rows(t *testing.T, m *Model, complete bool, names ...string) feedMsg {
	table, err := listing.Read(strings.NewReader(`{"columnDefinitions":[{"name":"Name","format":"name"},{"name":"Status"}],`+
		`"rows":[{"cells":["`+strings.Join(names, `","Running"]},{"cells":["`)+`","Running"]}]}`), "shop")
	if err != nil {
		t.Fatal(err)
	}
	table.Complete = complete
	return feedMsg{m.feed, tableMsg(table)}
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, pods(t)) }

func TestViews(t *testing.T) {
	m := pods(t)
	views := []string{m.View()}
	m.Update(rows(t, m, false, "api", "web"))
	views = append(views, m.View())
	m.Update(rows(t, m, true, "api", "db", "web"))
	m.Update(feedMsg{m.feed, readOnlyMsg{}})
	for _, keys := range []string{" ", "/zz"} {
		screentest.Press(m, keys)
		views = append(views, m.View())
	}
	screentest.Golden(t, "list-states", strings.Join(views, "\n"))
}

func TestKeysWaitOnlyForTheRowsThatTheyNeed(t *testing.T) {
	m := pods(t)
	waiting := func() (actions []keymap.Action) {
		for _, a := range []keymap.Action{keymap.Search, keymap.Down, keymap.Bottom, keymap.Edit} {
			if m.Waits(a) {
				actions = append(actions, a)
			}
		}
		return actions
	}
	for _, step := range []struct {
		msg  feedMsg
		want []keymap.Action
	}{
		{feedMsg{}, []keymap.Action{keymap.Down, keymap.Bottom, keymap.Edit}},
		{rows(t, m, false, "api", "web"), []keymap.Action{keymap.Bottom, keymap.Edit}},
		{feedMsg{m.feed, resolvedMsg{kind: m.kind}}, []keymap.Action{keymap.Bottom}},
		{rows(t, m, true, "api", "web"), nil},
	} {
		m.Update(step.msg)
		if got := waiting(); !reflect.DeepEqual(got, step.want) {
			t.Errorf("after %T, %v wait, want %v", step.msg.news, got, step.want)
		}
	}
}

func TestRowsOfAnEarlierListAreDropped(t *testing.T) {
	m := pods(t)
	late := rows(t, m, true, "web")
	m.Update(screen.GoTo{Namespace: "other"})
	m.Update(late)
	if strings.Contains(m.View(), "web") || m.State().Namespace != "other" {
		t.Errorf("in %s:\n%s", m.State().Namespace, m.View())
	}
}

func TestTheCursorAndTheMarksKeepToTheirObjects(t *testing.T) {
	m := pods(t)
	m.Update(rows(t, m, true, "db", "web"))
	screentest.Press(m, " ")
	m.Update(rows(t, m, true, "api", "cache", "web"))
	want := screen.Edit{Targets: []cluster.Target{{Type: m.kind, Namespace: "shop", Name: "web"}}, View: tidy.Clean}
	if got := screentest.Press(m, "e"); !reflect.DeepEqual(got, []screen.Request{want}) {
		t.Errorf("got %#v", got)
	}
}

func TestTheClockKeepsOneAlarm(t *testing.T) {
	c := clock{now: time.Unix(100, 0)}
	for _, step := range []struct {
		now, wake int64
		ticks     bool
	}{{100, 160, true}, {101, 160, false}, {102, 103, true}, {102, 160, false}, {103, 160, true}} {
		c.now = time.Unix(step.now, 0)
		if got := c.wakeAt(time.Unix(step.wake, 0)) != nil; got != step.ticks {
			t.Errorf("%+v: got %v", step, got)
		}
	}
	if c.wakeAt(time.Time{}) != nil {
		t.Error("a list without ages ticks")
	}
}
