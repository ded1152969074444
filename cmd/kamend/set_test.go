package main

import (
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox/link"
)

const everyContainer = "spec.template.spec.containers[*]"

func TestSetChangesFieldsAndCanBeUndone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, workloadYAML("Deployment", "web", goodImage, ""))
	u.run("set", "deploy/web", "spec.replicas=2", "spec.template.spec.containers[name=apq].image=x", "--yes").exits(1, `did you mean "app"`)
	u.run("set", "deploy/web", "--unset", "spec.paused", "--yes").exits(1, "spec.paused is not set")
	if f := u.run("set", "deploy/web", "spec.replcas=2", "--yes", "-o", "json").exits(1).finding("unknown-field"); f.Line != 0 {
		t.Errorf("there is no buffer, yet %+v", f)
	}
	u.run("set", "deploy/web", "spec.selector.matchLabels.a=b", "spec.template.metadata.labels.a=b", "--yes", "-o", "json").exits(1).finding("immutable")
	u.run("set", "deploy", "spec.replicas=0", "--yes").exits(2, "--all")
	u.run("set", "deploy/web", "--yes").exits(2, "say what to change")
	u.run("set", "image", "deploy/web", "app=x").exits(2, "kamend set deploy/web 'spec.template.spec.containers[name=CONTAINER].image=IMAGE'")
	u.has(web, "metadata.generation", "1")
	u.run("drafts").lacks("deployment/web")

	u.run("set", "deploy", "web", "spec.strategy.type=Recreate", everyContainer+".env[name=PORT].value=080", "--yes").exits(0, "pushed")
	u.has(web, "spec.strategy", `{"type":"Recreate"}`)
	u.has(web, "spec.template.spec.containers[0].env", `[{"name":"PORT","value":"080"}]`)
	u.run("set", "deploy/web", "spec.strategy.type=Recreate", "--yes", "-o", "json").exits(0).report("unchanged")
	u.run("undo", "deploy/web", "--yes").exits(0)
	u.has(web, "spec.strategy.type", `"RollingUpdate"`)
	u.run("set", "deploy/web", "spec.replicas=0", "--subresource", "scale", "--yes").exits(0)
	u.has(web, "spec.replicas", "0")
	u.run("__complete", "set", "-n", u.ns, "deploy/web", "spec.template.spec.containers[name=app].ima").exits(0, "[name=app].image=\n")
}

func TestSetOnManyObjectsOfWhichSomeMatch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	api, web := u.Create(t, u.ns, running("Deployment", "api", readsMode, "")), u.Create(t, u.ns, workloadYAML("Deployment", "web", goodImage, ""))
	u.run("set", "deploy", "api", "web", appImage+"=x", "--yes").exits(1, "in deployment/api")
	u.run("set", "deploy", "--all", "spec.template.spec.containers[name=db].image=x", "--yes").exits(1, "in any of the 2 objects")
	u.has(web, "metadata.generation", "1")
	u.run("set", "deploy", "--all", appImage+"=x", "--yes", "-o", "json").exits(0, "Left out, for having no such field: deployment/api").resultsAre("unchanged pushed")
	u.has(api, "metadata.generation", "1")
	u.has(web, appImage, `"x"`)
}

func TestSetNeverEchoesASecretsValue(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	login := u.Create(t, u.ns, modeSecret)
	u.run("set", "secret/login", "data.PASS=hunter22", "--yes").exits(1, "stringData.PASS").lacks("hunter22")
	u.run("set", "secret/login", "stringData.PASS=my", "hunter22", "--yes").exits(2, "quote").lacks("hunter22")
	u.run("set", "secret/login", "stringData.PASS=hunter22", "--yes").exits(0).lacks("hunter22", "aHVudGVyMjI")
	u.has(login, "data.PASS", `"aHVudGVyMjI="`)
	u.pipe("hunter2\n", "set", "secret/login", "--from-file", "stringData.PASS=-", "--from-file", "data.key.bin="+u.file("key", "\xff"), "--yes", "-o", "json").
		exits(0, "ends in a newline").lacks("hunter2", "aHVudGVy")
	u.has(login, "data", `{"PASS":"aHVudGVyMgo=","key.bin":"/w=="}`)
	u.stateLacks("hunter2")
}

func TestSetIsGuardedAgainstAChangeOfItsField(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.Create(t, u.ns, modeConfig)
	proxy := u.viaLink()
	proxy.Before(link.Writes, func() { u.Patch(t, config, "them", `{"data": {"MODE": "theirs"}}`) })
	u.run("set", "cm/mode", "data.MODE=mine", "--yes", "-o", "json").exits(1).finding("concurrent-change")
	proxy.Before(link.Writes, func() { u.Patch(t, config, "them", `{"data": {"OTHER": "theirs"}}`) })
	u.run("set", "cm/mode", "data.MODE=mine", "--yes").exits(0)
	u.has(config, "data", `{"MODE":"mine","OTHER":"theirs"}`)
}

func TestSetFromAFileChecksItsContent(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {app.json: '{"a": 1}'}}`)
	got := u.run("set", "cm/app", "--from-file", "data.app.json="+u.file("app.json", "{\n\"a\": 1,\n}\n"), "--dry-run", "-o", "json").exits(0)
	if f := got.finding("content"); f.Path != `data["app.json"]` || f.Line != 0 {
		t.Errorf("%+v", f)
	}
	u.run("set", "cm/app", "--from-file", "data.app.json=missing.json", "--yes").exits(2, "missing.json")
}

func TestSetOfNoCountSaysNothingOfTheAutoscaler(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, workloadYAML("Deployment", "web", goodImage, ""))
	u.run("set", "deploy/web", "spec.replicas=3", "--yes").exits(0)
	u.Create(t, u.ns, `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	u.run("set", "deploy/web", "spec.replicas=five", "--yes").exits(1).lacks("HorizontalPodAutoscaler")
	u.run("set", "deploy/web", "spec.replicas=5", "--dry-run").exits(0, "HorizontalPodAutoscaler")
}

func TestALabelBesideHiddenOnesIsNoStaleDefault(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, `{apiVersion: v1, kind: ReplicationController, metadata: {name: old},
  spec: {template: {metadata: {labels: {role: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}}`)
	u.run("set", "rc/old", "metadata.labels.more=b", "--dry-run").exits(0).lacks("stays")
	u.run("set", "rc/old", "spec.template.spec.containers[0].image=a:latest", "--dry-run").exits(0, "imagePullPolicy stays IfNotPresent")
}
