// Package history is the record of pushes to one cluster: it writes that record,
// finds out what became of writes that got no answer, and turns a record into
// its undo.
package history

import (
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/store"
)

// History is the part of a store's history that belongs to one cluster.
type History struct {
	Client *cluster.Client
	Store  *store.Store
}

// Origin describes a connection as drafts and records do.
func Origin(info cluster.Info) store.Origin {
	return store.Origin{Context: info.Context, Server: info.Server, CA: info.CA, User: info.User, ServerName: &info.ServerName}
}

// Records returns the records, newest first: those of one object, or all if of
// is nil. A push that cannot be read is an error beside them. It sends no
// request; Settle brings unsettled records up to date.
func (h History) Records(of *object.Ref) ([]store.Record, []error) {
	records, damaged := h.all()
	markUndone(records)
	return slices.DeleteFunc(records, func(r store.Record) bool {
		// A write that was seen not to arrive is kept a while, in case it does.
		return r.Result == string(report.Refused) || of != nil && !of.Same(r.Object)
	}), damaged
}

// markUndone goes from the newest record back, so that an undo that was itself
// undone no longer counts.
func markUndone(records []store.Record) {
	undoneBy := map[string]string{}
	for i, r := range records {
		records[i].UndoneBy = undoneBy[r.ID]
		if r.Undoes != "" && r.Result == string(report.Pushed) && records[i].UndoneBy == "" {
			undoneBy[r.Undoes] = r.ID
		}
	}
}

// Latest returns the newest record but for writes that were found not to have arrived.
func Latest(records []store.Record) (store.Record, bool) {
	return first(records, func(r store.Record) bool { return !r.NotArrived })
}

// LatestStanding is Latest among the records that are neither undone nor an undo,
// so that undoing again and again goes further back.
func LatestStanding(records []store.Record) (store.Record, bool) {
	return first(records, Stands)
}

func stands(r store.Record) bool { return !r.NotArrived && r.UndoneBy == "" }

func first(records []store.Record, fits func(store.Record) bool) (store.Record, bool) {
	i := slices.IndexFunc(records, fits)
	if i < 0 {
		return store.Record{}, false
	}
	return records[i], true
}

func (h History) all() ([]store.Record, []error) {
	here := Origin(h.Client.Info)
	records, damaged := h.Store.History()
	return slices.DeleteFunc(records, func(r store.Record) bool { return !here.Same(r.Origin) }), damaged
}
