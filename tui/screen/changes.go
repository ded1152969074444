package screen

import (
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
)

// More requests that start a change, each of which opens a review.
type (
	// Set changes values by their paths.
	Set edit.Set
	// New opens the skeleton of an object that is yet to be made.
	New struct{ Target cluster.Target }
	// Delete deletes the targets.
	Delete struct{ Targets []cluster.Target }
)

func (Set) isRequest()    {}
func (New) isRequest()    {}
func (Delete) isRequest() {}
