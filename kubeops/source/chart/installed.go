package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/text"
)

// unknownName is that of a release until the real one is worked out.
const unknownName = markerFence + "731000" + markerFence

// installed is a release that the user deploys with helm.
type installed struct {
	steady
	shelf *shelf
	// title is the chart's path as the user would type it.
	title string
}

func (s *shelf) findInstalled(ctx context.Context, files source.Files, path string) finding {
	i := &installed{shelf: s, title: text.Safe(files.Name(path))}
	if s.Chart != "" && !source.Within(files.Dir(), path) {
		i.title = text.Safe(s.Chart)
	}
	c, err := s.load(path)
	if err == nil {
		// Where the chart's own values are the file to edit, what goes from it must not come back as a default.
		if slices.Contains(s.Values, source.Resolve(filepath.Join(path, "values.yaml"))) {
			c = c.withFile("values.yaml", nil)
		}
		i.original = release{chart: c, defaults: c.defaults(), name: cmp.Or(s.Release, unknownName), namespace: s.namespace(), options: s.servedAPIs()}
		i.original, err = i.read(files)
	}
	if err == nil {
		i.first, err = i.original.render(ctx)
	}
	if err != nil {
		if i.Incomplete() && strings.Contains(err.Error(), "execution error") {
			err = fmt.Errorf("%w. Name the release's values with --values", err)
		}
		return finding{err: cannotRender(i, err), isLikely: s.suggests(filepath.Base(path), c.metadata("").Name)}
	}
	switch {
	case s.isIn(i.first, s.namespace()), s.Release == "" && i.guessName(ctx):
		return finding{rendered: source.Rendered{Source: i, Objects: objectsOf(i.first)}}
	case s.Chart == "" && len(s.Charts) > 1 && !s.suggests(c.metadata("").Name):
		return finding{}
	}
	return finding{err: i.lacksObjects()}
}

func (i *installed) lacksObjects() error {
	var missing []string
	if i.shelf.Release == "" {
		missing = append(missing, "its name with --release")
	}
	if i.Incomplete() {
		missing = append(missing, "its values with --values")
	}
	advice := ""
	if missing != nil {
		advice = " If it is the release's chart, give " + text.List(missing) + "."
	}
	return fmt.Errorf("The chart %s does not render %s.%s", i.title, text.Safe(i.shelf.Objects[0].String()), advice)
}

// guessName looks for a name under which the release has an object that is sought.
func (i *installed) guessName(ctx context.Context) bool {
	const maxGuesses = 6
	names := namesFor(i.shelf.Objects, i.first)
	for _, name := range names[:min(len(names), maxGuesses)] {
		r := i.original
		r.name = name
		documents, err := r.render(ctx)
		if err == nil && i.shelf.isIn(documents, r.namespace) {
			i.original, i.first = r, documents
			return true
		}
	}
	return false
}

// namesFor matches the sought names against those of a rendering under unknownName.
func namesFor(sought []object.Ref, documents []document) (names []string) {
	for _, d := range documents {
		ref := object.RefOf(d.object)
		before, after, found := strings.Cut(ref.Name, unknownName)
		for _, s := range sought {
			rest, fits := strings.CutPrefix(s.Name, before)
			if !found || !fits || s.Type() != ref.Type() {
				continue
			}
			if name, fits := strings.CutSuffix(rest, after); fits {
				names = append(names, name)
			}
			// The usual helper leaves out the chart's name if the release's has it.
			for end := 2; end <= len(after); end++ {
				name, fits := strings.CutSuffix(rest, after[end:])
				if fits && (end == len(after) || after[end] == '-') && strings.Contains(name, after[1:end]) {
					names = append(names, name)
				}
			}
		}
	}
	// The shortest name leaves most to be explained by the chart.
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return slices.Compact(names)
}

func (i *installed) String() string { return source.Title("chart", i.title) }

// Incomplete reports that the release's own values are not known, so the
// rendering need not have what the cluster had.
func (i *installed) Incomplete() bool { return len(i.shelf.Values) == 0 }

func (i *installed) read(files source.Files) (release, error) {
	r := i.original
	r.layers = nil
	for _, path := range i.shelf.Values {
		l, err := fileLayer(files, path)
		if err != nil {
			return r, err
		}
		r.layers = append(r.layers, l)
	}
	if i.Incomplete() {
		r.layers = []layer{{asFlags: true}}
	}
	r.home = len(r.layers) - 1
	return r, nil
}

func (i *installed) Render(ctx context.Context, files source.Files) ([]object.Object, error) {
	r, err := i.read(files)
	if err != nil {
		return nil, err
	}
	documents, err := i.render(ctx, r)
	return objectsOf(documents), err
}

func (i *installed) Place(ctx context.Context, files source.Files, goal source.Goal) (source.Placed, error) {
	before, err := i.read(files)
	if err != nil {
		return source.Placed{}, err
	}
	best, err := reach(ctx, &i.steady, before, goal)
	if err != nil {
		return source.Placed{}, err
	}
	given := best.release.given()
	if strings.Contains(string(manifest.Print(given)), unknownName) {
		return source.Placed{}, errors.New("The new values would hold the release's name, which is not known. Give it with --release.")
	}
	placed := source.Placed{Files: files, Secrets: secretsAmong(before, slices.Concat(i.first, best.documents))}
	if name := before.name; i.shelf.Release == "" && name != unknownName {
		placed.Notes = append(placed.Notes, fmt.Sprintf("The release seems to be named %s. If it is not, pass --release.", text.Safe(name)))
	}
	if !i.Incomplete() {
		placed.Files, err = writeLayers(files, before, best.release)
		return placed, err
	}
	placed.Flags, placed.Objects = flagsFor(given, nil), objectsOf(best.documents)
	for _, e := range editsBetween(nil, given, nil) {
		if _, isList := e.value.([]any); isList {
			placed.Notes = append(placed.Notes, fmt.Sprintf("The flags replace the whole list %s. If the release has items of its own there, add them, or run backport with --values FILE.", text.Safe(flagName(e.path))))
		}
	}
	return placed, nil
}
