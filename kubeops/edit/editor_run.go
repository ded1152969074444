package edit

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"
)

// finishingEditors do not return before their work is done: they need the
// terminal, or they are scripts. Others may open a window and return at once,
// as code and gvim do unless told to wait.
var finishingEditors = []string{"vi", "vim", "nvim", "nano", "pico", "micro", "hx", "kak", "joe", "mg", "mcedit", "ed", "sed", "perl", "yq"}

// editorRun finds out whether an editor may go on after its process has ended.
type editorRun struct {
	started time.Time
	// Every process that the editor starts inherits the write end of this pipe.
	pipeOut, pipeIn *os.File

	// mayBeOpen stays set once any run may have left a window open.
	mayBeOpen bool
	// returnedAtOnce is set if the last run ended too soon for anyone to have typed.
	returnedAtOnce bool
}

func (r *editorRun) start(cmd *exec.Cmd) {
	r.started = time.Now()
	if runtime.GOOS != "windows" {
		r.pipeOut, r.pipeIn, _ = os.Pipe() // without it, only the editor's name is known
		cmd.ExtraFiles = []*os.File{r.pipeIn}
	}
}

// end is told whether the editor reported success and saved nothing.
func (r *editorRun) end(savedNothing bool) {
	const soon = 3 * time.Second
	inDoubt := savedNothing && !slices.Contains(finishingEditors, editorProgram())
	r.returnedAtOnce = inDoubt && time.Since(r.started) < soon
	r.mayBeOpen = r.leftAProcess() || inDoubt || r.mayBeOpen
}

// leftAProcess reports whether anyone still holds the pipe open.
func (r *editorRun) leftAProcess() bool {
	if r.pipeIn == nil {
		return false
	}
	defer func() { _ = r.pipeOut.Close() }()
	_ = r.pipeIn.Close()
	_ = r.pipeOut.SetReadDeadline(time.Now().Add(50 * time.Millisecond))
	_, err := r.pipeOut.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded)
}
