package health_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/health"
	"github.com/kamend/kamend/kubeops/object"
)

// The stories with real controllers are in cmd/kamend. These are the states that
// they pass too quickly, or that the sandbox's nodes never reach.

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// In a document, NOW is a moment ago and OLD an hour ago.
func parse(t *testing.T, document string) (o object.Object) {
	t.Helper()
	document = strings.NewReplacer("NOW", `"2026-01-01T11:59:58Z"`, "OLD", `"2026-01-01T11:00:00Z"`).Replace(document)
	data, err := yaml.YAMLToJSONStrict([]byte(document))
	if err == nil {
		err = utiljson.Unmarshal(data, &o)
	}
	if err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	return o
}

func snapshot(t *testing.T, documents []string) health.Snapshot {
	s := health.Snapshot{Object: parse(t, documents[0]), Now: now}
	for _, d := range documents[1:] {
		switch o := parse(t, d); o["kind"] {
		case "Pod":
			s.Pods = append(s.Pods, object.Typed[corev1.Pod](o))
		case "Event":
			s.Events = append(s.Events, object.Typed[corev1.Event](o))
		default:
			s.Revisions = append(s.Revisions, o)
		}
	}
	return s
}

// pod has one container, named app.
func pod(metadata, container, status string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {uid: p, ` + metadata + `}, spec: {restartPolicy: Always, nodeName: n1, containers: [{name: app, image: "shop/app:2", ` + container + `}]}, status: {` + status + `}}`
}

func app(status string) string { return `containerStatuses: [{name: app, ` + status + `}]` }

func event(uid, kind, reason, message string) string {
	return `{kind: Event, involvedObject: {uid: ` + uid + `, fieldPath: "spec.containers{app}"}, type: ` + kind + `, reason: ` + reason + `, message: '` + message + `', lastTimestamp: NOW}`
}

func deployment(spec, status string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: d, generation: 2}, spec: {replicas: 1, template: {metadata: {labels: {v: "2"}}}, ` + spec + `}, status: {` + status + `}}`
}

func replicaSet(version, status string) string {
	return `{kind: ReplicaSet, metadata: {uid: rs` + version + `, ownerReferences: [{uid: d}]}, spec: {template: {metadata: {labels: {v: "` + version + `", pod-template-hash: h}}}}, status: {` + status + `}}`
}

func of(owner string) string {
	return `name: web-0, ownerReferences: [{uid: ` + owner + `, controller: true}]`
}

func custom(status string) string {
	return `{apiVersion: example.com/v1, kind: Queue, metadata: {name: q, generation: 3}, status: {` + status + `}}`
}

func claim(status string) string {
	return `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {uid: c}, spec: {resources: {requests: {storage: 2Gi}}}, status: {` + status + `}}`
}

func cronJob(status string) string {
	return `{apiVersion: batch/v1, kind: CronJob, metadata: {uid: c}, status: {` + status + `}}`
}

func job(hour, condition string) string {
	return `{apiVersion: batch/v1, kind: Job, metadata: {name: run-` + hour + `, uid: j` + hour + `, creationTimestamp: "2026-01-01T0` + hour + `:00:00Z",
  ownerReferences: [{uid: c}]}, status: {conditions: [{type: ` + condition + `, status: "True", reason: Why}]}}`
}

