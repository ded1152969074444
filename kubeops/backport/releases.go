package backport

import (
	"cmp"
	"context"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/source"
	"github.com/kamend/kamend/kubeops/source/chart"
)

// releaseKinds describe Helm releases.
var releaseKinds = []string{"HelmRelease", "Application"}

// addReleases renders the Helm releases that may have the objects: the charts
// themselves, and those that objects of the other sources describe.
func (s *sources) addReleases(ctx context.Context, r Request, hotfixes []hotfix) {
	o := chart.Options{Charts: s.listing.charts, Release: r.Release}
	if r.Chart != "" {
		o.Chart = source.Resolve(r.Chart)
	}
	for _, name := range r.Values {
		o.Values = append(o.Values, source.Resolve(name))
	}
	for _, h := range hotfixes {
		annotations := object.Map(h.after(), "metadata", "annotations")
		o.Release = cmp.Or(o.Release, object.String(annotations, "meta.helm.sh/release-name"))
		o.Namespace = cmp.Or(o.Namespace, r.Namespace, object.String(annotations, "meta.helm.sh/release-namespace"), h.ref.Namespace)
		o.Objects = append(o.Objects, h.ref)
	}
	var outer []source.Rendered
	for _, c := range s.rendered {
		if !c.isBase { // it shows through the overlays that build on it
			outer = append(outer, c.Rendered)
		}
	}
	found, skipped := chart.Releases(ctx, s.files, outer, o)
	for _, release := range found {
		s.rendered = append(s.rendered, &candidate{Rendered: release, isRelease: true})
	}
	s.skipped = skipped
	s.lacksChart = (o.Release != "" || o.Values != nil) && o.Chart == "" && o.Charts == nil
}
