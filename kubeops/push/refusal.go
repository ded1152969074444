package push

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/verdict"
)

// explainRefusal turns the failure of a write or a dry run into findings. AsNew
// is called only if its answer is needed, and may be nil.
func (t *Trial) explainRefusal(ctx context.Context, err error, dryRun bool, asNew func() verdict.Creation) []finding.Finding {
	switch {
	case errors.Is(err, errStale):
		return []finding.Finding{finding.NewError(finding.ConcurrentChange, finding.Server, nil, "The object changes too often to be checked. Try again.")}
	case isNoVerdict(err):
		unreachable := finding.NewError(finding.Unreachable, finding.Server, nil, t.explain(err))
		unreachable.Detail = t.attempt.Quote(err.Error())
		return append([]finding.Finding{unreachable}, t.attempt.Expected()...)
	}
	r := verdict.Refusal{Err: err, DryRun: dryRun, User: t.Plan.Item.Cluster.Info.User}
	if asNew != nil && t.Action == intent.Updating && verdict.NamesFields(err) {
		r.AsNew = asNew()
		r.PatchPasses = t.strategy.Applies && !finding.Has(t.attempt.Advice, finding.Immutable) && t.passesAsPatch(ctx)
		if dryRun {
			t.onlyApplyFails = r.PatchPasses
		}
	}
	return verdict.Refused(t.attempt, r)
}

// explain puts an error of the client in a sentence.
func (t *Trial) explain(err error) string {
	said := t.Plan.Item.Cluster.Explain(err)
	if isStatus(err) {
		said = t.attempt.Quote(said)
	}
	return text.Sentence(said)
}

// isNoVerdict reports whether err says nothing about the change itself.
func isNoVerdict(err error) bool {
	return !errors.Is(err, errStale) && (!cluster.Refused(err) || !isStatus(err) || apierrors.IsUnauthorized(err) || apierrors.IsTooManyRequests(err))
}

func isStatus(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status)
}
