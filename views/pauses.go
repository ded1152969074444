package views

import (
	"cmp"
	"fmt"
	"time"

	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// Pauses returns the table of pauses.
func Pauses(pauses []pause.Pause, now time.Time) Grid {
	g := newGrid("AGE", "NAMESPACE", "HOTFIX", "FIELD", "PAUSED", "BY")
	for _, p := range pauses {
		paused := Text(Warn, p.Of)
		if p.Lapsed != "" {
			paused = Text(Bad|Bold, "NOT HOLDING: ").Add(Plain, p.Of)
		}
		g = append(g, []Line{
			Text(Plain, Age(p.At, now)), Text(Plain, cmp.Or(p.For.Namespace, "-")), Text(Bold, p.For.String()), Text(Plain, heldFields(p)), paused, Text(Plain, p.By),
		})
	}
	return g
}

func heldFields(p pause.Pause) string {
	switch len(p.Fields) {
	case 0:
		return "-"
	case 1:
		return pause.FieldName(p.Fields[0])
	}
	return pause.FieldName(p.Fields[0]) + ", …"
}

// Lapse says why a pause no longer holds.
func Lapse(p pause.Pause) string {
	return text.Safe(fmt.Sprintf("The pause for %s no longer holds: %s.", p.For, p.Lapsed))
}

// PausesText is the table of pauses as plain text.
func PausesText(pauses []pause.Pause, now time.Time, width int) string {
	return Pauses(pauses, now).textWithin(width)
}

// PauseLines name the pauses that a push has made, and how to lift them. Flags lead to a namespace of this cluster.
func PauseLines(results []push.Result, flags func(namespace string) string) (lines []string) {
	const most = 3
	held, left := push.PausesMade(results)
	list := "To list them: " + text.Program + " pauses -A" + flags("")
	lift := func(p pause.Pause) string { return pause.BareLiftCommand(p.For) + flags(p.For.Namespace) }
	if len(held) > most {
		lines, held = append(lines, fmt.Sprintf("Pauses hold %d hotfixes. %s", len(held), list)), nil
	}
	if len(left) > most {
		lines, left = append(lines, fmt.Sprintf("The push did not finish. What it wrote of %d pauses is still there. %s", len(left), list)), nil
	}
	for _, p := range held {
		lines = append(lines, "Paused "+p.Of+".", "To lift the pause: "+lift(p))
	}
	for _, p := range left {
		lines = append(lines, "The push did not finish. What it wrote of the pause is still there, on record in "+p.Holder.String()+".", "To remove that: "+lift(p))
	}
	for i, l := range lines {
		lines[i] = text.Safe(l)
	}
	return lines
}
