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
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// mark starts each of kamend's own lines on top of a buffer, so that they can
// be rewritten without touching the user's comments.
const mark = "#:"

const (
	headerWidth = 76
	maxReasons  = 8
)

// header says what the buffer is, and why it is open again. The reasons' lines
// were counted under a header of oldHeight lines.
func header(d store.Draft, info cluster.Info, reasons []finding.Finding, oldHeight int) []byte {
	build := func(shift int) (lines []string) {
		say := func(indent, s string) {
			for line := range strings.SplitSeq(ansi.Wrap(text.Safe(s), headerWidth-len(indent), ""), "\n") {
				lines = append(lines, mark+" "+indent+line+"\n")
			}
		}
		for _, f := range reasons[:min(len(reasons), maxReasons)] {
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
		if len(reasons) > 0 {
			lines = append(lines, mark+"\n")
		}
		say("", fmt.Sprintf("%s, context %s.", Title(d), info.Context))
		if len(reasons) > 0 {
			say("", "Nothing was written. Leave this as it is to keep it as a draft.")
		} else {
			say("", "Save and quit to review. Leave it as it is, or empty it, to cancel.")
		}
		for i, base := range d.Bases {
			if object.At(base, "metadata", "deletionTimestamp") != nil {
				say("", fmt.Sprintf("%s is being deleted. It goes once it has no finalizers.", d.Objects[i]))
			}
			if tidy.Poisoned(base) {
				say("", intent.RepairNotice(d.Objects[i], info.FlagsFor(d.Objects[i].Namespace)))
			}
		}
		return lines
	}
	return []byte(strings.Join(build(len(build(0))-oldHeight), ""))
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
	return buffer, height
}
