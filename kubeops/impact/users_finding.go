package impact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/refs"
	"github.com/kamend/kamend/kubeops/text"
)

// effects has a sentence for one user and for several, in the order of the finding.
var effects = [...]struct{ one, several string }{
	needsRestart: {
		"%s will not see this until it is restarted: r on screen, or --restart-users.",
		"%s will not see this until they are restarted: r on screen, or --restart-users.",
	},
	needsNewPods: {
		"%s will not see this, and has no restart: only a new Pod gets it.",
		"%s will not see this, and have no restart: only new Pods get it.",
	},
	heldBack: {"%s holds back its rollout, so only its new Pods are sure to see this.", "%s hold back their rollouts, so only their new Pods are sure to see this."},
	runsOut:  {"%s is running, and will not see this.", "%s are running, and will not see this."},
	rollsOut: {"%s gets this with the new Pods of this push.", "%s get this with the new Pods of this push."},
	refreshes: {
		"%s gets the changed file in a minute or two, but its program may not read it again.",
		"%s get the changed file in a minute or two, but their programs may not read it again.",
	},
	nextRun:  {"%s gets this at its next run.", "%s get this at their next runs."},
	noPods:   {"%s needs no restart: any Pod that it starts gets this.", "%s need no restart: any Pod that they start gets this."},
	nextPull: {"%s uses this at its next image pull.", "%s use this at their next image pulls."},
	waits: {
		"%s cannot start Pods without this. Any that are stuck for it start by themselves.",
		"%s cannot start Pods without this. Any that are stuck for it start by themselves.",
	},
}

// Findings say when each of the users sees the change, and which workloads could
// not be looked at. Restarting is set if the user has asked for their restarts.
func (c Config) Findings(w Workloads, users []User, restarting bool) []finding.Finding {
	changed := c.changedKeys()
	if len(changed) == 0 {
		return nil
	}
	var findings []finding.Finding
	// To advise a restart of a user that loses its key would be to advise an outage. It has an in-use finding.
	users = slices.DeleteFunc(slices.Clone(users), func(u User) bool { return u.loses })
	if len(users) > 0 {
		used := max(0, slices.IndexFunc(changed, func(p object.Path) bool {
			return slices.ContainsFunc(users[0].uses, func(r refs.Reference) bool { return reads(r, p) })
		}))
		findings = usersFinding(users, changed[used])
		findings[0].Detail = w.detail(users)
	}
	// What is made anew seldom has users, so its review does not bring them up.
	if c.Live != nil || restarting {
		findings = append(findings, w.gap(changed[0], restarting)...)
	}
	return findings
}

func usersFinding(users []User, path object.Path) []finding.Finding {
	severity := finding.Note
	var sentences []string
	var byEffect [len(effects)][]object.Ref
	for _, u := range users {
		byEffect[u.effect] = append(byEffect[u.effect], u.Ref)
	}
	for e, named := range byEffect {
		if len(named) == 0 {
			continue
		}
		format := effects[e].several
		if len(named) == 1 {
			format = effects[e].one
		}
		sentences = append(sentences, fmt.Sprintf(format, text.ListOf(named)))
		if effect(e) == needsRestart || effect(e) == needsNewPods {
			severity = finding.Warning
		}
	}
	return remark(finding.Rollout, severity, path, strings.Join(sentences, " "))
}

// detail lists every user, with how it uses the values that change.
func (w Workloads) detail(users []User) string {
	lines := []string{"Used by:"}
	for _, u := range users {
		var ways []string
		for _, r := range u.uses {
			way := string(r.Use)
			if r.Key != "" {
				way = r.Key + " by " + way
			}
			if !slices.Contains(ways, way) {
				ways = append(ways, way)
			}
		}
		lines = append(lines, text.Safe(fmt.Sprintf("  %s: %s", u.Ref, strings.Join(ways, ", "))))
	}
	if len(w.unlisted) > 0 {
		lines = append(lines, fmt.Sprintf("Not checked, since they could not be listed: %s.", strings.Join(w.unlisted, ", ")))
	}
	if len(w.capped) > 0 {
		lines = append(lines, fmt.Sprintf("Of the other %s, only the first %d were checked.", text.List(w.capped), mostOfMany))
	}
	return strings.Join(lines, "\n")
}

// gap says that users may have been missed. That stops a push only if restarts
// were asked for, and kamend cannot tell of what.
func (w Workloads) gap(path object.Path, restarting bool) []finding.Finding {
	hidden, allHidden := w.Hidden()
	switch {
	case w.Err != nil && restarting:
		f := remark(finding.Unreachable, finding.Error, path, "Cannot tell what to restart: the workloads could not be listed. Try again.")
		f[0].Detail = text.Safe(w.Err.Error())
		return f
	case w.Err != nil:
		return remark(finding.Rollout, finding.Note, path, "The workloads could not be listed, so some may use this and need a restart.")
	case len(hidden) == 0:
		return nil
	case allHidden && restarting:
		return remark(finding.Forbidden, finding.Error, path,
			"Cannot tell what to restart: you may not list workloads. Push without --restart-users, then name them to "+text.Program+" restart.")
	case allHidden:
		return remark(finding.Rollout, finding.Note, path, "You may not list workloads, so kamend cannot tell which need a restart.")
	case restarting:
		return remark(finding.Rollout, finding.Warning, path,
			fmt.Sprintf("You may not list %s, so none is restarted. Name any that use this to %s restart.", text.List(hidden), text.Program))
	}
	return remark(finding.Rollout, finding.Note, path, fmt.Sprintf("You may not list %s, so kamend cannot tell if one needs a restart.", text.List(hidden)))
}
