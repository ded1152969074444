package main

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// stack has what a cluster chooses for itself, and what tools derive from the namespace NS.
const stack = webDeployment + `---
{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {meta.helm.sh/release-namespace: NS, argocd.argoproj.io/tracking-id: "shop:/Service:NS/web"}},
 spec: {type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: job}]}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: robot, annotations: {kubernetes.io/service-account.name: robot}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: robot},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: robot, namespace: NS}]}
`

func TestTheSameManifestsCompareAsTheSame(t *testing.T) {
	t.Parallel()
	staging, prod := twoClusters(t)
	staging.kubectl(strings.ReplaceAll(stack, "NS", staging.ns), "create", "-f", "-")
	prod.kubectl(strings.ReplaceAll(stack, "NS", prod.ns), "apply", "--server-side", "-f", "-")
	prod.seenByController(prod.named("apps/v1", "Deployment", "web"))
	prod.kubectl("", "rollout", "restart", "deploy/web")
	sandboxtest.Eventually(t, "the token", func() error {
		if object.At(prod.Get(t, prod.named("v1", "Secret", "robot")), "data", "token") == nil {
			return fmt.Errorf("there is none")
		}
		return nil
	})
	staging.run("compare", "all,cm,sa,secret,pvc,rolebinding,ep,endpointslices", "--with-context", "prod", "--with-namespace", prod.ns).
		exits(0, ": 8 same", "left out as made by the cluster")
}

func TestCompare(t *testing.T) {
	t.Parallel()
	here, there := newUser(t), newUser(t)
	const (
		db      = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {user: shop, password: %s-hunter2}}`
		service = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80%s}]}}`
	)
	here.Create(t, here.ns, webDeployment)
	there.Create(t, there.ns, strings.Replace(webDeployment, "1.4", "1.5", 1))
	here.Create(t, here.ns, fmt.Sprintf(db, "old"))
	there.Create(t, there.ns, fmt.Sprintf(db, "new"))
	here.configMaps("mine")
	there.configMaps("theirs")
	compare := func(args ...string) outcome {
		return here.run(append([]string{"compare", "--with-namespace", there.ns}, args...)...)
	}
	place := func(u *user) string { return "context " + sandbox.Context + ", namespace " + u.ns }

	compare("deploy,secret,cm").exits(1, "--- here:  "+place(here)+"\n+++ there: "+place(there), "password: (hidden, changed)",
		"Only here, in "+place(here)+"\n  configmap/mine", "Only there, in "+place(there)+"\n  configmap/theirs",
		"2 different, 1 only here, 1 only there").lacks("hunter2")
	compare("secret/db", "--show-secrets").exits(1, "new-hunter2")
	compare("secret/db", "-o", "json").exits(1, `"path":"stringData.password"`).lacks("hunter2")
	compare("deploy", "-l", "app=other").exits(0, "no objects")
	compare("cm/nowhere").exits(2, "on either side")
	compare("nodes").exits(2, "in no namespace")
	compare("cm", "-A").exits(2, "does not go with --with-namespace")
	here.run("compare", "cm").exits(2, "name the other side")
	here.run("compare", "cm", "--with-namespace", "misspelled").exits(2, "there is no namespace misspelled")
	here.run("compare", "cm", "--with-namespace", here.ns).exits(2, "both sides are")
	here.run("compare", "cm", "--with-context", "nosuch").exits(2, "nosuch")

	// Its JSON is a recorded change that makes this side like the other, and deletes nothing.
	here.replay(compare("deploy,secret,cm", "-o", "json", "--show-secrets").exits(1).stdout).exits(0)
	compare("deploy,secret,cm").exits(1, ": 1 only here, 3 same")

	// A node port counts once a person has chosen it.
	here.Create(t, here.ns, fmt.Sprintf(service, ""))
	there.Create(t, there.ns, fmt.Sprintf(service, ", nodePort: 30017"))
	compare("svc/web").exits(1, "nodePort: 30017")

	here.kubeconfig = here.User(t, here.ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"list"}})
	compare("cm").exits(2, there.ns).lacks("Only here")
}

