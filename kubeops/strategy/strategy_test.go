package strategy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func scaling(t *testing.T) intent.Goal {
	g := intent.Goal{Action: intent.Updating, Desired: objecttest.Parse(t, objecttest.Deployment, "replicas: 3", "replicas: 4")}
	g.Live, g.Schema = objecttest.Parse(t, objecttest.Deployment), objecttest.DeploymentSchema()
	return g
}

func TestAuto(t *testing.T) {
	edit, file := scaling(t), scaling(t)
	file.Manifest = &intent.Manifest{}
	fresh, applied, release := file, file, edit
	fresh.Live, applied.Live, release.Action = nil, object.Put(file.Live, object.LastAppliedPath, "{}"), intent.Releasing
	for name, c := range map[string]struct {
		goal    intent.Goal
		options Options
		want    string
	}{
		"an edit":                        {edit, Options{}, "patch"},
		"as a manager that applies":      {edit, Options{Manager: "helm"}, "server-side patch"},
		"a file":                         {file, Options{}, "patch"},
		"a new object":                   {fresh, Options{}, "server-side patch"},
		"a file, as a named manager":     {file, Options{Manager: "ci"}, "server-side patch"},
		"the config's manager":           {file, Options{UsualManager: "ci"}, "patch"},
		"a file after kubectl apply":     {applied, Options{}, "client-side"},
		"a strategy that is named":       {edit, Options{Strategy: Replace, Manager: "helm"}, "replace"},
		"a release, whatever the config": {release, Options{Strategy: Replace, UsualStrategy: Replace}, "patch"},
	} {
		var got []string
		for _, s := range Candidates(c.goal, c.options) {
			got = append(got, string(s.Name))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %v, want %s", name, got, c.want)
		}
	}
}

// A new strategy is held to this by being in All.
func TestEveryWriteIsGuarded(t *testing.T) {
	for _, s := range All {
		r := s.Request(scaling(t), Options{Manager: "ci"})
		body, _ := json.Marshal(r.Writes.Pinned.Body)
		// A recreate's guard is on its delete, and its create names neither.
		if guarded := strings.Contains(string(body), `"u1"`) && strings.Contains(string(body), `"7"`); guarded == s.Recreates {
			t.Errorf("%s sends %s", s.Name, body)
		}
		if got := fmt.Sprintln(len(r.Ops), r.Writes.Pinned.Manager, r.Writes.Pinned.DryRun, r.Writes.DryRun.DryRun); got != "1 ci false true\n" {
			t.Errorf("%s: changes, manager, and dry run of the write and its check: %s", s.Name, got)
		}
	}
}

func TestUnavailable(t *testing.T) {
	status, owned, huge := scaling(t), scaling(t), scaling(t)
	status.Subresource = "status"
	owned.Live = objecttest.Parse(t, objecttest.Deployment, "uid: u1", "uid: u1, ownerReferences: [{apiVersion: a/v1, kind: App, name: shop, controller: true}]")
	huge.Desired = object.With(huge.Desired, strings.Repeat("x", 300<<10), "spec", "note")
	for _, c := range []struct {
		name Name
		goal intent.Goal
		want string
	}{{ClientSide, status, "status subresource"}, {Recreate, owned, "app/shop"}, {ClientSide, huge, "256 KiB"}} {
		if got := Named(c.name).Request(c.goal, Options{}).Unavailable; !strings.Contains(got, c.want) {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}
