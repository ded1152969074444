// Package push judges a change against the server, and writes it.
//
// An Intent is what the user asks for. Prepare lays it on the live object, as a
// Plan. Trying a strategy on the Plan gives a Trial, which is what a review
// shows, and only a Trial can be pushed. None of them changes once it is made.
package push

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// Strategy is a way of pushing.
type Strategy string

// The strategies. Auto stands for one of the others.
const (
	Auto       Strategy = "auto"
	Patch      Strategy = "patch"
	ServerSide Strategy = "server-side"
	ClientSide Strategy = "client-side"
	Replace    Strategy = "replace"
	Recreate   Strategy = "recreate"
)

// Strategies lists all but Auto.
var Strategies = []Strategy{Patch, ServerSide, ClientSide, Replace, Recreate}

// ParseStrategy checks a strategy's name. An empty one is Auto.
func ParseStrategy(name string) (Strategy, error) {
	s := Strategy(cmp.Or(name, string(Auto)))
	if s != Auto && !slices.Contains(Strategies, s) {
		return "", fmt.Errorf("there is no strategy %q; use auto, patch, server-side, client-side, replace or recreate", name)
	}
	return s, nil
}

// DefaultManager is the field manager unless the user names another.
const DefaultManager = "kamend"

// CheckManager refuses a field manager's name as the server would.
func CheckManager(name string) error {
	const longest = 128
	if len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("a field manager's name is at most %d printable characters", longest)
	}
	return nil
}

// Cascade says what happens to the dependents of a deleted object.
type Cascade string

// The cascades.
const (
	Background Cascade = "background"
	Foreground Cascade = "foreground"
	Orphan     Cascade = "orphan"
)

// Cascades lists them, the default first.
var Cascades = []Cascade{Background, Foreground, Orphan}

// Options are the user's choices for a push. The zero value is the defaults.
type Options struct {
	Strategy Strategy
	// Manager is empty unless the user named one.
	Manager string
	// UsualManager stands in for DefaultManager, and does not count as named.
	UsualManager string
	// UsualStrategy is set if Strategy is only the config's default. It then gives
	// way where there is no choice, as for a release.
	UsualStrategy Strategy
	Force         bool
	Cascade       Cascade
}

// Filled returns o with the defaults spelled out.
func (o Options) Filled() Options {
	o.Strategy, o.Cascade = cmp.Or(o.Strategy, Auto), cmp.Or(o.Cascade, Background)
	o.Manager = cmp.Or(o.Manager, o.UsualManager, DefaultManager)
	return o
}

// Resolve fills in the defaults, and turns Auto into the strategy that keeps
// to the way the object is already managed.
func (p *Plan) Resolve(o Options) Options {
	named := o.Manager != ""
	if o = o.Filled(); o.Strategy != Auto && (p.Intent.rewrite == nil || o.Strategy != o.UsualStrategy) {
		return o
	}
	hasLastApplied := object.At(p.Live, "metadata", "annotations", object.LastApplied) != nil
	switch isFile := p.Intent.doc != nil; {
	case p.Intent.rewrite != nil:
		o.Strategy = Patch
	case owners.Applies(p.Live, o.Manager, p.Target.Subresource):
		o.Strategy = ServerSide
	case isFile && (p.Live == nil || named):
		o.Strategy = ServerSide
	case isFile && hasLastApplied:
		o.Strategy = ClientSide
	default:
		o.Strategy = Patch
	}
	return o
}

// Action is what a push does to its object.
type Action string

// The actions.
const (
	Updating   Action = "update"
	Creating   Action = "create"
	Recreating Action = "recreate"
	Deleting   Action = "delete"
	Releasing  Action = "release"
	Repairing  Action = "repair"
)

// Outcome is what a strategy would come to.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	Conflict    Outcome = "conflict"
	Rejected    Outcome = "rejected"
	Partial     Outcome = "partial"
	Unavailable Outcome = "unavailable"
)