func statefulSet(spec, status string) string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {uid: s}, spec: {replicas: 2, ` + spec + `}, status: {updateRevision: new, ` + status + `}}`
}

const (
	ready    = `conditions: [{type: Ready, status: "True"}], `
	crashed  = `lastState: {terminated: {exitCode: 137, startedAt: OLD}}`
	backOff  = `state: {waiting: {reason: CrashLoopBackOff}}, ` + crashed
	surging  = `observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 1`
	finished = `observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1`
)

func TestJudge(t *testing.T) {
	weights := []string{"delay", "hold", "fault", "final"}
	for _, c := range []struct {
		name      string
		documents []string
		// want is "done", "progressing", or a weight and a reason.
		want, says string
	}{
		{"a status of the spec before", []string{deployment("", strings.Replace(finished, "2", "1", 1))}, "progressing", "yet to take up"},
		{"an old Pod's crash is what the change mends", []string{deployment("", surging), replicaSet("1", ""), replicaSet("2", ""), pod(of("rs1"), "", app(backOff))}, "progressing", "1 old Pod"},
		{"a new Pod's crash", []string{deployment("", surging), replicaSet("1", ""), replicaSet("2", ""), pod(of("rs2"), "", app(backOff))}, "fault CrashLoopBackOff", "exit code 137"},
		{"another workload's Pod under the same labels", []string{deployment("", finished), replicaSet("2", ""), pod(of("other"), "", app(backOff))}, "done", "1 of 1"},
		{"an evicted Pod that was replaced", []string{deployment("", finished), replicaSet("2", ""), pod(of("rs2"), "", "phase: Failed, reason: Evicted")}, "done", ""},
		{"ready between two crashes", []string{deployment("", finished), replicaSet("2", ""), pod(of("rs2"), "", ready+app("ready: true, restartCount: 3, state: {running: {startedAt: NOW}}, "+crashed))}, "delay CrashLoopBackOff", "just started again"},
		{"an old ReplicaSet's refusal", []string{deployment("", surging+`, conditions: [{type: ReplicaFailure, status: "True"}]`), replicaSet("2", "")}, "progressing", ""},
		{"past its deadline", []string{deployment("progressDeadlineSeconds: 600", surging+`, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]`)}, "fault ProgressDeadlineExceeded", "600 seconds"},
		{"paused with nothing to roll", []string{deployment("paused: true", finished)}, "done", ""},

		{"a partition that has rolled", []string{statefulSet("updateStrategy: {rollingUpdate: {partition: 1}}", "replicas: 2, updatedReplicas: 1, availableReplicas: 2")}, "done", "holds back 1 more"},
		{"an ordered set waits for its old Pod", []string{statefulSet("", "replicas: 2, availableReplicas: 1"), pod(of("s"), "", app(backOff))}, "fault Stuck", "until you delete it"},
		{"a parallel one replaces it", []string{statefulSet("podManagementPolicy: Parallel", "replicas: 2, availableReplicas: 1"), pod(of("s"), "", app(backOff))}, "progressing", ""},
		{"a refusal in its events", []string{statefulSet("", ""), event("s", "Warning", "FailedCreate", `create Pod db-0 failed error: pods "db-0" is forbidden: exceeded quota: small`)}, "fault FailedCreate", "refused: exceeded quota: small."},

		{"a crash long ago", []string{pod("", "", ready+app("ready: true, restartCount: 9, state: {running: {startedAt: OLD}}, "+crashed))}, "done", ""},
		{"a slow start after one crash", []string{pod("", "", app("restartCount: 1, state: {running: {startedAt: OLD}}, "+crashed))}, "progressing", ""},
		{"killed by its liveness probe", []string{pod("", "", app(backOff)), event("p", "Warning", "Unhealthy", "Liveness probe failed: 500")}, "fault ProbeFailed", "was killed: Liveness probe failed: 500."},
		{"a startup probe may fail for a while", []string{pod("", "startupProbe: {}", app("state: {running: {startedAt: OLD}}")), event("p", "Warning", "Unhealthy", "Startup probe failed: 503")}, "delay ProbeFailed", "not started yet"},
		{"a readiness probe that is not due", []string{pod("", "readinessProbe: {initialDelaySeconds: 60}", app("state: {running: {startedAt: NOW}}"))}, "progressing", ""},
		{"one that is, with no events to read", []string{pod("", "readinessProbe: {initialDelaySeconds: 60}", app("state: {running: {startedAt: OLD}}"))}, "fault ProbeFailed", "readiness probe"},
		{"a server that ends", []string{pod("", "", app("state: {terminated: {exitCode: 0}}"))}, "fault CrashLoopBackOff", "meant to keep running"},
		{"a command that is not there", []string{pod("", "", app("state: {terminated: {exitCode: 128, reason: StartError, message: no such file}}"))}, "fault CrashLoopBackOff", "cannot start: no such file."},
		{"a pull's cause in an event", []string{
			pod("", "", app(`state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "shop/app:2"'}}`)),
			event("p", "Warning", "Failed", `Failed to pull image "shop/app:2": failed to resolve reference "docker.io/shop/app:2": pull access denied`),
		}, "fault ImagePullBackOff", "cannot be pulled: pull access denied."},
		{"a volume's Secret is missing", []string{pod("", "", "phase: Pending"), event("p", "Warning", "FailedMount", `secret "tls" not found`)}, "fault FailedMount", `"tls" not found`},
		{"a disk is on its way", []string{pod("", "", "phase: Pending"), event("p", "Warning", "FailedAttachVolume", "Multi-Attach error")}, "delay FailedAttachVolume", ""},
		{"an evicted Pod", []string{pod("", "", "phase: Failed, reason: Evicted, message: low on memory")}, "final Evicted", "low on memory"},

		{"a Job that has only started", []string{`{apiVersion: batch/v1, kind: Job, status: {active: 1}}`}, "progressing", "Running: 1"},
		{"a Job that tries again", []string{`{apiVersion: batch/v1, kind: Job, metadata: {uid: j}, status: {active: 1}}`, pod(of("j"), "", "phase: Failed")}, "delay Failed", "The Pod has failed"},
		{"a suspended Job", []string{`{apiVersion: batch/v1, kind: Job, spec: {suspend: true}}`}, "hold Suspended", ""},

		{"a CronJob whose latest Job failed", []string{cronJob(""), job("1", "Complete"), job("2", "Failed")}, "final Why", "Job run-2: The Job has given up"},
		{"one that has run well since", []string{cronJob(""), job("2", "Complete"), job("1", "Failed")}, "done", ""},
		{"one that keeps no Job that ran well", []string{cronJob(`lastSuccessfulTime: "2026-01-01T02:00:00Z"`), job("1", "Failed")}, "done", ""},
		{"one that is trying again", []string{cronJob(""), job("1", "Failed"), job("2", "Other")}, "final Why", "run-1"},
		{"one whose Job cannot start", []string{cronJob(""), job("1", "Other"), pod(of("j1"), "", app("state: {waiting: {reason: ImagePullBackOff}}"))}, "fault ImagePullBackOff", "run-1"},
		{"another's Job", []string{strings.Replace(cronJob(""), "uid: c", "uid: x", 1), job("1", "Failed")}, "done", ""},

		{"a claim that waits for a Pod", []string{claim("phase: Pending"), event("c", "Normal", "WaitForFirstConsumer", "")}, "hold WaitForFirstConsumer", ""},
		{"a claim that grows", []string{claim("phase: Bound, capacity: {storage: 1Gi}")}, "progressing", "grow to 2Gi"},
		{"a claim that cannot", []string{claim(`phase: Bound, capacity: {storage: 1Gi}, allocatedResourceStatuses: {storage: ControllerResizeInfeasible}, conditions: [{type: ControllerResizeError, status: "True", message: too big}]`)}, "final VolumeResizeFailed", "too big"},

		{"no conditions", []string{custom("")}, "done", "no conditions"},
		{"conditions of a shape of their own", []string{custom("conditions: fine")}, "done", ""},
		{"ready", []string{custom(`conditions: [{type: Ready, status: "True", observedGeneration: 3}]`)}, "done", ""},
		{"ready before the change", []string{custom(`conditions: [{type: Ready, status: "True", observedGeneration: 2}]`)}, "progressing", "yet to take up"},
		{"not ready yet", []string{custom(`conditions: [{type: Ready, status: "False", reason: Issuing, message: soon}]`)}, "delay Issuing", "Ready is False: soon."},
		{"reconciling", []string{custom(`conditions: [{type: Reconciling, status: "True", message: step 2}]`)}, "progressing", "step 2"},
		{"stalled", []string{custom(`conditions: [{type: Ready, status: "False"}, {type: Stalled, status: "True", reason: BadChart}]`)}, "fault BadChart", ""},
		{"a route that is not accepted", []string{custom(`parents: [{conditions: [{type: Accepted, status: "False", reason: NotAllowed}]}]`)}, "fault NotAllowed", ""},
		{"ready, but not synced", []string{custom(`conditions: [{type: Ready, status: "True"}, {type: Synced, status: "False", reason: ReconcileError}]`)}, "fault ReconcileError", ""},
		{"a condition without a status", []string{custom(`conditions: [{type: ComparisonError, message: no repo}]`)}, "fault ComparisonError", "no repo"},
		{"an error that is over", []string{custom(`conditions: [{type: SyncError, status: "False"}]`)}, "done", ""},
		{"a failed phase", []string{custom(`phase: Failed, message: no disk`)}, "fault Failed", "no disk"},
		{"a Service that waits for its Pods", []string{`{apiVersion: v1, kind: Service, spec: {selector: {a: b}}}`}, "done", "selects no Pod"},
		{"a finished Job that is cleaned up", []string{`{apiVersion: batch/v1, kind: Job, metadata: {deletionTimestamp: NOW}, status: {conditions: [{type: Complete, status: "True"}]}}`}, "done", ""},
		{"terminating", []string{`{kind: ConfigMap, metadata: {deletionTimestamp: NOW, finalizers: [example.com/hold]}}`}, "delay Terminating", "example.com/hold"},
	} {
		t.Run(c.name, func(t *testing.T) {
			status := health.Judge(snapshot(t, c.documents))
			got, said := "progressing", status.Progress
			if status.Done {
				got = "done"
			} else if status.Problems != nil {
				got, said = weights[status.Problems[0].Weight]+" "+status.Problems[0].Reason, status.Problems[0].Message
			}
			if got != c.want || !strings.Contains(said, c.says) {
				t.Errorf("got %s: %s\nwant %s: %s", got, said, c.want, c.says)
			}
		})
	}
}

