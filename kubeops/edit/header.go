package edit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/skeleton"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// mark starts each of kamend's own lines on top of a buffer, so that they can
// be rewritten without touching the user's comments.
const mark = "#:"

const (
	headerWidth = 76
	// maxErrors keeps the header short. The review has them all.
	maxErrors = 2
)

// header says what the buffer is, or why it is open again.
type header struct {
	draft store.Draft
	info  cluster.Info
	errs  []finding.Finding
	// holdsChange is set if the text is a change as it stands, so that leaving it is no cancel.
	holdsChange bool
	// answerLine is where in the text a question was just answered, or 0.
	answerLine int
	// modeline names the first document's schema file, or is "".
	modeline string
}

// print also returns the line that the editor should open at, or 0. The errors'
// lines were counted under a header of oldHeight lines.
func (h header) print(oldHeight int) (printed []byte, line int) {
	errs := h.errs
	// The lines that it names depend on its own height.
	height := len(h.lines(0)) + strings.Count(h.modeline, "\n")
	shift := height - oldHeight
	if h.answerLine > 0 {
		line = h.answerLine + height
	}
	if len(errs) > 0 {
		line = 1
	}
	if len(errs) > 0 && errs[0].Line > 0 {
		line = errs[0].Line + shift
	}
	return []byte(strings.Join(h.lines(shift), "") + h.modeline), line
}

func (h header) lines(shift int) (lines []string) {
	d, info, errs := h.draft, h.info, h.errs
	say := func(indent, s string) {
		for line := range strings.SplitSeq(ansi.Wrap(text.Safe(s), headerWidth-len(indent), ""), "\n") {
			lines = append(lines, mark+" "+indent+line+"\n")
		}
	}
	for _, f := range errs[:min(len(errs), maxErrors)] {
		place := "ERROR"
		if f.Line > 0 {
			place += fmt.Sprintf(" on line %d", f.Line+shift)
		}
		if f.Path != nil {
			place += ", " + f.Path.String()
		}
		lines = append(lines, mark+" "+text.Safe(place)+"\n")
		say("  ", f.Message)
	}
	if len(errs) > maxErrors {
		say("", fmt.Sprintf("The review shows %d more.", len(errs)-maxErrors))
	}
	if len(errs) > 0 {
		say("", "Nothing was written. Quit without saving to keep this as a draft.")
		return lines
	}
	say("", fmt.Sprintf("%s, context %s.", Title(d), info.Context))
	if d.New {
		say("", "It is new. Replace any "+skeleton.Blank+", and add what else it needs.")
	}
	if h.holdsChange {
		say("", "Quit to review it, with any more changes. Empty it to cancel.")
	} else {
		say("", "Save and quit to review. Leave it as it is, or empty it, to cancel.")
	}
	if h.answerLine > 0 {
		say("", `Your ? is answered in place. Remove "# " from the lines that you want.`)
	} else {
		say("", `For help on a field, save with ? as its value, or alone on a line.`)
	}
	for i, base := range d.Bases {
		if object.Terminating(base) {
			say("", fmt.Sprintf("%s is being deleted. It goes once it has no finalizers.", d.Objects[i]))
		}
		if tidy.Poisoned(base) {
			say("", intent.RepairNotice(d.Objects[i], info.FlagsFor(d.Objects[i].Namespace)))
		}
	}
	return lines
}

// Title names a draft's objects: "deployment/web in shop".
func Title(d store.Draft) string {
	if len(d.Objects) == 0 {
		return "manifests"
	}
	names := make([]string, len(d.Objects))
	namespace := d.Objects[0].Namespace
	for i, ref := range d.Objects {
		if names[i] = ref.String(); ref.Namespace != namespace {
			namespace = ""
		}
	}
	title := text.List(names)
	if d.Subresource != "" {
		title = "the " + d.Subresource + " of " + title
	}
	if namespace != "" {
		title += " in " + namespace
	}
	return title
}

// cutHeader returns a buffer's own text, and the height of kamend's lines above it.
func cutHeader(buffer []byte) (body []byte, height int) {
	for ; bytes.HasPrefix(buffer, []byte(mark)); height++ {
		_, buffer, _ = bytes.Cut(buffer, []byte("\n"))
	}
	if line, rest, _ := bytes.Cut(buffer, []byte("\n")); height > 0 && isOwnModeline(line) {
		return rest, height + 1
	}
	return buffer, height
}
