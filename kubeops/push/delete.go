package push

import (
	"context"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
)

// deletion returns what is known of the deletion that t is.
func (t *Trial) deletion(ctx context.Context) impact.Deletion {
	live := t.Plan.Live
	return impact.Deletion{Live: live, Cascade: string(t.Cascade), Keepers: t.Plan.facts(ctx).Keepers, Belongings: t.Plan.Item.Cluster.lookups.Belongings(ctx, live)}
}

// deleted is the result of a deletion that the server has accepted. It looks once
// whether the object is gone, and does not wait for that.
func (w writer) deleted(ctx context.Context, now *Trial) Result {
	p := now.Plan
	ctx, stop := outlast(ctx, afterInterrupt)
	defer stop()
	current, err := p.Item.Cluster.getIfThere(ctx, p.Target)
	var news []finding.Finding
	switch {
	case err != nil:
		news = append(news, finding.NewNote(finding.Unreachable, finding.Server, nil, "The deletion was accepted, but it is not known whether the object is gone yet. "+now.explain(err)))
	case current != nil && object.UID(current) == object.UID(p.Live):
		news = append(news, finding.NewNote(finding.Deletes, finding.Server, nil, "It is not gone yet"+heldBy(current)+"."))
	}
	r := w.reviewed.ended(report.Pushed, news...)
	r.Before, r.Terminating = p.Live, news != nil
	return r
}