func TestAPodIsNotHealthyOnItsOldImage(t *testing.T) {
	running := pod("", "", ready+app("ready: true, image: docker.io/shop/app:1, state: {running: {startedAt: OLD}}"))
	s := snapshot(t, []string{running})
	s.Before = parse(t, strings.Replace(running, "shop/app:2", "shop/app:1", 1))
	if status := health.Judge(s); status.Done {
		t.Errorf("it is done before its node has acted: %+v", status)
	}
	// The end of the old container is no crash.
	s.Object = parse(t, pod("", "", ready+app("ready: true, restartCount: 1, image: docker.io/shop/app:2, state: {running: {startedAt: NOW}}, "+crashed)))
	if status := health.Judge(s); !status.Done {
		t.Errorf("it is not done on its new image: %+v", status)
	}
}

func TestADaemonSetFailsIfAPushLeavesItNoNode(t *testing.T) {
	onNodes := func(n string) string {
		return `{apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: ` + n + `}}`
	}
	for before, done := range map[string]bool{"2": false, "0": true} {
		s := snapshot(t, []string{onNodes("0")})
		s.Before = parse(t, onNodes(before))
		if status := health.Judge(s); status.Done != done {
			t.Errorf("from %s nodes: %+v", before, status)
		}
	}
}

func TestAPushIsNotBlamedForAnEarlierJob(t *testing.T) {
	s := snapshot(t, []string{cronJob(""), job("1", "Failed")})
	s.Before = s.Object
	if status := health.Judge(s); !status.Done {
		t.Errorf("got %+v", status)
	}
}

func TestRolls(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"replicas: 1", "replicas: 2", true},
		{"replicas: 2", "replicas: 1", false},
		{"template: {a: 1}", "template: {a: 2}", true},
		{"paused: true", "", true},
		{"", "paused: true", false},
		{"minReadySeconds: 1", "minReadySeconds: 2", false},
	} {
		with := func(spec string) object.Object {
			return parse(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {uid: d}, spec: {"+spec+"}}")
		}
		if got := health.Rolls(with(c.before), with(c.after)); got != c.want {
			t.Errorf("from %q to %q: got %v", c.before, c.after, got)
		}
	}
}
