package list

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// clock wakes the list when an age on it goes out of date. Nothing else wakes an idle list.
type clock struct {
	// now is the time of the last layout, and alarm that of the earliest tick to come.
	now, alarm time.Time
}

type tickMsg struct{}

// wakeAt asks for a tick, unless one comes by then anyway. The zero time asks for none.
func (c *clock) wakeAt(t time.Time) tea.Cmd {
	if t.IsZero() || c.alarm.After(c.now) && !c.alarm.After(t) {
		return nil
	}
	c.alarm = t
	return tea.Tick(t.Sub(c.now), func(time.Time) tea.Msg { return tickMsg{} })
}
