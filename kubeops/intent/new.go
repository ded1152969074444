package intent

import (
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/skeleton"
)

// New is the intent to create the object of a filled-in skeleton. It never changes one that exists.
type New File

// Subject implements Intent.
func (n New) Subject() Subject { return File(n).Subject() }

// Goal implements Intent.
func (n New) Goal(now State) Goal {
	absent := now
	absent.Live = nil
	g := File(n).Goal(absent)
	if g.Manifest == nil {
		return g
	}
	var blanks []finding.Finding
	for _, path := range skeleton.Blanks(g.Typed(), nil) {
		blank := finding.NewError(finding.Invalid, finding.Rule, path, "This still says "+skeleton.Blank+". Fill it in, or delete the line.")
		blank.Line = n.Doc.Line(path)
		blanks = append(blanks, blank)
	}
	slices.SortStableFunc(blanks, func(a, b finding.Finding) int { return a.Line - b.Line })
	g.add(blanks...)
	// Without a manifest it goes as a create, which the server refuses for a name that is taken.
	g.Live, g.Manifest = now.Live, nil
	g.create(g.Desired)
	return g
}
