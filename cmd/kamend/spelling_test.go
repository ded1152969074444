package main

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
)

func TestAFileThatTheServerSpellsItsOwnWayIsUnchanged(t *testing.T) {
	for name, manifest := range map[string]string{
		"no rules":         "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: []}",
		"no pull policy":   webDeployment + "        imagePullPolicy: ''\n        livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 0}\n      serviceAccount: robot\n",
		"no API group":     "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: u, apiGroup: ''}]}",
		"no node port":     "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80, nodePort: 0}]}}",
		"no target port":   "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80, targetPort: ''}]}}",
		"atomic defaults":  webDeployment + "        - {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}\n        - {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}\n",
		"bare keys":        webDeployment + "        resources:\n      securityContext:\n      volumes:\n      - name: v\n        emptyDir:\n  strategy:\n",
		"no Pod selector":  "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}, spec: {podSelector: null, policyTypes: [Ingress]}}",
		"rounded CPU":      webDeployment + "        resources: {requests: {cpu: 0.0005}}\n",
		"rounded limits":   "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Pod, min: {cpu: 0.0005}, max: {cpu: 1.0001}}]}}",
		"rounded quota":    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 100u}}}",
		"wrapped base64":   "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  k: |\n    AP8A/wD/\n    AP8=\n",
		"idle affinity":    "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}], sessionAffinity: None, sessionAffinityConfig: {clientIP: {timeoutSeconds: 300}}}}",
		"idle policy":      "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: ExternalName, externalName: a.b, internalTrafficPolicy: Cluster}}",
		"whole references": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, secrets: [{name: s, kind: Secret, namespace: b}]}",
		"two accounts":     webDeployment + "      serviceAccount: old\n      serviceAccountName: robot\n",
		"bare item":        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}, spec: {podSelector: {}, ingress: [null]}}",
		"no CPU target":    "{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}",
		"generator's own":  "{apiVersion: v1, kind: Service, metadata: {name: s, creationTimestamp: null}, spec: {ports: [{port: 80}]}, status: {loadBalancer: {}}}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			byKamend, byKubectl := newUser(t), newUser(t)
			byKamend.apply(manifest).exits(0).lacks(`"mutated"`).report("pushed")
			byKubectl.kubectl(manifest, "apply", "-f", "-")
			for _, u := range []*user{byKamend, byKubectl} {
				u.apply(manifest).exits(0).report("unchanged")
				u.pipe(manifest, "diff", "-f", "-", "--read-only").exits(0)
			}
		})
	}
}

func TestAValueWithTwoSpellingsStaysWhileTheFileHasOne(t *testing.T) {
	const (
		name, old = "      serviceAccountName: robot\n", "      serviceAccount: robot\n"
		account   = "spec.template.spec.serviceAccountName"
		headless  = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {%s}}"
	)
	bothAccounts, bothAddresses := webDeployment+name+old, fmt.Sprintf(headless, "clusterIP: None, clusterIPs: [None]")
	for title, c := range map[string]struct{ apiVersion, kind, first, second, path, want string }{
		"the old field goes":  {"apps/v1", "Deployment", bothAccounts, webDeployment + name, account, `"robot"`},
		"the new field goes":  {"apps/v1", "Deployment", bothAccounts, webDeployment + old, account, `"robot"`},
		"one for the other":   {"apps/v1", "Deployment", webDeployment + old, webDeployment + name, account, `"robot"`},
		"only the name moves": {"apps/v1", "Deployment", bothAccounts, webDeployment + old + "      serviceAccountName: other\n", account, `"other"`},
		"both go":             {"apps/v1", "Deployment", bothAccounts, webDeployment, account, ""},
		"the list goes":       {"v1", "Service", bothAddresses, fmt.Sprintf(headless, "clusterIP: None"), "spec.clusterIP", `"None"`},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			byKamend, byKubectl := newUser(t), newUser(t)
			byKamend.apply(c.first).exits(0)
			byKubectl.kubectl(c.first, "apply", "-f", "-")
			for _, u := range []*user{byKamend, byKubectl} {
				for range 2 {
					u.apply(c.second).exits(0)
					u.has(u.named(c.apiVersion, c.kind, "web"), c.path, c.want)
				}
				u.pipe(c.second, "diff", "-f", "-", "--read-only").exits(0)
			}
		})
	}
}

func TestAnOverruledValueIsANoteInAFileAndAnErrorInAnEdit(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const (
		service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80}], sessionAffinityConfig: {clientIP: {timeoutSeconds: 300}}}}"
		timeout = "spec.sessionAffinityConfig.clientIP.timeoutSeconds"
		why     = "counts only with sessionAffinity: ClientIP"
	)
	if f := u.apply(service).exits(0, why).finding("ignored"); f.Severity != "note" || f.Path != "spec.sessionAffinityConfig" {
		t.Errorf("finding = %+v", f)
	}
	u.run("set", "svc/s", timeout+"=5", "--yes").exits(1, why)
	u.kubectl("", "patch", "svc/s", "-p", `{"spec": {"sessionAffinity": "ClientIP"}}`)
	u.apply(service, "--force-conflicts").exits(0).lacks(why)
	u.has(u.named("v1", "Service", "s"), timeout, "300")
}

