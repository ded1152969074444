package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
)

// Pauses returns the table of pauses. Short of width, it leaves out the field.
func Pauses(pauses []pause.Pause, now time.Time, width int) Grid {
	g := newGrid("AGE", "NAMESPACE", "HOTFIX", "FIELD", "PAUSED", "BY")
	for _, p := range pauses {
		tool := strings.TrimSuffix(p.Of, " for "+p.For.String()) // that has a column of its own
		paused := Text(Warn, tool)
		if p.Lapsed != "" {
			paused = Text(Bad|Bold, "NOT HOLDING: ").Add(Plain, tool)
		}
		g = append(g, []Line{
			Text(Plain, Age(p.At, now)), Text(Plain, cmp.Or(p.For.Namespace, "-")), Text(Bold, p.For.String()), Text(Plain, heldFields(p)), paused, Text(Plain, p.By),
		})
	}
	if g.lines(1 << 24)[0].Width() > width {
		const field = 3
		for i := range g {
			g[i] = slices.Delete(g[i], field, field+1)
		}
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
	return Pauses(pauses, now, width).textWithin(width)
}

// PausesSentence says what a push did to pauses, as in "Paused Argo CD application shop.", or is "" for none.
func PausesSentence(did string, pauses []pause.Pause) string {
	switch len(pauses) {
	case 0:
		return ""
	case 1:
		return did + " " + pauses[0].Of + "."
	}
	return fmt.Sprintf("%s the tools of %d hotfixes.", did, len(pauses))
}

// PauseLines name the pauses that a push has made or lifted, and how to lift the new ones. Flags lead to a namespace of this cluster.
func PauseLines(results []push.Result, flags func(namespace string) string) (lines []string) {
	const most = 3
	held, left := push.PausesMade(results)
	list := "To list them: " + text.Program + " pauses -A" + flags("")
	if len(held) > most {
		lines, held = append(lines, fmt.Sprintf("Pauses hold %d hotfixes. %s", len(held), list)), nil
	}
	if len(left) > most {
		lines, left = append(lines, fmt.Sprintf("The push did not finish. What it wrote of %d pauses is still there. %s", len(left), list)), nil
	}
	for _, p := range held {
		lines = append(lines, "Paused "+p.Of+".", "To lift the pause: "+LiftCommand(p, flags))
	}
	for _, p := range left {
		lines = append(lines, "The push did not finish. What it wrote of the pause is still there, on record in "+p.Holder.String()+".", "To remove that: "+LiftCommand(p, flags))
	}
	if lifted := push.PausesLifted(results); len(lifted) > 0 {
		lines = append(lines, PausesSentence("Unpaused", lifted))
	}
	for i, l := range lines {
		lines[i] = text.Safe(l)
	}
	return lines
}

// LiftCommand lifts a pause. Flags lead to a namespace of this cluster.
func LiftCommand(p pause.Pause, flags func(namespace string) string) string {
	return text.Safe(pause.BareLiftCommand(p.For) + flags(p.For.Namespace))
}
