package views

import (
	"cmp"
	"fmt"
	"time"

	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/text"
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

// PauseLines name the pauses that a push has made, and how to lift them. Flags lead to a namespace of this cluster.
func PauseLines(made []pause.Pause, flags func(namespace string) string) (lines []string) {
	const most = 3
	if len(made) > most {
		return []string{text.Safe(fmt.Sprintf("Pauses hold %d hotfixes. To list them: %s pauses -A%s", len(made), text.Program, flags("")))}
	}
	for _, p := range made {
		lines = append(lines, text.Safe("Paused "+p.Of+"."), text.Safe("To lift the pause: "+pause.BareLiftCommand(p.For)+flags(p.For.Namespace)))
	}
	return lines
}
