package breakage_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/strategy"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// shop is what each case starts from. NS stands for its namespace.
var shop = map[string]string{
	"namespace": `{apiVersion: v1, kind: Namespace, metadata: {name: NS, labels: {team: NS, note: a}}}`,
	"default":   `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`,
	"account":   `{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}`,
	"config":    `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: calm, spare: x}}`,
	"secret":    `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter-two, spare: x}}`,
	"flags":     `{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}, data: {LEVEL: a, HOST: b, BOTH: c, OWN: d, ESCAPED: e, REST: f}}`,
	"tokens":    `{apiVersion: v1, kind: Secret, metadata: {name: tokens}, data: {KEY: YQ==, BOTH: YQ==, REST: YQ==}}`,
	"task": `{apiVersion: batch/v1, kind: CronJob, metadata: {name: task}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never,
  containers: [{name: a, image: a, command: [run, "$(MY_KEY)", "$(date)"], args: ["--level=$(LEVEL)", "$(BOTH) $(OWN) $$(ESCAPED)"],
    env: [{name: URL, value: "http://$(HOST)"}, {name: HOST, value: late}, {name: OWN, value: mine}],
    envFrom: [{configMapRef: {name: flags}}, {secretRef: {name: tokens}, prefix: MY_}, {secretRef: {name: tokens}}]}]}}}}}}`,
	"claim":  `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
	"state0": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: state-db-0}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
	"state1": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: state-db-1}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
	"web": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web, tier: front, safe: sure, zone: dmz, note: a}}, spec: {serviceAccountName: robot,
    containers: [{name: web, image: "shop:1", resources: {requests: {memory: 100Mi}},
      ports: [{name: http, containerPort: 8080}, {name: health, containerPort: 8081}, {name: spare, containerPort: 8082}, {containerPort: 9090}],
      readinessProbe: {tcpSocket: {port: health}}, volumeMounts: [{name: data, mountPath: /data}],
      env: [{name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}, {name: PW, valueFrom: {secretKeyRef: {name: login, key: password}}}]}],
    volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}`,
	"api": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {replicas: 2, strategy: {type: Recreate}, selector: {matchLabels: {app: api}},
  template: {metadata: {labels: {app: api, tier: back}}, spec: {containers: [{name: api, image: "shop:1", ports: [{name: http, containerPort: 80}]}]}}}}`,
	"db": `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, serviceName: db, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:1", volumeMounts: [{name: state, mountPath: /state}]}]}},
  volumeClaimTemplates: [{metadata: {name: state}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`,
	"service": `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {tier: front},
  ports: [{name: main, port: 80, targetPort: http}, {name: stats, port: 90, targetPort: 9090}]}}`,
	"ingress": `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: door}, spec: {tls: [{secretName: login}],
  rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`,
	"route":  `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: way}, spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}}`,
	"budget": `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep}, spec: {minAvailable: 1, selector: {matchLabels: {safe: sure}}}}`,
	"policy": `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: wall}, spec: {podSelector: {matchLabels: {app: db}},
  ingress: [{from: [{podSelector: {matchLabels: {zone: dmz}}}, {namespaceSelector: {matchLabels: {team: NS}}}]}]}}`,
	"scaler": `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: grow}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}}`,
	"role":   `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}}`,
	"node":   `{apiVersion: v1, kind: Node, metadata: {name: NS, labels: {disk: NS}}, spec: {unschedulable: true}}`,
	"pod": `{apiVersion: v1, kind: Pod, metadata: {name: lodger}, spec: {nodeName: NS, containers: [{name: a, image: a}],
  tolerations: [{key: borne, operator: Exists}]}}`,
	"range": `{apiVersion: v1, kind: LimitRange, metadata: {name: modest}, spec: {limits: [{type: Container, max: {memory: 1Gi}, default: {memory: 300Mi}, defaultRequest: {memory: 10Mi}}]}}`,
	"quota": `{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {requests.memory: 500Mi}}}`,
}

const binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %s}}`

