package screen

import (
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Requests that start a change, each of which opens a review.
type (
	// Edit opens the targets in one buffer.
	Edit struct {
		Targets []cluster.Target
		View    tidy.View
	}
	// Copy opens a copy of the target under another name.
	Copy struct {
		Target cluster.Target
		Name   string
	}
	// Restart restarts workloads, or those that use a ConfigMap or Secret.
	Restart struct{ Targets []cluster.Target }
	// Undo takes back what pushes did to one object or more.
	Undo struct{ RecordIDs []string }
	// UndoBatch takes back the whole push that a record is a part of.
	UndoBatch struct{ RecordID string }
	// PausePush pauses what would revert a past push.
	PausePush struct{ RecordID string }
	// Unpause lifts the pauses that were made for an object.
	Unpause struct{ Ref object.Ref }
	// Review is for a change that needs no editor.
	Review struct {
		Intent intent.Intent
		// Followed is set if the screen that asks will itself show what comes of it.
		Followed bool
	}
	// Resume opens a draft.
	Resume struct{ DraftID string }
	// Set changes values by their paths.
	Set edit.Set
	// New opens the skeleton of an object that is yet to be made.
	New struct{ Target cluster.Target }
	// Delete deletes the targets.
	Delete struct{ Targets []cluster.Target }
	// EditPlace opens an object in the editor, at a place.
	EditPlace ShowPlace
	// ReviewSession takes over a session that is open, and starts at its review.
	ReviewSession struct{ Session *edit.Session }
)

func (Edit) isRequest()          {}
func (Copy) isRequest()          {}
func (Restart) isRequest()       {}
func (Undo) isRequest()          {}
func (UndoBatch) isRequest()     {}
func (PausePush) isRequest()     {}
func (Unpause) isRequest()       {}
func (Review) isRequest()        {}
func (Resume) isRequest()        {}
func (Set) isRequest()           {}
func (New) isRequest()           {}
func (Delete) isRequest()        {}
func (EditPlace) isRequest()     {}
func (ReviewSession) isRequest() {}
