// Package chart writes a change into the values of a Helm release: one that the user
// installs, or one that a Flux HelmRelease or an Argo CD Application describes.
//
// It does not interpret templates. It puts markers into many values at once and sees
// where the user's own helm prints them (probe.go), guesses new values from that
// (propose.go), and keeps a guess only if it renders nearer to the goal (search.go).
package chart

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/source"
)

// Options say where to look, and for what.
type Options struct {
	// Charts are the folders of the checkout that have a Chart.yaml, less those of subcharts.
	Charts []string
	// Chart is a folder or an archive that the user has named.
	Chart string
	// Values are files, in helm's order.
	Values []string
	// Release and Namespace may be empty.
	Release, Namespace string
	// Objects are those that are sought.
	Objects []object.Ref
}

// Releases returns those that deploy any of the objects: the ones that HelmReleases and
// Applications among outer's objects describe, or else the charts themselves with Values.
// Skipped has a sentence for each that might, and cannot be rendered.
func Releases(ctx context.Context, files source.Files, outer []source.Rendered, o Options) (found []source.Rendered, skipped []error) {
	if len(o.Objects) == 0 {
		return nil, nil
	}
	s := newShelf(o)
	findings := parallel.Map(s.described(files, outer), func(d *described) finding { return d.find(ctx, files) })
	found, skipped = gather(findings)
	// Whoever names values files means a release that uses them.
	found = slices.DeleteFunc(found, func(r source.Rendered) bool { return !r.Source.(*described).uses(s.Values) })
	// Flags for the bare chart are of no use where a tool deploys it.
	if len(found) > 0 || len(o.Values) == 0 && slices.ContainsFunc(findings, func(f finding) bool { return f.isLikely && f.hasChart }) {
		return found, skipped
	}
	charts := o.Charts
	if o.Chart != "" {
		charts = []string{o.Chart}
	}
	found, more := gather(parallel.Map(charts, func(path string) finding { return s.findInstalled(ctx, files, source.Resolve(path)) }))
	return found, append(skipped, more...)
}

// finding is what came of one possible release. It is zero for one that does not have the objects.
type finding struct {
	rendered source.Rendered
	err      error
	// isLikely is set if a name suggests that the release which failed is the one.
	isLikely bool
	// hasChart is set if it failed although its chart is here.
	hasChart bool
}

func gather(findings []finding) (found []source.Rendered, skipped []error) {
	anyLikely := slices.ContainsFunc(findings, func(f finding) bool { return f.err != nil && f.isLikely })
	for _, f := range findings {
		switch {
		case f.rendered.Source != nil:
			found = append(found, f.rendered)
		case f.err != nil && (f.isLikely || !anyLikely):
			skipped = append(skipped, f.err)
		}
	}
	return found, skipped
}

func cannotRender(what fmt.Stringer, err error) error {
	return fmt.Errorf("Cannot render %s: %s.", what, strings.TrimSuffix(err.Error(), "."))
}