// A step is "OBJECT: old => new" on one of the shop's, "delete OBJECT", or a new document.
// Several are joined by " && ".
var cases = []struct {
	kind              finding.Kind
	says, warns, twin string
}{
	{finding.Reference, "There is no ConfigMap setings. New Pods cannot start. Did you mean settings?", "web: name: settings => name: setings", "web: name: settings => optional: true, name: setings"},
	{finding.Reference, "There is no ConfigMap fresh", "web: name: settings => name: fresh", "web: name: settings => name: fresh && {apiVersion: v1, kind: ConfigMap, metadata: {name: fresh}, data: {mode: a}}"},
	{finding.Reference, "Secret login has no key pasword. New Pods cannot start. Did you mean password?", "web: key: password => key: pasword", "web: key: password => key: spare"},
	{finding.Reference, "There is no PersistentVolumeClaim date", "web: claimName: data => claimName: date", "db: {containers: => {volumes: [{name: state, persistentVolumeClaim: {claimName: none}}], containers: && db: replicas: 1 => replicas: 1, updateStrategy: {type: OnDelete}"},
	{finding.Reference, "There is no ServiceAccount robots. New Pods are refused.", "web: Name: robot => Name: robots", "web: Name: robot => Name: default"},
	{finding.Reference, "There is no PriorityClass urgent", "web: serviceAccountName => priorityClassName: urgent, serviceAccountName", "web: serviceAccountName => priorityClassName: system-node-critical, serviceAccountName"},
	{finding.Reference, "There is no StorageClass fast", "claim: name: data => name: more && claim: spec: { => spec: {storageClassName: fast, ", `claim: name: data => name: more && claim: spec: { => spec: {storageClassName: "", `},
	{finding.Reference, "Container web has no port named healt, so its readinessProbe cannot work. Did you mean health?", "web: port: health => port: healt", "web: port: health => port: 1234"},
	{finding.Reference, "Container web has no port named health", "web: name: health => name: probe", "web: name: spare => name: extra"},
	{finding.Reference, "The Pods of deployment/web have no port named htp", "service: Port: http => Port: htp", "service: Port: http => Port: spare"},
	{finding.Reference, "declare ports 8080, 8081, 8082 and 9090, but not 9009. Nothing may be", "service: targetPort: 9090 => targetPort: 9009", "service: targetPort: 9090 => targetPort: 9009 && web: Port: 9090 => Port: 9009"},
	{finding.Reference, "but not 80.", "service: Port: http => Port: 80", "service: Port: http => Port: 8080"},
	{finding.Reference, "but not 9009", "service: targetPort: 9090 => targetPort: 9009 && web: Port: 9090 => Port: 9091", "service: {name: stats => {name: more, port: 70, targetPort: 7070}, {name: stats"},
	{finding.Reference, "There is no Service wbe. Requests for it fail. Did you mean web?", "ingress: name: web => name: wbe", "ingress: path: / => path: /shop"},
	{finding.Reference, "Service web has no port 8080", "ingress: number: 80 => number: 8080", "ingress: number: 80 => name: stats"},
	{finding.Reference, "Service web has no port 81", "route: port: 80 => port: 81", "route: name: web => kind: Bucket, group: example.com, name: other"},
	{finding.Reference, "There is no Secret tls", "ingress: Name: login => Name: tls", "ingress: Name: login => Name: tls && ingress: name: door => name: door, annotations: {cert-manager.io/issuer: a}"},
	{finding.Reference, "There is no Deployment db. Nothing is scaled.", "scaler: kind: StatefulSet => kind: Deployment", "scaler: kind: StatefulSet, name: db => kind: Deployment, name: api"},
	{finding.Reference, "There is no Role raeder. The binding grants nothing. Did you mean reader?", fmt.Sprintf(binding, "raeder"), fmt.Sprintf(binding, "reader")},

	{finding.InUse, "deployment/web still uses the key mode. New Pods cannot start.", "config: mode: calm,  => ", "config: , spare: x => "},
	{finding.InUse, "deployment/web still uses the key mode", "config: mode: => style:", "config: mode: => style: && web: key: mode => key: style"},
	{finding.InUse, "cronjob/task still uses the key LEVEL, as $(LEVEL). New Pods get that text", "flags: LEVEL: a,  => ", "flags: LEVEL: a,  =>  && task: $(LEVEL) => debug"},
	{finding.InUse, "the key HOST, as $(HOST)", "flags: HOST: b,  => ", "flags: OWN: d, ESCAPED: e, REST: f => NEW: g"},
	{finding.InUse, "the key KEY, as $(MY_KEY)", "tokens: KEY: YQ==,  => ", "tokens: , REST: YQ== => "},
	{finding.InUse, "the key BOTH, as $(BOTH)", "flags: BOTH: c,  =>  && tokens: BOTH: YQ==,  => ", "flags: BOTH: c,  => "},
	{finding.InUse, "deployment/web still uses this", "delete config", "delete role"},
	{finding.InUse, "statefulset/db still uses this. Its Pod is next started on an empty volume.", "delete state0", "delete state1"},
	{finding.InUse, "horizontalpodautoscaler/grow still uses this", "delete db", "delete db && delete scaler"},
	{finding.InUse, "service/web sends its traffic to these Pods, and has no others", "delete web", "delete api"},
	{finding.InUse, "ingress/door and httproute/way still use the port 80", "service: port: 80 => port: 81", "service: port: 90 => port: 91"},
	{finding.InUse, "service/web still names port http", "web: name: http => name: www", "web: name: http => name: www && service: Port: http => Port: www"},
	{finding.InUse, "service/web still names port 9090", "web: Port: 9090 => Port: 9091", "web: Port: 8080 => Port: 8000"},
	{finding.InUse, "service/web stops selecting these Pods, as it goes by the label tier", "web: tier: front => tier: edge", "web: tier: front => tier: edge && service: tier: front => tier: edge"},
	{finding.InUse, "poddisruptionbudget/keep stops selecting these Pods, as it goes by the label safe", "web: safe: sure,  => ", "web: note: a => note: b"},
	{finding.InUse, "networkpolicy/wall stops selecting these Pods, as it goes by the label zone", "web: zone: dmz => zone: lan", "web: note: a => note: a, more: b"},
	{finding.InUse, "stops selecting this namespace, as it goes by the label team", "namespace: team: NS => team: none", "namespace: note: a => note: b"},

	{finding.Outage, "matches no Pod. Requests to it fail. Until now it matched those of deployment/web.", "service: tier: front => tier: frnt", "service: tier: front => app: web"},
	{finding.Outage, "Did you mean tier: front?", "service: tier: front => tier: frnt && service: name: web => name: new", "service: name: web => name: new"},
	{finding.Outage, "the Pods of deployment/api, in place of those of deployment/web", "service: tier: front => tier: back", "service: tier: front => tier: front, app: web"},
	{finding.Outage, "also selects the Pods of", "policy: {matchLabels: {app: db}} => {}", "policy: name: wall => name: early && policy: app: db => app: later"},
	{finding.Outage, "Until now it allowed the traffic of deployment/web", "policy: zone: dmz => zone: dzm", "policy: zone: dmz => tier: front"},
	{finding.Outage, "Each Pod asks for 100 of cpu, and the largest Node has 8", "web: requests: { => requests: {cpu: 100, ", "web: requests: { => requests: {cpu: 8, "},
	{finding.Outage, "This stops all 2 Pods", "web: replicas: 2 => replicas: 0", "web: replicas: 2 => replicas: 1"},
	{finding.Outage, "The Recreate strategy stops all 2 Pods", "api: shop:1 => shop:2", "api: replicas: 2 => replicas: 3"},
	{finding.Outage, "lets the rollout stop all 2 Pods", "web: shop:1 => shop:2 && web: replicas: 2 => replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 100%}}", "web: shop:1 => shop:2"},
	{finding.Outage, "A StatefulSet stops its only Pod", "db: db:1 => db:2", "db: db:1 => db:2 && db: replicas: 1 => replicas: 1, updateStrategy: {type: OnDelete}"},
	{finding.Outage, "This evicts 1 Pod: pod/lodger", "node: unschedulable: true => taints: [{key: out, effect: NoExecute}]", "node: unschedulable: true => taints: [{key: borne, effect: NoExecute}, {key: out, effect: NoSchedule}]"},
	{finding.Outage, "No Node meets this", "web: serviceAccountName => nodeSelector: {disk: tape}, serviceAccountName", "web: serviceAccountName => nodeSelector: {disk: NS}, serviceAccountName"},
	{
		finding.Outage, "No Node meets this",
		"web: serviceAccountName => affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}}}, serviceAccountName",
		"web: serviceAccountName => affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]}}}, serviceAccountName",
	},
	{finding.Outage, "this needs 600Mi of requests.memory, and resourcequota/small leaves room for 400Mi", "web: replicas: 2 => replicas: 6", "web: replicas: 2 => replicas: 4"},
	{finding.Outage, "this needs 500Mi", "web: memory: 100Mi => memory: 250Mi", "web: memory: 100Mi => memory: 250Mi && quota: 500Mi => 900Mi"},
	{finding.Outage, "The rollout cannot start", "web: shop:1 => shop:2 && quota: 500Mi => 350Mi", "web: shop:1 => shop:2 && quota: 500Mi => 400Mi"},
	{finding.Outage, "already uses 300Mi", "quota: 500Mi => 200Mi", "quota: 500Mi => 300Mi"},
	{finding.Outage, "allows a container at most 1Gi of memory", "web: requests: { => limits: {memory: 2Gi}, requests: {", "web: requests: { => limits: {memory: 1Gi}, requests: {"},
	{finding.Outage, "a limit of 300Mi of memory, which is below its request", "web: memory: 100Mi => memory: 301Mi", "web: memory: 100Mi => memory: 150Mi"},
	{finding.Outage, `would refuse its Pods: Violates PodSecurity "baseline:latest": host namespaces`, "web: serviceAccountName => hostPID: true, serviceAccountName", "web: serviceAccountName => hostname: a, serviceAccountName"},
}

