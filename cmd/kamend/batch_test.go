package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func (o outcome) resultsAre(want string) outcome {
	o.t.Helper()
	if got := strings.Join(results(o), " "); got != want {
		o.t.Fatalf("want the results %s, got %s", want, o)
	}
	return o
}

func resource(kind, version, spec string) string {
	return fmt.Sprintf("{apiVersion: test.example.com/%s, kind: %s, metadata: {name: one}, spec: {%s}}", version, kind, spec)
}

func TestAResourceThatWaitsForItsDefinitionIsGuarded(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, "", definition("vats", "Vat", "size: {type: integer}"))
	vat := u.Create(t, u.ns, resource("Vat", "v1", "size: 3"))
	batch := definition("vats", "Vat", "size: {type: integer}, lid: {type: string}") + "---\n" + resource("Vat", "v1", "size: 3, lid: 1.10")
	u.viaLink().Before(link.Writes, func() { u.Patch(t, vat, "colleague", `{"spec": {"size": 50}}`) })
	u.apply(batch).exits(3, "Not yet checkable", "Review it again").resultsAre("pushed refused")
	u.has(vat, "spec", `{"size": 50}`)
}

func TestADefinitionIsNotPushedWithAResourceThatItWouldRefuse(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const size = "size: {type: integer, maximum: 10}"
	old := u.Create(t, "", definition("urns", "Urn", size))
	urn := u.Create(t, u.ns, resource("Urn", "v1", "size: 3"))
	for properties, spec := range map[string]string{
		size + ", lid: {type: string}":                                         "size: 50",
		size + ", lid: {type: string} ":                                        "size: 3, lidd: flat",
		"size: {type: integer, maximum: 20}":                                   "size: 50",
		"size: {type: integer, maximum: 5}":                                    "size: 7",
		"size: {type: integer, x-kubernetes-validations: [{rule: self < 20}]}": "size: 50",
	} {
		u.apply(definition("urns", "Urn", properties) + "---\n" + resource("Urn", "v1", spec)).exits(1).resultsAre("refused refused")
	}
	raised := definition("urns", "Urn", "size: {type: integer, maximum: 99}") + "---\n" + resource("Urn", "v1", "size: 50")
	admin := u.kubeconfig
	u.kubeconfig = u.User(t, "",
		rbacv1.PolicyRule{APIGroups: []string{"apiextensions.k8s.io"}, Resources: []string{"*"}, Verbs: []string{"*"}},
		rbacv1.PolicyRule{APIGroups: []string{"test.example.com"}, Resources: []string{"*"}, Verbs: []string{"get"}})
	u.apply(raised).exits(1, "may not patch urn/one").resultsAre("refused refused")
	u.apply(definition("jars", "Jar", size)+"---\n"+resource("Jar", "v1", "size: 1")).exits(1, "may not create jar/one").resultsAre("refused refused")
	u.has(old, "metadata.generation", "1")

	u.kubeconfig = admin
	u.apply(raised).exits(0).resultsAre("pushed pushed")
	u.has(urn, "spec.size", "50")
}

func TestAnObjectMovesToAVersionThatItsBatchAdds(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	first := definition("tubs", "Tub", "size: {type: integer}")
	u.Create(t, "", first)
	tub := u.Create(t, u.ns, resource("Tub", "v1", "size: 3"))
	second := first + strings.NewReplacer("name: v1", "name: v2", "storage: true", "storage: false").Replace(first[strings.Index(first, "  - name: v1"):])
	got := u.apply(second + "---\n" + resource("Tub", "v2", "size: 4")).exits(0).resultsAre("pushed pushed")
	if r := got.reports()[1]; r.Action != "update" || len(r.Changes) != 1 {
		t.Errorf("report = %+v", r)
	}
	u.has(tub, "spec.size", "4")
}

