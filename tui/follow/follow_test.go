package follow

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
)

var now = time.Date(2026, 1, 1, 3, 12, 40, 0, time.UTC)

func progress(kind, name string, state report.RolloutState, message string) follow.Progress {
	return follow.Progress{Ref: object.Ref{Kind: kind, Namespace: "shop", Name: name}, Read: true, Rollout: report.Rollout{State: state, Message: message}}
}

func crashing() follow.Progress {
	p := progress("Deployment", "web", report.Progressing, "Container web crashed with exit code 1.")
	p.Reason, p.FailsIn = "CrashLoopBackOff", 14*time.Second
	p.Status = health.Status{Wanted: 3, Ready: 1, Pods: []health.Pod{
		{Name: "web-6d4b9-k2x7p", New: true, State: p.Reason, Restarts: 2, Problem: &health.Problem{Weight: health.Fault}},
		{Name: "web-6d4b9-b8m4q", New: true, State: health.Ready},
		{Name: "web-58f7c-9wq2d", State: health.Ready}, {Name: "web-58f7c-tz6hn", State: health.Stopping},
	}}
	p.Warnings = []follow.Warning{{Message: "Back-off restarting failed container web in pod web-6d4b9-k2x7p_shop(0c1f6a52)", Count: 3, Last: now.Add(-2 * time.Second)}}
	p.Log = follow.Log{Container: "web", Lines: strings.Split("starting\nreading /etc/shop.ini\n\x1b[2Jlistening\nconnecting to db.old\nretrying\nfatal: no such host", "\n")}
	return p
}

func showing(width, height int, all ...follow.Progress) *Model {
	m := New(screen.Env{Ctx: context.Background()}, screen.Follow{Items: make([]follow.Item, len(all)), Pushed: now, RecordIDs: make([]string, len(all))})
	m.Update(screen.WindowMsg{Width: width, Height: height, Spinner: "·"})
	m.Update(newsMsg{all, now})
	return m
}

func batch() []follow.Progress {
	rolling := progress("Deployment", "catalog", report.Progressing, "Ready: 2 of 4 new Pods.")
	rolling.Status = health.Status{Wanted: 4, Ready: 2}
	return []follow.Progress{progress("ConfigMap", "settings", report.Healthy, ""), rolling, crashing()}
}

func TestScreens(t *testing.T) {
	screentest.Golden(t, "follow-crash", showing(80, 22, crashing()).View())
	screentest.Golden(t, "follow-batch", showing(80, 22, batch()...).View())
}

func TestItFitsAnyWindow(t *testing.T) {
	for height := 1; height < 30; height++ {
		for _, width := range []int{1, 9, 40, 80} {
			rows := strings.Split(showing(width, height, batch()...).View(), "\n")
			for _, row := range rows {
				if len(rows) != height || ansi.StringWidth(row) > width {
					t.Fatalf("in %d by %d, got %d rows, with %q", width, height, len(rows), row)
				}
			}
		}
	}
}

func TestTheCursorGoesToTheWorstUntilItIsMoved(t *testing.T) {
	m := showing(80, 22, batch()...)
	screentest.HandlesItsKeys(t, m)
	if m.chosen().Ref.Name != "web" {
		t.Errorf("it starts at %s", m.chosen().Ref)
	}
	screentest.Press(m, "k")
	m.Update(newsMsg{batch(), now})
	if m.chosen().Ref.Name != "catalog" {
		t.Errorf("it has gone on to %s", m.chosen().Ref)
	}
	if got := screentest.Press(m, "u"); !reflect.DeepEqual(got, []screen.Request{screen.Undo{RecordIDs: make([]string, 3)}}) {
		t.Errorf("u asks for %v", got)
	}
}

func TestTheNextStepIsOfferedUntilItIsTaken(t *testing.T) {
	const offer = "b writes this change into its source"
	m := showing(80, 22, progress("Deployment", "web", report.Healthy, ""))
	for _, step := range []struct {
		atOdds, backported, offered bool
	}{{false, false, false}, {true, false, true}, {true, true, false}} {
		m.followed.AtOdds = step.atOdds
		m.Update(screen.ResumedMsg{Backported: step.backported})
		if strings.Contains(m.View(), offer) != step.offered {
			t.Errorf("with %+v, the screen is\n%s", step, m.View())
		}
	}
	undo := showing(80, 22, crashing())
	undo.followed.IsUndo = true
	undo.Update(screen.ResumedMsg{})
	if view := undo.View(); strings.Contains(view, "reviews the undo") || !strings.Contains(view, "The undo has not made it healthy") {
		t.Errorf("after an undo, the screen is\n%s", view)
	}
}
