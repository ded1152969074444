package impact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func TestWhatADeletionSays(t *testing.T) {
	thing := func(apiVersion, kind, metadata, rest string) object.Object {
		return objecttest.Parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a, %s}, %s}", apiVersion, kind, metadata, rest))
	}
	under := func(apiVersion, kind string) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: boss, controller: true}]", apiVersion, kind)
	}
	volume := func(policy string) Belongings {
		return Belongings{Volume: object.Object{"spec": object.Object{"persistentVolumeReclaimPolicy": policy}}}
	}
	claim, pod, queue := thing("v1", claimType, "", "spec: {volumeName: v}"), thing("v1", "Pod", "", ""), thing("a.io/v1", "Queue", "", "")
	policy := thing("networking.k8s.io/v1", "NetworkPolicy", "", "")
	for name, c := range map[string]struct {
		Deletion
		says, lacks string
		losesData   bool
	}{
		"a volume that is deleted": {Deletion{Live: claim, Belongings: volume("Delete")}, "is lost, as its reclaim policy is Delete.*cannot bring the data back", "", true},
		"one that is kept":         {Deletion{Live: claim, Belongings: volume("Retain")}, "keeps the data", "is lost", true},
		"one that is not known":    {Deletion{Live: claim}, "unless its reclaim policy is Retain", "", true},
		"an owner of a claim":      {Deletion{Live: queue, Belongings: Belongings{Objects: []object.Object{policy, policy, claim}}}, "1 PersistentVolumeClaim, 2 NetworkPolicies.*cannot bring the data back", "", true},
		"that leaves it":           {Deletion{Live: queue, Cascade: "orphan", Belongings: Belongings{Objects: []object.Object{claim}}}, "stays", "deleted too", false},
		"an owner of who knows":    {Deletion{Live: queue, Belongings: Belongings{Unread: []string{"pods"}}}, "Any object that it owns.*listed in full: pods", "", false},
		"a bare Pod":               {Deletion{Live: pod, Belongings: Belongings{Unread: []string{"claims"}}}, "containers stop.*Undo makes it again", "owns|new Pod", false},
		"a workload's Pod":         {Deletion{Live: thing("v1", "Pod", under("apps/v1", "StatefulSet"), "")}, "StatefulSet boss makes a new Pod.*Undo cannot", "", false},
		"a Job's finished Pod":     {Deletion{Live: thing("v1", "Pod", under("batch/v1", "Job"), "status: {phase: Succeeded}")}, "Undo makes", "new Pod|stop", false},
		"an operator's object":     {Deletion{Live: thing("v1", "ConfigMap", under("a.io/v1", "Queue"), "")}, "Queue boss controls this", "", false},
		"a CronJob's Job":          {Deletion{Live: thing("batch/v1", "Job", under("batch/v1", "CronJob"), "")}, "runs again", "controls", false},
		"a finalizer":              {Deletion{Live: thing("v1", "ConfigMap", "finalizers: [a.io/b]", "")}, "cannot be called off: a.io/b", "", false},
	} {
		var said string
		for _, f := range c.Findings() {
			said += f.Message + " "
		}
		if !regexp.MustCompile(c.says).MatchString(said) || c.lacks != "" && regexp.MustCompile(c.lacks).MatchString(said) || c.LosesData() != c.losesData {
			t.Errorf("%s: loses data: %t; %s", name, c.LosesData(), said)
		}
	}
}

func TestOnlyWhatHasNoOwnerLeftGoesWithADeletion(t *testing.T) {
	var objects []object.Object
	for _, spelled := range []string{"grandchild child", "child top", "shared top other", "both top child", "free", "loop loop"} {
		words, owners := strings.Fields(spelled), []any{}
		for _, uid := range words[1:] {
			owners = append(owners, object.Object{"uid": uid})
		}
		objects = append(objects, object.Object{"metadata": object.Object{"uid": words[0], "ownerReferences": owners}})
	}
	var got []string
	for _, o := range ownedBy("top", objects) {
		got = append(got, object.UID(o))
	}
	if !slices.Equal(got, []string{"child", "both", "grandchild"}) {
		t.Error(got)
	}
}