func TestCompareAllNamespaces(t *testing.T) {
	t.Parallel()
	staging, prod := twoClusters(t)
	label := "compared=" + staging.ns
	for _, u := range []*user{staging, prod} {
		u.Create(t, "default", fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {compared: %[1]s}}, data: {on: "%v"}}`, staging.ns, u == prod))
		t.Cleanup(func() {
			u.Delete(t, object.With(u.named("v1", "ConfigMap", staging.ns), "default", "metadata", "namespace"))
		})
	}
	staging.run("compare", "cm", "-A", "-l", label, "--with-context", "prod").
		exits(1, "configmap/"+staging.ns+" in default", "+++ there: context prod\n", ": 1 different.")
}

func TestTakeDifferencesInTheBrowser(t *testing.T) {
	t.Parallel()
	staging, prod := twoClusters(t)
	const conf = `{apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {host: %s, pool: "%d"}}`
	mine, theirs := staging.Create(t, staging.ns, fmt.Sprintf(conf, "db.staging", 5)), prod.Create(t, prod.ns, fmt.Sprintf(conf, "db.prod", 20))
	prod.configMaps("extra")
	staging.file(".config/kamend/config.yaml", "protectedContexts: [prod]\n")
	b := staging.browser("cm")
	b.WaitFor("› conf")
	b.Send("C")
	b.WaitFor("Compare with which context?", "protected")
	b.Send("prod\r")
	b.WaitFor("which namespace of prod?")
	b.Send(prod.ns + "\r")
	b.matches(`HERE +context ` + sandbox.Context + `.*THERE +context prod.*data.host +db.staging +db.prod.*data.pool +5 +20.*extra +\(whole object\) +\(none\)`)

	b.Send("j  ")
	b.WaitFor("2 marked")
	b.Send("t")
	b.WaitFor("This is taken from context prod", reviewIsOK)
	b.Send("p")
	b.WaitFor("Differences in configmaps 1")
	staging.has(mine, "data", `{"host": "db.staging", "pool": "20"}`)
	staging.has(staging.named("v1", "ConfigMap", "extra"), "metadata.name", `"extra"`)

	b.Send("\t")
	b.matches(`ctx prod .* protected.*HERE +context prod.*data.host +db.prod +db.staging`)
	b.Send("t")
	b.WaitFor("Review configmap/conf", reviewIsOK)
	b.Send("p")
	b.WaitFor("The context prod is protected")
	prod.untouched(theirs)
	b.Send("conf\r")
	b.WaitFor("No differences: 2 same")
	prod.has(theirs, "data.host", `"db.staging"`)
	b.Send("\x1b")
	b.matches(`ctx ` + sandbox.Context + ` .*› conf`)
}

func TestReplayFromTheHistory(t *testing.T) {
	t.Parallel()
	staging, prod := twoClusters(t)
	const conf = `{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {pool: "%d"}}`
	var twins []object.Object
	for i, name := range []string{"api", "web"} {
		staging.Create(t, staging.ns, fmt.Sprintf(conf, name, 5))
		twins = append(twins, prod.Create(t, prod.ns, fmt.Sprintf(conf, name, 5+i)))
	}
	staging.pushed([]string{`s/"5"/"9"/`}, "cm/api", "cm/web")
	staging.file(".config/kamend/config.yaml", "protectedContexts: [prod]\n")
	b := staging.browser("cm")
	b.WaitFor("› api")
	b.Send("H")
	b.WaitFor("History 2", "R replay")
	b.Send("B")
	b.WaitFor("Replay 2 objects in which context?")
	b.Send("prod\r" + prod.ns + "\r")
	b.matches(`ctx prod +ns ` + prod.ns + ` .*protected.*Overlap 1 of 1 in configmap/web.*as it is here`)
	b.Send("m")
	b.WaitFor("ctx prod", "protected", reviewIsOK)
	b.Send("p")
	b.WaitFor("The context prod is protected")
	b.Send("api\r")
	b.WaitFor("Pushed 2 objects", "ctx "+sandbox.Context)
	for _, twin := range twins {
		prod.has(twin, "data.pool", `"9"`)
	}
	b.Send("q")
	b.endsRestored(0)
	b.WaitFor("--context prod")
}
