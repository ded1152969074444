// Package backport writes pushed changes into the files that their objects are deployed from.
//
// It finds each object's source under a folder, lays the change on what that source renders,
// has the source place it, and renders everything again as proof. It needs no cluster.
package backport

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// Request says what to write where.
type Request struct {
	Pushes
	// AllEarlier takes each of the earlier pushes that the source lacks.
	AllEarlier bool

	Dir string
	// Namespace, if set, takes the place of the recorded ones.
	Namespace string
	// Overwrite takes the pushed value where the source has neither that nor the old one.
	Overwrite bool

	// Values, Chart and Release are for a Helm release.
	Values         []string
	Chart, Release string
}

// Plan is a backport that is proven, and not yet written.
type Plan struct {
	Places []Place
	// Others is what else the edited files would change.
	Others []Move
	Notes  []string
	// Flags are for helm upgrade, where there is no values file to write.
	Flags []string

	hotfixes []hotfix
	pauses   []pause.Pause
	// leftOut are the earlier pushes that the source lacks too.
	leftOut []recorded.Change
	files   source.Files
	// secrets are the Secrets that the edited files may spell.
	secrets []object.Object
}

// Place says where one object's change goes.
type Place struct {
	Object object.Ref `json:"object"`
	Source string     `json:"source"`
	// Unchanged is set if the source has the change already.
	Unchanged bool `json:"unchanged,omitempty"`
}

// Refusal is why a change cannot go into its source. Any other error is trouble with the input.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// MovedOn is the Refusal of a source that has neither the old value nor the pushed one. Overwrite gets past it.
type MovedOn struct{ Refusal }

func (m MovedOn) Error() string {
	return m.Refusal.Error() + " To take the pushed value anyway, pass --overwrite."
}

func (m MovedOn) Unwrap() error { return m.Refusal }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Prepare works a backport out. It changes no file.
func Prepare(ctx context.Context, r Request) (*Plan, error) {
	files, err := source.Open(r.Dir, r.Values...)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(r.Chart); r.Chart != "" && err != nil {
		return nil, fmt.Errorf("%s: %w", r.Chart, withoutPath(err))
	}
	hotfixes, notes, err := hotfixesOf(r)
	if err != nil {
		return nil, err
	}
	found, err := survey(ctx, files, r, hotfixes)
	if err != nil {
		return nil, err
	}
	p := &Plan{files: files, Notes: notes, hotfixes: hotfixes, pauses: r.Pauses}
	goals := map[*candidate]source.Goal{}
	var order []*candidate
	for _, h := range hotfixes {
		c, want, err := p.lay(ctx, found, h)
		if err != nil {
			return nil, err
		}
		unchanged := source.Goal{Wants: []source.Want{want}}.Fit(slices.DeleteFunc([]object.Object{want.Have}, isNil)).Exact()
		p.Places = append(p.Places, Place{h.ref, c.String(), unchanged})
		if unchanged {
			continue
		}
		if !slices.Contains(order, c) {
			order = append(order, c)
		}
		goals[c] = source.Goal{Before: c.Objects, Wants: append(goals[c].Wants, want)}
	}
	for _, c := range order {
		placed, err := c.Place(ctx, p.files, goals[c])
		if err != nil {
			return nil, cmp.Or(ctx.Err(), refuse("%v", err))
		}
		p.files, p.Notes, p.Flags = placed.Files, append(p.Notes, placed.Notes...), append(p.Flags, placed.Flags...)
		c.withFlags, p.secrets = placed.Objects, append(p.secrets, placed.Secrets...)
	}
	for _, e := range p.files.Edits() {
		p.Notes = append(p.Notes, otherWriters(e)...)
	}
	return p, p.prove(ctx, found, goals)
}

func isNil(o object.Object) bool { return o == nil }

// lay finds an object's source, and works out what that is to render.
func (p *Plan) lay(ctx context.Context, found *sources, h hotfix) (*candidate, source.Want, error) {
	match, err := found.locate(ctx, h)
	if err != nil {
		return nil, source.Want{}, err
	}
	if err := h.checkAgainstDefaults(match); err != nil {
		return nil, source.Want{}, err
	}
	laid, err := h.layOn(match)
	p.Notes, p.leftOut = slices.Concat(p.Notes, match.notes, laid.notes), append(p.leftOut, laid.leftOut...)
	return match.candidate, source.Want{Have: match.object, Want: laid.object}, err
}

// Write changes the files as their diff showed, or none of them.
func (p *Plan) Write() error {
	if err := p.files.Write(); err != nil {
		return refuse("%v", err)
	}
	return nil
}

// Files names those that Write changes.
func (p *Plan) Files() (names []string) {
	for _, e := range p.files.Edits() {
		names = append(names, e.Name)
	}
	return names
}

// LeftOutSentence names what earlier pushes changed that the source lacks too, or is "".
func (p *Plan) LeftOutSentence() string {
	var paths []string
	for _, c := range p.leftOut {
		for _, op := range c.Ops {
			paths = append(paths, op.Path.String())
		}
	}
	if paths == nil {
		return ""
	}
	slices.Sort(paths)
	return fmt.Sprintf("The source also lacks what was pushed earlier to %s: %s.", p.leftOut[0].Object, text.List(slices.Compact(paths)))
}

// AllNotes returns the Notes, with the LeftOutSentence among them.
func (p *Plan) AllNotes() []string {
	return slices.DeleteFunc(append([]string{p.LeftOutSentence()}, p.Notes...), func(note string) bool { return note == "" })
}
