package tui_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/tui"
	"github.com/kamend/kamend/tui/screen/screentest"
	"github.com/kamend/kamend/tui/tuitest"
)

// family is a namespace with workloads and the objects that controllers would make for them.
type family struct {
	*sandboxtest.Env
	t  *testing.T
	ns string
}

const podSpec = `{restartPolicy: %s, nodeName: %s, containers: [{name: app, image: "app:1"}]}`

func newFamily(t *testing.T) family {
	env := sandboxtest.Shared(t)
	f := family{env, t, env.Namespace(t)}
	replicated := func(app string) string {
		return fmt.Sprintf("spec: {selector: {matchExpressions: [{key: app, operator: In, values: [%s]}]}, template: {metadata: {labels: {app: %s}}, spec: "+podSpec+"}}", app, app, "Always", f.ns)
	}
	pod := "spec: " + fmt.Sprintf(podSpec, "Never", f.ns)
	for _, app := range []string{"api", "web"} {
		set := f.add("apps/v1 ReplicaSet "+app+"-1", "", f.add("apps/v1 Deployment "+app, "", nil, replicated(app)), replicated(app))
		f.add("v1 Pod "+app+"-1-a", "pod-template-hash: '1', app: "+app, set, pod)
	}
	cron := f.add("batch/v1 CronJob report", "", nil, "spec: {schedule: '@daily', jobTemplate: {spec: {template: {"+pod+"}}}}")
	f.add("v1 Pod report-7-a", "job-name: report-7", f.add("batch/v1 Job report-7", "", cron, "spec: {template: {"+pod+"}}"), pod)
	f.add("batch/v1 CronJob weekly", "", nil, "spec: {schedule: '@weekly', jobTemplate: {spec: {template: {"+pod+"}}}}")
	f.add("v1 Pod alone", "", nil, "spec: "+fmt.Sprintf(podSpec, "Never", "other"))
	f.add("v1 Service front", "", nil, "spec: {selector: {app: web}, ports: [{port: 80}]}")
	f.add("v1 Service manual", "", nil, "spec: {ports: [{port: 80}]}")
	return f
}

// add creates the object "APIVERSION KIND NAME".
func (f family) add(identity, labels string, owner object.Object, rest string) object.Object {
	words, owners := strings.Fields(identity), ""
	if owner != nil {
		ref := object.RefOf(owner)
		owners = fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}", ref.APIVersion, ref.Kind, ref.Name, object.UID(owner))
	}
	return f.Create(f.t, f.ns, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, labels: {%s}, ownerReferences: [%s]}, %s}", words[0], words[1], words[2], labels, owners, rest))
}

func (f family) browse(typeName string, query cluster.Query) *tuitest.Program {
	return tuitest.Start(f.t, tui.Options{Client: tuitest.Connect(f.t, sandboxtest.CacheDir(f.t), f.Kubeconfig, f.ns)}, tui.Browse(typeName, query))
}

func TestDownToThePodsAndUpToTheWorkload(t *testing.T) {
	f := newFamily(t)
	p := f.browse("deploy", cluster.Query{Namespace: f.ns})
	for _, step := range []struct {
		keys  string
		shows []string
	}{
		{"j", []string{"› web", "P pods"}},
		{"P", []string{"Pods of deployment/web 1", "app in (web)", "› web-1-a", "J workload", "esc back"}},
		{"0", []string{"These are the Pods of deployment/web."}},
		{"J\r", []string{"Deployment web", "P pods"}},
		{"\x1b", []string{"Deployments 2", "› web"}},
		{"\x1b\r", []string{"Pod web-1-a", "J workload"}},
		{"J", []string{"Deployments 2", "› web"}},
		{"\x1b\x1b\x1b", []string{"Deployments 2", "› web", ": go to"}},
		{":svc\r", []string{"› front"}},
		{"P", []string{"Pods of service/front 1", "› web-1-a"}},
		{"\x1bjP", []string{"service/manual has no selector", "› manual"}},
		{":cj\r", []string{"› report"}},
		{"P", []string{"Pods of cronjob/report 1", "› report-7-a"}},
		{"J", []string{"CronJobs 2", "› report"}},
		{"jP", []string{"cronjob/weekly has no Jobs now", "› weekly"}},
		{":pods\r", []string{"Pods 4", "› alone"}},
		{"P", []string{"Only a workload, a Service or a Node has Pods."}},
		{"J", []string{"No other object controls pod/alone.", "Pods 4"}},
	} {
		p.Type(step.keys)
		p.WaitFor(step.shows...)
	}
	p.Lacks("P pods", "esc back")
}

