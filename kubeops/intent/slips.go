package intent

import (
	"fmt"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// secretSlips warns of what the mask would hide: a Secret value that gains a
// line break at its end, as editors add unasked, or that YAML cuts short.
func secretSlips(live, desired object.Object, doc *manifest.Document) (findings []finding.Finding) {
	if !secret.Is(desired) {
		return nil
	}
	before, after := object.Map(secret.Decode(live), secret.StringData), object.Map(secret.Decode(desired), secret.StringData)
	for _, op := range change.Diff(before, after, nil) {
		was, _ := op.From.(string)
		now, _ := op.To.(string)
		var comment, message string
		if doc != nil {
			comment = doc.Comment(append(object.Fields(secret.StringData), op.Path...))
		}
		gainsNewline := strings.HasSuffix(now, "\n") && !strings.HasSuffix(was, "\n") && (!op.Added || strings.Count(now, "\n") == 1)
		switch {
		case gainsNewline && doc == nil:
			message = "This value now ends in a newline. If that is not meant, write its file with printf instead of echo."
		case op.To == "" && doc == nil:
			message = "This value is now empty."
		case gainsNewline:
			message = "This value now ends in a newline. If that is not meant, write |- instead of |."
		case !op.Removed && comment != "" && comment != "# "+ImmutableMark:
			message = "The text from # on is a comment, and not part of this value. Quote the value to keep it."
		case op.To == "" && was != "":
			message = "This value is now empty. Text that starts with # or & needs quotes."
		default:
			continue
		}
		findings = append(findings, finding.NewWarning(finding.Whitespace, finding.Rule, append(object.Fields(secret.Data), op.Path...), message))
	}
	return findings
}

// StaleDefaults notes each hidden value that stays, although the change has
// given its field another default.
func StaleDefaults(live, shown, desired object.Object, s *schema.Schema) (findings []finding.Finding) {
	var finder object.Finder
	for _, op := range change.Diff(tidy.Bare(live, s), tidy.Bare(desired, s), s) {
		if !op.Added || op.Path[len(op.Path)-1].Item {
			continue
		}
		was, wasLive := finder.Get(op.Path, live)
		_, isMap := was.(object.Object)
		if wasLive && !isMap && object.Equal(was, op.To) && !finder.Has(shown, op.Path) && !showsByItsMap(op.Path, live, shown, desired, s) {
			findings = append(findings, finding.NewNote(finding.StaleDefault, finding.Rule, op.Path, fmt.Sprintf(
				"%s stays %v: it was filled in from the old value, and does not follow the new one. To change it too, add it in the editor.",
				op.Path[len(op.Path)-1].Field, was)))
		}
	}
	return findings
}

// showsByItsMap reports whether a value has come out of hiding only because its map, hidden as a whole, was added to.
func showsByItsMap(p object.Path, live, shown, desired object.Object, s *schema.Schema) bool {
	parent := p[:len(p)-1]
	fields, _ := parent.Get(desired)
	return !object.Has(shown, parent) && object.Has(tidy.Bare(object.Put(live, parent, fields), s), p)
}
