package listing

import (
	"slices"
	"strings"
)

// Health is what a cell says of its object.
type Health int

// The degrees of health.
const (
	Neutral Health = iota
	Healthy
	Finished
	Waiting
	Failing
)

// healthWords are tried in order, as parts of a status such as Init:CrashLoopBackOff.
var healthWords = []struct {
	health Health
	parts  []string
}{
	{Failing, []string{"Err", "BackOff", "Fail", "OOMKilled", "Evicted", "NotReady", "Lost", "Invalid", "Unhealthy", "Degraded", "Exceeded", "Denied", "CannotRun", "ExitCode", "Signal"}},
	{Waiting, []string{"Pending", "Terminating", "Creating", "Init", "Unknown", "Scheduling", "Suspended", "Progressing", "Released", "Warning", "OutOfSync"}},
	{Finished, []string{"Complete", "Succeeded"}},
}

// Health judges a row's cell in a column of states or of ready counts.
// Nothing is healthy in a row that is rolling, stalled or terminating.
func (t Table) Health(r *Row, column int) Health {
	n, health := t.noteOf(r), t.cellHealth(r, column)
	if t.Columns[column].notes || health == Healthy && n != "" && n != paused {
		return noteHealth[n]
	}
	return health
}

func (t Table) cellHealth(r *Row, column int) Health {
	switch strings.ToLower(t.Columns[column].Name) {
	case "status", "phase", "state", "health":
		return stateHealth(r.cell(column))
	case "type":
		if r.cell(column) == "Warning" {
			return Waiting
		}
	case "ready":
		cell := r.cell(column)
		ready, wanted, counted := strings.Cut(cell, "/")
		status := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == "Status" })
		switch {
		case status >= 0 && stateHealth(r.cell(status)) == Finished:
			return Finished
		case cell == "False":
			return Failing
		case counted && ready != wanted || cell == "Unknown":
			return Waiting
		case cell == "True" || counted && status < 0 && wanted != "0":
			return Healthy
		}
	}
	return Neutral
}

func stateHealth(cell string) Health {
	switch cell {
	case "Running", "Ready", "Active", "Bound", "Available", "Healthy", "Synced":
		return Healthy
	}
	for _, w := range healthWords {
		if slices.ContainsFunc(w.parts, func(part string) bool { return strings.Contains(cell, part) }) {
			return w.health
		}
	}
	return Neutral
}
