package screen

import "github.com/kamend/kamend/keymap"

// Loader is the Base of a screen that reads its rows again and again. Only the
// answer to the last load counts. Until that is in, the spinner turns, and the
// keys that would act on the old rows wait.
type Loader struct {
	Base
	started, finished int
}

// StartLoad returns the number of a new load, for its answer to carry.
func (l *Loader) StartLoad() int {
	l.started++
	return l.started
}

// FinishLoad reports whether an answer is of the last load, and if so ends the wait.
func (l *Loader) FinishLoad(load int) bool {
	if load != l.started {
		return false
	}
	l.finished = load
	return true
}

// HasLoaded reports whether any load has come in yet.
func (l *Loader) HasLoaded() bool { return l.finished > 0 }

// State implements Model.
func (l *Loader) State() State { return State{Loading: l.finished < l.started} }

// Waits implements Model.
func (l *Loader) Waits(action keymap.Action) bool {
	return l.finished < l.started && action != keymap.Back && action != keymap.GoTo
}