type rig struct {
	t *testing.T
	*sandboxtest.Env
	ns   string
	live map[string]object.Object
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, Env: sandboxtest.Start(t, sandbox.Options{}), live: map[string]object.Object{}}
	r.ns = r.Namespace(t)
	r.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: httproutes.gateway.networking.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}},
  spec: {group: gateway.networking.k8s.io, scope: Namespaced, names: {plural: httproutes, kind: HTTPRoute},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	// The Pod needs its account, and must be in before the quota.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(shop)), func(name string) bool { return name == "default" })
	for _, name := range append([]string{"default"}, names...) {
		r.live[name] = r.Apply(t, r.ns, "kamend", strings.ReplaceAll(shop[name], "NS", r.ns))
	}
	r.Patch(t, r.live["namespace"], "test", `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"baseline"}}}`)
	r.Patch(t, r.live["node"], "test", `{"status":{"allocatable":{"cpu":"8"}}}`, "status")
	r.Patch(t, r.live["quota"], "test", `{"status":{"hard":{"requests.memory":"500Mi"},"used":{"requests.memory":"300Mi"}}}`, "status")
	return r
}

func (r *rig) connect(kubeconfig string) *cluster.Client {
	flags := genericclioptions.NewConfigFlags(false)
	flags.KubeConfig, flags.CacheDir = &kubeconfig, sandboxtest.CacheDir(r.t)
	return must(cluster.Connect(flags, false))
}

