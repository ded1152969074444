package screen

import (
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
)

// Requests for a search, and for the places that it finds.
type (
	// Find searches the namespace that is listed for a text. With none, it asks for one.
	Find struct{ Text string }
	// ShowPlace opens an object with the cursor on a place.
	ShowPlace struct {
		Target cluster.Target
		Place  object.Place
	}
	// EditPlace opens an object in the editor, at a place.
	EditPlace ShowPlace
)

func (Find) isRequest()      {}
func (ShowPlace) isRequest() {}
func (EditPlace) isRequest() {}
