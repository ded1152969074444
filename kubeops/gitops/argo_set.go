package gitops

import (
	"cmp"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
)

// applicationSet is what makes an Application, and keeps it as it made it.
type applicationSet struct {
	ref    object.Ref
	set    object.Object
	unread unread
	locked bool
}

func findApplicationSet(r reader, live object.Object) keeper {
	owner, _ := object.Controller(live)
	if owner.Type() != "ApplicationSet.argoproj.io" {
		return nil
	}
	sets := kind{"argoproj.io", "applicationsets"}
	locked := r.startLocked(sets, owner)
	set, err := r.get(sets, owner.Namespace, owner.Name)
	return applicationSet{owner, set, whyUnread(err), locked()}
}

func (applicationSet) writesAs() []string { return []string{"argocd-applicationset-controller"} }

func (s applicationSet) judge(e Edit) []Verdict {
	rules := slices.DeleteFunc(object.Maps(s.set, "spec", "ignoreApplicationDifferences"), func(rule object.Object) bool {
		return cmp.Or(object.String(rule, "name"), object.RefOf(e.Live).Name) != object.RefOf(e.Live).Name
	})
	hides, who := blindSpotOf(rules).hides(e), "ApplicationSet "+s.ref.Name
	updates := !slices.Contains([]string{"create-only", "create-delete"}, object.String(s.set, "spec", "syncPolicy", "applicationsSync"))
	return e.each(func(op change.Op) Verdict {
		switch {
		case s.preserves(op):
			return Verdict{}
		case s.set == nil:
			return unknown(yes, who, s.ref, s.unread)
		case hides(op), !updates && !e.deletes():
			return Verdict{}
		}
		v := reverts(yes, who, s.ref, finding.AtOnce, "within seconds")
		v.Pausable = op.Path.Under(pause.ArgoAutomated)
		return v
	})
}

func (s applicationSet) preserves(op change.Op) bool {
	p := op.Path
	if len(p) < 2 || p[0].Field != "metadata" {
		return len(p) > 0 && p[0].Field != "spec"
	}
	kept := append(texts(object.List(s.set, "spec", "preservedFields", p[1].Field)),
		"notified.notifications.argoproj.io", "argocd.argoproj.io/refresh", "argocd.argoproj.io/hydrate")
	// The first annotation comes with its whole map.
	if added, isMap := op.To.(object.Object); isMap && op.Added {
		for key := range added {
			isMap = isMap && slices.Contains(kept, key)
		}
		return isMap
	}
	return len(p) == 3 && slices.Contains(kept, p[2].Field)
}

func (s applicationSet) isLocked(Edit) bool { return s.locked }

func (s applicationSet) pauses(e Edit, reverted []change.Op) []option {
	var pointers []any
	for _, op := range reverted {
		pointer, _ := pointerTo(e.Desired, op.Path)
		pointers = append(pointers, pointer)
	}
	rule := object.Object{"name": object.RefOf(e.Live).Name, "jsonPointers": pointers}
	return []option{{of: "ApplicationSet " + s.ref.Name, on: s.set, edits: []pause.Edit{pause.Append(s.set, pause.ArgoSetIgnores, rule)}}}
}
