package checklist

import (
	"fmt"
	"regexp"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/views"
)

func open() *Model {
	m := New(screen.Env{}, Options{
		Title: "Objects to push", Chosen: 1, Reply: func(kept []bool) tea.Msg { return kept },
		Rows: []Row{
			{Ref: object.Ref{Kind: "ConfigMap", Namespace: "shop", Name: "app"}, Kept: true, Detail: views.Notice(views.Good, "ok")},
			{Ref: object.Ref{Kind: "Deployment", Namespace: "shop", Name: "web"}, Kept: true, Detail: views.Notice(views.Bad, "invalid")},
			{Ref: object.Ref{Kind: "ClusterRole", Name: "reader"}},
		},
	})
	m.Update(screen.WindowMsg{Width: 80, Height: 8})
	return m
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, open()) }

func TestView(t *testing.T) {
	screentest.Golden(t, "checklist", regexp.MustCompile(`(?m) +$`).ReplaceAllString(open().View(), ""))
}

func TestTheReplyIsWhatIsTicked(t *testing.T) {
	for keys, want := range map[string]string{
		" \r":          "[true false false]",
		" \x1b":        "[true false false]",
		"/reader\r \r": "[true true true]",
		"  \r":         "<nil>",
		" k \r":        "stays open",
	} {
		got := "stays open"
		for _, request := range screentest.Press(open(), keys) {
			if closing, ok := request.(screen.Close); ok {
				got = fmt.Sprint(closing.Reply)
			}
		}
		if got != want {
			t.Errorf("%q: %s, want %s", keys, got, want)
		}
	}
}
