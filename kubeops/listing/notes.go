package listing

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
)

// note is a word for what the server's cells do not show. It has a column of its own, after the name.
type note string

const (
	rolling     note = "rolling"
	stalled     note = "stalled"
	paused      note = "paused"
	terminating note = "terminating"
)

var noteHealth = map[note]Health{rolling: Waiting, stalled: Failing, paused: Waiting, terminating: Waiting}

// hasNotes is false for types that can be very many, and that say Terminating themselves or never linger.
func hasNotes(t cluster.Type) bool {
	return !slices.Contains([]string{"pods", "persistentvolumeclaims", "events", "events.events.k8s.io"}, t.String())
}

// noteColumn is right after the name, where a narrow window cannot hide it.
func (l *layout) noteColumn() int {
	if l.across {
		return l.name + 2
	}
	return l.name + 1
}

// note returns a row's note, and keeps track of when its rollout would stall.
func (l *layout) note(key Key, w wireRow) note {
	var p progress
	switch {
	case w.Object.Metadata.DeletionTimestamp != "" && !slices.Contains(w.Cells, any("Terminating")):
		p.note = terminating
	case l.rollout != nil:
		p = l.rollout(w.content)
	}
	if p.stallsAfter == 0 {
		delete(l.stalls, key)
	} else {
		l.stalls[key] = l.stalls.next(key, p, l.watching, time.Now())
	}
	return p.note
}

// noteOf returns a row's note, or "".
func (t Table) noteOf(r *Row) note {
	column := slices.IndexFunc(t.Columns, func(c Column) bool { return c.notes })
	if column < 0 {
		return ""
	}
	return note(r.cell(column))
}

// withNote returns a copy of r with another note.
func (r *Row) withNote(n note, columns []Column) *Row {
	cells := strings.Split(r.cells, "\x00")[:len(columns)]
	cells[slices.IndexFunc(columns, func(c Column) bool { return c.notes })] = string(n)
	return newRow(r.Key, cells, columns, time.Unix(r.seen, 0))
}

// stall is when a rollout counts as stalled, unless it moves first.
type stall struct {
	// moved is by the server's clock, and due by this machine's.
	moved, due time.Time
}

// stalls has the rows whose rollouts are waiting for a Pod.
type stalls map[Key]stall

// next returns when a rollout stalls. A move that was just watched is timed from
// now, so that a wrong clock matters only for one from before the list was opened.
func (s stalls) next(key Key, p progress, watched bool, now time.Time) stall {
	known, isKnown := s[key]
	switch {
	case isKnown && known.moved.Equal(p.moved) && !p.moved.IsZero():
		return known
	case watched || p.moved.IsZero() || p.moved.After(now):
		return stall{p.moved, now.Add(p.stallsAfter)}
	}
	return stall{p.moved, p.moved.Add(p.stallsAfter)}
}

func (f *feed) copyOfStalls() stalls {
	f.mu.Lock()
	defer f.mu.Unlock()
	known := stalls{}
	maps.Copy(known, f.layout.stalls)
	return known
}

// markStalls notes the rollouts that are past their time, and returns when the next one will be, if any.
func (f *feed) markStalls(now time.Time) (next time.Time) {
	for key, s := range f.layout.stalls {
		i, found := find(f.table.Rows, key)
		switch {
		case !found:
			delete(f.layout.stalls, key)
		case s.due.After(now):
			if next.IsZero() || s.due.Before(next) {
				next = s.due
			}
		case (Table{Columns: f.layout.columns}).noteOf(f.table.Rows[i]) != stalled:
			f.table.Rows[i] = f.table.Rows[i].withNote(stalled, f.layout.columns)
		}
	}
	return next
}

// awaitChange returns once the rows have changed or a rollout stalls, and false once ctx ends.
// With no rollout under way it sets no timer.
func (f *feed) awaitChange(ctx context.Context, nextStall time.Time) bool {
	var due <-chan time.Time
	if !nextStall.IsZero() {
		due = time.After(time.Until(nextStall))
	}
	select {
	case <-ctx.Done():
		return false
	case <-f.changed:
	case <-due:
	}
	return true
}

// noteStalls is markStalls, unless the rows are stale: a rollout may be moving out of sight.
func (f *feed) noteStalls() (next time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.doubted || f.table.Err != nil {
		return time.Time{}
	}
	return f.markStalls(time.Now())
}
