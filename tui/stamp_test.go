package tui

import (
	"io"
	"os"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestAStampIsNotedAndNeverReachesTheTerminal(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	out, stamp := &stampedOutput{file: w}, Stamp{screen: 12, revision: 3}
	// bubbletea cuts each line to the window before it writes it.
	for _, frame := range []string{ansi.Truncate(stamp.sequence()+"header", 4, ""), "\nrow"} {
		if n, err := io.WriteString(out, frame); n != len(frame) || err != nil {
			t.Fatalf("wrote %d of %d bytes: %v", n, len(frame), err)
		}
	}
	_ = out.Close()
	if got, _ := io.ReadAll(r); string(got) != "head\nrow" || out.last() != stamp {
		t.Errorf("the terminal got %q, and the stamp is %v", got, out.last())
	}
	if _, err := io.WriteString(out, Stamp{12, 4}.sequence()); err == nil || out.last() != stamp {
		t.Errorf("a view that could not be written (%v) counts as %v", err, out.last())
	}
}
