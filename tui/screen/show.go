package screen

import (
	"time"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/follow"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/recorded"
)

// Requests for a screen of another package, which opens over the one that asks.
type (
	// ShowHelp opens the keys, with those of one screen first.
	ShowHelp struct{ Scope keymap.Scope }
	// ShowGoTo opens the go-to prompt.
	ShowGoTo struct{}
	// ShowObject opens an object, as YAML or with its fields' managers.
	ShowObject struct {
		Target cluster.Target
		Owners bool
	}
	// ShowHistory lists the pushes to one object, or with no target to any.
	ShowHistory struct{ Target *cluster.Target }
	// Follow shows how objects fare.
	Follow struct {
		Items []follow.Item
		// Pushed is when they were pushed, and zero if they are only looked at.
		Pushed time.Time
		// RecordIDs are that push's in the history.
		RecordIDs []string
		// IsUndo is set if it took an earlier push back, and AtOdds if an object's source lacks it.
		IsUndo, AtOdds bool
	}
	// ShowUses lists what an object uses, and what uses it.
	ShowUses struct{ Target cluster.Target }
	// ShowPauses lists those for a namespace's objects, or with "" for all.
	ShowPauses struct{ Namespace string }
	// Backport takes a change to its source: Changes, or the push with that ID, or else the latest to Ref.
	Backport struct {
		Changes  []recorded.Change
		RecordID string
		Batch    bool
		Ref      object.Ref
	}
	// ShowDrafts lists the edits that were never pushed.
	ShowDrafts struct{}
	// Find searches the namespace that is listed for a text. With none, it asks for one.
	Find struct{ Text string }
	// ShowPlace opens an object with the cursor on a place.
	ShowPlace struct {
		Target cluster.Target
		Place  object.Place
	}
	// ShowPods lists the Pods of a workload, a Service or a Node.
	ShowPods struct{ Target cluster.Target }
	// ShowWorkload lists the object that a person edits to change the target, with the cursor on it.
	ShowWorkload struct{ Target cluster.Target }
	// ShowRevisions lists the revisions that the cluster keeps of a workload.
	ShowRevisions struct{ Target cluster.Target }
)

// Requests that reach into another namespace or context. Each first asks which.
type (
	// Compare sets objects of one type beside their namesakes. A target with no
	// name stands for all that the query picks.
	Compare struct {
		Targets []cluster.Target
		Query   cluster.Query
	}
	// Replay makes what a push did to one object again, or with Batch what it did to all.
	Replay struct {
		RecordID string
		Batch    bool
		// Here makes it again where it was made, and asks for no place.
		Here bool
	}
)

func (ShowHelp) isRequest()      {}
func (ShowGoTo) isRequest()      {}
func (ShowObject) isRequest()    {}
func (ShowHistory) isRequest()   {}
func (Follow) isRequest()        {}
func (ShowUses) isRequest()      {}
func (ShowPauses) isRequest()    {}
func (Backport) isRequest()      {}
func (ShowDrafts) isRequest()    {}
func (Find) isRequest()          {}
func (ShowPlace) isRequest()     {}
func (ShowPods) isRequest()      {}
func (ShowWorkload) isRequest()  {}
func (ShowRevisions) isRequest() {}
func (Compare) isRequest()       {}
func (Replay) isRequest()        {}
