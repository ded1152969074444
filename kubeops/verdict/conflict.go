package verdict

import (
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

var conflictWith = regexp.MustCompile(`conflict with "((?:\\.|[^"\\])*)"`)

// IsFieldConflict reports whether an apply was refused for another manager's fields.
func IsFieldConflict(err error) bool {
	return apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
}

// IsKnownConflict reports whether err is a conflict with managers that a.Live
// already shows, so that reading the object again would change nothing.
func IsKnownConflict(a Attempt, err error) bool {
	if !IsFieldConflict(err) {
		return false
	}
	index := owners.NewIndex(a.Live)
	for _, c := range conflictCauses(a, err) {
		if !slices.ContainsFunc(index.Touching(c.path), func(m owners.Manager) bool { return m.Name == rival(c) }) {
			return false
		}
	}
	return true
}

func conflicts(a Attempt, err error) (findings []finding.Finding) {
	for _, c := range conflictCauses(a, err) {
		way := "Force conflicts to take it, or push as that manager."
		if rival(c) == a.Manager {
			way = "The server counts its earlier update as another manager's. Force conflicts to take it."
		}
		findings = append(findings, finding.NewError(finding.Conflict, finding.Server, c.path, rival(c)+" owns this field. "+way))
	}
	if findings == nil {
		return []finding.Finding{finding.NewError(finding.Conflict, finding.Server, nil, headline(a.Quote(err.Error())))}
	}
	return findings
}

// rival names the manager in a cause of a conflict.
func rival(c cause) string {
	if m := conflictWith.FindStringSubmatch(c.message); m != nil {
		return m[1]
	}
	return "Another manager"
}

// conflictCauses mends the server's paths, which do not tell a dot in a key from
// one between keys: .data.app.ini becomes data["app.ini"].
func conflictCauses(a Attempt, err error) []cause {
	causes := causesOf(err)
	for i, c := range causes {
		for _, o := range []object.Object{a.Desired, a.Live} {
			if found := regroup(nil, c.path, o); found != nil {
				causes[i].path = found
			}
		}
	}
	return causes
}

// regroup joins fields of rest with dots so that it leads on from done to a value in o.
func regroup(done, rest object.Path, o object.Object) object.Path {
	if !object.Has(o, done) {
		return nil
	}
	if len(rest) == 0 {
		return done
	}
	step := rest[0]
	for n := 1; ; n++ {
		found := regroup(append(slices.Clip(done), step), rest[n:], o)
		if found != nil || n == len(rest) || step.Item || rest[n].Item {
			return found
		}
		step.Field += "." + rest[n].Field
	}
}
