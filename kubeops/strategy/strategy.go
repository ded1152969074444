// Package strategy holds the ways of pushing. Each is one entry in the table
// All, and turns a Goal into a Request. The package is pure: it sends nothing.
package strategy

import (
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/owners"
)

// Name names a strategy.
type Name string

// The names. Auto stands for one of the others.
const (
	Auto       Name = "auto"
	Patch      Name = "patch"
	ServerSide Name = "server-side"
	ClientSide Name = "client-side"
	Replace    Name = "replace"
	Recreate   Name = "recreate"
)

// Strategy is one way of pushing.
type Strategy struct {
	Name Name
	// About is a sentence for the picker.
	About string
	// Applies is true if the server decides by ownership what the write removes.
	Applies bool
	// Recreates is true if the object is deleted first.
	Recreates bool

	// wholeObjectOnly is true if it cannot write a subresource.
	wholeObjectOnly bool
	// fromManifest returns the live object once a manifest is pushed. The
	// strategies differ in what they take the manifest to replace.
	fromManifest func(g intent.Goal, manager string) object.Object
	// lastApplied returns desired with that annotation as the push leaves it.
	lastApplied func(g intent.Goal, desired object.Object) (object.Object, error)
	// writes returns what is sent to bring the object to desired.
	writes func(g intent.Goal, desired object.Object, manager string) Writes
}

// All lists the strategies, in the order of the picker and the report.
var All = []Strategy{
	{
		Name: Patch, About: "Sends just the change.",
		fromManifest: mergedIn, lastApplied: forgetOldSecrets, writes: patchWrites,
	},
	{
		Name: ServerSide, About: "Applies what this manager already applies, plus the change.", Applies: true,
		fromManifest: replacingApplied, lastApplied: forgetOldSecrets, writes: applyWrites,
	},
	{
		Name: ClientSide, About: "Sends the change, and records it in last-applied as kubectl apply does.", wholeObjectOnly: true,
		fromManifest: replacingLastApplied, lastApplied: recordApplied, writes: patchWrites,
	},
	{
		Name: Replace, About: "Sends the whole object.",
		fromManifest: replacingAll, lastApplied: forgetOldSecrets, writes: replaceWrites,
	},
	{
		Name: Recreate, About: "Deletes the object, waits, and creates it anew. For immutable fields.", Recreates: true, wholeObjectOnly: true,
		fromManifest: replacingAll, lastApplied: forgetOldSecrets, writes: recreateWrites,
	},
}

// AboutAuto is About for Auto.
const AboutAuto = "Keeps to the way the object is already managed. Never forces or recreates."

// Named returns the strategy with a name from All.
func Named(name Name) Strategy {
	return All[slices.IndexFunc(All, func(s Strategy) bool { return s.Name == name })]
}

// Candidates returns the strategies that the options allow for a goal, the best
// first. Under Auto, one that applies has a second, for where it fails.
func Candidates(g intent.Goal, o Options) []Strategy {
	managerNamed := o.Manager != ""
	o = o.Filled()
	applies := owners.Applies(g.Live, o.Manager, g.Subresource)
	switch {
	case g.PatchOnly, g.Action.KeepsValues() && (o.Strategy == Auto || o.Strategy == o.UsualStrategy):
		return []Strategy{Named(Patch)}
	case o.Strategy != Auto:
		return []Strategy{Named(o.Strategy)}
	}
	withoutApply := Named(Patch)
	if g.Manifest != nil && object.LastAppliedText(g.Live) != "" {
		withoutApply = Named(ClientSide)
	}
	if applies || g.Manifest != nil && (g.Live == nil || managerNamed) {
		return []Strategy{Named(ServerSide), withoutApply}
	}
	return []Strategy{withoutApply}
}

// Writes are the forms of the one request that carries a change. None can revive
// a deleted object, or overwrite a change that kamend has not seen.
type Writes struct {
	// Pinned fails if the object has changed at all since it was read.
	Pinned cluster.Write
	// Tested, if the strategy has such a form, fails only if a value that it
	// touches has changed. It holds up on an object that is written all the time.
	Tested *cluster.Write
	// DryRun is the form for a dry run, which overwrites nothing, and so need not
	// fail on a busy object.
	DryRun cluster.Write
}

func only(w cluster.Write) Writes { return Writes{Pinned: w, DryRun: w} }
