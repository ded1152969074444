package history

import (
	"sync"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
)

// remembered holds, by record ID, the Secrets that this process has pushed. Their
// values never reach the disk, so they can be undone only while it runs.
var remembered sync.Map

type secretPush struct{ before, after object.Object }

// withRememberedValues returns a record with its Secret unmasked, if this process pushed it.
func withRememberedValues(r store.Record) store.Record {
	if kept, ok := remembered.Load(r.ID); ok && r.Redacted && !r.Unsettled {
		r.Before, r.After, r.Redacted = kept.(secretPush).before, kept.(secretPush).after, false
	}
	return r
}
