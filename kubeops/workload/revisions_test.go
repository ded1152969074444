package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func template(image, metadata string) string {
	return fmt.Sprintf(`{metadata: {%s}, spec: {containers: [{name: web, image: %q}]}}`, metadata, image)
}

func TestTheRevisionToGoBackTo(t *testing.T) {
	const settled, labels = "observedGeneration: 2", "labels: {app: web}"
	live := func(kind, image, spec, status string) object.Object {
		return objecttest.Parse(t, fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: web, uid: u1, generation: 2}, spec: {template: %s, %s}, status: {%s}}",
			kind, template(image, labels), spec, status))
	}
	set := func(owner, revision, image string) object.Object {
		return objecttest.Parse(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet, spec: {template: %s},
			metadata: {ownerReferences: [{uid: %s, controller: true}], annotations: {deployment.kubernetes.io/revision: %q}}}`,
			template(image, "labels: {app: web, pod-template-hash: h}"), owner, revision))
	}
	stored := func(revision int, image string) object.Object {
		return objecttest.Parse(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: ControllerRevision, revision: %d, data: {spec: {template: {$patch: replace, %s}},
			metadata: {ownerReferences: [{uid: u1, controller: true}]}}`, revision, template(image, "creationTimestamp: null, "+labels)[1:]))
	}
	sets := []object.Object{set("u1", "9", "b"), set("u1", "10", "c"), set("u1", "2", "a"), set("u0", "11", "stranger"), set("u1", "", "unnumbered")}
	for name, c := range map[string]struct {
		live object.Object
		kept []object.Object
		to   int64
		want string
	}{
		"the one before":             {live("Deployment", "c", "", settled), sets, 0, "9 b"},
		"by number":                  {live("Deployment", "c", "", settled), sets, 2, "2 a"},
		"the current one":            {live("Deployment", "c", "", settled), sets, 10, "10 c"},
		"a push that is not seen":    {live("Deployment", "d", "", "observedGeneration: 1"), sets, 0, "10 c"},
		"an edit in a pause":         {live("Deployment", "d", "paused: true", settled), sets, 0, "10 c"},
		"stored by an older server":  {live("StatefulSet", "b", "", "observedGeneration: 1"), []object.Object{stored(1, "a"), stored(2, "b")}, 0, "1 a"},
		"the newest reads otherwise": {live("DaemonSet", "B", "", settled), []object.Object{stored(1, "a"), stored(2, "b")}, 2, "2 B"},
		"another's":                  {live("Deployment", "c", "", settled), sets, 11, "deployment/web has no revision 11; the cluster keeps revisions 2, 9, 10"},
		"only one":                   {live("Deployment", "c", "", settled), sets[1:2], 0, "deployment/web has no earlier revision: the cluster keeps only revision 10, which is current"},
		"none":                       {live("Deployment", "c", "", ""), nil, 0, "the cluster has no revision of deployment/web to go back to"},
	} {
		r, err := NewHistory(c.live, c.kept, objecttest.DeploymentSchema()).Rollback(c.to)
		if err != nil {
			if err.Error() != c.want {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		number, image, _ := strings.Cut(c.want, " ")
		if fmt.Sprint(r.Revision) != number || !object.Equal(r.Template, objecttest.Parse(t, template(image, labels))) {
			t.Errorf("%s: got revision %d, %v", name, r.Revision, r.Template)
		}
	}
}
