package screen

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/workload"
)

// AskRevisions handles the key that lists a workload's revisions.
func (b *Base) AskRevisions(of cluster.Target) keymap.Handler {
	return b.Ask(keymap.ShowRevisions, ShowRevisions{of}).
		DisabledIf(!workload.HasRevisions(of.Ref()), "Only a Deployment, a StatefulSet or a DaemonSet has revisions.")
}

// AskPods handles the key that lists an object's Pods.
func (b *Base) AskPods(of cluster.Target) keymap.Handler {
	return b.Ask(keymap.ShowPods, ShowPods{of}).DisabledIf(!workload.HasPods(of.Ref()), "Only a workload, a Service or a Node has Pods.")
}

// Restart handles the key that reviews a restart of some targets, which are of one type.
func (b *Base) Restart(targets func() []cluster.Target, of cluster.Type) keymap.Handler {
	return keymap.On(keymap.Restart, func() { b.Request(Restart{Targets: targets()}) }).DisabledIf(
		edit.CheckRestart(cluster.Target{Type: of}.Ref()) != nil,
		"Restart is for a Deployment, StatefulSet, DaemonSet, ConfigMap or Secret.")
}
