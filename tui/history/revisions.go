package history

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/workload"
)

// askRevisions handles the key for the revisions of the history's object, or else of the chosen push's.
func (m *Model) askRevisions() keymap.Handler {
	var ref object.Ref
	at, chosen := m.table.Chosen()
	if m.of != nil {
		ref = *m.of
	} else if chosen {
		ref = m.records[at].Object
	}
	target := cluster.Target{Namespace: ref.Namespace, Name: ref.Name}
	if workload.HasRevisions(ref) {
		target.Type, _ = listing.Known(ref.Kind)
	}
	return m.AskRevisions(target)
}
