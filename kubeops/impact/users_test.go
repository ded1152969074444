package impact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

const (
	byVariable = "containers: [{env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: a}}}]}]"
	byEnvFrom  = "containers: [{envFrom: [{configMapRef: {name: c}}]}]"
	byVolume   = "volumes: [{name: v, configMap: {name: c}}], containers: [{volumeMounts: [{name: v}]}]"
	bySubPath  = "volumes: [{name: v, configMap: {name: c}}], containers: [{volumeMounts: [{name: v, subPath: a}]}]"
)

func optional(pod string) string {
	return strings.Replace(pod, "name: c", "name: c, optional: true", 1)
}

// workload returns an object named w, with a Pod spec and more fields in its spec.
func workload(t *testing.T, kind, pod, more string) object.Object {
	version, spec := "apps/v1", "template: {spec: {"+pod+"}}, "+more
	switch kind {
	case "Pod":
		version, spec = "v1", pod
	case "Job":
		version = "batch/v1"
	case "CronJob":
		version, spec = "batch/v1", "jobTemplate: {spec: {"+spec+"}}"
	}
	return objecttest.Parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: w, namespace: shop}, spec: {%s}}", version, kind, spec))
}

func TestWhoSeesAChangeOfConfig(t *testing.T) {
	config := func(fields string) object.Object {
		if fields == "" {
			return nil
		}
		return objecttest.Parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, "+fields+"}")
	}
	const (
		start, newA, newB, onlyB = "data: {a: x, b: x}", "data: {a: z, b: x}", "data: {a: x, b: z}", "data: {b: x}"
		restart                  = "warning deployment/w will not see this until it is restarted: r on screen, or --restart-users. (restartable)"
		refresh                  = "note deployment/w gets the changed file in a minute or two, but its program may not read it again. (restartable)"
		stuck                    = "note deployment/w cannot start Pods without this. Any that are stuck for it start by themselves."
		idle                     = "note deployment/w needs no restart: any Pod that it starts gets this."
	)
	deployment := func(pod string) object.Object { return workload(t, "Deployment", pod, "") }
	ownedBy := func(o object.Object, version, kind string) object.Object {
		return object.With(o, []any{object.Object{"apiVersion": version, "kind": kind, "name": "owner", "controller": true}}, "metadata", "ownerReferences")
	}
	done := []any{object.Object{"type": "Failed", "status": "True"}}
	for name, c := range map[string]struct {
		from, to     string
		user, pushed object.Object
		want         string
	}{
		"a variable":                     {start, newA, deployment(byVariable), nil, restart},
		"another key's variable":         {start, newB, deployment(byVariable), nil, ""},
		"no value changes":               {start, start + ", immutable: true", deployment(byEnvFrom), nil, ""},
		"envFrom":                        {start, newB, deployment(byEnvFrom), nil, restart},
		"envFrom, a new key":             {onlyB, start, deployment(byEnvFrom), nil, restart},
		"envFrom, binary":                {start, start + ", binaryData: {z: AA==}", deployment(byEnvFrom), nil, ""},
		"a volume, binary":               {start, start + ", binaryData: {z: AA==}", deployment(byVolume), nil, refresh},
		"a volume of immutable":          {start + ", immutable: true", newB, deployment(byVolume), nil, restart},
		"a subPath":                      {start, newA, deployment(bySubPath), nil, restart},
		"another key's subPath":          {start, newB, deployment(bySubPath), nil, ""},
		"not mounted":                    {start, newA, deployment("volumes: [{name: v, configMap: {name: c}}]"), nil, ""},
		"another ConfigMap":              {start, newA, deployment(strings.Replace(byEnvFrom, "name: c", "name: d", 1)), nil, ""},
		"created, optional":              {"", start, deployment(optional(byEnvFrom)), nil, restart},
		"created, optional files":        {"", start, deployment(optional(byVolume)), nil, refresh},
		"created, waited for":            {"", start, deployment(byEnvFrom), nil, stuck},
		"a key that is awaited":          {onlyB, start, deployment(byVariable), nil, stuck},
		"awaited by no Pod":              {onlyB, start, workload(t, "Deployment", byVariable, "replicas: 0"), nil, ""},
		"a key that is new with its use": {onlyB, start, deployment(byVolume), deployment(byVariable), ""},
		"an expanded key goes":           {start, onlyB, deployment(strings.Replace(byEnvFrom, "{envFrom", "{args: [$(a)], envFrom", 1)), nil, " (restartable)"},
		"an optional key goes":           {start, onlyB, deployment(optional(byVariable)), nil, restart},
		"a needed key goes": {
			start, onlyB, deployment(byVariable), nil, " (restartable)",
		},
		"its use goes with it": {start, onlyB, deployment(byVariable), deployment("containers: []"), ""},
		"no replicas":          {start, newA, workload(t, "Deployment", byVariable, "replicas: 0"), nil, idle},
		"scaled to 0 with it":  {start, newA, deployment(byVariable), workload(t, "Deployment", byVariable, "replicas: 0"), idle},
		"scaled up with it":    {start, newA, deployment(byVariable), workload(t, "Deployment", byVariable, "replicas: 5"), restart},
		"rolled out with it":   {start, newA, deployment(byVariable), deployment(byEnvFrom), "note deployment/w gets this with the new Pods of this push."},
		"paused with it": {
			start, newA, deployment(byVariable), workload(t, "Deployment", byEnvFrom, "paused: true"),
			"note deployment/w holds back its rollout, so only its new Pods are sure to see this.",
		},
		"a CronJob":          {start, newA, workload(t, "CronJob", byVariable, ""), nil, "note cronjob/w gets this at its next run."},
		"a Job":              {start, newA, workload(t, "Job", byVariable, ""), nil, "note job/w is running, and will not see this."},
		"a Job that ended":   {start, newA, object.With(workload(t, "Job", byVariable, ""), done, "status", "conditions"), nil, ""},
		"a Job's Pod":        {start, newA, ownedBy(workload(t, "Pod", byVariable, ""), "batch/v1", "Job"), nil, "note job/owner is running, and will not see this."},
		"a bare Pod":         {start, newA, workload(t, "Pod", byVariable, ""), nil, "warning pod/w will not see this, and has no restart: only a new Pod gets it."},
		"a ReplicaSet's Pod": {start, newA, ownedBy(workload(t, "Pod", byVariable, ""), "apps/v1", "ReplicaSet"), nil, ""},
	} {
		var w Workloads
		w.add(c.user)
		pushed := map[object.Ref]Pushed{}
		if c.pushed != nil {
			pushed[object.RefOf(c.user)] = Pushed{Live: c.user, Desired: c.pushed}
		}
		ch := Config{Live: config(c.from), Desired: config(c.to)}
		users, got := ch.Users(w, pushed), ""
		for _, f := range ch.Findings(w, users, false) {
			got += fmt.Sprintf("%s %s", f.Severity, f.Message)
		}
		if len(users) > 0 && users[0].Restartable {
			got += " (restartable)"
		}
		if got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestARegistryLoginNeedsNoRestart(t *testing.T) {
	login := objecttest.Parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: shop}, data: {a: eA==}}")
	var w Workloads
	w.add(workload(t, "DaemonSet", "imagePullSecrets: [{name: s}]", ""))
	ch := Config{Live: login, Desired: object.With(login, "eQ==", "data", "a")}
	users := ch.Users(w, nil)
	if f := ch.Findings(w, users, true); len(f) != 1 || f[0].Message != "daemonset/w uses this at its next image pull." || users[0].Restartable {
		t.Errorf("%+v\n%+v", f, users)
	}
	if asked := w.Using(object.RefOf(login)); len(asked) != 1 || !asked[0].Restartable {
		t.Errorf("a restart that is asked for by the Secret's name leaves it out: %+v", asked)
	}
}

