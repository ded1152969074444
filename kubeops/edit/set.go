package edit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kamend/kamend/kubeops/assign"
	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Set is a change that is stated by paths.
type Set struct {
	Targets     []cluster.Target
	Assignments []assign.Assignment
	// WhereFound is set if the targets were not named one by one. An assignment must
	// then match in one of them, and not in each.
	WhereFound bool
}

// unwritten is a change that has no buffer until the user asks to edit it.
type unwritten struct {
	draft store.Draft
	typed []object.Object
}

// Set starts a session for assignments. A path that matches nothing is a Refusal.
func (w Workspace) Set(ctx context.Context, set Set) (*Session, error) {
	bases, schemas, err := w.Read(ctx, set.Targets)
	if err != nil {
		return nil, err
	}
	edits, misses, err := set.apply(bases, schemas)
	if err != nil {
		return nil, err
	}
	s, subresource := w.Run(), set.Targets[0].Subresource
	s.unwritten = &unwritten{draft: store.Draft{Origin: w.origin(), View: string(tidy.Clean), Subresource: subresource, Bases: bases}}
	var passed []object.Ref
	for i, t := range set.Targets {
		clean := intent.Show(bases[i], tidy.Clean, subresource, schemas[i])
		shown, typed := change.Frame(bases[i], edits[i].Result(), clean, schemas[i])
		shown, typed = secret.Decode(shown), secret.Decode(typed)
		subject := intent.Subject{Ref: t.Ref(), Subresource: subresource}
		in, err := intent.Set(intent.Opened{Subject: subject, View: tidy.Clean, Base: bases[i], Shown: shown, Schema: schemas[i]}, typed)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Ref(), err)
		}
		if len(misses[i]) == len(set.Assignments) {
			passed = append(passed, t.Ref())
			for n := range misses[i] {
				misses[i][n].Severity = finding.Note // one notice names them all
			}
		}
		if misses[i] != nil {
			in = intent.Noted{Intent: in, Findings: misses[i]}
		}
		s.intents = append(s.intents, intent.Hotfix{Intent: in, Fields: edits[i].Places()})
		s.unwritten.add(t.Ref(), shown, typed)
	}
	if passed != nil {
		s.notices = append(s.notices, fmt.Sprintf("Left out, for having no such field: %s.", text.ListOf(passed)))
	}
	return s, nil
}

// apply returns an edit of each object with the assignments made, and a warning for each that it has no place for.
func (set Set) apply(bases []object.Object, schemas []*schema.Schema) (edits []*assign.Edit, misses [][]finding.Finding, err error) {
	edits, misses = make([]*assign.Edit, len(bases)), make([][]finding.Finding, len(bases))
	for i, base := range bases {
		edits[i] = assign.NewEdit(base, schemas[i])
	}
	for _, a := range set.Assignments {
		verb, missed := "set", 0
		if a.Unset {
			verb = "unset"
		}
		what := verb + " " + assign.Spell(a.Path)
		for i, t := range set.Targets {
			err := edits[i].Make(a)
			if err == nil {
				continue
			}
			if missed++; !set.WhereFound || !errors.As(err, new(assign.Miss)) || len(bases) == 1 {
				return nil, nil, Refusal(fmt.Sprintf("cannot %s in %s: %s", what, t.Ref(), err))
			} else if missed == len(bases) {
				return nil, nil, Refusal(fmt.Sprintf("cannot %s in any of the %d objects. In %s, %s", what, missed, t.Ref(), err))
			}
			misses[i] = append(misses[i], finding.NewWarning(finding.Ignored, finding.Rule, nil, text.Safe(fmt.Sprintf("Not %s here: %s.", verb, strings.SplitN(err.Error(), ";", 2)[0]))))
		}
	}
	return edits, misses, nil
}

func (u *unwritten) add(ref object.Ref, shown, typed object.Object) {
	u.draft.Objects, u.draft.Shown, u.typed = append(u.draft.Objects, ref), append(u.draft.Shown, shown), append(u.typed, typed)
}

// draftUnwritten puts the session's change in a buffer, and gives errs their lines in it, less the header.
func (s *Session) draftUnwritten(errs []finding.Finding) error {
	u := s.unwritten
	err := s.beginChanged(u.draft, u.typed)
	if err != nil {
		return err
	}
	s.intents, s.unwritten = nil, nil
	if docs, _ := manifest.Parse("", manifest.PrintAll(u.typed)); len(docs) == 1 {
		for i, f := range errs {
			if f.Path != nil {
				errs[i].Line = docs[0].Line(f.Path)
			}
		}
	}
	return nil
}
