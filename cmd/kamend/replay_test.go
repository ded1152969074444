package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// twoClusters returns one person on two servers: in the usual context, and in the context prod.
func twoClusters(t *testing.T) (staging, prod *user) {
	staging, prod = newUser(t), newUserOf(t, sandboxtest.WithControllers(t))
	config, other := must(clientcmd.LoadFromFile(staging.kubeconfig)), must(clientcmd.LoadFromFile(prod.kubeconfig))
	context := other.Contexts[sandbox.Context]
	config.Clusters["prod"], config.AuthInfos["prod"] = other.Clusters[context.Cluster], other.AuthInfos[context.AuthInfo]
	config.Contexts["prod"] = &clientcmdapi.Context{Cluster: "prod", AuthInfo: "prod"}
	staging.kubeconfig = filepath.Join(staging.home, "two")
	if err := clientcmd.WriteToFile(*config, staging.kubeconfig); err != nil {
		t.Fatal(err)
	}
	prod.home, prod.kubeconfig = staging.home, staging.kubeconfig
	return staging, prod
}

// pushed edits with sed, and returns the report. Args are those of edit.
func (u *user) pushed(commands []string, args ...string) string {
	u.t.Helper()
	u.sed(commands...)
	return u.run(slices.Concat([]string{"edit", "--yes", "-o", "json"}, args)...).exits(0, `"result":"pushed"`).stdout
}

func (u *user) lastPush() string {
	u.t.Helper()
	_, rest, _ := strings.Cut(u.run("history", "-o", "json").exits(0).stdout, `"id":"`)
	id, _, _ := strings.Cut(rest, `"`)
	return id
}

func (u *user) replay(lines string, flags ...string) outcome {
	u.t.Helper()
	return u.pipe(lines, append([]string{"replay", "-f", "-", "--yes"}, flags...)...)
}

var withSidecarFirst = strings.Replace(webDeployment, "      - name: web\n", "      - {name: proxy, image: envoy}\n      - name: web\n", 1)

func TestReplayInAnotherCluster(t *testing.T) {
	t.Parallel()
	staging, prod := twoClusters(t)
	staging.Create(t, staging.ns, webDeployment)
	web := prod.Create(t, prod.ns, strings.Replace(withSidecarFirst, "calm", "quiet", 1))
	staging.pushed([]string{"s/web:1.4/web:1.5/", "s/calm/loud/"}, "deploy/web")
	replay := []string{"replay", staging.lastPush(), "--context", "prod", "--yes"}

	prod.run(replay...).exits(1, `This holds "quiet" here, but the change was from "calm" to "loud".`, "--overwrite")
	prod.has(web, webImage, `"shop/web:1.4"`)

	prod.file(".config/kamend/config.yaml", "protectedContexts: [prod]\n")
	replay = append(replay, "--overwrite")
	prod.run(replay...).exits(1, "--confirm-context prod")
	replay = append(replay, "--confirm-context", "prod")
	prod.run(replay...).exits(0, "This replays push "+staging.lastPush()+" of context "+sandbox.Context+", from namespace "+staging.ns)
	prod.has(web, webImage, `"shop/web:1.5"`)
	prod.has(web, "spec.template.spec.containers[0].image", `"envoy"`)
	prod.has(web, "spec.template.spec.containers[1].env[0].value", `"loud"`)
	prod.run(append(replay, "-o", "json")...).exits(0).report("unchanged")

	prod.run("undo", "deploy/web", "--context", "prod", "--confirm-context", "prod", "--yes").exits(0)
	prod.has(web, "spec.template.spec.containers[1].env[0].value", `"quiet"`)
	staging.run("replay", "nosuch", "--yes").exits(2, `there is no push "nosuch"`)
	staging.run("replay", "--yes").exits(2, "name one push")
}

