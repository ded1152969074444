// Package finding is what kamend has to say about a change before it is pushed.
package finding

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Finding is one remark. Its JSON form is part of the report.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Source   Source   `json:"source"`
	// Line counts from 1 in the buffer or file; 0 means none.
	Line int         `json:"line,omitempty"`
	Path object.Path `json:"path,omitempty"`
	// TextLine counts from 1 in the text at Path, if it is about one line of that.
	TextLine int `json:"-"`
	// Message is a sentence or two: what is wrong, and the way out.
	Message string `json:"message"`
	// Detail is the long form, such as the server's own text.
	Detail string `json:"detail,omitempty"`
	// Fate says when the change is reverted, and By which object has that done.
	Fate Fate       `json:"fate,omitempty"`
	By   object.Ref `json:"by,omitzero"`
	// Pausable is set if a pause would keep the change.
	Pausable bool `json:"pausable,omitempty"`
	// Related are the other objects that it is about, for the user to go to.
	Related []object.Ref `json:"related,omitempty"`
}

// Kind classifies a finding for scripts.
type Kind string

// The kinds of finding.
const (
	Syntax           Kind = "syntax"
	UnknownField     Kind = "unknown-field"
	Invalid          Kind = "invalid"
	Immutable        Kind = "immutable"
	Ignored          Kind = "ignored"
	Mutated          Kind = "mutated"
	Conflict         Kind = "conflict"
	Drops            Kind = "drops"
	ConcurrentChange Kind = "concurrent-change"
	Managed          Kind = "managed"
	Rollout          Kind = "rollout"
	LastApplied      Kind = "last-applied"
	Forbidden        Kind = "forbidden"
	ServerWarning    Kind = "server-warning"
	Unchecked        Kind = "unchecked"
	Copy             Kind = "copy"
	Deletes          Kind = "deletes"
	Whitespace       Kind = "whitespace"
	StaleDefault     Kind = "stale-default"
	Undo             Kind = "undo"
	Replay           Kind = "replay"
	Unreachable      Kind = "unreachable"
	Reference        Kind = "reference"
	InUse            Kind = "in-use"
	Outage           Kind = "outage"
	Content          Kind = "content"
	Pause            Kind = "pause"
)

// Fate is when a change is reverted.
type Fate string

// The fates. A change that stays has none.
const (
	AtOnce     Fate = "at-once"
	OnInterval Fate = "on-interval"
	// NextSync is at a commit, an upgrade or a manual sync.
	NextSync Fate = "next-sync"
	Unknown  Fate = "unknown"
)

// Severity says whether a finding stops a push: only an Error does.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Source says where a finding came from.
type Source string

// The sources.
const (
	Rule   Source = "rule"
	Schema Source = "schema"
	Server Source = "server"
	Owners Source = "owners"
)

// NewError returns a finding that stops a push.
func NewError(kind Kind, source Source, at object.Path, message string) Finding {
	return Finding{Kind: kind, Severity: Error, Source: source, Path: at, Message: message}
}

// NewWarning returns a finding that the user should read before a push.
func NewWarning(kind Kind, source Source, at object.Path, message string) Finding {
	return Finding{Kind: kind, Severity: Warning, Source: source, Path: at, Message: message}
}

// NewNote returns a finding that only informs.
func NewNote(kind Kind, source Source, at object.Path, message string) Finding {
	return Finding{Kind: kind, Severity: Note, Source: source, Path: at, Message: message}
}

// Only returns the findings of the given kinds.
func Only(findings []Finding, kinds ...Kind) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !slices.Contains(kinds, f.Kind) })
}

// AnyError reports whether a finding stops a push.
func AnyError(findings []Finding) bool {
	_, found := FirstError(findings)
	return found
}

// FirstError returns the first finding that stops a push.
func FirstError(findings []Finding) (Finding, bool) {
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Severity == Error })
	if i < 0 {
		return Finding{}, false
	}
	return findings[i], true
}

// Has reports whether any finding is of the given kind.
func Has(findings []Finding, kind Kind) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == kind })
}

// Sort puts the gravest findings first, and otherwise keeps their order.
func Sort(findings []Finding) {
	order := []Severity{Error, Warning, Note}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
}
