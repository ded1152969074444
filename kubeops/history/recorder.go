package history

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/store"
)

// Recorder writes one push to the history. It has the Open and Close of a push.Journal.
type Recorder struct {
	Store *store.Store
	// Err is why the push is not in the history, or not in its final state. The
	// push goes on without it.
	Err error
	// IDs are those of the records that Close has kept.
	IDs map[*push.Trial]string

	open *store.LockedPush
}

// Open records the writes that are about to be sent, as unsettled.
func (r *Recorder) Open(planned []push.Result) {
	records := make([]store.Record, len(planned))
	for i, result := range planned {
		records[i] = newRecord(result)
	}
	r.open, r.Err = r.Store.NewPush(records)
}

// Close replaces them with what became of each, and drops those that wrote nothing.
func (r *Recorder) Close(results []push.Result) {
	if r.open == nil {
		return
	}
	var kept []store.Record
	r.IDs = map[*push.Trial]string{}
	for i, result := range results {
		if result.Status.Wrote() || result.Unsure {
			record, opened := newRecord(result), r.open.Records[i]
			record.ID, record.Time, record.Batch = opened.ID, opened.Time, opened.Batch
			kept, r.IDs[result.Trial] = append(kept, record), record.ID
			if record.Redacted {
				remembered.Store(record.ID, secretPush{result.Before, result.After})
			}
		}
	}
	r.open.Records = kept
	r.Err = r.open.Close()
}

func newRecord(r push.Result) store.Record {
	plan, masked := r.Trial.Plan, r.Report(false)
	record := store.Record{
		Origin: Origin(plan.Item.Cluster.Info), Object: masked.Object, Subresource: plan.Subresource, UID: object.UID(r.After),
		Action: string(masked.Action), Strategy: string(masked.Strategy), FieldManager: masked.FieldManager, Result: string(masked.Result),
		Changes: masked.Changes, Before: secret.Mask(r.Before, r.After), After: secret.Mask(r.After, r.Before),
		Redacted: secret.IsRef(masked.Object), Unsettled: r.Unsure, Undoes: plan.Undoes, Paused: plan.Paused, Lifted: plan.Lifted,
	}
	return record
}
