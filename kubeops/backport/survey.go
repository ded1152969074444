package backport

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/overlay"
	"github.com/kamend/kamend/kubeops/source/plain"
)

// maxFiles is the most files and folders that are looked through.
const maxFiles = 200_000

// listing is what a folder has that may be a source.
type listing struct {
	kustomizations, charts, manifests []string
	// hidden are the folders that were passed over for their names.
	hidden []string
	// unreadable says why others were.
	unreadable []error
}

func list(ctx context.Context, files source.Files, root string) (l listing, err error) {
	if files.Only() != "" {
		l.manifests = []string{files.Only()}
		if manifest.KustomizationIn(root) != "" {
			l.kustomizations = []string{root}
		}
		return l, nil
	}
	seen := 0
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		seen++
		name := filepath.Base(path)
		switch {
		case seen > maxFiles:
			return fmt.Errorf("%s has more than %d files; name a folder nearer to the source", files, maxFiles)
		case err != nil && path == root:
			return fmt.Errorf("cannot read %s: %w", files.Name(path), withoutPath(err))
		case err != nil:
			l.unreadable = append(l.unreadable, fmt.Errorf("The folder %s was not searched: %w.", files.Name(path), withoutPath(err)))
		case !entry.IsDir():
			if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) || isTemplateName(name) {
				l.manifests = append(l.manifests, source.Resolve(path))
			}
		case path != root && (name == ".git" || name == "node_modules"):
			return fs.SkipDir
		case path != root && strings.HasPrefix(name, "."): // often a cache, or a second copy of the checkout
			l.hidden = append(l.hidden, path)
			return fs.SkipDir
		case isFile(filepath.Join(path, "Chart.yaml")):
			l.charts = append(l.charts, path)
			return fs.SkipDir
		case isFile(manifest.KustomizationIn(path)):
			l.kustomizations = append(l.kustomizations, path)
		}
		return ctx.Err()
	})
	slices.Sort(l.manifests)
	l.manifests = slices.Compact(l.manifests)
	return l, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func withoutPath(err error) error {
	if inPath, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost repeats the path
		return inPath.Err
	}
	return err
}

func isTemplateName(name string) bool {
	return slices.Contains([]string{".tpl", ".tmpl", ".gotmpl", ".template", ".j2", ".jinja", ".jinja2", ".jsonnet", ".libsonnet", ".cue", ".erb", ".tf", ".tftpl"}, filepath.Ext(name))
}

// candidate is a source, with what it renders.
type candidate struct {
	source.Rendered
	// isBase is set for a kustomization that others build on, and isRelease for a Helm release.
	isBase, isRelease bool
	// isUnlisted is set for a file beside a kustomization that leaves it out.
	isUnlisted bool
	// withFlags is what a release renders with the flags that take the place of a values file.
	withFlags []object.Object
}

// isIncomplete reports whether the source is rendered without the values that it was deployed with.
func (c *candidate) isIncomplete() bool {
	release, ok := c.Source.(interface{ Incomplete() bool })
	return ok && release.Incomplete()
}

// isInstalled reports whether the source is a release whose values only the user can name.
func (c *candidate) isInstalled() bool {
	_, isNested := c.Source.(nested)
	return c.isRelease && !isNested
}

// sources are those under a folder.
type sources struct {
	files    source.Files
	listing  listing
	rendered []*candidate
	// unrendered are the overlays that did not seem to matter.
	unrendered []*overlay.Overlay
	// failed says why those could not be rendered that may have the objects.
	failed []error
	// skipped says the same of Helm releases, of which much less is known without their charts.
	skipped []error
	// onlyReleases is set if the user has said that the source is one.
	onlyReleases bool
	// lacksChart is set if the objects are known to be of a release, and no chart is at hand.
	lacksChart bool
}

// survey renders the sources that may have the objects.
func survey(ctx context.Context, files source.Files, r Request, hotfixes []hotfix) (*sources, error) {
	l, err := list(ctx, files, files.Dir())
	if err != nil {
		return nil, err
	}
	s := &sources{files: files, listing: l, onlyReleases: r.Values != nil || r.Chart != ""}
	var sought []object.Ref
	for _, h := range hotfixes {
		sought = append(sought, h.ref)
	}
	for _, kind := range releaseKinds {
		sought = append(sought, object.Ref{Kind: kind})
	}
	var reads map[string]bool
	s.unrendered, reads = overlay.Find(files, l.kustomizations)
	for _, path := range l.manifests {
		data, _ := files.Read(path)
		mentioned := func(ref object.Ref) bool { return mayHave(data, ref) }
		if reads[path] || isTemplateName(path) || !slices.ContainsFunc(sought, mentioned) {
			continue
		}
		file := plain.File{Path: path, Name: files.Name(path)}
		if objects, err := file.Render(ctx, files); err == nil { // see lookalikes for the others
			isUnlisted := slices.Contains(l.kustomizations, filepath.Dir(path))
			s.rendered = append(s.rendered, &candidate{Rendered: source.Rendered{Source: file, Objects: objects}, isUnlisted: isUnlisted})
		}
	}
	if files.Only() != "" && !reads[files.Only()] {
		s.unrendered = nil
	}
	s.failed = s.renderOverlays(ctx, func(o *overlay.Overlay) bool {
		return o.Dir == files.Dir() || slices.ContainsFunc(sought, func(ref object.Ref) bool { return o.MayDeploy(files, ref) })
	})
	s.addReleases(ctx, r, hotfixes)
	return s, ctx.Err()
}

func mayHave(data []byte, ref object.Ref) bool {
	return source.MayMention(data, ref.Kind) && source.MayMention(data, ref.Name)
}

// renderOverlays makes candidates of some of the overlays that are not yet rendered.
func (s *sources) renderOverlays(ctx context.Context, wanted func(*overlay.Overlay) bool) (failed []error) {
	var chosen []*overlay.Overlay
	s.unrendered = slices.DeleteFunc(s.unrendered, func(o *overlay.Overlay) bool {
		isWanted := wanted(o)
		if isWanted {
			chosen = append(chosen, o)
		}
		return isWanted
	})
	objects, errs := renderAll(ctx, s.files, chosen)
	for i, o := range chosen {
		switch {
		case errs[i] == nil:
			s.rendered = append(s.rendered, &candidate{Rendered: source.Rendered{Source: o, Objects: objects[i]}, isBase: o.IsBase})
		case !o.IsBase: // a base need not stand alone
			failed = append(failed, errs[i])
		}
	}
	return failed
}

// renderAll runs as many programs at a time as there are cores.
func renderAll[S source.Source](ctx context.Context, files source.Files, all []S) ([][]object.Object, []error) {
	objects, errs := make([][]object.Object, len(all)), make([]error, len(all))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range all {
		group.Go(func() error {
			objects[i], errs[i] = s.Render(ctx, files)
			return nil
		})
	}
	_ = group.Wait() // each has its own error
	return objects, errs
}