func TestTheWayUpEndsAtAnOperatorAndNeedsNoRightToReplicaSets(t *testing.T) {
	f := newFamily(t)
	settings := f.add("v1 ConfigMap settings", "", nil, "")
	f.Patch(t, f.Get(t, object.Object{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": object.Object{"name": "web", "namespace": f.ns}}), "operator",
		`{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "settings", "controller": true, "uid": "`+object.UID(settings)+`"}]}}`)
	reader := f.User(t, f.ns, rbacv1.PolicyRule{APIGroups: []string{"", "apps"}, Resources: []string{"pods", "deployments", "configmaps"}, Verbs: []string{"get", "list"}})
	p := tuitest.Start(t, tui.Options{Client: tuitest.Connect(t, sandboxtest.CacheDir(t), reader, f.ns)}, tui.Browse("pods", cluster.Query{Namespace: f.ns}))
	p.Type("GJ")
	p.WaitFor("ConfigMaps 1", "› settings")
}

func TestPodsAreOfTheRowsOwnNamespace(t *testing.T) {
	here, there := newFamily(t), newFamily(t)
	there.add("v1 Pod web-extra", "app: web", nil, "spec: "+fmt.Sprintf(podSpec, "Never", here.ns))
	p := here.browse("deploy", cluster.Query{})
	p.Type("/" + there.ns + " web\rP")
	p.WaitFor("Pods of deployment/web 2", "web-extra")

	here.Create(t, "", "{apiVersion: v1, kind: Node, metadata: {name: "+here.ns+"}}")
	p = here.browse("nodes", cluster.Query{Fields: "metadata.name=" + here.ns})
	p.Type("P")
	p.WaitFor("Pods of node/"+here.ns+" 4", "NAMESPACE", "web-extra")
}

func TestTheListNotesWhatItsCellsHide(t *testing.T) {
	env := sandboxtest.Shared(t)
	f := family{env, t, env.Namespace(t)}
	add := func(name, patch, status string) object.Object {
		o := f.add("apps/v1 Deployment "+name, "", nil,
			"spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: "+fmt.Sprintf(podSpec, "Always", "other")+"}}")
		f.Patch(t, o, "test", patch)
		return f.Patch(t, o, "test", `{"status": {"readyReplicas": 1, "availableReplicas": 1, `+status+`}}`, "status")
	}
	const settled = `"replicas": 1, "updatedReplicas": 1`
	add("api", "{}", settled)
	add("cart", `{"spec": {"paused": true}}`, settled)
	add("mail", "{}", `"replicas": 1`)
	f.Delete(t, add("old", `{"metadata": {"finalizers": ["example.com/hold"]}}`, settled))
	add("web", "{}", `"replicas": 2, "updatedReplicas": 1, "conditions": [{"type": "Progressing", "status": "False"}]`)
	p := f.browse("deploy", cluster.Query{Namespace: f.ns})
	p.WaitFor("stalled", "terminating")
	rows := strings.Join(strings.Split(p.Screen(), "\n")[1:8], "\n")
	screentest.Golden(t, "list-notes", regexp.MustCompile(`(?m)\d+s$`).ReplaceAllString(rows, "0s"))
	p.Type("/stalled\r")
	p.WaitFor("1 of 5", "› web")
}