// Each edit is pushed in one namespace, and its report replayed in another that had the same object.
func TestAReplayedReportEndsAsTheEditDid(t *testing.T) {
	t.Parallel()
	const (
		service = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}}`
		job     = `{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: "job:1"}]}}}}`
	)
	withArgs := webDeployment + "        - {name: B, value: b}\n        args: [--old, x, --keep, \"5\"]\n"
	for name, c := range map[string]struct {
		object string
		edit   []string
		args   []string
		flags  []string
	}{
		"a renamed container": {object: webDeployment, edit: []string{"s/- name: web/- name: main/"}},
		"a new container":     {object: webDeployment, edit: []string{`$a\      - {name: tap, image: tap}`}},
		"a removed container": {object: withSidecarFirst, edit: []string{"/- name: proxy/,/image: envoy/d"}},
		"a moved list":        {object: withArgs, edit: []string{"/- name: MODE/,/calm/d", `s/^\( *\)  value: b$/&\n\1- {name: MODE, value: calm}/`}},
		"items without keys":  {object: withArgs, edit: []string{"/- --old/,/- x/d", `s/^\( *\)- "5"/&\n\1- --new\n\1- "5"/`}},
		"a hidden default":    {object: webDeployment, edit: []string{`s/^  replicas: 3/&\n  strategy: {type: Recreate}/`}},
		"a scale to zero":     {object: webDeployment, edit: []string{"s/^  replicas: 3/  replicas: 0/"}, args: []string{"--subresource", "scale"}},
		"a status":            {object: service, edit: []string{`s/^  loadBalancer: {}/&\n  conditions: [{type: A, status: "True", reason: B, message: c, lastTransitionTime: "2026-01-01T00:00:00Z"}]/`}, args: []string{"--subresource", "status"}},
		"a node port":         {object: service, edit: []string{`s/^spec:/&\n  type: NodePort/`}},
		"moved node ports": {object: `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 81}]}}`,
			edit: []string{"/- name: a/,/- name: b/{/- name: b/!{H;d}}", "$G"}},
		"a recreated Service": {object: service, edit: []string{"s/ port: 80/ port: 81/"}, args: []string{"--strategy", "recreate"}},
		"a recreated Job":     {object: job, edit: []string{"s/job:1/job:2/"}, args: []string{"--strategy", "recreate"}, flags: []string{"--strategy", "recreate"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			there, here := newUser(t), newUser(t)
			original, twin := there.Create(t, there.ns, c.object), here.Create(t, here.ns, c.object)
			target := object.RefOf(original).String()
			line := there.pushed(c.edit, append([]string{target}, c.args...)...)
			here.replay(line, append(c.flags, "-o", "json")...).exits(0).lacks(`"kind":"replay","severity":"warning"`).report("pushed")
			here.run("compare", target, "--with-namespace", there.ns).exits(0)
			if want, got := there.Get(t, original)["status"], here.Get(t, twin)["status"]; !object.Equal(got, want) {
				t.Errorf("the status is %v, want %v", got, want)
			}
			here.replay(line, "-o", "json").exits(0).report("unchanged")
		})
	}
}

func TestReplayKeepsAChosenNodePort(t *testing.T) {
	t.Parallel()
	const service = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}`
	staging, prod := twoClusters(t)
	staging.Create(t, staging.ns, service)
	web := prod.Create(t, prod.ns, service)
	line := staging.pushed([]string{`s/^spec:/&\n  type: NodePort/`, `s/^  - port: 80/&\n    nodePort: 30019/`}, "svc/web")
	prod.replay(line, "--context", "prod", "--dry-run").exits(0, "nodePort: 30019")
	prod.run("replay", staging.lastPush(), "--context", "prod", "--yes").exits(0)
	prod.has(web, "spec.ports[0].nodePort", "30019")
}