func (r *rig) plans(c *cluster.Client, steps string) push.Plans {
	var intents []intent.Intent
	documents := map[string]string{}
	for step := range strings.SplitSeq(steps, " && ") {
		name, edit, _ := strings.Cut(step, ": ")
		old, replacement, _ := strings.Cut(edit, " => ")
		if gone, deletes := strings.CutPrefix(step, "delete "); deletes {
			intents = append(intents, intent.Delete{Ref: object.RefOf(r.live[gone]), UID: object.UID(r.live[gone])})
		} else if shop[name] == "" {
			documents[step] = step
		} else if document := cmp.Or(documents[name], shop[name]); strings.Contains(document, old) {
			documents[name] = strings.Replace(document, old, replacement, 1)
		} else {
			r.t.Fatalf("%s has no %q", name, old)
		}
	}
	for _, document := range documents {
		doc := must(manifest.Parse("", []byte("# YAML\n"+strings.ReplaceAll(document, "NS", r.ns))))[0]
		intents = append(intents, intent.File{Doc: doc, Namespace: r.ns})
	}
	return push.NewCluster(c).Batch(strategy.Options{}, intents...).Prepare(r.t.Context())
}

func warnings(t *testing.T, review push.Review) (all []finding.Finding) {
	t.Helper()
	for _, trial := range review.Trials {
		all = append(all, finding.Only(trial.Findings, finding.Reference, finding.InUse, finding.Outage)...)
	}
	if finding.AnyError(all) || strings.Contains(fmt.Sprint(all), "hunter") {
		t.Errorf("an error, or a Secret's value, in %v", all)
	}
	return all
}

