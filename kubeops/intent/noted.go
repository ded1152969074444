package intent

import "github.com/kamend/kamend/kubeops/finding"

// Noted is an intent with findings about where it came from.
type Noted struct {
	Intent
	Findings []finding.Finding
}

// Goal implements Intent.
func (n Noted) Goal(now State) Goal {
	g := n.Intent.Goal(now)
	g.add(n.Findings...)
	return g
}