func TestAnObjectWaitsForTheLimitThatItsBatchRaises(t *testing.T) {
	t.Parallel()
	u := newUserOf(t, sandboxtest.WithControllers(t))
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {services: '%d', pods: '%d'}}}\n---\n"
	const service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}]}}"
	u.apply(fmt.Sprintf(quota, 0, 5)).exits(0)
	sandboxtest.Eventually(t, "the quota is in force", func() error {
		if got := u.apply(service, "--dry-run"); !strings.Contains(got.stdout, "xceeded quota") {
			return fmt.Errorf("%s", got)
		}
		return nil
	})
	u.apply(fmt.Sprintf(quota, 0, 6) + service).exits(1).resultsAre("refused refused")
	two := service + "\n---\n" + strings.Replace(service, "name: s", "name: t", 1)
	u.apply(fmt.Sprintf(quota, 1, 5)+two).exits(1, "creates 2, but resourcequota/q has room for only 1 more").resultsAre("refused refused refused")
	u.apply(fmt.Sprintf(quota, 2, 5)+two, "--dry-run").exits(0)
	u.apply(fmt.Sprintf(quota, 1, 5)+service).exits(0, "Not yet checkable: it needs resourcequota/q").resultsAre("pushed pushed")

	const limits = "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {memory: %s}}]}}\n---\n"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: 'c:1', resources: {limits: {memory: 2Gi}}}]}}"
	u.apply(fmt.Sprintf(limits, "1Gi")).exits(0)
	sandboxtest.Eventually(t, "the limit is in force", func() error {
		if got := u.apply(pod, "--dry-run"); got.code != exitRefused {
			return fmt.Errorf("%s", got)
		}
		return nil
	})
	u.apply(fmt.Sprintf(limits, "4Gi")+pod).exits(0, "it needs limitrange/l").resultsAre("pushed pushed")
}

func TestABatchThatOnlyPartlyFitsAQuotaIsNotBegun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const hard = `{"services": "2", "services.loadbalancers": "1", "count/deployments.apps": "3"}`
	quota := u.Create(t, u.ns, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: "+hard+"}}")
	u.Patch(t, quota, "controller", `{"status": {"hard": `+hard+`, "used": {"services": "0", "services.loadbalancers": "0", "count/deployments.apps": "2"}}}`, "status")
	services := func(kinds ...string) (file string) {
		for i, kind := range kinds {
			file += fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {type: %s, ports: [{port: 80}]}}\n", i, kind)
		}
		return file
	}
	u.apply(services("ClusterIP", "ClusterIP", "ClusterIP")).exits(1, "only 2 more under services.").resultsAre("refused refused refused")
	u.apply(services("LoadBalancer", "LoadBalancer")).exits(1, "under services.loadbalancers").resultsAre("refused refused")
	u.apply(webDeployment+"---\n"+strings.Replace(webDeployment, "name: web", "name: two", 1)).exits(1, "only 1 more under count/deployments.apps")
	u.apply(services("LoadBalancer", "ClusterIP")).exits(0).resultsAre("pushed pushed")
	u.apply(services("LoadBalancer", "ClusterIP")).exits(0).resultsAre("unchanged unchanged")
}

func TestABatchThatFailsHalfwaySaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const batch = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n---\n" + webDeployment
	proxy := u.viaLink()
	refuse := func(resource string) {
		proxy.Fail(func(r link.Request) bool { return link.Writes(r) && strings.Contains(r.URL.Path, resource) }, 1, http.StatusForbidden)
	}
	refuse("configmaps")
	u.apply(batch).exits(1, "stopped at configmap/c").resultsAre("refused refused")
	if u.Get(t, u.named("apps/v1", "Deployment", "web")) != nil {
		t.Fatal("the Deployment was pushed without its ConfigMap")
	}
	refuse("deployments")
	u.apply(batch).exits(3).resultsAre("pushed refused")
}

func TestABatchLargerThanTheHistoryIsKeptWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const objects = 1050
	var batch strings.Builder
	for i := range objects {
		fmt.Fprintf(&batch, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n", i)
	}
	u.apply(batch.String()).exits(0)
	u.run("undo", "cm/c0", "--yes").exits(0, "deleted")
	if got := strings.Count(u.run("history", "-o", "json").exits(0).stdout, "\n"); got != objects+1 {
		t.Errorf("%d records", got)
	}
}
