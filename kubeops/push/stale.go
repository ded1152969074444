package push

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// maybeStale reports whether err could come from a guard, and not from the change.
func maybeStale(err error) bool {
	causes := causesOf(err)
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) ||
		apierrors.IsInvalid(err) && (len(causes) == 0 || causes[0].path.String() == "metadata.uid")
}

// failedTest reports whether a JSON patch failed on one of its tests, for which
// the server gives no cause at all.
func (t *Trial) failedTest(err error) bool {
	var status apierrors.APIStatus
	return t.write.Method == cluster.JSONPatch && apierrors.IsInvalid(err) && errors.As(err, &status) &&
		(status.Status().Details == nil || len(status.Status().Details.Causes) == 0)
}

// foresaw reports whether err is a conflict over fields whose owners the plan
// already knew, so that it cannot come from being stale.
func (t *Trial) foresaw(err error) bool {
	if !isFieldConflict(err) {
		return false
	}
	index := owners.NewIndex(t.Plan.Live)
	return !slices.ContainsFunc(t.rivals(err), func(c cause) bool {
		return !slices.ContainsFunc(index.Touching(c.path), func(m owners.Manager) bool { return m.Name == rival(c) })
	})
}

// sameConflict reports whether err stands although the object has moved on to next.
func (t *Trial) sameConflict(err error, next *Plan) bool {
	guard := errors.Is(err, errStale) || t.failedTest(err) || apierrors.IsConflict(err) && !isFieldConflict(err)
	return !guard && t.covers(next.begin(t.asked))
}

// covers reports whether next changes nothing but what t does.
func (t *Trial) covers(next *Trial) bool {
	reviewed := map[string][]change.Op{}
	for _, op := range t.ops {
		reviewed[op.Path.String()] = append(reviewed[op.Path.String()], op)
	}
	return next.open() && next.Action == t.Action && next.Strategy == t.Strategy && uid(next.Plan.Live) == uid(t.Plan.Live) &&
		!slices.ContainsFunc(next.ops, func(op change.Op) bool {
			return !slices.ContainsFunc(reviewed[op.Path.String()], func(r change.Op) bool {
				return r.Removed == op.Removed && object.Equal(r.From, op.From) && object.Equal(r.To, op.To)
			})
		})
}
