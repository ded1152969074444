package review

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/tui/prompt"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/views"
)

// clipboardLimit is what fits, as base64, in the 100,000 bytes at which common terminals drop OSC 52.
const clipboardLimit = 74_000

var notForFileNames = regexp.MustCompile(`[^a-z0-9.-]+`)

// export is one object's change as a file: a patch, or for a new object its manifest.
type export struct {
	ref        object.Ref
	content    []byte
	isManifest bool
	// caveat follows the sentence that says where the content went.
	caveat string
}

type saveMsg struct {
	export export
	path   string
}

func hasPatch(t *push.Trial) bool {
	return !t.Unchanged && t.Action != intent.Deleting && !t.Action.KeepsValues()
}

func noPatch(t *push.Trial) string {
	return "No value of " + t.Plan.Ref.String() + " is set, so there is no patch."
}

// withExport calls use with the export of a trial, or has the screen say why there is none.
func withExport(on *screen.Base, t *push.Trial, revealed bool, use func(export, *screen.Base)) {
	content, err := t.PatchFile(revealed)
	if err != nil {
		on.Complain(err)
		return
	}
	if content == nil {
		on.Say(views.Plain, noPatch(t))
		return
	}
	e := export{ref: t.Plan.Ref, content: content, isManifest: t.Action == intent.Creating}
	if secret.IsRef(e.ref) && !revealed {
		e.caveat = " Its values are masked; " + on.Env.Keys.Key(keymap.Review, keymap.Reveal) + " reveals them."
	}
	use(e, on)
}

func (e export) copy(on *screen.Base) {
	if len(e.content) > clipboardLimit {
		on.Say(views.Bad, "The patch is too large for a terminal's clipboard; "+on.Env.Keys.Key(keymap.Review, keymap.SavePatch)+" saves it.")
		return
	}
	on.Request(screen.SetClipboard{Text: string(e.content)})
	on.Say(views.Good, "Sent the change of "+e.ref.String()+" to your terminal's clipboard."+e.caveat)
}

func (e export) askForPath(on *screen.Base) {
	suffix := ".patch.yaml"
	if e.isManifest {
		suffix = ".yaml"
	}
	on.Request(screen.Open{Model: e.prompt(on.Env, notForFileNames.ReplaceAllString(strings.ToLower(e.ref.Kind+"-"+e.ref.Name), "-")+suffix)})
}

func (e export) prompt(env screen.Env, path string) *prompt.Model {
	question := "The change of " + e.ref.String() + " as a JSON patch, for kustomize or kubectl patch."
	if e.isManifest {
		question = "The manifest of " + e.ref.String() + "."
	}
	return prompt.New(env, prompt.Options{
		Question: views.Text(views.Plain, question), Label: "save as: ", Value: path,
		Reply: func(path string) (tea.Msg, error) { return saveMsg{e, path}, nil },
	})
}

// save writes the file, or asks for the path again. It is not a command, which
// a quit key that follows at once could keep from running.
func (e export) save(on *screen.Base, path string) {
	err := writeNew(path, e.content)
	if err != nil {
		on.Request(screen.Open{Model: e.prompt(on.Env, path)})
		on.Complain(err)
		return
	}
	on.Say(views.Good, "Saved "+path+"."+e.caveat)
}

// writeNew writes a private file, and never over another.
func writeNew(path string, content []byte) error {
	path = prompt.ExpandHome(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is not overwritten; give another name", path)
	} else if err != nil {
		return fmt.Errorf("cannot save the patch: %w", err)
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path) // half a patch is worse than none
		return fmt.Errorf("cannot save the patch: %w", err)
	}
	return nil
}

// asRecorded returns changes that are not pushed as their report would have them, with a Secret's values masked.
func asRecorded(results []push.Result) (changes []recorded.Change) {
	for _, r := range results {
		line := r.Report(false)
		c := recorded.Change{Object: line.Object, Subresource: line.Subresource, Action: string(line.Action), Ops: line.Changes}
		changes = append(changes, c.Completed())
	}
	return changes
}
