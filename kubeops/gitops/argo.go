package gitops

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/secret"
)

// argo is an Argo CD application.
type argo struct {
	name string
	// app is nil if it could not be read, and unread then says why.
	app    object.Object
	unread unread
	// project and settings, which is argocd-cm, are nil if they could not be read.
	project, settings object.Object
	// hasSwitch is false before Argo CD 3.1, which lacks automated.enabled.
	hasSwitch func() bool
	// locked is set if the user may not patch the application.
	locked bool
}

var argoManagers = []string{"argocd-controller", "argocd-application-controller"}

const respectIgnores = "RespectIgnoreDifferences=true"

func (argo) writesAs() []string { return argoManagers }

func (a argo) title() string { return strings.TrimSpace("Argo CD application " + a.name) }

func (a argo) automated() bool {
	settings := object.Map(a.app, "spec", "syncPolicy", "automated")
	return settings != nil && settings["enabled"] != false
}

// hasOption lets an object's own annotation overrule its application.
func (a argo) hasOption(o object.Object, option string) bool {
	own := strings.Split(strings.ReplaceAll(object.Annotation(o, "argocd.argoproj.io/sync-options"), " ", ""), ",")
	switchedOff := slices.Contains(own, strings.Replace(option, "=true", "=false", 1))
	return !switchedOff && slices.Contains(append(own, texts(object.List(a.app, "spec", "syncPolicy", "syncOptions"))...), option)
}

// nextSync says when the application next syncs, if drift alone does not make it.
func (a argo) nextSync() (when string, byHand bool) {
	switch {
	case a.skipped():
		return "once skip-reconcile is taken off it", true
	case !a.automated():
		return "at its next manual sync", true
	case windowsBlock(a.project, a.app, time.Now()):
		return "once its sync windows allow it", false
	case a.selfHeals():
		return "when it next syncs anything else", false
	}
	return "at the next commit to its source", false
}

// selfHeals is false too after a failed sync, since Argo CD does not try the same revision again.
func (a argo) selfHeals() bool {
	last, compared := object.Map(a.app, "status", "operationState"), object.Map(a.app, "status", "sync")
	failed := slices.Contains([]any{"Failed", "Error"}, last["phase"]) &&
		object.Equal(object.At(last, "syncResult", "revision"), compared["revision"]) && object.Equal(object.At(last, "syncResult", "revisions"), compared["revisions"])
	return object.At(a.app, "spec", "syncPolicy", "automated", "selfHeal") == true && a.automated() && !a.skipped() && !failed && !windowsBlock(a.project, a.app, time.Now())
}

func (a argo) skipped() bool {
	skip, _ := strconv.ParseBool(object.Annotation(a.app, "argocd.argoproj.io/skip-reconcile"))
	return skip
}

func (a argo) judge(e Edit) []Verdict {
	declared := e.declaredByLastApplied(argoManagers)
	if a.hasOption(e.Live, "ServerSideApply=true") || a.hasOption(e.Live, "Replace=true") {
		declared = e.declaredBy(argoManagers, nil)
	}
	if a.app == nil {
		return e.each(func(op change.Op) Verdict {
			return unknown(declared(op), a.title(), object.Ref{Kind: "Application"}, a.unread)
		})
	}
	if resourceIn(a.app, e.Live)["requiresPruning"] == true {
		return make([]Verdict, len(e.Ops)) // its source has dropped it
	}
	by, ignores, respects := object.RefOf(a.app), a.ignores(e), a.hasOption(nil, respectIgnores)
	// A hook is never compared with its source.
	heals := a.selfHeals() && object.Annotation(e.Live, "argocd.argoproj.io/hook") == ""
	// Drift that it sees starts a sync, and that reverts all the rest as well.
	syncsNow := heals && slices.ContainsFunc(e.Ops, func(op change.Op) bool { return declared(op) == yes && !ignores(op) })
	when, byHand := a.nextSync()
	soon := map[certainty]string{yes: "within seconds, as it self-heals", maybe: "within seconds"}
	return e.each(func(op change.Op) Verdict {
		sure, seen := declared(op), !ignores(op)
		if sure == no && !op.Removed && a.hasOption(e.Live, "Replace=true") {
			sure, seen = yes, false
		}
		switch {
		case respects && ignores(op):
			return Verdict{}
		case syncsNow, heals && seen:
			return reverts(sure, a.title(), by, finding.AtOnce, soon[sure]).pausable()
		case byHand && !a.automated() && heldForAnother(a.app, pause.ArgoEnabled):
			return reverts(sure, a.title(), by, finding.NextSync, "once another hotfix's pause is lifted").pausable()
		case byHand:
			return reverts(sure, a.title(), by, finding.NextSync, when).onlyByHand()
		}
		return reverts(sure, a.title(), by, finding.NextSync, when).pausable()
	})
}

