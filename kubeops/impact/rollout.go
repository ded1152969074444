package impact

import (
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

// rollout reports the Pods that a change replaces: by a new template, or by
// letting through one that was held back.
func (ch Change) rollout() []finding.Finding {
	if ch.Subresource != "" {
		return nil
	}
	path, edited := ch.edits("spec", "template")
	var v []verdict
	switch ref := object.RefOf(ch.Live); ref.Type() {
	case "Deployment.apps":
		if !edited {
			path, _ = ch.edits("spec", "paused")
		}
		v = deploymentRollout(ch.Live, ch.Desired, edited)
	case "StatefulSet.apps":
		if !edited {
			path, _ = ch.edits("spec", "updateStrategy")
		}
		v = statefulSetRollout(ch.Live, ch.Desired, edited)
	case "DaemonSet.apps":
		if !edited {
			path, _ = ch.edits("spec", "updateStrategy")
		}
		v = daemonSetRollout(ch.Live, ch.Desired, edited)
	case "ReplicaSet.apps", "ReplicationController":
		if _, owned := object.Controller(ch.Live); edited && !owned && replicas(ch.Live) > 0 {
			v = note("A %s does not roll out: only Pods that it makes from now on get this.", ref.Kind)
		}
	}
	if idle := ch.idleRestart(); idle != nil {
		v = idle
	}
	if v == nil {
		return nil
	}
	return remark(finding.Rollout, v[0].severity, path, v[0].message)
}

func deploymentRollout(live, desired object.Object, edited bool) []verdict {
	paused := func(o object.Object) bool { return object.At(o, "spec", "paused") == true }
	pending := paused(live) && !paused(desired) && number(live, 0, "status", "updatedReplicas") < number(live, 0, "status", "replicas")
	n := replicas(desired)
	switch {
	case !edited && !pending, n == 0, replicas(live) == 0:
		return nil
	case paused(desired):
		return note("The Deployment is paused: this rolls out %s once it is resumed.", pods(n))
	}
	return note("This rolls out %s.", pods(n))
}

func statefulSetRollout(live, desired object.Object, edited bool) []verdict {
	n := min(replicas(live), replicas(desired))
	rolling := max(0, n-partition(desired))
	if !edited {
		if !onDelete(live) {
			rolling -= max(0, n-partition(live))
		}
		pending := object.String(live, "status", "currentRevision") != object.String(live, "status", "updateRevision")
		if !pending || onDelete(desired) || rolling <= 0 {
			return nil
		}
		return note("This rolls out up to %s, with the template that was held back.", pods(rolling))
	}
	switch {
	case n == 0:
		return nil
	case onDelete(desired):
		return note(onDeleteMessage)
	case rolling == 0:
		return note("No Pod restarts: partition %d holds back all %s.", partition(desired), pods(n))
	case rolling < n:
		return note("This rolls out %d of %s; partition %d holds back the rest.", rolling, pods(n), partition(desired))
	case n == 1:
		return note("This rolls out 1 Pod.")
	}
	return note("This rolls out %s, last one first.", pods(n))
}

func daemonSetRollout(live, desired object.Object, edited bool) []verdict {
	n := number(live, 0, "status", "desiredNumberScheduled")
	if !edited {
		n -= number(live, 0, "status", "updatedNumberScheduled")
	}
	counted := object.At(live, "status", "observedGeneration") != nil
	switch {
	case !edited && (n <= 0 || !onDelete(live) || onDelete(desired)), n == 0 && counted:
		return nil
	case onDelete(desired):
		return note(onDeleteMessage)
	case n == 0:
		return note("This rolls out its Pod on every node that runs one.")
	}
	return note("This rolls out %s, on %s.", pods(n), text.Count(n, "node"))
}

const onDeleteMessage = "No Pod restarts: under OnDelete, each gets this only when you delete it."

func onDelete(o object.Object) bool {
	return object.String(o, "spec", "updateStrategy", "type") == "OnDelete"
}

func partition(o object.Object) int {
	return number(o, 0, "spec", "updateStrategy", "rollingUpdate", "partition")
}

func pods(n int) string { return text.Count(n, "Pod") }

// its spells a count of the Pods that an object has: "its 3 Pods".
func its(n int) string {
	if n <= 0 {
		return "its Pods"
	}
	return "its " + pods(n)
}
