package push

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/impact"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/verdict"
)

// Policy is what the user's config asks to have confirmed, beyond what always is.
type Policy struct {
	// Protects reports whether a context is protected. It may be nil.
	Protects func(context string) bool
}

// Risk is why a push needs a Confirmation.
type Risk int

// The risks.
const (
	// NewName is a copy, which may be a typo in the name or namespace.
	NewName Risk = iota
	ProtectedContext
	Deletion
	// DataLoss is stored data that goes with a Deletion.
	DataLoss
)

// Confirmation is something that the user must agree to before a push. A screen
// prompts for each, and a command maps each to a flag.
type Confirmation struct {
	Risk    Risk
	Context string
	// Ref is the object. For a context it is one that stands for them all.
	Ref    object.Ref
	Action intent.Action
}

// Statement says what the user agrees to.
func (c Confirmation) Statement() string {
	switch {
	case c.Risk == NewName && c.Ref.Namespace != "":
		return "This creates " + c.Ref.String() + " in " + c.Ref.Namespace + ". The original stays as it is."
	case c.Risk == NewName:
		return "This creates " + c.Ref.String() + ". The original stays as it is."
	case c.Risk == ProtectedContext:
		return "The context " + c.Context + " is protected."
	case c.Risk == DataLoss:
		return "The data in " + c.Ref.String() + " is deleted with it."
	case c.Action == intent.Recreating:
		return "This deletes " + c.Ref.String() + ", and creates it anew."
	}
	return "This deletes " + c.Ref.String() + "."
}

// Word is what the user types on a screen to agree, or "" if a yes will do.
// Typing it once agrees to each confirmation with the same Ref.
func (c Confirmation) Word() string {
	switch {
	case c.Risk == NewName:
		return ""
	case c.Ref.Name == "":
		return strings.ToLower(c.Ref.Kind) // the server is yet to name it
	}
	return c.Ref.Name
}

// Confirmations lists what the user must agree to before r is pushed, in the
// order in which to ask.
func (r Review) Confirmations(policy Policy) []Confirmation {
	var copies, protections, deletions []Confirmation
	protected := map[string]int{}
	for _, t := range r.Trials {
		if t.Unchanged || t.Outcome != verdict.OK {
			continue
		}
		context := t.Plan.Item.Cluster.Info.Context
		confirm := func(risk Risk) Confirmation { return Confirmation{risk, context, t.Plan.Ref, t.Action} }
		if t.Plan.IsCopy {
			copies = append(copies, confirm(NewName))
		}
		if t.Deletes() {
			deletions = append(deletions, confirm(Deletion))
		}
		if t.Deletes() && impact.LosesData(t.Plan.Live) || t.ownsData {
			deletions = append(deletions, confirm(DataLoss))
		}
		// An object that is deleted stands for the context, since its name is typed anyway.
		switch at, listed := protected[context]; {
		case policy.Protects == nil || !policy.Protects(context):
		case !listed:
			protected[context], protections = len(protections), append(protections, confirm(ProtectedContext))
		case t.Deletes() && !protections[at].Action.Deletes():
			protections[at] = confirm(ProtectedContext)
		}
	}
	return slices.Concat(copies, protections, deletions)
}

// Consent is the user's side of a review's Confirmations.
type Consent struct {
	Policy Policy
	// Given are those that the user has agreed to.
	Given []Confirmation
	// Explain says why one is not given, and how to give it. It may be nil.
	Explain func(Confirmation) string
}

// missing returns, for each trial that lacks a confirmation, the error that says so.
func (c Consent) missing(r Review) map[*Trial]finding.Finding {
	given, errs := map[Confirmation]bool{}, map[*Trial]finding.Finding{}
	for _, confirmation := range c.Given {
		given[confirmation] = true
	}
	for _, needed := range r.Confirmations(c.Policy) {
		if given[needed] {
			continue
		}
		kind := map[Risk]finding.Kind{NewName: finding.Copy, ProtectedContext: finding.Forbidden, Deletion: finding.Deletes, DataLoss: finding.Deletes}[needed.Risk]
		message := needed.Statement() + " That was not confirmed."
		if c.Explain != nil {
			message = c.Explain(needed)
		}
		for _, t := range r.Trials {
			concerns := t.Plan.Item.Cluster.Info.Context == needed.Context && (t.Plan.Ref == needed.Ref || needed.Risk == ProtectedContext)
			if _, has := errs[t]; concerns && !t.Unchanged && (!has || needed.Risk == ProtectedContext) {
				errs[t] = finding.NewError(kind, finding.Rule, nil, message)
			}
		}
	}
	return errs
}
