package main

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/push"
)

// consent answers from the flags what a review on the screen would ask.
func (c *cli) consent(review push.Review) push.Consent {
	// A script that names a context means no other, protected or not.
	protects := func(context string) bool { return c.write.confirmContext != "" || c.config.Protects(context) }
	consent := push.Consent{Policy: push.Policy{Protects: protects}, Explain: c.write.howToConfirm}
	for _, needed := range review.Confirmations(consent.Policy) {
		if c.write.howToConfirm(needed) == "" {
			consent.Given = append(consent.Given, needed)
		}
	}
	return consent
}

// howToConfirm names the flag that a confirmation lacks, or is "" if it is given.
// For a deletion, --yes is enough.
func (w writeFlags) howToConfirm(c push.Confirmation) string {
	switch {
	case c.Risk == push.ProtectedContext && w.confirmContext == "":
		return fmt.Sprintf("%s Pass --confirm-context %s.", c.Statement(), c.Context)
	case c.Risk == push.ProtectedContext && w.confirmContext != c.Context:
		return fmt.Sprintf("The context is %s, not %s as --confirm-context says.", c.Context, w.confirmContext)
	case c.Risk == push.NewName && !w.copy:
		return "If the new name or namespace is no typo, pass --copy."
	case c.Risk == push.DataLoss && !w.allowDataLoss:
		return c.Statement() + " If that is meant, pass --allow-data-loss."
	}
	return ""
}