func TestChecks(t *testing.T) {
	r := newRig(t)
	client := r.connect(r.Kubeconfig)
	t.Run("each warns, and its twin does not", func(t *testing.T) {
		for _, c := range cases {
			review, twin := r.plans(client, c.warns).Try(t.Context()), r.plans(client, c.twin).Try(t.Context())
			if refused := cmp.Or(review.Refused(), twin.Refused()); refused != nil {
				t.Errorf("%s, or its twin, is refused: %s", c.warns, refused.Reason)
			}
			got := warnings(t, review)
			if !slices.ContainsFunc(got, func(f finding.Finding) bool { return f.Kind == c.kind && strings.Contains(f.Message, c.says) }) {
				t.Errorf("%s\nwant %s: %s\ngot  %v", c.warns, c.kind, c.says, got)
			}
			if got := warnings(t, twin); len(got) > 0 {
				t.Errorf("%s\nis harmless, but got %v", c.twin, got)
			}
		}
	})

	t.Run("what was already so is no news", func(t *testing.T) {
		r.Delete(t, r.live["config"])
		defer r.Apply(t, r.ns, "kamend", shop["config"])
		if got := warnings(t, r.plans(client, "web: shop:1 => shop:2").Try(t.Context())); len(got) > 0 {
			t.Errorf("got %v", got)
		}
	})

	t.Run("a look-up that is forbidden is skipped", func(t *testing.T) {
		narrow := r.connect(r.User(t, r.ns, rbacv1.PolicyRule{APIGroups: []string{"", "apps"}, Resources: []string{"deployments", "services"}, Verbs: []string{"get", "patch"}}))
		review := r.plans(narrow, "web: name: login => name: none && web: serviceAccountName => hostPID: true, nodeSelector: {a: b}, serviceAccountName && service: tier: front => tier: none").Try(t.Context())
		if got := warnings(t, review); len(got) > 0 || review.Refused() != nil {
			t.Errorf("got %v, refused %v", got, review.Refused())
		}
	})

	t.Run("a preview warns, and sends only reads", func(t *testing.T) {
		proxy := r.Link(t)
		got := warnings(t, r.plans(r.connect(proxy.Kubeconfig), "web: name: login => name: none").Preview(t.Context()))
		if sent := proxy.Requests(func(r link.Request) bool { return r.Method != http.MethodGet }); len(got) != 1 || got[0].Line == 0 || len(sent) > 0 {
			t.Errorf("got %v, and sent %v", got, sent)
		}
	})

	t.Run("links", func(t *testing.T) {
		r.Delete(t, r.live["secret"])
		kind := must(client.Resolve(t.Context(), "deploy"))
		var said []string
		for _, l := range must(breakage.Links(t.Context(), client, cluster.Target{Type: kind, Namespace: r.ns, Name: "web"})) {
			said = append(said, strings.TrimSpace(fmt.Sprint(l.Relation, " ", l.Ref, " ", l.Fault)))
		}
		want := []string{
			"uses configmap/settings", "uses secret/login not there", "uses persistentvolumeclaim/data", "uses serviceaccount/robot",
			"used by service/web", "used by poddisruptionbudget/keep", "used by networkpolicy/wall",
		}
		if !slices.Equal(said, want) {
			t.Errorf("got %q", said)
		}
	})
}