// ignoreRules returns the application's and the installation's for an object.
func (a argo) ignoreRules(ref object.Ref) (rules []object.Object) {
	group := ref.GVK().Group
	for _, rule := range object.Maps(a.app, "spec", "ignoreDifferences") {
		fitsIfSet := func(field, value string) bool { return rule[field] == nil || rule[field] == "" || rule[field] == value }
		if glob(object.String(rule, "group"), group) && glob(object.String(rule, "kind"), ref.Kind) && fitsIfSet("name", ref.Name) && fitsIfSet("namespace", ref.Namespace) {
			rules = append(rules, rule)
		}
	}
	var legacy object.Object
	_ = yaml.Unmarshal([]byte(object.String(a.settings, "data", "resource.customizations")), &legacy) // Argo CD would not run with a broken one
	customized := []string{
		object.String(a.settings, "data", "resource.customizations.ignoreDifferences.all"),
		object.String(a.settings, "data", "resource.customizations.ignoreDifferences."+strings.TrimPrefix(group+"_"+ref.Kind, "_")),
	}
	for key := range legacy {
		if groups, kinds := path.Split(key); glob(strings.TrimSuffix(groups, "/"), group) && glob(kinds, ref.Kind) {
			customized = append(customized, object.String(legacy, key, "ignoreDifferences"))
		}
	}
	for _, text := range customized {
		var rule object.Object
		if yaml.Unmarshal([]byte(text), &rule) == nil && rule != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// glob matches as Argo CD does, where a star also stands for slashes.
func glob(pattern, name string) bool {
	flat := strings.NewReplacer("/", "\x00")
	matches, _ := path.Match(flat.Replace(pattern), flat.Replace(name))
	return matches
}

func blindSpotOf(rules []object.Object) (b blindSpot) {
	for _, rule := range rules {
		b.pointers = append(b.pointers, texts(object.List(rule, "jsonPointers"))...)
		b.expressions = append(b.expressions, texts(object.List(rule, "jqPathExpressions"))...)
	}
	return b
}

func (a argo) ignores(e Edit) func(change.Op) bool {
	rules := a.ignoreRules(object.RefOf(e.Live))
	hides := blindSpotOf(rules).hides(e)
	trusted := slices.ContainsFunc(rules, func(rule object.Object) bool {
		return slices.Contains(texts(object.List(rule, "managedFieldsManagers")), e.Manager)
	})
	// A manager owns nothing of a field that it has removed.
	return func(op change.Op) bool {
		return hides(op) || trusted && (!op.Removed || len(op.Path.WholeList()) < len(op.Path))
	}
}

func (a argo) isLocked(Edit) bool { return a.locked }

func (a argo) pauses(e Edit, reverted []change.Op) []option {
	if a.app == nil {
		return nil
	}
	var options []option
	ref, op := object.RefOf(e.Live), reverted[0]
	rule := ruleFor(e.Live, op.Path)
	oneValue := len(reverted) == 1 && rule != nil && object.Equal(rule, ruleFor(e.Desired, op.Path)) && !op.Added && !op.Removed && !e.Recreates
	// An ApplicationSet would have to overlook the rules, Replace heeds none, and a Secret's source may have stringData in place of data.
	if oneValue && !isDerived(a.app) && !a.hasOption(e.Live, "Replace=true") && !pause.IsTool(ref) && !secret.IsRef(ref) {
		for field, value := range map[string]string{"kind": ref.Kind, "name": ref.Name, "group": ref.GVK().Group, "namespace": ref.Namespace} {
			if value != "" {
				rule[field] = value
			}
		}
		narrow := option{of: a.title() + " for " + pause.FieldName(op.Path), on: a.app, edits: []pause.Edit{pause.Append(a.app, pause.ArgoIgnores, rule)}, stops: "Commits to all else still arrive."}
		if !a.hasOption(nil, respectIgnores) {
			narrow.edits = append(narrow.edits, pause.Append(a.app, pause.ArgoOptions, respectIgnores))
			if len(object.List(a.app, "spec", "ignoreDifferences")) > 0 {
				narrow.stops = "Its syncs now also skip the other fields that it ignores. Commits to all else still arrive."
			}
		}
		options = append(options, narrow)
	}
	if !a.automated() {
		return options
	}
	off, how := pause.Set(a.app, pause.ArgoEnabled, false), ", with automated.enabled: false"
	if !a.hasSwitch() {
		off, how = pause.Set(a.app, pause.ArgoAutomated, nil), ", by removing automated"
	}
	return append(options, option{
		of: a.title(), how: how, on: a.app, edits: []pause.Edit{off}, stops: "None of its objects is updated or healed until you lift the pause. A manual sync still reverts this.",
	})
}
