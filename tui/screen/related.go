package screen

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/workload"
)

// Requests for what lies around an object. Each opens a screen over the one that asks.
type (
	// ShowPods lists the Pods of a workload, a Service or a Node.
	ShowPods struct{ Target cluster.Target }
	// ShowWorkload lists the object that a person edits to change the target, with the cursor on it.
	ShowWorkload struct{ Target cluster.Target }
	// ShowRevisions lists the revisions that the cluster keeps of a workload.
	ShowRevisions struct{ Target cluster.Target }
	// ReviewSession takes over a session that is open, and starts at its review.
	ReviewSession struct{ Session *edit.Session }
)

func (ShowPods) isRequest()      {}
func (ShowWorkload) isRequest()  {}
func (ShowRevisions) isRequest() {}
func (ReviewSession) isRequest() {}

// AskRevisions handles the key that lists a workload's revisions.
func (b *Base) AskRevisions(of cluster.Target) keymap.Handler {
	return b.Ask(keymap.ShowRevisions, ShowRevisions{of}).
		DisabledIf(!workload.HasRevisions(of.Ref()), "Only a Deployment, a StatefulSet or a DaemonSet has revisions.")
}

// AskPods handles the key that lists an object's Pods.
func (b *Base) AskPods(of cluster.Target) keymap.Handler {
	return b.Ask(keymap.ShowPods, ShowPods{of}).DisabledIf(!workload.HasPods(of.Ref()), "Only a workload, a Service or a Node has Pods.")
}