func TestReplayOfACreateAndADelete(t *testing.T) {
	t.Parallel()
	there, here := newUser(t), newUser(t)
	created := there.apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30018}]}}`).exits(0).stdout
	here.replay(created).exits(0, "service/web: created", "without spec.ports[port=80,protocol=TCP].nodePort")
	here.replay(created, "-o", "json").exits(0).report("unchanged")

	deleted := there.run("undo", "svc/web", "--yes", "-o", "json").exits(0).stdout
	web := here.named("v1", "Service", "web")
	here.Patch(t, web, "ci", `{"metadata": {"labels": {"keep": "me"}}}`)
	here.replay(deleted).exits(1, "differs from the one that was deleted, in metadata.labels.keep", "--overwrite")
	here.Patch(t, web, "ci", `{"metadata": {"labels": null}}`)
	here.replay(deleted).exits(0, "service/web: deleted")
	nothing := here.replay(deleted, "-o", "json").exits(0)
	nothing.report("unchanged")

	// A delete that found nothing to delete is no reason to delete.
	here.replay(created).exits(0)
	here.replay(nothing.stdout, "-o", "json").exits(0).report("unchanged")
}

func TestReplayOfAPushInFormat1(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	u.file(".local/state/kamend/history/20260102T030405.000000000-p7x2cd-400.jsonl",
		`{"version":1,"id":"p7x2cd","time":"2026-01-02T03:04:05Z","origin":{"context":"old","server":"https://old.example"},`+
			`"object":{"apiVersion":"apps/v1","kind":"Deployment","namespace":"shop","name":"web"},"subresource":"scale","action":"update",`+
			`"result":"pushed","changes":[{"path":"spec.replicas","from":3}]}`+"\n{}\n")
	u.run("replay", "p7x2cd", "--yes").exits(0, "push p7x2cd of context old")
	u.has(web, "spec.replicas", "0")
}

func TestReplayNeverPushesAMask(t *testing.T) {
	t.Parallel()
	const db = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: old-hunter2}}`
	there, here := newUser(t), newUser(t)
	there.Create(t, there.ns, db)
	twin := here.Create(t, here.ns, db)
	shown := there.pushed([]string{"s/old-hunter2/new-hunter2/"}, "secret/db", "--show-secrets")

	there.run("replay", there.lastPush(), "-n", here.ns, "--yes", "--overwrite").exits(1, "only a mask for stringData.password")
	here.replay(there.run("history", "-o", "json").stdout, "--overwrite").exits(1, "--show-secrets")
	here.untouched(twin)

	here.replay(shown).exits(0, "secret/db: pushed").lacks("hunter2")
	here.has(twin, "data.password", `"bmV3LWh1bnRlcjI="`)
	here.stateLacks("hunter2")
	here.stateLacks("bmV3LWh1bnRlcjI=")
	here.Patch(t, twin, "ci", `{"stringData": {"password": "third-hunter2"}}`)
	here.replay(shown).exits(1, "neither the old value").lacks("hunter2")
}

func TestReplayOfSeveralLines(t *testing.T) {
	t.Parallel()
	const conf = `{apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {ini: "a=1\nb=2\nc=3\nhost=staging\n"}}`
	there, here := newUser(t), newUser(t)
	there.Create(t, there.ns, conf)
	there.Create(t, there.ns, webDeployment)
	twin := here.Create(t, here.ns, strings.Replace(conf, "staging", "prod", 1))
	there.pushed([]string{"s/a=1/a=9/", "s/web:1.4/web:1.5/"}, "cm/conf", "deploy/web")
	there.pushed([]string{"s/web:1.5/web:1.6/"}, "deploy/web")
	lines := there.run("history", "-o", "json").stdout

	here.replay(lines).exits(2, "There is no deployment/web in namespace "+here.ns)
	web := here.Create(t, here.ns, strings.Replace(webDeployment, "- name: web", "- name: app", 1))
	here.replay(lines, "--overwrite").exits(1, "containers[name=web], which deployment/web does not have here. It has [name=app].")
	here.Delete(t, web)
	here.Create(t, here.ns, webDeployment)
	here.replay(lines+`{"object": {"kind": "Pod"}, "changes": []}`).exits(2, "stdin:4", "needs its apiVersion, kind and name")
	reader := *here
	reader.kubeconfig = here.User(t, here.ns, rbacv1.PolicyRule{APIGroups: []string{"", "apps"}, Resources: []string{"*"}, Verbs: []string{"get"}})
	reader.replay(lines, "-o", "json").exits(1).finding("forbidden")
	here.untouched(twin)

	here.replay(here.replay(lines, "--dry-run", "-o", "json").exits(0).stdout).exits(0, "only a dry run there")
	here.has(twin, "data.ini", `"a=9\nb=2\nc=3\nhost=prod\n"`)
	here.has(web, webImage, `"shop/web:1.6"`)
	here.replay(lines).exits(0, "deployment/web: unchanged", "configmap/conf: unchanged")
}
