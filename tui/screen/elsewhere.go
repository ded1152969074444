package screen

import (
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/store"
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
		Record store.Record
		Batch  bool
	}
)

func (Compare) isRequest() {}
func (Replay) isRequest()  {}

// Connection implements Model.
func (b *Base) Connection() *cluster.Client { return b.Env.Client }
