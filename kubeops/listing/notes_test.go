package listing

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object/objecttest"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

func TestWhatAStatusSaysOfItsRollout(t *testing.T) {
	progressing := func(status, reason string) string {
		return fmt.Sprintf(`, conditions: [{type: Progressing, status: %q, reason: %s}]`, status, reason)
	}
	moving, finished := progressing("True", "ReplicaSetUpdated"), progressing("True", "NewReplicaSetAvailable")
	const surge, midway = "replicas: 2, updatedReplicas: 1, availableReplicas: 1", "replicas: 3, currentRevision: a, updateRevision: b"
	const slow = `minReadySeconds: 5, template: {spec: {containers: [{name: a, readinessProbe: {initialDelaySeconds: 60, periodSeconds: 10}},
		{name: b, startupProbe: {periodSeconds: 10, failureThreshold: 30}}]}}`
	for name, c := range map[string]struct{ kind, spec, status, want string }{
		"finished":               {"deployments", "", "replicas: 1, updatedReplicas: 1, availableReplicas: 1" + finished, " 0s"},
		"a Pod fails later":      {"deployments", "", "replicas: 2, updatedReplicas: 2, availableReplicas: 1" + finished, " 0s"},
		"no controller":          {"deployments", "", "", " 0s"},
		"a surge Pod":            {"deployments", "", surge + moving, "rolling 20s"},
		"a first rollout":        {"deployments", "", "replicas: 1, updatedReplicas: 1" + moving, "rolling 20s"},
		"no deadline":            {"deployments", "", surge, "rolling 20s"},
		"a slow starter":         {"deployments", slow, surge + moving, "rolling 5m25s"},
		"old Pods stop first":    {"deployments", "", "replicas: 0" + moving, "rolling 0s"},
		"past its deadline":      {"deployments", "", surge + progressing("False", "ProgressDeadlineExceeded"), "stalled 0s"},
		"refused Pods":           {"deployments", "", `conditions: [{type: ReplicaFailure, status: "True"}]`, "stalled 0s"},
		"paused":                 {"deployments", "paused: true", surge, "paused 0s"},
		"a set at rest":          {"statefulsets", "replicas: 3", "replicas: 3, updatedReplicas: 3, currentRevision: a, updateRevision: a", " 0s"},
		"a set that shrinks":     {"statefulsets", "replicas: 2", "replicas: 3, updatedReplicas: 2, currentRevision: a, updateRevision: a", " 0s"},
		"a set's new Pod":        {"statefulsets", "replicas: 3", midway + ", currentReplicas: 2, updatedReplicas: 1", "rolling 20s"},
		"a set's Pod stops":      {"statefulsets", "replicas: 3", midway + ", currentReplicas: 2", "rolling 50s"},
		"a Pod left by rollback": {"statefulsets", "replicas: 3", "replicas: 3, updatedReplicas: 2, currentRevision: a, updateRevision: a", " 50s"},
		"OnDelete":               {"statefulsets", "replicas: 3, updateStrategy: {type: OnDelete}", midway, " 0s"},
		"a partition, reached":   {"statefulsets", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", midway + ", updatedReplicas: 1, availableReplicas: 3", " 0s"},
		"a node is down":         {"daemonsets", "", "desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 2", " 0s"},
		"some nodes are old":     {"daemonsets", "", "desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 1, numberAvailable: 2", "rolling 50s"},
		"its only Pod is new":    {"daemonsets", "", "desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1", "rolling 50s"},
	} {
		content, err := json.Marshal(objecttest.Parse(t, fmt.Sprintf("{spec: {%s}, status: {%s}}", c.spec, c.status)))
		p := rollouts[c.kind+".apps"](content)
		if got := fmt.Sprint(p.note, " ", p.stallsAfter); got != c.want || err != nil {
			t.Errorf("%s: got %q, want %q; %v", name, got, c.want, err)
		}
	}
}

func TestAStallIsTimedFromTheLastMove(t *testing.T) {
	now, key := time.Unix(1000, 0), Key{Name: "web"}
	known := stalls{key: {moved: time.Unix(900, 0), due: time.Unix(1005, 0)}}
	for name, c := range map[string]struct {
		before     stalls
		moved, due int64
		watched    bool
	}{
		"listed":                       {nil, 990, 1010, false},
		"listed, by a clock ahead":     {nil, 5000, 1020, false},
		"watched, by a clock behind":   {nil, 100, 1020, true},
		"another change of the object": {known, 900, 1005, true},
		"a new move":                   {known, 901, 1020, true},
	} {
		if got := c.before.next(key, progress{rolling, time.Unix(c.moved, 0), patience}, c.watched, now); got.due.Unix() != c.due {
			t.Errorf("%s: due at %d, want %d", name, got.due.Unix(), c.due)
		}
	}
}

func (f *follower) notes(want note) Table {
	f.t.Helper()
	return f.until("the note "+string(want), func(t Table) bool { return len(t.Rows) == 1 && t.noteOf(t.Rows[0]) == want })
}

func TestARolloutStallsWithNoWordFromTheServer(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	ns, p := env.Namespace(t), proxy(t, env)
	web := env.Create(t, ns, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}}`)
	status := func(replicas int, reason string) {
		env.Patch(t, web, "controller", fmt.Sprintf(`{"status": {"replicas": %d, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
			"conditions": [{"type": "Progressing", "status": "True", "reason": %q, "lastUpdateTime": %q}]}}`,
			replicas, reason, time.Now().Add(3*time.Second-patience).Format(time.RFC3339)), "status")
	}
	ready := func(t Table) Health {
		return t.Health(t.Rows[0], slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == "Ready" }))
	}
	status(2, "ReplicaSetUpdated")
	one := follow(t, p.Kubeconfig, "deploy", cluster.Query{Namespace: ns})
	for _, f := range []*follower{one, follow(t, env.Kubeconfig, "deploy", cluster.Query{Fields: "metadata.namespace=" + ns})} {
		if table := f.notes(stalled); ready(table) != Failing || len(table.Filter("stalled", false)) != 1 {
			t.Errorf("a stalled row is %v, and /stalled finds %v", ready(table), table.Filter("stalled", false))
		}
	}
	if first := p.Requests()[0]; first.URL.Query().Get("includeObject") != "None" {
		t.Errorf("the first request is %s, want the bare rows", first)
	}
	status(3, "NewReplicaSetCreated")
	if table := one.notes(rolling); ready(table) != Waiting {
		t.Errorf("a rolling row is %v", ready(table))
	}
	status(1, "NewReplicaSetAvailable")
	if table := one.notes(""); ready(table) != Healthy {
		t.Errorf("a finished row is %v", ready(table))
	}
}

func TestATerminatingObjectIsNoted(t *testing.T) {
	t.Parallel()
	env := sandboxtest.Shared(t)
	ns, p := env.Namespace(t), proxy(t, env)
	held := env.Create(t, ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}")
	early := follow(t, env.Kubeconfig, "cm", cluster.Query{Namespace: ns})
	if table := early.shows("held"); !table.Columns[1].IsUnused() {
		t.Errorf("the columns are %+v", table.Columns)
	}
	env.Delete(t, held)
	early.notes(terminating)
	follow(t, env.Kubeconfig, "cm", cluster.Query{Namespace: ns}).notes(terminating)

	follow(t, p.Kubeconfig, "pods", cluster.Query{Namespace: ns}).until("a watch", func(Table) bool { return len(p.Requests(watches)) > 0 })
	if all := p.Requests(lists); len(all) != 1 || p.Requests(watches)[0].URL.Query().Get("includeObject") != "None" {
		t.Errorf("Pods cost %v, want one list and a watch of bare rows", p.Requests())
	}
}
