package tui

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync"
)

// Stamp names one revision of one screen.
//
// Only what was drawn can be pushed, but bubbletea draws on a timer, skips
// views that are replaced in between, and does not say which it drew. So the
// root puts a stamp, which takes no room, in front of a view, and the stamp is
// taken out again as the view is written to the terminal.
type Stamp struct{ screen, revision int }

// No text from a cluster can hold a stamp, since its escape characters are spelled out.
var stampPattern = regexp.MustCompile("\x1b_kamend ([0-9]+) ([0-9]+)\x1b\\\\")

func (s Stamp) sequence() string { return fmt.Sprintf("\x1b_kamend %d %d\x1b\\", s.screen, s.revision) }

// CutStamp returns output without its stamp, and the stamp if there was one.
func CutStamp(output []byte) (rest []byte, s Stamp, found bool) {
	match := stampPattern.FindSubmatch(output)
	if match == nil {
		return output, Stamp{}, false
	}
	s.screen, _ = strconv.Atoi(string(match[1]))
	s.revision, _ = strconv.Atoi(string(match[2]))
	return stampPattern.ReplaceAll(output, nil), s, true
}

// stampedOutput is bubbletea's output. It has a file's methods so that bubbletea can size the terminal.
type stampedOutput struct {
	file *os.File
	// mu is held over a write, so that no key typed in answer to a view is handled before its stamp is noted.
	mu    sync.Mutex
	drawn Stamp
}

func (w *stampedOutput) Write(output []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	rest, stamp, stamped := CutStamp(output)
	_, err := w.file.Write(rest)
	if err != nil {
		return 0, err
	}
	if stamped {
		w.drawn = stamp
	}
	return len(output), nil
}

func (w *stampedOutput) last() Stamp {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.drawn
}

func (w *stampedOutput) Read(p []byte) (int, error) { return w.file.Read(p) }
func (w *stampedOutput) Close() error               { return w.file.Close() }
func (w *stampedOutput) Fd() uintptr                { return w.file.Fd() }
