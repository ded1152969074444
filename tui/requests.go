package tui

import (
	"context"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/tidy"
)

// request is what the browser asks of the screens that write.
type request interface{ isRequest() }

type (
	// editRequest opens the targets in one buffer. The view is "clean", "defaults" or "raw".
	editRequest struct {
		targets []cluster.Target
		view    string
	}
	// copyRequest makes a copy of the target under a name that the user has typed.
	copyRequest struct {
		target cluster.Target
		name   string
	}
	// repairRequest takes server state out of the target's last-applied annotation.
	repairRequest struct{ target cluster.Target }
	// historyRequest shows the pushes to one object, or with no target to any.
	historyRequest struct{ target *cluster.Target }
	draftsRequest  struct{}
)

func (editRequest) isRequest()    {}
func (copyRequest) isRequest()    {}
func (repairRequest) isRequest()  {}
func (historyRequest) isRequest() {}
func (draftsRequest) isRequest()  {}

// handle carries out a request, on the event loop.
func (a *app) handle(r request) {
	switch r := r.(type) {
	case editRequest:
		a.editOrResume(r.targets, tidy.View(r.view))
	case copyRequest:
		a.begin(true, func(ctx context.Context, d edit.Workspace) (*edit.Session, error) {
			return d.OpenCopy(ctx, r.target, r.name)
		})
	case repairRequest:
		a.repair(r.target)
	case historyRequest:
		a.showHistory(r.target)
	case draftsRequest:
		a.showDrafts()
	}
}
