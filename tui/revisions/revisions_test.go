package revisions

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/listing"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/workload"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/tui/table"
)

var window = screen.WindowMsg{Width: 80, Height: 14}

func open(t *testing.T) *Model {
	var sets []object.Object
	for i, template := range []string{
		`{spec: {containers: [{name: web, image: "r.example/shop/web:1.4"}]}}`,
		`{spec: {containers: [{name: web, image: "r.example/shop/web:1.5", env: [{name: MODE, value: calm}]}]}}`,
		`{spec: {containers: [{name: web, image: "r.example/shop/web:1.5", env: [{name: MODE, value: "\e[2Jloud"}]}, {name: tap}]}}`,
		`{spec: {containers: [{name: web, image: "mirror/web:1.5", env: [{name: MODE, value: "\e[2Jloud"}]}]}}`,
		`{metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}, spec: {containers: [{name: web, image: "mirror/web:1.5", env: [{name: MODE, value: "\e[2Jloud"}]}]}}`,
	} {
		sets = append(sets, objecttest.Parse(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet, spec: {template: %s}, metadata: {creationTimestamp: %q,
			ownerReferences: [{uid: u1, controller: true}], annotations: {deployment.kubernetes.io/revision: "%d", kubernetes.io/change-cause: ticket %[3]d}}}`,
			template, time.Now().Add(time.Duration(i-15)*24*time.Hour).Format(time.RFC3339), i+1)))
	}
	live := object.With(objecttest.Parse(t, objecttest.Deployment), object.Map(sets[4], "spec", "template"), "spec", "template")
	kind, _ := listing.Known("deploy")
	m := New(screen.Env{Client: &cluster.Client{}}, cluster.Target{Type: kind, Namespace: "shop", Name: "web"})
	m.Init()
	m.Update(window)
	m.Update(table.LoadedMsg[workload.History]{Load: 1, Data: workload.NewHistory(live, sets, objecttest.DeploymentSchema())})
	return m
}

func TestEveryKeyIsHandled(t *testing.T) { screentest.HandlesItsKeys(t, open(t)) }

func TestViews(t *testing.T) {
	m := open(t)
	views := []string{m.View()}
	for _, keys := range []string{"jjj\r", "j\r"} {
		one := screentest.Press(m, keys)[0].(screen.Open).Model
		one.Update(window)
		views = append(views, regexp.MustCompile(`First used .*\. Cause`).ReplaceAllString(one.View(), "First used TIME. Cause"))
	}
	m.Update(screen.ResumedMsg{})
	m.Update(table.LoadedMsg[workload.History]{Load: 2, Err: errors.New("the link is down")})
	screentest.Press(m, "u\r")
	screentest.Golden(t, "revisions", regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Join(append(views, m.View()), "\n"), ""))
}

func TestRollbackTakesTheRowUnderTheFilter(t *testing.T) {
	got := screentest.Press(open(t), "/ticket 2\ru")
	if len(got) != 1 || got[0].(screen.Review).Intent.(intent.Rollback).Revision != 2 {
		t.Errorf("got %#v", got)
	}
}
