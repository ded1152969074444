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
	return slices.DeleteFunc(records, func(r store.Record) bool {
		// A write that was seen not to arrive is kept a while, in case it does.
		return r.Result == string(report.Refused) || of != nil && !of.Same(r.Object)
	}), damaged
}

func (h History) all() ([]store.Record, []error) {
	here := Origin(h.Client.Info)
	records, damaged := h.Store.History()
	return slices.DeleteFunc(records, func(r store.Record) bool { return !here.Same(r.Origin) }), damaged
}
