package edit

import (
	"fmt"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/tidy"
	"github.com/kamend/kamend/kubeops/workload"
)

// Carry starts a session for a workload that has a template, with the change of
// one of its Pods already typed in. Each part that is left behind is a warning
// in its review, and whole is set if there is none. Fields is the workload's schema.
func (w Workspace) Carry(pod intent.Goal, to workload.Controller, fields *schema.Schema) (s *Session, whole bool, err error) {
	carried := workload.Carry(pod.Live, pod.Desired, to.Live, pod.Schema)
	if object.Equal(carried.Workload, to.Live) {
		return nil, false, nothingToCarry(to.Target.Ref(), carried.Left)
	}
	s = w.Run()
	shown, typed := change.Frame(to.Live, carried.Workload, tidy.Show(to.Live, tidy.Clean, fields), fields)
	draft := store.Draft{
		Origin: w.origin(), View: string(tidy.Clean),
		Objects: []object.Ref{to.Target.Ref()}, Bases: []object.Object{to.Live}, Shown: []object.Object{shown},
	}
	err = s.beginChanged(draft, []object.Object{typed})
	if err != nil {
		return nil, false, err
	}
	for _, left := range carried.Left {
		s.findings = append(s.findings, finding.NewWarning(finding.Drops, finding.Rule, nil,
			fmt.Sprintf("Your change of %s in %s is not carried over: %s.", left.Path, pod.Ref, left.Why)))
	}
	return s, carried.Left == nil, nil
}

func nothingToCarry(to object.Ref, left []workload.Left) Refusal {
	if left == nil {
		return Refusal(fmt.Sprintf("the template of %s has this change already, so its new Pods get it", to))
	}
	var parts []string
	for _, l := range left {
		parts = append(parts, fmt.Sprintf("%s (%s)", l.Path, l.Why))
	}
	return Refusal(fmt.Sprintf("nothing can be carried to %s: %s", to, strings.Join(parts, ", ")))
}

// HandOver takes note that all of the buffer, as last read, lives on in another
// session's draft. Close then deletes this one's, unless the other is only in memory.
func (s *Session) HandOver(to *Session) {
	if s.buffer != nil && to.DraftID() != "" {
		s.buffer.handedOver = true
	}
}