func TestANullStillRemovesWhatTheServerDoesNotPutBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const budget = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 1, selector: %s}}\n---\n"
	u.kubectl(fmt.Sprintf(budget, "{}")+webDeployment+"      volumes: [{name: v, emptyDir: {}}]\n", "create", "-f", "-")
	u.apply(fmt.Sprintf(budget, "null")+webDeployment+"      volumes: [{name: v, emptyDir: null, hostPath: {path: /a}}]\n  strategy: {type: Recreate, rollingUpdate: null}\n",
		"--strategy", "patch").exits(0)
	u.has(u.named("policy/v1", "PodDisruptionBudget", "b"), "spec.selector", "")
	u.has(u.named("apps/v1", "Deployment", "web"), "spec.strategy", `{"type":"Recreate"}`)
	u.has(u.named("apps/v1", "Deployment", "web"), "spec.template.spec.volumes[0].emptyDir", "")
}

func TestAnotherSpellingOfAnotherManagersValueIsNoConflict(t *testing.T) {
	const policy = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}, spec: {podSelector: {}, ingress: [%s]}}"
	cpu := webDeployment + "        resources: {requests: {cpu: %s}}\n"
	for name, c := range map[string]struct{ format, first, second, other string }{
		"an empty list in an atomic one": {policy, "{from: []}", "{from: []}", "{from: [{podSelector: {}}]}"},
		"a default in an atomic list":    {policy, "{}", "{ports: [{port: 80}]}", "{ports: [{port: 80, protocol: UDP}]}"},
		"a quantity":                     {cpu, "1", "0.5", "0.6"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.apply(fmt.Sprintf(c.format, c.first)).exits(0)
			u.kubectl(fmt.Sprintf(c.format, c.second), "apply", "-f", "-")
			if r := u.apply(fmt.Sprintf(c.format, c.second), "--server-side").exits(0).reports()[0]; len(r.Changes) > 0 {
				t.Errorf("changes: %s", r.Changes)
			}
			u.apply(fmt.Sprintf(c.format, c.second), "--server-side").exits(0).report("unchanged")
			u.apply(fmt.Sprintf(c.format, c.other), "--server-side").exits(1).finding("conflict")
		})
	}
}

func TestAFilesStatusIsLeftOutWithANote(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	manifest := webDeployment + "status: {replicas: 7}\n"
	if f := u.apply(manifest).exits(0).finding("ignored"); f.Severity != "note" || f.Path != "status" {
		t.Errorf("finding = %+v", f)
	}
	u.apply(manifest).exits(0).report("unchanged")
	u.apply(strings.Replace(manifest, "web:1.4", "web:1.5", 1), "--strategy", "patch").exits(0, "status is left out").report("pushed")
	u.has(u.named("apps/v1", "Deployment", "web"), "status.replicas", "")

	node := fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {capacity: {pods: '5'}}}", u.ns)
	u.apply(node).exits(0).lacks("left out")
	u.kubectl("", "wait", "node/"+u.ns, "--for=jsonpath={.status.capacity.pods}=5", "--timeout=0")
	u.apply(node).exits(0).lacks("left out").report("unchanged")
	u.kubectl("", "delete", "node/"+u.ns)
}

func TestARefusalNamesItsCause(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.apply("{apiVersion: v1, kind: secret, metadata: {name: s}}").exits(2, "it serves Secret as v1")
	u.apply("{apiVersion: v1, kind: Deployment, metadata: {name: d}}").exits(2, "it serves Deployment as apps/v1")
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {a: b}}, data: {a: b}}").exits(0)
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: null}}").exits(0, "sets data.a to null", "does not list metadata.labels")
	batch := fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}\n---\n"+
		"{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: 80, targetPort: 80000}]}}", u.ns+"-new")
	u.pipe(batch, "apply", "-f", "-", "--yes", "-n", u.ns+"-new").exits(3, ".targetPort: Must be between 1 and 65535")
}

func TestEmptyMetadataOfACustomResource(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, "", definition("pots", "Pot", "size: {type: integer}"))
	const manifest = "{apiVersion: test.example.com/v1, kind: Pot, metadata: {name: p, labels: {}, finalizers: [example.com/stuck]}, spec: {size: 0}}"
	u.apply(manifest).exits(0).report("pushed")
	u.apply(manifest).exits(0).report("unchanged")
	pot := u.named("test.example.com/v1", "Pot", "p")
	u.Delete(t, pot)
	u.sed("s/finalizers:/finalizers: []/", "/example.com.stuck/d")
	u.run(with(yesJSON, "edit", "pot/p")...).exits(0).report("pushed")
	if u.Get(t, pot) != nil {
		t.Error("it is still stuck")
	}
}

