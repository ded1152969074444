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

// editorCommand returns the user's editor on a file. The editor's name is the
// user's own shell code, as for git; the file is passed as an argument.
func editorCommand(file string, fromTop bool) *exec.Cmd {
	name, args := editorName(), []string{file}
	// These return to where the cursor last was, which would hide the header.
	if program := filepath.Base(strings.Fields(name)[0]); fromTop && slices.Contains([]string{"vi", "vim", "nvim", "nano"}, program) {
		args = []string{"+1", file}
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

// leftRecovery reports whether an editor left a file of its own beside the buffer.
func leftRecovery(buffer string) bool {
	entries, _ := os.ReadDir(filepath.Dir(buffer))
	name := filepath.Base(buffer)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != name && strings.Contains(e.Name(), name) })
}

func editorFailure(err error) error {
	const shellNotFound = 127
	var exit *exec.ExitError
	if !errors.As(err, &exit) || exit.ExitCode() == shellNotFound {
		return fmt.Errorf("cannot start the editor %q; set KUBE_EDITOR or EDITOR", editorName())
	}
	return fmt.Errorf("the editor ended with %w", exit)
}