func TestWhatARestartComesTo(t *testing.T) {
	for _, c := range []struct{ kind, more, want string }{
		{"Deployment", "replicas: 2", "note This rolls out 2 Pods."},
		{"Deployment", "replicas: 0", "warning No Pod restarts: this Deployment has none."},
		{"Deployment", "paused: true", "warning No Pod restarts until the Deployment is resumed."},
		{"DaemonSet", "updateStrategy: {type: OnDelete}", "warning No Pod restarts: under OnDelete"},
		{"StatefulSet", "replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}", "warning No Pod restarts until you lower the partition"},
		{"StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", "note This rolls out 1 of 3 Pods"},
	} {
		// The mark of a tool is no reason to warn, of a first restart or a later one.
		live := object.With(workload(t, c.kind, byVariable, c.more), "shop", "metadata", "labels", "argocd.argoproj.io/instance")
		for _, at := range []string{"first", "second"} {
			desired := object.Put(live, object.RestartedAtPath, at)
			f := Of(Change{Live: live, Desired: desired, Ops: change.Diff(live, desired, nil), Manager: "kamend"})
			if len(f) != 1 || !strings.HasPrefix(fmt.Sprintf("%s %s", f[0].Severity, f[0].Message), c.want) {
				t.Errorf("%s restart of a %s with %s: got %+v, want %s", at, c.kind, c.more, f, c.want)
			}
			live = desired
		}
	}
}
