// Package impact tells what follows from a change once the server has accepted
// it: who will undo it, whom it will trip, and what it restarts or deletes.
// Its findings are warnings and notes; none stops a push.
package impact

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// Change is a push under review.
type Change struct {
	// Live is nil for a create, which has no consequences to report.
	Live, Desired object.Object
	Ops           []change.Op
	// Pushed are the paths of those Ops that were made earlier, so that Live has them too.
	Pushed      []object.Path
	Subresource string
	Manager     string
	// Applying is true if the push is a server-side apply.
	Applying bool
	// FromFile is set if the user gave a manifest.
	FromFile bool
	Facts    Facts
	// Flags end every command that a finding prints, such as "-n shop".
	Flags string
}

// Of returns the consequences of ch, gravest first. Each has the path of the
// first edited field that it concerns.
func Of(ch Change) []finding.Finding {
	if ch.Live == nil || len(ch.Ops) == 0 {
		return nil
	}
	if f := ch.lastFinalizer(); f != nil {
		return f
	}
	all := slices.Concat(ch.managed(), ch.rollout())
	finding.Sort(all)
	return all
}

func (ch Change) lastFinalizer() []finding.Finding {
	path, edited := ch.edits("metadata", "finalizers")
	ref := object.RefOf(ch.Live)
	held := len(object.List(ch.Desired, "metadata", "finalizers")) > 0 ||
		ref.Type() == "Namespace" && len(object.List(ch.Live, "spec", "finalizers")) > 0
	if !edited || held || ch.Subresource != "" || !object.Terminating(ch.Live) {
		return nil
	}
	return remark(finding.Deletes, finding.Warning, path,
		"This "+ref.Kind+" is being deleted. Without its last finalizer it goes for good, and any clean-up still due is skipped.")
}

// edits returns the first edited path at, above or below a chain of map keys.
func (ch Change) edits(keys ...string) (object.Path, bool) {
	for _, op := range ch.Ops {
		if op.Path.Overlaps(object.Fields(keys...)) {
			return op.Path, true
		}
	}
	return nil, false
}

// command spells a kamend command on an object, for the user to paste.
func (ch Change) command(verb string, ref object.Ref, args ...string) string {
	kind := ref.Kind
	if !cluster.BuiltIn(ref.GVK().Group) {
		kind = ref.Type()
	}
	words := []string{text.Program, verb, text.Shell(strings.ToLower(kind) + "/" + ref.Name)}
	for _, a := range args {
		words = append(words, text.Shell(a))
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + strings.TrimSpace(ch.Flags))
}

func remark(kind finding.Kind, severity finding.Severity, path object.Path, message string) []finding.Finding {
	return []finding.Finding{{Kind: kind, Severity: severity, Source: finding.Rule, Path: path, Message: text.Safe(message)}}
}

// number returns the integer under keys, or fallback.
func number(o object.Object, fallback int, keys ...string) int {
	switch n := object.At(o, keys...).(type) {
	case int64:
		return int(n)
	case float64:
		return int(n)
	}
	return fallback
}

func replicas(o object.Object) int {
	if object.RefOf(o).Type() == scaleType {
		return number(o, 0, "spec", "replicas") // a Scale leaves out a zero
	}
	return number(o, 1, "spec", "replicas")
}
