package nodes_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// A step applies a document, and waits until each pattern is in the description of its namespace.
type step struct {
	apply string
	want  []string
}

func apply(document string, want ...string) step { return step{document, want} }

func pod(spec string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {` + spec + `}}`
}

func app(fields string) string { return pod(`containers: [{name: c, image: ` + fields + `}]`) }

func settings(data string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {` + data + `}}`
}

func workload(kind, image, more string) string {
	return `{apiVersion: apps/v1, kind: ` + kind + `, metadata: {name: w}, spec: {selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: "` + image + `"}]}}, ` + more + `}}`
}

func claim(class string) string {
	return `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
		spec: {storageClassName: ` + class + `, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
}

const (
	healthy    = `Pod p Running\n(.*\n)*Ready=True`
	mountsData = `containers: [{name: c, image: app}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]`
)

var stories = map[string][]step{
	"runs": {apply(app(`"missing:5000/crash:zoom"`), healthy, `Normal Scheduled  Successfully assigned`, `log c: .*listening`,
		`previous c: previous terminated container "c" in pod "p" not found`)},
	"missing, then mended": {
		apply(app(`"nginx:missing"`), `Pod p Pending`, `c waiting ImagePullBackOff Back-off pulling image "nginx:missing"`,
			`Warning Failed spec.containers{c} Failed to pull image "nginx:missing": .*docker.io/library/nginx:missing: not found`,
			`Error: ErrImagePull`, `Normal BackOff`, `log c: .* is waiting to start: trying and failing to pull image`),
		apply(app(`"nginx:1"`), healthy, `c running restarts=0`),
		apply(app(`"nginx:2"`), healthy, `c running restarts=1 last=Completed/0`),
	},
	"flaky": {apply(app(`"app:flaky"`), healthy, `Error: ErrImagePull`)},
	"crash": {apply(app(`"app:2-crash-3"`), `Pod p Running`, `Ready=False ContainersNotReady containers with unready status: \[c\]`,
		`c waiting CrashLoopBackOff back-off \d+s restarting failed container=c pod=p_.* restarts=[1-9] last=Error/3`,
		`Warning BackOff spec.containers{c} Back-off restarting`, `log c: "FATAL [^\\]*\\n"`, `previous c: "FATAL `)},
	"crash once": {apply(pod(`restartPolicy: Never, containers: [{name: c, image: "app:crash", env: [{name: SANDBOX_LOG, value: "a\n\e[2Jb"}]}]`),
		`Pod p Failed`, `c terminated Error/1 restarts=0`, `Ready=False PodFailed`, `log c: "\\x1b\[2Jb\\n"`)},
	"no duration": {apply(app(`app, env: [{name: A_TIMEOUT, value: "30"}]`), `CrashLoopBackOff`, `previous c: "FATAL A_TIMEOUT is \\"30\\", but`)},
	"duration":    {apply(app(`app, env: [{name: A_TIMEOUT, value: 30s}, {name: B, value: "30"}]`), healthy)},
	"long log":    {apply(app(`app, env: [{name: SANDBOX_LOG, value: `+strings.Repeat("x", 99)+`}]`), `log c: "x{60}"`)},
	"oom":         {apply(app(`"app:oom"`), `c waiting CrashLoopBackOff .* last=OOMKilled/137`)},
	"unready":     {apply(app(`"app:unready"`), `c running`, `Ready=False`, `Warning Unhealthy spec.containers{c} Readiness probe failed: `)},
	"slow":        {apply(app(`"app:slow"`), `c waiting ContainerCreating`, `Normal Pulling`, `log c: .*waiting to start: ContainerCreating`)},
	"init": {
		apply(pod(`initContainers: [{name: s, image: app, restartPolicy: Always}, {name: i, image: "app:crash"}], containers: [{name: c, image: app}]`),
			`Pod p Pending`, `s running`, `i waiting CrashLoopBackOff`, `c waiting PodInitializing`, `BackOff spec.initContainers{i}`,
			`Initialized=False ContainersNotInitialized containers with incomplete status: \[i\]`, `previous i: "FATAL`),
		apply(pod(`initContainers: [{name: s, image: app, restartPolicy: Always}, {name: i, image: app}], containers: [{name: c, image: app}]`),
			healthy, `i terminated Completed/0`),
	},
	"variable": {
		apply(app(`app, env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]`),
			`c waiting CreateContainerConfigError configmap "settings" not found`, `Warning Failed .* Error: configmap "settings" not found`),
		apply(settings(`b: x`), `CreateContainerConfigError couldn't find key a in ConfigMap test-\d+/settings`),
		apply(settings(`a: x`), healthy),
	},
	"bad config": {
		apply(app(`app, envFrom: [{secretRef: {name: s}, prefix: SANDBOX_}]`), `CreateContainerConfigError secret "s" not found`),
		apply(`{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {CRASH: bad port}}`, `CrashLoopBackOff`, `previous c: "bad port\\n"`),
	},
	"volume": {
		apply(pod(`containers: [{name: c, image: app}], volumes: [{name: v, configMap: {name: settings, items: [{key: a, path: a}]}}]`),
			`c waiting ContainerCreating`, `Warning FailedMount  MountVolume.SetUp failed for volume "v" : configmap "settings" not found`),
		apply(settings(`b: x`), `non-existent config key: a`),
		apply(settings(`a: x`), healthy),
	},
	"optional": {apply(pod(`volumes: [{name: v, secret: {secretName: s, optional: true}}], containers: [{name: c, image: app,
		envFrom: [{configMapRef: {name: m, optional: true}}], env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: a, optional: true}}}]}]`), healthy)},
	"selector": {apply(pod(`nodeSelector: {disk: ssd}, containers: [{name: c, image: app}]`), `Warning FailedScheduling  0/2 nodes`,
		`PodScheduled=False Unschedulable 0/2 nodes are available: 2 node\(s\) didn't match Pod's node affinity/selector\. .*preemption: `)},
	"too big": {apply(app(`app, resources: {requests: {cpu: 9, memory: 1Ti}}`), `Unschedulable .*: 2 Insufficient cpu, 2 Insufficient memory\.`)},
	"claim": {
		apply(pod(mountsData), `Unschedulable .*persistentvolumeclaim "data" not found`),
		apply(claim("standard"), healthy, `claim data Bound`),
	},
	"no disks": {
		apply(claim("missing"), `claim data Pending`, `Warning ProvisioningFailed .*"missing" not found`),
		apply(pod(mountsData), `Unschedulable .*unbound immediate`),
	},
	"job": {apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: app}]}}}}`,
		`Pod j-\w+ Succeeded`, `Normal Completed  Job completed`)},
	"daemons": {apply(workload("DaemonSet", "app", ""), `(?s)\nReady=True.*\nReady=True`, `assigned .* to node-a`, `assigned .* to node-b`)},
	"replaced": {
		apply(workload("StatefulSet", "app:1", "serviceName: w"), `Pod w-0 Running`),
		apply(workload("StatefulSet", "app:missing", "serviceName: w"), `Killing .* Stopping container c`, `c waiting ImagePullBackOff`),
	},
}

func TestFates(t *testing.T) {
	env := sandboxtest.WithNodes(t)
	for name, steps := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns := env.Namespace(t)
			for _, step := range steps {
				env.Apply(t, ns, "test", step.apply)
				await(t, env, ns, step.want...)
			}
		})
	}
}

func TestOtherPodsAreLeftAlone(t *testing.T) {
	env := sandboxtest.WithNodes(t)
	unserved, partly := sandboxtest.WithControllers(t).Namespace(t), env.NamespaceRunning(t, "run")
	others := []map[string]any{env.Create(t, unserved, app("app")), env.Create(t, partly, app("app"))}
	env.Create(t, partly, `{apiVersion: v1, kind: Pod, metadata: {name: q, labels: {run: ""}}, spec: {containers: [{name: c, image: app}]}}`)
	await(t, env, partly, `Pod q Running`)
	for _, other := range others {
		if node := env.Get(t, other)["spec"].(map[string]any)["nodeName"]; node != nil {
			t.Errorf("a Pod that was not asked for is on %s", node)
		}
	}
	if out, err := env.Kubectl(t, "", "logs", "-n", partly, "q"); err != nil || !strings.HasPrefix(out, "INFO  starting c") {
		t.Errorf("kubectl logs: %v: %s", err, out)
	}
}

func TestSlowPodKeepsAWrittenStatusAndEndsWhenDeleted(t *testing.T) {
	env := sandboxtest.WithNodes(t)
	ns := env.Namespace(t)
	p := env.Create(t, ns, `{apiVersion: v1, kind: Pod, metadata: {name: p, finalizers: [example.com/keep]}, spec: {containers: [{name: c, image: "app:slow"}]}}`)
	await(t, env, ns, `Normal Pulling`, `PodReadyToStartContainers=True`)
	env.Patch(t, p, "test", `{"status":{"containerStatuses":[{"name":"c","image":"app:slow",
		"state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"reason":"Error","exitCode":2}}}]}}`, "status")
	// A new generation makes the stand-in report again.
	env.Patch(t, p, "test", `{"spec":{"activeDeadlineSeconds":9999}}`)
	await(t, env, ns, `c waiting CrashLoopBackOff`, `previous c: "FATAL`)
	if err := env.Client.CoreV1().Pods(ns).Delete(t.Context(), "p", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	await(t, env, ns, `Pod p Failed`, `c terminated ContainerStatusUnknown/137`)
}

func await(t *testing.T, env *sandboxtest.Env, ns string, patterns ...string) {
	t.Helper()
	sandboxtest.Eventually(t, "the Pods", func() error {
		text := describe(t, env, ns)
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(text) {
				return fmt.Errorf("no %s in:\n%s", pattern, text)
			}
		}
		return nil
	})
}

// describe prints a namespace's Pods with their last log lines, its claims and its Events.
func describe(t *testing.T, env *sandboxtest.Env, ns string) string {
	var out strings.Builder
	core := env.Client.CoreV1()
	pods, _ := core.Pods(ns).List(t.Context(), metav1.ListOptions{})
	for _, p := range pods.Items {
		if env.Minor >= 34 && p.Spec.NodeName != "" && p.DeletionTimestamp == nil && p.Status.ObservedGeneration != p.Generation {
			continue
		}
		fmt.Fprintln(&out, "Pod", p.Name, p.Status.Phase)
		for _, c := range p.Status.Conditions {
			fmt.Fprintf(&out, "%s=%s %s %s\n", c.Type, c.Status, c.Reason, c.Message)
		}
		for _, c := range append(p.Status.InitContainerStatuses, p.Status.ContainerStatuses...) {
			fmt.Fprintln(&out, describeContainer(c))
			for label, previous := range map[string]bool{"log": false, "previous": true} {
				options := &corev1.PodLogOptions{Container: c.Name, Previous: previous, TailLines: new(int64(1)), LimitBytes: new(int64(60))}
				result := core.Pods(ns).GetLogs(p.Name, options).Do(t.Context())
				if log, err := result.Raw(); err == nil {
					fmt.Fprintf(&out, "%s %s: %q\n", label, c.Name, log)
				} else {
					fmt.Fprintf(&out, "%s %s: %v\n", label, c.Name, result.Error())
				}
			}
		}
	}
	claims, _ := core.PersistentVolumeClaims(ns).List(t.Context(), metav1.ListOptions{})
	for _, c := range claims.Items {
		fmt.Fprintln(&out, "claim", c.Name, c.Status.Phase)
	}
	events, _ := core.Events(ns).List(t.Context(), metav1.ListOptions{})
	for _, e := range events.Items {
		fmt.Fprintln(&out, e.Type, e.Reason, e.InvolvedObject.FieldPath, e.Message)
	}
	return out.String()
}

func describeContainer(c corev1.ContainerStatus) string {
	state := "running"
	if waiting := c.State.Waiting; waiting != nil {
		state = "waiting " + waiting.Reason + " " + waiting.Message
	} else if exit := c.State.Terminated; exit != nil {
		state = fmt.Sprintf("terminated %s/%d", exit.Reason, exit.ExitCode)
	}
	text := fmt.Sprintf("%s %s restarts=%d", c.Name, state, c.RestartCount)
	if last := c.LastTerminationState.Terminated; last != nil {
		text += fmt.Sprintf(" last=%s/%d", last.Reason, last.ExitCode)
	}
	return text
}
