// Package gitops knows the tools that keep an object as they want it: Argo CD,
// Flux, Helm, and others. For each it says how to detect it, what becomes of a
// change under it, and how to pause it.
//
// A Finder reads the objects that manage one. The rest is pure.
package gitops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// tools has, for each, what finds it on an object and reads its settings. That returns nil if it is not there.
var tools = []func(reader, object.Object) keeper{
	findArgo, findApplicationSet, findKustomization, findHelmRelease, findHelm,
	findKEDA, findVPA, findExternalSecret, findByMarks,
}

// keeper is a tool that manages one object.
type keeper interface {
	// judge returns a verdict for each of the edit's operations. The zero Verdict is a change that stays.
	judge(Edit) []Verdict
	// writesAs returns the names of its field managers.
	writesAs() []string
}

// Keepers are all that manage one object. The zero value is none.
type Keepers []keeper

// Edit is a change to an object, as it will be pushed.
type Edit struct {
	// Desired has what the strategy writes besides the change, such as last-applied.
	Live, Desired object.Object
	Ops           []change.Op
	Manager       string
	// Applies is set for a server-side apply.
	Applies bool
	// Recreates is set if the object is gone for a moment.
	Recreates bool
	// Scales is set for a write to the scale subresource.
	Scales bool
	// Pushed are the paths of those Ops that were made earlier, so that Live has them too.
	Pushed []object.Path

	// pausedAt is when the pause for what is Pushed was made, if there is one.
	pausedAt time.Time
	// allDeclared takes it that the tool's source sets each field.
	allDeclared bool
	// bySpelling takes 500m to differ from 0.5, as the server does when it looks for conflicts.
	bySpelling bool
	index      *owners.Index
}

// Deletion returns the edit that deletes an object.
func Deletion(live object.Object) Edit {
	return Edit{Live: live, Desired: live, Ops: []change.Op{{Removed: true}}, allDeclared: true}
}

func (e Edit) deletes() bool { return len(e.Ops) == 1 && e.Ops[0].Path == nil }

// each judges the operations one by one.
func (e Edit) each(judge func(change.Op) Verdict) []Verdict {
	verdicts := make([]Verdict, len(e.Ops))
	for i, op := range e.Ops {
		verdicts[i] = judge(op)
	}
	return verdicts
}

// Verdict is what a tool does about one changed field.
type Verdict struct {
	Fate finding.Fate
	// By is the object that manages this one, if that is known.
	By      object.Ref
	Message string
	// Pausable is set if a pause would keep the change. From Judge, it is set only if the user can make that.
	Pausable bool
	// ByHelm is set for the helm command, of which all is true that is of any field manager.
	ByHelm bool
	// Conflicts is set if the tool does not revert the change, but stops at it.
	Conflicts bool
	// attended is set if nothing happens until a person acts. Only a narrow pause adds to that.
	attended bool
	// unread says why the managing object could not be read.
	unread string
	// ofDeletion is the Message if the object is deleted.
	ofDeletion string
}

// Judge returns, for each of the edit's operations, the verdicts of those that revert it.
func (all Keepers) Judge(e Edit) [][]Verdict {
	verdicts := make([][]Verdict, len(e.Ops))
	for _, k := range all {
		for i, v := range offer(k, e, judge(k, e)) {
			if v.Fate != "" {
				verdicts[i] = append(verdicts[i], v)
			}
		}
	}
	return verdicts
}

func judge(k keeper, e Edit) []Verdict {
	e.index = owners.NewIndex(e.Live)
	verdicts := k.judge(e)
	for i, op := range e.Ops {
		if op.Path.Under(object.ManagedFieldsPath) || op.Path.Under(object.LastAppliedPath) {
			verdicts[i] = Verdict{}
		}
		if e.deletes() {
			verdicts[i].Message = cmp.Or(verdicts[i].ofDeletion, verdicts[i].Message)
		}
	}
	return verdicts
}

// SpeakFor reports whether the verdicts say all that there is to say of a field manager.
func (all Keepers) SpeakFor(manager string) bool {
	return slices.ContainsFunc(all, func(k keeper) bool { return slices.Contains(k.writesAs(), manager) })
}

// KeepLastApplied reports whether last-applied is a tool's, whoever wrote it last.
func (all Keepers) KeepLastApplied() bool { return all.SpeakFor(argoManagers[0]) }

// KnowSourceOf reports whether what a field manager applies is on record, so that its next run
// leaves alone a change with no verdict, whatever it owns now.
func (all Keepers) KnowSourceOf(manager string) bool {
	return slices.ContainsFunc(all, func(k keeper) bool {
		h, isHelm := k.(helm)
		return isHelm && h.manifest != nil && manager == HelmManager
	})
}

// SpeakForController is SpeakFor for the object that controls this one.
func SpeakForController(owner object.Ref) bool {
	return slices.Contains([]string{
		"ApplicationSet.argoproj.io", "ExternalSecret.external-secrets.io", "SealedSecret.bitnami.com", "Certificate.cert-manager.io",
	}, owner.Type())
}

// reverts words a verdict: "Flux Kustomization apps reverts this within 10m."
func reverts(sure certainty, who string, by object.Ref, fate finding.Fate, when string) Verdict {
	switch sure {
	case no:
		return Verdict{}
	case maybe:
		return Verdict{Fate: fate, By: by, Message: fmt.Sprintf("%s may revert this %s, if its source has this field.", who, when)}
	}
	return Verdict{Fate: fate, By: by, Message: fmt.Sprintf("%s reverts this %s.", who, when), ofDeletion: fmt.Sprintf("%s makes this again %s.", who, when)}
}

func (v Verdict) pausable() Verdict {
	v.Pausable = v.Fate != ""
	return v
}

func (v Verdict) onlyByHand() Verdict {
	v.attended = v.Fate != ""
	return v
}

// unknown is the verdict under a managing object that could not be read.
func unknown(sure certainty, who string, by object.Ref, unread unread) Verdict {
	if sure == no {
		return Verdict{}
	}
	why := unread.clause("the " + by.Kind)
	if by.Name == "" || by.Namespace == "" {
		by = object.Ref{}
	}
	const sentence = "%s may %s. kamend cannot tell when, as %s."
	return Verdict{Fate: finding.Unknown, By: by, unread: why, Message: fmt.Sprintf(sentence, who, "revert this", why), ofDeletion: fmt.Sprintf(sentence, who, "make this again", why)}
}

// marked reports whether a label or an annotation has one of the values.
func marked(o object.Object, key string, values ...string) bool {
	return slices.ContainsFunc(values, func(v string) bool {
		return strings.EqualFold(object.Label(o, key), v) || strings.EqualFold(object.Annotation(o, key), v)
	})
}

// writtenBy reports whether any of the managers has an entry in o.
func writtenBy(o object.Object, managers ...string) bool {
	return slices.ContainsFunc(object.Maps(o, "metadata", "managedFields"), func(entry object.Object) bool {
		return slices.Contains(managers, object.String(entry, "manager"))
	})
}

// isDerived reports whether a controller made o, and so may have copied to it the marks of a tool that does not manage it.
func isDerived(o object.Object) bool {
	_, controlled := object.Controller(o)
	return controlled || object.RefOf(o).Type() == "Endpoints"
}

// texts returns the items of a list that are strings.
func texts(list []any) (all []string) {
	for _, item := range list {
		if s, ok := item.(string); ok {
			all = append(all, s)
		}
	}
	return all
}
