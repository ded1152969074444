package tidy_test

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
	"github.com/kamend/kamend/kubeops/tidy"
)

// changed returns a copy of o after assignments such as "spec.type = NodePort;
// spec.ports[0].name = null", in which null removes a field.
func changed(t *testing.T, o object.Object, assignments string) object.Object {
	t.Helper()
	o = object.Copy(o)
	for assignment := range strings.SplitSeq(assignments, "; ") {
		if assignment == "" {
			continue
		}
		where, text, _ := strings.Cut(assignment, " = ")
		p, err := object.ParsePath(where)
		must(t, err)
		parent, _ := p[:len(p)-1].Get(o)
		m, ok := parent.(object.Object)
		if _, had := p.Get(o); !ok || !had && text == "null" {
			t.Fatalf("there is no %s", where)
		}
		if key := p[len(p)-1].Field; text == "null" {
			delete(m, key)
		} else {
			m[key] = parse(t, "v: "+text)["v"]
		}
	}
	return o
}

func TestSideEffectsMakesAChangeAcceptable(t *testing.T) {
	const account = "spec.template.spec.serviceAccount"
	const outside = "spec.externalTrafficPolicy = null; spec.ports[0].nodePort = null; spec.ports[1].nodePort = null; "
	const balancer = "spec.healthCheckNodePort = null; spec.allocateLoadBalancerNodePorts = null"
	const inside = "spec.clusterIP = null; spec.clusterIPs = null; spec.ipFamilies = null; spec.ipFamilyPolicy = null; " +
		"spec.internalTrafficPolicy = null"
	tests := []struct {
		sample, change, follows string
		// immutable changes are tried by a create.
		immutable bool
		// refused ones leave in a value that the user saw.
		refused bool
		since   int
	}{
		{sample: "deployment/minimal", change: "spec.replicas = 2"},
		{sample: "deployment/minimal", change: "spec.strategy.type = Recreate", follows: "spec.strategy.rollingUpdate = null"},
		{sample: "deployment/rich", change: "spec.strategy.type = Recreate", refused: true},
		{
			sample:  "deployment/rich",
			change:  "spec.strategy.type = Recreate; spec.strategy.rollingUpdate.maxUnavailable = null",
			follows: "spec.strategy.rollingUpdate = null",
		},
		{sample: "deployment/minimal", change: "spec.strategy = {type: Recreate, rollingUpdate: {maxSurge: 2}}", refused: true},
		{sample: "deployment/rich", change: account + "Name = null", follows: account + " = null"},
		{sample: "deployment/rich", change: account + " = null", follows: account + "Name = null"},
		{sample: "deployment/rich", change: account + "Name = other", follows: account + " = other"},
		{sample: "daemonset/minimal", change: account + " = other", follows: account + "Name = other"},
		{sample: "daemonset/minimal", change: "spec.updateStrategy.type = OnDelete"},
		{
			sample:  "cronjob/minimal",
			change:  "spec.jobTemplate." + account + "Name = other",
			follows: "spec.jobTemplate." + account + " = other",
		},
		{sample: "statefulset/minimal", change: "spec.updateStrategy.type = OnDelete", follows: "spec.updateStrategy.rollingUpdate = null"},
		{sample: "statefulset/rich", change: "spec.updateStrategy.type = OnDelete", refused: true},
		{sample: "replicationcontroller/minimal", change: "spec.template.metadata.labels.app = api", refused: true},
		{sample: "replicationcontroller/minimal", change: "spec.template.metadata.labels.tier = one"},
		{
			sample:  "job/minimal",
			change:  "spec.podFailurePolicy = {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}",
			follows: "spec.podReplacementPolicy = null", immutable: true,
		},

		{sample: "service/rich", change: "spec.type = ClusterIP", follows: outside + balancer},
		{sample: "service/rich", change: "spec.type = null", follows: outside + balancer},
		{sample: "service/rich", change: "spec.type = NodePort", follows: balancer},
		{sample: "service/rich", change: "spec.type = ExternalName; spec.externalName = db.example", follows: outside + balancer + "; " + inside},
		{sample: "service/rich", change: "spec.externalTrafficPolicy = Cluster", follows: "spec.healthCheckNodePort = null"},
		{sample: "service/rich", change: "spec.sessionAffinity = None", follows: "spec.sessionAffinityConfig = null"},
		{
			sample: "service/node-port", change: "spec.type = ClusterIP; spec.ports[0].nodePort = 30008",
			follows: "spec.externalTrafficPolicy = null", refused: true,
		},
		{sample: "service/external-ip", change: "spec.externalIPs = null", follows: "spec.externalTrafficPolicy = null"},
		{sample: "service/minimal", change: "spec.type = NodePort"},
		{sample: "service/minimal", change: "spec.clusterIP = None", follows: "spec.clusterIPs = [None]", immutable: true},
		{sample: "service/minimal", change: "spec.clusterIPs = [None]", follows: "spec.clusterIP = None", immutable: true},
		{sample: "service/headless", change: "spec.clusterIP = null; spec.ports = [{port: 80}]", follows: "spec.clusterIPs = null", immutable: true},
		{sample: "node/minimal", change: "spec.podCIDR = 10.244.2.0/24", follows: "spec.podCIDRs = [10.244.2.0/24]"},
		{sample: "node/rich", change: "spec.podCIDRs = [10.244.2.0/24]", follows: "spec.podCIDR = 10.244.2.0/24", immutable: true},

		{sample: "rolebinding/rich", change: "subjects[0].kind = ServiceAccount", follows: "subjects[0].apiGroup = null"},
		{sample: "rolebinding/rich", change: "subjects[0].kind = ServiceAccount; subjects[0].name = bot", follows: "subjects[0].apiGroup = null"},
		{sample: "rolebinding/rich", change: "subjects[1].kind = ServiceAccount", refused: true},
		{
			sample: "pod/minimal", change: "spec.priorityClassName = system-node-critical",
			follows: "spec.priority = null; spec.preemptionPolicy = null", immutable: true,
		},
		{
			sample: "pod/rich", change: "spec.containers[0].resources.limits.memory = 512Mi",
			follows: "spec.containers[0].resources.requests.memory = null", immutable: true,
		},
		{
			sample: "pod/rich", change: "spec.initContainers[0].resources.limits.memory = 1000000",
			follows: "spec.initContainers[0].resources.requests = null", immutable: true,
		},
		{sample: "pod/rich", change: "spec.containers[0].resources.limits.memory = 2Gi", immutable: true},
		{sample: "pod/rich", change: "spec.containers[0].resources.limits.cpu = 0.05", immutable: true, refused: true},
		{
			sample: "pod/rich", change: "spec.containers[0].ports[1].containerPort = 54",
			follows: "spec.containers[0].ports[1].hostPort = null", immutable: true,
		},
		{sample: "persistentvolumeclaim/clone", change: "spec.dataSource.name = other", follows: "spec.dataSourceRef.name = other", immutable: true},
		{
			sample: "limitrange/rich", change: "spec.limits[0].max.cpu = 1",
			follows: "spec.limits[0].default.cpu = null; spec.limits[0].defaultRequest.cpu = null",
		},
		{sample: "limitrange/rich", change: "spec.limits[0].default.memory = 64Mi", follows: "spec.limits[0].defaultRequest.memory = null"},
		{
			sample: "resourceclaim/rich", change: "spec.devices.requests[0].exactly.allocationMode = All",
			follows: "spec.devices.requests[0].exactly.count = null", immutable: true, since: 34,
		},
	}
	s := newServer(t, sandboxtest.Shared(t))
	samples := map[string]object.Object{}
	for _, o := range corpus(t, s.Minor) {
		samples[object.RefOf(o).String()] = o
	}
	for _, tt := range tests {
		if tt.since > s.Minor {
			continue
		}
		t.Run(tt.sample+" "+tt.change, func(t *testing.T) {
			live := s.send(t, clientSide, samples[tt.sample])
			desired := changed(t, live, tt.change)
			adjusted := tidy.WithSideEffects(live, tidy.Show(live, tidy.Clean, nil), desired)
			expect(t, "adjusted", adjusted, changed(t, desired, tt.follows))

			var err error
			client, dry := s.Resource(t, live), []string{metav1.DryRunAll}
			if tt.immutable {
				s.Purge(t, live)
				_, err = client.Create(t.Context(), &unstructured.Unstructured{Object: tidy.Fresh(adjusted, nil, false)}, metav1.CreateOptions{DryRun: dry})
			} else {
				_, err = client.Update(t.Context(), &unstructured.Unstructured{Object: adjusted}, metav1.UpdateOptions{DryRun: dry})
			}
			if tt.refused && !apierrors.IsInvalid(err) || !tt.refused && err != nil {
				t.Errorf("the server says %v; want refused = %v", err, tt.refused)
			}
		})
	}
}

func TestSideEffectsOnTwoAddressFamilies(t *testing.T) {
	live := parse(t, `{apiVersion: v1, kind: Service, spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4, IPv6],
		clusterIP: 10.0.0.9, clusterIPs: [10.0.0.9, "fd00::9"]}}`)
	for change, follows := range map[string]string{
		"spec.ipFamilyPolicy = SingleStack": "spec.ipFamilies = [IPv4]; spec.clusterIPs = [10.0.0.9]",
		"spec.clusterIP = 10.0.0.8":         `spec.clusterIPs = [10.0.0.8, "fd00::9"]`,
		"spec.clusterIP = None":             "spec.clusterIPs = [None]",
		`spec.clusterIPs = ["fd00::9"]`:     `spec.clusterIP = "fd00::9"; spec.ipFamilies = null`,
	} {
		desired := changed(t, live, change)
		expect(t, change, tidy.WithSideEffects(live, tidy.Show(live, tidy.Clean, nil), desired), changed(t, desired, follows))
	}
}
