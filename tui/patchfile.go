package tui

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/views"
)

// clipboardLimit is what fits, as base64, in the 100,000 bytes at which common terminals drop OSC 52.
const clipboardLimit = 74_000

var notForFileNames = regexp.MustCompile(`[^a-z0-9.-]+`)

// patch returns the change of the object that the user is at, and what to say of it.
func (f *flow) patch() (content []byte, caveat string, err error) {
	t := f.current()
	content, err = t.PatchFile(f.revealed)
	if err != nil {
		return nil, "", err
	}
	if content == nil {
		return nil, "", fmt.Errorf("no value of %s is set, so there is no patch", t.Plan.Ref)
	}
	if t.Plan.Ref.Type() == "Secret" && !f.revealed {
		caveat = " Its values are masked; " + f.key(keymap.Reveal) + " reveals them."
	}
	return content, caveat, nil
}

func (f *flow) savePatch() {
	a, t := f.app, f.current()
	content, caveat, err := f.patch()
	if err != nil {
		a.complain(err)
		return
	}
	ref, suffix := t.Plan.Ref, ".patch.yaml"
	f.question = views.Text(views.Plain, "The change of "+ref.String()+" as a JSON patch, for kustomize or kubectl patch.")
	if t.Action == intent.Creating {
		f.question, suffix = views.Text(views.Plain, "The manifest of "+ref.String()+"."), ".yaml"
	}
	a.ask("save as: ", notForFileNames.ReplaceAllString(strings.ToLower(ref.Kind+"-"+ref.Name), "-")+suffix, func(path string) error {
		if err := writeNew(path, content); err != nil {
			return err
		}
		a.say(views.Good, "Saved "+path+"."+caveat)
		return nil
	})
}

// writeNew writes a private file, and never over another.
func writeNew(path string, content []byte) error {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is not overwritten; give another name", path)
	} else if err != nil {
		return fmt.Errorf("cannot save the patch: %w", err)
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a patch is worse than none
		return fmt.Errorf("cannot save the patch: %w", err)
	}
	return nil
}

func (f *flow) copyPatch() {
	a := f.app
	content, caveat, err := f.patch()
	if err == nil && len(content) > clipboardLimit {
		err = fmt.Errorf("the patch is too large for a terminal's clipboard; %s saves it", f.key(keymap.SavePatch))
	}
	if err != nil {
		a.complain(err)
		return
	}
	sequence := ansi.SetSystemClipboard(string(content))
	a.terminal.write(sequence)
	if os.Getenv("TMUX") != "" {
		// By default tmux drops the sequence, wrapped or not, but will send it on for a buffer of its own.
		a.terminal.write(ansi.TmuxPassthrough(sequence))
		a.background(func(ctx context.Context) func() {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(string(content))
			_ = load.Run() // an old tmux is left with the sequences
			return nil
		})
	}
	a.say(views.Good, "Sent the change of "+f.current().Plan.Ref.String()+" to your terminal's clipboard."+caveat)
}
