package edit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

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

func editorFailure(err error) error {
	const shellNotFound = 127
	var exit *exec.ExitError
	if !errors.As(err, &exit) || exit.ExitCode() == shellNotFound {
		return fmt.Errorf("cannot start the editor %q; set KUBE_EDITOR or EDITOR", editorName())
	}
	return fmt.Errorf("the editor ended with %w", exit)
}
