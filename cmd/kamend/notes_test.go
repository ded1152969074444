//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestTheListNotesABadRolloutUntilItIsRolledBack(t *testing.T) {
	for kind, ready := range map[string]string{"Deployment": "readyReplicas", "StatefulSet": "readyReplicas", "DaemonSet": "numberReady"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			u := newUserOf(t, sandboxtest.WithNodes(t))
			web := u.Create(t, u.ns, strings.NewReplacer("Deployment", kind, "  replicas: 3\n", "").Replace(webDeployment))
			sandboxtest.Eventually(t, "a ready Pod", func() error {
				if status := object.Map(u.Get(t, web), "status"); object.IsEmpty(status[ready]) {
					return fmt.Errorf("the status is %v", status)
				}
				return nil
			})
			term := u.onScreen(kind)
			term.WaitFor("› web")
			u.Patch(t, web, "ci", `{"spec": {"template": {"spec": {"containers": [{"name": "web", "image": "shop/web:missing"}]}}}}`)
			term.WaitFor("NOTE", "web   rolling")
			if kind == "StatefulSet" {
				return // its broken Pod outlasts a rollback
			}
			u.run("rollback", kind+"/web", "--yes").exits(0)
			term.Send("/!rolling !stalled\r")
			term.WaitFor("1 of 1", "› web")
		})
	}
}
