package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/shlex"
)

func editorName() string {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	get := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	return cmp.Or(get("KUBE_EDITOR"), get("EDITOR"), get("VISUAL"), fallback)
}

// takeLine are the editors that open at a line when given +LINE.
var takeLine = []string{"vi", "vim", "nvim", "gvim", "nano", "pico", "micro", "hx", "kak", "joe", "mg", "emacs", "emacsclient"}

// editorCommand returns the user's editor on a file, at a line if that is not 0.
// The editor's name is the user's own shell code, as for git; the file is passed
// as an argument.
func editorCommand(file string, line int) *exec.Cmd {
	name, args := editorName(), []string{file}
	if line > 0 && slices.Contains(takeLine, editorProgram()) {
		args = []string{"+" + strconv.Itoa(line), file}
	}
	if _, err := exec.LookPath(name); err == nil {
		return exec.Command(name, args...)
	}
	if runtime.GOOS != "windows" {
		return exec.Command("/bin/sh", append([]string{"-c", name + ` "$@"`, "sh"}, args...)...)
	}
	words, err := shlex.Split(strings.ReplaceAll(name, `\`, `\\`))
	if err != nil || len(words) == 0 {
		words = []string{name}
	}
	return exec.Command(words[0], append(words[1:], args...)...)
}

// RunEditor runs an editor to its end, and asks it to stop once ctx is done.
func RunEditor(ctx context.Context, cmd *exec.Cmd) error {
	// After a hang-up the editor has a signal of its own, and is saving what it
	// can. A second one at that moment makes vim delete its swap file.
	const grace = 2 * time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	})()
	return cmd.Wait()
}

func editorProgram() string { return filepath.Base(strings.Fields(editorName())[0]) }

func editorFailure(err error) error {
	const shellNotFound = 127
	var exit *exec.ExitError
	if !errors.As(err, &exit) || exit.ExitCode() == shellNotFound {
		return fmt.Errorf("cannot start the editor %q (KUBE_EDITOR or EDITOR chooses it)", editorName())
	}
	return fmt.Errorf("the editor ended with %w", exit)
}
