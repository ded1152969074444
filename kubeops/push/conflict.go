package push

import (
	"slices"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
)

// rival names the manager in a cause of a conflict.
func rival(c cause) string {
	if m := conflictWith.FindStringSubmatch(c.message); m != nil {
		return m[1]
	}
	return "Another manager"
}

// rivals returns the causes of a conflict. The server spells their paths with
// nothing to tell a dot in a key from one between keys; the object does.
func (t *Trial) rivals(err error) []cause {
	causes := causesOf(err)
	for i, c := range causes {
		for _, o := range []object.Object{t.desired, t.Plan.Live} {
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
		if found := regroup(append(slices.Clip(done), step), rest[n:], o); found != nil || n == len(rest) || step.Item || rest[n].Item {
			return found
		}
		step.Field += "." + rest[n].Field
	}
}

func (t *Trial) conflicts(err error) (findings []finding.Finding) {
	for _, c := range t.rivals(err) {
		way := "Force conflicts to take it, or push as that manager."
		if rival(c) == t.Manager {
			way = "The server counts its earlier update as another manager's. Force conflicts to take it."
		}
		findings = append(findings, failure(finding.Conflict, finding.Server, c.path, rival(c)+" owns this field. "+way))
	}
	if findings == nil {
		return []finding.Finding{failure(finding.Conflict, finding.Server, nil, headline(t.quote(err.Error())))}
	}
	return findings
}
