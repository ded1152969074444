package report

import (
	"encoding/json"
	"testing"

	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/tidy"
)

const secretText = "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: b2xk}}"

func changeOf(t *testing.T, action intent.Action, text string, oldNew ...string) Change {
	c := Change{Action: action, View: tidy.Clean, Result: objecttest.Parse(t, text, oldNew...)}
	c.Live, c.Ref, c.Schema = objecttest.Parse(t, text), object.RefOf(c.Result), objecttest.DeploymentSchema()
	return c
}

func TestChanges(t *testing.T) {
	rotated := changeOf(t, intent.Updating, secretText, "b2xk", "bmV3")
	deleted, released := changeOf(t, intent.Deleting, secretText), changeOf(t, intent.Releasing, objecttest.Deployment)
	released.Owners = object.ManagedFields(objecttest.Parse(t, objecttest.Deployment, "helm", "heir"))
	for name, c := range map[string]struct {
		change Change
		reveal bool
		want   string
	}{
		"a hidden value": {changeOf(t, intent.Updating, objecttest.Deployment, "Limit: 10", "Limit: 2"), false, `[{"path":"spec.revisionHistoryLimit","from":10,"to":2}]`},
		"a Secret":       {rotated, false, `[{"path":"stringData.k","from":"(hidden)","to":"(hidden, changed)"}]`},
		"revealed":       {rotated, true, `[{"path":"stringData.k","from":"old","to":"new"}]`},
		"a deletion": {deleted, false, `[{"path":"apiVersion","from":"v1"},{"path":"kind","from":"Secret"},` +
			`{"path":"metadata","from":{"name":"s"}},{"path":"stringData.k","from":"(hidden)"}]`},
		"a release": {released, false, `[]`},
	} {
		c.change.Schema = nil
		got, _ := json.Marshal(New(c.change.Ref, Pushed, c.change.Action, strategy.Options{}, c.change.Diff(c.reveal)).Changes)
		if string(got) != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
	if got, _ := json.Marshal(released.Diff(false).After); string(got) != `{"heir (applies)":["metadata.labels.app","spec.replicas"]}` {
		t.Errorf("a release shows %s", got)
	}
}

func TestPatchFile(t *testing.T) {
	for want, c := range map[string]Change{
		"- op: test\n  path: /spec/template/spec/containers/0/name\n  value: web\n" +
			"- op: replace\n  path: /spec/template/spec/containers/0/image\n  value: web:2\n": changeOf(t, intent.Updating, objecttest.Deployment, "web:1", "web:2"),
		"- op: replace\n  path: /spec/replicas\n  value: 9007199254740993\n": changeOf(t, intent.Updating, objecttest.Deployment, "replicas: 3", "replicas: 9007199254740993"),
		"- op: replace\n  path: /data/k\n  value: (hidden, changed)\n":       changeOf(t, intent.Updating, secretText, "b2xk", "bmV3"),
		"": changeOf(t, intent.Updating, secretText),
	} {
		if got, err := c.PatchFile(false); err != nil || string(got) != want {
			t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want)
		}
	}
}
