package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
)

// onlyDeletes reports whether the review is of deletions alone, for which no strategy or manager matters.
func (s *shown) onlyDeletes() bool {
	return !slices.ContainsFunc(s.Trials, func(t *push.Trial) bool { return t.Action != intent.Deleting })
}

// manyDeletionsDialog asks for several deletions at once, or is nil if that is not what comes next.
// In place of each name, the user types how many objects go, and that data goes with them.
func (c confirmation) manyDeletionsDialog(env screen.Env) screen.Model {
	if c.open[0].Action != intent.Deleting {
		return nil
	}
	answered := confirmation{review: c.review, consent: c.consent}
	answered.consent.Given = slices.Clone(c.consent.Given)
	var deleted, withData []object.Ref
	var statements []string
	for _, q := range c.open {
		if q.Action != intent.Deleting || q.Context != c.open[0].Context {
			answered.open = append(answered.open, q)
			continue
		}
		answered.consent.Given = append(answered.consent.Given, q)
		switch q.Risk {
		case push.Deletion:
			deleted = append(deleted, q.Ref)
		case push.DataLoss:
			withData = append(withData, q.Ref)
		default:
			statements = append(statements, q.Statement())
		}
	}
	if len(deleted) < 2 {
		return nil
	}
	statements = append(statements, "This deletes "+text.ListOf(deleted)+acrossNamespaces(deleted)+".")
	phrase := fmt.Sprintf("delete %d", len(deleted))
	if withData != nil {
		statements, phrase = append(statements, "The data in "+text.ListOf(withData)+" is deleted too."), phrase+" with data"
	}
	return wordPrompt(env, strings.Join(statements, " "), phrase, answered)
}

func acrossNamespaces(refs []object.Ref) string {
	namespaces := map[string]bool{}
	for _, ref := range refs {
		if ref.Namespace != "" {
			namespaces[ref.Namespace] = true
		}
	}
	if len(namespaces) < 2 {
		return ""
	}
	return ", in " + text.Count(len(namespaces), "namespace")
}
