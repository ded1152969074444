package push_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/push"
	"github.com/kamend/kamend/kubeops/sandbox/link"
	"github.com/kamend/kamend/kubeops/store"
	"github.com/kamend/kamend/kubeops/strategy"
)

const (
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}"
	service  = "{apiVersion: v1, kind: Service, metadata: {name: front}, spec: {ports: [{port: 80}]}}"
	claim    = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
)

func deployment(name string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: 1, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: 'c:1'}]}}}}`, name)
}

// written names the objects that were written to, in order.
func (r *rig) written() (names []string) {
	for _, request := range r.proxy.Requests(link.Writes) {
		names = append(names, path.Base(request.URL.Path))
	}
	return names
}

func TestABatchIsWrittenInStagesAndDeletedInReverse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.expect(r.push(r.review(strategy.Options{}, r.files(deployment("web"), service, settings)...)), "pushed pushed pushed")
	r.expect(r.push(r.review(strategy.Options{}, r.undo()...)), "pushed pushed pushed")
	if got := fmt.Sprint(r.written()); got != "[settings front web web front settings]" {
		t.Errorf("wrote %s", got)
	}
}

func TestABatchStopsAtAFailedStage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	review := r.review(strategy.Options{}, r.files(deployment("web"), service, settings)...)
	r.proxy.Fail(func(request link.Request) bool { return strings.HasSuffix(request.URL.Path, "/front") }, 1, http.StatusForbidden)
	results := r.push(review)
	r.expect(results, "refused refused pushed")
	if said := explain(results[0]); !strings.Contains(said, "stopped at service/front") || len(r.written()) != 2 || len(r.records()) != 1 {
		t.Errorf("wrote %v, with %d records:\n%s", r.written(), len(r.records()), said)
	}
}

func TestTheRecordIsOpenBeforeTheFirstWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var early []store.Record
	r.proxy.Before(link.Writes, func() { early, _ = r.history.Records(nil) })
	r.expect(r.push(r.review(strategy.Options{}, r.files(settings, service)...)), "pushed pushed")
	late := r.records()
	if len(early) != 2 || !early[0].Unsettled || late[0].Unsettled || late[0].ID != early[0].ID || late[0].Batch != late[1].Batch {
		t.Errorf("before the first write: %+v\nafter the last: %+v", early, late)
	}
}

func TestAnOldReviewOfABatchIsCheckedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	web := r.Create(t, r.ns, deployment("web"))
	review := r.review(strategy.Options{}, append(r.files(settings), r.edit(intent.Subject{Ref: object.RefOf(web)}, web, "c:1", "c:2"))...)
	r.Patch(t, web, "colleague", `{"spec": {"template": {"spec": {"containers": [{"name": "c", "image": "c:3"}]}}}}`)
	r.expect(r.push(review.MadeAt(time.Now().Add(-time.Minute))), "refused refused")
	if got := r.written(); got != nil {
		t.Errorf("wrote %v", got)
	}
}

func TestAPushRefusesEachConfirmationThatIsNotGiven(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	original, disk := r.Create(t, r.ns, settings), r.Create(t, r.ns, claim)
	review := r.review(strategy.Options{},
		r.edit(intent.Subject{Ref: object.RefOf(original)}, original, "name: settings", "name: twin"),
		intent.Undo{Of: intent.Subject{Ref: object.RefOf(disk)}, After: disk})
	policy := push.Policy{Protects: func(string) bool { return true }}
	needed := review.Confirmations(policy)
	var asked []string
	for i, c := range needed {
		asked = append(asked, c.Statement()+" ["+c.Word()+"]")
		r.expect(r.pushWith(review, push.Consent{Policy: policy, Given: slices.Delete(slices.Clone(needed), i, i+1)}), "refused refused")
	}
	if want := []string{
		"This creates configmap/twin in " + r.ns + ". The original stays as it is. []", "The context sandbox is protected. [disk]",
		"This deletes persistentvolumeclaim/disk. [disk]", "The data in persistentvolumeclaim/disk is deleted with it. [disk]",
	}; !slices.Equal(asked, want) || r.written() != nil {
		t.Fatalf("asked %q, and wrote %v", asked, r.written())
	}
	r.expect(r.pushWith(review, push.Consent{Policy: policy, Given: needed}), "pushed pushed")
}

func TestALargeBatchSharesItsLookUpsAndBoundsItsRequests(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var intents []intent.Intent
	for i := range 2 * cluster.MaxInFlight {
		live := r.Create(t, r.ns, deployment(fmt.Sprint("web", i)))
		intents = append(intents, r.edit(intent.Subject{Ref: object.RefOf(live)}, live, "c:1", "c:2"))
	}
	r.proxy.Delay(50 * time.Millisecond)
	if got := statuses(r.push(r.review(strategy.Options{}, intents...))); strings.Count(got, "pushed") != len(intents) {
		t.Errorf("results: %s", got)
	}
	lists := r.proxy.Requests(func(request link.Request) bool {
		return strings.HasSuffix(request.URL.Path, "/horizontalpodautoscalers")
	})
	if len(lists) != 1 || r.proxy.MostInFlight() > cluster.MaxInFlight {
		t.Errorf("%d lists of autoscalers, and %d requests at once", len(lists), r.proxy.MostInFlight())
	}
}

func TestAPatchHoldsUpOnAnObjectThatNeverRests(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	web := r.Create(t, r.ns, deployment("web"))
	review := r.review(strategy.Options{}, r.edit(intent.Subject{Ref: object.RefOf(web)}, web, "c:1", "c:2"))
	replicas := int64(1)
	for range 10 {
		r.proxy.Before(link.Writes, func() {
			replicas++
			r.Patch(t, web, "kamend", fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
		})
	}
	results := r.push(review)
	r.expect(results, "pushed")
	if changes := results[0].Diff(false).Changes; len(changes) != 1 || finding.Has(results[0].News, finding.Mutated) {
		t.Errorf("the colleague's change is taken for the push's: %v\n%s", changes, explain(results...))
	}
	r.proxy.Clear()
	r.expect(r.push(r.review(strategy.Options{}, r.undo()...)), "pushed")
	if live := r.Get(t, web); object.At(live, "spec", "replicas") != replicas || !object.Equal(object.At(live, "spec", "template"), object.At(web, "spec", "template")) {
		t.Errorf("after the undo: %v", live["spec"])
	}
}
