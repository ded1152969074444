package backport

import (
	"bytes"
	"regexp"

	"github.com/kamend/kamend/kubeops/source"
)

// generatedHeading matches a comment above a file's content that warns against editing it.
var generatedHeading = regexp.MustCompile(`(?i)\A(\s*(#.*|---\s*)\n)*?\s*#.*\b(do not|don't) (edit|modify)\b`)

// otherWriters has a note for each program that is known to write over the edit.
func otherWriters(e source.Edit) (notes []string) {
	if generatedHeading.Match(e.Before) {
		notes = append(notes, e.Name+" says that it is not to be edited. If it is generated, also change what it is generated from.")
	}
	for line := range bytes.Lines(e.Before) {
		if bytes.Contains(line, []byte(`"$imagepolicy"`)) && bytes.Count(e.After, line) < bytes.Count(e.Before, line) {
			return append(notes, "Flux's image automation sets this image in "+e.Name+". Change or suspend its policy, or it may commit its own choice again.")
		}
	}
	return notes
}
