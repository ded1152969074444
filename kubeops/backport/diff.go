package backport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/source/splice"
	"github.com/kamend/kamend/kubeops/textdiff"
)

// FileDiff is the edit of one file, fit to print: a Secret's values in it are masked.
type FileDiff struct {
	Name             string
	Created, Removed bool
	Lines            []textdiff.Line
}

// Diffs returns one for each file that Write changes.
func (p *Plan) Diffs() (diffs []FileDiff) {
	for _, e := range p.files.Edits() {
		mask := newMask(append(secretsIn(e.Before), p.secrets...))
		diffs = append(diffs, FileDiff{e.Name, e.Before == nil, e.After == nil, textdiff.Compare(mask.lines(e.Before), mask.lines(e.After))})
	}
	return diffs
}

// secretsIn returns the Secrets that a file spells, which a patch may hide from the rendering.
func secretsIn(data []byte) (found []object.Object) {
	documents, _ := splice.Read("", data) // not every file is YAML
	for _, d := range documents {
		if o, _ := d.Content.(object.Object); secret.Is(o) {
			found = append(found, o)
		}
	}
	return found
}

// mask has each line of each Secret's value, as text and in base64, with its key.
type mask []struct{ key, line string }

func newMask(secrets []object.Object) (m mask) {
	for _, o := range secrets {
		for _, values := range []object.Object{object.Map(o, secret.Data), object.Map(o, secret.StringData), object.Map(secret.Decode(o), secret.StringData)} {
			for key, value := range values {
				for line := range strings.Lines(fmt.Sprint(value)) {
					m = append(m, struct{ key, line string }{key, strings.TrimSpace(line)})
				}
			}
		}
	}
	// A value may have a shorter one in it.
	slices.SortStableFunc(m, func(a, b struct{ key, line string }) int { return len(b.line) - len(a.line) })
	return m
}

func (m mask) lines(data []byte) (lines []string) {
	if normalized, err := manifest.Normalize(data); err == nil {
		data = normalized
	}
	for line := range strings.Lines(string(data)) {
		lines = append(lines, m.hide(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// hide masks a long value wherever it is. A short one, such as "1", is known only by its key or by being alone on its line.
func (m mask) hide(line string) string {
	const long = 6
	for _, s := range m {
		_, afterKey, hasKey := strings.Cut(line, s.key)
		switch {
		case s.line == "":
		case len(s.line) >= long, strings.TrimSpace(line) == s.line:
			line = strings.ReplaceAll(line, s.line, secret.Masked)
		case hasKey:
			line = line[:len(line)-len(afterKey)] + strings.Replace(afterKey, s.line, secret.Masked, 1)
		}
	}
	return line
}
