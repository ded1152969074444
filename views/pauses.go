package views

import (
	"cmp"
	"time"

	"github.com/kamend/kamend/kubeops/pause"
)

// Pauses returns the table of pauses.
func Pauses(pauses []pause.Pause, now time.Time) Grid {
	g := newGrid("AGE", "NAMESPACE", "HOTFIX", "PAUSED", "BY")
	for _, p := range pauses {
		g = append(g, []Line{
			Text(Plain, Age(p.At, now)), Text(Plain, cmp.Or(p.For.Namespace, "-")), Text(Bold, p.For.String()), Text(Warn, p.Of), Text(Plain, p.By),
		})
	}
	return g
}

// PausesText is the table of pauses as plain text.
func PausesText(pauses []pause.Pause, now time.Time, width int) string {
	return Pauses(pauses, now).textWithin(width)
}
