package screen

import (
	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
)

// Restart handles the key that reviews a restart of some targets, which are of one type.
func (b *Base) Restart(targets func() []cluster.Target, of cluster.Type) keymap.Handler {
	return keymap.On(keymap.Restart, func() { b.Request(Restart{Targets: targets()}) }).DisabledIf(
		edit.CheckRestart(cluster.Target{Type: of}.Ref()) != nil,
		"Restart is for a Deployment, StatefulSet, DaemonSet, ConfigMap or Secret.")
}