func TestAnExportThatKubectlAppliedIsNoChange(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: 'c:1'}]}}")
	u.kubectl("{apiVersion: v1, kind: Binding, metadata: {name: p}, target: {kind: Node, name: n1}}", "create", "-f", "-")
	volume := u.Create(t, "", fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}`, u.ns))
	u.Patch(t, volume, "kube-controller-manager", `{"metadata": {"annotations": {"pv.kubernetes.io/bound-by-controller": "yes"}},
  "spec": {"claimRef": {"namespace": "a", "name": "c", "uid": "1234", "resourceVersion": "5"}}}`)
	for _, name := range []string{"pod/p", "pv/" + u.ns} {
		export := u.kubectl("", "get", name, "-o", "yaml")
		u.kubectl(export, "apply", "-f", "-")
		if r := u.apply(export).exits(0).lacks(`"drops"`).reports()[0]; len(r.Changes) > 0 {
			t.Errorf("%s: %s", name, r.Changes)
		}
	}
}

func TestAutoTakesThePatchWhereAnApplyFails(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	byPatch := func(args ...string) {
		t.Helper()
		u.run(with(yesJSON, append(args, "--server-side", "--force-conflicts")...)...).exits(1).lacks("immutable", "ecreate", "webhook")
		if r := u.run(with(yesJSON, args...)...).exits(0, "This goes by patch").report("pushed"); r.Strategy != "patch" {
			t.Errorf("report = %+v", r)
		}
	}
	u.apply(webDeployment).exits(0)
	u.kubectl("", "label", "deploy/web", "debug=on")
	u.sed("/debug/d")
	byPatch("edit", "deploy/web")
	u.has(u.named("apps/v1", "Deployment", "web"), "metadata.labels.debug", "")

	u.kubectl("", "set", "resources", "deploy/web", "--limits=cpu=1")
	u.apply(webDeployment + "        resources: {requests: {cpu: 10m}}\n").exits(0)
	u.sed("/resources:/,/10m/d")
	byPatch("edit", "deploy/web")

	const service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{name: http, port: 80}]}}"
	u.apply(service).exits(0)
	shared := u.Apply(t, u.ns, "helm", service)
	u.sed("s/ port: 80/ port: 81/")
	byPatch("edit", "svc/s")
	u.has(shared, "spec.ports[0].port", "81")

	u.Create(t, "", definition("bins", "Bin", "size: {type: integer}, options: {type: object, additionalProperties: {type: string}}"))
	u.apply(resource("Bin", "v1", "size: 1, options: {team: a}")).exits(0)
	u.sed("s/options:/options: {}/", "/team/d")
	u.run(with(yesJSON, "edit", "bin/one")...).exits(0).report("pushed")
	u.has(u.named("test.example.com/v1", "Bin", "one"), "spec.options", "{}")

	u.Patch(t, shared, "colleague", `{"spec": {"ports": [{"name": "theirs", "port": 80}]}}`)
	u.apply(service, "--field-manager", "helm").exits(1).finding("conflict")
}

func TestAutoTakesThePatchWhereTheServerCannotApply(t *testing.T) {
	u := newUser(t)
	first := definition("cups", "Cup", "size: {type: integer}")
	version := first[strings.Index(first, "  - name: v1"):]
	u.apply(first).exits(0)
	u.apply(resource("Cup", "v1", "size: 1")).exits(0)
	second := strings.Replace(version, "name: v1", "name: v2", 1)
	u.apply(strings.Replace(first, "storage: true", "storage: false", 1) + second).exits(0)
	u.kubectl("", "label", "cups.v2.test.example.com/one", "stored=v2")
	u.kubectl("", "patch", "crd/cups.test.example.com", "--subresource=status", "--type=merge", "-p", `{"status": {"storedVersions": ["v2"]}}`)
	u.apply(strings.Replace(first, version, second, 1)).exits(0)
	u.apply(resource("Cup", "v2", "size: 2")).exits(0).report("pushed")
	u.has(u.named("test.example.com/v2", "Cup", "one"), "spec.size", "2")

	api := u.AggregatedAPI(t)
	u.apply(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: g}, spec: {mode: new}}", api.APIVersion, api.Kind)).exits(0).report("pushed")

	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "create"}})
	u.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}").exits(0, "may not patch").report("pushed")
}

func TestAMisspelledValueIsNotCalledImmutable(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, u.ns, "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: Role, name: r}}")
	u.sed("s/kind: Role$/kind: Rolle/")
	u.run(with(yesJSON, "edit", "rolebinding/b")...).exits(1).lacks(`"immutable"`, "ecreate").finding("invalid")
}

func TestTheDefaultOfTheStoredVersionIsNoWarning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	stored := definition("mugs", "Mug", "size: {type: integer}, unit: {type: string, default: cl}")
	version := stored[strings.Index(stored, "  - name: v1"):]
	u.Create(t, "", stored+strings.NewReplacer("name: v1", "name: v2", "storage: true", "storage: false", ", default: cl", "").Replace(version))
	u.apply(resource("Mug", "v2", "size: 1")).exits(0).lacks("webhook").report("pushed")
	u.has(u.named("test.example.com/v2", "Mug", "one"), "spec.unit", `"cl"`)
}
